//! Shifts, and counting and reversing bits, for lanes that have no instruction of their own.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;

use super::{Built, Emit, Lanes, unsupported};
use crate::ir::LaneOp::{self, *};
use crate::ir::{Shape, Test, Type, Value};
use crate::target::Vectors;

fn low_bits(count: i64) -> i64 {
    (1 << count) - 1
}

impl<E: Emit> Lanes<E> {
    /// The same bytes, with two lanes in each of a size twice theirs.
    pub(super) fn in_pairs(&mut self, vector: Value) -> Value {
        let shape = self.shape(vector);
        self.reshape(vector, Shape::new(Shape::integer(2 * shape.lane.size()), shape.count().div_ceil(2)))
    }

    /// The opposite of [`Lanes::in_pairs`].
    pub(super) fn in_half_lanes(&mut self, vector: Value) -> Value {
        self.view(vector, Shape::integer(self.shape(vector).lane.size() / 2))
    }

    /// `count` is an int or a vector, of which only the bits below the lanes' width matter.
    pub fn shift_wrapping(&mut self, op: LaneOp, vector: Value, count: Value) -> Built {
        let shape = self.shape(vector);
        let most = shape.lane_bits() - 1;
        if let Some(count) = self.graph().as_constant(count) {
            return self.with(op, vector, count & most);
        }
        let count = match self.graph()[count].ty {
            Type::Int => self.scalar_with(BinaryOp::And, count, most),
            _ => self.with(And, count, most)?,
        };
        self.shift(op, vector, count)
    }

    /// A count in every lane is quicker to use than one that must first be moved to a vector register.
    pub fn shift(&mut self, op: LaneOp, vector: Value, mut count: Value) -> Built {
        let shape = self.shape(vector);
        let is_variable = self.graph()[count].ty == Type::Int && self.graph().as_constant(count).is_none();
        if is_variable && self.has(op, shape, &[shape.into(); 2]) {
            count = self.splat(shape, count);
        }
        self.binary(op, vector, count)
    }

    /// The count of a rotation that goes as far the other way, before it is wrapped.
    pub fn opposite_count(&mut self, count: Value) -> Built {
        match self.graph().as_constant(count) {
            Some(count) => Ok(self.number(Type::Int, -count)),
            None if self.graph()[count].ty == Type::Int => {
                let zero = self.number(Type::Int, 0);
                Ok(self.scalar(BinaryOp::Sub, zero, count))
            }
            None => self.negate(count),
        }
    }

    pub(super) fn expand_shift(&mut self, op: LaneOp, vector: Value, count: Value) -> Built {
        let shape = self.shape(vector);
        let is_uniform = self.graph()[count].ty == Type::Int;
        match op {
            RotateLeft if is_uniform && self.has(op, shape, &[shape.into(); 2]) => {
                let counts = self.splat(shape, count);
                self.binary(op, vector, counts)
            }
            RotateLeft => {
                let opposite = self.opposite_count(count)?;
                let high = self.shift(Shl, vector, count)?;
                let low = self.shift_wrapping(Ushr, vector, opposite)?;
                self.binary(Or, high, low)
            }
            // The zeros that come in become ones where the lane was flipped.
            Shr => {
                let sign = self.sign_mask(vector)?;
                let positive = self.binary(Xor, vector, sign)?;
                let shifted = self.binary(Ushr, positive, count)?;
                self.binary(Xor, shifted, sign)
            }
            _ if shape.lane == BasicType::Long => unsupported(op, shape),
            _ if is_uniform => self.shift_bytes(op, vector, count),
            _ => self.shift_each_in_pairs(op, vector, count),
        }
    }

    /// Shifts shorts, and clears what each byte got from its neighbour.
    fn shift_bytes(&mut self, op: LaneOp, bytes: Value, count: Value) -> Built {
        let shape = self.shape(bytes);
        let pairs = self.in_pairs(bytes);
        let shifted = self.binary(op, pairs, count)?;
        let shifted = self.reshape(shifted, shape);
        if let Some(count) = self.graph().as_constant(count) {
            return self.with(And, shifted, if op == Shl { 0xff << count } else { 0xff >> count });
        }
        let whole = self.number(Type::Int, 0xff);
        let own_bits = self.scalar(if op == Shl { BinaryOp::Shl } else { BinaryOp::Ushr }, whole, count);
        let own_bits = self.splat(shape, own_bits);
        self.binary(And, shifted, own_bits)
    }

