//! Instructions (JVMS 6.5) in a normal form: short, `wide` and typed variants are folded into operands, and branch
//! targets are offsets from the start of the code.

mod decode;
mod disassemble;

pub use decode::Instructions;
pub use disassemble::disassemble;

use crate::BasicType;
use crate::ops::BinaryOp;
pub use crate::ops::{Condition, Kind};

/// An operator with two operands. A shift's count is always an int.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    Ushr,
    And,
    Or,
    Xor,
}

impl From<Operator> for BinaryOp {
    fn from(operator: Operator) -> BinaryOp {
        match operator {
            Operator::Add => BinaryOp::Add,
            Operator::Sub => BinaryOp::Sub,
            Operator::Mul => BinaryOp::Mul,
            Operator::Div => BinaryOp::Div,
            Operator::Rem => BinaryOp::Rem,
            Operator::Shl => BinaryOp::Shl,
            Operator::Shr => BinaryOp::Shr,
            Operator::Ushr => BinaryOp::Ushr,
            Operator::And => BinaryOp::And,
            Operator::Or => BinaryOp::Or,
            Operator::Xor => BinaryOp::Xor,
        }
    }
}

/// The instructions that push -1, 0 or 1. With a NaN, the `L` forms give -1 and the `G` forms 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Long,
    FloatL,
    FloatG,
    DoubleL,
    DoubleG,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InvokeKind {
    Virtual,
    Special,
    Static,
    Interface,
    Dynamic,
}

/// A `u16` is a local for the loads, stores and `Ret`, a target for the branches, and otherwise an index in the pool.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction<'a> {
    Nop,
    ConstNull,
    ConstInt(i32),
    ConstLong(i64),
    ConstFloat(f32),
    ConstDouble(f64),
    /// `ldc` and `ldc_w`: a constant of one slot.
    Ldc(u16),
    /// `ldc2_w`: a constant of two slots.
    Ldc2(u16),
    Load(Kind, u16),
    Store(Kind, u16),
    Increment {
        local: u16,
        by: i16,
    },
    /// `Byte` serves boolean arrays too, here and in `ArrayStore`.
    ArrayLoad(BasicType),
    ArrayStore(BasicType),
    /// Drops one or two slots.
    Pop(u8),
    /// Copies the top `slots` slots to a place `under` more slots down: `dup2_x1` is 2 and 1.
    Dup {
        slots: u8,
        under: u8,
    },
    Swap,
    Arithmetic(Operator, Kind),
    Negate(Kind),
    /// From, to.
    Convert(Kind, BasicType),
    Compare(Comparison),
    /// Compares an int with zero.
    If(Condition, u16),
    /// Compares two ints or two references.
    IfCompare(Condition, Kind, u16),
    IfNull(u16),
    IfNonNull(u16),
    Goto(u16),
    Jsr(u16),
    Ret(u16),
    Switch(Switch<'a>),
    Return(Option<Kind>),
    GetStatic(u16),
    PutStatic(u16),
    GetField(u16),
    PutField(u16),
    Invoke(InvokeKind, u16),
    New(u16),
    /// `newarray`, with the primitive element type.
    NewArray(BasicType),
    /// `anewarray`, with the element class.
    NewReferenceArray(u16),
    /// `multianewarray`, with the array's own class.
    NewMultiArray {
        class: u16,
        dimensions: u8,
    },
    ArrayLength,
    Throw,
    CheckCast(u16),
    InstanceOf(u16),
    MonitorEnter,
    MonitorExit,
}

impl Instruction<'_> {
    /// The offsets that this instruction names as places to go.
    #[inline]
    pub fn targets(self) -> impl Iterator<Item = u16> {
        let (target, switch) = match self {
            Self::If(_, target) | Self::IfCompare(_, _, target) => (Some(target), None),
            Self::IfNull(target) | Self::IfNonNull(target) => (Some(target), None),
            Self::Goto(target) | Self::Jsr(target) => (Some(target), None),
            Self::Switch(switch) => (Some(switch.default), Some(switch)),
            _ => (None, None),
        };
        switch.into_iter().flat_map(Switch::cases).map(|(_, target)| target).chain(target)
    }

    /// Whether control can pass to the next instruction. After `Jsr` it can, by way of `Ret`.
    pub fn falls_through(self) -> bool {
        !matches!(self, Self::Goto(_) | Self::Ret(_) | Self::Switch(_) | Self::Return(_) | Self::Throw)
    }
}

/// `tableswitch` or `lookupswitch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switch<'a> {
    pub default: u16,
    /// For a `tableswitch`, the first of its consecutive keys.
    pub low: Option<i32>,
    /// The instruction's own offset, to which the jumps are relative.
    offset: u16,
    /// Jumps for a `tableswitch`; keys and jumps by turns for a `lookupswitch`.
    words: &'a [[u8; 4]],
}

impl Switch<'_> {
    /// The keys, ascending, with their targets.
    pub fn cases(self) -> impl ExactSizeIterator<Item = (i32, u16)> + Clone {
        self.jumps().map(move |(key, jump)| (key, (i32::from(self.offset) + jump) as u16))
    }

    fn jumps(self) -> impl ExactSizeIterator<Item = (i32, i32)> + Clone {
        let width = if self.low.is_some() { 1 } else { 2 };
        self.words.chunks_exact(width).enumerate().map(move |(position, case)| {
            let key = self.low.map_or(i32::from_be_bytes(case[0]), |low| low.wrapping_add(position as i32));
            (key, i32::from_be_bytes(case[width - 1]))
        })
    }
}
