//! What each pass added to the IR and removed from it.

use std::hash::Hash;

use crease_jit::watch::{Compilation, Line, Step};
use similar::{Algorithm, ChangeTag};

pub struct Change<'a> {
    /// Its index among the steps.
    pub index: usize,
    pub step: &'a Step,
    /// The lines of both graphs, in order.
    pub lines: Vec<(ChangeTag, &'a Line)>,
}

/// One for each pass that changed the graph.
pub fn changes(compilation: &Compilation) -> impl Iterator<Item = Change<'_>> {
    let changed = compilation.steps.iter().enumerate().skip(1).filter(|(_, step)| !step.lines.is_empty());
    changed.map(|(index, step)| Change {
        index,
        step,
        // With its node in the key, a line such as `poll` is not taken for another that reads the same.
        lines: compare(&compilation.graph_after(index - 1).lines, &step.lines, |line| (&line.value, &line.text)),
    })
}

/// The lines of both, in order. Two are the same if their keys are.
pub fn compare<'a, K: Ord + Hash + Clone>(
    old: &'a [Line],
    new: &'a [Line],
    key: fn(&'a Line) -> K,
) -> Vec<(ChangeTag, &'a Line)> {
    let keys = |lines: &'a [Line]| lines.iter().map(key).collect::<Vec<_>>();
    let (old_keys, new_keys) = (keys(old), keys(new));
    let operations = similar::capture_diff_slices(Algorithm::Patience, &old_keys, &new_keys);
    let changes = operations.iter().flat_map(|operation| operation.iter_changes(&old_keys, &new_keys));
    let line = |old_index: Option<usize>, new_index: Option<usize>| {
        new_index.map(|it| &new[it]).or(old_index.map(|it| &old[it]))
    };
    changes.filter_map(|change| Some((change.tag(), line(change.old_index(), change.new_index())?))).collect()
}
