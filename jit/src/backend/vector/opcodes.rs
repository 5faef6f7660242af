//! The vector instructions for each operator and type of lane.

use crease_classfile::BasicType::{self, Byte, Char, Double, Float, Int, Long, Short};
use iced_x86::Code::{self, *};

use crate::ir::Test;
use crate::ir::kernel::LaneOp;

/// One instruction's 128-bit forms: for AVX2, if it has one, and for AVX-512. The wider forms follow each in [`Code`].
#[derive(Clone, Copy)]
pub(super) struct Opcode(pub Option<Code>, pub Code);

const fn both(vex: Code, evex: Code) -> Opcode {
    Opcode(Some(vex), evex)
}

/// Chooses among forms for lanes of 1, 2, 4 and 8 bytes.
fn by_size<T: Copy>(ty: BasicType, forms: [T; 4]) -> T {
    forms[ty.size().ilog2() as usize]
}

#[rustfmt::skip]
pub(super) fn operator(op: LaneOp, ty: BasicType) -> Option<Opcode> {
    Some(match (op, ty) {
        (LaneOp::Add, Byte) => both(VEX_Vpaddb_xmm_xmm_xmmm128, EVEX_Vpaddb_xmm_k1z_xmm_xmmm128),
        (LaneOp::Add, Short) => both(VEX_Vpaddw_xmm_xmm_xmmm128, EVEX_Vpaddw_xmm_k1z_xmm_xmmm128),
        (LaneOp::Add, Int) => both(VEX_Vpaddd_xmm_xmm_xmmm128, EVEX_Vpaddd_xmm_k1z_xmm_xmmm128b32),
        (LaneOp::Add, Long) => both(VEX_Vpaddq_xmm_xmm_xmmm128, EVEX_Vpaddq_xmm_k1z_xmm_xmmm128b64),
        (LaneOp::Add, Float) => both(VEX_Vaddps_xmm_xmm_xmmm128, EVEX_Vaddps_xmm_k1z_xmm_xmmm128b32),
        (LaneOp::Add, Double) => both(VEX_Vaddpd_xmm_xmm_xmmm128, EVEX_Vaddpd_xmm_k1z_xmm_xmmm128b64),
        (LaneOp::Sub, Byte) => both(VEX_Vpsubb_xmm_xmm_xmmm128, EVEX_Vpsubb_xmm_k1z_xmm_xmmm128),
        (LaneOp::Sub, Short) => both(VEX_Vpsubw_xmm_xmm_xmmm128, EVEX_Vpsubw_xmm_k1z_xmm_xmmm128),
        (LaneOp::Sub, Int) => both(VEX_Vpsubd_xmm_xmm_xmmm128, EVEX_Vpsubd_xmm_k1z_xmm_xmmm128b32),
        (LaneOp::Sub, Long) => both(VEX_Vpsubq_xmm_xmm_xmmm128, EVEX_Vpsubq_xmm_k1z_xmm_xmmm128b64),
        (LaneOp::Sub, Float) => both(VEX_Vsubps_xmm_xmm_xmmm128, EVEX_Vsubps_xmm_k1z_xmm_xmmm128b32),
        (LaneOp::Sub, Double) => both(VEX_Vsubpd_xmm_xmm_xmmm128, EVEX_Vsubpd_xmm_k1z_xmm_xmmm128b64),
        (LaneOp::Mul, Short) => both(VEX_Vpmullw_xmm_xmm_xmmm128, EVEX_Vpmullw_xmm_k1z_xmm_xmmm128),
        (LaneOp::Mul, Int) => both(VEX_Vpmulld_xmm_xmm_xmmm128, EVEX_Vpmulld_xmm_k1z_xmm_xmmm128b32),
        (LaneOp::Mul, Long) => Opcode(None, EVEX_Vpmullq_xmm_k1z_xmm_xmmm128b64),
        (LaneOp::Mul, Float) => both(VEX_Vmulps_xmm_xmm_xmmm128, EVEX_Vmulps_xmm_k1z_xmm_xmmm128b32),
        (LaneOp::Mul, Double) => both(VEX_Vmulpd_xmm_xmm_xmmm128, EVEX_Vmulpd_xmm_k1z_xmm_xmmm128b64),
        (LaneOp::Div, Float) => both(VEX_Vdivps_xmm_xmm_xmmm128, EVEX_Vdivps_xmm_k1z_xmm_xmmm128b32),
        (LaneOp::Div, Double) => both(VEX_Vdivpd_xmm_xmm_xmmm128, EVEX_Vdivpd_xmm_k1z_xmm_xmmm128b64),
        (LaneOp::And, _) => both(VEX_Vpand_xmm_xmm_xmmm128, EVEX_Vpandd_xmm_k1z_xmm_xmmm128b32),
        (LaneOp::Or, _) => both(VEX_Vpor_xmm_xmm_xmmm128, EVEX_Vpord_xmm_k1z_xmm_xmmm128b32),
        (LaneOp::Xor, _) => both(VEX_Vpxor_xmm_xmm_xmmm128, EVEX_Vpxord_xmm_k1z_xmm_xmmm128b32),
        (LaneOp::Shl, Int) => both(VEX_Vpsllvd_xmm_xmm_xmmm128, EVEX_Vpsllvd_xmm_k1z_xmm_xmmm128b32),
        (LaneOp::Shl, Long) => both(VEX_Vpsllvq_xmm_xmm_xmmm128, EVEX_Vpsllvq_xmm_k1z_xmm_xmmm128b64),
        (LaneOp::Shr, Int) => both(VEX_Vpsravd_xmm_xmm_xmmm128, EVEX_Vpsravd_xmm_k1z_xmm_xmmm128b32),
        (LaneOp::Shr, Long) => Opcode(None, EVEX_Vpsravq_xmm_k1z_xmm_xmmm128b64),
        (LaneOp::Ushr, Int) => both(VEX_Vpsrlvd_xmm_xmm_xmmm128, EVEX_Vpsrlvd_xmm_k1z_xmm_xmmm128b32),
        (LaneOp::Ushr, Long) => both(VEX_Vpsrlvq_xmm_xmm_xmmm128, EVEX_Vpsrlvq_xmm_k1z_xmm_xmmm128b64),
        (LaneOp::Min, Int) => both(VEX_Vpminsd_xmm_xmm_xmmm128, EVEX_Vpminsd_xmm_k1z_xmm_xmmm128b32),
        (LaneOp::Min, Long) => Opcode(None, EVEX_Vpminsq_xmm_k1z_xmm_xmmm128b64),
        (LaneOp::Min, Float) => both(VEX_Vminps_xmm_xmm_xmmm128, EVEX_Vminps_xmm_k1z_xmm_xmmm128b32),
        (LaneOp::Min, Double) => both(VEX_Vminpd_xmm_xmm_xmmm128, EVEX_Vminpd_xmm_k1z_xmm_xmmm128b64),
        (LaneOp::Max, Int) => both(VEX_Vpmaxsd_xmm_xmm_xmmm128, EVEX_Vpmaxsd_xmm_k1z_xmm_xmmm128b32),
        (LaneOp::Max, Long) => Opcode(None, EVEX_Vpmaxsq_xmm_k1z_xmm_xmmm128b64),
        (LaneOp::Abs, Int) => both(VEX_Vpabsd_xmm_xmmm128, EVEX_Vpabsd_xmm_k1z_xmmm128b32),
        (LaneOp::Abs, Long) => Opcode(None, EVEX_Vpabsq_xmm_k1z_xmmm128b64),
        (LaneOp::Sqrt, Float) => both(VEX_Vsqrtps_xmm_xmmm128, EVEX_Vsqrtps_xmm_k1z_xmmm128b32),
        (LaneOp::Sqrt, Double) => both(VEX_Vsqrtpd_xmm_xmmm128, EVEX_Vsqrtpd_xmm_k1z_xmmm128b64),
        _ => return None,
    })
}

