//! Assembles vector kernels for AVX2 and AVX-512, since Cranelift's vectors stop at 128 bits. A kernel is a leaf
//! function with no safepoint:
//!
//! ```text
//!         tables of constants
//! entry:  load the streams' addresses, the inputs and the constants
//!         a masked group that aligns the stores
//! again:  four whole groups, if they are small; repeat while four more fit
//!         a whole group; repeat while another fits
//!         a masked group for what is left
//! done:   fold each accumulator into its slot; return the counter
//! exit:   move the counter to the lane that ends the loop; go to done
//! ```
//!
//! This file makes that outline, `steps` makes a group, and `instructions` chooses each instruction.

mod edges;
mod instructions;
mod legal;
mod narrowing;
mod registers;
mod steps;
#[cfg(test)]
mod tests;

use anyhow::Result;
use crease_classfile::BasicType;
use iced_x86::code_asm::*;
use iced_x86::{BlockEncoder, BlockEncoderOptions, Code, Instruction, InstructionBlock, Register};
use rustc_hash::FxHashMap;

use crate::ir::kernel::{Kernel, LaneOp, Program, Step, StepId, is_float};
use crate::target::Vectors;
use instructions::{Active, Assembler, Shape};
pub(super) use legal::{AVX2, AVX2_128, AVX512};
use registers::{FIRST_SAVED_STREAM, LANE_NUMBERS, SCRATCH, STREAMS, XMM};

/// Aligning is worth an extra group from this many groups on.
const ALIGNED_GROUPS: usize = 4;
/// A small group takes less time than the jump back, so several share one.
const GROUPS_TOGETHER: i32 = 4;
const MAX_REPEATED_STEPS: usize = 24;
/// Where the encoder takes the code to be. Labels are small numbers, so no address is one.
const ORIGIN: u64 = 0x10000;

/// A kernel's machine code, which runs at any address.
pub(super) struct KernelCode {
    pub bytes: Vec<u8>,
    /// The offset of the first instruction. Constants come before it.
    pub entry: usize,
}

struct Emitter<'a> {
    kernel: &'a Kernel,
    program: &'a Program,
    asm: Assembler,
    /// The table of constants of each step that has one.
    tables: FxHashMap<StepId, CodeLabel>,
    /// Where a [`Step::Exit`] goes.
    early_exit: CodeLabel,
    edges: Option<edges::Edges>,
}

/// `kernel` must have been fitted to `vectors`.
pub(super) fn assemble(kernel: &Kernel, vectors: &Vectors) -> Result<KernelCode> {
    let mut asm = Assembler::new(vectors.has_masks)?;
    let early_exit = asm.code.create_label();
    let mut emitter =
        Emitter { kernel, program: &kernel.program, asm, tables: FxHashMap::default(), early_exit, edges: None };
    let entry = emitter.tables()? + emitter.edge_masks()?;
    emitter.function()?;

    let mut instructions = emitter.asm.code.take_instructions();
    instructions.iter_mut().for_each(use_general_form);
    let block = InstructionBlock::new(&instructions, ORIGIN);
    let bytes = BlockEncoder::encode(64, block, BlockEncoderOptions::NONE)?.code_buffer;
    Ok(KernelCode { bytes, entry })
}

/// Undoes the assembler's choice of a form that is one byte shorter. Nothing aligns a kernel's loop, so a saved byte
/// moves it within its cache line, which may as well slow it down.
fn use_general_form(instruction: &mut Instruction) {
    if instruction.memory_base().is_gpr64() {
        instruction.set_memory_displ_size(1);
    }
    match instruction.code() {
        Code::Shr_rm32_1 => instruction.set_code(Code::Shr_rm32_imm8),
        Code::VEX_Vmovq_xmmm64_xmm => instruction.set_code(Code::VEX_Vmovq_rm64_xmm),
        _ => {}
    }
}

fn slot(index: usize) -> AsmMemoryOperand {
    ptr(rdi + 8 * index as i32)
}

