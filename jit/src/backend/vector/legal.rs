//! What the assembler can emit at each width, for the passes to ask. A test holds the two together.

use crease_classfile::BasicType::{self, Byte, Char, Double, Float, Int, Long, Short};

use super::registers::{STREAMS, VALUE_REGISTERS};
use crate::ir::kernel::LaneOp;
use crate::target::Vectors;

const EVERY_LANE: &[BasicType] = &[Byte, Short, Int, Long, Float, Double];

pub(in crate::backend) const AVX2_128: Vectors = Vectors { bytes: 16, ..AVX2 };

pub(in crate::backend) const AVX2: Vectors = Vectors {
    bytes: 32,
    min_bytes: 16,
    has_masks: false,
    has_bit_counts: false,
    registers: VALUE_REGISTERS,
    streams: STREAMS.len(),
    operators: &[
        (LaneOp::Add, EVERY_LANE),
        (LaneOp::Sub, EVERY_LANE),
        (LaneOp::Mul, &[Short, Int, Float, Double]),
        (LaneOp::MulLowHalves, &[Long]),
        (LaneOp::Div, &[Float, Double]),
        (LaneOp::And, EVERY_LANE),
        (LaneOp::Or, EVERY_LANE),
        (LaneOp::Xor, EVERY_LANE),
        (LaneOp::Shl, &[Short, Int, Long]),
        (LaneOp::Shr, &[Short, Int]),
        (LaneOp::Ushr, &[Short, Int, Long]),
        (LaneOp::Min, &[Int, Long, Float, Double]),
        (LaneOp::Max, &[Int, Long]),
        (LaneOp::Abs, &[Byte, Short, Int]),
        (LaneOp::Sqrt, &[Float, Double]),
        (LaneOp::Floor, &[Float, Double]),
        (LaneOp::Ceil, &[Float, Double]),
        (LaneOp::Rint, &[Float, Double]),
        (LaneOp::HalfToFloat, &[Float]),
        (LaneOp::FloatToHalf, &[Int]),
    ],
    widening_loads: &[(Byte, Int), (Short, Int), (Char, Int)],
    conversions: &[
        (Int, Long),
        (Int, Float),
        (Int, Double),
        (Float, Double),
        (Double, Float),
        (Float, Int),
        (Double, Int),
    ],
};

pub(in crate::backend) const AVX512: Vectors = Vectors {
    bytes: 64,
    has_masks: true,
    has_bit_counts: true,
    operators: &[
        (LaneOp::Add, EVERY_LANE),
        (LaneOp::Sub, EVERY_LANE),
        (LaneOp::Mul, &[Short, Int, Long, Float, Double]),
        (LaneOp::MulLowHalves, &[Long]),
        (LaneOp::Div, &[Float, Double]),
        (LaneOp::And, EVERY_LANE),
        (LaneOp::Or, EVERY_LANE),
        (LaneOp::Xor, EVERY_LANE),
        (LaneOp::Shl, &[Short, Int, Long]),
        (LaneOp::Shr, &[Short, Int, Long]),
        (LaneOp::Ushr, &[Short, Int, Long]),
        (LaneOp::Min, &[Int, Long, Float, Double]),
        (LaneOp::Max, &[Int, Long]),
        (LaneOp::Abs, &[Byte, Short, Int, Long]),
        (LaneOp::Sqrt, &[Float, Double]),
        (LaneOp::Floor, &[Float, Double]),
        (LaneOp::Ceil, &[Float, Double]),
        (LaneOp::Rint, &[Float, Double]),
        (LaneOp::HalfToFloat, &[Float]),
        (LaneOp::FloatToHalf, &[Int]),
    ],
    conversions: &[
        (Int, Long),
        (Long, Int),
        (Long, Double),
        (Double, Long),
        (Int, Float),
        (Int, Double),
        (Float, Double),
        (Double, Float),
        (Float, Int),
        (Double, Int),
    ],
    ..AVX2
};
