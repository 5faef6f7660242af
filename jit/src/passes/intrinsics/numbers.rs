//! `Math`, the products of `BigInteger`s, and the blocks of the SHA digests.

use crease_classfile::ops::BinaryOp;

use super::{Call, try_for_object};
use crate::ir::{Args, Effect, Intrinsic, LeafCall, Op, Order, Place, Test, Type};
use crate::passes::walk::{Expansion, Rewrite, Walk};

pub(super) fn strict_math(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    call.becomes_leaf(LeafCall::StrictMath(call.method)).filter(|_| walk.view().is_bound(call.method))
}

pub(super) fn power(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    if walk.graph.as_constant(call.args[1]) == Some(2.0_f64.to_bits() as i64) {
        return Rewrite::turn_into(call.name, Op::Binary(BinaryOp::Mul), &[call.args[0]; 2]);
    }
    call.becomes_leaf(LeafCall::Pow)
}

/// The product fits if its high half only repeats the sign. The library's way needs a division.
pub(super) fn multiply_exactly(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let mut code = Expansion::of(walk, call.node)?;
    let low = code.binary(BinaryOp::Mul, call.args[0], call.args[1]);
    let top_bit = code.int(63);
    let high = code.emit(Op::Intrinsic(Intrinsic::MultiplyHigh), Type::Long, &call.args);
    let sign = code.binary(BinaryOp::Shr, low, top_bit);
    code.require(Test::Equal.holds(), &[high, sign]);
    code.finish_with(call.name, low)
}

pub(super) fn big_product(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    product(walk, call, LeafCall::BigMultiply, &[0, 1, 2, 3, 4])
}

pub(super) fn big_square(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    product(walk, call, LeafCall::BigMultiply, &[0, 1, 0, 1, 2])
}

pub(super) fn montgomery_product(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    product(walk, call, LeafCall::MontgomeryMultiply, &[0, 1, 2, 3, 4, 5])
}

pub(super) fn montgomery_square(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    product(walk, call, LeafCall::MontgomeryMultiply, &[0, 0, 1, 2, 3, 4])
}

/// `function` takes the call's arguments at these `positions`. A square is a product with some repeated.
fn product(walk: &mut Walk, call: &Call, function: LeafCall, positions: &[usize]) -> Option<Rewrite> {
    let args: Args = positions.iter().map(|&position| call.args[position]).collect();
    let result = walk.known.reference(walk.graph, call.node);
    try_for_object(walk, call.node, call.name, call.leaf(function), &args, result)
}

/// The leaf function takes the digest's state in place of the digest.
pub(super) fn digest(walk: &mut Walk, call: &Call, function: LeafCall) -> Option<Rewrite> {
    let view = walk.view();
    let state = view.instance_field_named(view.method(call.method).class, "state")?;
    let Effect::Writes(word) = call.effect else { unreachable!("a digest writes its state") };
    if view.field(state).descriptor != format!("[{}", word.letter()) {
        return None;
    }
    let mut args = call.args.clone();
    args[0] = walk.emit(Op::Load(Place::Field(state), Order::Plain), Type::Ref, &[args[0]]);
    Call { args, ..*call }.tries(walk, function)
}
