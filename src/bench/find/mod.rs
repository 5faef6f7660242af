//! The first stage: finding benchmarks, of either style, in class files.

mod ancestry;
pub mod benchmark;
mod counters;
mod fixtures;
mod group;
pub mod jmh;
mod methods;
mod params;
pub mod search;
mod settings;
mod states;

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use crease_classfile::AccessFlags;
use regex_lite::Regex;

use self::benchmark::Benchmark;
use self::methods::benchmarks_of;
use super::options::BenchOptions;
use crate::java::targets::Targets;
use crate::usage;

/// The benchmarks that the targets' concrete classes declare or inherit, by class and then by name.
pub fn benchmarks(targets: &Targets) -> Result<Vec<Benchmark>> {
    let mut benchmarks = Vec::new();
    for class in targets.classes() {
        if !class.file.flags.contains(AccessFlags::ABSTRACT) {
            benchmarks.extend(benchmarks_of(class, targets)?);
        }
    }
    Ok(benchmarks)
}

/// The benchmark that does nothing.
pub fn empty(targets: &Targets) -> Result<Benchmark> {
    let class = targets.find("crease/Empty")?.context("the benchmark API has no empty benchmark")?;
    benchmarks_of(class, targets)?.pop().context("the empty benchmark has no method")
}

/// The benchmarks that `--include` and `--exclude` leave. Each `-p` must name a parameter of one of them.
pub fn select<'a>(benchmarks: &'a [Benchmark], options: &BenchOptions) -> Result<Vec<&'a Benchmark>> {
    ensure!(!benchmarks.is_empty(), "no benchmarks found: expected @Benchmark methods, or public timeXxx(int count)");
    let selected: Vec<&Benchmark> = benchmarks.iter().filter(|benchmark| is_selected(benchmark, options)).collect();
    if selected.is_empty() {
        return Err(usage::wrong_call("--include and --exclude leave no benchmark; --list shows their names"));
    }

    let plans = selected.iter().flat_map(|benchmark| &benchmark.plan);
    let known: BTreeSet<&str> = plans.flat_map(|plan| plan.params.keys()).map(String::as_str).collect();
    for (name, _) in &options.params {
        if !known.contains(name.as_str()) {
            return Err(usage::unknown("@Param", name, known));
        }
    }
    Ok(selected)
}

fn is_selected(benchmark: &Benchmark, options: &BenchOptions) -> bool {
    let matches = |pattern: &Regex| pattern.is_match(&benchmark.name);
    let is_included = options.include.is_empty() || options.include.iter().any(matches);
    is_included && !options.exclude.iter().any(matches)
}
