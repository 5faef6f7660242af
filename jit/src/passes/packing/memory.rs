//! Packs loads and stores. The lanes of a bundle need not lie in memory as they do in its vector:
//!
//! ```text
//! x[2 * i + 1], for four turns        loads 8 lanes from x[2 * i + 1] on, and picks lanes 0, 2, 4 and 6
//! ```

use crease_classfile::ops::BinaryOp;
use smallvec::SmallVec;

use super::{Access, Packer};
use crate::ir::{Block, LaneOp, Shape, Type, Value};
use crate::passes::lanes::{Built, Emit, Start};

/// Where in memory a bundle's lanes are.
struct Layout<'a> {
    first: &'a Access,
    /// For each lane of the bundle, the element that it is at, counted from the lowest.
    elements: Vec<Option<usize>>,
    /// From the first member in the first turn to the lowest.
    lowest: i64,
    /// How many elements each turn moves on, which may be negative.
    per_turn: i64,
    /// From the lowest element to just beyond the highest.
    span: usize,
    /// The vector that covers those.
    shape: Shape,
}

impl Layout<'_> {
    fn is_in_order(&self) -> bool {
        let is_in_place = |(lane, element): (usize, &Option<usize>)| element.is_none_or(|element| element == lane);
        self.elements.len() == self.shape.count() && self.elements.iter().enumerate().all(is_in_place)
    }

    /// One for each element that a lane is at.
    fn bits(&self) -> i64 {
        self.elements.iter().flatten().fold(0, |bits, element| bits | 1 << element)
    }
}

impl<'a, E: Emit> Packer<'a, E> {
    fn layout(&mut self, members: &[Value]) -> Built<Layout<'a>> {
        let body = self.body;
        let scattered = |this: &Self| format!("`{}` does not walk along one array", this.graph().describe(members[0]));
        let first = body.accesses.get(&members[0]).filter(|first| first.stride % first.size() == 0);
        let first = first.ok_or_else(|| scattered(self))?;
        let offsets: Option<Vec<i64>> =
            members.iter().map(|member| first.elements_to(body.accesses.get(member)?)).collect();
        let offsets = offsets.ok_or_else(|| scattered(self))?;
        let per_turn = first.stride / first.size();

        let element = first.place.basic_type();
        let lanes = 0..self.shape_for(members.len(), element)?.count();
        let place_of = |lane| self.owner(lane, members.len()).map(|(turn, member)| turn * per_turn + offsets[member]);
        let places: Vec<Option<i64>> = lanes.map(place_of).collect();
        let lowest = places.iter().flatten().copied().min().unwrap_or(0);
        let elements: Vec<_> = places.iter().map(|place| place.map(|place| (place - lowest) as usize)).collect();
        let span = elements.iter().flatten().max().map_or(0, |highest| highest + 1);
        Ok(Layout { first, elements, lowest, per_turn, span, shape: self.shape_with(span, element)? })
    }

    fn start(&mut self, layout: &Layout) -> Start {
        let first = layout.first;
        let index = self.start_of(&first.index, first.index_type());
        let to_lowest = layout.lowest * first.size() / Access::unit(first.place);
        let constant = self.constant_in(&first.index, 0).wrapping_add(to_lowest);
        Start { place: first.place, base: first.base, index: self.lanes.scalar_with(BinaryOp::Add, index, constant) }
    }

    /// The elements to touch, unless that is all. They are among those that have their bit in `bits`.
    fn access_mask(&mut self, members: &[Value], layout: &Layout, bits: i64) -> Built<Option<Value>> {
        let mut mask = None;
        if let Some(active) = self.group.active {
            if layout.per_turn < 0 || self.group.is_reversed {
                return Err("the addresses fall".into());
            }
            let unused = (self.group.turns as i64 * layout.per_turn) - layout.span as i64;
            let count = self.lanes.scalar_with(BinaryOp::Mul, active, layout.per_turn);
            let count = self.lanes.scalar_with(BinaryOp::Sub, count, unused);
            mask = Some(self.leading_lanes(layout.shape, count, bits)?);
        } else if bits != layout.shape.all_lanes() {
            mask = Some(self.lanes.table(layout.shape.integers(), |lane| -(bits >> lane & 1)));
        }
        let blocks: SmallVec<[Block; 4]> = members.iter().map(|member| self.body.accesses[member].block).collect();
        let Some(runs) = self.block_mask(&blocks)? else { return Ok(mask) };
        if !layout.is_in_order() {
            return Err(format!("`{}` has a condition, and skips elements", self.graph().describe(members[0])));
        }
        let runs = self.lanes.convert(runs, layout.shape.integers().lane)?;
        Ok(Some(mask.map_or(Ok(runs), |mask| self.lanes.binary(LaneOp::And, mask, runs))?))
    }

    /// Those of the first `count` lanes that have their bit in `bits`. The count is below 64.
    pub(super) fn leading_lanes(&mut self, shape: Shape, count: Value, bits: i64) -> Built {
        let one = self.lanes.number(Type::Long, 1);
        let next = self.lanes.scalar(BinaryOp::Shl, one, count);
        let leading = self.lanes.scalar_with(BinaryOp::Sub, next, 1);
        let chosen =
            if bits == shape.all_lanes() { leading } else { self.lanes.scalar_with(BinaryOp::And, leading, bits) };
        self.lanes.mask_from_bits(shape, chosen)
    }

    /// In lanes of the element's own type.
    pub fn load(&mut self, members: &[Value]) -> Built {
        let layout = self.layout(members)?;
        let key = (members.into(), layout.shape.lane);
        if let Some(&known) = self.packed.get(&key) {
            return Ok(known);
        }
        let reaches_next_turn = layout.per_turn * self.group.turns as i64 == layout.shape.count() as i64;
        let may_read_ahead = reaches_next_turn && !self.lanes.vectors.has_cheap_masks;
        self.report.reads_ahead |= may_read_ahead && layout.span < layout.shape.count();
        let read = if may_read_ahead { layout.shape } else { layout.shape.with_count(layout.span) };
        let mask = self.access_mask(members, &layout, read.all_lanes())?;
        let start = self.start(&layout);
        let loaded = self.lanes.load(layout.shape, start, mask)?;
        self.report.accesses.push(members.into());
        let picked = self.lanes.pick(loaded, &layout.elements)?;
        self.packed.insert(key, picked);
        Ok(picked)
    }

    /// No two members are to the same address, in any turns.
    pub fn store(&mut self, members: &[Value]) -> Built<()> {
        let layout = self.layout(members)?;
        let has_gaps = layout.bits() != layout.shape.all_lanes();
        if has_gaps && !self.lanes.vectors.has_cheap_masks {
            return Err(format!("`{}` skips elements", self.graph().describe(members[0])));
        }
        let stored: Vec<Value> = members.iter().filter_map(|member| self.body.accesses[member].stored).collect();
        let values = self.pack(&stored, layout.shape.lane)?;
        let lane_at = |element| layout.elements.iter().position(|&place| place == Some(element));
        let sources: Vec<_> = (0..layout.shape.count()).map(lane_at).collect();
        let spread = self.lanes.pick(values, &sources)?;
        let mask = self.access_mask(members, &layout, layout.bits())?;
        let start = self.start(&layout);
        self.report.accesses.push(members.into());
        self.lanes.store(spread, start, mask)
    }
}
