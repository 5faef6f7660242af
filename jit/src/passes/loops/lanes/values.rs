//! Translates a value of one iteration into the steps that compute it in every lane.

use crease_classfile::BasicType;
use crease_classfile::ops::{BinaryOp, UnaryOp};

use super::{CARRIED, Planner, Result};
use crate::ir::kernel::{LaneOp, Step, StepId};
use crate::ir::{Cond, IntFacts, Intrinsic, Op, Test, Type, Value};
use crate::passes::loops::counted::range_of;

const ALL_ONES: i64 = -1;

pub(super) fn bits(ty: BasicType) -> i64 {
    ty.size() as i64 * 8
}

/// The top bit of a lane, which is also its least signed value.
pub(super) fn sign_bit(ty: BasicType) -> i64 {
    -1 << (bits(ty) - 1)
}

/// Whether such a lane holds only the low bits of an int.
pub(super) fn is_narrow(ty: BasicType) -> bool {
    ty.size() < BasicType::Int.size()
}

impl Planner<'_> {
    pub(super) fn binary(&mut self, op: LaneOp, left: StepId, right: StepId) -> StepId {
        self.push(Step::Binary(op, left, right), self.program.type_of(left))
    }

    pub(super) fn with_constant(&mut self, op: LaneOp, left: StepId, constant: i64) -> StepId {
        let right = self.push(Step::Constant(constant), self.program.type_of(left));
        self.binary(op, left, right)
    }

    pub(super) fn flip_sign(&mut self, operand: StepId) -> StepId {
        self.with_constant(LaneOp::Xor, operand, sign_bit(self.program.type_of(operand)))
    }

    /// Makes `value` an input of the kernel, and returns its number.
    pub(super) fn add_input(&mut self, value: Value) -> usize {
        self.plan.inputs.push(value);
        self.plan.inputs.len() - 1
    }

    /// Narrow ints do not mix with any other type.
    pub(super) fn lane_type(&self, value: Value) -> Result<BasicType> {
        match self.graph[value].ty {
            Type::Int => Ok(self.int_lane),
            _ if is_narrow(self.int_lane) => Err(self.unsupported(value)),
            Type::Long => Ok(BasicType::Long),
            Type::Float => Ok(BasicType::Float),
            Type::Double => Ok(BasicType::Double),
            _ => Err(self.unsupported(value)),
        }
    }

    /// The step that holds `value`.
    pub(super) fn lanes(&mut self, value: Value) -> Result<StepId> {
        if let Some(&known) = self.steps.get(&value) {
            return Ok(known);
        }
        let ty = self.lane_type(value)?;
        let step = match self.graph[value].op {
            Op::Const(bits) => self.push(Step::Constant(bits), ty),
            _ if self.counted.is_invariant(value) || self.plan.fixed_loads.contains(&value) => {
                let input = self.add_input(value);
                self.push(Step::Input(input), ty)
            }
            _ if value == self.counted.counter && ty == BasicType::Int => self.push(Step::Counter, ty),
            Op::Param => return Err(CARRIED.into()),
            Op::Test(cond) => {
                let one = self.push(Step::Constant(1), ty);
                let zero = self.push(Step::Constant(0), ty);
                self.choose(cond, value, one, zero)?
            }
            Op::Select(cond) => {
                let [_, _, if_true, if_false] = self.graph[value].args[..] else { return Err(self.unsupported(value)) };
                let if_true = self.lanes(if_true)?;
                let if_false = self.lanes(if_false)?;
                self.choose(cond, value, if_true, if_false)?
            }
            _ => self.arithmetic(value, ty)?,
        };
        self.steps.insert(value, step);
        Ok(step)
    }

    /// All ones where `cond` holds of the node's first two operands.
    pub(super) fn mask(&mut self, cond: Cond, node: Value) -> Result<StepId> {
        let [left_value, right_value, ..] = self.graph[node].args[..] else { return Err(self.unsupported(node)) };
        let mut left = self.lanes(left_value)?;
        let mut right = self.lanes(right_value)?;
        let ty = self.program.type_of(left);
        let mut test = cond.test;
        if is_narrow(ty) {
            test = self.narrow_test(test, ty, [left_value, right_value]).ok_or_else(|| self.unsupported(node))?;
        }
        // Lanes compare with their signs. To flip both turns the unsigned order into the signed one.
        if test == Test::Below {
            left = self.flip_sign(left);
            right = self.flip_sign(right);
            test = Test::Less;
        }
        let mask = self.push(Step::Compare(test, left, right), ty);
        Ok(if cond.negated { self.with_constant(LaneOp::Xor, mask, ALL_ONES) } else { mask })
    }

    /// The test on the operands' low bits that gives what `test` gives on the ints. There is one only if the lanes can
    /// hold both, as signed values or as unsigned ones.
    fn narrow_test(&self, test: Test, ty: BasicType, operands: [Value; 2]) -> Option<Test> {
        let unsigned = IntFacts::range(0, (1 << bits(ty)) - 1);
        if operands.iter().all(|&operand| self.fits_signed(operand, ty)) {
            Some(test)
        } else if operands.iter().all(|&operand| range_of(self.graph, operand).within(unsigned)) {
            Some(if test == Test::Less { Test::Below } else { test })
        } else {
            None
        }
    }

    /// Whether a narrow lane holds the whole of an int, with its sign.
    fn fits_signed(&self, value: Value, ty: BasicType) -> bool {
        range_of(self.graph, value).within(IntFacts::range(sign_bit(ty), !sign_bit(ty)))
    }

    /// `cond ? if_true : if_false`, by the node's first two operands.
    pub(super) fn choose(&mut self, cond: Cond, node: Value, if_true: StepId, if_false: StepId) -> Result<StepId> {
        let (if_set, if_clear) = if cond.negated { (if_false, if_true) } else { (if_true, if_false) };
        let mut mask = self.mask(cond.test.holds(), node)?;
        let compared = self.program.type_of(mask);
        let chosen = self.program.type_of(if_set);
        if compared.size() != chosen.size() {
            if !matches!(compared, BasicType::Int | BasicType::Long) {
                return Err(self.unsupported(node));
            }
            mask = self.push(Step::Convert(mask), chosen);
        }
        let difference = self.binary(LaneOp::Xor, if_set, if_clear);
        let difference_if_set = self.binary(LaneOp::And, difference, mask);
        Ok(self.binary(LaneOp::Xor, if_clear, difference_if_set))
    }

    fn arithmetic(&mut self, value: Value, ty: BasicType) -> Result<StepId> {
        let Some((&first, rest)) = self.graph[value].args.split_first() else { return Err(self.unsupported(value)) };
        let first = self.lanes(first)?;
        match rest.first() {
            None => self.of_one_operand(value, ty, first).ok_or_else(|| self.unsupported(value)),
            Some(&second) => self.of_two_operands(value, ty, first, second),
        }
    }

    fn of_one_operand(&mut self, value: Value, ty: BasicType, operand: StepId) -> Option<StepId> {
        let is_float = self.graph[value].ty.is_float();
        Some(match self.graph[value].op {
            Op::Unary(UnaryOp::Neg) if is_float => self.flip_sign(operand),
            Op::Unary(UnaryOp::Neg) => {
                let zero = self.push(Step::Constant(0), ty);
                self.binary(LaneOp::Sub, zero, operand)
            }
            // A cast keeps all the bits that such lanes have.
            Op::Unary(UnaryOp::ToChar | UnaryOp::ToShort) if is_narrow(ty) => operand,
            Op::Unary(UnaryOp::ToByte) if ty == BasicType::Byte => operand,
            Op::Unary(UnaryOp::ToChar) => self.with_constant(LaneOp::And, operand, u16::MAX.into()),
            Op::Unary(UnaryOp::ToByte) => self.extend_sign(operand, BasicType::Byte),
            Op::Unary(UnaryOp::ToShort) => self.extend_sign(operand, BasicType::Short),
            Op::Unary(UnaryOp::Convert(_)) if !is_float && self.graph[self.graph[value].args[0]].ty.is_float() => {
                self.truncate(operand, ty)
            }
            Op::Unary(UnaryOp::Convert(_)) => self.push(Step::Convert(operand), ty),
            Op::Intrinsic(Intrinsic::Abs) if is_float => self.with_constant(LaneOp::And, operand, !sign_bit(ty)),
            Op::Intrinsic(Intrinsic::Abs) if !is_narrow(ty) || self.fits_signed(self.graph[value].args[0], ty) => {
                self.push(Step::Unary(LaneOp::Abs, operand), ty)
            }
            Op::Intrinsic(Intrinsic::Sqrt) => self.push(Step::Unary(LaneOp::Sqrt, operand), ty),
            Op::Intrinsic(Intrinsic::Floor) => self.push(Step::Unary(LaneOp::Floor, operand), ty),
            Op::Intrinsic(Intrinsic::Ceil) => self.push(Step::Unary(LaneOp::Ceil, operand), ty),
            Op::Intrinsic(Intrinsic::Rint) => self.push(Step::Unary(LaneOp::Rint, operand), ty),
            Op::Intrinsic(Intrinsic::HalfToFloat) => self.push(Step::Unary(LaneOp::HalfToFloat, operand), ty),
            Op::Intrinsic(Intrinsic::FloatToHalf) => self.push(Step::Unary(LaneOp::FloatToHalf, operand), ty),
            Op::Intrinsic(Intrinsic::Reinterpret) => self.push(Step::Binary(LaneOp::Or, operand, operand), ty),
            Op::Intrinsic(Intrinsic::ReverseBytes) if !is_narrow(ty) => self.reverse_bytes(operand),
            Op::Intrinsic(Intrinsic::BitCount) if !is_narrow(ty) => self.count_bits(LaneOp::BitCount, operand),
            Op::Intrinsic(Intrinsic::LeadingZeros) if !is_narrow(ty) => self.count_bits(LaneOp::LeadingZeros, operand),
            Op::Intrinsic(Intrinsic::TrailingZeros) if !is_narrow(ty) => self.trailing_zeros(operand),
            _ => return None,
        })
    }

    /// The count is an int, also of a long's bits.
    fn count_bits(&mut self, op: LaneOp, operand: StepId) -> StepId {
        let ty = self.program.type_of(operand);
        let count = self.push(Step::Unary(op, operand), ty);
        if ty == BasicType::Int { count } else { self.push(Step::Convert(count), BasicType::Int) }
    }

    /// They are the bits that taking one away sets.
    fn trailing_zeros(&mut self, operand: StepId) -> StepId {
        let less_one = self.with_constant(LaneOp::Add, operand, ALL_ONES);
        let clear = self.with_constant(LaneOp::Xor, operand, ALL_ONES);
        let newly_set = self.binary(LaneOp::And, less_one, clear);
        self.count_bits(LaneOp::BitCount, newly_set)
    }

    fn extend_sign(&mut self, operand: StepId, from: BasicType) -> StepId {
        let count = bits(self.program.type_of(operand)) - bits(from);
        let at_top = self.shift_by(LaneOp::Shl, operand, count);
        self.shift_by(LaneOp::Shr, at_top, count)
    }

    /// Java's `(int)` or `(long)` of a float or a double: 0 for a NaN, and the greatest integer for what is above that.
    fn truncate(&mut self, mut operand: StepId, to: BasicType) -> StepId {
        if self.program.type_of(operand).size() < to.size() {
            operand = self.push(Step::Convert(operand), BasicType::Double);
        }
        let ty = self.program.type_of(operand);
        let is_number = self.push(Step::Compare(Test::Equal, operand, operand), ty);
        let number = self.binary(LaneOp::And, operand, is_number);
        if ty.size() > to.size() {
            let capped = self.with_constant(LaneOp::Min, number, f64::from(i32::MAX).to_bits() as i64);
            return self.push(Step::Convert(capped), to);
        }
        // No number of its own size is the greatest integer, but that is the least one with every bit flipped.
        let end = match to {
            BasicType::Long => (-(i64::MIN as f64)).to_bits() as i64,
            _ => (-(i32::MIN as f32)).to_bits().into(),
        };
        let end = self.push(Step::Constant(end), ty);
        let is_too_large = self.push(Step::Compare(Test::LessOrEqual, end, number), ty);
        let truncated = self.push(Step::Convert(number), to);
        self.binary(LaneOp::Xor, truncated, is_too_large)
    }

    fn copy_sign(&mut self, magnitude: StepId, sign: StepId) -> StepId {
        let sign_bit = sign_bit(self.program.type_of(sign));
        let magnitude = self.with_constant(LaneOp::And, magnitude, !sign_bit);
        let sign = self.with_constant(LaneOp::And, sign, sign_bit);
        self.binary(LaneOp::Or, magnitude, sign)
    }

    fn of_two_operands(&mut self, value: Value, ty: BasicType, left: StepId, right: Value) -> Result<StepId> {
        if self.graph[value].op == Op::Intrinsic(Intrinsic::RotateLeft) && !is_narrow(ty) {
            return self.rotate(left, right);
        }
        if self.graph[value].op == Op::Intrinsic(Intrinsic::CopySign) {
            let sign = self.lanes(right)?;
            return Ok(self.copy_sign(left, sign));
        }
        let op = lane_op(self.graph[value].op).ok_or_else(|| self.unsupported(value))?;
        if matches!(op, LaneOp::Shl | LaneOp::Shr | LaneOp::Ushr) {
            return self.shift(op, value, left);
        }
        let right = self.lanes(right)?;
        let is_float = self.graph[value].ty.is_float();
        Ok(match op {
            LaneOp::Mul if ty == BasicType::Long && !self.vectors.has_operator(op, ty) => {
                self.long_product(left, right)
            }
            LaneOp::Min if is_float => self.float_min(left, right),
            LaneOp::Max if is_float => {
                let negated_left = self.flip_sign(left);
                let negated_right = self.flip_sign(right);
                let negated_max = self.float_min(negated_left, negated_right);
                self.flip_sign(negated_max)
            }
            _ => self.binary(op, left, right),
        })
    }

    /// From the products of their halves.
    fn long_product(&mut self, left: StepId, right: StepId) -> StepId {
        let left_high = self.shift_by(LaneOp::Ushr, left, 32);
        let right_high = self.shift_by(LaneOp::Ushr, right, 32);
        let one_cross = self.binary(LaneOp::MulLowHalves, left_high, right);
        let other_cross = self.binary(LaneOp::MulLowHalves, left, right_high);
        let crosses = self.binary(LaneOp::Add, one_cross, other_cross);
        let high = self.shift_by(LaneOp::Shl, crosses, 32);
        let low = self.binary(LaneOp::MulLowHalves, left, right);
        self.binary(LaneOp::Add, high, low)
    }

    /// [`LaneOp::Min`] gives its second operand for a NaN, or for zeros. Both orders joined bit by bit give NaN and
    /// -0.0 there, as Java does.
    pub(super) fn float_min(&mut self, left: StepId, right: StepId) -> StepId {
        let one_way = self.binary(LaneOp::Min, left, right);
        let other_way = self.binary(LaneOp::Min, right, left);
        self.binary(LaneOp::Or, one_way, other_way)
    }
}

pub(super) fn lane_op(op: Op) -> Option<LaneOp> {
    Some(match op {
        Op::Binary(BinaryOp::Add) => LaneOp::Add,
        Op::Binary(BinaryOp::Sub) => LaneOp::Sub,
        Op::Binary(BinaryOp::Mul) => LaneOp::Mul,
        Op::Binary(BinaryOp::Div) => LaneOp::Div,
        Op::Binary(BinaryOp::And) => LaneOp::And,
        Op::Binary(BinaryOp::Or) => LaneOp::Or,
        Op::Binary(BinaryOp::Xor) => LaneOp::Xor,
        Op::Binary(BinaryOp::Shl) => LaneOp::Shl,
        Op::Binary(BinaryOp::Shr) => LaneOp::Shr,
        Op::Binary(BinaryOp::Ushr) => LaneOp::Ushr,
        Op::Intrinsic(Intrinsic::Min) => LaneOp::Min,
        Op::Intrinsic(Intrinsic::Max) => LaneOp::Max,
        _ => return None,
    })
}
