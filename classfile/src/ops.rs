//! What each operator computes, on register bits. The interpreter and the constant folder both call these
//! functions, so they cannot disagree. A 32-bit operand is the low half; a 32-bit result is zero-extended.

use std::cmp::Ordering;

use smallvec::SmallVec;

use crate::BasicType;

/// What a register holds. Every kind fills one 64-bit register; a 32-bit value is in the low half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Int,
    Long,
    Float,
    Double,
    Ref,
}

impl Kind {
    /// The kind that values of `ty` have in a register; `None` for `void`.
    #[inline]
    pub const fn of(ty: BasicType) -> Option<Kind> {
        match ty {
            BasicType::Void => None,
            BasicType::Long => Some(Kind::Long),
            BasicType::Float => Some(Kind::Float),
            BasicType::Double => Some(Kind::Double),
            BasicType::Reference => Some(Kind::Ref),
            BasicType::Boolean | BasicType::Byte | BasicType::Char | BasicType::Short | BasicType::Int => {
                Some(Kind::Int)
            }
        }
    }

    /// The kinds of the arguments of a method whose descriptor is well formed.
    pub fn of_arguments(descriptor: &str, has_receiver: bool) -> SmallVec<[Kind; 16]> {
        let mut kinds = SmallVec::from_elem(Kind::Ref, has_receiver.into());
        for ty in BasicType::parameters_of(descriptor) {
            kinds.extend(Kind::of(ty));
        }
        kinds
    }

    /// Slots taken among the locals or on the operand stack.
    pub const fn slots(self) -> usize {
        if self.is_wide() { 2 } else { 1 }
    }

    /// Whether the JVMS counts this kind as two slots.
    pub const fn is_wide(self) -> bool {
        matches!(self, Kind::Long | Kind::Double)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    /// The count of a shift is an int, also for a long.
    Shl,
    Shr,
    Ushr,
    /// The int -1, 0 or 1; -1 if either side is NaN.
    Compare,
    /// As `Compare`, but 1 if either side is NaN.
    CompareNanGreater,
}

impl BinaryOp {
    pub fn can_throw(self, kind: Kind) -> bool {
        matches!(self, BinaryOp::Div | BinaryOp::Rem) && matches!(kind, Kind::Int | Kind::Long)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Neg,
    /// A widening or narrowing conversion to another numeric kind.
    Convert(Kind),
    ToByte,
    ToChar,
    ToShort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

macro_rules! integer_binary {
    ($op:expr, $a:expr, $b:expr, $signed:ty, $unsigned:ty) => {{
        let a = $a as $signed;
        let b = $b as $signed;
        (match $op {
            BinaryOp::Add => a.wrapping_add(b),
            BinaryOp::Sub => a.wrapping_sub(b),
            BinaryOp::Mul => a.wrapping_mul(b),
            BinaryOp::Div | BinaryOp::Rem if b == 0 => return None,
            BinaryOp::Div => a.wrapping_div(b),
            BinaryOp::Rem => a.wrapping_rem(b),
            BinaryOp::And => a & b,
            BinaryOp::Or => a | b,
            BinaryOp::Xor => a ^ b,
            BinaryOp::Shl => a.wrapping_shl(b as u32),
            BinaryOp::Shr => a.wrapping_shr(b as u32),
            BinaryOp::Ushr => (a as $unsigned).wrapping_shr(b as u32) as $signed,
            BinaryOp::Compare | BinaryOp::CompareNanGreater => return Some(ordering_bits(a.cmp(&b))),
        }) as $unsigned as u64
    }};
}

macro_rules! float_binary {
    ($op:expr, $a:expr, $b:expr) => {{
        let a = $a;
        let b = $b;
        let result = match $op {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            BinaryOp::Div => a / b,
            BinaryOp::Rem => a % b,
            BinaryOp::Compare => return Some(ordering_bits(a.partial_cmp(&b).unwrap_or(Ordering::Less))),
            BinaryOp::CompareNanGreater => return Some(ordering_bits(a.partial_cmp(&b).unwrap_or(Ordering::Greater))),
            _ => unreachable!("no bitwise operator takes a float"),
        };
        u64::from(result.to_bits())
    }};
}

/// `None` is integer division by zero.
#[inline(always)]
pub fn binary(op: BinaryOp, kind: Kind, a: u64, b: u64) -> Option<u64> {
    Some(match kind {
        Kind::Int => integer_binary!(op, a, b, i32, u32),
        Kind::Long => integer_binary!(op, a, b, i64, u64),
        Kind::Float => float_binary!(op, f32::from_bits(a as u32), f32::from_bits(b as u32)),
        Kind::Double => float_binary!(op, f64::from_bits(a), f64::from_bits(b)),
        Kind::Ref => unreachable!("no operator takes a reference"),
    })
}

// Rust's `as` rounds, saturates and maps NaN exactly as JVMS 2.8 asks.
macro_rules! numeric_unary {
    ($op:expr, $value:expr, $negated:expr) => {
        match $op {
            UnaryOp::Neg => $negated,
            UnaryOp::Convert(Kind::Int) => int_bits($value as i32),
            UnaryOp::Convert(Kind::Long) => $value as i64 as u64,
            UnaryOp::Convert(Kind::Float) => u64::from(($value as f32).to_bits()),
            UnaryOp::Convert(Kind::Double) => ($value as f64).to_bits(),
            UnaryOp::Convert(Kind::Ref) => unreachable!("no conversion gives a reference"),
            UnaryOp::ToByte => int_bits(i32::from($value as i8)),
            UnaryOp::ToChar => int_bits(i32::from($value as u16)),
            UnaryOp::ToShort => int_bits(i32::from($value as i16)),
        }
    };
}

/// `kind` is the operand's.
#[inline(always)]
pub fn unary(op: UnaryOp, kind: Kind, a: u64) -> u64 {
    match kind {
        Kind::Int => numeric_unary!(op, a as i32, int_bits((a as i32).wrapping_neg())),
        Kind::Long => numeric_unary!(op, a as i64, a.wrapping_neg()),
        Kind::Float => numeric_unary!(op, f32::from_bits(a as u32), u64::from((-f32::from_bits(a as u32)).to_bits())),
        Kind::Double => numeric_unary!(op, f64::from_bits(a), (-f64::from_bits(a)).to_bits()),
        Kind::Ref => unreachable!("no operator takes a reference"),
    }
}

/// Whether `a condition b` holds, for ints, longs or references.
#[inline(always)]
pub fn holds(condition: Condition, kind: Kind, a: u64, b: u64) -> bool {
    let (a, b) = if kind == Kind::Long { (a as i64, b as i64) } else { (i64::from(a as i32), i64::from(b as i32)) };
    match condition {
        Condition::Eq => a == b,
        Condition::Ne => a != b,
        Condition::Lt => a < b,
        Condition::Ge => a >= b,
        Condition::Gt => a > b,
        Condition::Le => a <= b,
    }
}

#[inline(always)]
fn int_bits(value: i32) -> u64 {
    u64::from(value as u32)
}

#[inline(always)]
fn ordering_bits(ordering: Ordering) -> u64 {
    int_bits(ordering as i32)
}
