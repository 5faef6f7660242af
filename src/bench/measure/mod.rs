//! Running a case, fork after fork, until its figures are good enough or its time is up.

mod fork;
mod jit_log;

use std::time::{Duration, Instant};

use anyhow::Result;

use super::case::Case;
use super::engine::{self, Engine};
use super::interrupt;
use super::progress::Progress;
use super::results::{Cell, Row};
use crate::java::class_path::ClassPath;

/// Two processes of one JVM can differ by more than the samples in either, and only several forks show by how much.
const FEWEST_FORKS: u32 = 3;

pub struct Session<'a> {
    pub engines: &'a [Engine],
    pub class_path: &'a ClassPath,
    pub progress: &'a Progress,
}

impl Session<'_> {
    /// None if Ctrl-C came first.
    pub fn measure<'a>(&self, case: Case<'a>) -> Result<Option<Row<'a>>> {
        let mut fired = Default::default();
        if self.engines.iter().any(Engine::is_swept) {
            fired = fork::passes_that_fire(&case, &self.engines[engine::reference(self.engines)], self.class_path)?;
        }
        let runs = |engine: &Engine| engine.ablation.as_ref().is_none_or(|it| !it.is_swept || fired.contains(&it.name));
        let row = self.run(case, &runs)?;
        row.iter().for_each(|row| self.relay(row));
        Ok(row)
    }

    /// The empty benchmark. Engines that go without a pass have `jit`'s floor.
    pub fn measure_floor<'a>(&self, case: Case<'a>) -> Result<Option<Row<'a>>> {
        self.run(case, &|engine| engine.ablation.is_none())
    }

    fn run<'a>(&self, case: Case<'a>, runs: &dyn Fn(&Engine) -> bool) -> Result<Option<Row<'a>>> {
        let chosen: Vec<&Engine> = self.engines.iter().filter(|engine| runs(engine)).collect();
        for _ in (0..case.schedule.warm_up_forks).take_while(|_| !interrupt::is_pending()) {
            fork::run(&case, &chosen, self.class_path)?;
        }
        let budget = case.schedule.budget.saturating_mul(chosen.len() as u32);
        let cell = |engine: &Engine| Cell { trials: Vec::new(), unsupported: engine.unsupported(&case.jvm_args) };
        let cells = self.engines.iter().map(cell).collect();
        let mut row = Row { case, cells };
        let start = Instant::now();
        for forks in 1.. {
            let lanes = self.engines.iter().zip(&mut row.cells);
            let (engines, cells): (Vec<&Engine>, Vec<&mut Cell>) =
                lanes.filter(|(engine, cell)| runs(engine) && cell.failure().is_none()).unzip();
            let trials = fork::run(&row.case, &engines, self.class_path)?;
            if interrupt::is_pending() {
                return Ok(None);
            }
            let is_hopeless = trials.iter().all(|trial| trial.failure.is_some());
            cells.into_iter().zip(trials).for_each(|(cell, trial)| cell.trials.push(trial));
            if is_hopeless || self.has_enough(&row, forks, start.elapsed(), budget) {
                break;
            }
        }
        Ok(Some(row))
    }

    fn has_enough(&self, row: &Row, forks: u32, spent: Duration, budget: Duration) -> bool {
        match row.case.schedule.forks {
            Some(wanted) => forks >= wanted,
            None if forks < FEWEST_FORKS => forks == 1 && spent > budget,
            None => spent + spent / forks > budget || self.is_precise(row),
        }
    }

    fn is_precise(&self, row: &Row) -> bool {
        let scores = (0..self.engines.len()).filter_map(|engine| row.primary(engine)).map(|it| it.error / it.score);
        let ratios = engine::comparisons(self.engines).filter_map(|pair| row.ratio(pair)).map(|ratio| ratio.spread);
        scores.chain(ratios).all(|spread| spread <= row.case.schedule.precision)
    }

    /// Shows what each engine's last fork printed, and why it failed if it did.
    fn relay(&self, row: &Row) {
        for (engine, cell) in self.engines.iter().zip(&row.cells) {
            let title = format!("{} on {}", row.case.title(), engine.name);
            if let Some(trial) = cell.trials.last().filter(|trial| !trial.output.trim().is_empty()) {
                self.progress.note(&title, &trial.output);
            }
            if let Some(failure) = cell.failure() {
                self.progress.note(&format!("{title} failed"), failure);
            }
        }
    }
}
