//! The API's operations that build vectors, convert them, and move their lanes.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;

use super::call::{Call, Outcome, UNSIGNED_CAST};
use super::objects::{self, Kind, WIDE_SHUFFLES};
use crate::ir::{Intrinsic, LaneOp, Op, Shape, Test, Type, Value, VectorClass};
use crate::passes::lanes::Built;

const REINTERPRET: i64 = 19;
/// The mode in which a mask is made from one bit for each lane.
const BITS_TO_MASK: i64 = 1;

fn kind(call: &Call, class: VectorClass) -> Option<Kind> {
    objects::kind_of(call.lanes.graph().view(), class.class)
}

/// The argument `bits` in every lane. A float comes as its bits.
fn splat_bits(call: &mut Call, shape: Shape) -> Built {
    let mut scalar = call.lanes.cast_scalar(call.get("bits")?, shape.integers().scalar());
    if shape.is_float() {
        scalar = call.lanes.out.emit(Op::Intrinsic(Intrinsic::Reinterpret), shape.scalar(), &[scalar]);
    }
    Ok(call.lanes.splat(shape, scalar))
}

pub(super) fn broadcast(call: &mut Call) -> Built<Outcome> {
    let shape = call.class("class")?.shape();
    let vector = if call.optional("mode").is_some() && call.constant("mode")? == BITS_TO_MASK {
        let bits = call.lanes.scalar_with(BinaryOp::And, call.get("bits")?, shape.all_lanes());
        call.lanes.mask_from_bits(shape, bits)?
    } else {
        splat_bits(call, shape)?
    };
    call.give(vector)
}

/// `0, step, 2 * step` and so on, in integer lanes.
fn multiples(call: &mut Call, shape: Shape) -> Built {
    let numbers = call.lanes.table(shape, |lane| lane as i64);
    let steps = call.lanes.splat(shape, call.get("step")?);
    call.lanes.binary(LaneOp::Mul, numbers, steps)
}

/// The library has seen that each multiple fits a lane.
pub(super) fn add_index(call: &mut Call) -> Built<Outcome> {
    let shape = call.shape()?;
    let vector = call.vector("first")?;
    let addends = if shape.is_float() {
        let numbers = call.lanes.table(shape.with_lane(BasicType::Int), |lane| lane as i64);
        let numbers = call.lanes.convert(numbers, shape.lane)?;
        let steps = call.lanes.splat(shape, call.get("step")?);
        call.lanes.binary(LaneOp::Mul, numbers, steps)?
    } else {
        multiples(call, shape)?
    };
    let sum = call.lanes.binary(LaneOp::Add, vector, addends)?;
    call.give(sum)
}

pub(super) fn extract(call: &mut Call) -> Built<Outcome> {
    let vector = call.vector("first")?;
    if kind(call, call.class("class")?) == Some(Kind::Mask) {
        let bits = call.lanes.mask_bits(vector)?;
        let shifted = call.lanes.scalar(BinaryOp::Ushr, bits, call.get("lane")?);
        return Ok(Outcome::Value(call.lanes.scalar_with(BinaryOp::And, shifted, 1)));
    }
    let lane = call.constant("lane")? as usize % call.shape()?.count();
    let value = call.lanes.extract(vector, lane);
    call.give_number(value)
}

pub(super) fn insert(call: &mut Call) -> Built<Outcome> {
    let shape = call.shape()?;
    let vector = call.vector("first")?;
    let values = splat_bits(call, shape)?;
    let numbers = call.lanes.table(shape.integers(), |lane| lane as i64);
    let chosen = call.lanes.splat(shape.integers(), call.get("lane")?);
    let is_chosen = call.lanes.compare(Test::Equal.holds(), numbers, chosen)?;
    let inserted = call.lanes.blend(is_chosen, values, vector)?;
    call.give(inserted)
}

/// Lane by lane where the processor has no instruction.
fn cast(call: &mut Call, vector: Value, lane: BasicType) -> Value {
    let to = Type::from(lane);
    let lanes = &mut call.lanes;
    lanes
        .convert(vector, lane)
        .unwrap_or_else(|_| lanes.lane_by_lane(lane, &[vector], |lanes, it| lanes.cast_scalar(it[0], to)))
}

