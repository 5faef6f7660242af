//! `Math`, the methods of the boxes, and the products of `BigInteger`s.

use crease_classfile::ops::{BinaryOp, Kind, UnaryOp};

use super::{Call, try_for_object};
use crate::ir::{Args, Intrinsic, LeafCall, Op, Test, Trap, Type};
use crate::passes::walk::{Rewrite, Walk};

pub(super) fn power(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    if walk.graph.as_constant(call.args[1]) == Some(2.0_f64.to_bits() as i64) {
        return Rewrite::turn_into(call.name, Op::Binary(BinaryOp::Mul), &[call.args[0]; 2]);
    }
    call.becomes_leaf(LeafCall::Pow)
}

pub(super) fn compare(_: &mut Walk, call: &Call) -> Option<Rewrite> {
    call.becomes(Op::Binary(BinaryOp::Compare))
}

pub(super) fn divide_unsigned(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    divide(walk, call, Intrinsic::UnsignedDivide)
}

pub(super) fn remainder_unsigned(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    divide(walk, call, Intrinsic::UnsignedRemainder)
}

/// The library's own code does better with a constant, which it divides by as a signed long.
fn divide(walk: &mut Walk, call: &Call, intrinsic: Intrinsic) -> Option<Rewrite> {
    if walk.known.int(walk.graph, call.args[1]).constant().is_some() {
        return None;
    }
    if walk.graph.has_trapped(walk.graph[call.node].pos, Trap::Exception) {
        return None;
    }
    // In the call's own block, so that a quotient and its remainder find each other.
    let zero = walk.graph.constant(call.ty, 0);
    let before = walk.graph.state_before(call.node);
    walk.emit_guard(Test::Equal.fails(), &[call.args[1], zero], Trap::Exception, before);
    call.becomes(Op::Intrinsic(intrinsic))
}

pub(super) fn signum(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let number = call.args[0];
    let one = if call.ty == Type::Float { 1_f32.to_bits().into() } else { 1_f64.to_bits() as i64 };
    let [zero, one] = [0, one].map(|bits| walk.graph.constant(call.ty, bits));
    let size = walk.emit(Op::Intrinsic(Intrinsic::Abs), call.ty, &[number]);
    let unit = walk.emit(Op::Intrinsic(Intrinsic::CopySign), call.ty, &[one, number]);
    Rewrite::turn_into(call.name, Op::Select(Test::Less.holds()), &[zero, size, unit, number])
}

/// A double holds the sum exactly wherever that matters.
pub(super) fn round_float(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    if !walk.context.target.computes(Intrinsic::Floor) {
        return None;
    }
    let wide = walk.emit(Op::Unary(UnaryOp::Convert(Kind::Double)), Type::Double, &call.args);
    let half = walk.graph.constant(Type::Double, 0.5_f64.to_bits() as i64);
    let sum = walk.emit(Op::Binary(BinaryOp::Add), Type::Double, &[wide, half]);
    let floor = walk.emit(Op::Intrinsic(Intrinsic::Floor), Type::Double, &[sum]);
    Rewrite::turn_into(call.name, Op::Unary(UnaryOp::Convert(Kind::Int)), &[floor])
}

/// Adding a half could round up, so this looks at the fraction. That is exact wherever it is below a half.
pub(super) fn round_double(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    if !walk.context.target.computes(Intrinsic::Floor) {
        return None;
    }
    let floor = walk.emit(Op::Intrinsic(Intrinsic::Floor), Type::Double, &call.args);
    let fraction = walk.emit(Op::Binary(BinaryOp::Sub), Type::Double, &[call.args[0], floor]);
    let half = walk.graph.constant(Type::Double, 0.5_f64.to_bits() as i64);
    let [one, zero] = [1, 0].map(|bits| walk.graph.constant(Type::Long, bits));
    let step = walk.emit(Op::Select(Test::LessOrEqual.holds()), Type::Long, &[half, fraction, one, zero]);
    let whole = walk.emit(Op::Unary(UnaryOp::Convert(Kind::Long)), Type::Long, &[floor]);
    Rewrite::turn_into(call.name, Op::Binary(BinaryOp::Add), &[whole, step])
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
