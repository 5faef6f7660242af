//! Copying and making arrays, and checking indices.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;

use super::{Call, try_for_object};
use crate::ir::{Effect, Instruction, LeafCall, Op, Order, Place, RefFacts, Test, Type, Value};
use crate::passes::walk::{Expansion, Rewrite, Walk};

/// So many elements are copied by loads and stores.
const MAX_UNROLLED: i64 = 4;

fn element_type(walk: &Walk, array: Value) -> Option<BasicType> {
    walk.view().element_type(walk.known.reference(walk.graph, array).class?)
}

/// Its effect is narrower than the table's where an array's class is known.
pub(super) fn copy(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let (from, to) = (element_type(walk, call.args[0]), element_type(walk, call.args[2]));
    let with_effect = |effect| Call { args: call.args.clone(), effect, ..*call };
    let Some(ty) = from.filter(|&ty| from == to && ty != BasicType::Reference && ty != BasicType::Boolean) else {
        let written = from.or(to).filter(|&ty| ty != BasicType::Boolean);
        return with_effect(written.map_or(call.effect, Effect::Writes)).tries(walk, LeafCall::CopyArray);
    };
    if let Some(count @ 1..=MAX_UNROLLED) = walk.graph.as_constant(call.args[4]) {
        return copy_few(walk, call, ty, count as i32);
    }
    let functions = [LeafCall::Copy8, LeafCall::Copy16, LeafCall::Copy32, LeafCall::Copy64];
    with_effect(Effect::Writes(ty)).tries(walk, functions[ty.size().ilog2() as usize])
}

/// Every load comes before the first store, since the ranges may overlap.
fn copy_few(walk: &mut Walk, call: &Call, ty: BasicType, count: i32) -> Option<Rewrite> {
    let mut code = Expansion::of(walk, call.node)?;
    let from = checked_range(&mut code, call.args[0], call.args[1], count);
    let to = checked_range(&mut code, call.args[2], call.args[3], count);
    let values: Vec<_> =
        from.iter().map(|address| code.emit(Op::Load(Place::Element(ty), Order::Plain), ty.into(), address)).collect();
    for ([array, index], value) in to.into_iter().zip(values) {
        code.emit(Op::Store(Place::Element(ty), Order::Plain), Type::Void, &[array, index, value]);
    }
    code.finish(call.name, call.node, |_| "loads and stores".to_owned())
}

/// The array and the index of each of `count` elements from `start` on.
fn checked_range(code: &mut Expansion, array: Value, start: Value, count: i32) -> Vec<[Value; 2]> {
    let length = code.length(array);
    let mut elements = Vec::new();
    let mut last = start;
    for step in 0..count {
        let step = code.int(step);
        last = code.binary(BinaryOp::Add, start, step);
        elements.push([array, last]);
    }
    for end in [start, last] {
        code.require(Test::Below.holds(), &[end, length]);
    }
    elements
}

pub(super) fn clone(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let original = walk.known.reference(walk.graph, call.args[0]);
    try_for_object(walk, call.node, call.name, call.leaf(LeafCall::Clone), &call.args, original)
}

pub(super) fn new(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let component = walk.graph.as_object(call.args[0]).and_then(|mirror| walk.view().mirrored(mirror));
    match component.and_then(|component| walk.view().array_of(component)) {
        Some(class) => Rewrite::turn_into(call.name, Op::NewArray(class), &call.args[1..]),
        None => {
            try_for_object(walk, call.node, call.name, call.leaf(LeafCall::NewArray), &call.args, RefFacts::NON_NULL)
        }
    }
}

pub(super) fn new_matrix(walk: &mut Walk, node: Value) -> Option<Rewrite> {
    let [rows, columns] = walk.graph[node].args[..] else { return None };
    let site = walk.graph.site(walk.graph[node].pos);
    let Instruction::NewMultiArray(class) = walk.view().instruction(site) else { return None };
    let args = [walk.graph.class(class), rows, columns];
    let leaf = Op::Leaf(LeafCall::NewMatrix, Effect::Reads);
    try_for_object(walk, node, "multianewarray", leaf, &args, RefFacts::instance(class))
}

/// It becomes the same check as an array's, which the loop passes know.
pub(super) fn check_index(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let mut code = Expansion::of(walk, call.node)?;
    let [index, length] = [call.args[0], call.args[1]];
    let zero = code.graph().constant(call.ty, 0);
    code.require(Test::Less.fails(), &[length, zero]);
    code.require(Test::Below.holds(), &[index, length]);
    code.finish(call.name, index, |_| "a range check".to_owned())
}
