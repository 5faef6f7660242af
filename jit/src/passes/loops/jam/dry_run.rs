//! Plans the dry run of a nest whose inner loop stores: which loads it must hand on to the real run.

use crease_classfile::ops::BinaryOp;
use rustc_hash::FxHashSet;

use super::nest::{Nest, is_guard, is_load};
use crate::ir::{Graph, Op, Order, Test, Type, Value};
use crate::passes::linear::Linear;
use crate::passes::loops::counted::{Bounded, Counted, Limit};
use crate::passes::loops::gate::Gate;
use crate::passes::loops::tape::Tape;

pub(super) struct DryRun {
    /// The inner loop's counter.
    pub counter: Value,
    /// Its first value.
    pub first: Value,
    /// What its exit test compares it with.
    end: Value,
    /// The loads that a check depends on.
    pub checked: FxHashSet<Value>,
    /// Those of the inner loop, in the order of the tape's cells.
    pub taped: Vec<LaneLoad>,
}

/// One lane's copy of a load.
#[derive(PartialEq)]
pub(super) struct LaneLoad {
    pub load: Value,
    pub lane: usize,
}

impl DryRun {
    pub fn plan(graph: &Graph, nest: &Nest) -> Option<DryRun> {
        let feeds_check = |load: Value| nest.computed_from(graph, [load]).iter().any(|&node| is_guard(graph, node));
        let checked: FxHashSet<Value> =
            nest.nodes().filter(|&node| is_load(graph, node) && feeds_check(node)).collect();
        // The dry run must see what the real one will, so no check may depend on what the nest stores.
        if checked.iter().any(|&load| may_be_stored(graph, nest, load)) {
            return None;
        }
        let mut taped = Vec::new();
        for &load in nest.body.iter().filter(|load| checked.contains(load)) {
            taped.extend((0..nest.copies_of(load)).map(|lane| LaneLoad { load, lane }));
        }

        let inner = Counted::with_unit_step(graph, nest.inner)?;
        let first = nest.inner.firsts(graph)[inner.position];
        let end = end_of(&inner, nest.exit_test)?;
        let is_fixed_int = |value: Value| nest.counted.is_invariant(value) && graph[value].ty == Type::Int;
        let is_possible = is_fixed_int(first) && is_fixed_int(end) && taped.len() <= Tape::MAX_CELLS;
        is_possible.then_some(DryRun { counter: inner.counter, first, end, checked, taped })
    }

    /// Tests that the tape has a row for each iteration of the inner loop, whose counter must not wrap.
    pub fn require_room_on_tape(&self, gate: &mut Gate) {
        let first = gate.convert(self.first, Type::Long);
        let end = gate.convert(self.end, Type::Long);
        let iterations = gate.binary(BinaryOp::Sub, end, first);
        let rows = gate.long(Tape::ROWS);
        let largest_int = gate.long(i32::MAX.into());
        gate.require(Test::Below.holds(), iterations, rows);
        gate.require(Test::Less.holds(), end, largest_int);
    }
}

fn may_be_stored(graph: &Graph, nest: &Nest, load: Value) -> bool {
    let Op::Load(place, Order::Plain) = graph[load].op else { return false };
    nest.nodes().any(|node| graph[node].op == Op::Store(place, Order::Plain))
}

/// The `end` of an exit test that is `counter < end` or `counter <= end`.
fn end_of(counted: &Counted, exit_test: Value) -> Option<Value> {
    let bound = counted.bounds.iter().find(|bound| bound.node == exit_test)?;
    match (&bound.value, bound.high?) {
        (Bounded::Linear(linear), Limit::At(end) | Limit::Past(end)) if *linear == Linear::COUNTER => Some(end),
        _ => None,
    }
}
