//! Folds an instruction into the next one that uses its result:
//!
//! ```text
//! mov rcx, r15
//! mov ecx, [rcx+0x78]         cmp dword ptr [r15+0x78], 0
//! test ecx, ecx
//! ```

use iced_x86::{Code, Instruction, MemoryOperand, Mnemonic, OpKind, Register};

use super::liveness::{self, Set, bit};
use super::{Function, Input, Inst};

/// How far ahead the user of a copy is looked for.
const WINDOW: usize = 8;

/// Says whether it changed anything.
pub(super) fn run(function: &mut Function, input: &Input) -> bool {
    let mut has_changed = false;
    let ends = liveness::at_ends(function, input);
    for (block, mut live) in function.blocks.iter_mut().zip(ends) {
        let length = block.insts.len();
        // Backward, so that each instruction knows what is live after it.
        let mut kept: Vec<(Inst, Set)> = Vec::with_capacity(block.insts.len());
        for &inst in block.insts.iter().rev() {
            let after = live;
            live = liveness::before(&inst, live, input);
            if !forward_copy(&inst.x86, &mut kept) {
                kept.push((inst, after));
            }
        }
        block.insts.clear();
        for (mut inst, after) in kept.into_iter().rev() {
            while let Some(fused) = block.insts.last().and_then(|before| fuse(&before.x86, &inst.x86, after)) {
                block.insts.pop();
                inst.change(fused);
            }
            shorten(&mut inst);
            block.insts.push(inst);
        }
        // Only now, so that the value has counted as used.
        block.insts.retain(|inst| !is_blackhole(&inst.x86, input));
        has_changed |= block.insts.len() != length || block.insts.iter().any(|inst| inst.is_changed);
    }
    has_changed
}

/// Compiled code never reads what it stores in the thread's result word.
fn is_blackhole(x86: &Instruction, input: &Input) -> bool {
    let is_result = x86.memory_base() == Register::R15 && x86.memory_displacement32() == input.blackhole_offset;
    is_result && x86.op0_kind() == OpKind::Memory && x86.mnemonic() != Mnemonic::Cmp
}

/// If `copy` puts the thread, the stack pointer or an address in a register for one later instruction, has that use
/// the source instead. `later` is last first.
fn forward_copy(copy: &Instruction, later: &mut [(Inst, Set)]) -> bool {
    let register = liveness::kills(copy);
    let (source, displacement) = match (copy.mnemonic(), copy.op1_kind(), copy.op1_register()) {
        (Mnemonic::Mov, OpKind::Register, source @ (Register::R15 | Register::RSP)) => (source, 0),
        (Mnemonic::Mov, OpKind::Immediate32, _) if copy.immediate32() < 1 << 30 => (Register::None, copy.immediate32()),
        _ => return false,
    };
    let touches = |(inst, _): &&mut (Inst, Set)| {
        inst.is_call() || liveness::mentions(&inst.x86) & register != 0 || inst.x86.op0_register() == Register::RSP
    };
    let Some((user, after)) = later.iter_mut().rev().take(WINDOW).find(touches) else { return false };
    let mut x86 = user.x86;
    if register == 0 || user.is_call() || *after & !liveness::kills(&x86) & register != 0 {
        return false;
    }
    if source == Register::RSP
        && matches!(x86.code(), Code::Cmp_r64_rm64 | Code::Cmp_rm64_r64)
        && x86.op0_register() == copy.op0_register()
    {
        x86.set_op0_register(source);
    } else if bit(x86.memory_base()) == register && x86.mnemonic() != Mnemonic::Lea {
        x86.set_memory_base(source);
        x86.set_memory_displacement64(x86.memory_displacement64().wrapping_add(displacement.into()));
        x86.set_memory_displ_size(if source == Register::None { 8 } else { 1 });
    } else {
        return false;
    }
    let is_free = (liveness::operands(&x86) | liveness::address(&x86)) & register == 0;
    if is_free {
        user.change(x86);
    }
    is_free
}

fn memory_operand(x86: &Instruction) -> MemoryOperand {
    let (displacement, size) = (x86.memory_displacement64() as i64, x86.memory_displ_size());
    MemoryOperand::new(
        x86.memory_base(),
        x86.memory_index(),
        x86.memory_index_scale(),
        displacement,
        size,
        false,
        Register::None,
    )
}

fn fuse(first: &Instruction, second: &Instruction, live_after: Set) -> Option<Instruction> {
    fuse_comparison(first, second, live_after)
        .or_else(|| fuse_store(first, second, live_after))
        .or_else(|| fuse_mask(first, second))
}

