//! Loads and stores of vectors.

use crease_classfile::ops::BinaryOp;

use super::{Built, Emit, Lanes};
use crate::ir::{Args, LaneOp, Op, Place, Shape, Type, Value};
use crate::target::Vectors;

/// Where a vector starts: an element or a raw address, with the operands that a scalar access would have.
#[derive(Clone, Copy)]
pub(in crate::passes) struct Start {
    pub place: Place,
    pub base: Value,
    pub index: Value,
}

impl<E: Emit> Lanes<E> {
    pub fn load(&mut self, shape: Shape, start: Start, mask: Option<Value>) -> Built {
        if self.is_too_large(shape.into()) {
            let masks = self.halves_of_mask(mask);
            let later = self.after(start, shape.half());
            let lower = self.load(shape.half(), start, masks[0])?;
            let upper = self.load(shape.half(), later, masks[1])?;
            return Ok(self.concat(lower, upper));
        }
        let (whole, mask) = self.fitted_mask(shape, mask)?;
        let args: Args = [start.base, start.index].into_iter().chain(mask).collect();
        let loaded = self.out.emit(Op::LoadLanes(start.place), whole.into(), &args);
        Ok(self.reshape(loaded, shape))
    }

    pub fn store(&mut self, vector: Value, start: Start, mask: Option<Value>) -> Built<()> {
        let shape = self.shape(vector);
        if self.is_too_large(shape.into()) {
            let masks = self.halves_of_mask(mask);
            let [lower, upper] = self.halves(vector);
            let later = self.after(start, shape.half());
            self.store(lower, start, masks[0])?;
            return self.store(upper, later, masks[1]);
        }
        let (whole, mask) = self.fitted_mask(shape, mask)?;
        let stored = self.reshape(vector, whole);
        let args: Args = [start.base, start.index, stored].into_iter().chain(mask).collect();
        self.out.emit(Op::StoreLanes(start.place), Type::Void, &args);
        Ok(())
    }

    fn halves_of_mask(&mut self, mask: Option<Value>) -> [Option<Value>; 2] {
        mask.map_or([None; 2], |mask| self.halves(mask).map(Some))
    }

    fn after(&mut self, start: Start, shape: Shape) -> Start {
        let distance = if let Place::Raw(_) = start.place { shape.bytes() } else { shape.count() };
        Start { index: self.scalar_with(BinaryOp::Add, start.index, distance as i64), ..start }
    }

    /// An access under a mask is of a whole register at least, and so gets a mask with more lanes, which are clear.
    fn fitted_mask(&mut self, shape: Shape, mask: Option<Value>) -> Built<(Shape, Option<Value>)> {
        let is_full = |&mask: &Value| self.graph().as_constant_lanes(mask).is_some_and(|lanes| !lanes.contains(&0));
        let Some(mask) = mask.filter(|mask| !is_full(mask)) else { return Ok((shape, None)) };
        if !self.vectors.instructions.can_mask(shape.lane) {
            return Err(format!("no instruction loads or stores only some lanes of {}", shape.lane.java_name()));
        }
        let whole = shape.with_count(shape.bytes().max(Vectors::REGISTER_BYTES) / shape.lane.size());
        let mask = match (self.graph()[mask].op, &self.graph()[mask].args[..]) {
            (Op::Lanes(LaneOp::MaskFromBits), &[bits]) if self.shape(mask) != whole.integers() => {
                self.mask_from_bits(whole, bits)?
            }
            _ => {
                let mask = self.convert(mask, shape.integers().lane)?;
                self.pad(mask, whole.count())
            }
        };
        Ok((whole, Some(mask)))
    }
}
