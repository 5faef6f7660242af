//! No host has every instruction set, so these check on any host that what is legal can be encoded for its set.

use cranelift_codegen::ir::Value;
use crease_classfile::BasicType::{self, *};
use iced_x86::{CpuidFeature, Instruction, MemoryOperand, Register};

use super::select::{self, Sink};
use super::{Argument, InstructionSet, Operand, Step, instruction, vector_register};
use crate::ir::{LaneOp, Shape, Type};

const LANES: [BasicType; 6] = [Byte, Short, Int, Long, Float, Double];

#[derive(Default)]
struct Recorder(Vec<Step<Value>>);

impl Sink for Recorder {
    fn emit(&mut self, steps: Vec<Step<Value>>) -> Value {
        self.0.extend(steps);
        Value::from_u32(0)
    }

    fn operand(&mut self, _: usize) -> Value {
        Value::from_u32(0)
    }

    fn constant(&self, _: usize) -> Option<i64> {
        None
    }

    fn opmask(&mut self, _: usize) -> u8 {
        1
    }

    fn own_opmask(&mut self) -> u8 {
        2
    }
}

fn encode(step: &Step<Value>) -> Option<Instruction> {
    let argument = |(position, operand): (usize, &Operand<Value>)| match *operand {
        Operand::Result(bytes) | Operand::Vector(_, bytes) | Operand::Updated(_, bytes) | Operand::Spare(bytes) => {
            Argument::Register(vector_register(position, bytes))
        }
        Operand::Float(_) => Argument::Register(Register::XMM7),
        Operand::Integer(_, 8) | Operand::IntegerResult(8) => Argument::Register(Register::RAX),
        Operand::Integer(..) | Operand::IntegerResult(_) => Argument::Register(Register::EAX),
        Operand::Memory(..) | Operand::Constant(_) | Operand::Scratch(_) => {
            Argument::Memory(MemoryOperand::with_base(Register::RSI))
        }
        Operand::Opmask(number) => Argument::Register(Register::K0 + u32::from(number)),
        Operand::Immediate(byte) => Argument::Immediate(byte),
    };
    let arguments: Vec<Argument> = step.operands.iter().enumerate().map(argument).collect();
    instruction(step.mnemonic, &arguments, step.masking, |_| true)
}

fn has(set: InstructionSet, feature: CpuidFeature) -> bool {
    use CpuidFeature::*;
    match feature {
        AVX | AVX2 | FMA | F16C => true,
        AVX512F | AVX512CD | AVX512BW | AVX512DQ | AVX512VL => set >= InstructionSet::Avx512,
        AVX512_VBMI | AVX512_VBMI2 | AVX512_VPOPCNTDQ | AVX512_BITALG | GFNI => set == InstructionSet::IceLake,
        _ => false,
    }
}

/// The types of result and operands with which the passes use `op` on vectors of this shape.
fn forms(op: LaneOp, shape: Shape, most_bytes: usize) -> Vec<(Type, Vec<Type>)> {
    use LaneOp::*;
    let vector = Type::Vector(shape);
    let mask = Type::Vector(shape.integers());
    let others = LANES.iter().map(|&lane| shape.with_lane(lane));
    match op {
        Convert | ZeroExtend | Truncate | HalfToFloat | FloatToHalf => {
            others.filter(|it| it.bytes() <= most_bytes).map(|it| (it.into(), vec![vector])).collect()
        }
        Abs | Sqrt | Floor | Ceil | Rint | BitCount | LeadingZeros | ReverseBits => vec![(vector, vec![vector])],
        _ if op.is_shift() => vec![(vector, vec![vector, Type::Int]), (vector, vec![vector, vector])],
        Fma => vec![(vector, vec![vector; 3])],
        Blend => vec![(vector, vec![mask, vector, vector])],
        Compare(_) => vec![(mask, vec![vector, vector])],
        Splat => vec![(vector, vec![shape.scalar()])],
        UpperHalf => vec![(shape.half().into(), vec![vector])],
        Concat => vec![(vector, vec![shape.half().into(); 2])],
        Permute => vec![(vector, vec![vector, mask])],
        Compress | Expand => vec![(vector, vec![mask, vector])],
        MaskBits => vec![(Type::Long, vec![mask])],
        MaskFromBits => vec![(mask, vec![Type::Long])],
        Pack | Reinterpret | Call => Vec::new(),
        _ => vec![(vector, vec![vector, vector])],
    }
}

#[test]
fn what_is_legal_has_an_encoding_in_its_instruction_set() {
    for (set, most_bytes) in [(InstructionSet::Avx2, 32), (InstructionSet::Avx512, 64), (InstructionSet::IceLake, 64)] {
        let shapes = LANES.iter().flat_map(|&lane| (1..=6).map(move |power| Shape::new(lane, 1 << power)));
        let mut checked = 0;
        for shape in shapes.filter(|shape| shape.bytes() <= most_bytes) {
            for op in LaneOp::PLAIN.iter().copied().chain(LaneOp::comparisons()) {
                for (result, operands) in forms(op, shape, most_bytes) {
                    checked += check(set, op, result, &operands);
                }
            }
        }
        assert!(checked > 500, "only {checked} instructions were chosen for {set:?}");
    }
}

/// Gives the number of instructions.
fn check(set: InstructionSet, op: LaneOp, result: Type, operands: &[Type]) -> usize {
    let mut steps = Recorder::default();
    if select::operation(&mut steps, set, op, result, operands).is_none() {
        return 0;
    }
    for step in &steps.0 {
        let subject = format!("{:?} for {op:?} from {operands:?} to {result:?} in {set:?}", step.mnemonic);
        let x86 = encode(step).unwrap_or_else(|| panic!("{subject} has no encoding"));
        assert!(x86.cpuid_features().iter().all(|&feature| has(set, feature)), "{subject} is not in the set");
    }
    steps.0.len()
}
