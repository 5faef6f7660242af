//! Operators and intrinsics.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData};
use crease_classfile::ops::{BinaryOp, UnaryOp};

use super::conditions::Flag;
use super::{Lowering, clif_type};
use crate::ir::{Intrinsic, LeafCall, Type, Value};

impl Lowering<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: Value) -> clif::Value {
        let from = self.graph[operand].ty;
        let a = self.get(operand);
        let ins = self.builder.ins();
        match op {
            UnaryOp::Neg if from.is_float() => ins.fneg(a),
            UnaryOp::Neg => ins.ineg(a),
            UnaryOp::Convert(to) => match (from, Type::from(to)) {
                (Type::Int, Type::Long) => ins.sextend(I64, a),
                (Type::Long, Type::Int) => ins.ireduce(I32, a),
                (Type::Float, Type::Double) => ins.fpromote(clif::types::F64, a),
                (Type::Double, Type::Float) => ins.fdemote(clif::types::F32, a),
                (_, to) if to.is_float() => ins.fcvt_from_sint(clif_type(to), a),
                (_, to) => ins.fcvt_to_sint_sat(clif_type(to), a),
            },
            UnaryOp::ToByte | UnaryOp::ToShort | UnaryOp::ToChar => {
                let narrow = ins.ireduce(if op == UnaryOp::ToByte { I8 } else { I16 }, a);
                if op == UnaryOp::ToChar {
                    self.builder.ins().uextend(I32, narrow)
                } else {
                    self.builder.ins().sextend(I32, narrow)
                }
            }
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> clif::Value {
        let ty = self.graph[left].ty;
        if op == BinaryOp::Rem && ty.is_float() {
            let function = if ty == Type::Float { LeafCall::FloatRem } else { LeafCall::DoubleRem };
            return self.leaf_call(function, ty, &[left, right]);
        }
        let (a, b) = (self.get(left), self.get(right));
        let ins = self.builder.ins();
        match (op, ty.is_float()) {
            (BinaryOp::Add, true) => ins.fadd(a, b),
            (BinaryOp::Sub, true) => ins.fsub(a, b),
            (BinaryOp::Mul, true) => ins.fmul(a, b),
            (BinaryOp::Div, true) => ins.fdiv(a, b),
            (BinaryOp::Add, _) => ins.iadd(a, b),
            (BinaryOp::Sub, _) => ins.isub(a, b),
            (BinaryOp::Mul, _) => ins.imul(a, b),
            (BinaryOp::Div, _) => self.divide(clif_type(ty), a, b),
            (BinaryOp::Rem, _) => ins.srem(a, b),
            (BinaryOp::And, _) => ins.band(a, b),
            (BinaryOp::Or, _) => ins.bor(a, b),
            (BinaryOp::Xor, _) => ins.bxor(a, b),
            (BinaryOp::Shl, _) => ins.ishl(a, b),
            (BinaryOp::Shr, _) => ins.sshr(a, b),
            (BinaryOp::Ushr, _) => ins.ushr(a, b),
            (BinaryOp::Compare, true) => {
                self.three_way([FloatCC::GreaterThan, FloatCC::UnorderedOrLessThan].map(|cc| Flag::Float(cc, a, b)))
            }
            (_, true) => {
                self.three_way([FloatCC::UnorderedOrGreaterThan, FloatCC::LessThan].map(|cc| Flag::Float(cc, a, b)))
            }
            (_, false) => {
                self.three_way([IntCC::SignedGreaterThan, IntCC::SignedLessThan].map(|cc| Flag::Int(cc, a, b)))
            }
        }
    }

    fn three_way(&mut self, greater_and_less: [Flag; 2]) -> clif::Value {
        let [greater, less] = greater_and_less.map(|flag| self.bit(flag));
        self.builder.ins().isub(greater, less)
    }

    /// The processor traps on the least number divided by -1, where Java wraps.
    fn divide(&mut self, ty: clif::Type, a: clif::Value, b: clif::Value) -> clif::Value {
        let negate = self.cold_block();
        let (join, result) = self.join_block(ty);
        let minus_one = self.integer(ty, -1);
        self.leave_if(Flag::Int(IntCC::Equal, b, minus_one), negate);
        let quotient = self.builder.ins().sdiv(a, b);
        self.jump(join, &[quotient]);
        self.enter(negate);
        let negated = self.builder.ins().ineg(a);
        self.rejoin(join, &[negated]);
        result
    }

    /// A divisor whose top bit is set goes into any number at most once, which a comparison finds sooner.
    fn divide_unsigned(&mut self, wanted: Intrinsic, ty: clif::Type, a: clif::Value, b: clif::Value) -> clif::Value {
        let is_quotient = wanted == Intrinsic::UnsignedDivide;
        let large = self.hot_block();
        let (join, result) = self.join_block(ty);
        let zero = self.integer(ty, 0);
        self.leave_if(Flag::Int(IntCC::SignedLessThan, b, zero), large);
        let divided = if is_quotient { self.builder.ins().udiv(a, b) } else { self.builder.ins().urem(a, b) };
        self.jump(join, &[divided]);
        self.enter(large);
        let rest = self.builder.ins().isub(a, b);
        let fits = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, a, b);
        let compared =
            if is_quotient { self.builder.ins().uextend(ty, fits) } else { self.builder.ins().select(fits, rest, a) };
        self.rejoin(join, &[compared]);
        result
    }

