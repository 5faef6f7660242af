//! Aligns a long loop's stores on AVX2, where one that crosses a cache line takes twice as long.
//!
//! The first and the last group are computed whole, and only some of their lanes are stored. Together those make one
//! group, so the kernel ends where it would have. AVX2 masks only stores of four bytes and more.

use anyhow::Result;
use iced_x86::code_asm::*;

use super::Emitter;
use super::instructions::Active;
use crate::ir::kernel::Step;

/// Masked stores are slow, and pay only from this many groups on.
const FEWEST_GROUPS: usize = 64;
/// The table has so many bytes of ones, then of zeros, then of ones. A mask is a part of it.
const RUN: usize = 32;

/// The store whose stream is aligned, and the table of masks.
#[derive(Clone, Copy)]
pub(super) struct Edges {
    stream: usize,
    displacement: i32,
    masks: CodeLabel,
}

impl Emitter<'_> {
    /// Emits the table if the program only stores, and gives its size.
    pub(super) fn edge_masks(&mut self) -> Result<usize> {
        let mut effects = self.program.steps.iter().map(|&(step, _)| step).filter(|step| step.is_effect());
        let can_mask = |step| matches!(step, Step::Store(stream, ..) if self.program.streams[stream].size() >= 4);
        let is_possible = !self.asm.has_avx512 && effects.clone().all(can_mask);
        let Some(Step::Store(stream, displacement, _)) = effects.next().filter(|_| is_possible) else { return Ok(0) };
        let mut masks = self.asm.code.create_label();
        self.asm.code.set_label(&mut masks)?;
        self.asm.code.db(&[[0xff; RUN], [0; RUN], [0xff; RUN]].concat())?;
        self.edges = Some(Edges { stream, displacement, masks });
        Ok(3 * RUN)
    }

    /// All the whole groups, with both edges if they are many. The caller puts `done` straight after them.
    pub(super) fn groups_between_edges(&mut self, edges: Edges, done: CodeLabel) -> Result<()> {
        let lanes = self.kernel.lanes as i32;
        let element_size = self.program.streams[edges.stream].size();
        let first_element = self.element(edges.stream, edges.displacement);
        let code = &mut self.asm.code;
        let mut middle = code.create_label();
        let mut last_edge = code.create_label();
        code.xor(eax, eax)?;
        code.lea(rcx, ptr(rsi + FEWEST_GROUPS as i32 * lanes))?;
        code.cmp(rcx, rdx)?;
        code.jg(middle)?;
        code.lea(rcx, first_element)?;
        code.neg(ecx)?;
        code.shr(ecx, element_size.ilog2())?;
        code.and(ecx, lanes - 1)?;
        code.je(middle)?;
        code.sub(rdx, rsi)?;
        code.and(rdx, -lanes)?;
        code.add(rdx, rsi)?;
        code.neg(rcx)?;
        code.lea(rax, ptr(edges.masks))?;
        code.add(rax, RUN as i32)?;
        self.group(Active::Edge)?;
        self.asm.code.sub(rsi, rcx)?;

        self.asm.code.set_label(&mut middle)?;
        self.whole_groups(last_edge)?;

        let code = &mut self.asm.code;
        code.set_label(&mut last_edge)?;
        code.test(rax, rax)?;
        code.je(done)?;
        code.add(rax, RUN as i32)?;
        code.lea(rcx, ptr(rdx - lanes))?;
        code.sub(rcx, rsi)?;
        code.add(rsi, rcx)?;
        self.group(Active::Edge)?;
        Ok(self.asm.code.mov(rsi, rdx)?)
    }
}
