//! Intrinsics that Cranelift has no instruction for. It is given one with the same operands, which the machine pass
//! then replaces.

use cranelift_codegen::ir::types::{F32X4, I16, I32, I32X4};
use cranelift_codegen::ir::{self as clif, Endianness, InstBuilder, MemFlagsData};

use super::Lowering;
use crate::backend::machine::StandIn;
use crate::ir::Intrinsic;

impl Lowering<'_> {
    pub(super) fn by_stand_in(&mut self, intrinsic: Intrinsic, args: &[clif::Value]) -> Option<clif::Value> {
        let lanes = MemFlagsData::new().with_endianness(Endianness::Little);
        Some(match intrinsic {
            Intrinsic::Compress => self.move_bits(StandIn::Extract, args),
            Intrinsic::Expand => self.move_bits(StandIn::Deposit, args),
            Intrinsic::HalfToFloat => {
                let half = self.builder.ins().scalar_to_vector(I32X4, args[0]);
                let half = self.builder.ins().bitcast(F32X4, lanes, half);
                let floats = self.noting(StandIn::WidenHalves, |this| this.builder.ins().sqrt(half));
                self.builder.ins().extractlane(floats, 0)
            }
            Intrinsic::FloatToHalf => {
                let float = self.builder.ins().scalar_to_vector(F32X4, args[0]);
                let halves = self.noting(StandIn::NarrowFloats, |this| this.builder.ins().sqrt(float));
                let halves = self.builder.ins().bitcast(I32X4, lanes, halves);
                let pair = self.builder.ins().extractlane(halves, 0);
                let half = self.builder.ins().ireduce(I16, pair);
                self.builder.ins().sextend(I32, half)
            }
            _ => return None,
        })
    }

    fn move_bits(&mut self, stand_in: StandIn, args: &[clif::Value]) -> clif::Value {
        self.noting(stand_in, |this| {
            let inverted = this.builder.ins().bnot(args[0]);
            this.builder.ins().band(args[1], inverted)
        })
    }

    fn noting(&mut self, stand_in: StandIn, emit: impl FnOnce(&mut Self) -> clif::Value) -> clif::Value {
        let outer = self.site().clone();
        self.set_site(outer.clone());
        self.site().note.stand_in = Some(stand_in);
        let result = emit(self);
        self.set_site(outer);
        result
    }
}
