//! Fills in a template with the registers and the address of its carrier.

use anyhow::{Context, Result};
use iced_x86::{Instruction, MemoryOperand, Register};

use super::{Shadow, Widener, vector_number};
use crate::backend::machine::peephole::memory_operand;
use crate::backend::machine::{Inst, VECTOR_CONSTANTS, liveness};
use crate::backend::vector::{Argument, Carrier, Operand, Step, Template, instruction, vector_register};

/// A load whose result only the next template uses.
pub(super) struct Load {
    register: usize,
    place: MemoryOperand,
    bytes: usize,
}

fn number_at(carrier: &Instruction, operand: u32) -> Result<usize> {
    vector_number(carrier.op_register(operand)).context("Cranelift has not put a carrier's operand in a register")
}

fn integer_at(carrier: &Instruction, operand: u32, bytes: usize) -> Result<Argument> {
    let bit = Some(liveness::bit(carrier.op_register(operand))).filter(|&bit| bit != 0);
    let number = bit.context("Cranelift has not put a carrier's integer in a register")?.trailing_zeros();
    Ok(Argument::Register(if bytes == 8 { Register::RAX } else { Register::EAX } + number))
}

impl Widener<'_> {
    pub(super) fn fill_in(&mut self, inst: &Inst, template: &Template, earlier: Option<Load>) -> Result<()> {
        if let Carrier::Call(..) = template.carrier {
            self.out.push(*inst);
        }
        let earlier = earlier.filter(|_| template.steps.len() == 1);
        for step in &template.steps {
            let arguments: Vec<_> =
                step.operands.iter().map(|operand| self.argument(&inst.x86, operand)).collect::<Result<_>>()?;
            let x86 = match earlier.as_ref().and_then(|load| with_load(&inst.x86, step, &arguments, load)) {
                Some(fused) => {
                    self.out.pop();
                    fused
                }
                None => instruction(step.mnemonic, &arguments, step.masking, |_| true)
                    .with_context(|| format!("{:?} has no encoding for its operands", step.mnemonic))?,
            };
            self.push_x86(inst, x86);
        }
        if let Some(bytes) = template.fusible_bytes {
            self.fusible = Some(Load { register: number_at(&inst.x86, 0)?, place: memory_operand(&inst.x86), bytes });
        }
        Ok(())
    }

    fn argument(&mut self, carrier: &Instruction, operand: &Operand<u32>) -> Result<Argument> {
        let vector = |number, bytes| Argument::Register(vector_register(number, bytes));
        Ok(match *operand {
            Operand::Result(bytes) => vector(number_at(carrier, 0)?, bytes),
            Operand::Vector(operand, bytes) | Operand::Updated(operand, bytes) => {
                vector(number_at(carrier, operand)?, bytes)
            }
            Operand::Float(operand) => vector(number_at(carrier, operand)?, 0),
            // Only a store has one, and that has no other register.
            Operand::Spare(bytes) => vector(number_at(carrier, 1)? ^ 1, bytes),
            Operand::Integer(operand, bytes) => integer_at(carrier, operand, bytes)?,
            Operand::IntegerResult(bytes) => integer_at(carrier, 0, bytes)?,
            Operand::Memory(..) => Argument::Memory(memory_operand(carrier)),
            Operand::Constant(ref bytes) => {
                let origin = VECTOR_CONSTANTS + self.constant(bytes) as u32;
                Argument::Memory(MemoryOperand::with_base_displ(Register::RIP, origin.into()))
            }
            Operand::Opmask(number) => Argument::Register(Register::K0 + u32::from(number)),
            Operand::Immediate(byte) => Argument::Immediate(byte),
            Operand::Scratch(number) => self.shadow(Shadow::Scratch(number)),
        })
    }

    /// Its offset, which is a multiple of its size.
    fn constant(&mut self, bytes: &[u8]) -> usize {
        if let Some(known) = self.constants.chunks(bytes.len()).position(|known| known == bytes) {
            return known * bytes.len();
        }
        let offset = self.constants.len().next_multiple_of(bytes.len());
        self.constants.resize(offset, 0);
        self.constants.extend(bytes);
        offset
    }
}

/// The step with the load's address for the loaded operand, if it has a form that reads just as many bytes there.
fn with_load(carrier: &Instruction, step: &Step<u32>, arguments: &[Argument], load: &Load) -> Option<Instruction> {
    let is_loaded = |position: &usize| match step.operands[*position] {
        Operand::Vector(operand, _) | Operand::Updated(operand, _) => {
            vector_number(carrier.op_register(operand)) == Some(load.register)
        }
        _ => false,
    };
    let [position] = (0..arguments.len()).filter(is_loaded).collect::<Vec<_>>()[..] else { return None };
    let mut arguments = arguments.to_vec();
    arguments[position] = Argument::Memory(load.place);
    let reads_as_much = |x86: &Instruction| x86.memory_size().size() == load.bytes;
    instruction(step.mnemonic, &arguments, step.masking, reads_as_much).filter(|_| position > 0)
}
