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
/// An address below this still fits in a displacement when a field's offset is added.
const MAX_ADDRESS: u32 = 1 << 30;

struct Annotated {
    inst: Inst,
    live_after: Set,
}

/// Says whether it changed anything.
pub(super) fn run(function: &mut Function, input: &Input) -> bool {
    let mut has_changed = false;
    let live_at_ends = liveness::at_ends(function, input);
    for (block, live_at_end) in function.blocks.iter_mut().zip(live_at_ends) {
        let old_length = block.insts.len();
        let last_first = forward_copies(&block.insts, live_at_end, input);
        block.insts.clear();
        for Annotated { mut inst, live_after } in last_first.into_iter().rev() {
            while let Some(fused) = block.insts.last().and_then(|previous| fuse(&previous.x86, &inst.x86, live_after)) {
                block.insts.pop();
                inst.change(fused);
            }
            if let Some(previous) = block.insts.last_mut()
                && let Some([load, operation]) = load_first(&previous.x86, &inst.x86)
            {
                previous.change(load);
                inst.change(operation);
            }
            if let Some(shorter) = shorten_addition(&inst.x86) {
                inst.change(shorter);
            }
            block.insts.push(inst);
        }
        has_changed |= block.insts.len() != old_length || block.insts.iter().any(|inst| inst.is_changed);
    }
    has_changed
}

/// Drops the copies that can be forwarded. It goes backward, to know what is live, and so returns the rest last first.
fn forward_copies(insts: &[Inst], live_at_end: Set, input: &Input) -> Vec<Annotated> {
    let mut kept = Vec::with_capacity(insts.len());
    let mut live_after = live_at_end;
    for &inst in insts.iter().rev() {
        let is_forwarded = forward_copy(&inst.x86, &mut kept);
        if !is_forwarded {
            kept.push(Annotated { inst, live_after });
        }
        live_after = liveness::before(&inst, live_after, input);
    }
    kept
}

/// If `copy` puts the thread, the stack pointer or an address in a register for one later instruction, has that use
/// the source instead. `later` is last first.
fn forward_copy(copy: &Instruction, later: &mut [Annotated]) -> bool {
    let (source, displacement) = match (copy.mnemonic(), copy.op1_kind(), copy.op1_register()) {
        (Mnemonic::Mov, OpKind::Register, source @ (Register::R15 | Register::RSP)) => (source, 0),
        (Mnemonic::Mov, OpKind::Immediate32, _) if copy.immediate32() < MAX_ADDRESS => {
            (Register::None, copy.immediate32())
        }
        _ => return false,
    };
    let copied = liveness::kills(copy);
    let ends_search = |inst: &Inst| {
        let moves_stack = inst.x86.op0_register() == Register::RSP;
        inst.is_call() || moves_stack || liveness::mentions(&inst.x86) & copied != 0
    };
    let mut window = later.iter_mut().rev().take(WINDOW);
    let Some(user) = window.find(|it| ends_search(&it.inst)) else { return false };
    let mut x86 = user.inst.x86;
    let outlives_user = user.live_after & !liveness::kills(&x86) & copied != 0;
    if copied == 0 || user.inst.is_call() || outlives_user {
        return false;
    }

    let compares_copy =
        matches!(x86.code(), Code::Cmp_r64_rm64 | Code::Cmp_rm64_r64) && x86.op0_register() == copy.op0_register();
    if source == Register::RSP && compares_copy {
        x86.set_op0_register(source);
    } else if bit(x86.memory_base()) == copied && x86.mnemonic() != Mnemonic::Lea {
        x86.set_memory_base(source);
        x86.set_memory_displacement64(x86.memory_displacement64().wrapping_add(displacement.into()));
        x86.set_memory_displ_size(if source == Register::None { 8 } else { 1 });
    } else {
        return false;
    }
    let still_reads_copy = (liveness::operands(&x86) | liveness::address(&x86)) & copied != 0;
    if still_reads_copy {
        return false;
    }
    user.inst.change(x86);
    true
}

pub(super) fn memory_operand(x86: &Instruction) -> MemoryOperand {
    MemoryOperand::with_base_index_scale_displ_size(
        x86.memory_base(),
        x86.memory_index(),
        x86.memory_index_scale(),
        x86.memory_displacement64() as i64,
        x86.memory_displ_size(),
    )
}

/// One instruction that does the work of two neighbours.
fn fuse(first: &Instruction, second: &Instruction, live_after: Set) -> Option<Instruction> {
    fuse_comparison(first, second, live_after)
        .or_else(|| fuse_store(first, second, live_after))
        .or_else(|| fuse_mask(first, second))
}

/// `mov eax, 5; mov [m], eax` is `mov dword ptr [m], 5`. Zeroing sets the flags, but nothing reads those.
fn fuse_store(constant: &Instruction, store: &Instruction, live_after: Set) -> Option<Instruction> {
    let bits = match constant.code() {
        Code::Mov_r32_imm32 => constant.immediate32(),
        _ if liveness::is_zeroing(constant) => 0,
        _ => return None,
    };
    let register = liveness::kills(constant);
    let is_store =
        store.code() == Code::Mov_rm32_r32 && store.op0_kind() == OpKind::Memory && !store.is_ip_rel_memory_operand();
    let stores_constant = register != 0 && register == bit(store.op1_register());
    let is_only_use = (live_after | liveness::address(store)) & register == 0;
    if !(is_store && stores_constant && is_only_use) {
        return None;
    }
    Instruction::with2(Code::Mov_rm32_imm32, memory_operand(store), bits).ok()
}

