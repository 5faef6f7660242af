//! Shares out a compilation's time among the passes. Passes run inside one another, and each moment counts for the
//! innermost only.

use std::time::{Duration, Instant};

use super::{PASSES, PassId};

pub(super) struct Stopwatch {
    running: Option<PassId>,
    since: Instant,
    /// By pass.
    spent: Vec<Duration>,
}

impl Stopwatch {
    pub fn new() -> Stopwatch {
        Stopwatch { running: None, since: Instant::now(), spent: vec![Duration::ZERO; PASSES.len()] }
    }

    /// Counts for `pass` from now on, and gives the pass that it was counting for.
    pub fn switch_to(&mut self, pass: Option<PassId>) -> Option<PassId> {
        let now = Instant::now();
        if let Some(running) = self.running {
            self.spent[running as usize] += now - self.since;
        }
        self.since = now;
        std::mem::replace(&mut self.running, pass)
    }

    pub fn spent(&self, pass: PassId) -> Duration {
        self.spent[pass as usize]
    }
}