    /// Loads it from among the code's constants. Cranelift would make it in an integer register, and move it over.
    pub(super) fn float(&mut self, ty: clif::Type, bits: i64) -> clif::Value {
        let bytes = i128::from(bits as u64).to_le_bytes();
        let constant = self.builder.func.dfg.constants.insert(bytes[..].into());
        let vector = self.builder.ins().vconst(ty.by(128 / ty.bits()).expect("it has a vector type"), constant);
        self.builder.ins().extractlane(vector, 0)
    }

    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, operands: &[Value]) -> clif::Value {
        let args = self.all(operands);
        if let Some(result) = self.by_stand_in(intrinsic, &args) {
            return result;
        }
        if matches!(intrinsic, Intrinsic::UnsignedDivide | Intrinsic::UnsignedRemainder) {
            return self.divide_unsigned(intrinsic, clif_type(ty), args[0], args[1]);
        }
        if intrinsic == Intrinsic::Abs && ty.is_float() {
            let all_but_sign = self.float(clif_type(ty), i64::MAX >> (64 - clif_type(ty).bits()));
            return self.builder.ins().band(args[0], all_but_sign);
        }
        let ins = self.builder.ins();
        let result = match (intrinsic, ty.is_float()) {
            (Intrinsic::Min, true) => ins.fmin(args[0], args[1]),
            (Intrinsic::Max, true) => ins.fmax(args[0], args[1]),
            (Intrinsic::Abs, _) => ins.iabs(args[0]),
            (Intrinsic::Min, _) => ins.smin(args[0], args[1]),
            (Intrinsic::Max, _) => ins.smax(args[0], args[1]),
            (Intrinsic::Sqrt, _) => ins.sqrt(args[0]),
            (Intrinsic::Floor, _) => ins.floor(args[0]),
            (Intrinsic::Ceil, _) => ins.ceil(args[0]),
            (Intrinsic::Rint, _) => ins.nearest(args[0]),
            (Intrinsic::Fma, _) => ins.fma(args[0], args[1], args[2]),
            (Intrinsic::Reinterpret, _) => ins.bitcast(clif_type(ty), MemFlagsData::new(), args[0]),
            (Intrinsic::MultiplyHigh, _) => ins.smulhi(args[0], args[1]),
            (Intrinsic::BitCount, _) => ins.popcnt(args[0]),
            (Intrinsic::LeadingZeros, _) => ins.clz(args[0]),
            (Intrinsic::TrailingZeros, _) => ins.ctz(args[0]),
            (Intrinsic::ReverseBytes, _) => ins.bswap(args[0]),
            (Intrinsic::RotateLeft, _) => ins.rotl(args[0], args[1]),
            (Intrinsic::UnsignedMultiplyHigh, _) => ins.umulhi(args[0], args[1]),
            (Intrinsic::UnsignedDivide | Intrinsic::UnsignedRemainder, _) => unreachable!("it was seen to above"),
            (Intrinsic::CopySign, _) => ins.fcopysign(args[0], args[1]),
            (Intrinsic::Compress | Intrinsic::Expand | Intrinsic::HalfToFloat | Intrinsic::FloatToHalf, _) => {
                unreachable!("it has a stand-in")
            }
        };
        // A count of a long's bits is an int.
        if self.builder.func.dfg.value_type(result) == clif_type(ty) {
            result
        } else {
            self.builder.ins().ireduce(I32, result)
        }
    }
}