/// `movsx eax, byte ptr [m]; and eax, 0xff` is `movzx eax, byte ptr [m]`.
fn fuse_mask(load: &Instruction, mask: &Instruction) -> Option<Instruction> {
    let (unsigned_load, bits) = match load.code() {
        Code::Movsx_r32_rm8 | Code::Movsx_r64_rm8 => (Code::Movzx_r32_rm8, 0xff),
        Code::Movsx_r32_rm16 | Code::Movsx_r64_rm16 => (Code::Movzx_r32_rm16, 0xffff),
        _ => return None,
    };
    let is_mask = matches!(mask.code(), Code::And_rm32_imm32 | Code::And_EAX_imm32) && mask.immediate32() == bits;
    let masks_loaded = mask.op0_kind() == OpKind::Register && bit(mask.op0_register()) == bit(load.op0_register());
    if !(load.op1_kind() == OpKind::Memory && is_mask && masks_loaded) {
        return None;
    }
    Instruction::with2(unsigned_load, mask.op0_register(), memory_operand(load)).ok()
}

/// The forms of `cmp` with a memory operand, for one size of operand.
struct Compares {
    with_byte: Code,
    with_int: Code,
    memory_left: Code,
    memory_right: Code,
}

const COMPARES_32: Compares = Compares {
    with_byte: Code::Cmp_rm32_imm8,
    with_int: Code::Cmp_rm32_imm32,
    memory_left: Code::Cmp_rm32_r32,
    memory_right: Code::Cmp_r32_rm32,
};

const COMPARES_64: Compares = Compares {
    with_byte: Code::Cmp_rm64_imm8,
    with_int: Code::Cmp_rm64_imm32,
    memory_left: Code::Cmp_rm64_r64,
    memory_right: Code::Cmp_r64_rm64,
};

/// `mov eax, [m]; cmp eax, ecx` is `cmp [m], ecx`.
fn fuse_comparison(load: &Instruction, compare: &Instruction, live_after: Set) -> Option<Instruction> {
    let forms = match load.code() {
        Code::Mov_r32_rm32 => COMPARES_32,
        Code::Mov_r64_rm64 => COMPARES_64,
        _ => return None,
    };
    let loaded = load.op0_register();
    let is_load = load.op1_kind() == OpKind::Memory && !load.is_ip_rel_memory_operand();
    let is_only_use = live_after & bit(loaded) == 0;
    if !(is_load && is_only_use && compare.op0_kind() == OpKind::Register) {
        return None;
    }
    let memory = memory_operand(load);
    let (left, right) = (compare.op0_register(), compare.op1_register());
    let fused = match (compare.mnemonic(), compare.op1_kind()) {
        (Mnemonic::Test, OpKind::Register) if left == loaded && right == loaded => {
            Instruction::with2(forms.with_byte, memory, 0)
        }
        (Mnemonic::Cmp, OpKind::Register) if left == loaded && right != loaded => {
            Instruction::with2(forms.memory_left, memory, right)
        }
        (Mnemonic::Cmp, OpKind::Register) if right == loaded && left != loaded => {
            Instruction::with2(forms.memory_right, left, memory)
        }
        (Mnemonic::Cmp, kind) if left == loaded && !matches!(kind, OpKind::Register | OpKind::Memory) => {
            let immediate = compare.immediate(1) as i32;
            let form = if i8::try_from(immediate).is_ok() { forms.with_byte } else { forms.with_int };
            Instruction::with2(form, memory, immediate)
        }
        _ => return None,
    };
    fused.ok()
}

/// `mov eax, 1; add eax, [m]` is `mov eax, [m]; add eax, 1`. Only a plain load can take its value straight from the
/// register of a recent store.
fn load_first(constant: &Instruction, operation: &Instruction) -> Option<[Instruction; 2]> {
    let (load, with_byte, with_int) = match operation.code() {
        Code::Add_r32_rm32 => (Code::Mov_r32_rm32, Code::Add_rm32_imm8, Code::Add_rm32_imm32),
        Code::Add_r64_rm64 => (Code::Mov_r64_rm64, Code::Add_rm64_imm8, Code::Add_rm64_imm32),
        _ => return None,
    };
    let result = operation.op0_register();
    let value = match constant.code() {
        Code::Mov_r32_imm32 if result.is_gpr32() => constant.immediate32() as i32,
        Code::Mov_r32_imm32 => i32::try_from(constant.immediate32()).ok()?,
        Code::Mov_rm64_imm32 => constant.immediate32to64() as i32,
        _ => return None,
    };
    let reads_memory = operation.op1_kind() == OpKind::Memory && !operation.is_ip_rel_memory_operand();
    let adds_to_constant = liveness::kills(constant) == bit(result);
    if !(reads_memory && adds_to_constant) || liveness::address(operation) & bit(result) != 0 {
        return None;
    }
    let form = if i8::try_from(value).is_ok() { with_byte } else { with_int };
    let load = Instruction::with2(load, result, memory_operand(operation)).ok()?;
    Some([load, Instruction::with2(form, result, value).ok()?])
}

/// Cranelift gives some additions four bytes for a constant that fits in one.
fn shorten_addition(x86: &Instruction) -> Option<Instruction> {
    let short_form = match x86.code() {
        _ if x86.op0_kind() != OpKind::Register => return None,
        Code::Add_rm32_imm32 | Code::Add_EAX_imm32 => Code::Add_rm32_imm8,
        Code::Add_rm64_imm32 | Code::Add_RAX_imm32 => Code::Add_rm64_imm8,
        _ => return None,
    };
    let immediate = i8::try_from(x86.immediate(1) as i32).ok()?;
    Instruction::with2(short_form, x86.op0_register(), i32::from(immediate)).ok()
}
