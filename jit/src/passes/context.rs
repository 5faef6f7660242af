//! What the passes share during one compilation, and how they tell a dump what they did.

use std::time::Instant;

use rustc_hash::FxHashMap;

use super::escape::Splits;
use super::inline::{Budgets, Refusal};
use super::stopwatch::Stopwatch;
use super::{Action, PassId, Switches};
use crate::ir::{MethodId, Pos, Value};
use crate::target::Target;
use crate::watch::{Recorder, RemarkKind, Subject};

pub(crate) struct Context {
    /// Whether profiles may be relied on.
    pub speculate: bool,
    pub target: Target,
    pub switches: Switches,
    /// Present if the method is watched.
    pub dump: Option<Recorder>,
    /// Whether a profiler will ask about the machine code.
    pub is_profiled: bool,
    /// The passes that have changed the code, if anybody wants to know.
    pub fired: Option<Vec<PassId>>,
    /// Present while the passes run, if the method is watched.
    pub(super) stopwatch: Option<Stopwatch>,
    pub(super) inlined: Budgets,
    /// If the method is watched: why each call was last left alone.
    pub(super) refusals: FxHashMap<(Pos, MethodId), Refusal>,
    pub(super) splits: Splits,
    /// The frequency of the hottest block of the method itself.
    pub(super) hottest: f32,
    /// Whether nothing has changed the graph since dead code was last removed.
    pub(super) is_tidy: bool,
    /// The constant arrays whose elements are stable, and to how many dimensions.
    pub(super) stable_arrays: FxHashMap<Value, usize>,
}

impl Context {
    pub fn new(speculate: bool, target: Target, switches: Switches) -> Context {
        Context {
            speculate,
            target,
            switches,
            dump: None,
            is_profiled: false,
            fired: None,
            stopwatch: None,
            inlined: Budgets::default(),
            refusals: FxHashMap::default(),
            splits: Splits::default(),
            hottest: 1.0,
            is_tidy: false,
            stable_arrays: FxHashMap::default(),
        }
    }

    /// The walk asks this of every rewrite. A fold that does more than add nodes which nothing needs, before it
    /// returns its rewrite, must ask first.
    pub(super) fn allows(&self, pass: PassId, rule: &str) -> bool {
        self.switches.allows(pass, rule)
    }

    pub fn is_enabled(&self, pass: PassId) -> bool {
        self.switches.is_enabled(pass)
    }

    pub fn note_fired(&mut self, pass: PassId) {
        if let Some(fired) = &mut self.fired
            && !fired.contains(&pass)
        {
            fired.push(pass);
        }
    }

    /// Counts the time from now on for `pass`. The caller goes back to the pass that this gives when it is done.
    pub(super) fn count_time_for(&mut self, pass: Option<PassId>) -> Option<PassId> {
        self.stopwatch.as_mut()?.switch_to(pass)
    }

    /// Records that a phase before or after the passes has run since `start`.
    pub fn note_time(&mut self, phase: &'static str, start: Instant) {
        if let Some(dump) = &mut self.dump {
            dump.time(phase, start.elapsed());
        }
    }

    pub(super) fn wants_remarks(&self) -> bool {
        self.dump.is_some()
    }

    /// Says what a pass did that is no rewrite of one node.
    pub(super) fn done(&mut self, pass: PassId, rule: &'static str, pos: Pos, what: impl FnOnce() -> String) {
        self.note(RemarkKind::Done, pass, rule, Subject::Instruction(pos), what);
    }

    /// Says what was not done, and why, as in "not folded: field is not final".
    pub(super) fn missed(&mut self, pass: PassId, rule: &'static str, pos: Pos, reason: impl FnOnce() -> String) {
        let is_fold = matches!(pass.pass().action, Action::Walk { .. });
        let subject = if is_fold { Subject::Surviving(pos) } else { Subject::Instruction(pos) };
        self.note(RemarkKind::Missed, pass, rule, subject, reason);
    }

    /// A later walk may yet inline the call, so the remark waits for the end.
    pub(super) fn refuse(&mut self, pos: Pos, callee: MethodId, refusal: Refusal) {
        if self.wants_remarks() {
            self.refusals.insert((pos, callee), refusal);
        }
    }

    pub(super) fn note(
        &mut self,
        kind: RemarkKind,
        pass: PassId,
        rule: &'static str,
        subject: Subject,
        message: impl FnOnce() -> String,
    ) {
        if let Some(dump) = &mut self.dump {
            dump.note(kind, pass.name(), rule, subject, message());
        }
    }
}
