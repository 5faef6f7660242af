//! A last pass over Cranelift's machine code, for what Cranelift has no way to express: memory operands in compares,
//! wide vectors, null checks by page fault, methods without a frame, short jumps and aligned loops.
//!
//! The code is decoded into blocks, changed, and laid out again. No register is reassigned and no stack slot moves,
//! so the stack maps stay right. All that the pass knows of the VM is in its [`Input`].

mod blackholes;
mod decode;
mod frames;
mod jump_padding;
mod layout;
mod liveness;
mod null_checks;
mod peephole;
mod stand_ins;
#[cfg(test)]
mod tests;
mod vectors;

use std::ops::Range;

use anyhow::Result;
use iced_x86::{Instruction, Mnemonic};

use super::vector::Template;
pub(super) use layout::Assembled;
pub(super) use stand_ins::StandIn;

/// What the lowering knows of the code at one of Cranelift's offsets.
#[derive(Clone, Copy, Default)]
pub(super) struct Note {
    pub is_cold: bool,
    /// A guard against null, which is expected never to fail.
    pub is_null_guard: bool,
    /// For a call, how many arguments it takes.
    pub arguments: Option<u8>,
    /// A call that keeps every register, as far as Cranelift knows them.
    pub keeps_registers: bool,
    pub stand_in: Option<StandIn>,
    /// For a carrier, an index into [`Input::templates`].
    pub template: Option<u32>,
}

pub(super) struct Input<'a> {
    pub bytes: &'a [u8],
    /// Sorted. A jump table ends with the range that it is in.
    pub notes: Vec<(Range<u32>, Note)>,
    pub templates: &'a [Template],
    pub returns_value: bool,
    /// The word of the thread that a blackhole's value is stored in.
    pub blackhole_offset: u32,
    /// An access below this address faults.
    pub unmapped_bytes: u32,
}

impl Input<'_> {
    fn noted_range(&self, offset: u32) -> Option<&(Range<u32>, Note)> {
        let earlier = self.notes.partition_point(|(range, _)| range.end <= offset);
        self.notes.get(earlier).filter(|(range, _)| range.contains(&offset))
    }

    fn note(&self, offset: u32) -> Note {
        self.noted_range(offset).map_or(Note::default(), |&(_, note)| note)
    }
}

/// The steps that can be switched off.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Steps {
    pub peephole: bool,
    pub null_checks: bool,
    pub frames: bool,
    pub layout: bool,
    pub jump_padding: bool,
}

/// Runs the `enabled` steps. Also returns those of them that changed the code.
pub(super) fn finish(input: &Input, enabled: Steps) -> Result<(Assembled, Steps)> {
    let mut function = decode::decode(input)?;
    stand_ins::replace(&mut function, input)?;
    vectors::widen(&mut function, input)?;
    let peephole = enabled.peephole && peephole::run(&mut function, input);
    // After the peephole step, which must take a blackhole's value to be used.
    blackholes::drop_stores(&mut function, input);
    let is_rearranged = enabled.layout && layout::arrange(&mut function);
    let null_checks = enabled.null_checks && null_checks::make_implicit(&mut function, input);
    let frames = enabled.frames && frames::delay(&mut function);
    let code = layout::assemble(&function, input, enabled)?;
    let layout = is_rearranged || code.has_aligned_loop;
    let fired = Steps { peephole, null_checks, frames, layout, jump_padding: code.has_padded_jump };
    Ok((code, fired))
}

#[derive(Clone, Copy)]
struct Inst {
    /// Its `ip` is Cranelift's offset.
    x86: Instruction,
    /// Whether Cranelift's bytes no longer encode it.
    is_changed: bool,
}

impl Inst {
    /// Its offset in Cranelift's code.
    fn origin(&self) -> u32 {
        self.x86.ip32()
    }

    fn is_call(&self) -> bool {
        self.x86.mnemonic() == Mnemonic::Call
    }

    fn change(&mut self, mut x86: Instruction) {
        x86.set_len(self.x86.len());
        x86.set_ip(self.x86.ip());
        *self = Inst { x86, is_changed: true };
    }
}

/// The low four bits of a conditional jump's opcode.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Condition(u8);

impl Condition {
    const EQUAL: Condition = Condition(4);
    const NOT_EQUAL: Condition = Condition::EQUAL.negated();

    const fn negated(self) -> Condition {
        Condition(self.0 ^ 1)
    }
}

/// An index into [`Function::blocks`].
type BlockId = usize;

const ENTRY: BlockId = 0;

/// Where control goes at the end of a block.
#[derive(Clone)]
enum End {
    Jump(BlockId),
    /// To the first block if the condition holds, and else to the second.
    Branch(Condition, [BlockId; 2]),
    /// To the first block if the last instruction faults, and else to the second.
    Fault([BlockId; 2]),
    /// The last instruction jumps through a table, which was at this offset.
    Table(u32, Vec<BlockId>),
    /// The last instruction returns or traps.
    Stop,
}

impl End {
    fn successors(&self) -> &[BlockId] {
        match self {
            End::Jump(target) => std::slice::from_ref(target),
            End::Branch(_, targets) | End::Fault(targets) => targets,
            End::Table(_, targets) => targets,
            End::Stop => &[],
        }
    }

    fn successors_mut(&mut self) -> &mut [BlockId] {
        match self {
            End::Jump(target) => std::slice::from_mut(target),
            End::Branch(_, targets) | End::Fault(targets) => targets,
            End::Table(_, targets) => targets,
            End::Stop => &mut [],
        }
    }
}

#[derive(Clone)]
struct Block {
    insts: Vec<Inst>,
    end: End,
    /// Cranelift's offset of the jump that ends it.
    end_origin: u32,
    is_cold: bool,
}

/// An instruction addresses [`Function::constants`] as if they were at this offset in Cranelift's code.
const VECTOR_CONSTANTS: u32 = 1 << 30;

#[derive(Default)]
struct Function {
    /// In Cranelift's order, and then those that a step has added.
    blocks: Vec<Block>,
    /// The blocks to lay out, the entry first.
    order: Vec<BlockId>,
    /// Those of wide vectors.
    constants: Vec<u8>,
    /// How many bytes have been added to the frame, above Cranelift's slots.
    frame_growth: u32,
}

impl Function {
    /// The caller counts as one of the entry's.
    fn predecessor_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.blocks.len()];
        counts[ENTRY] = 1;
        for &block in &self.order {
            for &successor in self.blocks[block].end.successors() {
                counts[successor] += 1;
            }
        }
        counts
    }

    /// For each block, whether it is one of `starts`, or a path leads to it from one.
    fn reachable_from(&self, starts: Vec<BlockId>) -> Vec<bool> {
        let mut is_reached = vec![false; self.blocks.len()];
        let mut pending = starts;
        while let Some(block) = pending.pop() {
            if !is_reached[block] {
                is_reached[block] = true;
                pending.extend(self.blocks[block].end.successors());
            }
        }
        is_reached
    }
}
