//! `crease bench`, in five stages. Each imports only those before it, which `tests/floors` checks.
//!
//! | stage         | takes                   | gives                                         |
//! |---------------|-------------------------|-----------------------------------------------|
//! | [`find`]      | class files             | benchmarks                                    |
//! | [`plan`]      | benchmarks and options  | cases, engines, and a driver for each to run  |
//! | [`mod@run`]   | cases and engines       | measurements: the raw iterations of each fork |
//! | [`summarise`] | measurements            | scores, ratios and warnings                   |
//! | [`report`]    | those results           | the table, and the files                      |
//!
//! Every stage may use [`units`] and [`options`]. [`compare`] comes last, since it reads what a report wrote.

pub mod compare;
pub mod find;
pub mod options;
pub mod plan;
mod report;
pub mod run;
mod summarise;
mod units;

use std::process::ExitCode;

use anyhow::{Result, anyhow};

use self::options::BenchOptions;
use self::plan::case::Case;
use self::plan::{Agenda, driver, fences, lineup};
use self::report::listing::Listings;
use self::run::progress::Progress;
use self::run::{Session, interrupt};
use self::summarise::results::Results;
use self::summarise::row::Row;
use crate::java::jdk::Jdk;
use crate::java::targets::Targets;
use crate::output;

pub fn run(options: &BenchOptions) -> Result<ExitCode> {
    // A wrong engine or an unwritable file should fail before any slow work.
    let jdk = Jdk::find(options.vm.jdk.as_deref())?;
    let engines = lineup::chosen(options, &jdk)?;
    report::check_files(&options.files)?;
    let progress = Progress::start();

    // Find.
    let targets = Targets::load(&jdk, &options.targets, &options.libraries.class_path(), &options.libraries.access)?;
    let benchmarks = find::benchmarks(&targets)?;
    let selected = find::select(&benchmarks, options)?;
    if options.list {
        drop(progress);
        let names: String = selected.iter().map(|benchmark| format!("{}\n", benchmark.name)).collect();
        output::print(&names)?;
        return Ok(ExitCode::SUCCESS);
    }
    let empty = find::empty(&targets)?;

    // Plan.
    let class_path = driver::compile(&targets, benchmarks.iter().chain([&empty]))?;
    let fences = fences::of_targets(&targets)?;
    let Agenda { cases, refusals } = plan::agenda(&selected, &fences, options);
    for refusal in &refusals {
        progress.note(&format!("{} cannot run", refusal.benchmark), &refusal.reason);
    }
    if cases.is_empty() {
        return Ok(ExitCode::FAILURE);
    }
    let floor_case = Case::floor(&empty, &fences).map_err(|reason| anyhow!(reason))?;
    let planned = cases.len();

    // Run.
    interrupt::catch()?;
    let session = Session {
        engines: &engines,
        class_path: &class_path,
        progress: &progress,
        is_precise: &|measurement| Row::of(measurement).is_precise(&engines),
    };
    let floor = session.measure_floor(floor_case)?;
    let measurements = session.measure_all(cases)?;
    drop(progress);

    // Summarise.
    let results = Results {
        engines: &engines,
        floor: floor.as_ref().map(Row::of),
        rows: measurements.iter().map(Row::of).collect(),
        refusals,
        unfinished: planned - measurements.len(),
    };

    // Report. With no rows, an earlier run's files are worth more than empty ones.
    if !results.rows.is_empty() {
        let listings = Listings { options, targets: &targets, class_path: &class_path };
        report::write(&results, &options.files, &listings)?;
    }
    if interrupt::is_pending() {
        return Ok(ExitCode::from(interrupt::EXIT_STATUS));
    }
    Ok(if results.has_failures() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
