//! A list of instructions with labels, in which the first error is kept for the end.

use iced_x86::{BlockEncoder, BlockEncoderOptions, Code, IcedError, Instruction, InstructionBlock, Register};

use super::Width;
use super::opcodes::Opcode;

/// Where the encoder takes the code to be. Labels are small numbers, so no address is one.
pub(super) const ORIGIN: u64 = 0x10000;

pub(super) struct Assembler {
    pub width: Width,
    instructions: Vec<Instruction>,
    /// The labels that wait for the next instruction.
    pending: Vec<u64>,
    /// For each label from 1 on, the index of its instruction.
    labels: Vec<usize>,
    error: Option<String>,
}

/// Vector register `number` with room for `bytes`.
pub(super) fn vector(number: u32, bytes: usize) -> Register {
    [Register::XMM0, Register::YMM0, Register::ZMM0][size_class(bytes)] + number
}

fn size_class(bytes: usize) -> usize {
    (bytes.max(16) / 16).ilog2() as usize
}

/// The loop stays right without its kernel, so only a panic lets the tests see this fault of the emitter.
fn malformed(error: IcedError) -> String {
    if cfg!(debug_assertions) {
        panic!("a malformed vector instruction: {error}");
    }
    error.to_string()
}

impl Assembler {
    pub fn new(width: Width) -> Assembler {
        Assembler { width, instructions: Vec::new(), pending: Vec::new(), labels: Vec::new(), error: None }
    }

    pub fn fail(&mut self, reason: String) {
        self.error.get_or_insert(reason);
    }

    /// The form of an instruction for vectors of so many bytes.
    pub fn code(&mut self, opcode: Opcode, bytes: usize) -> Code {
        let narrowest = if self.width.has_masks() { Some(opcode.1) } else { opcode.0 };
        let code = narrowest.and_then(|narrowest| Code::try_from(narrowest as usize + size_class(bytes)).ok());
        debug_assert!(code.is_none_or(|code| Some(code.mnemonic()) == narrowest.map(Code::mnemonic)));
        code.unwrap_or_else(|| {
            self.fail(format!("{:?} needs AVX-512", opcode.1.mnemonic()).to_lowercase().replace("avx", "AVX"));
            opcode.1
        })
    }

    pub fn add(&mut self, instruction: Result<Instruction, IcedError>) {
        match instruction {
            Ok(instruction) => {
                self.pending.drain(..).for_each(|label| self.labels[label as usize - 1] = self.instructions.len());
                self.instructions.push(instruction);
            }
            Err(error) => self.fail(malformed(error)),
        }
    }

    /// Limits the last instruction to the lanes in `k1`, and has it clear the others or keep them.
    pub fn mask_last(&mut self, clears: bool) {
        if let Some(last) = self.instructions.last_mut() {
            last.set_op_mask(Register::K1);
            last.set_zeroing_masking(clears);
        }
    }

    pub fn label(&mut self) -> u64 {
        self.labels.push(0);
        self.labels.len() as u64
    }

    pub fn bind(&mut self, label: u64) {
        self.pending.push(label);
    }

    pub fn jump(&mut self, code: Code, label: u64) {
        self.add(Instruction::with_branch(code, label));
    }

    /// Encodes the code to follow `offset` bytes of constants.
    pub fn finish(mut self, offset: usize) -> Result<Vec<u8>, String> {
        self.error.map_or(Ok(()), Err)?;
        for (index, instruction) in self.instructions.iter_mut().enumerate() {
            instruction.set_ip(index as u64 + 1);
            if let label @ 1.. = instruction.near_branch_target() {
                instruction.set_near_branch64(self.labels[label as usize - 1] as u64 + 1);
            }
        }
        let block = InstructionBlock::new(&self.instructions, ORIGIN + offset as u64);
        BlockEncoder::encode(64, block, BlockEncoderOptions::NONE).map(|encoded| encoded.code_buffer).map_err(malformed)
    }
}
