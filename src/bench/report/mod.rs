//! The results, and the forms in which they are written.

mod json;
mod table;

pub use self::json::json;
pub use self::table::table;
use super::case::Case;
use super::schedule::Trial;
use super::units::Scale;

pub struct Row<'a> {
    pub case: Case<'a>,
    /// What every engine was given, beside its own flags.
    pub jvm_args: Vec<String>,
    /// One for each engine.
    pub cells: Vec<Cell>,
}

#[derive(Default)]
pub struct Cell {
    /// One for each fork, up to the first that failed.
    pub trials: Vec<Trial>,
}

impl Cell {
    pub fn failed(&self) -> bool {
        self.trials.iter().any(|trial| trial.failure.is_some())
    }

    /// The samples of all forks, in nanoseconds per call; none if a fork failed.
    fn times(&self) -> Option<Vec<f64>> {
        (!self.failed()).then(|| self.trials.iter().flat_map(|trial| &trial.samples).copied().collect())
    }

    fn scores(&self, scale: Scale) -> Option<Vec<f64>> {
        Some(self.times()?.into_iter().map(|time| scale.score(time)).collect())
    }
}
