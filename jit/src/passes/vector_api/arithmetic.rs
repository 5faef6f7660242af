//! The API's lanewise operators and reductions, by their numbers in `VectorSupport`.

use crease_classfile::ops::BinaryOp;

use super::call::{Call, Outcome};
use crate::ir::{Effect, Intrinsic, LaneOp, LeafCall, Op, Type, Value};
use crate::passes::lanes::Built;

#[derive(Clone, Copy)]
enum Operator {
    Lanes(LaneOp),
    Negate,
    TrailingZeros,
    ReverseBytes,
    RotateRight,
    /// Computed lane by lane.
    Scalar(Intrinsic),
    Function(LeafCall),
}

fn operator(number: i64) -> Built<Operator> {
    use LaneOp::*;
    use Operator::*;
    Ok(match number {
        0 => Lanes(Abs),
        1 => Negate,
        2 => Lanes(Sqrt),
        3 => Lanes(BitCount),
        4 => Lanes(Add),
        5 => Lanes(Sub),
        6 => Lanes(Mul),
        7 => Lanes(Div),
        8 => Lanes(Min),
        9 => Lanes(Max),
        10 => Lanes(And),
        11 => Lanes(Or),
        12 => Lanes(Xor),
        13 => Lanes(Fma),
        14 => Lanes(Shl),
        15 => Lanes(Shr),
        16 => Lanes(Ushr),
        24 => Lanes(RotateLeft),
        25 => RotateRight,
        29 => TrailingZeros,
        30 => Lanes(LeadingZeros),
        31 => Lanes(ReverseBits),
        32 => ReverseBytes,
        33 => Scalar(Intrinsic::Compress),
        34 => Scalar(Intrinsic::Expand),
        101 => Function(LeafCall::Tan),
        103 => Function(LeafCall::Sin),
        105 => Function(LeafCall::Cos),
        112 => Function(LeafCall::Log),
        113 => Function(LeafCall::Log10),
        115 => Function(LeafCall::Pow),
        116 => Function(LeafCall::Exp),
        119 => Lanes(AddSaturating),
        120 => Lanes(SubSaturating),
        121 => Lanes(AddSaturatingUnsigned),
        122 => Lanes(SubSaturatingUnsigned),
        123 => Lanes(MinUnsigned),
        124 => Lanes(MaxUnsigned),
        _ => return Err(format!("{} is not covered", uncovered(number))),
    })
}

fn uncovered(number: i64) -> String {
    let name = match number {
        102 => "TANH",
        104 => "SINH",
        106 => "COSH",
        107 => "ASIN",
        108 => "ACOS",
        109 => "ATAN",
        110 => "ATAN2",
        111 => "CBRT",
        114 => "LOG1P",
        117 => "EXPM1",
        118 => "HYPOT",
        _ => return format!("operator {number}"),
    };
    name.to_owned()
}

fn operands(call: &mut Call) -> Built<Vec<Value>> {
    let mut operands = Vec::new();
    for name in ["first", "second", "third"] {
        if call.optional(name).is_some() {
            operands.push(call.vector(name)?);
        }
    }
    operands.extend(call.optional("count"));
    Ok(operands)
}

/// Where a mask is clear, the result is the first operand.
pub(super) fn lanewise(call: &mut Call) -> Built<Outcome> {
    let operator = operator(call.operator()?)?;
    let operands = operands(call)?;
    let mask = call.mask()?;
    let lanes = &mut call.lanes;
    let first = *operands.first().ok_or("its operand is null")?;
    let shape = lanes.shape(first);
    let scalar = shape.scalar();
    let result = match (operator, &operands[..]) {
        (Operator::Negate, _) => lanes.negate(first)?,
        (Operator::TrailingZeros, _) => lanes.trailing_zeros(first)?,
        (Operator::ReverseBytes, _) => lanes.reverse_bytes(first)?,
        (Operator::Lanes(LaneOp::RotateLeft), &[_, count]) => lanes.shift_wrapping(LaneOp::RotateLeft, first, count)?,
        (Operator::RotateRight, &[_, count]) => {
            let opposite = lanes.opposite_count(count)?;
            lanes.shift_wrapping(LaneOp::RotateLeft, first, opposite)?
        }
        // The library has wrapped the count, and has seen that no divisor is zero.
        (Operator::Lanes(op), &[_, count]) if op.is_shift() => lanes.shift(op, first, count)?,
        (Operator::Lanes(LaneOp::Div), _) if scalar.is_integer() => {
            lanes.lane_by_lane(shape.lane, &operands, |lanes, pair| lanes.scalar(BinaryOp::Div, pair[0], pair[1]))
        }
        (Operator::Lanes(op), _) => lanes.apply(op, shape, &operands)?,
        (Operator::Scalar(intrinsic), _) if lanes.target.computes(intrinsic) => {
            lanes.lane_by_lane(shape.lane, &operands, |lanes, args| {
                lanes.out.emit(Op::Intrinsic(intrinsic), scalar, args)
            })
        }
        (Operator::Function(function), _) => lanes.lane_by_lane(shape.lane, &operands, |lanes, args| {
            let doubles: Vec<Value> = args.iter().map(|&arg| lanes.cast_scalar(arg, Type::Double)).collect();
            let result = lanes.out.emit(Op::Leaf(function, Effect::None), Type::Double, &doubles);
            lanes.cast_scalar(result, scalar)
        }),
        _ => return Err("the processor has no instruction for it".into()),
    };
    let result = mask.map_or(Ok(result), |mask| lanes.blend(mask, result, first))?;
    call.give(result)
}

/// A function such as `sin`, from the JDK's own library of them for vectors.
pub(super) fn library(call: &mut Call) -> Built<Outcome> {
    let mut args = vec![call.get("address")?];
    args.extend(operands(call)?);
    let result = call.lanes.apply(LaneOp::Call, call.shape()?, &args)?;
    call.give(result)
}

/// A sum or a product of floats may be in any order. This is the one that the library's Java code has.
pub(super) fn reduce(call: &mut Call) -> Built<Outcome> {
    use LaneOp::{Add, And, Max, Min, Mul, Or, Xor};
    let Operator::Lanes(op @ (Add | Mul | Min | Max | And | Or | Xor)) = operator(call.operator()?)? else {
        return Err("an unsigned minimum or maximum is not covered".into());
    };
    let mut vector = call.vector("first")?;
    let shape = call.shape()?;
    let mask = call.mask()?;
    let lanes = &mut call.lanes;
    let identity = lanes.identity(op, shape);
    if let Some(mask) = mask {
        vector = lanes.blend(mask, vector, identity)?;
    }
    let total = match op {
        Add if shape.is_float() => {
            let zero = lanes.number(shape.scalar(), 0);
            lanes.reduce_in_order(BinaryOp::Add, zero, vector)
        }
        Mul if shape.is_float() => {
            let one = lanes.extract(identity, 0);
            lanes.reduce_in_order(BinaryOp::Mul, one, vector)
        }
        _ => lanes.reduce(op, vector)?,
    };
    call.give_number(total)
}
