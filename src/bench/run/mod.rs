//! The third stage: running the cases in child JVMs.
//!
//! A session measures each case in several forks. A fork has one lane for each engine, and a lane talks to one child.

mod aliases;
pub mod child;
mod fork;
mod jit_log;
mod lane;
pub mod measurement;
pub mod progress;
pub mod protocol;

use std::collections::BTreeSet;
use std::time::Instant;

use self::measurement::{Cell, Measurement};
use self::progress::Progress;
use super::plan::case::Case;
use super::plan::engine::Engine;
use super::plan::lineup;
use crate::interrupt;

pub struct Session<'a, 'b> {
    pub engines: &'a [Engine],
    pub progress: &'b Progress,
    /// Whether the forks so far give these engines figures that are precise enough. Statistics are a later stage's
    /// business.
    pub is_precise: &'b dyn Fn(&Measurement, &[usize]) -> bool,
}

impl<'a> Session<'a, '_> {
    /// Measures one case after another. After Ctrl-C it returns those that it had finished.
    pub fn measure_all(&self, cases: Vec<Case<'a>>) -> Vec<Measurement<'a>> {
        let count = cases.len();
        let mut measurements = Vec::new();
        for (index, case) in cases.into_iter().enumerate() {
            if interrupt::is_pending() {
                break;
            }
            self.progress.begin(index, count, &case.title());
            let fired = self.passes_that_fire(&case);
            // An engine that `--ablate all` added runs only the cases in which its pass fires.
            let is_wanted = |engine: &Engine| match &engine.ablation {
                Some(ablation) if ablation.is_swept => fired.contains(&ablation.name),
                _ => true,
            };
            if let Some(measurement) = self.measure(case, is_wanted) {
                self.relay_output(&measurement);
                measurements.push(measurement);
            }
        }
        measurements
    }

    /// Measures the empty benchmark. Engines that go without a pass share `jit`'s floor, and do not run it.
    pub fn measure_floor(&self, case: Case<'a>) -> Option<Measurement<'a>> {
        self.measure(case, |engine| engine.ablation.is_none() && !engine.runs_counterpart())
    }

    fn passes_that_fire(&self, case: &Case) -> BTreeSet<String> {
        if !self.engines.iter().any(Engine::is_swept) {
            return BTreeSet::new();
        }
        fork::passes_that_fire(case, &self.engines[lineup::reference(self.engines)])
    }

    /// None if Ctrl-C came first.
    fn measure(&self, case: Case<'a>, is_wanted: impl Fn(&Engine) -> bool) -> Option<Measurement<'a>> {
        let unsupported = |engine: &Engine| engine.unsupported(&case.on(engine).unwrap_or(&case).jvm_args);
        let cells = self.engines.iter().map(|engine| Cell { trials: Vec::new(), unsupported: unsupported(engine) });
        let mut measurement = Measurement { cells: cells.collect(), case, engines: self.engines };
        for mut heat in lineup::heats(self.engines) {
            heat.retain(|&engine| is_wanted(&self.engines[engine]) && measurement.case_of(engine).is_some());
            self.run_heat(&mut measurement, heat);
        }
        (!interrupt::is_pending()).then_some(measurement)
    }

    /// Runs fork after fork on these engines, until there are enough.
    fn run_heat(&self, measurement: &mut Measurement, mut running: Vec<usize>) {
        let schedule = measurement.case.schedule;
        let fork = |measurement: &Measurement, running: &[usize]| {
            let entrant = |&engine: &usize| Some((measurement.case_of(engine)?, &self.engines[engine]));
            fork::run(&schedule, &running.iter().filter_map(entrant).collect::<Vec<_>>())
        };
        let goes_on = |running: &[usize]| !running.is_empty() && !interrupt::is_pending();
        for _ in (0..schedule.warm_up_forks).take_while(|_| goes_on(&running)) {
            fork(measurement, &running);
        }

        let budget = schedule.budget.saturating_mul(running.len() as u32);
        let start = Instant::now();
        let mut forks = 0;
        while goes_on(&running) {
            for (&engine, trial) in running.iter().zip(fork(measurement, &running)) {
                measurement.cells[engine].trials.push(trial);
            }
            forks += 1;
            running.retain(|&engine| measurement.cells[engine].failure().is_none());
            if schedule.has_enough(forks, start.elapsed(), budget, || (self.is_precise)(measurement, &running)) {
                break;
            }
            // Whatever starting first is worth, each engine gets it as often.
            running.reverse();
        }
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