/// Its width is that of the wider type. The narrower operand may be in memory, unless it is a float's.
#[rustfmt::skip]
pub(super) fn conversion(from: BasicType, to: BasicType) -> Option<Opcode> {
    Some(match (from, to) {
        (Byte, Int) => both(VEX_Vpmovsxbd_xmm_xmmm32, EVEX_Vpmovsxbd_xmm_k1z_xmmm32),
        (Short, Int) => both(VEX_Vpmovsxwd_xmm_xmmm64, EVEX_Vpmovsxwd_xmm_k1z_xmmm64),
        (Char, Int) => both(VEX_Vpmovzxwd_xmm_xmmm64, EVEX_Vpmovzxwd_xmm_k1z_xmmm64),
        (Int, Byte) => Opcode(None, EVEX_Vpmovdb_xmmm32_k1z_xmm),
        (Int, Short | Char) => Opcode(None, EVEX_Vpmovdw_xmmm64_k1z_xmm),
        (Int, Long) => both(VEX_Vpmovsxdq_xmm_xmmm64, EVEX_Vpmovsxdq_xmm_k1z_xmmm64),
        (Long, Int) => Opcode(None, EVEX_Vpmovqd_xmmm64_k1z_xmm),
        (Int, Float) => both(VEX_Vcvtdq2ps_xmm_xmmm128, EVEX_Vcvtdq2ps_xmm_k1z_xmmm128b32),
        (Int, Double) => both(VEX_Vcvtdq2pd_xmm_xmmm64, EVEX_Vcvtdq2pd_xmm_k1z_xmmm64b32),
        (Float, Double) => both(VEX_Vcvtps2pd_xmm_xmmm64, EVEX_Vcvtps2pd_xmm_k1z_xmmm64b32),
        (Double, Float) => both(VEX_Vcvtpd2ps_xmm_xmmm128, EVEX_Vcvtpd2ps_xmm_k1z_xmmm128b64),
        _ => return None,
    })
}

