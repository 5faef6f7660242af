//! The code for each step of a program: what is set up once, and what is done for each group of lanes.

use anyhow::Result;
use crease_classfile::BasicType;
use iced_x86::code_asm::*;

use super::instructions::Active;
use super::registers::{LANE_NUMBERS, STREAMS, XMM};
use super::{Emitter, slot};
use crate::ir::kernel::{LaneOp, Step, StepId};

impl Emitter<'_> {
    /// Emits the tables of ints that `set_up` loads, and returns their size.
    pub(super) fn tables(&mut self) -> Result<usize> {
        let lanes = self.kernel.lanes as u32;
        let mut size = 0;
        for (id, &(step, _)) in self.program.steps.iter().enumerate() {
            let ints: Vec<i32> = match step {
                Step::Powers(base) => (0..lanes).rev().map(|later_lanes| base.wrapping_pow(later_lanes)).collect(),
                Step::Counter => (0..lanes as i32).collect(),
                _ => continue,
            };
            let mut label = self.asm.code.create_label();
            self.asm.code.set_label(&mut label)?;
            self.asm.code.dd_i(&ints)?;
            self.tables.insert(id, label);
            size += size_of_val(ints.as_slice());
        }
        Ok(size)
    }

    /// Fills the registers that keep their place from one group to the next.
    pub(super) fn set_up_steps(&mut self) -> Result<()> {
        let input = |index: usize| slot(self.program.streams.len() + index);
        for (id, &(step, ty)) in self.program.steps.iter().enumerate() {
            let shape = self.shape(ty);
            let result = self.kernel.registers[id];
            match step {
                Step::Input(index) => self.asm.load_spread(shape, result, input(index))?,
                Step::Constant(bits) => self.asm.fill(shape, result, bits)?,
                Step::Accumulator(op) => self.asm.fill(shape, result, identity(op, ty))?,
                Step::Seeded(index) => self.asm.code.vex().vmovd(XMM[result], input(index))?,
                Step::Power(base) => self.asm.fill(shape, result, base.wrapping_pow(shape.count as u32).into())?,
                Step::Powers(_) => self.asm.load(shape, result, ty, ptr(self.tables[&id]), Active::All)?,
                Step::Counter => self.asm.load(shape, LANE_NUMBERS, ty, ptr(self.tables[&id]), Active::All)?,
                _ => {}
            }
        }
        self.emit_steps(self.program.hoisted.iter().copied(), Active::All)
    }

    pub(super) fn group(&mut self, active: Active) -> Result<()> {
        let program = self.program;
        self.emit_steps((0..program.steps.len()).filter(|id| !program.hoisted.contains(id)), active)
    }

    fn emit_steps(&mut self, ids: impl Iterator<Item = StepId>, active: Active) -> Result<()> {
        let registers = &self.kernel.registers;
        for id in ids {
            let (step, ty) = self.program.steps[id];
            let shape = self.shape(ty);
            let result = registers[id];
            match step {
                Step::Input(_)
                | Step::Constant(_)
                | Step::Accumulator(_)
                | Step::Seeded(_)
                | Step::Power(_)
                | Step::Powers(_) => {}
                Step::Counter => {
                    self.asm.code.vex().vmovd(XMM[result], esi)?;
                    self.asm.spread(shape, result)?;
                    self.asm.binary(LaneOp::Add, shape, result, result, LANE_NUMBERS)?;
                }
                Step::Load(stream, displacement) => {
                    let place = self.element(stream, displacement);
                    self.asm.load(shape, result, self.program.streams[stream], place, active)?;
                }
                Step::Store(stream, displacement, value) => {
                    let place = self.element(stream, displacement);
                    self.asm.store(shape, registers[value], self.program.streams[stream], place, active)?;
                }
                Step::Unary(LaneOp::HalfToFloat, operand)
                    if let (Step::Load(stream, displacement), _) = self.program.steps[operand]
                        && self.program.streams[stream].size() == 2
                        && operand + 1 == id
                        && active != Active::Masked =>
                {
                    let place = self.element(stream, displacement);
                    self.asm.load_halves(shape, result, place)?;
                }
                Step::Unary(op, operand) => self.asm.unary(op, shape, result, registers[operand])?,
                Step::Binary(op, left, right) => {
                    self.asm.binary(op, shape, result, registers[left], registers[right])?;
                }
                Step::Shift(op, operand, count) => self.asm.shift(op, shape, result, registers[operand], count)?,
                Step::Convert(operand) => {
                    self.asm.convert(self.program.type_of(operand), shape, result, registers[operand])?;
                }
                Step::Compare(test, left, right) => {
                    self.asm.compare(test, shape, result, registers[left], registers[right])?;
                }
                Step::Exit(mask) => self.exit(id, mask, active)?,
                Step::Update(accumulator, value) => {
                    self.asm.copy(shape, registers[accumulator], registers[value], active)?;
                }
            }
        }
        Ok(())
    }

    /// The address of a stream's element at the counter plus `displacement`.
    pub(super) fn element(&self, stream: usize, displacement: i32) -> AsmMemoryOperand {
        let size = self.program.streams[stream].size() as i32;
        ptr(STREAMS[stream] + rsi * size + displacement * size)
    }

    /// Leaves if any lane of `mask` is set, with a bit for each lane in `k2`, or for each byte in `eax`.
    fn exit(&mut self, id: StepId, mask: StepId, active: Active) -> Result<()> {
        let (source, ty) = self.program.steps[mask];
        let follows_comparison = id == mask + 1 && matches!(source, Step::Compare(..));
        let is_in_k2 = self.asm.has_avx512 && follows_comparison;
        if !is_in_k2 {
            self.asm.gather_signs(self.shape(ty), self.kernel.registers[mask])?;
        }
        let code = &mut self.asm.code;
        match active {
            Active::Masked => code.ktestq(k2, k1)?,
            _ if self.asm.has_avx512 => code.kortestq(k2, k2)?,
            _ => code.test(eax, eax)?,
        }
        Ok(code.jne(self.early_exit)?)
    }
}

/// The bits that an accumulator starts with, which leave the other operand of `op` as it is.
fn identity(op: LaneOp, ty: BasicType) -> i64 {
    let lowest = -1 << (ty.size() * 8 - 1);
    match op {
        _ if ty == BasicType::Float => f32::INFINITY.to_bits().into(),
        _ if ty == BasicType::Double => f64::INFINITY.to_bits() as i64,
        LaneOp::And => -1,
        LaneOp::Min => !lowest,
        LaneOp::Max => lowest,
        _ => 0,
    }
}
