//! `Math`, the bits of numbers, and the products of `BigInteger`s.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;
use crease_vm::compiler::LeafCall;

use super::{Call, try_for_object};
use crate::ir::{Args, Effect, Intrinsic, Op, Test, Type};
use crate::passes::walk::{Expansion, Rewrite, Walk};

pub(super) fn math(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    call.becomes(Op::Intrinsic(match call.name {
        "abs" => Intrinsic::Abs,
        "min" => Intrinsic::Min,
        "max" => Intrinsic::Max,
        "sqrt" => Intrinsic::Sqrt,
        "multiplyHigh" => Intrinsic::MultiplyHigh,
        "floor" if walk.context.target.computes(Intrinsic::Floor) => Intrinsic::Floor,
        "ceil" if walk.context.target.computes(Intrinsic::Ceil) => Intrinsic::Ceil,
        "rint" if walk.context.target.computes(Intrinsic::Rint) => Intrinsic::Rint,
        "fma" if walk.context.target.computes(Intrinsic::Fma) => Intrinsic::Fma,
        "multiplyExact" if call.method.descriptor() == "(JJ)J" => return multiply_exactly(walk, call),
        _ if call.method.class().name() == "java/lang/Math" => return transcendental(walk, call),
        _ => return call.becomes(Op::Leaf(LeafCall::strict_math(call.method)?, Effect::None)),
    }))
}

/// These are the functions that the interpreter calls too.
fn transcendental(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let function = match call.name {
        "sin" => LeafCall::Sin,
        "cos" => LeafCall::Cos,
        "tan" => LeafCall::Tan,
        "log" => LeafCall::Log,
        "log10" => LeafCall::Log10,
        "exp" => LeafCall::Exp,
        "pow" if walk.graph.as_constant(call.args[1]) == Some(2.0_f64.to_bits() as i64) => {
            return Rewrite::turn_into(call.name, Op::Binary(BinaryOp::Mul), &[call.args[0]; 2]);
        }
        "pow" => LeafCall::Pow,
        _ => return None,
    };
    call.becomes(Op::Leaf(function, Effect::None))
}

/// The product fits if its high half only repeats the sign. The library's way needs a division.
fn multiply_exactly(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let mut code = Expansion::of(walk, call.node)?;
    let (low, top) = (code.binary(BinaryOp::Mul, call.args[0], call.args[1]), code.int(63));
    let halves = [
        code.emit(Op::Intrinsic(Intrinsic::MultiplyHigh), Type::Long, &call.args),
        code.binary(BinaryOp::Shr, low, top),
    ];
    code.require(Test::Equal.holds(), &halves);
    code.finish_with(call.name, low)
}

/// A square is a product with some arguments repeated.
pub(super) fn big_product(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let (function, order): (_, &[usize]) = match (call.name, call.method.descriptor()) {
        ("implMultiplyToLen", "([II[II[I)[I") => (LeafCall::BigMultiply, &[0, 1, 2, 3, 4]),
        ("implSquareToLen", "([II[II)[I") => (LeafCall::BigMultiply, &[0, 1, 0, 1, 2]),
        ("implMontgomeryMultiply", "([I[I[IIJ[I)[I") => (LeafCall::MontgomeryMultiply, &[0, 1, 2, 3, 4, 5]),
        ("implMontgomerySquare", "([I[IIJ[I)[I") => (LeafCall::MontgomeryMultiply, &[0, 0, 1, 2, 3, 4]),
        _ => return None,
    };
    let args: Args = order.iter().map(|&position| call.args[position]).collect();
    let result = walk.known.reference(walk.graph, call.node);
    try_for_object(walk, call.node, call.name, Op::Leaf(function, Effect::Writes(BasicType::Int)), &args, result)
}

pub(super) fn bits(call: &Call) -> Option<Rewrite> {
    call.becomes(Op::Intrinsic(match call.name {
        "bitCount" => Intrinsic::BitCount,
        "numberOfLeadingZeros" => Intrinsic::LeadingZeros,
        "numberOfTrailingZeros" => Intrinsic::TrailingZeros,
        "reverseBytes" => Intrinsic::ReverseBytes,
        "floatToRawIntBits" | "intBitsToFloat" | "doubleToRawLongBits" | "longBitsToDouble" => Intrinsic::Reinterpret,
        _ => return None,
    }))
}
