//! What a profiler must know of an address in compiled code: where it comes from, and whether the frame is made.

use cranelift_codegen::Context;
use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind, Register};
use rustc_hash::FxHashSet;

use super::lower::Lowered;
use super::machine::Assembled;
use crate::ir::Pos;

pub(crate) struct CodeMap {
    /// As they were before their calls were aimed.
    pub bytes: Vec<u8>,
    /// Each instruction's offset, in order. The exits to the interpreter have no position.
    instructions: Vec<(u32, Option<Pos>)>,
}

/// How much of its frame a method has made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FrameState {
    /// The return address is on top of the stack.
    Absent,
    /// It is below `rbp`'s old value.
    Begun,
    Whole,
}

impl CodeMap {
    pub(super) fn new(context: &Context, lowered: &Lowered, code: &Assembled) -> CodeMap {
        let place = |&(offset, origin): &(u32, u32)| {
            let site = super::site_before(context, origin).and_then(|site| lowered.sites.get(site as usize));
            (offset, site.and_then(|site| site.pos))
        };
        CodeMap { bytes: code.bytes.clone(), instructions: code.instructions.iter().map(place).collect() }
    }

    /// Of the instruction that holds this byte.
    pub fn position(&self, offset: u32) -> Option<Pos> {
        let begun = self.instructions.partition_point(|&(start, _)| start <= offset);
        self.instructions[..begun].last()?.1
    }

    /// Before the instruction at `offset` runs. Any path from there soon shows it, by a call, a return or a prologue.
    pub fn frame_state(&self, offset: u32) -> FrameState {
        let mut pending = vec![offset];
        let mut seen = FxHashSet::default();
        while let Some(offset) = pending.pop() {
            let Some(instruction) = self.first_from(offset).filter(|it| seen.insert(it.ip32())) else { continue };
            match (instruction.mnemonic(), instruction.op0_register()) {
                (Mnemonic::Ret, _) | (Mnemonic::Push, Register::RBP) => return FrameState::Absent,
                (Mnemonic::Mov, Register::RBP) => return FrameState::Begun,
                (Mnemonic::Call, _) | (Mnemonic::Pop, Register::RBP) => return FrameState::Whole,
                _ => {}
            }
            let is_near_jump = instruction.op0_kind() == OpKind::NearBranch64;
            if is_near_jump {
                pending.push(instruction.near_branch_target() as u32);
            }
            // What follows a jump through a table is one of its cases.
            if !is_near_jump || instruction.mnemonic() != Mnemonic::Jmp {
                pending.push(instruction.next_ip32());
            }
        }
        FrameState::Whole
    }

    /// It skips padding and tables.
    fn first_from(&self, offset: u32) -> Option<Instruction> {
        let earlier = self.instructions.partition_point(|&(start, _)| start < offset);
        let &(start, _) = self.instructions.get(earlier)?;
        Some(Decoder::with_ip(64, &self.bytes[start as usize..], start.into(), DecoderOptions::NONE).decode())
    }
}

#[cfg(test)]
mod tests {
    use iced_x86::code_asm::{CodeAssembler, eax, esi, rbp, rsp};

    use super::FrameState::{Absent, Begun, Whole};
    use super::*;

    #[test]
    fn a_frame_is_known_on_each_path() -> anyhow::Result<()> {
        let mut code = CodeAssembler::new(64)?;
        let [mut again, mut slow] = [(); 2].map(|()| code.create_label());
        code.set_label(&mut again)?;
        code.dec(esi)?;
        code.js(slow)?;
        code.jnz(again)?;
        code.ret()?;
        code.set_label(&mut slow)?;
        code.push(rbp)?;
        code.mov(rbp, rsp)?;
        code.call(again)?;
        code.inc(eax)?;
        code.mov(rsp, rbp)?;
        code.pop(rbp)?;
        code.ret()?;
        let bytes = code.assemble(0)?;
        let starts: Vec<u32> = Decoder::new(64, &bytes, DecoderOptions::NONE).iter().map(|it| it.ip32()).collect();
        let map = CodeMap { bytes, instructions: starts.iter().map(|&start| (start, None)).collect() };

        let states: Vec<FrameState> = starts.iter().map(|&start| map.frame_state(start)).collect();
        assert_eq!(states, [Absent, Absent, Absent, Absent, Absent, Begun, Whole, Whole, Whole, Whole, Absent]);
        Ok(())
    }
}
