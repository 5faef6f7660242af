//! What was measured, and what follows from it.

mod metric;
pub mod ranking;
mod ratio;
pub mod statistics;
pub mod warnings;

use std::collections::BTreeMap;

pub use self::metric::{ALLOCATION, Metric, score_of};
pub use self::ratio::{Estimate, Ratio, Verdict};
use super::case::Case;
use super::child::{Iteration, VmIdentity};
use super::engine::Engine;

pub struct Results<'a> {
    pub engines: &'a [Engine],
    /// The empty benchmark.
    pub floor: Option<Row<'a>>,
    pub rows: Vec<Row<'a>>,
    /// The benchmarks that cannot run, each with the reason.
    pub refusals: Vec<(&'a str, String)>,
    /// How many rows Ctrl-C cost.
    pub unfinished: usize,
}

pub struct Row<'a> {
    pub case: Case<'a>,
    /// One for each engine.
    pub cells: Vec<Cell>,
}

pub struct Cell {
    /// One for each fork, up to the first that failed. None if the engine was not asked.
    pub trials: Vec<Trial>,
    /// The row's flags that the engine ran without, though they change the work.
    pub unsupported: Vec<String>,
}

/// What one child did.
#[derive(Default)]
pub struct Trial {
    pub vm: VmIdentity,
    pub warm_up: Vec<Iteration>,
    pub samples: Vec<Iteration>,
    /// Whether the JIT was at work while the samples were taken.
    pub compiled: bool,
    /// A method that was deoptimised meanwhile.
    pub deoptimised: Option<String>,
    pub output: String,
    pub failure: Option<String>,
}

impl Results<'_> {
    pub fn has_failures(&self) -> bool {
        !self.refusals.is_empty() || self.rows.iter().flat_map(|row| &row.cells).any(|cell| cell.failure().is_some())
    }

    /// Over the rows that have the ratio, but for those whose work an engine deleted: they would swamp the rest.
    pub fn mean_ratio(&self, pair: (usize, usize)) -> Option<Ratio> {
        let rows = self.rows.iter().filter(|row| ![pair.0, pair.1].iter().any(|&it| warnings::is_deleted(row, it)));
        Ratio::geometric_mean(&rows.filter_map(|row| row.ratio(pair)).collect::<Vec<_>>())
    }
}

impl Row<'_> {
    pub fn primary(&self, engine: usize) -> Option<Metric> {
        self.cells[engine].finished().map(|trials| metric::primary(&self.case, trials))
    }

    /// By JMH's label.
    pub fn secondary(&self, engine: usize) -> BTreeMap<String, Metric> {
        self.cells[engine].finished().map(|trials| metric::secondary(&self.case, trials)).unwrap_or_default()
    }

    /// Whether the engine ran under all the flags that change the work. If not, its time is of some other work.
    pub fn is_as_asked(&self, engine: usize) -> bool {
        self.cells[engine].unsupported.is_empty()
    }

    /// The first engine's time over the second's.
    pub fn ratio(&self, (above, below): (usize, usize)) -> Option<Ratio> {
        if !self.is_as_asked(above) || !self.is_as_asked(below) {
            return None;
        }
        let ratio = Ratio::paired(&self.primary(above)?.estimate(), &self.primary(below)?.estimate());
        Some(if self.case.scale.is_rate() { ratio.inverse() } else { ratio })
    }
}

impl Cell {
    pub fn failure(&self) -> Option<&str> {
        self.trials.last()?.failure.as_deref()
    }

    fn finished(&self) -> Option<&[Trial]> {
        Some(self.trials.as_slice()).filter(|trials| !trials.is_empty() && self.failure().is_none())
    }
}

impl Trial {
    pub fn is_disturbed(&self) -> bool {
        self.compiled || self.deoptimised.is_some()
    }
}
