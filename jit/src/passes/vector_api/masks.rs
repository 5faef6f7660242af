//! The API's operations that make and use masks.

use crease_classfile::ops::BinaryOp;

use super::call::{Call, Outcome};
use crate::ir::{Intrinsic, LaneOp, Op, Test, Type, Value};
use crate::passes::lanes::Built;

const EQUAL: i64 = 0;
const GREATER: i64 = 1;
const LESS: i64 = 3;
const NOT_EQUAL: i64 = 4;
const AT_MOST: i64 = 5;
const AT_LEAST: i64 = 7;
/// It is added to a comparison's number.
const UNSIGNED: i64 = 16;

const TRUE_COUNT: i64 = 20;
const FIRST_TRUE: i64 = 21;
const LAST_TRUE: i64 = 22;
const COMPRESS: i64 = 26;
const EXPAND: i64 = 27;

pub(super) fn compare(call: &mut Call) -> Built<Outcome> {
    let number = call.constant("operator")?;
    let left = call.vector("first")?;
    let right = call.vector("second")?;
    let less = if number & UNSIGNED == 0 { Test::Less } else { Test::Below };
    let is_float = call.shape()?.is_float();
    let (cond, [left, right]) = match number & !UNSIGNED {
        EQUAL => (Test::Equal.holds(), [left, right]),
        NOT_EQUAL => (Test::Equal.fails(), [left, right]),
        LESS => (less.holds(), [left, right]),
        GREATER => (less.holds(), [right, left]),
        AT_MOST if is_float => (Test::LessOrEqual.holds(), [left, right]),
        AT_LEAST if is_float => (Test::LessOrEqual.holds(), [right, left]),
        AT_MOST => (less.fails(), [right, left]),
        AT_LEAST => (less.fails(), [left, right]),
        _ => return Err(format!("comparison {number} is not covered")),
    };
    let mut holds = call.lanes.compare(cond, left, right)?;
    if let Some(mask) = call.mask()? {
        holds = call.lanes.binary(LaneOp::And, holds, mask)?;
    }
    call.give_as(call.class("mask_class")?, holds)
}

pub(super) fn blend(call: &mut Call) -> Built<Outcome> {
    let clear = call.vector("first")?;
    let set = call.vector("second")?;
    let mask = call.mask()?.ok_or("its mask is null")?;
    let blended = call.lanes.blend(mask, set, clear)?;
    call.give(blended)
}

/// `anyTrue` or `allTrue`.
pub(super) fn test(call: &mut Call) -> Built<Outcome> {
    let mask = call.vector("first")?;
    let (bits, bits_per_lane) = call.lanes.any_bits(mask)?;
    let shape = call.shape()?;
    let (cond, other) = match call.constant("operator")? {
        NOT_EQUAL => (Test::Equal.fails(), 0),
        _ => (Test::Equal.holds(), shape.with_count(shape.count() * bits_per_lane).all_lanes()),
    };
    let other = call.lanes.number(Type::Long, other);
    Ok(Outcome::Value(call.lanes.out.emit(Op::Test(cond), Type::Int, &[bits, other])))
}

fn count(call: &mut Call, intrinsic: Intrinsic, bits: Value) -> Value {
    call.lanes.out.emit(Op::Intrinsic(intrinsic), Type::Int, &[bits])
}

pub(super) fn query(call: &mut Call) -> Built<Outcome> {
    let mask = call.vector("first")?;
    let bits = call.lanes.mask_bits(mask)?;
    let answer = match call.operator()? {
        TRUE_COUNT => count(call, Intrinsic::BitCount, bits),
        FIRST_TRUE => {
            let ended = call.lanes.scalar_with(BinaryOp::Or, bits, !call.shape()?.all_lanes());
            count(call, Intrinsic::TrailingZeros, ended)
        }
        LAST_TRUE => {
            let zeros = count(call, Intrinsic::LeadingZeros, bits);
            let highest = call.lanes.number(Type::Int, 63);
            call.lanes.scalar(BinaryOp::Sub, highest, zeros)
        }
        _ => bits,
    };
    call.give_number(answer)
}

/// The library has seen that the limit is among the lanes.
pub(super) fn in_range(call: &mut Call) -> Built<Outcome> {
    let count = call.lanes.scalar(BinaryOp::Sub, call.get("limit")?, call.get("offset")?);
    let count = call.lanes.cast_scalar(count, Type::Int);
    let mask = call.lanes.first_lanes(call.shape()?, count)?;
    call.give(mask)
}

pub(super) fn compress(call: &mut Call) -> Built<Outcome> {
    let mask = call.mask()?.ok_or("its mask is null")?;
    let op = match call.operator()? {
        COMPRESS => LaneOp::Compress,
        EXPAND => LaneOp::Expand,
        _ => {
            let bits = call.lanes.mask_bits(mask)?;
            let set = count(call, Intrinsic::BitCount, bits);
            let compressed = call.lanes.first_lanes(call.shape()?, set)?;
            return call.give_as(call.class("mask_class")?, compressed);
        }
    };
    let vector = call.vector("first")?;
    let moved = call.lanes.apply(op, call.shape()?, &[mask, vector])?;
    call.give(moved)
}
