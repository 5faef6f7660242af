//! Finds the encoding of a mnemonic that takes some operands.

use std::sync::LazyLock;

use iced_x86::{Code, Encoder, EncodingKind, Instruction, MemoryOperand, Mnemonic, OpKind, Register};
use rustc_hash::FxHashMap;

use super::Masking;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::backend) enum Argument {
    Register(Register),
    Memory(MemoryOperand),
    Immediate(u8),
}

/// The EVEX encodings come last: they are longer, and need AVX-512.
static ENCODINGS: LazyLock<FxHashMap<Mnemonic, Vec<Code>>> = LazyLock::new(|| {
    let mut encodings = FxHashMap::<_, Vec<_>>::default();
    for code in Code::values() {
        encodings.entry(code.mnemonic()).or_default().push(code);
    }
    for codes in encodings.values_mut() {
        codes.sort_by_key(|code| code.encoding() == EncodingKind::EVEX);
    }
    encodings
});

/// The smallest form of the register with this number that holds so many bytes.
pub(in crate::backend) fn vector_register(number: usize, bytes: usize) -> Register {
    let first = match bytes {
        ..=16 => Register::XMM0,
        17..=32 => Register::YMM0,
        _ => Register::ZMM0,
    };
    first + number as u32
}

/// The first encoding that takes these operands, and of which `is_wanted` approves.
pub(in crate::backend) fn instruction(
    mnemonic: Mnemonic,
    arguments: &[Argument],
    masking: Masking,
    is_wanted: impl Fn(&Instruction) -> bool,
) -> Option<Instruction> {
    let mut x86 = Instruction::default();
    for (index, argument) in (0..).zip(arguments) {
        set_operand(&mut x86, index, argument);
    }
    if let Masking::Merge(opmask) | Masking::Zero(opmask) = masking {
        x86.set_op_mask(Register::K0 + u32::from(opmask));
        x86.set_zeroing_masking(masking == Masking::Zero(opmask));
    }
    let mut encoder = Encoder::new(64);
    ENCODINGS[&mnemonic].iter().find_map(|&code| {
        x86.set_code(code);
        let can_mask = masking == Masking::None || code.encoding() == EncodingKind::EVEX;
        let fits = x86.op_count() as usize == arguments.len() && can_mask && encoder.encode(&x86, 0).is_ok();
        (fits && is_wanted(&x86)).then_some(x86)
    })
}

fn set_operand(x86: &mut Instruction, index: u32, argument: &Argument) {
    match *argument {
        Argument::Register(register) => {
            x86.set_op_kind(index, OpKind::Register);
            x86.set_op_register(index, register);
        }
        Argument::Immediate(byte) => {
            x86.set_op_kind(index, OpKind::Immediate8);
            x86.set_immediate8(byte);
        }
        Argument::Memory(memory) => {
            x86.set_op_kind(index, OpKind::Memory);
            x86.set_memory_base(memory.base);
            x86.set_memory_index(memory.index);
            x86.set_memory_index_scale(memory.scale);
            x86.set_memory_displacement64(memory.displacement as u64);
            x86.set_memory_displ_size(memory.displ_size);
        }
    }
}
