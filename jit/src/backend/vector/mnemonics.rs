//! The instruction for each operation and type of lane, where one does it.

use crease_classfile::BasicType::{self, Byte, Double, Float, Int, Long, Short};
use iced_x86::Mnemonic::{self, *};

use super::InstructionSet;
use crate::ir::{LaneOp, Shape};

/// For bytes, shorts, ints, longs, floats and doubles.
pub(super) type Row = [Mnemonic; 6];

const NONE: Mnemonic = INVALID;

pub(super) const MOVE_MASKED: Row = [Vmovdqu8, Vmovdqu16, Vmovdqu32, Vmovdqu64, Vmovups, Vmovupd];
pub(super) const BLEND: Row = [Vpblendmb, Vpblendmw, Vpblendmd, Vpblendmq, Vblendmps, Vblendmpd];
pub(super) const BROADCAST: Row = [Vpbroadcastb, Vpbroadcastw, Vpbroadcastd, Vpbroadcastq, Vbroadcastss, Vpbroadcastq];
pub(super) const PERMUTE: Row = [Vpermb, Vpermw, Vpermd, Vpermq, Vpermps, Vpermpd];
pub(super) const COMPRESS: Row = [Vpcompressb, Vpcompressw, Vpcompressd, Vpcompressq, Vcompressps, Vcompresspd];
pub(super) const EXPAND: Row = [Vpexpandb, Vpexpandw, Vpexpandd, Vpexpandq, Vexpandps, Vexpandpd];
pub(super) const EQUAL: Row = [Vpcmpeqb, Vpcmpeqw, Vpcmpeqd, Vpcmpeqq, NONE, NONE];
pub(super) const GREATER: Row = [Vpcmpgtb, Vpcmpgtw, Vpcmpgtd, Vpcmpgtq, NONE, NONE];
pub(super) const COMPARE: Row = [Vpcmpb, Vpcmpw, Vpcmpd, Vpcmpq, Vcmpps, Vcmppd];
pub(super) const COMPARE_UNSIGNED: Row = [Vpcmpub, Vpcmpuw, Vpcmpud, Vpcmpuq, NONE, NONE];
pub(super) const TO_OPMASK: Row = [Vpmovb2m, Vpmovw2m, Vpmovd2m, Vpmovq2m, NONE, NONE];
pub(super) const FROM_OPMASK: Row = [Vpmovm2b, Vpmovm2w, Vpmovm2d, Vpmovm2q, NONE, NONE];
pub(super) const SIGNS: Row = [Vpmovmskb, NONE, Vmovmskps, Vmovmskpd, NONE, NONE];

pub(super) fn of_lane(row: Row, lane: BasicType) -> Mnemonic {
    let [byte, short, int, long, float, double] = row;
    match lane {
        Byte => byte,
        Short => short,
        Int => int,
        Long => long,
        Float => float,
        _ => double,
    }
}

/// For operands that all have the result's shape. For floats, `Min` and `Max` give their second operand if either is a
/// NaN or both are zeros.
#[rustfmt::skip]
pub(super) fn lanewise(op: LaneOp, shape: Shape) -> Mnemonic {
    let is_full = shape.bytes() == 64;
    let row = match op {
        LaneOp::Add                   => [Vpaddb, Vpaddw, Vpaddd, Vpaddq, Vaddps, Vaddpd],
        LaneOp::Sub                   => [Vpsubb, Vpsubw, Vpsubd, Vpsubq, Vsubps, Vsubpd],
        LaneOp::Mul                   => [NONE, Vpmullw, Vpmulld, Vpmullq, Vmulps, Vmulpd],
        LaneOp::MulLowHalves          => [NONE, NONE, NONE, Vpmuludq, NONE, NONE],
        LaneOp::MulAddPairs           => [NONE, NONE, Vpmaddwd, NONE, NONE, NONE],
        LaneOp::Div                   => [NONE, NONE, NONE, NONE, Vdivps, Vdivpd],
        LaneOp::And if is_full        => [Vpandd, Vpandd, Vpandd, Vpandq, Vandps, Vandpd],
        LaneOp::And                   => [Vpand, Vpand, Vpand, Vpand, Vandps, Vandpd],
        LaneOp::Or if is_full         => [Vpord, Vpord, Vpord, Vporq, Vorps, Vorpd],
        LaneOp::Or                    => [Vpor, Vpor, Vpor, Vpor, Vorps, Vorpd],
        LaneOp::Xor if is_full        => [Vpxord, Vpxord, Vpxord, Vpxorq, Vxorps, Vxorpd],
        LaneOp::Xor                   => [Vpxor, Vpxor, Vpxor, Vpxor, Vxorps, Vxorpd],
        LaneOp::Min                   => [Vpminsb, Vpminsw, Vpminsd, Vpminsq, Vminps, Vminpd],
        LaneOp::Max                   => [Vpmaxsb, Vpmaxsw, Vpmaxsd, Vpmaxsq, Vmaxps, Vmaxpd],
        LaneOp::MinUnsigned           => [Vpminub, Vpminuw, Vpminud, Vpminuq, NONE, NONE],
        LaneOp::MaxUnsigned           => [Vpmaxub, Vpmaxuw, Vpmaxud, Vpmaxuq, NONE, NONE],
        LaneOp::AddSaturating         => [Vpaddsb, Vpaddsw, NONE, NONE, NONE, NONE],
        LaneOp::SubSaturating         => [Vpsubsb, Vpsubsw, NONE, NONE, NONE, NONE],
        LaneOp::AddSaturatingUnsigned => [Vpaddusb, Vpaddusw, NONE, NONE, NONE, NONE],
        LaneOp::SubSaturatingUnsigned => [Vpsubusb, Vpsubusw, NONE, NONE, NONE, NONE],
        LaneOp::Shl                   => [NONE, Vpsllvw, Vpsllvd, Vpsllvq, NONE, NONE],
        LaneOp::Shr                   => [NONE, Vpsravw, Vpsravd, Vpsravq, NONE, NONE],
        LaneOp::Ushr                  => [NONE, Vpsrlvw, Vpsrlvd, Vpsrlvq, NONE, NONE],
        LaneOp::RotateLeft            => [NONE, NONE, Vprolvd, Vprolvq, NONE, NONE],
        LaneOp::Abs                   => [Vpabsb, Vpabsw, Vpabsd, Vpabsq, NONE, NONE],
        LaneOp::Sqrt                  => [NONE, NONE, NONE, NONE, Vsqrtps, Vsqrtpd],
        LaneOp::Fma                   => [NONE, NONE, NONE, NONE, Vfmadd231ps, Vfmadd231pd],
        LaneOp::BitCount              => [Vpopcntb, Vpopcntw, Vpopcntd, Vpopcntq, NONE, NONE],
        LaneOp::LeadingZeros          => [NONE, NONE, Vplzcntd, Vplzcntq, NONE, NONE],
        LaneOp::ShuffleBytes          => [Vpshufb, NONE, NONE, NONE, NONE, NONE],
        _                             => [NONE; 6],
    };
    of_lane(row, shape.lane)
}

