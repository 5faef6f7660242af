//! Makes a method's frame only on the paths that use it. A leaf whose exits to the interpreter are its only calls
//! then has no prologue at all.

use iced_x86::{Code, Instruction, MemoryOperand, Mnemonic, OpKind, Register};

use super::liveness::{Set, bit, mentions};
use super::{Block, End, Function, Inst};

/// `push rbp` and `mov rbp, rsp`, then perhaps `sub rsp`, then the saving of registers.
struct Prologue {
    insts: Vec<Inst>,
    /// What has another meaning once the frame is there.
    registers: Set,
}

impl Prologue {
    fn of(entry: &Block) -> Option<Prologue> {
        let is_frame = matches!(&entry.insts[..], [push, set, ..] if push.x86.mnemonic() == Mnemonic::Push && set.x86.op0_register() == Register::RBP);
        let mut insts = entry.insts.get(..2).filter(|_| is_frame)?.to_vec();
        let mut registers = bit(Register::RSP) | bit(Register::RBP);
        for mut inst in entry.insts[2..].iter().copied() {
            let x86 = inst.x86;
            let is_saved = matches!(x86.op1_register(), Register::RBX | Register::R12 | Register::R13 | Register::R14);
            if x86.mnemonic() == Mnemonic::Sub && x86.op0_register() == Register::RSP {
                // The flags may be in use where the prologue goes.
                let top = MemoryOperand::with_base_displ(Register::RSP, -(x86.immediate(1) as i64));
                inst.change(Instruction::with2(Code::Lea_r64_m, Register::RSP, top).ok()?);
            } else if x86.op0_kind() == OpKind::Memory && x86.memory_base() == Register::RSP && is_saved {
                registers |= bit(x86.op1_register());
            } else {
                break;
            }
            insts.push(inst);
        }
        Some(Prologue { insts, registers })
    }

    /// A block's instructions without the epilogue, which mirrors the prologue, and the return.
    fn body<'a>(&self, block: &'a Block) -> &'a [Inst] {
        let length = block.insts.len().saturating_sub(self.insts.len() + 1);
        if returns(block) { &block.insts[..length] } else { &block.insts }
    }
}

fn returns(block: &Block) -> bool {
    block.insts.last().is_some_and(|last| last.x86.mnemonic() == Mnemonic::Ret)
}

/// Says whether it changed anything.
pub(super) fn delay(function: &mut Function) -> bool {
    let entry = function.order[0];
    let Some(prologue) = Prologue::of(&function.blocks[entry]) else { return false };
    let needs_frame = |index: usize| {
        let body = &prologue.body(&function.blocks[index])[if index == entry { prologue.insts.len() } else { 0 }..];
        body.iter().any(|inst| inst.is_call() || mentions(&inst.x86) & prologue.registers != 0)
    };
    let mut is_framed = vec![false; function.blocks.len()];
    let mut work: Vec<usize> = function.order.iter().copied().filter(|&index| needs_frame(index)).collect();
    while let Some(index) = work.pop() {
        if !std::mem::replace(&mut is_framed[index], true) {
            work.extend(function.blocks[index].end.successors());
        }
    }
    let frameless: Vec<usize> = function.order.iter().copied().filter(|&index| !is_framed[index]).collect();
    if !frameless.iter().any(|&index| returns(&function.blocks[index])) {
        return false;
    }
    let mut doors = vec![None; is_framed.len()];
    for &index in &frameless {
        let mut block = function.blocks[index].clone();
        if returns(&block) {
            block.insts.drain(prologue.body(&block).len()..block.insts.len() - 1);
        }
        for to in block.end.successors_mut().iter_mut().filter(|to| is_framed[**to]) {
            let is_cold = function.blocks[*to].is_cold;
            let door = Block { insts: prologue.insts.clone(), end: End::Jump(*to), end_origin: 0, is_cold };
            *to = *doors[*to].get_or_insert_with(|| {
                function.blocks.push(door);
                function.blocks.len() - 1
            });
        }
        function.blocks[index] = block;
    }
    function.blocks[entry].insts.drain(..prologue.insts.len());
    function.order = function.order.iter().flat_map(|&index| doors[index].into_iter().chain([index])).collect();
    true
}
