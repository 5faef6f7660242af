//! Casts between types of lane.

use crease_classfile::BasicType::{self, Byte, Double, Int, Short};

use super::{Built, Emit, Lanes};
use crate::ir::{LaneOp, Shape, Test, Value};
use crate::target::Vectors;

impl<E: Emit> Lanes<E> {
    /// As Java's cast does.
    pub fn convert(&mut self, vector: Value, lane: BasicType) -> Built {
        let to = self.shape(vector).with_lane(lane);
        if to == self.shape(vector) { Ok(vector) } else { self.apply(LaneOp::Convert, to, &[vector]) }
    }

    /// The same between integers, but with zeros for any new bits.
    pub fn convert_unsigned(&mut self, vector: Value, lane: BasicType) -> Built {
        let from = self.shape(vector);
        if lane.size() <= from.lane.size() {
            return self.convert(vector, lane);
        }
        self.apply(LaneOp::ZeroExtend, from.with_lane(lane), &[vector])
    }

    pub(super) fn convert_in_steps(&mut self, op: LaneOp, vector: Value, to: Shape) -> Built {
        let from = self.shape(vector);
        let is_small = |shape: Shape| matches!(shape.lane, Byte | Short);
        let via = match (from.is_float(), to.is_float()) {
            (false, false) if to.lane.size() < from.lane.size() => return self.narrow(vector, to),
            (false, false) if to.lane.size() > 2 * from.lane.size() => Shape::integer(2 * from.lane.size()),
            _ if from.is_float() != to.is_float() && (is_small(from) || is_small(to)) => Int,
            (true, false) if self.has(LaneOp::Truncate, to, &[from.into()]) => return self.truncate(vector, to),
            _ => {
                let [from, to] = [from, to].map(|shape| shape.lane.java_name());
                return Err(format!("no instruction converts {from} to {to}"));
            }
        };
        let halfway = self.apply(op, from.with_lane(via), &[vector])?;
        self.apply(op, to, &[halfway])
    }

    /// Moves the low bytes of the lanes to the start of each run of sixteen, and joins the runs.
    fn narrow(&mut self, vector: Value, to: Shape) -> Built {
        let old_size = self.shape(vector).lane.size();
        let new_size = to.lane.size();
        let bytes = self.view(vector, Byte);
        let source = |index: usize| (index % 16 / new_size * old_size + index % new_size) as i64 % 16;
        let indices = self.table(self.shape(bytes), source);
        let gathered = self.binary(LaneOp::ShuffleBytes, bytes, indices)?;
        Ok(self.join_starts(gathered, to))
    }

    fn join_starts(&mut self, runs: Value, to: Shape) -> Value {
        if self.shape(runs).bytes() <= Vectors::REGISTER_BYTES {
            return self.reshape(runs, to);
        }
        let [lower, upper] = self.halves(runs).map(|half| self.join_starts(half, to.half()));
        self.concat(lower, upper)
    }

    /// Java gives 0 for a NaN, and the greatest integer for what is above that.
    fn truncate(&mut self, floats: Value, to: Shape) -> Built {
        let from = self.shape(floats);
        let bits_of =
            |value: f64| if from.lane == Double { value.to_bits() as i64 } else { (value as f32).to_bits().into() };
        let zero = self.constant(from, 0);
        let is_number = self.compare(Test::Equal.holds(), floats, floats)?;
        let numbers = self.blend(is_number, floats, zero)?;
        if to.lane.size() < from.lane.size() {
            let greatest = self.constant(from, bits_of(i32::MAX.into()));
            let fits = self.compare(Test::Less.holds(), numbers, greatest)?;
            let capped = self.blend(fits, numbers, greatest)?;
            return self.apply(LaneOp::Truncate, to, &[capped]);
        }
        let end = self.constant(from, bits_of(-(to.sign_bit() as f64)));
        let is_too_large = self.compare(Test::LessOrEqual.holds(), end, numbers)?;
        let truncated = self.apply(LaneOp::Truncate, to, &[numbers])?;
        let greatest = self.constant(to, !to.sign_bit());
        self.blend(is_too_large, greatest, truncated)
    }
}