/// For one count in all lanes.
#[rustfmt::skip]
pub(super) fn shift(op: LaneOp, lane: BasicType) -> Mnemonic {
    let row = match op {
        LaneOp::Shl  => [NONE, Vpsllw, Vpslld, Vpsllq, NONE, NONE],
        LaneOp::Shr  => [NONE, Vpsraw, Vpsrad, Vpsraq, NONE, NONE],
        LaneOp::Ushr => [NONE, Vpsrlw, Vpsrld, Vpsrlq, NONE, NONE],
        _            => [NONE; 6],
    };
    of_lane(row, lane)
}

pub(super) fn rounding(shape: Shape) -> Mnemonic {
    let [floats, doubles] = if shape.bytes() == 64 { [Vrndscaleps, Vrndscalepd] } else { [Vroundps, Vroundpd] };
    of_lane([NONE, NONE, NONE, NONE, floats, doubles], shape.lane)
}

/// Each row is for one type of source, and lists the types of result.
#[rustfmt::skip]
pub(super) fn conversion(op: LaneOp, from: BasicType, to: BasicType) -> Mnemonic {
    let row = match (op, from) {
        (LaneOp::Convert, Byte)      => [NONE, Vpmovsxbw, Vpmovsxbd, Vpmovsxbq, NONE, NONE],
        (LaneOp::Convert, Short)     => [Vpmovwb, NONE, Vpmovsxwd, Vpmovsxwq, NONE, NONE],
        (LaneOp::Convert, Int)       => [Vpmovdb, Vpmovdw, NONE, Vpmovsxdq, Vcvtdq2ps, Vcvtdq2pd],
        (LaneOp::Convert, Long)      => [Vpmovqb, Vpmovqw, Vpmovqd, NONE, Vcvtqq2ps, Vcvtqq2pd],
        (LaneOp::Convert, Float)     => [NONE, NONE, NONE, NONE, NONE, Vcvtps2pd],
        (LaneOp::Convert, Double)    => [NONE, NONE, NONE, NONE, Vcvtpd2ps, NONE],
        (LaneOp::ZeroExtend, Byte)   => [NONE, Vpmovzxbw, Vpmovzxbd, Vpmovzxbq, NONE, NONE],
        (LaneOp::ZeroExtend, Short)  => [NONE, NONE, Vpmovzxwd, Vpmovzxwq, NONE, NONE],
        (LaneOp::ZeroExtend, Int)    => [NONE, NONE, NONE, Vpmovzxdq, NONE, NONE],
        (LaneOp::Truncate, Float)    => [NONE, NONE, Vcvttps2dq, Vcvttps2qq, NONE, NONE],
        (LaneOp::Truncate, Double)   => [NONE, NONE, Vcvttpd2dq, Vcvttpd2qq, NONE, NONE],
        (LaneOp::HalfToFloat, Short) => [NONE, NONE, NONE, NONE, Vcvtph2ps, NONE],
        (LaneOp::FloatToHalf, Float) => [NONE, Vcvtps2ph, NONE, NONE, NONE, NONE],
        _                            => [NONE; 6],
    };
    of_lane(row, to)
}

impl InstructionSet {
    /// Whether it has the instruction, in the form that [`super::select`] uses.
    pub(super) fn includes(self, mnemonic: Mnemonic) -> bool {
        match mnemonic {
            NONE => false,
            Vpopcntb | Vpopcntw | Vpopcntd | Vpopcntq | Vpermb | Vgf2p8affineqb => self >= InstructionSet::IceLake,
            Vpcompressb | Vpcompressw | Vpexpandb | Vpexpandw => self >= InstructionSet::IceLake,
            Vpmullq | Vpminsq | Vpmaxsq | Vpminuq | Vpmaxuq | Vpabsq | Vplzcntd | Vplzcntq => self.has_opmasks(),
            Vpsllvw | Vpsravw | Vpsrlvw | Vpsravq | Vpsraq | Vprolvd | Vprolvq => self.has_opmasks(),
            Vpmovwb | Vpmovdb | Vpmovdw | Vpmovqb | Vpmovqw | Vpmovqd => self.has_opmasks(),
            Vcvtqq2ps | Vcvtqq2pd | Vcvttps2qq | Vcvttpd2qq | Vpermw | Vpermq | Vpermpd => self.has_opmasks(),
            _ => true,
        }
    }
}
