//! Copying and making arrays, and checking indices.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;
use crease_vm::code::Inst;
use crease_vm::compiler::LeafCall;

use super::{Call, try_for_object};
use crate::ir::{Effect, Op, Place, RefFacts, Test, Type, Value};
use crate::passes::walk::{Expansion, Rewrite, Walk};

/// So many elements are copied by loads and stores.
const MAX_UNROLLED: i64 = 4;

fn element_type(walk: &Walk, array: Value) -> Option<BasicType> {
    Some(walk.known.reference(walk.graph, array).class?.component()?.basic_type())
}

pub(super) fn copy(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let (from, to) = (element_type(walk, call.args[0]), element_type(walk, call.args[2]));
    let Some(ty) = from.filter(|&ty| from == to && ty != BasicType::Reference && ty != BasicType::Boolean) else {
        let written = from.or(to).filter(|&ty| ty != BasicType::Boolean);
        return call.tries(walk, LeafCall::CopyArray, written.map_or(Effect::Anything, Effect::Writes));
    };
    if let Some(count @ 1..=MAX_UNROLLED) = walk.graph.as_constant(call.args[4]) {
        return copy_few(walk, call, ty, count as i32);
    }
    let functions = [LeafCall::Copy8, LeafCall::Copy16, LeafCall::Copy32, LeafCall::Copy64];
    call.tries(walk, functions[ty.size().ilog2() as usize], Effect::Writes(ty))
}

/// Every load comes before the first store, since the ranges may overlap.
fn copy_few(walk: &mut Walk, call: &Call, ty: BasicType, count: i32) -> Option<Rewrite> {
    let mut code = Expansion::of(walk, call.node)?;
    let [from, to] = [0, 2].map(|first| {
        let (array, start) = (call.args[first], call.args[first + 1]);
        let length = code.length(array);
        let index = |step| {
            let step = code.int(step);
            [array, code.binary(BinaryOp::Add, start, step)]
        };
        let elements: Vec<_> = (0..count).map(index).collect();
        [start, elements[elements.len() - 1][1]]
            .into_iter()
            .for_each(|end| code.require(Test::Below.holds(), &[end, length]));
        elements
    });
    let values: Vec<_> =
        from.iter().map(|address| code.emit(Op::Load(Place::Element(ty)), ty.into(), address)).collect();
    for ([array, index], value) in to.into_iter().zip(values) {
        code.emit(Op::Store(Place::Element(ty)), Type::Void, &[array, index, value]);
    }
    code.finish(call.name, call.node, |_| "loads and stores".to_owned())
}

pub(super) fn clone(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let original = walk.known.reference(walk.graph, call.args[0]);
    try_for_object(walk, call.node, call.name, allocation(LeafCall::Clone), &call.args, original)
}

pub(super) fn new(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    match walk.graph.as_object(call.args[0]).and_then(|mirror| mirror.mirrored_class()?.peek_array_class()) {
        Some(class) => Rewrite::turn_into(call.name, Op::NewArray(class), &call.args[1..]),
        None => {
            try_for_object(walk, call.node, call.name, allocation(LeafCall::NewArray), &call.args, RefFacts::NON_NULL)
        }
    }
}

pub(super) fn new_matrix(walk: &mut Walk, node: Value) -> Option<Rewrite> {
    let pos = walk.graph[node].pos;
    let (&Inst::NewMultiArray { index, .. }, &[rows, columns]) = (walk.graph.inst_at(pos), &walk.graph[node].args[..])
    else {
        return None;
    };
    let class = walk.graph.method_at(pos).class().peek_class(index)?;
    let args = [walk.graph.class(class), rows, columns];
    try_for_object(walk, node, "multianewarray", allocation(LeafCall::NewMatrix), &args, RefFacts::instance(class))
}

fn allocation(function: LeafCall) -> Op {
    Op::Leaf(function, Effect::Reads)
}

/// It becomes the same check as an array's, which the loop passes know.
pub(super) fn check_index(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let mut code = Expansion::of(walk, call.node)?;
    let (index, length, zero) = (call.args[0], call.args[1], code.graph().constant(call.ty, 0));
    code.require(Test::Less.fails(), &[length, zero]);
    code.require(Test::Below.holds(), &[index, length]);
    code.finish(call.name, index, |_| "a range check".to_owned())
}
