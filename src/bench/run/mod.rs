//! The third stage: running the cases in child JVMs.
//!
//! A session measures each case in several forks. A fork has one lane for each engine, and a lane talks to one child.

pub mod child;
mod fork;
pub mod interrupt;
mod jit_log;
mod lane;
pub mod measurement;
mod process;
pub mod progress;
pub mod protocol;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use self::measurement::{Cell, Measurement};
use self::progress::Progress;
use super::plan::case::Case;
use super::plan::engine::Engine;
use super::plan::lineup;
use crate::java::class_path::ClassPath;

/// Two processes of one JVM can differ by more than the samples in either, and only several forks show by how much.
const FEWEST_FORKS: u32 = 3;

pub struct Session<'a> {
    pub engines: &'a [Engine],
    pub class_path: &'a ClassPath,
    pub progress: &'a Progress,
    /// Whether the forks so far give figures that are precise enough. Statistics are a later stage's business.
    pub is_precise: &'a dyn Fn(&Measurement) -> bool,
}

impl Session<'_> {
    /// Measures one case after another. After Ctrl-C it returns those that it had finished.
    pub fn measure_all<'a>(&self, cases: Vec<Case<'a>>) -> Result<Vec<Measurement<'a>>> {
        let count = cases.len();
        let mut measurements = Vec::new();
        for (index, case) in cases.into_iter().enumerate() {
            if interrupt::is_pending() {
                break;
            }
            self.progress.begin(index, count, &case.title());
            let engines = self.engines_for(&case)?;
            if let Some(measurement) = self.measure(case, engines)? {
                self.relay_output(&measurement);
                measurements.push(measurement);
            }
        }
        Ok(measurements)
    }

    /// Measures the empty benchmark. Engines that go without a pass share `jit`'s floor, and do not run it.
    pub fn measure_floor<'a>(&self, case: Case<'a>) -> Result<Option<Measurement<'a>>> {
        self.measure(case, self.engines_where(|engine| engine.ablation.is_none()))
    }

    /// An engine that `--ablate all` added runs only the cases in which its pass fires.
    fn engines_for(&self, case: &Case) -> Result<Vec<usize>> {
        let mut fired = BTreeSet::new();
        if self.engines.iter().any(Engine::is_swept) {
            let jit = &self.engines[lineup::reference(self.engines)];
            fired = fork::passes_that_fire(case, jit, self.class_path)?;
        }
        Ok(self.engines_where(|engine| match &engine.ablation {
            Some(ablation) if ablation.is_swept => fired.contains(&ablation.name),
            _ => true,
        }))
    }

    fn engines_where(&self, is_wanted: impl Fn(&Engine) -> bool) -> Vec<usize> {
        (0..self.engines.len()).filter(|&engine| is_wanted(&self.engines[engine])).collect()
    }

    /// Runs fork after fork on these engines, until there are enough. None if Ctrl-C came first.
    fn measure<'a>(&self, case: Case<'a>, mut running: Vec<usize>) -> Result<Option<Measurement<'a>>> {
        let fork = |case: &Case, running: &[usize]| {
            let engines: Vec<&Engine> = running.iter().map(|&engine| &self.engines[engine]).collect();
            fork::run(case, &engines, self.class_path)
        };
        for _ in 0..case.schedule.warm_up_forks {
            fork(&case, &running)?;
            if interrupt::is_pending() {
                return Ok(None);
            }
        }

        let budget = case.schedule.budget.saturating_mul(running.len() as u32);
        let cell = |engine: &Engine| Cell { trials: Vec::new(), unsupported: engine.unsupported(&case.jvm_args) };
        let cells = self.engines.iter().map(cell).collect();
        let mut measurement = Measurement { case, cells };
        let start = Instant::now();
        for forks in 1.. {
            let trials = fork(&measurement.case, &running)?;
            if interrupt::is_pending() {
                return Ok(None);
            }
            for (&engine, trial) in running.iter().zip(trials) {
                measurement.cells[engine].trials.push(trial);
            }
            running.retain(|&engine| measurement.cells[engine].failure().is_none());
            if running.is_empty() || self.has_enough(&measurement, forks, start.elapsed(), budget) {
                break;
            }
        }
        Ok(Some(measurement))
    }

    fn has_enough(&self, measurement: &Measurement, forks: u32, spent: Duration, budget: Duration) -> bool {
        if let Some(wanted) = measurement.case.schedule.forks {
            return forks >= wanted;
        }
        if forks < FEWEST_FORKS {
            // A fork that overruns the budget by itself is the only one.
            return forks == 1 && spent > budget;
        }
        let next_would_overrun = spent + spent / forks > budget;
        next_would_overrun || (self.is_precise)(measurement)
    }

    /// Shows what each engine's last fork printed, and why it failed if it did.
    fn relay_output(&self, measurement: &Measurement) {
        for (engine, cell) in self.engines.iter().zip(&measurement.cells) {
            let title = format!("{} on {}", measurement.case.title(), engine.name);
            if let Some(trial) = cell.trials.last().filter(|trial| !trial.output.trim().is_empty()) {
                self.progress.note(&title, &trial.output);
            }
            if let Some(failure) = cell.failure() {
                self.progress.note(&format!("{title} failed"), failure);
            }
        }
    }
}
