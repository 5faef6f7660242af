//! Chooses the instruction for each operator and type of lane. Registers are given by number.

use anyhow::{Result, bail};
use crease_classfile::BasicType::{self, Byte, Char, Double, Float, Int, Long, Short};
use iced_x86::code_asm::*;

use super::registers::{LANE_NUMBERS, SCRATCH, XMM, YMM, ZMM, at_avx2_width, at_width};
use crate::ir::Test;
use crate::ir::kernel::LaneOp;

/// The lanes that a load, a store or a move touches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Active {
    All,
    /// Those in `k1`. A load clears the others, and a move keeps them.
    Masked,
    /// A store takes those that are set in the vector at `rax` plus `rcx` lanes. All else takes all.
    Edge,
}

/// The type of a vector.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub lane: BasicType,
    pub count: usize,
}

impl Shape {
    pub fn bytes(self) -> usize {
        self.count * self.lane.size()
    }

    fn with_lane(self, lane: BasicType) -> Shape {
        Shape { lane, ..self }
    }
}

/// Copies `source`, which is memory or the first lane of a register, to every lane of register `result`.
macro_rules! broadcast {
    ($code:expr, $shape:expr, $result:expr, $source:expr) => {
        at_width!($shape.bytes(), |vector| match $shape.lane.size() {
            1 => $code.vpbroadcastb(vector[$result], $source)?,
            2 => $code.vpbroadcastw(vector[$result], $source)?,
            4 => $code.vpbroadcastd(vector[$result], $source)?,
            _ => $code.vpbroadcastq(vector[$result], $source)?,
        })
    };
}

/// Moves a vector between the destination and the source that `operands` gives. A mask needs to know the lanes' size.
macro_rules! move_lanes {
    ($assembler:expr, $shape:expr, |$vector:ident| $operands:expr) => {
        if $assembler.has_avx512 {
            at_width!($shape.bytes(), |$vector| {
                let (destination, source) = $operands;
                match $shape.lane.size() {
                    1 => $assembler.code.vmovdqu8(destination, source)?,
                    2 => $assembler.code.vmovdqu16(destination, source)?,
                    4 => $assembler.code.vmovdqu32(destination, source)?,
                    _ => $assembler.code.vmovdqu64(destination, source)?,
                }
            })
        } else {
            at_avx2_width!($shape.bytes(), |$vector| {
                let (destination, source) = $operands;
                $assembler.code.vmovdqu(destination, source)?
            })
        }
    };
}

pub(super) struct Assembler {
    pub code: CodeAssembler,
    /// Whether it may use AVX-512. It then prefers those encodings at every width.
    pub has_avx512: bool,
}

impl Assembler {
    pub fn new(has_avx512: bool) -> Result<Assembler> {
        let mut code = CodeAssembler::new(64)?;
        code.set_prefer_vex(!has_avx512);
        Ok(Assembler { code, has_avx512 })
    }

    pub fn unary(&mut self, op: LaneOp, shape: Shape, result: usize, operand: usize) -> Result<()> {
        match op {
            LaneOp::Floor | LaneOp::Ceil | LaneOp::Rint => return self.round(op, shape, result, operand),
            LaneOp::HalfToFloat => return self.widen_halves(shape, result, operand),
            LaneOp::FloatToHalf => return self.narrow_floats(shape, result, operand),
            _ => {}
        }
        let code = &mut self.code;
        at_width!(shape.bytes(), |vector| {
            let (result, operand) = (vector[result], vector[operand]);
            match (op, shape.lane) {
                (LaneOp::Abs, Byte) => code.vpabsb(result, operand)?,
                (LaneOp::Abs, Short) => code.vpabsw(result, operand)?,
                (LaneOp::Abs, Int) => code.vpabsd(result, operand)?,
                (LaneOp::Abs, Long) if self.has_avx512 => code.vpabsq(result, operand)?,
                (LaneOp::BitCount, Int) if self.has_avx512 => code.vpopcntd(result, operand)?,
                (LaneOp::BitCount, Long) if self.has_avx512 => code.vpopcntq(result, operand)?,
                (LaneOp::LeadingZeros, Int) if self.has_avx512 => code.vplzcntd(result, operand)?,
                (LaneOp::LeadingZeros, Long) if self.has_avx512 => code.vplzcntq(result, operand)?,
                (LaneOp::Sqrt, Float) => code.vsqrtps(result, operand)?,
                (LaneOp::Sqrt, Double) => code.vsqrtpd(result, operand)?,
                _ => bail!("no instruction does {op:?} on lanes of {:?}", shape.lane),
            }
        });
        Ok(())
    }

