//! Joins the tests of a value's two bounds into one. Each alone may be hard to predict where their outcome together is
//! not, as when a random int is boxed.
//!
//! ```text
//! if v0 < 48 then b3 else b1         v1 = v0 + -48
//! b1: if v0 > 57 then b3 else b2     if v1 <u 10 then b2 else b3
//! ```

use crease_classfile::ops::BinaryOp;

use super::booleans::forwards;
use super::{Context, PassId};
use crate::ir::{Block, Graph, Op, Test, Type, Value};

/// What a branch shows of an int on one of its sides.
#[derive(Clone, Copy)]
enum Side {
    AtLeast(i64),
    AtMost(i64),
}

pub(super) fn run(graph: &mut Graph, context: &mut Context) {
    for block in graph.flow().order {
        if matches!(graph[graph.terminator(block)].op, Op::Branch(_)) {
            let choices = [[0, 0], [0, 1], [1, 0], [1, 1]];
            choices.into_iter().find_map(|[first, second]| join(graph, context, block, first, second));
        }
    }
}

/// `first` and `second` are the successors of the two branches that would lead into the range.
fn join(graph: &mut Graph, context: &mut Context, block: Block, first: usize, second: usize) -> Option<()> {
    let (value, one) = side(graph, block, first)?;
    let between = Some(graph.blocks[block].successors[first]).filter(|&to| graph.blocks[to].nodes.len() == 1)?;
    let (_, other) = side(graph, between, second).filter(|&(same, _)| same == value)?;
    let ((Side::AtLeast(low), Side::AtMost(high)) | (Side::AtMost(high), Side::AtLeast(low))) = (one, other) else {
        return None;
    };
    let outside = graph.blocks[block].successors[1 - first];
    let also_outside = graph.blocks[between].successors[1 - second];
    let span = high - low + 1;
    if forwards(graph, outside)? != forwards(graph, also_outside)? || !(1..=i32::MAX.into()).contains(&span) {
        return None;
    }

    let pos = graph[graph.terminator(block)].pos;
    context.done(PassId::RangeTests, "both-bounds", pos, || format!("one test for {low} to {high}"));
    let inside = graph.blocks[between].successors[second];
    graph.blocks[outside].frequency += graph.blocks[also_outside].frequency;
    graph.blocks[block].nodes.pop();
    let [shift, span] = [-low, span].map(|constant| graph.constant(Type::Int, Type::Int.wrap(constant)));
    let offset =
        if low == 0 { value } else { graph.append(block, Op::Binary(BinaryOp::Add), Type::Int, &[value, shift], pos) };
    graph.terminate(block, Op::Branch(Test::Below.holds()), &[offset, span], &[inside, outside], pos);
    Some(())
}

fn side(graph: &Graph, block: Block, successor: usize) -> Option<(Value, Side)> {
    let branch = &graph[graph.terminator(block)];
    let (Op::Branch(cond), &[left, right]) = (branch.op, &branch.args[..]) else { return None };
    if cond.test != Test::Less || graph[left].ty != Type::Int {
        return None;
    }
    let is_less = (successor == 0) != cond.negated;
    match (graph.as_constant(left), graph.as_constant(right)) {
        (None, Some(bound)) if is_less => Some((left, Side::AtMost(bound - 1))),
        (None, Some(bound)) => Some((left, Side::AtLeast(bound))),
        (Some(bound), None) if is_less => Some((right, Side::AtLeast(bound + 1))),
        (Some(bound), None) => Some((right, Side::AtMost(bound))),
        _ => None,
    }
}
