//! What a target calls legal must be what the assembler can emit. No code is run, so any host will do.

use crease_classfile::BasicType::{self, Byte, Char, Double, Float, Int, Long, Short};
use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic};

use super::{AVX2, AVX2_128, AVX512, assemble};
use crate::ir::Test;
use crate::ir::kernel::{Kernel, LaneOp, Program, Step};
use crate::target::Vectors;

const EVEX_PREFIX: u8 = 0x62;
const LANES: [BasicType; 6] = [Byte, Short, Int, Long, Float, Double];

/// Loads `element`s into lanes of `ty` as step 0, then takes the other `steps`.
fn program(element: BasicType, ty: BasicType, steps: &[(Step, BasicType)]) -> Program {
    Program { steps: [&[(Step::Load(0, 0), ty)], steps].concat(), streams: vec![element], hoisted: Vec::new() }
}

/// Also checks that the processor has them all.
fn instructions(kernel: &Kernel, vectors: &Vectors) -> anyhow::Result<Vec<Instruction>> {
    let code = assemble(kernel, vectors)?;
    let bytes = &code.bytes[code.entry..];
    let instructions: Vec<_> = Decoder::new(64, bytes, DecoderOptions::NONE).into_iter().collect();
    for instruction in &instructions {
        let needs_avx512 = bytes[instruction.ip() as usize] == EVEX_PREFIX;
        assert!(!instruction.is_invalid());
        assert!(vectors.has_masks || !needs_avx512, "{instruction}");
    }
    Ok(instructions)
}

/// At each width, the program is legal if and only if it assembles.
fn assert_agreement(what: &str, program: &Program) {
    for vectors in [AVX2_128, AVX2, AVX512] {
        let sizes = program.steps.iter().map(|(_, ty)| ty.size());
        let lanes = vectors.bytes / sizes.clone().max().unwrap();
        let fitted = vectors.fit(program.clone());
        if lanes * sizes.min().unwrap() < vectors.min_bytes {
            assert!(fitted.is_err(), "{what} in {} bytes", vectors.bytes);
            continue;
        }
        let registers = program.assign_registers(vectors.registers).unwrap();
        let unchecked = Kernel { program: program.clone(), lanes, has_masks: vectors.has_masks, registers };
        let emitted = instructions(&unchecked, &vectors);
        assert_eq!(fitted.is_ok(), emitted.is_ok(), "{what} in {} bytes: {emitted:?}", vectors.bytes);
    }
}

#[test]
fn the_legal_operators_are_those_that_assemble() {
    use LaneOp::*;
    let unary = [Abs, Sqrt, BitCount, LeadingZeros];
    for op in [Add, Sub, Mul, MulLowHalves, Div, And, Or, Xor, Shl, Shr, Ushr, Min, Max].into_iter().chain(unary) {
        let step = if unary.contains(&op) { Step::Unary(op, 0) } else { Step::Binary(op, 0, 0) };
        for ty in LANES {
            assert_agreement(&format!("{op:?} {ty:?}"), &program(ty, ty, &[(step, ty), (Step::Store(0, 0, 1), ty)]));
        }
    }
}

#[test]
fn the_legal_conversions_are_those_that_assemble() {
    for from in LANES.into_iter().chain([Char]) {
        for to in LANES {
            assert_agreement(&format!("{from:?} to {to:?}"), &program(from, from, &[(Step::Convert(0), to)]));
            assert_agreement(&format!("a load of {from:?} as {to:?}"), &program(from, to, &[]));
        }
    }
}

#[test]
fn comparisons_and_narrowing_stores_always_assemble() {
    for ty in LANES {
        for test in [Test::Equal, Test::Less] {
            let search = program(ty, ty, &[(Step::Compare(test, 0, 0), ty), (Step::Exit(1), ty)]);
            assert_agreement(&format!("a search of {ty:?}"), &search);
        }
    }
    for element in [Byte, Short, Char] {
        assert_agreement(&format!("a store of {element:?}"), &program(element, Int, &[(Step::Store(0, 0, 0), Int)]));
    }
}

#[test]
fn masks_do_a_first_and_a_last_group() {
    let doubling = program(Int, Int, &[(Step::Binary(LaneOp::Add, 0, 0), Int), (Step::Store(0, 0, 1), Int)]);
    let groups = |vectors: Vectors| {
        let code = instructions(&vectors.fit(doubling.clone()).unwrap(), &vectors).unwrap();
        code.iter().filter(|instruction| instruction.mnemonic() == Mnemonic::Vpaddd).count()
    };
    let whole = super::GROUPS_TOGETHER as usize + 1;
    assert_eq!(groups(AVX2), whole + 2);
    assert_eq!(groups(AVX512), whole + 2);
}

#[test]
fn a_program_must_fit_the_registers() {
    let with_constants = |count: usize| {
        let constants: Vec<_> = (0..count).map(|bits| (Step::Constant(bits as i64), Int)).collect();
        AVX2.fit(program(Int, Int, &constants))
    };
    assert!(assemble(&with_constants(AVX2.registers - 1).unwrap(), &AVX2).is_ok());
    assert_eq!(with_constants(AVX2.registers).err().unwrap(), "it needs too many vector registers");
}
