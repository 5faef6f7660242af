//! Two ways to take a test that never changes out of a loop without betting on its outcome.
//!
//! ```text
//! peel:      loop { guard c; A }               guard c; A; loop { A }
//! unswitch:  loop { if c then A else B }       if c then loop { A } else loop { B }
//! ```

use super::copy::{self, Turn};
use super::{Loop, block_like, closure, copy_loops};
use crate::ir::{Block, Graph, Null, Op, Test, Trap, Value};
use crate::passes::{Context, PassId};

const MAX_NODES: usize = 100;

/// Where a hoisted guard has failed, runs the first turn on its own. Its guards then stand for those of all others.
pub(in crate::passes) fn first_turn(graph: &mut Graph, context: &mut Context) -> bool {
    copy_loops(graph, context, |found| found.inner.is_empty(), |graph, context, found, _| peel(graph, context, found))
}

/// Makes a copy of the loop for each outcome of a branch.
pub(in crate::passes) fn unswitch(graph: &mut Graph, context: &mut Context) -> bool {
    copy_loops(graph, context, |found| found.inner.is_empty(), |graph, context, found, _| fork(graph, context, found))
}

fn peel(graph: &mut Graph, context: &mut Context, found: &Loop) -> bool {
    let pos = found.pos(graph);
    let variant = found.values(graph);
    let is_fixed_guard = |&node: &Value| matches!(graph[node].op, Op::Guard(..)) && is_fixed(graph, node, &variant);
    let has_guard = found.spine.iter().any(|&block| graph.blocks[block].nodes.iter().any(is_fixed_guard));
    let must_stay = !context.is_enabled(PassId::Hoist) || graph.has_trapped(pos, Trap::LoopPredicate);
    if !(has_guard && must_stay && is_small(graph, found)) {
        return false;
    }
    context.done(PassId::Peel, "first-turn", pos, || "the first turn makes the loop's checks".into());
    copy_first_turn(graph, found);
    true
}

/// Runs the first turn of the loop at `header` on its own, unless the loop is large. Says whether it did.
pub(in crate::passes) fn at(graph: &mut Graph, header: Block) -> bool {
    let found = super::find(graph).into_iter().find(|found| found.header == header);
    let Some(found) = found.filter(|found| is_worth_a_copy(graph, found)) else { return false };
    copy_first_turn(graph, &found);
    true
}

pub(super) fn is_worth_a_copy(graph: &Graph, found: &Loop) -> bool {
    found.state(graph).is_some() && found.nodes(graph).count() <= 2 * MAX_NODES
}

pub(super) fn copy_first_turn(graph: &mut Graph, found: &Loop) {
    closure::close(graph, found);
    let pos = found.pos(graph);
    let start = Turn { block: found.preheader, nexts: found.firsts(graph) };
    let poll = graph.blocks[found.header].nodes[0];
    let scale = graph.blocks[found.preheader].frequency / graph.blocks[found.header].frequency;
    open_end(graph, found);
    let end = copy::turn(graph, found, &start, scale, &|node| (node == poll).then_some(true));
    graph.terminate(end.block, Op::Jump, &end.nexts, &[found.header], pos);
}

fn fork(graph: &mut Graph, context: &mut Context, found: &Loop) -> bool {
    let Some(test) = fixed_branch(graph, found).filter(|_| is_small(graph, found)) else { return false };
    let what = || format!("tested before the loop: {}", graph.describe(test));
    context.done(PassId::Unswitch, "fixed-branch", graph[test].pos, what);
    closure::close(graph, found);
    let firsts = found.firsts(graph);
    let pos = found.pos(graph);
    let branch = graph[test].clone();
    let entries = [true, false].map(|holds| {
        let entry = graph.new_block(graph.blocks[found.preheader].frequency / 2.0);
        let header = block_like(graph, found.header, graph.blocks[found.header].frequency / 2.0);
        graph.terminate(entry, Op::Jump, &firsts, &[header], pos);
        let start = Turn { block: header, nexts: graph.blocks[header].params[..].into() };
        let end = copy::turn(graph, found, &start, 0.5, &|other| (other == test).then_some(holds));
        graph.terminate(end.block, Op::Jump, &end.nexts, &[header], pos);
        entry
    });
    open_end(graph, found);
    graph.terminate(found.preheader, branch.op, &branch.args, &entries, branch.pos);
    true
}

/// A branch that every turn makes on the same operands, and that stays in the loop either way.
fn fixed_branch(graph: &Graph, found: &Loop) -> Option<Value> {
    let variant = found.values(graph);
    let staying = found.spine.iter().filter(|&&block| found.staying_side(graph, block).is_none());
    staying.map(|&block| graph.terminator(block)).find(|&node| {
        let Op::Branch(cond) = graph[node].op else { return false };
        // Before the loop, its object may still be null.
        let is_safe = !matches!(cond.test, Test::Instance(Null::Impossible, _) | Test::Subtype);
        is_safe && is_fixed(graph, node, &variant)
    })
}

fn is_fixed(graph: &Graph, node: Value, variant: &rustc_hash::FxHashSet<Value>) -> bool {
    !graph[node].args.iter().any(|arg| variant.contains(arg))
}

fn is_small(graph: &Graph, found: &Loop) -> bool {
    found.state(graph).is_some() && found.nodes(graph).count() <= MAX_NODES && !found.calls(graph)
}

/// Takes the jump into the loop away.
pub(super) fn open_end(graph: &mut Graph, found: &Loop) {
    graph.blocks[found.preheader].nodes.pop();
    graph.blocks[found.preheader].successors.clear();
}
