//! What the processor that will run the code can do, in words that fit any processor. The back end fills this in, and
//! the passes ask it.

use crease_classfile::BasicType;

use crate::ir::Intrinsic;
use crate::ir::kernel::{Kernel, LaneOp, Program, Step};

/// The default is a processor that has nothing optional.
#[derive(Clone, Copy, Default)]
pub(crate) struct Target {
    /// `None` if loops cannot be vectorised.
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

/// The vectors that kernels use. Any vectors can be compared, and a store can narrow ints to bytes, shorts or chars.
#[derive(Clone, Copy)]
pub(crate) struct Vectors {
    /// The size of a whole vector.
    pub bytes: usize,
    /// The size of the smallest part of one that instructions work on.
    pub min_bytes: usize,
    /// Whether loads, stores and moves can be limited to some of the lanes.
    pub has_masks: bool,
    /// Whether it counts the set bits, and the leading zeros, of ints and longs.
    pub has_bit_counts: bool,
    /// How many registers there are for a kernel's values.
    pub registers: usize,
    /// How many arrays a kernel can walk along.
    pub streams: usize,
    /// Each other operator, with the types of lane that it exists for.
    pub operators: &'static [(LaneOp, &'static [BasicType])],
    /// Each pair of an array's element and a wider lane that a load can extend it to.
    pub widening_loads: &'static [(BasicType, BasicType)],
    /// Each pair of a source and a result for which an instruction converts as Java does.
    pub conversions: &'static [(BasicType, BasicType)],
}

impl Vectors {
    pub fn has_operator(&self, op: LaneOp, ty: BasicType) -> bool {
        match op {
            LaneOp::BitCount | LaneOp::LeadingZeros => {
                self.has_bit_counts && matches!(ty, BasicType::Int | BasicType::Long)
            }
            _ => self.operators.iter().any(|&(known, types)| known == op && types.contains(&ty)),
        }
    }

    /// Makes a kernel of `program`, or says why these vectors cannot run it.
    pub fn fit(&self, program: Program) -> Result<Kernel, String> {
        let lane_sizes = program.steps.iter().map(|&(_, ty)| ty.size());
        let widest = lane_sizes.clone().max().unwrap_or(1);
        let narrowest = lane_sizes.min().unwrap_or(1);
        let lanes = self.bytes / widest;
        if narrowest * lanes < self.min_bytes {
            return Err(format!("it mixes sizes that {} bits are too few for", self.min_bytes * 8));
        }
        if program.streams.len() > self.streams {
            return Err(format!("it walks along {} arrays, limit {}", program.streams.len(), self.streams));
        }
        let with_registers = |program: Program| Some((program.assign_registers(self.registers)?, program));
        let fitted = with_registers(program.with_hoisting()).or_else(|| with_registers(program));
        let (registers, program) = fitted.ok_or("it needs too many vector registers")?;
        for &(step, ty) in &program.steps {
            self.check(&program, step, ty)?;
        }
        let has_masks = self.has_masks && !program.needs_whole_groups();
        Ok(Kernel { program, lanes, has_masks, registers })
    }

    fn check(&self, program: &Program, step: Step, ty: BasicType) -> Result<(), String> {
        let name = |it: &dyn std::fmt::Debug| format!("{it:?}").to_lowercase();
        let no_conversion = |from| format!("no instruction converts {} to {} as Java does", name(&from), name(&ty));
        match step {
            Step::Unary(op, _) | Step::Binary(op, ..) if !self.has_operator(op, ty) => {
                Err(format!("no instruction does {} on lanes of {}", name(&op), name(&ty)))
            }
            Step::Shift(op, ..) if !self.has_operator(op, if ty.size() < 4 { BasicType::Int } else { ty }) => {
                Err(format!("no instruction does {} on lanes of {}", name(&op), name(&ty)))
            }
            Step::Convert(source) if !self.conversions.contains(&(program.type_of(source), ty)) => {
                Err(no_conversion(program.type_of(source)))
            }
            Step::Load(stream, _) => {
                let element = program.streams[stream];
                let is_legal = element.size() == ty.size() || self.widening_loads.contains(&(element, ty));
                if is_legal { Ok(()) } else { Err(no_conversion(element)) }
            }
            _ => Ok(()),
        }
    }
}