    pub fn shift(&mut self, op: LaneOp, shape: Shape, result: usize, operand: usize, count: u8) -> Result<()> {
        let code = &mut self.code;
        let count = i32::from(count);
        at_width!(shape.bytes(), |vector| {
            let (result, operand) = (vector[result], vector[operand]);
            match (op, shape.lane.size()) {
                (LaneOp::Shl, 1 | 2) => code.vpsllw(result, operand, count)?,
                (LaneOp::Shl, 4) => code.vpslld(result, operand, count)?,
                (LaneOp::Shl, _) => code.vpsllq(result, operand, count)?,
                (LaneOp::Shr, 1 | 2) => code.vpsraw(result, operand, count)?,
                (LaneOp::Shr, 4) => code.vpsrad(result, operand, count)?,
                (LaneOp::Shr, _) => code.vpsraq(result, operand, count)?,
                (_, 1 | 2) => code.vpsrlw(result, operand, count)?,
                (_, 4) => code.vpsrld(result, operand, count)?,
                _ => code.vpsrlq(result, operand, count)?,
            }
        });
        Ok(())
    }

    /// AVX2 has no instruction for the least or the greatest long.
    fn choose_long(&mut self, op: LaneOp, shape: Shape, result: usize, left: usize, right: usize) -> Result<()> {
        // The scratch register is an operand only for the totals, when the lanes' numbers are no longer needed.
        let mask = if right == SCRATCH { LANE_NUMBERS } else { SCRATCH };
        let (otherwise, if_greater) = if op == LaneOp::Max { (right, left) } else { (left, right) };
        at_avx2_width!(shape.bytes(), |vector| {
            self.code.vpcmpgtq(vector[mask], vector[left], vector[right])?;
            self.code.vblendvpd(vector[result], vector[otherwise], vector[if_greater], vector[mask])?
        });
        Ok(())
    }

    /// By the count in the first lane of `count`.
    fn shift_shorts(&mut self, op: LaneOp, shape: Shape, result: usize, operand: usize, count: usize) -> Result<()> {
        let code = &mut self.code;
        code.vpmovzxwq(XMM[SCRATCH], XMM[count])?;
        at_width!(shape.bytes(), |vector| match op {
            LaneOp::Shl => code.vpsllw(vector[result], vector[operand], XMM[SCRATCH])?,
            LaneOp::Shr => code.vpsraw(vector[result], vector[operand], XMM[SCRATCH])?,
            _ => code.vpsrlw(vector[result], vector[operand], XMM[SCRATCH])?,
        });
        Ok(())
    }