/// A constant and the store that alone uses it. Zeroing sets the flags, but nothing reads those.
fn fuse_store(constant: &Instruction, store: &Instruction, live_after: Set) -> Option<Instruction> {
    let bits = match constant.code() {
        Code::Mov_r32_imm32 => constant.immediate32(),
        _ => liveness::is_zeroing(constant).then_some(0)?,
    };
    let register =
        Some(liveness::kills(constant)).filter(|&register| register != 0 && register == bit(store.op1_register()))?;
    let is_plain =
        store.code() == Code::Mov_rm32_r32 && store.op0_kind() == OpKind::Memory && !store.is_ip_rel_memory_operand();
    let is_only_use = (live_after | liveness::address(store)) & register == 0;
    (is_plain && is_only_use).then(|| Instruction::with2(Code::Mov_rm32_imm32, memory_operand(store), bits).ok())?
}

/// A signed load whose sign is masked off, as an unsigned one.
fn fuse_mask(load: &Instruction, mask: &Instruction) -> Option<Instruction> {
    let (unsigned, bits) = match load.code() {
        Code::Movsx_r32_rm8 | Code::Movsx_r64_rm8 => (Code::Movzx_r32_rm8, 0xff),
        Code::Movsx_r32_rm16 | Code::Movsx_r64_rm16 => (Code::Movzx_r32_rm16, 0xffff),
        _ => return None,
    };
    let is_mask = matches!(mask.code(), Code::And_rm32_imm32 | Code::And_EAX_imm32) && mask.immediate32() == bits;
    let is_same = load.op1_kind() == OpKind::Memory
        && mask.op0_kind() == OpKind::Register
        && bit(mask.op0_register()) == bit(load.op0_register());
    (is_mask && is_same).then(|| Instruction::with2(unsigned, mask.op0_register(), memory_operand(load)).ok())?
}

/// A load and the comparison that alone uses it.
fn fuse_comparison(load: &Instruction, compare: &Instruction, live_after: Set) -> Option<Instruction> {
    let [with_byte, with_word, as_left, as_right] = match load.code() {
        Code::Mov_r32_rm32 => [Code::Cmp_rm32_imm8, Code::Cmp_rm32_imm32, Code::Cmp_rm32_r32, Code::Cmp_r32_rm32],
        Code::Mov_r64_rm64 => [Code::Cmp_rm64_imm8, Code::Cmp_rm64_imm32, Code::Cmp_rm64_r64, Code::Cmp_r64_rm64],
        _ => return None,
    };
    let is_plain = load.op1_kind() == OpKind::Memory && !load.is_ip_rel_memory_operand();
    let (loaded, memory) = (load.op0_register(), memory_operand(load));
    if !is_plain || live_after & bit(loaded) != 0 || compare.op0_kind() != OpKind::Register {
        return None;
    }
    let (left, right) = (compare.op0_register(), compare.op1_register());
    match (compare.mnemonic(), compare.op1_kind()) {
        (Mnemonic::Test, OpKind::Register) if left == loaded && right == loaded => {
            Instruction::with2(with_byte, memory, 0)
        }
        (Mnemonic::Cmp, OpKind::Register) if left == loaded && right != loaded => {
            Instruction::with2(as_left, memory, right)
        }
        (Mnemonic::Cmp, OpKind::Register) if right == loaded && left != loaded => {
            Instruction::with2(as_right, left, memory)
        }
        (Mnemonic::Cmp, kind) if left == loaded && !matches!(kind, OpKind::Register | OpKind::Memory) => {
            let immediate = compare.immediate(1) as i32;
            Instruction::with2(if i8::try_from(immediate).is_ok() { with_byte } else { with_word }, memory, immediate)
        }
        _ => return None,
    }
    .ok()
}

/// Cranelift gives some additions four bytes for a small constant.
fn shorten(inst: &mut Inst) {
    let x86 = &inst.x86;
    let short = match x86.code() {
        Code::Add_rm32_imm32 | Code::Add_EAX_imm32 => Code::Add_rm32_imm8,
        Code::Add_rm64_imm32 | Code::Add_RAX_imm32 => Code::Add_rm64_imm8,
        _ => return,
    };
    if x86.op0_kind() == OpKind::Register
        && let Ok(immediate) = i8::try_from(x86.immediate(1) as i32)
        && let Ok(shorter) = Instruction::with2(short, x86.op0_register(), i32::from(immediate))
    {
        inst.change(shorter);
    }
}
