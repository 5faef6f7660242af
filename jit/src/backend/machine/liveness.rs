//! Which general registers may still be read. It errs toward saying that they may.

use iced_x86::{Instruction, Mnemonic, OpKind, Register};

use super::{Block, Function, Input, Inst};

/// A bit for each general register, in encoding order.
pub(super) type Set = u16;

const ARGUMENTS: [Register; 6] =
    [Register::RDI, Register::RSI, Register::RDX, Register::RCX, Register::R8, Register::R9];
/// `rbx`, `rsp`, `rbp` and `r12` to `r15`.
const CALLEE_SAVED: Set = 0xf038;
const RAX: Set = 1;
const RDX: Set = 4;

/// The set that holds this register or a part of it; empty for any other kind of register.
pub(super) fn bit(register: Register) -> Set {
    // iced lists the registers of each size in encoding order. The bytes have `ah` to `bh` after the first four.
    let number_from = |first: Register| register as u32 - first as u32;
    let number = if (Register::AX..=Register::R15).contains(&register) {
        number_from(Register::AX) % 16
    } else if (Register::AL..=Register::BL).contains(&register) {
        number_from(Register::AL)
    } else if (Register::AH..=Register::R15L).contains(&register) {
        number_from(Register::AH)
    } else {
        return 0;
    };
    1 << number
}

/// Whether a write to it replaces the whole register.
fn is_whole(register: Register) -> bool {
    (Register::EAX..=Register::R15).contains(&register)
}

fn operands_from(x86: &Instruction, first: u32) -> Set {
    let registers = (first..x86.op_count()).filter(|&operand| x86.op_kind(operand) == OpKind::Register);
    registers.fold(0, |set, operand| set | bit(x86.op_register(operand)))
}

/// The register that it overwrites without reading, if any.
pub(super) fn kills(x86: &Instruction) -> Set {
    use Mnemonic::*;
    let only_writes = match x86.mnemonic() {
        Mov | Movzx | Movsx | Movsxd | Lea | Shlx | Shrx | Sarx | Rorx | Andn | Vmovd | Vmovq | Movd | Movq => true,
        Popcnt | Lzcnt | Tzcnt => true,
        Imul => x86.op_count() == 3,
        _ => is_zeroing(x86),
    };
    if only_writes && x86.op0_kind() == OpKind::Register && is_whole(x86.op0_register()) {
        bit(x86.op0_register())
    } else {
        0
    }
}

pub(super) fn is_zeroing(x86: &Instruction) -> bool {
    x86.mnemonic() == Mnemonic::Xor && x86.op1_kind() == OpKind::Register && x86.op0_register() == x86.op1_register()
}

/// What it reads or changes, apart from the registers in an address and the one that it kills.
pub(super) fn operands(x86: &Instruction) -> Set {
    use Mnemonic::*;
    match x86.mnemonic() {
        Div | Idiv | Mul | Mulx | Cdq | Cqo | Cmpxchg => operands_from(x86, 0) | RAX | RDX,
        Imul if x86.op_count() == 1 => operands_from(x86, 0) | RAX | RDX,
        _ if kills(x86) == 0 => operands_from(x86, 0),
        _ if is_zeroing(x86) => 0,
        _ => operands_from(x86, 1),
    }
}

pub(super) fn address(x86: &Instruction) -> Set {
    bit(x86.memory_base()) | bit(x86.memory_index())
}

pub(super) fn mentions(x86: &Instruction) -> Set {
    operands(x86) | address(x86) | kills(x86)
}

/// What is live before `inst`, given what is after it.
pub(super) fn before(inst: &Inst, after: Set, input: &Input) -> Set {
    let implicit = match inst.x86.mnemonic() {
        Mnemonic::Ret => CALLEE_SAVED | if input.returns_value { RAX } else { 0 },
        Mnemonic::Call => {
            let count = input.note(inst.origin()).arguments.unwrap_or(u8::MAX);
            ARGUMENTS.iter().take(count.into()).fold(0, |set, register| set | bit(*register))
        }
        _ => 0,
    };
    let reads = operands(&inst.x86) | address(&inst.x86) | implicit;
    (after & !kills(&inst.x86)) | reads
}

/// What a whole block does to the registers.
#[derive(Default)]
struct Summary {
    /// What it reads before it overwrites it.
    reads: Set,
    kills: Set,
}

impl Summary {
    fn of(block: &Block, input: &Input) -> Summary {
        let mut summary = Summary::default();
        for inst in block.insts.iter().rev() {
            summary.reads = before(inst, summary.reads, input);
            summary.kills |= kills(&inst.x86);
        }
        summary
    }

    fn live_at_start(&self, live_at_end: Set) -> Set {
        self.reads | (live_at_end & !self.kills)
    }
}

/// What is live at the end of each block.
pub(super) fn at_ends(function: &Function, input: &Input) -> Vec<Set> {
    let summaries: Vec<_> = function.blocks.iter().map(|block| Summary::of(block, input)).collect();
    let mut ends = vec![0; summaries.len()];
    loop {
        let mut has_changed = false;
        for (id, block) in function.blocks.iter().enumerate().rev() {
            let mut live = 0;
            for &successor in block.end.successors() {
                live |= summaries[successor].live_at_start(ends[successor]);
            }
            has_changed |= live != ends[id];
            ends[id] = live;
        }
        if !has_changed {
            return ends;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_of_a_register_has_its_bit() {
        use Register::*;
        assert_eq!([AL, AH, AX, EAX, RAX].map(bit), [1; 5]);
        assert_eq!([SPL, SP, ESP, RSP].map(bit), [1 << 4; 4]);
        assert_eq!([R15L, R15W, R15D, R15].map(bit), [1 << 15; 4]);
        assert_eq!([None, RIP, EIP, XMM0].map(bit), [0; 4]);
    }
}
