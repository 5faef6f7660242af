//! Packs shifts, in lanes as small as their operand allows.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;

use super::{Packer, whole_lane};
use crate::ir::{Intrinsic, LaneOp, Op, Test, Type, Value};
use crate::passes::lanes::{Built, Emit};

impl<E: Emit> Packer<'_, E> {
    /// The members' second operand, as one int if that is the same for all, and else as a vector.
    pub(super) fn count(&mut self, members: &[Value], lane: BasicType) -> Built {
        let counts = self.operands(members, 1);
        if let Some(count) = self.fixed(counts[0]).filter(|_| counts.iter().all(|&count| count == counts[0])) {
            return Ok(count);
        }
        let counts = self.pack(&counts, if lane == BasicType::Long { BasicType::Int } else { lane })?;
        self.lanes.convert(counts, lane)
    }

    pub(super) fn shift(&mut self, op: LaneOp, members: &[Value], lane: BasicType) -> Built {
        let whole = whole_lane(self.graph()[members[0]].ty);
        let shifted = self.operands(members, 0);
        let count = self.count(members, whole)?;
        if self.graph()[count].ty == Type::Int
            && let Some((op, narrow)) = self.narrow_shift(op, &shifted, lane, count)
        {
            let operand = self.pack(&shifted, narrow)?;
            return self.shift_far(op, operand, count, 8 * whole.size() as i64);
        }
        let operand = self.pack(&shifted, whole)?;
        self.lanes.shift_wrapping(op, operand, count)
    }

    /// The shift, and the lanes smaller than the operand's type, that give the result's low bits for this count. One to
    /// the right brings in bits that such lanes lack, and so those must follow from the ones that they have.
    fn narrow_shift(
        &self,
        op: LaneOp,
        shifted: &[Value],
        lane: BasicType,
        count: Value,
    ) -> Option<(LaneOp, BasicType)> {
        let whole = whole_lane(self.graph()[shifted[0]].ty);
        let exact = self.exact_lanes(shifted, lane.size());
        let whole_bits = 8 * whole.size() as i64;
        let keeps_zeros_away = |count: i64| (count & (whole_bits - 1)) + 8 * lane.size() as i64 <= whole_bits;
        let narrow = match op {
            LaneOp::Shl => (op, lane),
            _ if exact.is_unsigned => (LaneOp::Ushr, exact.lane),
            LaneOp::Ushr if !self.graph().as_constant(count).is_some_and(keeps_zeros_away) => return None,
            _ => (LaneOp::Shr, exact.lane),
        };
        (narrow.1 != whole).then_some(narrow)
    }

    /// By a count that wraps at `whole_bits`, and so may be beyond the lanes' width.
    fn shift_far(&mut self, op: LaneOp, operand: Value, count: Value, whole_bits: i64) -> Built {
        let shape = self.lanes.shape(operand);
        let most = shape.lane_bits() - 1;
        if let Some(count) = self.graph().as_constant(count).map(|count| count & (whole_bits - 1)) {
            let is_cleared = count > most && op != LaneOp::Shr;
            return if is_cleared {
                Ok(self.lanes.constant(shape, 0))
            } else {
                self.lanes.with(op, operand, count.min(most))
            };
        }
        let count = self.lanes.scalar_with(BinaryOp::And, count, whole_bits - 1);
        let most = self.lanes.number(Type::Int, most);
        let capped = self.lanes.out.emit(Op::Intrinsic(Intrinsic::Min), Type::Int, &[count, most]);
        let shifted = self.lanes.shift(op, operand, capped)?;
        if op == LaneOp::Shr {
            return Ok(shifted);
        }
        let [ones, zero] = [-1, 0].map(|bits| self.lanes.number(Type::Int, bits));
        let kept = self.lanes.out.emit(Op::Select(Test::Equal.holds()), Type::Int, &[count, capped, ones, zero]);
        let kept = self.lanes.splat(shape, kept);
        self.lanes.binary(LaneOp::And, shifted, kept)
    }
}
