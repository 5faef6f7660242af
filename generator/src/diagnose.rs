//! Turns a disagreement into a small program, and the passes without which it goes away.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::batch::{Javac, Outcome, class_name, source_of};
use crate::engine::{Crease, Engine};
use crate::program::Program;

const SHRINKING_TIME: Duration = Duration::from_secs(120);
const CANDIDATES_AT_ONCE: usize = 60;

pub struct Failure {
    pub engine: Engine,
    /// The process's programs, up to the one that failed.
    pub programs: Vec<Program>,
    pub outcome: Outcome,
}

/// Returns the report. What it takes to run the failure again is left in a new folder under `keep`.
pub fn diagnose(failure: Failure, javac: &Javac, crease: &Crease, keep: &Path) -> Result<String> {
    let Failure { mut engine, mut programs, outcome } = failure;
    let culprit = programs.last().expect("one of them failed").clone();
    let seed = culprit.seed;
    let symptom = outcome.err().unwrap_or_else(|| "a wrong checksum".to_owned());
    let mut report = format!("seed {seed} fails on {}: {symptom}\n", engine.name);

    if first_failing(javac, &engine, std::slice::from_ref(&culprit))?.is_some() {
        programs = vec![shrink(culprit, javac, &engine)?];
        report += &format!("\n{}\n", source_of(&programs));
    } else {
        report += "It fails only after the programs before it, so it was not shrunk.\n";
    }
    if engine.compiles() {
        let guilty = needed_passes(&programs, javac, &mut engine, crease)?;
        report += &match guilty.as_slice() {
            [] => "guilty: no pass, since it fails with all of them off\n".to_owned(),
            _ => format!("guilty: {}\n", guilty.join(" with ")),
        };
    }
    let folder = keep.join(seed.to_string());
    javac.save(&programs, &folder)?;
    let names: Vec<_> = (0..programs.len()).map(class_name).collect();
    Ok(report + &format!("run it again: {engine} -cp {folder:?} Driver {}\n", names.join(" ")))
}

fn first_failing(javac: &Javac, engine: &Engine, programs: &[Program]) -> Result<Option<usize>> {
    let batch = javac.compile(programs)?;
    Ok(batch.first_failure(engine, &batch.expected()?)?.map(|(index, _)| index))
}

fn shrink(mut program: Program, javac: &Javac, engine: &Engine) -> Result<Program> {
    let start = Instant::now();
    'smaller: loop {
        for candidates in program.reductions().chunks(CANDIDATES_AT_ONCE) {
            if start.elapsed() > SHRINKING_TIME {
                break;
            }
            // Programs in one process share profiles and stress counters, so a candidate must also fail alone.
            if let Some(index) = first_failing(javac, engine, candidates)?
                && first_failing(javac, engine, &candidates[index..=index])?.is_some()
            {
                program = candidates[index].clone();
                continue 'smaller;
            }
        }
        return Ok(program);
    }
}

/// Switches off each pass of `engine` that the failure can do without, and returns the others.
fn needed_passes(programs: &[Program], javac: &Javac, engine: &mut Engine, crease: &Crease) -> Result<Vec<String>> {
    let batch = javac.compile(programs)?;
    let expected = batch.expected()?;
    let mut needed = Vec::new();
    for pass in &crease.passes {
        if !engine.disabled.contains(pass) {
            engine.disabled.push(pass.clone());
            if batch.first_failure(engine, &expected)?.is_none() {
                needed.extend(engine.disabled.pop());
            }
        }
    }
    Ok(needed)
}
