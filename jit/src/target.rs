//! What the processor that will run the code can do, in words that fit any processor. The back end fills this in, and
//! the passes ask it.

use crease_classfile::BasicType;

use crate::ir::{Intrinsic, LaneOp, Type};

/// The default is a processor that has nothing optional.
#[derive(Clone, Copy, Default)]
pub(crate) struct Target {
    /// `None` if it has too few vector instructions to be of use.
    pub vectors: Option<Vectors>,
    /// Whether one instruction rounds a float up, down or to the nearest integer.
    pub has_rounding: bool,
    pub has_fused_multiply_add: bool,
    /// Whether one instruction gathers or scatters the bits under a mask.
    pub has_bit_moves: bool,
    pub has_half_floats: bool,
    /// Whether a jump is slow at certain addresses, so that padding pays.
    pub needs_jump_padding: bool,
    /// The orders that the processor keeps without a fence.
    pub free_orders: &'static [AccessOrder],
}

/// That other threads see an earlier access to memory before a later one. `StoreLoad` is a store, then a load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AccessOrder {
    LoadLoad,
    LoadStore,
    StoreLoad,
    StoreStore,
}

impl AccessOrder {
    /// What a full fence keeps.
    pub const ALL: &[Self] = &[Self::LoadLoad, Self::LoadStore, Self::StoreLoad, Self::StoreStore];
    /// What an acquire and a release keep between them.
    pub const ACQUIRE_RELEASE: &[Self] = &[Self::LoadLoad, Self::LoadStore, Self::StoreStore];
}

impl Target {
    /// Whether the back end can compute it without a call. Bit counts always qualify: they take a few instructions
    /// on a processor that lacks the single one.
    pub fn computes(&self, intrinsic: Intrinsic) -> bool {
        match intrinsic {
            Intrinsic::Floor | Intrinsic::Ceil | Intrinsic::Rint => self.has_rounding,
            Intrinsic::Fma => self.has_fused_multiply_add,
            Intrinsic::Compress | Intrinsic::Expand => self.has_bit_moves,
            Intrinsic::HalfToFloat | Intrinsic::FloatToHalf => self.has_half_floats,
            _ => true,
        }
    }

    /// Whether it takes an instruction to keep these orders.
    pub fn needs_fence(&self, orders: &[AccessOrder]) -> bool {
        orders.iter().any(|order| !self.free_orders.contains(order))
    }
}

/// The processor's vectors. Any of them can be loaded, stored, reinterpreted, and built from its halves or its lanes.
#[derive(Clone, Copy)]
pub(crate) struct Vectors {
    /// The size of the largest.
    pub bytes: usize,
    /// The size that is quickest for a loop, which may be less.
    pub loop_bytes: usize,
    /// Whether a mask adds next to nothing to the cost of a load, a store or a blend.
    pub has_cheap_masks: bool,
    pub instructions: &'static (dyn VectorInstructions + Sync),
}

impl Vectors {
    /// The size of the smallest vector register. A smaller vector takes up a part of one.
    pub const REGISTER_BYTES: usize = 16;
}

/// What the back end can emit, for vectors that are not too large.
pub(crate) trait VectorInstructions {
    fn has(&self, op: LaneOp, result: Type, operands: &[Type]) -> bool;
    /// Whether a load or a store of such lanes can have a mask.
    fn can_mask(&self, lane: BasicType) -> bool;
}