/// For floats, with the predicate to add. For integers, `Less` tests whether the second operand is greater.
pub(super) fn comparison(test: Test, ty: BasicType) -> (Opcode, Option<i32>) {
    let predicate = Some([Test::Equal, Test::Less].iter().position(|&known| known == test).unwrap_or(2) as i32);
    let equal = [
        both(VEX_Vpcmpeqb_xmm_xmm_xmmm128, EVEX_Vpcmpeqb_kr_k1_xmm_xmmm128),
        both(VEX_Vpcmpeqw_xmm_xmm_xmmm128, EVEX_Vpcmpeqw_kr_k1_xmm_xmmm128),
        both(VEX_Vpcmpeqd_xmm_xmm_xmmm128, EVEX_Vpcmpeqd_kr_k1_xmm_xmmm128b32),
        both(VEX_Vpcmpeqq_xmm_xmm_xmmm128, EVEX_Vpcmpeqq_kr_k1_xmm_xmmm128b64),
    ];
    let greater = [
        both(VEX_Vpcmpgtb_xmm_xmm_xmmm128, EVEX_Vpcmpgtb_kr_k1_xmm_xmmm128),
        both(VEX_Vpcmpgtw_xmm_xmm_xmmm128, EVEX_Vpcmpgtw_kr_k1_xmm_xmmm128),
        both(VEX_Vpcmpgtd_xmm_xmm_xmmm128, EVEX_Vpcmpgtd_kr_k1_xmm_xmmm128b32),
        both(VEX_Vpcmpgtq_xmm_xmm_xmmm128, EVEX_Vpcmpgtq_kr_k1_xmm_xmmm128b64),
    ];
    match ty {
        Float => (both(VEX_Vcmpps_xmm_xmm_xmmm128_imm8, EVEX_Vcmpps_kr_k1_xmm_xmmm128b32_imm8), predicate),
        Double => (both(VEX_Vcmppd_xmm_xmm_xmmm128_imm8, EVEX_Vcmppd_kr_k1_xmm_xmmm128b64_imm8), predicate),
        _ => (by_size(ty, if test == Test::Equal { equal } else { greater }), None),
    }
}

/// Also from a register.
pub(super) fn load(ty: BasicType) -> Opcode {
    let forms = [
        EVEX_Vmovdqu8_xmm_k1z_xmmm128,
        EVEX_Vmovdqu16_xmm_k1z_xmmm128,
        EVEX_Vmovdqu32_xmm_k1z_xmmm128,
        EVEX_Vmovdqu64_xmm_k1z_xmmm128,
    ];
    both(VEX_Vmovdqu_xmm_xmmm128, by_size(ty, forms))
}

pub(super) fn store(ty: BasicType) -> Opcode {
    let forms = [
        EVEX_Vmovdqu8_xmmm128_k1z_xmm,
        EVEX_Vmovdqu16_xmmm128_k1z_xmm,
        EVEX_Vmovdqu32_xmmm128_k1z_xmm,
        EVEX_Vmovdqu64_xmmm128_k1z_xmm,
    ];
    both(VEX_Vmovdqu_xmmm128_xmm, by_size(ty, forms))
}

pub(super) fn broadcast(ty: BasicType) -> Opcode {
    let forms = [
        both(VEX_Vpbroadcastb_xmm_xmmm8, EVEX_Vpbroadcastb_xmm_k1z_xmmm8),
        both(VEX_Vpbroadcastw_xmm_xmmm16, EVEX_Vpbroadcastw_xmm_k1z_xmmm16),
        both(VEX_Vpbroadcastd_xmm_xmmm32, EVEX_Vpbroadcastd_xmm_k1z_xmmm32),
        both(VEX_Vpbroadcastq_xmm_xmmm64, EVEX_Vpbroadcastq_xmm_k1z_xmmm64),
    ];
    by_size(ty, forms)
}

pub(super) fn mask_to_lanes(ty: BasicType) -> Opcode {
    Opcode(None, by_size(ty, [EVEX_Vpmovm2b_xmm_kr, EVEX_Vpmovm2w_xmm_kr, EVEX_Vpmovm2d_xmm_kr, EVEX_Vpmovm2q_xmm_kr]))
}

pub(super) fn lanes_to_mask(ty: BasicType) -> Opcode {
    Opcode(None, by_size(ty, [EVEX_Vpmovb2m_kr_xmm, EVEX_Vpmovw2m_kr_xmm, EVEX_Vpmovd2m_kr_xmm, EVEX_Vpmovq2m_kr_xmm]))
}

pub(super) const PACK_WORDS: Opcode = both(VEX_Vpackusdw_xmm_xmm_xmmm128, EVEX_Vpackusdw_xmm_k1z_xmm_xmmm128b32);
