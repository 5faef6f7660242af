//! What the passes share during one compilation, and how they tell a dump what they did.

use std::sync::Arc;

use crease_vm::compiler::Assumption;
use rustc_hash::FxHashMap;

use super::{Action, CompiledSizes, PASSES};
use crate::ir::{Graph, Pos, Value};
use crate::target::Target;
use crate::watch::{Recorder, RemarkKind, Site};

#[derive(Default)]
pub(crate) struct Context {
    /// Whether profiles may be relied on.
    pub speculate: bool,
    pub assumptions: Vec<Assumption>,
    /// Present if the method is watched.
    pub dump: Option<Recorder>,
    pub(super) disabled_passes: Vec<&'static str>,
    pub target: Target,
    /// Each is a pass and one of its rules.
    pub disabled_rules: Vec<(&'static str, &'static str)>,
    /// The passes that have changed the graph, if anybody wants to know.
    pub fired: Option<Vec<&'static str>>,
    /// The sizes of the small callees inlined so far, and of the others.
    pub(super) inlined_small: usize,
    pub(super) inlined_hot: usize,
    /// The frequency of the hottest block of the method itself.
    pub(super) hottest: f32,
    pub compiled_sizes: Arc<CompiledSizes>,
    /// The constant arrays whose elements are stable, and to how many dimensions.
    pub(super) stable_arrays: FxHashMap<Value, usize>,
}

impl Context {
    pub fn new(speculate: bool, dump: Option<Recorder>) -> Context {
        Context { speculate, dump, ..Context::default() }
    }

    pub(super) fn assume(&mut self, assumption: Assumption) {
        if !self.assumptions.contains(&assumption) {
            self.assumptions.push(assumption);
        }
    }

    /// The walk asks this of every rewrite. A fold that does more than add nodes which nothing needs, before it
    /// returns its rewrite, must ask first.
    pub(super) fn allows(&self, pass: &str, rule: &str) -> bool {
        !self.disabled_rules.contains(&(pass, rule))
    }

    pub(super) fn is_enabled(&self, pass: &str) -> bool {
        !self.disabled_passes.contains(&pass)
    }

    pub(super) fn note_fired(&mut self, pass: &'static str) {
        if let Some(fired) = self.fired.as_mut().filter(|fired| !fired.contains(&pass)) {
            fired.push(pass);
        }
    }

    pub(super) fn wants_remarks(&self) -> bool {
        self.dump.is_some()
    }

    /// Says that `before` became `after`, at `File.java:line`.
    pub(super) fn remark(
        &mut self,
        pass: &'static str,
        rule: &'static str,
        location: String,
        before: String,
        after: String,
    ) {
        self.note(RemarkKind::Done, pass, rule, Site::Line(location), || format!("{before} → {after}"));
    }

    /// Says what a pass did that is no rewrite of one node.
    pub(super) fn done(
        &mut self,
        pass: &'static str,
        rule: &'static str,
        _: &Graph,
        pos: Pos,
        what: impl FnOnce() -> String,
    ) {
        self.note(RemarkKind::Done, pass, rule, Site::Instruction(pos), what);
    }

    /// Says what was not done, and why, as in "not folded: field is not final".
    pub(super) fn missed(
        &mut self,
        pass: &'static str,
        rule: &'static str,
        _: &Graph,
        pos: Pos,
        reason: impl FnOnce() -> String,
    ) {
        let is_fold = || PASSES.iter().any(|it| it.name == pass && matches!(it.action, Action::Fold(..)));
        let site = if self.wants_remarks() && is_fold() { Site::Surviving(pos) } else { Site::Instruction(pos) };
        self.note(RemarkKind::Missed, pass, rule, site, reason);
    }

    pub(super) fn note(
        &mut self,
        kind: RemarkKind,
        pass: &'static str,
        rule: &'static str,
        site: Site,
        message: impl FnOnce() -> String,
    ) {
        if let Some(dump) = &mut self.dump {
            dump.note(kind, pass, rule, site, message());
        }
    }

    /// Keeps the graph as it is after `step`, which is `build` or a pass.
    pub(super) fn record(&mut self, step: &'static str, graph: &Graph) {
        if let Some(dump) = &mut self.dump {
            dump.step(step, graph, step == super::LAST_FOLD);
        }
    }
}