impl Emitter<'_> {
    fn shape(&self, lane: BasicType) -> Shape {
        Shape { lane, count: self.kernel.lanes }
    }

    fn function(&mut self) -> Result<()> {
        let streams = &STREAMS[..self.program.streams.len()];
        let saved = streams.get(FIRST_SAVED_STREAM..).unwrap_or_default();
        let mut done = self.asm.code.create_label();

        for &register in saved {
            self.asm.code.push(register)?;
        }
        self.asm.code.movsxd(rsi, esi)?;
        self.asm.code.movsxd(rdx, edx)?;
        for (index, &register) in streams.iter().enumerate() {
            self.asm.code.mov(register, slot(index))?;
        }
        self.set_up_steps()?;

        if self.kernel.has_masks {
            let mut last_group = self.asm.code.create_label();
            self.aligning_group()?;
            self.whole_groups(last_group)?;
            self.asm.code.set_label(&mut last_group)?;
            self.asm.code.mov(rcx, rdx)?;
            self.asm.code.sub(rcx, rsi)?;
            self.partial_group(done)?;
        } else if let Some(edges) = self.edges {
            self.groups_between_edges(edges, done)?;
        } else {
            self.whole_groups(done)?;
        }

        self.asm.code.set_label(&mut done)?;
        self.totals()?;
        self.asm.code.mov(eax, esi)?;
        self.asm.code.vzeroupper()?;
        for &register in saved.iter().rev() {
            self.asm.code.pop(register)?;
        }
        self.asm.code.ret()?;

        self.asm.code.set_label(&mut self.early_exit)?;
        self.skip_to_exit()?;
        Ok(self.asm.code.jmp(done)?)
    }

    /// The main loops. The caller puts `after` straight after them.
    fn whole_groups(&mut self, after: CodeLabel) -> Result<()> {
        if self.program.steps.len() <= MAX_REPEATED_STEPS {
            let mut singly = self.asm.code.create_label();
            self.rounds_of(GROUPS_TOGETHER, singly)?;
            self.asm.code.set_label(&mut singly)?;
        }
        self.rounds_of(1, after)
    }

    /// A loop that does so many groups at once, while they fit.
    fn rounds_of(&mut self, groups: i32, after: CodeLabel) -> Result<()> {
        let lanes = self.kernel.lanes as i32;
        let mut again = self.asm.code.create_label();
        let last_start = rcx;
        self.asm.code.lea(last_start, ptr(rdx - groups * lanes))?;
        self.asm.code.cmp(rsi, last_start)?;
        self.asm.code.jg(after)?;
        self.asm.code.set_label(&mut again)?;
        for _ in 0..groups {
            self.group(Active::All)?;
            self.asm.code.add(rsi, lanes)?;
        }
        self.asm.code.cmp(rsi, last_start)?;
        Ok(self.asm.code.jle(again)?)
    }

    /// Does the iterations that bring one stream to a whole vector: the first that is stored to, or else the first.
    fn aligning_group(&mut self) -> Result<()> {
        let mut steps = self.program.steps.iter().map(|&(step, _)| step);
        let first_store = steps.clone().find(|step| matches!(step, Step::Store(..)));
        let (stream, displacement) = match first_store {
            Some(Step::Store(stream, displacement, _)) => (stream, displacement),
            // A search mostly ends too soon to gain.
            _ if steps.any(|step| matches!(step, Step::Exit(_))) => return Ok(()),
            _ => (0, 0),
        };
        let element_size = self.program.streams[stream].size();
        let first_element = self.element(stream, displacement);
        let lanes = self.kernel.lanes;

        let code = &mut self.asm.code;
        let mut aligned = code.create_label();
        code.lea(rcx, ptr(rsi + (ALIGNED_GROUPS * lanes) as i32))?;
        code.cmp(rcx, rdx)?;
        code.jg(aligned)?;
        code.lea(rcx, first_element)?;
        code.neg(ecx)?;
        code.shr(ecx, element_size.ilog2())?;
        code.and(ecx, lanes as i32 - 1)?;
        self.partial_group(aligned)?;
        Ok(self.asm.code.set_label(&mut aligned)?)
    }

    /// Does as many iterations as `rcx` says. If the flags say that it is 0, it jumps to `after`.
    fn partial_group(&mut self, after: CodeLabel) -> Result<()> {
        let code = &mut self.asm.code;
        code.je(after)?;
        // `mov` would spend eight bytes on the constant.
        code.add_instruction(Instruction::with2(Code::Mov_rm64_imm32, Register::RAX, -1)?)?;
        code.bzhi(rax, rax, rcx)?;
        code.kmovq(k1, rax)?;
        self.group(Active::Masked)?;
        Ok(self.asm.code.add(rsi, rcx)?)
    }

    /// A plain search has nothing to do for the lanes before its exit, so it passes them.
    fn skip_to_exit(&mut self) -> Result<()> {
        let effects: Vec<_> = self.program.steps.iter().filter(|(step, _)| step.is_effect()).collect();
        let [(Step::Exit(_), ty)] = effects[..] else { return Ok(()) };
        let code = &mut self.asm.code;
        if self.asm.has_avx512 {
            code.kmovq(rax, k2)?;
            code.tzcnt(rax, rax)?;
        } else {
            code.tzcnt(rax, rax)?;
            code.shr(eax, ty.size().ilog2())?;
        }
        Ok(code.add(rsi, rax)?)
    }

    /// Folds each accumulator in half until one lane is left, and puts that in the next slot.
    fn totals(&mut self) -> Result<()> {
        let mut next_slot = 0;
        for (&(step, ty), &accumulator) in self.program.steps.iter().zip(&self.kernel.registers) {
            let op = match step {
                Step::Accumulator(op) => op,
                Step::Seeded(_) => LaneOp::Add,
                _ => continue,
            };
            let mut shape = self.shape(ty);
            while shape.count > 1 {
                self.asm.upper_half(shape, SCRATCH, accumulator)?;
                shape.count /= 2;
                if is_float(ty) {
                    self.asm.binary(LaneOp::Min, shape, LANE_NUMBERS, accumulator, SCRATCH)?;
                    self.asm.binary(LaneOp::Min, shape, accumulator, SCRATCH, accumulator)?;
                    self.asm.binary(LaneOp::Or, shape, accumulator, accumulator, LANE_NUMBERS)?;
                } else {
                    self.asm.binary(op, shape, accumulator, accumulator, SCRATCH)?;
                }
            }
            self.asm.code.vex().vmovq(rax, XMM[accumulator])?;
            if is_float(ty) && op == LaneOp::Max {
                self.asm.code.btc(rax, ty.size() as i32 * 8 - 1)?;
            }
            self.asm.code.mov(slot(next_slot), rax)?;
            next_slot += 1;
        }
        Ok(())
    }
}