    pub fn binary(&mut self, op: LaneOp, shape: Shape, result: usize, left: usize, right: usize) -> Result<()> {
        if shape.lane == Short && matches!(op, LaneOp::Shl | LaneOp::Shr | LaneOp::Ushr) {
            return self.shift_shorts(op, shape, result, left, right);
        }
        if shape.lane == Long && !self.has_avx512 && matches!(op, LaneOp::Min | LaneOp::Max) {
            return self.choose_long(op, shape, result, left, right);
        }
        let code = &mut self.code;
        if !self.has_avx512 && matches!(op, LaneOp::And | LaneOp::Or | LaneOp::Xor) {
            at_avx2_width!(shape.bytes(), |vector| match op {
                LaneOp::And => code.vpand(vector[result], vector[left], vector[right])?,
                LaneOp::Or => code.vpor(vector[result], vector[left], vector[right])?,
                _ => code.vpxor(vector[result], vector[left], vector[right])?,
            });
            return Ok(());
        }
        at_width!(shape.bytes(), |vector| {
            let (result, left, right) = (vector[result], vector[left], vector[right]);
            let added = match (op, shape.lane) {
                (LaneOp::Add, Byte) => code.vpaddb(result, left, right),
                (LaneOp::Add, Short) => code.vpaddw(result, left, right),
                (LaneOp::Add, Int) => code.vpaddd(result, left, right),
                (LaneOp::Add, Long) => code.vpaddq(result, left, right),
                (LaneOp::Add, Float) => code.vaddps(result, left, right),
                (LaneOp::Add, Double) => code.vaddpd(result, left, right),
                (LaneOp::Sub, Byte) => code.vpsubb(result, left, right),
                (LaneOp::Sub, Short) => code.vpsubw(result, left, right),
                (LaneOp::Sub, Int) => code.vpsubd(result, left, right),
                (LaneOp::Sub, Long) => code.vpsubq(result, left, right),
                (LaneOp::Sub, Float) => code.vsubps(result, left, right),
                (LaneOp::Sub, Double) => code.vsubpd(result, left, right),
                (LaneOp::Mul, Short) => code.vpmullw(result, left, right),
                (LaneOp::Mul, Int) => code.vpmulld(result, left, right),
                (LaneOp::Mul, Long) if self.has_avx512 => code.vpmullq(result, left, right),
                (LaneOp::MulLowHalves, Long) => code.vpmuludq(result, left, right),
                (LaneOp::Mul, Float) => code.vmulps(result, left, right),
                (LaneOp::Mul, Double) => code.vmulpd(result, left, right),
                (LaneOp::Div, Float) => code.vdivps(result, left, right),
                (LaneOp::Div, Double) => code.vdivpd(result, left, right),
                (LaneOp::And, _) => code.vpandd(result, left, right),
                (LaneOp::Or, _) => code.vpord(result, left, right),
                (LaneOp::Xor, _) => code.vpxord(result, left, right),
                (LaneOp::Shl, Int) => code.vpsllvd(result, left, right),
                (LaneOp::Shl, Long) => code.vpsllvq(result, left, right),
                (LaneOp::Shr, Int) => code.vpsravd(result, left, right),
                (LaneOp::Shr, Long) if self.has_avx512 => code.vpsravq(result, left, right),
                (LaneOp::Ushr, Int) => code.vpsrlvd(result, left, right),
                (LaneOp::Ushr, Long) => code.vpsrlvq(result, left, right),
                (LaneOp::Min, Int) => code.vpminsd(result, left, right),
                (LaneOp::Min, Long) if self.has_avx512 => code.vpminsq(result, left, right),
                (LaneOp::Min, Float) => code.vminps(result, left, right),
                (LaneOp::Min, Double) => code.vminpd(result, left, right),
                (LaneOp::Max, Int) => code.vpmaxsd(result, left, right),
                (LaneOp::Max, Long) if self.has_avx512 => code.vpmaxsq(result, left, right),
                _ => bail!("no instruction does {op:?} on lanes of {:?}", shape.lane),
            };
            Ok(added?)
        })
    }

