//! The instructions that drop bits: rounding, packing ints into shorts or bytes, and half-precision floats.

use anyhow::Result;
use crease_classfile::BasicType;
use iced_x86::code_asm::*;

use super::instructions::{Assembler, Shape};
use super::registers::{SCRATCH, XMM, YMM, ZMM, at_avx2_width, at_width};
use crate::ir::kernel::LaneOp;

const TO_NEAREST: i32 = 0;
const DOWNWARD: i32 = 1;
const UPWARD: i32 = 2;

impl Assembler {
    pub fn round(&mut self, op: LaneOp, shape: Shape, result: usize, operand: usize) -> Result<()> {
        let mode = match op {
            LaneOp::Floor => DOWNWARD,
            LaneOp::Ceil => UPWARD,
            _ => TO_NEAREST,
        };
        let code = &mut self.code;
        match (shape.bytes(), shape.lane) {
            (64, BasicType::Float) => code.vrndscaleps(ZMM[result], ZMM[operand], mode)?,
            (64, _) => code.vrndscalepd(ZMM[result], ZMM[operand], mode)?,
            (bytes, BasicType::Float) => {
                at_avx2_width!(bytes, |vector| code.vroundps(vector[result], vector[operand], mode)?)
            }
            (bytes, _) => at_avx2_width!(bytes, |vector| code.vroundpd(vector[result], vector[operand], mode)?),
        }
        Ok(())
    }

    pub fn widen_halves(&mut self, floats: Shape, result: usize, operand: usize) -> Result<()> {
        if self.has_avx512 {
            at_width!(floats.bytes(), |whole, half| self.code.vpmovdw(half[SCRATCH], whole[operand])?);
        } else {
            self.pack(floats, operand, BasicType::Short)?;
        }
        at_width!(floats.bytes(), |whole, half| self.code.vcvtph2ps(whole[result], half[SCRATCH])?);
        Ok(())
    }

    pub fn load_halves(&mut self, floats: Shape, result: usize, place: AsmMemoryOperand) -> Result<()> {
        at_width!(floats.bytes(), |vector| self.code.vcvtph2ps(vector[result], place)?);
        Ok(())
    }

    pub fn narrow_floats(&mut self, ints: Shape, result: usize, operand: usize) -> Result<()> {
        at_width!(ints.bytes(), |whole, half| {
            self.code.vcvtps2ph(half[SCRATCH], whole[operand], TO_NEAREST)?;
            self.code.vpmovsxwd(whole[result], half[SCRATCH])?;
        });
        Ok(())
    }

    pub fn pack_and_store(
        &mut self,
        ints: Shape,
        operand: usize,
        element: BasicType,
        place: AsmMemoryOperand,
    ) -> Result<()> {
        self.pack(ints, operand, element)?;
        match ints.count * element.size() {
            4 => self.code.vmovd(place, XMM[SCRATCH])?,
            8 => self.code.vmovq(place, XMM[SCRATCH])?,
            _ => self.code.vmovdqu(place, XMM[SCRATCH])?,
        }
        Ok(())
    }

    /// Leaves the low ends of the ints side by side in the scratch register. AVX2 narrows only with saturation, and only
    /// within each half of a register. So this clears the high bits first, and joins the halves afterwards.
    fn pack(&mut self, ints: Shape, operand: usize, element: BasicType) -> Result<()> {
        let high_bits = 32 - 8 * element.size() as u8;
        self.shift(LaneOp::Shl, ints, SCRATCH, operand, high_bits)?;
        self.shift(LaneOp::Ushr, ints, SCRATCH, SCRATCH, high_bits)?;
        let code = &mut self.code;
        at_avx2_width!(ints.bytes(), |vector| code.vpackusdw(vector[SCRATCH], vector[SCRATCH], vector[SCRATCH])?);
        if ints.bytes() > 16 {
            const QUARTERS_0_AND_2: i32 = 0b10_00;
            code.vpermq(YMM[SCRATCH], YMM[SCRATCH], QUARTERS_0_AND_2)?;
        }
        if element == BasicType::Byte {
            code.vpackuswb(XMM[SCRATCH], XMM[SCRATCH], XMM[SCRATCH])?;
        }
        Ok(())
    }
}
