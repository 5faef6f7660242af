//! A loop of a few turns is not worth a fast copy. Instead, guards before it bet that it stays short and in bounds. If
//! one fails, the interpreter runs the loop, which is then compiled as a long one.
//!
//! ```text
//! jump b1(v0)                            guard v1 - v0 <= 4096; guard v0 >= 0; guard v1 <= v9
//! b1(v2): poll; if v2 < v1 …             b1(v2): if v2 < v1 …
//!   guard v2 <u v9
//! ```

use crease_classfile::ops::{BinaryOp, UnaryOp};

use super::Loop;
use super::copy::Mapping;
use super::counted::{Bound, Bounded, Counted, Limit};
use super::split::STRIP;
use crate::ir::{Block, Graph, Op, Pos, StateId, Test, Trap, Type, Value};
use crate::passes::linear::Linear;
use crate::passes::{Context, PassId};

/// Below this the guards are as many as the checks.
const MIN_TRIPS: f32 = 3.0;

/// Says whether it did.
pub(super) fn try_loop(graph: &mut Graph, context: &mut Context, found: &Loop) -> bool {
    let is_allowed = context.speculate && context.is_enabled(PassId::ShortLoops);
    if !is_allowed || found.trips(graph) < MIN_TRIPS {
        return false;
    }
    let Some(counted) = Counted::with_unit_step(graph, found) else { return false };
    let Some(end) = counted.exact_end(graph, found) else { return false };
    let state = found.state(graph).expect("the loop has its poll");
    let firsts = found.firsts(graph);
    let state = Mapping::of_params(graph, found.header, &firsts).state(graph, state);
    let pos = found.pos(graph);
    let checks: Vec<_> = counted.bounds.iter().filter_map(|bound| Check::of(graph, found, bound)).collect();
    context.note_fired(PassId::ShortLoops);
    let remark = || format!("no poll, and {} range checks are made before the loop", checks.len());
    context.done(PassId::ShortLoops, "few-turns", pos, remark);

    let jump = graph.blocks[found.preheader].nodes.pop().expect("a block has a terminator");
    let mut guards = Guards { graph, block: found.preheader, state, pos };
    let first = firsts[counted.position];
    let last_end = guards.long_sum(first, STRIP);
    let long_end = guards.long_sum(end, 0);
    guards.at_most(long_end, last_end);
    for check in &checks {
        guards.cover(check, first, end);
    }
    graph.blocks[found.preheader].nodes.push(jump);
    graph.blocks[found.header].nodes.remove(0);
    for &block in &found.spine {
        graph.blocks[block].nodes.retain(|&node| checks.iter().all(|check| check.node != node));
    }
    true
}

/// A range check of the counter plus an offset, behind the loop's exit test.
struct Check<'a> {
    node: Value,
    index: &'a Linear,
    length: Value,
}

impl<'a> Check<'a> {
    fn of(graph: &Graph, found: &Loop, bound: &'a Bound) -> Option<Check<'a>> {
        let (Bounded::Linear(index), Some(Limit::Zero), Some(Limit::At(length))) =
            (&bound.value, bound.low, bound.high)
        else {
            return None;
        };
        let is_late_guard =
            matches!(graph[bound.node].op, Op::Guard(..)) && !graph.blocks[found.header].nodes.contains(&bound.node);
        (is_late_guard && index.scale == 1 && graph[length].ty == Type::Int).then_some(Check {
            node: bound.node,
            index,
            length,
        })
    }
}

struct Guards<'a> {
    graph: &'a mut Graph,
    block: Block,
    state: StateId,
    pos: Pos,
}

impl Guards<'_> {
    /// Guards that `check` passes for every counter from `first` up to `end`.
    fn cover(&mut self, check: &Check, first: Value, end: Value) {
        let mut ends = [self.graph.constant(Type::Int, 0), first, end, check.length];
        if *check.index != Linear::COUNTER {
            let offset = check.index.offset(self.graph, Type::Int, self.block, self.pos);
            let offset = self.long_sum(offset, 0);
            ends = ends.map(|int| self.long_sum(int, 0));
            ends[1] = self.add(ends[1], offset);
            ends[2] = self.add(ends[2], offset);
        }
        let [zero, lowest, beyond_highest, length] = ends;
        self.at_most(zero, lowest);
        self.at_most(beyond_highest, length);
    }

    fn long_sum(&mut self, int: Value, constant: i64) -> Value {
        let widen = Op::Unary(UnaryOp::Convert(Type::Long.kind()));
        let long = self.graph.append(self.block, widen, Type::Long, &[int], self.pos);
        let constant = self.graph.constant(Type::Long, constant);
        self.add(long, constant)
    }

    fn add(&mut self, left: Value, right: Value) -> Value {
        self.graph.append(self.block, Op::Binary(BinaryOp::Add), Type::Long, &[left, right], self.pos)
    }

    fn at_most(&mut self, value: Value, most: Value) {
        let op = Op::Guard(Test::Less.fails(), Trap::ShortLoop);
        let guard = self.graph.append(self.block, op, Type::Void, &[most, value], self.pos);
        self.graph.nodes[guard].state = Some(self.state);
    }
}
