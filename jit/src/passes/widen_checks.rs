//! Replaces a block's range checks of neighbouring indices with two, of the lowest and the highest, at the place of
//! the first. If one fails, the interpreter goes on from there and throws at the right access; the checks then stay apart.
//!
//! ```text
//! guard v1 <u v9              guard v1 <u v9
//! guard v1 + 1 <u v9          guard v1 + 2 <u v9
//! guard v1 + 2 <u v9
//! ```

use crease_classfile::ops::BinaryOp;

use super::{Context, PassId};
use crate::ir::{Block, Graph, Op, Property, Test, Trap, Type, Value};

/// Indices this close cannot lie on both sides of an int's wrapping and still both be in bounds.
const MAX_DISTANCE: i64 = 1 << 16;
/// Forgetting the oldest keeps the pass linear.
const MAX_OPEN: usize = 8;

/// Checks of `base + constant` against one length.
struct Group {
    base: Option<Value>,
    length: Value,
    guards: Vec<Value>,
    low: i64,
    high: i64,
}

pub(super) fn run(graph: &mut Graph, context: &mut Context) {
    if !context.speculate {
        return;
    }
    for block in graph.flow().order {
        for group in groups(graph, block).into_iter().filter(|group| group.guards.len() > 1) {
            widen(graph, context, block, &group);
        }
    }
}

fn groups(graph: &Graph, block: Block) -> Vec<Group> {
    let mut groups = Vec::<Group>::new();
    let mut first_open = 0;
    for &node in &graph.blocks[block].nodes {
        let op = graph[node].op;
        if op.is_call() {
            first_open = groups.len();
        }
        if op != Op::Guard(Test::Below.holds(), Trap::Exception) || graph[graph[node].args[0]].ty != Type::Int {
            continue;
        }
        let length = graph[node].args[1];
        let (base, constant) = graph.as_sum(graph[node].args[0]);
        let may_be_negative = graph.as_constant(length).map_or(!is_length(graph, length), |length| length < 0);
        if may_be_negative || constant.abs() > MAX_DISTANCE || base.is_none() && constant < 0 {
            continue;
        }
        first_open = first_open.max(groups.len().saturating_sub(MAX_OPEN));
        match groups[first_open..].iter_mut().find(|group| (group.base, group.length) == (base, length)) {
            Some(group) => {
                group.guards.push(node);
                group.low = group.low.min(constant);
                group.high = group.high.max(constant);
            }
            None if graph.has_trapped(graph[node].pos, Trap::LoopPredicate) => {}
            None => groups.push(Group { base, length, guards: vec![node], low: constant, high: constant }),
        }
    }
    groups
}

fn is_length(graph: &Graph, value: Value) -> bool {
    graph.owner(value, Property::Length).is_some()
}

fn widen(graph: &mut Graph, context: &mut Context, block: Block, group: &Group) {
    let first = graph[group.guards[0]].clone();
    let remark = || format!("{} range checks are made at once", group.guards.len());
    context.done(PassId::WidenChecks, "neighbours", first.pos, remark);
    let ends = if group.base.is_some() { vec![group.low, group.high] } else { vec![group.high] };
    let mut checks = Vec::new();
    for end in ends {
        let mut index = graph.constant(Type::Int, end);
        match group.base {
            Some(base) if end == 0 => index = base,
            Some(base) => {
                index = graph.new_node(Op::Binary(BinaryOp::Add), Type::Int, &[base, index], first.pos);
                checks.push(index);
            }
            None => {}
        }
        let op = Op::Guard(Test::Below.holds(), Trap::LoopPredicate);
        let guard = graph.new_node(op, Type::Void, &[index, group.length], first.pos);
        graph.nodes[guard].state = first.state;
        checks.push(guard);
    }
    let nodes = &mut graph.blocks[block].nodes;
    let position = nodes.iter().position(|&node| node == group.guards[0]).expect("it is in this block");
    nodes.splice(position..position, checks);
    let mut old = group.guards.iter().peekable();
    nodes.retain(|node| old.next_if_eq(&node).is_none());
}
