//! `crease bench`, in five stages. Each imports only those before it, which `tests/floors` checks.
//!
//! | stage         | takes                   | gives                                         |
//! |---------------|-------------------------|-----------------------------------------------|
//! | [`find`]      | targets and a revision  | benchmarks, module by module                  |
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

use std::collections::BTreeSet;
use std::process::ExitCode;

use anyhow::{Result, anyhow};

use self::find::trees::Trees;
use self::options::BenchOptions;
use self::plan::case::Case;
use self::plan::contrast::Contrast;
use self::plan::program::Program;
use self::plan::{Agenda, Refusal, lineup};
use self::run::Session;
use self::run::progress::Progress;
use self::summarise::results::Results;
use self::summarise::row::Row;
use crate::java::jdk::Jdk;
use crate::{interrupt, output};

pub fn run(options: &BenchOptions) -> Result<ExitCode> {
    interrupt::catch()?;
    let outcome = stages(options);
    if !interrupt::is_pending() {
        return outcome;
    }
    // Ctrl-C also ends javac, git or a build, whose failure is then no news.
    Ok(ExitCode::from(interrupt::EXIT_STATUS))
}

fn stages(options: &BenchOptions) -> Result<ExitCode> {
    // A wrong engine or an unwritable file should fail before any slow work.
    let jdk = Jdk::find(options.vm.jdk.as_deref())?;
    let contrast = Contrast::of(options)?;
    let engines = lineup::chosen(options, contrast.as_ref(), &jdk)?;
    report::check_files(&options.files)?;
    let progress = Progress::start();

    // Find.
    let trees = Trees::load(&jdk, options)?;
    for caveat in &trees.caveats {
        progress.note("warning", caveat);
    }
    if options.list {
        return list(&trees, progress);
    }

    // Plan.
    let current = plan::programs(&trees.current)?;
    let earlier = plan::programs(&trees.earlier)?;
    let earlier_agenda = Agenda::of(&trees.earlier, &earlier, options);
    let agenda = Agenda::of(&trees.current, &current, options);
    let Agenda { cases, refusals } = agenda.paired(earlier_agenda, contrast.as_ref(), options);
    for refusal in &refusals {
        progress.note(&refusal.heading(), &refusal.reason);
    }
    if cases.is_empty() {
        return Ok(ExitCode::FAILURE);
    }
    let api = find::api(&jdk)?;
    let empty = find::empty(&api)?;
    let floor_program = Program::of(&api, [&empty])?;
    let floor_case = Case::floor(&empty, &floor_program).map_err(|reason| anyhow!(reason))?;
    let planned = cases.len();

    // Run.
    let session = Session { engines: &engines, progress: &progress, is_precise: &Row::is_precise };
    let floor = session.measure_floor(floor_case);
    let measurements = session.measure_all(cases);
    drop(progress);

    // Summarise.
    let results = Results {
        engines: &engines,
        contrast: contrast.as_ref(),
        commit: trees.revision.as_ref().map(|revision| revision.commit.as_str()),
        limit: options.fail_over,
        floor: floor.as_ref().map(Row::of),
        rows: measurements.iter().map(Row::of).collect(),
        refusals,
        caveats: &trees.caveats,
        unfinished: planned - measurements.len(),
    };

    // Report. With no rows, an earlier run's files are worth more than empty ones.
    if !results.rows.is_empty() {
        report::write(&results, options).inspect_err(tell_if_interrupted)?;
    }
    Ok(if results.has_failures() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// A report that could not be written is news even after Ctrl-C.
fn tell_if_interrupted(error: &anyhow::Error) {
    if interrupt::is_pending() {
        output::note(&format!("error: {error:#}"));
    }
}

/// Prints the names of the benchmarks that compile, and says why the others do not.
fn list(trees: &Trees, progress: Progress) -> Result<ExitCode> {
    for refusal in Refusal::of_uncompiled(&trees.current) {
        progress.note(&refusal.heading(), &refusal.reason);
    }
    drop(progress);
    let mut seen = BTreeSet::new();
    let benchmarks = trees.current.benchmarks().chain(trees.earlier.benchmarks());
    let names = benchmarks.map(|benchmark| &benchmark.name).filter(|name| seen.insert(*name));
    let lines: String = names.map(|name| format!("{name}\n")).collect();
    output::print(&lines)?;
    Ok(if lines.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
