//! Arithmetic on lanes for which the target has no one instruction, and reductions.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;

use super::{Built, Emit, Lanes, unsupported};
use crate::ir::LaneOp::{self, *};
use crate::ir::{Shape, Test, Value};

/// Of the number that leaves the other operand of `op` as it is.
pub(super) fn identity_bits(op: LaneOp, shape: Shape) -> i64 {
    let float = |value: f32| match shape.lane {
        BasicType::Float => value.to_bits().into(),
        _ => f64::from(value).to_bits() as i64,
    };
    shape.wrap(match (op, shape.is_float()) {
        (Mul, true) => float(1.0),
        (Min, true) => float(f32::INFINITY),
        (Max, true) => float(f32::NEG_INFINITY),
        (Add, true) => float(-0.0),
        (Mul, _) => 1,
        (Min, _) => !shape.sign_bit(),
        (Max, _) => shape.sign_bit(),
        (And | MinUnsigned, _) => -1,
        _ => 0,
    })
}

impl<E: Emit> Lanes<E> {
    pub fn negate(&mut self, vector: Value) -> Built {
        let shape = self.shape(vector);
        if shape.is_float() {
            return self.with(Xor, vector, shape.sign_bit());
        }
        let zero = self.constant(shape, 0);
        self.binary(Sub, zero, vector)
    }

    pub fn copy_sign(&mut self, magnitude: Value, sign: Value) -> Built {
        let magnitude = self.unary(Abs, magnitude)?;
        let sign = self.with(And, sign, self.shape(sign).sign_bit())?;
        self.binary(Or, magnitude, sign)
    }

    /// Joins all the lanes with an operator for which their order does not matter.
    pub fn reduce(&mut self, op: LaneOp, mut vector: Value) -> Built {
        while self.shape(vector).count() > 1 {
            let [lower, upper] = self.halves(vector);
            vector = self.binary(op, lower, upper)?;
        }
        Ok(self.extract(vector, 0))
    }

    /// Joins each lane in turn to `total`.
    pub fn reduce_in_order(&mut self, op: BinaryOp, mut total: Value, vector: Value) -> Value {
        for index in 0..self.shape(vector).count() {
            let lane = self.extract(vector, index);
            total = self.scalar(op, total, lane);
        }
        total
    }

    pub fn identity(&mut self, op: LaneOp, shape: Shape) -> Value {
        self.constant(shape, identity_bits(op, shape))
    }

    pub(super) fn expand_arithmetic(&mut self, op: LaneOp, shape: Shape, args: &[Value]) -> Built {
        match (op, args) {
            (Abs, &[float]) if shape.is_float() => self.with(And, float, !shape.sign_bit()),
            _ if shape.is_float() => unsupported(op, shape),
            (Abs, &[integer]) => {
                let sign = self.sign_mask(integer)?;
                let flipped = self.binary(Xor, integer, sign)?;
                self.binary(Sub, flipped, sign)
            }
            (Min | Max | MinUnsigned | MaxUnsigned, &[left, right]) => {
                let test = if matches!(op, Min | Max) { Test::Less } else { Test::Below };
                let is_less = self.compare(test.holds(), left, right)?;
                if matches!(op, Min | MinUnsigned) {
                    self.blend(is_less, left, right)
                } else {
                    self.blend(is_less, right, left)
                }
            }
            (Mul, &[left, right]) if shape.lane == BasicType::Byte => self.multiply_bytes(left, right),
            (Mul, &[left, right]) if shape.lane == BasicType::Long => self.multiply_longs(left, right),
            (AddSaturating | SubSaturating, &[left, right]) => self.saturate(op, left, right),
            (AddSaturatingUnsigned, &[left, right]) => {
                let room = self.with(Xor, left, -1)?;
                let addend = self.binary(MinUnsigned, right, room)?;
                self.binary(Add, left, addend)
            }
            (SubSaturatingUnsigned, &[left, right]) => {
                let enough = self.binary(MaxUnsigned, left, right)?;
                self.binary(Sub, enough, right)
            }
            _ => unsupported(op, shape),
        }
    }

    /// All ones in the lanes that are negative.
    pub(super) fn sign_mask(&mut self, integers: Value) -> Built {
        self.compare_with(Test::Less.holds(), integers, 0)
    }

    /// As shorts: first their low bytes, and then their high ones.
    fn multiply_bytes(&mut self, left: Value, right: Value) -> Built {
        let shape = self.shape(left);
        let [left, right] = [left, right].map(|bytes| self.in_pairs(bytes));
        let low = self.binary(Mul, left, right)?;
        let low = self.with(And, low, 0xff)?;
        let left_high = self.with(Ushr, left, 8)?;
        let right_high = self.with(And, right, 0xff00)?;
        let high = self.binary(Mul, left_high, right_high)?;
        let both = self.binary(Or, low, high)?;
        Ok(self.reshape(both, shape))
    }

    /// From the products of their halves.
    fn multiply_longs(&mut self, left: Value, right: Value) -> Built {
        let left_high = self.with(Ushr, left, 32)?;
        let right_high = self.with(Ushr, right, 32)?;
        let one_cross = self.binary(MulLowHalves, left_high, right)?;
        let other_cross = self.binary(MulLowHalves, left, right_high)?;
        let crosses = self.binary(Add, one_cross, other_cross)?;
        let high = self.with(Shl, crosses, 32)?;
        let low = self.binary(MulLowHalves, left, right)?;
        self.binary(Add, high, low)
    }

    /// A sum overflows if its sign is that of neither operand, and a difference likewise with the right one negated.
    fn saturate(&mut self, op: LaneOp, left: Value, right: Value) -> Built {
        let wrapped = self.binary(if op == AddSaturating { Add } else { Sub }, left, right)?;
        let left_differs = self.binary(Xor, left, wrapped)?;
        let right_differs = self.binary(Xor, right, if op == AddSaturating { wrapped } else { left })?;
        let both_differ = self.binary(And, left_differs, right_differs)?;
        let overflows = self.sign_mask(both_differ)?;
        let sign = self.sign_mask(left)?;
        let limit = self.with(Xor, sign, !self.shape(left).sign_bit())?;
        self.blend(overflows, limit, wrapped)
    }
}
