//! Drops the stores that made Cranelift compute a blackhole's value. The value stays, in its register:
//!
//! ```text
//! imul eax, esi               imul eax, esi
//! mov [r15+0x70], eax
//! ```
//!
//! This is what a blackhole means, so it is no optimisation and cannot be switched off.

use iced_x86::{Instruction, Mnemonic, OpKind, Register};

use super::liveness::{self, Set, bit};
use super::{Function, Input};

const THREAD: Register = Register::R15;

pub(super) fn drop_stores(function: &mut Function, input: &Input) {
    for block in &mut function.blocks {
        let may_have_one = block.insts.iter().any(|inst| is_store_at(&inst.x86, input.blackhole_offset));
        if !may_have_one {
            continue;
        }
        // Unless the peephole step has run, each store goes through a copy of the thread's register.
        let mut holds_thread = bit(THREAD);
        let mut kept = Vec::with_capacity(block.insts.len());
        for inst in &block.insts {
            let is_in_thread = holds_thread & bit(inst.x86.memory_base()) != 0;
            // Compiled code stores nothing else in this word.
            if !(is_in_thread && is_store_at(&inst.x86, input.blackhole_offset)) {
                holds_thread = holders_after(&inst.x86, holds_thread);
                kept.push(*inst);
            }
        }
        block.insts = kept;
    }
}

fn is_store_at(x86: &Instruction, offset: u32) -> bool {
    x86.op0_kind() == OpKind::Memory
        && x86.memory_displacement32() == offset
        && x86.memory_index() == Register::None
        && x86.mnemonic() != Mnemonic::Cmp
}

/// The registers that surely hold the thread after `x86`, given those before it.
fn holders_after(x86: &Instruction, before: Set) -> Set {
    let copies = match x86.mnemonic() {
        Mnemonic::Call => 0,
        Mnemonic::Mov if x86.op1_register() == THREAD => before | liveness::kills(x86),
        _ => before & !liveness::operands(x86) & !liveness::kills(x86),
    };
    copies | bit(THREAD)
}
