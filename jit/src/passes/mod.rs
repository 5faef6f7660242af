//! The optimiser. [`table`] lists the passes, and this file has the loop that runs, times, verifies and dumps them.
#![forbid(unsafe_code)]

mod bits;
mod booleans;
mod boxes;
mod class_queries;
mod coarsen;
mod constants;
mod context;
mod dead_code;
mod devirtualise;
mod division;
mod escape;
mod hot_cases;
mod inline;
mod intrinsics;
mod lanes;
mod leaves;
mod linear;
mod linkers;
mod loops;
mod packing;
mod range_tests;
mod redundancy;
mod remaining_calls;
mod rules;
mod samples;
mod select;
mod simplify;
mod stable;
mod stopwatch;
mod stores;
mod switches;
mod table;
mod threading;
mod type_checks;
mod variables;
mod vector_api;
mod walk;
mod widen_checks;

use std::hash::{Hash, Hasher};

use anyhow::{Context as _, Result};

use crate::ir::{self, Graph, Value};
pub(crate) use context::Context;
pub use intrinsics::{IntrinsicRow, intrinsic_rows};
use stopwatch::Stopwatch;
pub(crate) use switches::Switches;
use table::Action;
pub use table::{PASSES, Pass, PassId};

/// The `folded` stage of a dump is the graph after this pass.
const LAST_FOLD: PassId = PassId::DeadCode;

/// Runs the passes that are switched on. If `strict`, it verifies the graph after each.
pub(crate) fn optimise(graph: &mut Graph, context: &mut Context, strict: bool) -> Result<()> {
    let verify = |graph: &Graph, step: &str| {
        if !strict {
            return Ok(());
        }
        ir::verify(graph).with_context(|| format!("the IR is malformed after {step}:\n{}", graph.text()))
    };
    verify(graph, "building")?;
    context.hottest = graph.blocks.values().map(|data| data.frequency).fold(1.0, f32::max);
    if let Some(dump) = &mut context.dump {
        dump.step("build", graph, false);
        context.stopwatch = (!dump.is_brief).then(Stopwatch::new);
    }
    for pass in PASSES {
        if pass.has_own_ir() && context.is_enabled(pass.id) {
            run(pass.id, graph, context);
            verify(graph, pass.name)?;
        }
        if pass.id == PassId::Escape {
            graph.keeps_anchors = false;
            context.is_tidy = false;
        }
        if context.wants_remarks() && PASSES.last().is_some_and(|last| last.id == pass.id) {
            remaining_calls::explain(graph, context);
        }
        if let Some(dump) = &mut context.dump {
            dump.step(pass.name, graph, pass.id == LAST_FOLD);
        }
    }
    if let Some((dump, stopwatch)) = context.dump.as_mut().zip(context.stopwatch.take()) {
        for pass in PASSES.iter().filter(|pass| !stopwatch.spent(pass.id).is_zero()) {
            dump.time(pass.name, stopwatch.spent(pass.id));
        }
    }
    Ok(())
}

fn run(pass: PassId, graph: &mut Graph, context: &mut Context) {
    let is_needed = match pass {
        PassId::DeadCode => !context.is_tidy,
        _ => table::subject(pass, context).is_none_or(|is_subject| has_node(graph, is_subject)),
    };
    if context.is_enabled(pass) && is_needed {
        let outer = context.count_time_for(Some(pass));
        act(pass, graph, context);
        context.count_time_for(outer);
    }
}

fn has_node(graph: &Graph, is_wanted: fn(&Graph, Value) -> bool) -> bool {
    graph.blocks.values().any(|data| data.nodes.iter().any(|&node| is_wanted(graph, node)))
}

fn act(pass: PassId, graph: &mut Graph, context: &mut Context) {
    match pass.pass().action {
        Action::Walk { fold, with } => {
            let others = with.iter().copied().filter(|&other| context.is_enabled(other));
            let mut folds: Vec<_> = others.map(|other| (other, fold_of(other))).collect();
            if !with.contains(&pass) {
                folds.push((pass, fold));
            }
            walk::run(graph, context, &folds);
            context.is_tidy = false;
        }
        Action::Once(run) => {
            let before = context.fired.is_some().then(|| fingerprint(graph));
            run(graph, context);
            context.is_tidy = pass == PassId::DeadCode;
            if before.is_some_and(|before| before != fingerprint(graph)) {
                context.note_fired(pass);
            }
        }
        Action::Reshape { run, then } => {
            if run(graph, context) {
                context.is_tidy = false;
                context.note_fired(pass);
                // What the folds find in a pass's own scaffolding would only bury its remarks.
                let dump = context.dump.take();
                run_all(then, graph, context);
                context.dump = dump;
            }
        }
        Action::Rounds { round, most, then } if context.is_enabled(PassId::DeadCode) => {
            for _ in 0..most {
                run(PassId::DeadCode, graph, context);
                if !round(graph, context) {
                    break;
                }
                context.is_tidy = false;
                context.note_fired(pass);
                run(PassId::DeadCode, graph, context);
                run_all(then, graph, context);
            }
        }
        Action::Rounds { .. } | Action::StepOf(_) | Action::Machine => {}
    }
}

fn run_all(passes: &[PassId], graph: &mut Graph, context: &mut Context) {
    for &pass in passes {
        run(pass, graph, context);
    }
}

fn fold_of(pass: PassId) -> walk::Fold {
    let Action::Walk { fold, .. } = pass.pass().action else { unreachable!("only folds share a walk") };
    fold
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
