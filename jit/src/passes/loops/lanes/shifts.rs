//! Shifts, and what is made of them, in lanes of any width.

use crease_classfile::BasicType;

use super::values::{bits, is_narrow, sign_bit};
use super::{Planner, Result};
use crate::ir::kernel::{LaneOp, Step, StepId};
use crate::ir::{IntFacts, Value};
use crate::passes::loops::counted::range_of;

impl Planner<'_> {
    /// `node` shifts its first operand, whose lanes are `shifted`. Java uses only the low bits of the count, which is an
    /// int even for a long.
    pub(super) fn shift(&mut self, op: LaneOp, node: Value, shifted: StepId) -> Result<StepId> {
        let ty = self.program.type_of(shifted);
        let [operand, count] = self.graph[node].args[..] else { return Err(self.unsupported(node)) };
        match self.graph.as_constant(count).map(|count| count & i64::from(self.graph[node].ty.bits() - 1)) {
            Some(count) if is_narrow(ty) => {
                self.narrow_shift(op, operand, shifted, count).ok_or_else(|| self.unsupported(node))
            }
            Some(count) => Ok(self.shift_by(op, shifted, count)),
            None if is_narrow(ty) => {
                let is_possible = ty == BasicType::Short && self.counted.is_invariant(count);
                let op = self.exact_in_lanes(op, operand, ty).filter(|_| is_possible);
                let op = op.ok_or_else(|| self.unsupported(node))?;
                let count = self.lanes(count)?;
                let count = self.with_constant(LaneOp::And, count, bits(BasicType::Int) - 1);
                Ok(self.binary(op, shifted, count))
            }
            None => {
                let count = self.lanes(count)?;
                Ok(self.shift_by_lanes(op, shifted, count))
            }
        }
    }

    pub(super) fn shift_by(&mut self, op: LaneOp, shifted: StepId, count: i64) -> StepId {
        self.push(Step::Shift(op, shifted, count as u8), self.program.type_of(shifted))
    }

    fn shift_by_lanes(&mut self, op: LaneOp, shifted: StepId, count: StepId) -> StepId {
        let ty = self.program.type_of(shifted);
        let mut count = self.with_constant(LaneOp::And, count, bits(ty) - 1);
        if ty == BasicType::Long {
            count = self.push(Step::Convert(count), ty);
        }
        self.binary(op, shifted, count)
    }

    /// The shift of narrow lanes that gives an int's low bits for any count.
    fn exact_in_lanes(&self, op: LaneOp, operand: Value, ty: BasicType) -> Option<LaneOp> {
        let range = range_of(self.graph, operand);
        match op {
            LaneOp::Shl => Some(op),
            _ if range.within(IntFacts::range(0, (1 << bits(ty)) - 1)) => Some(LaneOp::Ushr),
            LaneOp::Shr if range.within(IntFacts::range(sign_bit(ty), !sign_bit(ty))) => Some(op),
            _ => None,
        }
    }

    /// A shift to the right brings in bits that narrow lanes do not have. They must follow from those that they do.
    fn narrow_shift(&mut self, op: LaneOp, operand: Value, shifted: StepId, count: i64) -> Option<StepId> {
        let ty = self.program.type_of(shifted);
        let lane_mask = (1 << bits(ty)) - 1;
        let range = range_of(self.graph, operand);
        let is_unsigned = range.within(IntFacts::range(0, lane_mask));
        let is_signed = range.within(IntFacts::range(sign_bit(ty), !sign_bit(ty)));
        let op = match op {
            _ if count >= bits(ty) => return None,
            LaneOp::Shl => LaneOp::Shl,
            _ if is_unsigned => LaneOp::Ushr,
            _ if is_signed => LaneOp::Shr,
            _ => return None,
        };
        if ty != BasicType::Byte {
            return Some(self.shift_by(op, shifted, count));
        }
        let (in_pairs, own_bits) = match op {
            LaneOp::Shl => (self.shift_by(op, shifted, count), lane_mask << count),
            _ => (self.shift_by(LaneOp::Ushr, shifted, count), lane_mask >> count),
        };
        let unsigned = self.with_constant(LaneOp::And, in_pairs, own_bits & lane_mask);
        if op != LaneOp::Shr {
            return Some(unsigned);
        }
        let moved_sign = 0x80 >> count;
        let flipped = self.with_constant(LaneOp::Xor, unsigned, moved_sign);
        Some(self.with_constant(LaneOp::Sub, flipped, moved_sign))
    }

    pub(super) fn rotate(&mut self, rotated: StepId, count: Value) -> Result<StepId> {
        if let Some(count) = self.graph.as_constant(count) {
            return Ok(self.rotate_by(rotated, count));
        }
        let count = self.lanes(count)?;
        let zero = self.push(Step::Constant(0), BasicType::Int);
        let opposite = self.binary(LaneOp::Sub, zero, count);
        let high = self.shift_by_lanes(LaneOp::Shl, rotated, count);
        let low = self.shift_by_lanes(LaneOp::Ushr, rotated, opposite);
        Ok(self.binary(LaneOp::Or, high, low))
    }

    fn rotate_by(&mut self, rotated: StepId, count: i64) -> StepId {
        let count_mask = bits(self.program.type_of(rotated)) - 1;
        let high = self.shift_by(LaneOp::Shl, rotated, count & count_mask);
        let low = self.shift_by(LaneOp::Ushr, rotated, -count & count_mask);
        self.binary(LaneOp::Or, high, low)
    }

    /// Swaps neighbouring bytes, then neighbouring pairs of them, and so on.
    pub(super) fn reverse_bytes(&mut self, mut value: StepId) -> StepId {
        let half = bits(self.program.type_of(value)) / 2;
        for (count, lower) in [(8, 0x00ff_00ff_00ff_00ff), (16, 0x0000_ffff_0000_ffff)] {
            if count < half {
                let rising = self.with_constant(LaneOp::And, value, lower);
                let risen = self.shift_by(LaneOp::Shl, rising, count);
                let falling = self.shift_by(LaneOp::Ushr, value, count);
                let fallen = self.with_constant(LaneOp::And, falling, lower);
                value = self.binary(LaneOp::Or, risen, fallen);
            }
        }
        self.rotate_by(value, half)
    }
}
