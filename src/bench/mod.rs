//! `crease bench`: finds benchmarks in class files, and runs the same generated driver for each on every engine.

pub mod benchmark;
pub mod case;
pub mod child;
pub mod compare;
pub mod discover;
pub mod driver;
pub mod engine;
pub mod fences;
mod interrupt;
mod listing;
mod measure;
pub mod options;
mod progress;
mod report;
mod results;
mod schedule;
mod units;

use std::collections::BTreeSet;
use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};
use regex_lite::Regex;

use self::benchmark::Benchmark;
use self::case::Case;
use self::listing::Listings;
use self::measure::Session;
use self::options::BenchOptions;
use self::progress::Progress;
use self::results::Results;
use crate::java::jdk::Jdk;
use crate::java::targets::Targets;
use crate::{output, usage};

pub fn run(options: &BenchOptions) -> Result<ExitCode> {
    let jdk = Jdk::find(options.vm.jdk.as_deref())?;
    let engines = engine::chosen(options, &jdk)?;
    report::check_files(&options.files)?;

    let progress = Progress::start();
    let targets = Targets::load(&jdk, &options.targets, &options.libraries.class_path())?;
    let benchmarks = discover::benchmarks(&targets)?;
    let selected = select(&benchmarks, options)?;
    if options.list {
        drop(progress);
        output::print(&selected.iter().map(|benchmark| format!("{}\n", benchmark.name)).collect::<String>())?;
        return Ok(ExitCode::SUCCESS);
    }
    let empty = discover::empty(&targets)?;
    let class_path = driver::compile(&jdk, benchmarks.iter().chain([&empty]), &targets.class_path)?;
    let fences = fences::of_class_path(&targets.class_path)?;

    let mut results = Results { engines: &engines, floor: None, rows: Vec::new(), refusals: Vec::new(), unfinished: 0 };
    let mut cases = Vec::new();
    for benchmark in selected {
        match Case::all_of(benchmark, &fences, options) {
            Ok(more) => cases.extend(more),
            Err(refusal) => {
                progress.note(&format!("{} cannot run", benchmark.name), &refusal);
                results.refusals.push((&benchmark.name, refusal));
            }
        }
    }
    if cases.is_empty() {
        return Ok(ExitCode::FAILURE);
    }

    interrupt::catch()?;
    let session = Session { engines: &engines, class_path: &class_path, progress: &progress };
    results.floor = session.measure_floor(Case::floor(&empty, &fences).map_err(|refusal| anyhow!(refusal))?)?;
    let count = cases.len();
    for (index, case) in cases.into_iter().enumerate().take_while(|_| !interrupt::is_pending()) {
        progress.begin(index, count, &case.title());
        results.rows.extend(session.measure(case)?);
    }
    results.unfinished = count - results.rows.len();
    drop(progress);

    // With nothing to report, an earlier run's files are worth more than empty ones.
    if !results.rows.is_empty() {
        let listings = Listings { options, targets: &targets, class_path: &class_path };
        report::write(&results, &options.files, &|row| listings.of(&results, row))?;
    }
    Ok(ExitCode::from(if interrupt::is_pending() { interrupt::EXIT_STATUS } else { results.has_failures().into() }))
}

fn select<'a>(benchmarks: &'a [Benchmark], options: &BenchOptions) -> Result<Vec<&'a Benchmark>> {
    ensure!(!benchmarks.is_empty(), "no benchmarks found: expected @Benchmark methods, or public timeXxx(int count)");
    let is_chosen = |benchmark: &&Benchmark| {
        let matches = |pattern: &Regex| pattern.is_match(&benchmark.name);
        (options.include.is_empty() || options.include.iter().any(matches)) && !options.exclude.iter().any(matches)
    };
    let selected: Vec<&Benchmark> = benchmarks.iter().filter(is_chosen).collect();
    if selected.is_empty() {
        return Err(usage::wrong_call("--include and --exclude leave no benchmark; --list shows their names"));
    }
    let params: BTreeSet<&str> = selected
        .iter()
        .flat_map(|benchmark| &benchmark.plan)
        .flat_map(|plan| plan.params.keys())
        .map(String::as_str)
        .collect();
    match options.params.iter().find(|(name, _)| !params.contains(name.as_str())) {
        Some((name, _)) => Err(usage::unknown("@Param", name, params)),
        None => Ok(selected),
    }
}
