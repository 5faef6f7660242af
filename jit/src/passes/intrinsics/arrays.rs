//! Making and sorting arrays, and checking indices.

use crease_classfile::ops::BinaryOp;

use super::{Call, try_for_object};
use crate::ir::{Effect, Instruction, LeafCall, Op, RefFacts, Test, Type, Value};
use crate::passes::walk::{Expansion, Rewrite, Walk};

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

/// A leaf holds up every collection, so the library splits a long range first. Its parts come back here.
pub(super) fn sort(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    const MAX_LENGTH: i32 = 1 << 17;
    if !walk.view().is_bound(call.method) {
        return None;
    }
    let mut code = Expansion::of(walk, call.node)?;
    let length = code.binary(BinaryOp::Sub, call.args[4], call.args[3]);
    let [most, declined] = [MAX_LENGTH, LeafCall::DECLINED].map(|number| code.int(number));
    code.call_unless(Test::Below.holds(), &[length, most]);
    let status = code.emit(call.leaf(LeafCall::Method(call.method)), Type::Int, &call.args);
    code.call_unless(Test::Equal.fails(), &[status, declined]);
    code.finish_with(call.name, status)
}