    pub fn convert(&mut self, from: BasicType, to: Shape, result: usize, operand: usize) -> Result<()> {
        let code = &mut self.code;
        let wider = to.bytes().max(to.with_lane(from).bytes());
        at_width!(wider, |whole, half| match (from, to.lane) {
            (Int, Long) => code.vpmovsxdq(whole[result], half[operand])?,
            (Long, Int) if self.has_avx512 => code.vpmovqd(half[result], whole[operand])?,
            (Int, Float) => code.vcvtdq2ps(whole[result], whole[operand])?,
            (Int, Double) => code.vcvtdq2pd(whole[result], half[operand])?,
            (Float, Double) => code.vcvtps2pd(whole[result], half[operand])?,
            (Double, Float) => code.vcvtpd2ps(half[result], whole[operand])?,
            (Float, Int) => code.vcvttps2dq(whole[result], whole[operand])?,
            (Double, Int) => code.vcvttpd2dq(half[result], whole[operand])?,
            (Long, Double) if self.has_avx512 => code.vcvtqq2pd(whole[result], whole[operand])?,
            (Double, Long) if self.has_avx512 => code.vcvttpd2qq(whole[result], whole[operand])?,
            _ => bail!("no instruction converts {from:?} to {:?}", to.lane),
        });
        Ok(())
    }

    /// Sets every bit of the lanes in which `test` holds. With AVX-512 it also leaves a bit for each lane in `k2`.
    pub fn compare(&mut self, test: Test, shape: Shape, result: usize, left: usize, right: usize) -> Result<()> {
        let code = &mut self.code;
        let float_predicate: i32 = match test {
            Test::Equal => 0,
            Test::Less => 1,
            _ => 2,
        };
        // Integers have only "greater than", so their operands are swapped.
        macro_rules! compare_into {
            ($outcome:expr, $left:expr, $right:expr) => {
                match (shape.lane, test) {
                    (Float, _) => code.vcmpps($outcome, $left, $right, float_predicate),
                    (Double, _) => code.vcmppd($outcome, $left, $right, float_predicate),
                    (Byte, Test::Equal) => code.vpcmpeqb($outcome, $right, $left),
                    (Short, Test::Equal) => code.vpcmpeqw($outcome, $right, $left),
                    (Int, Test::Equal) => code.vpcmpeqd($outcome, $right, $left),
                    (Long, Test::Equal) => code.vpcmpeqq($outcome, $right, $left),
                    (Byte, Test::Less) => code.vpcmpgtb($outcome, $right, $left),
                    (Short, Test::Less) => code.vpcmpgtw($outcome, $right, $left),
                    (Int, Test::Less) => code.vpcmpgtd($outcome, $right, $left),
                    (Long, Test::Less) => code.vpcmpgtq($outcome, $right, $left),
                    _ => bail!("no instruction makes this comparison on lanes of {:?}", shape.lane),
                }
            };
        }
        if !self.has_avx512 {
            at_avx2_width!(shape.bytes(), |vector| compare_into!(vector[result], vector[left], vector[right])?);
            return Ok(());
        }
        at_width!(shape.bytes(), |vector| {
            compare_into!(k2, vector[left], vector[right])?;
            match shape.lane.size() {
                1 => code.vpmovm2b(vector[result], k2)?,
                2 => code.vpmovm2w(vector[result], k2)?,
                4 => code.vpmovm2d(vector[result], k2)?,
                _ => code.vpmovm2q(vector[result], k2)?,
            }
        });
        Ok(())
    }

    /// Gathers the top bit of each lane in `k2`. Without AVX-512, it gathers that of each byte in `eax`.
    pub fn gather_signs(&mut self, shape: Shape, operand: usize) -> Result<()> {
        let code = &mut self.code;
        if !self.has_avx512 {
            at_avx2_width!(shape.bytes(), |vector| code.vpmovmskb(eax, vector[operand])?);
            return Ok(());
        }
        at_width!(shape.bytes(), |vector| match shape.lane.size() {
            1 => code.vpmovb2m(k2, vector[operand])?,
            2 => code.vpmovw2m(k2, vector[operand])?,
            4 => code.vpmovd2m(k2, vector[operand])?,
            _ => code.vpmovq2m(k2, vector[operand])?,
        });
        Ok(())
    }

    /// Puts `bits` in every lane. It may change `rax`.
    pub fn fill(&mut self, shape: Shape, result: usize, bits: i64) -> Result<()> {
        if bits == 0 {
            // Writing the low end of a register clears the rest.
            let low_end = Shape { count: 1, ..shape };
            return self.binary(LaneOp::Xor, low_end, result, result, result);
        }
        self.code.mov(rax, bits)?;
        self.code.vex().vmovq(XMM[result], rax)?;
        self.spread(shape, result)
    }

