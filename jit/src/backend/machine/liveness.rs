//! Which general registers may still be read. It errs toward saying that they may.

use iced_x86::{Instruction, Mnemonic, OpKind, Register};

use super::{Function, Input, Inst};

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
    let within = |first: Register, count| (register as u32).checked_sub(first as u32).filter(|number| *number < count);
    // The byte registers include the four high halves.
    let byte = within(Register::AL, 20).map(|number| if number < 4 { number } else { number - 4 });
    byte.or_else(|| within(Register::AX, 48)).map_or(0, |number| 1 << (number % 16))
}

/// Whether a write to it replaces the whole register.
pub(super) fn is_whole(register: Register) -> bool {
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
            let count = input.noted(inst.origin()).and_then(|(_, note)| note.arguments).unwrap_or(u8::MAX);
            ARGUMENTS.iter().take(count.into()).fold(0, |set, register| set | bit(*register))
        }
        _ => 0,
    };
    after & !kills(&inst.x86) | operands(&inst.x86) | address(&inst.x86) | implicit
}

/// What is live at the end of each block.
pub(super) fn at_ends(function: &Function, input: &Input) -> Vec<Set> {
    let summarise = |insts: &[Inst]| {
        let step = |(reads, killed): (Set, Set), inst: &Inst| (before(inst, reads, input), killed | kills(&inst.x86));
        insts.iter().rev().fold((0, 0), step)
    };
    let summaries: Vec<_> = function.blocks.iter().map(|block| summarise(&block.insts)).collect();
    let mut ends = vec![0; summaries.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, block) in function.blocks.iter().enumerate().rev() {
            let live =
                block.end.successors().iter().fold(0, |set, &to| set | summaries[to].0 | ends[to] & !summaries[to].1);
            changed |= std::mem::replace(&mut ends[index], live) != live;
        }
    }
    ends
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
