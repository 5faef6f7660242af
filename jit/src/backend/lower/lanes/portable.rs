//! Vectors of at most 128 bits, in Cranelift's own instructions.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, F64X2, I8, I8X16, I16, I32, I64};
use cranelift_codegen::ir::{self as clif, Endianness, InstBuilder, MemFlagsData};
use crease_classfile::BasicType::{self, Byte, Double, Float, Int, Long, Short};

use super::{Address, VECTOR};
use crate::backend::lower::{Lowering, MEMORY};
use crate::ir::{Cond, LaneOp, Shape, Test, Type, Value};

/// What [`Lowering::portable_operation`] does in a few instructions.
pub(in crate::backend) fn is_portable(op: LaneOp, result: Type, operands: &[Type]) -> bool {
    use LaneOp::*;
    let source = operands.first().and_then(|ty| ty.shape());
    let Some(shape) = result.shape().or(source) else { return false };
    let from = source.unwrap_or(shape);
    let is_small_integer = matches!(shape.lane, Byte | Short);
    let widens_once = !from.is_float() && !shape.is_float() && shape.lane.size() == 2 * from.lane.size();
    match op {
        Add | Sub | And | Or | Xor | Min | Max | Abs | Compare(_) | Blend | Splat | UpperHalf | Concat => true,
        ShuffleBytes | MaskBits => true,
        Mul => shape.lane != Byte,
        Div | Sqrt | Floor | Ceil | Rint => shape.is_float(),
        MinUnsigned | MaxUnsigned => !shape.is_float(),
        AddSaturating | SubSaturating | AddSaturatingUnsigned | SubSaturatingUnsigned => is_small_integer,
        Shl | Shr | Ushr => operands[1] == Type::Int,
        ZeroExtend => widens_once,
        Convert => {
            widens_once
                || matches!((from.lane, shape.lane), (Int | Double, Float) | (Int | Float, Double) | (Float, Int))
        }
        _ => false,
    }
}

fn lane_type(lane: BasicType) -> clif::Type {
    match lane {
        Byte => I8,
        Short => I16,
        Int => I32,
        Long => I64,
        Float => F32,
        _ => F64,
    }
}

fn vector_type(lane: BasicType) -> clif::Type {
    lane_type(lane).by(16 / lane.size() as u32).expect("it has a vector type")
}

