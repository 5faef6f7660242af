//! Two folds that reuse what has been computed or loaded above. Each also records the nodes that it lets pass, so
//! they come after every other fold of a walk.

use crease_classfile::BasicType;

use super::walk::{Rewrite, Walk};
use crate::ir::{IntFacts, Op, Order, Place, Type, Value};

/// `v2 = v0 + v1; v3 = v0 + v1` leaves only `v2`.
pub(super) fn number_values(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let node = &walk.graph[value];
    if !node.op.is_pure() {
        return None;
    }
    let mut operands = node.args.clone();
    let is_commutative = match node.op {
        Op::Lanes(op) => op.is_commutative() && node.ty.shape().is_some_and(|shape| !shape.is_float()),
        op => op.is_commutative() && node.ty.is_integer(),
    };
    if is_commutative {
        operands.sort_unstable();
    }
    let key = (node.op, node.ty, operands);
    if let Some(earlier) = walk.numbers.get(&key, &walk.known.dominators) {
        return Rewrite::use_value("same-value", earlier);
    }
    walk.numbers.insert(key, value, &walk.known.dominators);
    None
}

/// `store v0.f = v1; v2 = load v0.f` leaves `v1`.
pub(super) fn forward_loads(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let node = &walk.graph[value];
    let is_tracked = |place, order: Order| match place {
        Place::Field(_) => order.is_plain(),
        Place::Element(ty) => ty != BasicType::Boolean,
        Place::Raw(_) => false,
    };
    walk.memory.pass(walk.graph, value);
    match (node.op, &node.args[..]) {
        (Op::Load(place, order), address) if is_tracked(place, order) => match walk.memory.get(place, address) {
            Some(known) => return Rewrite::use_value("known-content", known),
            None if walk.memory.is_still_zero(place, address) => {
                let ty = node.ty;
                return Rewrite::use_value("still-zero", walk.graph.constant(ty, 0));
            }
            None => walk.memory.set(walk.graph.view(), place, address, value),
        },
        (Op::Store(place, order), [address @ .., stored]) if is_tracked(place, order) => {
            let is_int = walk.graph[*stored].ty == Type::Int;
            if !is_int || walk.known.int(walk.graph, *stored).within(IntFacts::stored(place.basic_type())) {
                walk.memory.set(walk.graph.view(), place, address, *stored);
            }
        }
        // Only those with no mask have so few operands.
        (Op::LoadLanes(place @ Place::Element(_)), address @ [_, _]) => {
            match walk.memory.get_lanes(walk.graph, place, address, node.ty) {
                Some(known) => return Rewrite::use_value("known-content", known),
                None => walk.memory.set_lanes(place, address, value),
            }
        }
        (Op::StoreLanes(place @ Place::Element(_)), &[array, index, stored]) => {
            walk.memory.set_lanes(place, &[array, index], stored);
        }
        _ => {}
    }
    None
}
