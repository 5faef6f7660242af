//! Making and using masks.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;

use super::{Built, Emit, Lanes, unsupported};
use crate::ir::LaneOp::{self, *};
use crate::ir::{Cond, Intrinsic, Op, Shape, Test, Type, Value};

impl<E: Emit> Lanes<E> {
    /// The mask may have lanes of any size.
    pub fn blend(&mut self, mask: Value, set: Value, clear: Value) -> Built {
        let shape = self.shape(set);
        let mask = self.convert(mask, shape.integers().lane)?;
        self.apply(Blend, shape, &[mask, set, clear])
    }

    /// Zero in the lanes that the mask does not have.
    pub fn keep(&mut self, mask: Value, vector: Value) -> Built {
        let shape = self.shape(vector);
        if self.vectors.has_cheap_masks {
            let zero = self.constant(shape, 0);
            return self.blend(mask, vector, zero);
        }
        let mask = self.convert(mask, shape.integers().lane)?;
        let mask = self.reshape(mask, shape);
        self.binary(And, vector, mask)
    }

    /// The result has the size of the left one's lanes.
    pub fn join_masks(&mut self, op: LaneOp, left: Value, right: Value) -> Built {
        let right = self.convert(right, self.shape(left).lane)?;
        self.binary(op, left, right)
    }

    /// A long with one bit for each lane.
    pub fn mask_bits(&mut self, mask: Value) -> Built {
        self.apply(MaskBits, Type::Long, &[mask])
    }

    /// The same, with the number of bits that each lane has in it, for a user to whom that does not matter.
    pub fn any_bits(&mut self, mask: Value) -> Built<(Value, usize)> {
        let shape = self.shape(mask);
        if self.vectors.has_cheap_masks || shape.lane != BasicType::Short || shape.bytes() > self.vectors.bytes {
            return Ok((self.mask_bits(mask)?, 1));
        }
        let bytes = self.view(mask, BasicType::Byte);
        Ok((self.mask_bits(bytes)?, shape.lane.size()))
    }

    /// `bits` is a long that has none beyond the lanes'.
    pub fn mask_from_bits(&mut self, shape: Shape, bits: Value) -> Built {
        self.apply(MaskFromBits, shape.integers(), &[bits])
    }

    /// The mask of the first `count` lanes, which is an int from 0 to their number.
    pub fn first_lanes(&mut self, shape: Shape, count: Value) -> Built {
        let shape = shape.integers();
        let numbers = self.table(shape, |index| index as i64);
        let counts = self.splat(shape, count);
        self.compare(Test::Less.holds(), numbers, counts)
    }

    /// For a target that has only `==` and `<`.
    pub(super) fn compare_otherwise(&mut self, cond: Cond, left: Value, right: Value) -> Built {
        let shape = self.shape(left);
        let opposite = match cond.test {
            _ if cond.negated => self.compare(cond.test.holds(), left, right)?,
            Test::LessOrEqual => self.compare(Test::Less.holds(), right, left)?,
            // To flip both signs turns the unsigned order into the signed one.
            Test::Below => {
                let left = self.with(Xor, left, shape.sign_bit())?;
                let right = self.with(Xor, right, shape.sign_bit())?;
                return self.compare(Test::Less.holds(), left, right);
            }
            _ => return unsupported(Compare(cond), shape),
        };
        self.with(Xor, opposite, -1)
    }

    pub(super) fn bits_of_narrowed(&mut self, shorts: Value) -> Built {
        let bytes = self.convert(shorts, BasicType::Byte)?;
        self.mask_bits(bytes)
    }

    pub(super) fn bits_of_halves(&mut self, mask: Value) -> Built {
        let [lower, upper] = self.halves(mask);
        let low = self.mask_bits(lower)?;
        let high = self.mask_bits(upper)?;
        let high = self.scalar_with(BinaryOp::Shl, high, self.shape(lower).count() as i64);
        Ok(self.scalar(BinaryOp::Or, low, high))
    }

    pub(super) fn halves_from_bits(&mut self, shape: Shape, bits: Value) -> Built {
        let half = shape.half();
        let low = self.scalar_with(BinaryOp::And, bits, half.all_lanes());
        let high = self.scalar_with(BinaryOp::Ushr, bits, half.count() as i64);
        let lower = self.mask_from_bits(half, low)?;
        let upper = self.mask_from_bits(half, high)?;
        Ok(self.concat(lower, upper))
    }

    /// Gives each lane a copy of the bits that it has room for, and has it test its own.
    pub(super) fn test_bits(&mut self, shape: Shape, bits: Value) -> Built {
        let room = shape.lane_bits() as usize;
        let copies = if shape.count() <= room {
            self.splat(shape, bits)
        } else {
            let words = self.splat(shape.viewed_as(BasicType::Long), bits);
            let bytes = self.reshape(words, shape);
            let indices = self.table(shape, |index| (index / room) as i64);
            self.binary(ShuffleBytes, bytes, indices)?
        };
        let own_bits = self.table(shape, |index| 1 << (index % room));
        let own = self.binary(And, copies, own_bits)?;
        self.compare(Test::Equal.holds(), own, own_bits)
    }

    /// A long holds the indices of up to eight lanes, and can itself be compressed or expanded.
    pub(super) fn move_under_mask(&mut self, op: LaneOp, mask: Value, vector: Value) -> Built {
        let shape = self.shape(vector);
        if shape.count() > 8 || !self.target.has_bit_moves {
            return unsupported(op, shape);
        }
        let bits = self.mask_bits(mask)?;
        let [low_bits, numbers] = [0x0101_0101_0101_0101, 0x0706_0504_0302_0100].map(|it| self.number(Type::Long, it));
        let spread = self.out.emit(Op::Intrinsic(Intrinsic::Expand), Type::Long, &[bits, low_bits]);
        let chosen = self.scalar_with(BinaryOp::Mul, spread, 0xff);
        let intrinsic = if op == Compress { Intrinsic::Compress } else { Intrinsic::Expand };
        let indices = self.out.emit(Op::Intrinsic(intrinsic), Type::Long, &[numbers, chosen]);
        let indices = self.pack(Shape::new(BasicType::Long, 1), &[indices]);
        let indices = self.reshape(indices, shape.with_lane(BasicType::Byte));
        let indices = self.convert_unsigned(indices, shape.integers().lane)?;
        let moved = self.binary(Permute, vector, indices)?;
        if op == Expand {
            return self.keep(mask, moved);
        }
        let count = self.out.emit(Op::Intrinsic(Intrinsic::BitCount), Type::Int, &[bits]);
        let filled = self.first_lanes(shape, count)?;
        self.keep(filled, moved)
    }
}
