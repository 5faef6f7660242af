//! Integer division by a constant, as multiplications and shifts (Granlund and Montgomery, 1994).
//!
//! ```text
//! v1 = v0 / 7        v1 = (int) ((long) v0 * 2454267027L >> 34) - (v0 >> 31)
//! ```

use crease_classfile::ops::{BinaryOp, Kind, UnaryOp};

use super::walk::{Rewrite, Walk};
use crate::ir::{Intrinsic, Op, Type, Value};

pub(super) fn fold(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    if walk.graph[value].op == Op::Binary(BinaryOp::Mul) {
        return multiply(walk, value);
    }
    if let Some(rewrite) = beside_quotient(walk, value) {
        return Some(rewrite);
    }
    let node = &walk.graph[value];
    let Op::Binary(op @ (BinaryOp::Div | BinaryOp::Rem)) = node.op else { return None };
    let dividend = node.args[0];
    let divisor =
        walk.graph.as_constant(node.args[1]).filter(|divisor| node.ty.is_integer() && divisor.unsigned_abs() > 1)?;
    let size = divisor.unsigned_abs();
    if op == BinaryOp::Rem && size.is_power_of_two() && walk.known.int(walk.graph, dividend).low >= 0 {
        let mask = walk.graph.constant(walk.graph[value].ty, (size - 1) as i64);
        return Rewrite::turn_into("remainder", Op::Binary(BinaryOp::And), &[dividend, mask]);
    }
    let quotient = divide(walk, dividend, size);
    if op == BinaryOp::Rem {
        let product = if size.is_power_of_two() {
            with_constant(walk, BinaryOp::Shl, quotient, size.ilog2().into())
        } else {
            with_constant(walk, BinaryOp::Mul, quotient, size as i64)
        };
        Rewrite::turn_into("remainder", Op::Binary(BinaryOp::Sub), &[dividend, product])
    } else if divisor < 0 {
        Rewrite::turn_into("quotient", Op::Unary(UnaryOp::Neg), &[quotient])
    } else {
        Rewrite::use_value("quotient", quotient)
    }
}

/// A remainder whose quotient is needed too comes from that. Value numbering then leaves one division.
fn beside_quotient(walk: &mut Walk, remainder: Value) -> Option<Rewrite> {
    /// How many of the later nodes are searched.
    const REACH: usize = 64;
    let node = &walk.graph[remainder];
    let division = match node.op {
        Op::Binary(BinaryOp::Rem) if node.ty.is_integer() && !walk.graph[node.args[1]].op.is_constant() => {
            Op::Binary(BinaryOp::Div)
        }
        Op::Intrinsic(Intrinsic::UnsignedRemainder) => Op::Intrinsic(Intrinsic::UnsignedDivide),
        _ => return None,
    };
    let ty = node.ty;
    let operands = node.args.clone();
    let is_quotient = |other: Value| {
        let resolved = walk.graph[other].args.iter().map(|&arg| walk.graph.resolve(arg));
        walk.graph[other].op == division && resolved.eq(operands.iter().copied())
    };
    let is_above = walk.numbers.get(&(division, ty, operands.clone()), &walk.known.dominators).is_some();
    if !is_above && !walk.upcoming().take(REACH).any(is_quotient) {
        return None;
    }
    let quotient = walk.emit(division, ty, &operands);
    let product = walk.emit(Op::Binary(BinaryOp::Mul), ty, &[quotient, operands[1]]);
    Rewrite::turn_into("one-division", Op::Binary(BinaryOp::Sub), &[operands[0], product])
}

/// A shift and an addition take less time than a multiplication.
fn multiply(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let node = &walk.graph[value];
    let factor = node.args[0];
    let constant = walk.graph.as_constant(node.args[1])?;
    if !node.ty.is_integer() || !(3..1 << 30).contains(&constant) {
        return None;
    }
    let constant = constant as u32;
    let (op, power) = [(BinaryOp::Add, constant - 1), (BinaryOp::Sub, constant + 1)]
        .into_iter()
        .find(|(_, power)| power.is_power_of_two())?;
    let shifted = with_constant(walk, BinaryOp::Shl, factor, power.ilog2().into());
    Rewrite::turn_into("near-power", Op::Binary(op), &[shifted, factor])
}

fn with_constant(walk: &mut Walk, op: BinaryOp, value: Value, constant: i64) -> Value {
    let ty = walk.graph[value].ty;
    let constant = walk.graph.constant(Op::Binary(op).second_operand_type(ty), constant);
    walk.emit(Op::Binary(op), ty, &[value, constant])
}

/// Rounds toward zero.
fn divide(walk: &mut Walk, dividend: Value, divisor: u64) -> Value {
    let ty = walk.graph[dividend].ty;
    let width = i64::from(ty.bits());
    let may_be_negative = walk.known.int(walk.graph, dividend).low < 0;
    let log = i64::from(divisor.next_power_of_two().ilog2());
    if divisor.is_power_of_two() {
        let sign = with_constant(walk, BinaryOp::Shr, dividend, width - 1);
        let bias = with_constant(walk, BinaryOp::Ushr, sign, width - log);
        let biased = walk.emit(Op::Binary(BinaryOp::Add), ty, &[dividend, bias]);
        return with_constant(walk, BinaryOp::Shr, biased, log);
    }
    // The multiplier has `width` bits and no sign, and rounds the quotient down.
    let multiplier = ((1u128 << (width + log - 1)) / u128::from(divisor) + 1) as i64;
    let floor = if ty == Type::Int {
        let wide = walk.emit(Op::Unary(UnaryOp::Convert(Kind::Long)), Type::Long, &[dividend]);
        let product = with_constant(walk, BinaryOp::Mul, wide, multiplier);
        let shifted = with_constant(walk, BinaryOp::Shr, product, width + log - 1);
        walk.emit(Op::Unary(UnaryOp::Convert(Kind::Int)), ty, &[shifted])
    } else {
        // As a long the multiplier is 2^64 too small, which adding the dividend makes up for.
        let multiplier = walk.graph.constant(ty, multiplier);
        let high = walk.emit(Op::Intrinsic(Intrinsic::MultiplyHigh), ty, &[dividend, multiplier]);
        let sum = walk.emit(Op::Binary(BinaryOp::Add), ty, &[high, dividend]);
        with_constant(walk, BinaryOp::Shr, sum, log - 1)
    };
    if !may_be_negative {
        return floor;
    }
    let sign = with_constant(walk, BinaryOp::Shr, dividend, width - 1);
    walk.emit(Op::Binary(BinaryOp::Sub), ty, &[floor, sign])
}
