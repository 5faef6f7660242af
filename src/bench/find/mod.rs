//! The first stage: finding benchmarks, of either style, in class files.

mod ancestry;
pub mod benchmark;
pub mod catalogue;
mod counters;
mod fixtures;
mod group;
mod identifier;
pub mod jmh;
mod methods;
mod params;
mod revision;
pub mod search;
mod settings;
mod states;
pub mod trees;

use anyhow::{Context, Result};
use crease_classfile::AccessFlags;

use self::benchmark::Benchmark;
use self::methods::benchmarks_of;
use crate::java::access::Access;
use crate::java::bundled::Api;
use crate::java::jdk::Jdk;
use crate::java::targets::Targets;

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

/// The benchmark API by itself.
pub fn api(jdk: &Jdk) -> Result<Targets> {
    let class_path = Api::compile(jdk)?.around(&[]);
    Ok(Targets::of(Vec::new(), class_path, Access::default(), jdk))
}

/// The benchmark that does nothing.
pub fn empty(targets: &Targets) -> Result<Benchmark> {
    let class = targets.find("crease/Empty")?.context("the benchmark API has no empty benchmark")?;
    benchmarks_of(class, targets)?.pop().context("the empty benchmark has no method")
}
