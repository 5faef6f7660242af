//! Goes straight to the last turn of a loop whose other turns leave no trace but sums.
//!
//! ```text
//! for (i = 0; i < n; i++) sum += step        if (n > 0) { sum += (n - 1) * step; i = n - 1; sum += step; i++ }
//! ```
//!
//! The last turn really runs. So the loop may also set variables, and store at fixed places, that it does not read.

use crease_classfile::ops::BinaryOp;

use super::Loop;
use super::copy::{self, Turn};
use super::counted::Counted;
use super::gate::Gate;
use crate::ir::{Graph, Op, Order, Place, Type, Value};
use crate::passes::{Context, PassId};

/// Says whether it did.
pub(super) fn try_loop(graph: &mut Graph, context: &mut Context, found: &Loop, counted: &Counted) -> bool {
    if !context.is_enabled(PassId::SkipTurns)
        || !found.nodes(graph).all(|node| is_traceless(graph, found, counted, node))
    {
        return false;
    }
    let Some(steps) = steps(graph, found, counted) else { return false };
    context.note_fired(PassId::SkipTurns);
    context.done(PassId::SkipTurns, "last-turn", found.pos(graph), || "only the last turn runs".into());

    let poll = graph.blocks[found.header].nodes[0];
    let scale = graph.blocks[found.preheader].frequency / graph.blocks[found.header].frequency;
    let mut gate = Gate::open(graph, found);
    let limit = gate.limit(counted, 1);
    let mut nexts = gate.firsts.clone();
    let start = gate.progress(counted, nexts[counted.position]);
    let stride = gate.progress(counted, counted.step);
    let distance = gate.binary(BinaryOp::Sub, limit, start);
    let short_of_limit = gate.with_constant(BinaryOp::Sub, distance, 1);
    let skipped = gate.binary(BinaryOp::Div, short_of_limit, stride);
    for (next, step) in nexts.iter_mut().zip(steps) {
        if let Some((op, step)) = step {
            let times = gate.convert(skipped, gate.graph[step].ty);
            let total = gate.binary(BinaryOp::Mul, times, step);
            *next = gate.binary(op, *next, total);
        }
    }
    let outcome = |node: Value| if node == poll { Some(true) } else { counted.outcome(node) };
    let last = copy::turn(gate.graph, found, &Turn { block: gate.block, nexts }, scale, &outcome);
    gate.block = last.block;
    gate.finish(found, &last.nexts);
    if counted.bounds.len() == 1 && counted.exact_end(graph, found).is_some() {
        leave_at_once(graph, found);
    }
    true
}

/// No turn is left for the original loop.
fn leave_at_once(graph: &mut Graph, found: &Loop) {
    let staying = found.staying_side(graph, found.header).expect("it ends in the exit test");
    let exit = graph.blocks[found.header].successors[1 - staying];
    let test = graph.blocks[found.header].nodes.pop().expect("a block has a terminator");
    graph.blocks[found.header].nodes.remove(0);
    graph.blocks[found.header].frequency = graph.blocks[found.preheader].frequency;
    graph.terminate(found.header, Op::Jump, &[], &[exit], graph[test].pos);
}

/// Whether the last turn's run of `node` hides all the others.
fn is_traceless(graph: &Graph, found: &Loop, counted: &Counted, node: Value) -> bool {
    let is_in = |blocks: &[_]| blocks.iter().any(|&block| graph.blocks[block].nodes.contains(&node));
    match graph[node].op {
        _ if !counted.is_work(graph, node) => true,
        Op::Store(place @ Place::Field(_), Order::Plain) => {
            let (_, address) = graph[node].args.split_last().expect("a store has a value");
            let is_read = found.nodes(graph).any(|other| matches!(graph[other].op, Op::Load(read, _) if read == place));
            address.iter().all(|&object| counted.is_invariant(object)) && is_in(&found.spine) && !is_read
        }
        Op::Load(Place::Raw(_), _) => false,
        Op::Load(_, order) => order.is_plain(),
        Op::Branch(_) => {
            let block = found.blocks.iter().find(|&&block| graph.terminator(block) == node).expect("it is in the loop");
            graph.blocks[*block].successors.iter().all(|to| found.blocks.contains(to))
        }
        op => op.is_pure(),
    }
}

/// What each turn does to each of the header's parameters; `None` for one that it sets without reading.
fn steps(graph: &Graph, found: &Loop, counted: &Counted) -> Option<Vec<Option<(BinaryOp, Value)>>> {
    let step = |(&param, next): (&Value, Value)| match (graph[next].op, &graph[next].args[..]) {
        (Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)), &[left, step]) if left == param => Some(Some((op, step))),
        (Op::Binary(BinaryOp::Add), &[step, right]) if right == param => Some(Some((BinaryOp::Add, step))),
        _ => {
            let is_read = found.nodes(graph).any(|node| graph[node].args.contains(&param));
            (!is_read).then_some(None)
        }
    };
    let steps: Vec<_> =
        graph.blocks[found.header].params.iter().zip(found.nexts(graph)).map(step).collect::<Option<_>>()?;
    let is_fixed =
        |&(_, step): &(BinaryOp, Value)| counted.is_invariant(step) && matches!(graph[step].ty, Type::Int | Type::Long);
    steps.iter().flatten().all(is_fixed).then_some(steps)
}
