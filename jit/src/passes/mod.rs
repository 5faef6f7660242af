//! The optimiser: one table of passes, and the loop that runs, verifies and dumps them.
#![forbid(unsafe_code)]

mod booleans;
mod boxes;
mod class_queries;
mod constants;
mod context;
mod dead_code;
mod devirtualise;
mod division;
mod escape;
mod fresh_stores;
mod inline;
mod intrinsics;
mod leaves;
mod linkers;
mod loops;
mod redundancy;
mod rules;
mod select;
mod simplify;
mod stable;
#[cfg(test)]
mod tests;
mod threading;
mod type_checks;
mod variables;
mod walk;

use std::hash::{Hash, Hasher};

use anyhow::{Context as _, Result};

use crate::ir::{self, Graph};
pub(crate) use context::Context;
pub(crate) use inline::CompiledSizes;

/// One optimisation. Each can be switched off, and the code is still correct.
pub struct Pass {
    pub name: &'static str,
    pub description: &'static str,
    action: Action,
}

enum Action {
    /// One walk of the graph with this fold. The passes named fold in the same walk, since each opens the way for the
    /// others. They go ahead of it, unless it is among them.
    Fold(walk::Fold, &'static [&'static str]),
    Run(fn(&mut Graph, &mut Context)),
    /// Runs on a graph without dead code, and says whether it changed it. If so the passes named run again, and then
    /// it does, a few times at most. Switching off the removal of dead code switches this off too.
    Rounds(fn(&mut Graph, &mut Context) -> bool, &'static [&'static str]),
    /// A step of an earlier pass or of the back end, which asks whether it is enabled, and says if it has fired.
    Elsewhere,
}

const fn fold(name: &'static str, fold: walk::Fold, with: &'static [&'static str], description: &'static str) -> Pass {
    Pass { name, description, action: Action::Fold(fold, with) }
}

const fn whole(name: &'static str, run: fn(&mut Graph, &mut Context), description: &'static str) -> Pass {
    Pass { name, description, action: Action::Run(run) }
}

const fn rounds(
    name: &'static str,
    round: fn(&mut Graph, &mut Context) -> bool,
    then: &'static [&'static str],
    description: &'static str,
) -> Pass {
    Pass { name, description, action: Action::Rounds(round, then) }
}

const MAX_ROUNDS: usize = 4;

/// What folds in one walk with inlining, in this order.
const WITH_INLINING: &[&str] = &[
    "stable",
    "constants",
    "class-queries",
    "intrinsics",
    "linkers",
    "unboxing",
    "type-checks",
    "simplify",
    "devirtualise",
    "inline",
    "gvn",
    "loads",
];

const fn step(name: &'static str, description: &'static str) -> Pass {
    Pass { name, description, action: Action::Elsewhere }
}

/// In the order they run.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    fold("constants", constants::fold, &[],
        "embeds class and string literals, and the static finals of initialised classes"),
    fold("stable", stable::fold, &[],
        "embeds the trusted final fields and the @Stable fields and elements of constant objects"),
    fold("class-queries", class_queries::fold, &[],
        "folds or inlines getClass, and Class.isPrimitive, isArray, isInterface, isInstance, isAssignableFrom and cast"),
    fold("intrinsics", intrinsics::fold, &[],
        "replaces calls into Unsafe, Math, String, arraycopy, clone and their kin with instructions or leaf calls"),
    fold("linkers", linkers::fold, &[],
        "calls the target of a constant method handle directly"),
    fold("unboxing", boxes::unbox, &[],
        "reads a value that has just been boxed from before the box"),
    fold("inline", inline::fold, WITH_INLINING,
        "copies small and hot callees into their callers, folding as it goes"),
    fold("devirtualise", devirtualise::fold, &[],
        "makes calls direct by the receiver's known class, the loaded classes or the profile"),
    whole("booleans", booleans::run,
        "turns a branch that only chooses 1 or 0 into the value of its condition"),
    rounds("threading", threading::round, &["inline", "booleans"],
        "sends an edge past a merge, when what it brings decides the test there"),
    rounds("escape", escape::round, &["inline", "booleans", "threading"],
        "replaces an object, small array or box that does not escape with its fields, and drops its locks"),
    fold("boxes", boxes::expand, WITH_INLINING,
        "inlines the boxing that escape analysis has left"),
    fold("type-checks", type_checks::fold, &[],
        "folds casts, instanceof and array-store checks from known types, and picks the cheapest test for the rest"),
    fold("simplify", simplify::fold, &[],
        "folds constants, integer identities, and the checks and branches that ranges or earlier tests decide"),
    fold("shifts", rules::shifts, &["simplify"],
        "idealizes shifts of shifts and of masks"),
    fold("gvn", redundancy::number_values, &["simplify"],
        "reuses a value that has been computed already"),
    fold("loads", redundancy::forward_loads, &["class-queries", "type-checks", "simplify", "shifts", "gvn"],
        "reuses a field or array element that has been loaded or stored already"),
    whole(LAST_FOLD, dead_code::run,
        "removes unused values, and joins blocks"),
    whole("select", select::run,
        "chooses between integers without a jump, where the profile says that a branch is hard to predict"),
    whole("flatten", loops::flatten::run,
        "replaces a loop of a few known turns by those turns"),
    whole("hoist", loops::hoist::run,
        "moves loads, checks and arithmetic that do not change out of their loops"),
    whole("peel", loops::peel::first_turn,
        "runs a loop's first turn on its own, so that its checks serve all later turns"),
    whole("unswitch", loops::peel::unswitch,
        "copies a loop for each outcome of a branch that does not change"),
    whole("unroll-and-jam", loops::jam::run,
        "runs several turns of an outer loop in one pass of its inner loop"),
    whole("counted-loops", loops::split::run,
        "puts a fast copy before each counted inner loop, which polls only between strips of turns"),
    step("range-checks",
        "makes the range checks of a fast copy once, before it starts"),
    step("vectorise",
        "runs element-wise loops, integer reductions and searches on vectors"),
    step("unroll",
        "repeats the body of a fast copy"),
    fold("division", division::fold, &[],
        "divides by a constant with a multiplication and shifts, and multiplies by 2^n ± 1 with a shift"),
    whole("polls", loops::polls::run,
        "drops the poll of a short loop, and moves the others to the end of the turn"),
    whole("fresh-stores", fresh_stores::run,
        "drops the card marks, and the stores of zero, in an object that has just been made"),
    whole("leaves", leaves::run,
        "drops the stack check of a small method that has no call and no loop"),
    step("direct-calls",
        "calls a compiled method at its address, which is patched when the method is compiled again"),
    step("peephole",
        "folds copies and loads into the machine instructions that use them"),
    step("implicit-nulls",
        "lets a page fault do the work of a guard against null"),
    step("frames",
        "makes a stack frame only on the paths that use it"),
    step("layout",
        "moves cold code out of line, tests loops at the bottom, and keeps small loops within cache lines"),
    step("jump-padding",
        "keeps jumps off 32-byte boundaries, on the processors that are slow there"),
];

