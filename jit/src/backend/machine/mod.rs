//! A last pass over Cranelift's machine code, for what Cranelift has no way to express: memory operands in compares,
//! null checks by page fault, methods without a frame, short jumps and aligned loops.
//!
//! The code is decoded into blocks, changed, and laid out again. No register is reassigned and no stack slot moves,
//! so the stack maps stay right.

mod decode;
mod frames;
mod jump_padding;
mod layout;
mod liveness;
mod null_checks;
mod peephole;

use std::ops::Range;

use anyhow::Result;
use iced_x86::{Instruction, Mnemonic};

pub(super) use layout::Assembled;

/// What the lowering knows of the code at one of Cranelift's offsets.
#[derive(Clone, Copy, Default)]
pub(super) struct Note {
    pub is_cold: bool,
    /// A guard against null, which is expected never to fail.
    pub is_null_guard: bool,
    /// For a call, how many arguments it takes.
    pub arguments: Option<u8>,
}

pub(super) struct Input<'a> {
    pub bytes: &'a [u8],
    /// Sorted. A jump table ends with the range that it is in.
    pub notes: Vec<(Range<u32>, Note)>,
    pub returns_value: bool,
    /// The word of the thread that a blackhole's value is stored in.
    pub blackhole_offset: u32,
    /// An access below this address faults.
    pub unmapped_bytes: u32,
}

impl Input<'_> {
    fn noted(&self, offset: u32) -> Option<&(Range<u32>, Note)> {
        self.notes
            .get(self.notes.partition_point(|entry| entry.0.end <= offset))
            .filter(|entry| entry.0.start <= offset)
    }
}

/// The steps that can be switched off.
#[derive(Clone, Copy)]
pub(crate) struct Steps {
    pub peephole: bool,
    pub null_checks: bool,
    pub frames: bool,
    pub layout: bool,
    pub jump_padding: bool,
}

#[derive(Clone, Copy)]
struct Inst {
    /// Its `ip` is Cranelift's offset.
    x86: Instruction,
    /// Whether Cranelift's bytes no longer encode it.
    is_changed: bool,
}

impl Inst {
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

/// The low four bits of a conditional jump's opcode. The lowest negates it.
type Condition = u8;
const IF_EQUAL: Condition = 4;

#[derive(Clone)]
enum End {
    Jump(usize),
    /// To the first block if the condition holds.
    Branch(Condition, [usize; 2]),
    /// To the first block if the last instruction faults.
    Fault([usize; 2]),
    /// The last instruction jumps through a table, which was at this offset.
    Table(u32, Vec<usize>),
    /// The last instruction returns or traps.
    Stop,
}

impl End {
    fn successors(&self) -> &[usize] {
        match self {
            End::Jump(target) => std::slice::from_ref(target),
            End::Branch(_, targets) | End::Fault(targets) => targets,
            End::Table(_, targets) => targets,
            End::Stop => &[],
        }
    }

    fn successors_mut(&mut self) -> &mut [usize] {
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

struct Function {
    blocks: Vec<Block>,
    /// The blocks to lay out, the entry first.
    order: Vec<usize>,
}

impl Function {
    fn predecessor_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.blocks.len()];
        counts[self.order[0]] = 1;
        self.order.iter().flat_map(|&block| self.blocks[block].end.successors()).for_each(|&to| counts[to] += 1);
        counts
    }
}

/// Also gives those of the `steps` that changed the code.
pub(super) fn finish(input: &Input, steps: Steps) -> Result<(Assembled, Steps)> {
    let mut function = decode::decode(input)?;
    let peephole = steps.peephole && peephole::run(&mut function, input);
    let is_rearranged = steps.layout && layout::arrange(&mut function);
    if steps.null_checks {
        null_checks::make_implicit(&mut function, input);
    }
    let frames = steps.frames && frames::delay(&mut function);
    let code = layout::assemble(&function, input, steps)?;
    let effective = Steps {
        peephole,
        null_checks: !code.faults.is_empty(),
        frames,
        layout: is_rearranged || code.has_aligned_loop,
        jump_padding: code.has_padded_jump,
    };
    Ok((code, effective))
}
