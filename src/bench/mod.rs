//! `crease bench`: finds benchmarks in class files, and runs the same generated driver for each on every engine.

pub mod benchmark;
mod case;
pub mod child;
pub mod discover;
pub mod driver;
pub mod engine;
pub mod fences;
pub mod options;
mod progress;
mod report;
mod schedule;
mod statistics;
mod units;

use std::collections::BTreeSet;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use self::benchmark::Benchmark;
use self::case::Case;
use self::engine::Engine;
use self::options::BenchOptions;
use self::progress::Progress;
use self::report::{Cell, Row};
use self::schedule::Entrant;
use crate::java::class_path::ClassPath;
use crate::java::jdk::Jdk;
use crate::java::targets::Targets;
use crate::{output, usage};

pub fn run(options: &BenchOptions) -> Result<ExitCode> {
    let jdk = Jdk::find(options.vm.jdk.as_deref())?;
    let engines = engine::chosen(options, &jdk)?;
    options.json.as_deref().map(output::check_writable).transpose()?;

    let progress = Progress::start();
    let targets = Targets::load(&jdk, &options.targets, &options.libraries.class_path())?;
    let benchmarks = discover::benchmarks(&targets)?;
    let selected = select(&benchmarks, options)?;
    if options.list {
        drop(progress);
        output::print(&selected.iter().map(|benchmark| format!("{}\n", benchmark.name)).collect::<String>())?;
        return Ok(ExitCode::SUCCESS);
    }
    let class_path = driver::compile(&jdk, &benchmarks, &targets.class_path)?;
    let fences = fences::of_targets(&targets);

    let (mut cases, mut refused) = (Vec::new(), false);
    for benchmark in selected {
        for case in case::cases_of(benchmark, options) {
            match case {
                Ok(case) => cases.push(case),
                Err(refusal) => {
                    progress.note(&format!("{} cannot run", benchmark.name), &refusal);
                    refused = true;
                }
            }
        }
    }
    let (count, mut rows) = (cases.len(), Vec::new());
    for (index, case) in cases.into_iter().enumerate() {
        progress.begin(index, count, &case.title());
        rows.push(measure(case, &engines, &fences, &class_path, &progress)?);
    }
    drop(progress);

    output::print(&report::table(&rows, &engines))?;
    if let Some(path) = &options.json {
        output::write_file(path, &report::json(&rows, &engines)?)?;
    }
    let failed = refused || rows.iter().flat_map(|row| &row.cells).any(Cell::failed);
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn select<'a>(benchmarks: &'a [Benchmark], options: &BenchOptions) -> Result<Vec<&'a Benchmark>> {
    ensure!(!benchmarks.is_empty(), "no benchmarks found: expected @Benchmark methods, or public timeXxx(int count)");
    let included = |name| options.include.is_empty() || options.include.iter().any(|pattern| pattern.is_match(name));
    let selected: Vec<&Benchmark> = benchmarks.iter().filter(|benchmark| included(&benchmark.name)).collect();
    if selected.is_empty() {
        return Err(usage::wrong_call("--include matches no benchmark; --list shows their names"));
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

fn measure<'a>(
    case: Case<'a>,
    engines: &[Engine],
    fences: &[String],
    class_path: &ClassPath,
    progress: &Progress,
) -> Result<Row<'a>> {
    let jvm_args = [fences, &[fences::of_benchmark(case.benchmark, case.plan)], &case.plan.settings.jvm_args].concat();
    let main_class = driver::class_name(case.benchmark);
    let mut cells: Vec<Cell> = engines.iter().map(|_| Cell::default()).collect();
    for _ in 0..case.schedule.forks {
        let running: Vec<_> = engines.iter().zip(&mut cells).filter(|(_, cell)| !cell.failed()).collect();
        let enter = |engine: &Engine| {
            Ok(Entrant { command: engine.command(&jvm_args, class_path, &main_class)?, compiles: engine.compiles })
        };
        let entrants = running.iter().map(|(engine, _)| enter(engine)).collect::<Result<_>>()?;
        for ((engine, cell), trial) in
            running.into_iter().zip(schedule::run_fork(entrants, &case.params, case.schedule)?)
        {
            let title = format!("{} on {}", case.title(), engine.name);
            if !trial.output.trim().is_empty() {
                progress.note(&title, &trial.output);
            }
            match &trial.failure {
                Some(failure) => progress.note(&format!("{title} failed"), failure),
                None if trial.unsettled => {
                    progress.note(&title, "warning: the JIT was compiling during the measurement")
                }
                None => {}
            }
            cell.trials.push(trial);
        }
    }
    Ok(Row { case, jvm_args, cells })
}
