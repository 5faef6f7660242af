//! What running a case leaves behind: raw iterations, with no statistics yet.

use super::child::Iteration;
use super::protocol::VmIdentity;
use crate::bench::plan::case::Case;
use crate::bench::plan::engine::Engine;

pub struct Measurement<'a> {
    pub case: Case<'a>,
    /// One for each engine.
    pub cells: Vec<Cell>,
    pub engines: &'a [Engine],
}

impl<'a> Measurement<'a> {
    /// What an engine runs for this row, if anything.
    pub fn case_of(&self, engine: usize) -> Option<&Case<'a>> {
        self.case.on(&self.engines[engine])
    }
}

/// What one engine did with one case.
pub struct Cell {
    /// One for each fork, up to the first that failed. It is empty if the engine was not asked.
    pub trials: Vec<Trial>,
    /// The case's flags that the engine ran without, though they change the work.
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

impl Cell {
    pub fn failure(&self) -> Option<&str> {
        self.trials.last()?.failure.as_deref()
    }

    /// The first line of the failure, without the stack trace.
    pub fn cause_of_failure(&self) -> Option<&str> {
        self.failure()?.lines().next()
    }

    /// The trials, if there are some and none failed.
    pub fn finished(&self) -> Option<&[Trial]> {
        let is_finished = !self.trials.is_empty() && self.failure().is_none();
        is_finished.then_some(&self.trials)
    }
}

impl Trial {
    /// Whether the JIT changed the code while the samples were taken.
    pub fn is_disturbed(&self) -> bool {
        self.compiled || self.deoptimised.is_some()
    }
}
