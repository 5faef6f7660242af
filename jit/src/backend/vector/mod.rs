//! Vector instructions for AVX2 and AVX-512, which Cranelift lacks: its vectors stop at 128 bits.
//!
//! Cranelift still allocates their registers. For each wide instruction it is given a *carrier*: a 128-bit instruction
//! with operands of the same kinds. The machine pass then puts the real one in the carrier's place, with the registers
//! that Cranelift chose, and widens the moves and spills of those registers.
//!
//! ```text
//! v3: intx16 = lanes add v1, v2        vsubps xmm3, xmm1, xmm2        vpaddd zmm3, zmm1, zmm2
//! ```
//!
//! So a wide vector is an ordinary value, which may live across guards, polls and calls.
//!
//! | file | job |
//! |---|---|
//! | `select`, `mnemonics` | choose the instructions for an operation, and so say what is legal |
//! | `template` | describes an instruction whose registers are not yet known |
//! | `encode` | makes the real instruction, once they are |

mod encode;
mod mnemonics;
pub(super) mod select;
mod template;
#[cfg(test)]
mod tests;

use crease_classfile::BasicType;

use super::lower;
use crate::ir::{LaneOp, Type};
use crate::target::VectorInstructions;
pub(super) use encode::{Argument, instruction, vector_register};
pub(super) use template::{Carrier, Masking, Operand, Step, Template};

/// Each has all that those before it have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum InstructionSet {
    /// Cranelift's own 128-bit vectors.
    Portable,
    /// With FMA and F16C.
    Avx2,
    /// F, CD, BW, DQ and VL.
    Avx512,
    /// Also VBMI, VBMI2, VPOPCNTDQ, BITALG and GFNI, as from Ice Lake and Zen 4 on.
    IceLake,
}

impl InstructionSet {
    /// Whether it has the registers `k1` to `k7`, which hold one bit for each lane.
    pub fn has_opmasks(self) -> bool {
        self >= InstructionSet::Avx512
    }
}

impl VectorInstructions for InstructionSet {
    fn has(&self, op: LaneOp, result: Type, operands: &[Type]) -> bool {
        match self {
            InstructionSet::Portable => lower::is_portable(op, result, operands),
            _ => select::is_legal(*self, op, result, operands),
        }
    }

    fn can_mask(&self, lane: BasicType) -> bool {
        self.has_opmasks() || *self == InstructionSet::Avx2 && lane.size() >= 4
    }
}