/// The `folded` stage of a dump is the graph after this pass.
const LAST_FOLD: &str = "dead-code";

/// Runs the passes that `is_enabled` chooses. If `strict`, it verifies the graph after each.
pub(crate) fn optimise(
    graph: &mut Graph,
    context: &mut Context,
    is_enabled: &dyn Fn(&str) -> bool,
    strict: bool,
) -> Result<()> {
    let verify = |graph: &Graph, step: &str| {
        if strict {
            ir::verify(graph).with_context(|| format!("the IR is malformed after {step}:\n{}", graph.text()))
        } else {
            Ok(())
        }
    };
    context.disabled_passes = PASSES.iter().map(|pass| pass.name).filter(|name| !is_enabled(name)).collect();
    verify(graph, "building")?;
    context.hottest = graph.blocks.values().map(|data| data.frequency).fold(1.0, f32::max);
    context.record("build", graph);
    for pass in PASSES {
        if is_enabled(pass.name) {
            pass.run(graph, context, is_enabled);
            verify(graph, pass.name)?;
        }
        context.record(pass.name, graph);
    }
    Ok(())
}

/// Folds again, after a pass that has moved or copied code.
fn refold(graph: &mut Graph, context: &mut Context) {
    let disabled = context.disabled_passes.clone();
    let is_enabled = |name: &str| !disabled.contains(&name);
    // What these folds find in a pass's own scaffolding would only bury its remarks.
    let dump = context.dump.take();
    for pass in PASSES.iter().filter(|pass| ["loads", "dead-code"].contains(&pass.name) && is_enabled(pass.name)) {
        pass.run(graph, context, &is_enabled);
    }
    context.dump = dump;
}

impl Pass {
    fn run(&self, graph: &mut Graph, context: &mut Context, is_enabled: &dyn Fn(&str) -> bool) {
        match self.action {
            Action::Run(run) => run_and_credit(self.name, run, graph, context),
            Action::Elsewhere => {}
            Action::Rounds(..) if !is_enabled(LAST_FOLD) => {}
            Action::Rounds(round, then) => {
                for _ in 0..MAX_ROUNDS {
                    run_and_credit(LAST_FOLD, dead_code::run, graph, context);
                    if !round(graph, context) {
                        break;
                    }
                    context.note_fired(self.name);
                    run_and_credit(LAST_FOLD, dead_code::run, graph, context);
                    let again = PASSES.iter().filter(|pass| then.contains(&pass.name) && is_enabled(pass.name));
                    again.for_each(|pass| pass.run(graph, context, is_enabled));
                }
            }
            Action::Fold(own, with) => {
                let fold_named = |name: &&'static str| match PASSES.iter().find(|pass| pass.name == *name) {
                    Some(Pass { action: Action::Fold(fold, _), .. }) => (*name, *fold),
                    _ => unreachable!("no fold is named {name}"),
                };
                let others = with.iter().filter(|name| is_enabled(name)).map(fold_named);
                let own = (!with.contains(&self.name)).then_some((self.name, own));
                walk::run(graph, context, &others.chain(own).collect::<Vec<_>>());
            }
        }
    }
}

fn run_and_credit(name: &'static str, run: fn(&mut Graph, &mut Context), graph: &mut Graph, context: &mut Context) {
    let before = context.fired.is_some().then(|| fingerprint(graph));
    run(graph, context);
    if before.is_some_and(|before| before != fingerprint(graph)) {
        context.note_fired(name);
    }
}

/// Changes when any instruction, its operands or its place does.
fn fingerprint(graph: &Graph) -> u64 {
    let mut hasher = rustc_hash::FxHasher::default();
    for (block, data) in graph.blocks.iter() {
        for &node in &data.nodes {
            (block, graph[node].op, &graph[node].args).hash(&mut hasher);
        }
    }
    graph.unmarked.len().hash(&mut hasher);
    hasher.finish()
}