    /// Copies a register's first lane to all its lanes.
    pub fn spread(&mut self, shape: Shape, register: usize) -> Result<()> {
        broadcast!(self.code, shape, register, XMM[register]);
        Ok(())
    }

    /// Copies one value in memory to all the lanes.
    pub fn load_spread(&mut self, shape: Shape, result: usize, place: AsmMemoryOperand) -> Result<()> {
        broadcast!(self.code, shape, result, place);
        Ok(())
    }

    pub fn copy(&mut self, shape: Shape, result: usize, operand: usize, active: Active) -> Result<()> {
        move_lanes!(self, shape, |vector| {
            let result = if active == Active::Masked { vector[result].k1() } else { vector[result] };
            (result, vector[operand])
        });
        Ok(())
    }

    /// Loads a run of `element`s, which it widens if the lanes are larger.
    pub fn load(
        &mut self,
        shape: Shape,
        result: usize,
        element: BasicType,
        place: AsmMemoryOperand,
        active: Active,
    ) -> Result<()> {
        if element.size() == shape.lane.size() {
            move_lanes!(self, shape, |vector| {
                let result = if active == Active::Masked { vector[result].k1().z() } else { vector[result] };
                (result, place)
            });
            return Ok(());
        }
        at_width!(shape.bytes(), |vector| {
            let result = if active == Active::Masked { vector[result].k1().z() } else { vector[result] };
            match (element, shape.lane) {
                (Byte, Int) => self.code.vpmovsxbd(result, place)?,
                (Short, Int) => self.code.vpmovsxwd(result, place)?,
                (Char, Int) => self.code.vpmovzxwd(result, place)?,
                _ => bail!("no load widens {element:?} to {:?}", shape.lane),
            }
        });
        Ok(())
    }

    /// Stores a run of `element`s, which are the low ends of the lanes if those are larger.
    pub fn store(
        &mut self,
        shape: Shape,
        operand: usize,
        element: BasicType,
        place: AsmMemoryOperand,
        active: Active,
    ) -> Result<()> {
        if active == Active::Edge {
            at_avx2_width!(shape.bytes(), |vector| {
                self.code.vmovdqu(vector[SCRATCH], ptr(rax + rcx * element.size() as i32))?;
                self.code.vmaskmovps(place, vector[SCRATCH], vector[operand])?
            });
            return Ok(());
        }
        let place = if active == Active::Masked { place.k1() } else { place };
        match (shape.lane, element) {
            _ if element.size() == shape.lane.size() => move_lanes!(self, shape, |vector| (place, vector[operand])),
            (Int, Byte | Short | Char) if !self.has_avx512 => self.pack_and_store(shape, operand, element, place)?,
            (Int, Byte) => at_width!(shape.bytes(), |vector| self.code.vpmovdb(place, vector[operand])?),
            (Int, Short | Char) => at_width!(shape.bytes(), |vector| self.code.vpmovdw(place, vector[operand])?),
            _ => bail!("no store narrows {:?} to {element:?}", shape.lane),
        }
        Ok(())
    }

    /// Copies the upper half of the lanes to the low end of `result`.
    pub fn upper_half(&mut self, shape: Shape, result: usize, operand: usize) -> Result<()> {
        const INTS_2_AND_3: i32 = 0b11_10;
        const INT_1: i32 = 0b01;
        match shape.bytes() {
            64 => self.code.vextracti64x4(YMM[result], ZMM[operand], 1)?,
            32 => self.code.vextracti128(XMM[result], YMM[operand], 1)?,
            16 => self.code.vex().vpshufd(XMM[result], XMM[operand], INTS_2_AND_3)?,
            _ => self.code.vex().vpshufd(XMM[result], XMM[operand], INT_1)?,
        }
        Ok(())
    }
}