/// What does not fit in the result is dropped, and what it has beyond the source is zero.
pub(super) fn convert(call: &mut Call) -> Built<Outcome> {
    let class = call.class_for("to_class", call.shape_by("to_element", "to_length")?)?;
    let to = class.shape();
    let vector = call.vector("first")?;
    let from = call.lanes.shape(vector);
    let operator = call.operator()?;
    if operator == REINTERPRET {
        let padded = call.lanes.pad(vector, to.bytes() / from.lane.size());
        return call.give_as(class, padded);
    }
    let mut vector = call.lanes.reshape(vector, from.with_count(from.count().min(to.count())));
    if kind(call, class) == Some(Kind::Shuffle) && call.lanes.graph().view.release() < WIDE_SHUFFLES {
        let indices = if from.lane.size() < 4 { vector } else { cast(call, vector, BasicType::Int) };
        vector = mark_invalid(call, indices)?;
    }
    let converted = if operator == UNSIGNED_CAST {
        call.lanes.convert_unsigned(vector, to.lane)?
    } else {
        cast(call, vector, to.lane)
    };
    let padded = call.lanes.pad(converted, to.count());
    call.give_as(class, padded)
}

fn wrapped(call: &mut Call, indices: Value) -> Built {
    call.lanes.with(LaneOp::And, indices, call.lanes.shape(indices).count() as i64 - 1)
}

/// A shuffle holds an index that is out of range as the wrapped one, less the number of lanes.
fn mark_invalid(call: &mut Call, indices: Value) -> Built {
    let wrapped = wrapped(call, indices)?;
    let is_valid = call.lanes.compare(Test::Equal.holds(), wrapped, indices)?;
    let marked = call.lanes.with(LaneOp::Sub, wrapped, call.lanes.shape(indices).count() as i64)?;
    call.lanes.blend(is_valid, wrapped, marked)
}

pub(super) fn iota(call: &mut Call) -> Built<Outcome> {
    let wraps = call.constant("wraps")? != 0;
    let shape = call.shape()?.with_lane(if wraps { BasicType::Byte } else { BasicType::Int });
    let multiples = multiples(call, shape)?;
    let starts = call.lanes.splat(shape, call.get("start")?);
    let indices = call.lanes.binary(LaneOp::Add, multiples, starts)?;
    let indices = if wraps { wrapped(call, indices)? } else { mark_invalid(call, indices)? };
    let bytes = call.lanes.convert(indices, BasicType::Byte)?;
    call.give(bytes)
}

fn shuffle(call: &mut Call) -> Built {
    call.unbox(call.get("shuffle")?, call.class("shuffle_class")?)
}

pub(super) fn shuffle_to_vector(call: &mut Call) -> Built<Outcome> {
    let indices = shuffle(call)?;
    let vector = cast(call, indices, call.shape()?.lane);
    call.give(vector)
}

/// Where a mask is clear, the result is zero.
fn permute(call: &mut Call, vector: Value, indices: Value) -> Built<Outcome> {
    let indices = cast(call, indices, call.shape()?.integers().lane);
    let indices = wrapped(call, indices)?;
    let mut moved = call.lanes.binary(LaneOp::Permute, vector, indices)?;
    if let Some(mask) = call.mask()? {
        moved = call.lanes.keep(mask, moved)?;
    }
    call.give(moved)
}

pub(super) fn rearrange(call: &mut Call) -> Built<Outcome> {
    let vector = call.vector("first")?;
    let indices = shuffle(call)?;
    permute(call, vector, indices)
}

/// The first vector has indices into the second, or into the second and the third together.
pub(super) fn select_from(call: &mut Call) -> Built<Outcome> {
    let mut indices = call.vector("first")?;
    let second = call.vector("second")?;
    if call.optional("third").is_none() {
        return permute(call, second, indices);
    }
    let third = call.vector("third")?;
    let shape = call.shape()?;
    if shape.is_float() {
        indices = cast(call, indices, BasicType::Int);
    }
    let indices = cast(call, indices, shape.integers().lane);
    let selected = call.lanes.permute_two([second, third], indices)?;
    call.give(selected)
}