impl Lowering<'_> {
    fn cast(&mut self, vector: clif::Value, ty: clif::Type) -> clif::Value {
        if self.builder.func.dfg.value_type(vector) == ty {
            return vector;
        }
        self.builder.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), vector)
    }

    /// A vector with the type of its lanes, or a number.
    fn typed(&mut self, value: Value) -> clif::Value {
        let held = self.get(value);
        self.graph[value].ty.shape().map_or(held, |shape| self.cast(held, vector_type(shape.lane)))
    }

    fn as_lane(&mut self, scalar: clif::Value, lane: BasicType) -> clif::Value {
        if lane.size() < 4 { self.builder.ins().ireduce(lane_type(lane), scalar) } else { scalar }
    }

    pub(super) fn portable_constant(&mut self, mut bytes: Vec<u8>) -> clif::Value {
        bytes.resize(16, 0);
        let constant = self.builder.func.dfg.constants.insert(bytes.into());
        self.builder.ins().vconst(VECTOR, constant)
    }

    /// The lane is among the first 128 bits.
    pub(super) fn extract(&mut self, vector: Value, lane: u8) -> clif::Value {
        let typed = self.typed(vector);
        let value = self.builder.ins().extractlane(typed, lane);
        if self.graph.shape(vector).lane.size() < 4 { self.builder.ins().sextend(I32, value) } else { value }
    }

    /// They take at most 128 bits.
    pub(super) fn pack_lanes(&mut self, shape: Shape, scalars: &[Value]) -> clif::Value {
        let scalars = self.all(scalars);
        let first = self.in_first_lane(scalars[0]);
        let mut vector = self.cast(first, vector_type(shape.lane));
        for (index, &scalar) in (0..).zip(&scalars).skip(1) {
            let lane = self.as_lane(scalar, shape.lane);
            vector = self.builder.ins().insertlane(vector, lane, index);
        }
        self.cast(vector, VECTOR)
    }

    /// The number has 32 bits or 64.
    fn in_first_lane(&mut self, scalar: clif::Value) -> clif::Value {
        let ty = self.builder.func.dfg.value_type(scalar);
        let vector = self.builder.ins().scalar_to_vector(ty.by(128 / ty.bits()).expect("it has a vector type"), scalar);
        self.cast(vector, VECTOR)
    }

    pub(super) fn portable_load(&mut self, shape: Shape, (base, offset): Address) -> clif::Value {
        let offset = offset as i32;
        let ins = self.builder.ins();
        let bits = match shape.bytes() {
            1 => ins.uload8(I32, MEMORY, base, offset),
            2 => ins.uload16(I32, MEMORY, base, offset),
            4 => ins.load(I32, MEMORY, base, offset),
            8 => ins.load(I64, MEMORY, base, offset),
            _ => return ins.load(VECTOR, MEMORY, base, offset),
        };
        self.in_first_lane(bits)
    }

    pub(super) fn portable_store(&mut self, vector: Value, (base, offset): Address) {
        let bytes = self.graph.shape(vector).bytes();
        let mut stored = self.get(vector);
        if bytes < 16 {
            let whole = self.cast(stored, vector_type(Shape::integer(bytes)));
            stored = self.builder.ins().extractlane(whole, 0);
        }
        self.builder.ins().store(MEMORY, stored, base, offset as i32);
    }

    pub(super) fn portable_operation(&mut self, node: Value, op: LaneOp) -> clif::Value {
        let graph = self.graph;
        let args: Vec<_> = graph[node].args.iter().map(|&arg| self.typed(arg)).collect();
        let Some(shape) = graph[node].ty.shape() else {
            let bits = self.builder.ins().vhigh_bits(I32, args[0]);
            return self.builder.ins().uextend(I64, bits);
        };
        let source = graph[graph[node].args[0]].ty.shape().unwrap_or(shape);
        let result = match op {
            LaneOp::Compare(cond) => self.compare_lanes(cond, source, args[0], args[1]),
            LaneOp::Convert => self.convert_lanes(source, shape, args[0]),
            LaneOp::ZeroExtend => self.builder.ins().uwiden_low(args[0]),
            LaneOp::Blend => {
                let mask = self.cast(args[0], vector_type(shape.lane));
                self.builder.ins().bitselect(mask, args[1], args[2])
            }
            LaneOp::Splat => {
                let lane = self.as_lane(args[0], shape.lane);
                self.builder.ins().splat(vector_type(shape.lane), lane)
            }
            LaneOp::UpperHalf => self.pick_bytes([args[0]; 2], |index| index + shape.bytes()),
            LaneOp::Concat => {
                let half = source.bytes();
                self.pick_bytes([args[0], args[1]], |index| if index < half { index } else { index - half + 16 })
            }
            _ if shape.is_float() => self.float_lanes(op, &args),
            _ => self.integer_lanes(op, &args),
        };
        self.cast(result, VECTOR)
    }

    /// `source` says which of the two vectors' 32 bytes goes to each place.
    fn pick_bytes(&mut self, vectors: [clif::Value; 2], source: impl Fn(usize) -> usize) -> clif::Value {
        let [first, second] = vectors.map(|vector| self.cast(vector, I8X16));
        let indices: Vec<u8> = (0..16).map(|index| source(index) as u8).collect();
        let indices = self.builder.func.dfg.immediates.push(indices.into());
        self.builder.ins().shuffle(first, second, indices)
    }

    fn compare_lanes(&mut self, cond: Cond, shape: Shape, left: clif::Value, right: clif::Value) -> clif::Value {
        let (of_integers, of_floats) = match cond.test {
            Test::Equal => (IntCC::Equal, FloatCC::Equal),
            Test::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Test::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            _ => (IntCC::UnsignedLessThan, FloatCC::LessThan),
        };
        let ins = self.builder.ins();
        match (shape.is_float(), cond.negated) {
            (true, false) => ins.fcmp(of_floats, left, right),
            (true, true) => ins.fcmp(of_floats.complement(), left, right),
            (false, false) => ins.icmp(of_integers, left, right),
            (false, true) => ins.icmp(of_integers.complement(), left, right),
        }
    }

    fn convert_lanes(&mut self, from: Shape, to: Shape, vector: clif::Value) -> clif::Value {
        let ins = self.builder.ins();
        match (from.lane, to.lane) {
            (Int, Float) => ins.fcvt_from_sint(vector_type(Float), vector),
            (Float, Int) => ins.fcvt_to_sint_sat(vector_type(Int), vector),
            (Float, Double) => ins.fvpromote_low(vector),
            (Double, Float) => ins.fvdemote(vector),
            (Int, Double) => {
                let longs = ins.swiden_low(vector);
                self.builder.ins().fcvt_from_sint(F64X2, longs)
            }
            _ => ins.swiden_low(vector),
        }
    }

    fn float_lanes(&mut self, op: LaneOp, args: &[clif::Value]) -> clif::Value {
        let ins = self.builder.ins();
        match op {
            LaneOp::Add => ins.fadd(args[0], args[1]),
            LaneOp::Sub => ins.fsub(args[0], args[1]),
            LaneOp::Mul => ins.fmul(args[0], args[1]),
            LaneOp::Div => ins.fdiv(args[0], args[1]),
            LaneOp::Min => ins.fmin(args[0], args[1]),
            LaneOp::Max => ins.fmax(args[0], args[1]),
            LaneOp::Abs => ins.fabs(args[0]),
            LaneOp::Sqrt => ins.sqrt(args[0]),
            LaneOp::Floor => ins.floor(args[0]),
            LaneOp::Ceil => ins.ceil(args[0]),
            LaneOp::Rint => ins.nearest(args[0]),
            _ => self.integer_lanes(op, args),
        }
    }

    fn integer_lanes(&mut self, op: LaneOp, args: &[clif::Value]) -> clif::Value {
        let ins = self.builder.ins();
        match op {
            LaneOp::Add => ins.iadd(args[0], args[1]),
            LaneOp::Sub => ins.isub(args[0], args[1]),
            LaneOp::Mul => ins.imul(args[0], args[1]),
            LaneOp::And => ins.band(args[0], args[1]),
            LaneOp::Or => ins.bor(args[0], args[1]),
            LaneOp::Xor => ins.bxor(args[0], args[1]),
            LaneOp::Min => ins.smin(args[0], args[1]),
            LaneOp::Max => ins.smax(args[0], args[1]),
            LaneOp::MinUnsigned => ins.umin(args[0], args[1]),
            LaneOp::MaxUnsigned => ins.umax(args[0], args[1]),
            LaneOp::AddSaturating => ins.sadd_sat(args[0], args[1]),
            LaneOp::SubSaturating => ins.ssub_sat(args[0], args[1]),
            LaneOp::AddSaturatingUnsigned => ins.uadd_sat(args[0], args[1]),
            LaneOp::SubSaturatingUnsigned => ins.usub_sat(args[0], args[1]),
            LaneOp::Shl => ins.ishl(args[0], args[1]),
            LaneOp::Shr => ins.sshr(args[0], args[1]),
            LaneOp::Ushr => ins.ushr(args[0], args[1]),
            LaneOp::Abs => ins.iabs(args[0]),
            LaneOp::ShuffleBytes => ins.swizzle(args[0], args[1]),
            _ => unreachable!("the target has said that {} is not legal", op.name()),
        }
    }
}
