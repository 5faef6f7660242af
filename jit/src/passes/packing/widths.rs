//! Chooses how wide the lanes of an integer are. Java computes in ints, but the low bits of a sum or a product need
//! only the low bits of its operands, so bytes and shorts can often stay as they are.

use crease_classfile::BasicType;

use super::Packer;
use crate::ir::{IntFacts, Op, Shape, Type, Value};
use crate::passes::lanes::Emit;
use crate::passes::linear::range_of;

/// Lanes that hold the whole of some numbers.
#[derive(Clone, Copy)]
pub(super) struct Exact {
    pub lane: BasicType,
    /// Whether they hold them only if they are read without a sign.
    pub is_unsigned: bool,
}

/// The lane that holds any value of a type.
pub(in crate::passes) fn whole_lane(ty: Type) -> BasicType {
    match ty {
        Type::Long => BasicType::Long,
        Type::Float => BasicType::Float,
        Type::Double => BasicType::Double,
        _ => BasicType::Int,
    }
}

impl<E: Emit> Packer<'_, E> {
    /// The size of the largest lanes that the values are computed from. Smaller ones would save nothing.
    pub(super) fn source_size(&mut self, values: &[Value]) -> usize {
        values.iter().map(|&value| self.source_size_of(value)).max().unwrap_or(1)
    }

    fn source_size_of(&mut self, value: Value) -> usize {
        if let Some(&known) = self.source_sizes.get(&value) {
            return known;
        }
        let node = &self.graph()[value];
        let whole = whole_lane(node.ty).size();
        let size = match node.op {
            _ if self.fixed(value).is_some() || self.body.linears.contains_key(&value) => 1,
            Op::Load(place, _) => place.basic_type().size(),
            Op::Param => {
                let brought: Vec<Value> =
                    self.body.merges.get(&value).into_iter().flatten().map(|path| path.1).collect();
                self.source_size(&brought)
            }
            _ if node.ty.is_float() => whole,
            _ => self.source_size(&node.args.clone()),
        };
        self.source_sizes.insert(value, size.min(whole));
        size.min(whole)
    }

    /// The smallest lanes, of at least `least` bytes, that hold all of these values.
    pub(super) fn exact_lanes(&self, values: &[Value], least: usize) -> Exact {
        let whole = whole_lane(self.graph()[values[0]].ty);
        let smaller = [1, 2, 4].into_iter().filter(|size| (least..whole.size()).contains(size));
        for size in smaller.filter(|_| self.graph()[values[0]].ty.is_integer()) {
            let half = 1 << (8 * size - 1);
            for (range, is_unsigned) in
                [(IntFacts::range(-half, half - 1), false), (IntFacts::range(0, 2 * half - 1), true)]
            {
                if values.iter().all(|&value| range_of(self.graph(), value).within(range)) {
                    return Exact { lane: Shape::integer(size), is_unsigned };
                }
            }
        }
        Exact { lane: whole, is_unsigned: false }
    }
}