    /// Shifts lanes of twice the size: once by the count of their low half, and once by that of their high half.
    fn shift_each_in_pairs(&mut self, op: LaneOp, vector: Value, counts: Value) -> Built {
        let shape = self.shape(vector);
        let low_half = low_bits(shape.lane_bits());
        let [pairs, counts] = [vector, counts].map(|operand| self.in_pairs(operand));
        let low_counts = self.with(And, counts, low_half)?;
        let high_counts = self.with(Ushr, counts, shape.lane_bits())?;
        let mut alone = |half: i64, counts: Value| {
            let own = self.with(And, pairs, half)?;
            let shifted = self.binary(op, own, counts)?;
            self.with(And, shifted, half)
        };
        let low = alone(low_half, low_counts)?;
        let high = alone(!low_half, high_counts)?;
        let both = self.binary(Or, low, high)?;
        Ok(self.reshape(both, shape))
    }

    /// Looks the low four bits of each byte up in one table, and the high four in another.
    fn by_nibbles(&mut self, bytes: Value, join: LaneOp, tables: [fn(u8) -> u32; 2]) -> Built {
        let shape = self.shape(bytes);
        let whole = shape.with_count(shape.count().max(Vectors::REGISTER_BYTES));
        let bytes = self.reshape(bytes, whole);
        let low = self.with(And, bytes, 0xf)?;
        let high = self.with(Ushr, bytes, 4)?;
        let [of_low, of_high] = tables.map(|entry| self.table(whole, |index| entry(index as u8 % 16).into()));
        let low = self.binary(ShuffleBytes, of_low, low)?;
        let high = self.binary(ShuffleBytes, of_high, high)?;
        let joined = self.binary(join, low, high)?;
        Ok(self.reshape(joined, shape))
    }

    /// What `op` gives for the low half of each lane, and for the high half.
    fn of_lane_halves(&mut self, op: LaneOp, vector: Value) -> Built<[Value; 2]> {
        let shape = self.shape(vector);
        let halves = self.in_half_lanes(vector);
        let results = self.unary(op, halves)?;
        let results = self.reshape(results, shape);
        let half_bits = shape.lane_bits() / 2;
        Ok([self.with(And, results, low_bits(half_bits))?, self.with(Ushr, results, half_bits)?])
    }

    pub(super) fn count_bits(&mut self, vector: Value) -> Built {
        if self.shape(vector).lane == BasicType::Byte {
            return self.by_nibbles(vector, Add, [u8::count_ones; 2]);
        }
        let [low, high] = self.of_lane_halves(BitCount, vector)?;
        self.binary(Add, low, high)
    }

    pub(super) fn count_leading_zeros(&mut self, vector: Value) -> Built {
        let shape = self.shape(vector);
        if shape.lane == BasicType::Byte {
            return self.by_nibbles(vector, Min, [u8::leading_zeros, |nibble| (nibble << 4).leading_zeros()]);
        }
        let [low, high] = self.of_lane_halves(LeadingZeros, vector)?;
        let is_high_empty = self.compare_with(Test::Equal.holds(), high, shape.lane_bits() / 2)?;
        let more = self.binary(And, low, is_high_empty)?;
        self.binary(Add, high, more)
    }

    /// They are the bits that taking one away sets.
    pub fn trailing_zeros(&mut self, vector: Value) -> Built {
        let shape = self.shape(vector);
        let less_one = self.with(Add, vector, -1)?;
        let clear = self.with(Xor, vector, -1)?;
        let newly_set = self.binary(And, less_one, clear)?;
        if self.has(BitCount, shape, &[shape.into()]) || !self.has(LeadingZeros, shape, &[shape.into()]) {
            return self.unary(BitCount, newly_set);
        }
        let others = self.unary(LeadingZeros, newly_set)?;
        let all = self.constant(shape, shape.lane_bits());
        self.binary(Sub, all, others)
    }

    pub(super) fn reverse_bits(&mut self, vector: Value) -> Built {
        let shape = self.shape(vector);
        if shape.lane == BasicType::Byte {
            let tables: [fn(u8) -> u32; 2] =
                [|low| low.reverse_bits().into(), |high| (high << 4).reverse_bits().into()];
            return self.by_nibbles(vector, Or, tables);
        }
        let bytes = self.view(vector, BasicType::Byte);
        let reversed = self.unary(ReverseBits, bytes)?;
        let reversed = self.reshape(reversed, shape);
        self.reverse_bytes(reversed)
    }

    pub fn reverse_bytes(&mut self, vector: Value) -> Built {
        let shape = self.shape(vector);
        let bytes = self.view(vector, BasicType::Byte);
        let indices = self.table(self.shape(bytes), |index| ((index % 16) ^ (shape.lane.size() - 1)) as i64);
        let reversed = self.binary(ShuffleBytes, bytes, indices)?;
        Ok(self.reshape(reversed, shape))
    }
}
