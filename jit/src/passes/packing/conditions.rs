//! Packs tests and branches as masks. Both arms of a branch are computed, and a blend chooses between their results.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;
use smallvec::SmallVec;

use super::{Bundle, CARRIED, Entry, Packer};
use crate::ir::{Block, Cond, LaneOp, Test, Type, Value};
use crate::passes::lanes::{Built, Emit};

type Blocks = SmallVec<[Block; 4]>;

const UNLIKE: &str = "the statements that belong together have different conditions";

impl<E: Emit> Packer<'_, E> {
    /// The lanes in which `cond` holds of the members' first two operands.
    pub fn test(&mut self, cond: Cond, members: &[Value]) -> Built {
        let left = self.operands(members, 0);
        let right = self.operands(members, 1);
        let ty = self.graph()[left[0]].ty;
        let is_alike = left.iter().all(|&operand| self.graph()[operand].ty == ty);
        if !is_alike || matches!(ty, Type::Ref | Type::Class | Type::Vector(_)) {
            return self.unsupported(members[0]);
        }
        let both = [&left[..], &right[..]].concat();
        let least = self.source_size(&both);
        let exact = self.exact_lanes(&both, least);
        // Ints that fit unsigned lanes are not negative, so their order is the unsigned one.
        let test = if exact.is_unsigned && cond.test == Test::Less { Test::Below } else { cond.test };
        let left = self.pack(&left, exact.lane)?;
        let right = self.pack(&right, exact.lane)?;
        self.lanes.compare(Cond { test, ..cond }, left, right)
    }

    /// `cond ? set : clear`, by the members' first two operands.
    pub fn choose(&mut self, cond: Cond, members: &[Value], set: Value, clear: Value) -> Built {
        let mask = self.test(cond.test.holds(), members)?;
        if cond.negated { self.lanes.blend(mask, clear, set) } else { self.lanes.blend(mask, set, clear) }
    }

    /// The lanes in which each member's block runs, unless that is all.
    pub fn block_mask(&mut self, blocks: &[Block]) -> Built<Option<Value>> {
        let body = self.body;
        if blocks.iter().all(|block| !body.entries.contains_key(block)) {
            return Ok(None);
        }
        if let Some(&known) = self.block_masks.get(blocks) {
            return Ok(Some(known));
        }
        let entries: Vec<&[Entry]> =
            blocks.iter().map(|block| body.entries.get(block).map_or(&[][..], Vec::as_slice)).collect();
        if entries.iter().any(|others| others.len() != entries[0].len()) {
            return Err(UNLIKE.into());
        }
        let mut mask = None;
        for index in 0..entries[0].len() {
            let edges: Vec<Entry> = entries.iter().map(|entries| entries[index]).collect();
            let Some(taken) = self.edge_mask(&edges)? else { return Ok(None) };
            mask = Some(mask.map_or(Ok(taken), |mask| self.lanes.join_masks(LaneOp::Or, mask, taken))?);
        }
        self.block_masks.extend(mask.map(|mask| (blocks.into(), mask)));
        Ok(mask)
    }

    fn edge_mask(&mut self, edges: &[Entry]) -> Built<Option<Value>> {
        let cond_of = |edge: &Entry| edge.test.map(|(cond, _)| cond);
        if edges.iter().any(|edge| cond_of(edge) != cond_of(&edges[0])) {
            return Err(UNLIKE.into());
        }
        let sources: Blocks = edges.iter().map(|edge| edge.from).collect();
        let Some(cond) = cond_of(&edges[0]) else { return self.block_mask(&sources) };
        let branches: Bundle = edges.iter().filter_map(|edge| edge.test).map(|(_, branch)| branch).collect();
        self.test_in(cond, &branches, &sources).map(Some)
    }

    /// As [`Packer::test`], in just the lanes in which these blocks run.
    pub fn test_in(&mut self, cond: Cond, members: &[Value], blocks: &[Block]) -> Built {
        let holds = self.test(cond, members)?;
        match self.block_mask(blocks)? {
            Some(runs) => self.lanes.join_masks(LaneOp::And, holds, runs),
            None => Ok(holds),
        }
    }

    /// The lanes of the turns that are to be done, for a bundle of so many members, unless that is all.
    pub fn active_mask(&mut self, members: usize, lane: BasicType) -> Built<Option<Value>> {
        let Some(active) = self.group.active else { return Ok(None) };
        let shape = self.shape_for(members, lane)?;
        let count = self.lanes.scalar_with(BinaryOp::Mul, active, members as i64);
        self.leading_lanes(shape, count, shape.all_lanes()).map(Some)
    }

    /// Parameters of blocks in which paths meet. `pack` gives the vector of what one path brings.
    pub fn merge(&mut self, params: &[Value], mut pack: impl FnMut(&mut Self, &[Value]) -> Built) -> Built {
        let body = self.body;
        let paths: Option<Vec<_>> = params.iter().map(|param| body.merges.get(param)).collect();
        let paths = paths.ok_or(CARRIED)?;
        if paths.iter().any(|others| others.len() != paths[0].len()) {
            return Err(UNLIKE.into());
        }
        let mut merged = None;
        for index in (0..paths[0].len()).rev() {
            let (sources, values): (Blocks, Bundle) = paths.iter().map(|paths| paths[index]).unzip();
            let brought = pack(self, &values)?;
            merged = Some(match merged {
                Some(others) if let Some(taken) = self.block_mask(&sources)? => {
                    self.lanes.blend(taken, brought, others)?
                }
                _ => brought,
            });
        }
        merged.ok_or_else(|| CARRIED.into())
    }
}
