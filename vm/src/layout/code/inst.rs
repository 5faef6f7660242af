//! The instructions of register code.
#![forbid(unsafe_code)]

use crease_classfile::BasicType;
use crease_classfile::bytecode::InvokeKind;
use crease_classfile::ops::{BinaryOp, Condition, Kind, UnaryOp};

/// The index of an instruction in its method's register code.
pub type Pc = u32;

/// A register, with the kind that this instruction reads or writes there. The parameters, `this` first, are
/// registers 0, 1, 2 and so on; the other locals and then the operand stack's temporaries follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg {
    pub index: u16,
    pub kind: Kind,
}

/// A second operand. An immediate has the kind of the first: it is sign-extended for a long, and 0 is `null`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Reg(Reg),
    Imm(i32),
}

/// One instruction. `index` is always into the constant pool of the method's class. An instruction that throws
/// leaves its destination unwritten.
#[derive(Clone, Debug, PartialEq)]
pub enum Inst {
    /// The only reference constant is `null`.
    Const {
        dst: Reg,
        bits: u64,
    },
    Move {
        dst: Reg,
        src: Reg,
    },
    Unary {
        op: UnaryOp,
        dst: Reg,
        src: Reg,
    },
    /// Operates on `a.kind`. Integer `Div` and `Rem` throw on a zero divisor.
    Binary {
        op: BinaryOp,
        dst: Reg,
        a: Reg,
        b: Operand,
    },
    Goto {
        target: Pc,
    },
    /// Compares ints, longs or references, and falls through if the condition is false.
    Branch {
        condition: Condition,
        a: Reg,
        b: Operand,
        target: Pc,
    },
    /// The cases are sorted by key.
    Switch {
        value: Reg,
        cases: Box<[(i32, Pc)]>,
        default: Pc,
    },
    Return {
        value: Option<Reg>,
    },
    Throw {
        exception: Reg,
    },
    /// `ldc` of anything but a plain number.
    LoadConstant {
        dst: Reg,
        index: u16,
    },
    /// The mirror of the method's own class, which a static synchronized method locks.
    LoadOwnClass {
        dst: Reg,
    },
    GetField {
        dst: Reg,
        object: Reg,
        index: u16,
    },
    PutField {
        object: Reg,
        value: Reg,
        index: u16,
    },
    GetStatic {
        dst: Reg,
        index: u16,
    },
    PutStatic {
        value: Reg,
        index: u16,
    },
    ArrayLength {
        dst: Reg,
        array: Reg,
    },
    /// `element` is `Byte` for boolean arrays too.
    ArrayLoad {
        element: BasicType,
        dst: Reg,
        array: Reg,
        position: Reg,
    },
    ArrayStore {
        element: BasicType,
        array: Reg,
        position: Reg,
        value: Reg,
    },
    New {
        dst: Reg,
        index: u16,
    },
    NewPrimitiveArray {
        dst: Reg,
        element: BasicType,
        length: Reg,
    },
    /// `index` names the element class.
    NewObjectArray {
        dst: Reg,
        index: u16,
        length: Reg,
    },
    /// `index` names the array class.
    NewMultiArray {
        dst: Reg,
        index: u16,
        lengths: Box<[Reg]>,
    },
    CheckCast {
        object: Reg,
        index: u16,
    },
    InstanceOf {
        dst: Reg,
        object: Reg,
        index: u16,
    },
    MonitorEnter {
        object: Reg,
    },
    MonitorExit {
        object: Reg,
    },
    /// The receiver, if any, is the first argument.
    Invoke {
        kind: InvokeKind,
        index: u16,
        dst: Option<Reg>,
        args: Box<[Reg]>,
    },
}

impl Inst {
    /// The register written, if any.
    #[inline]
    pub fn dst(&self) -> Option<Reg> {
        match self {
            Inst::Invoke { dst, .. } => *dst,
            with_dst!(dst) => Some(*dst),
            _ => None,
        }
    }

    pub(super) fn dst_mut(&mut self) -> Option<&mut Reg> {
        match self {
            Inst::Invoke { dst, .. } => dst.as_mut(),
            with_dst!(dst) => Some(dst),
            _ => None,
        }
    }

    /// Visits the registers read, in the order that bytecode pushes them.
    pub fn for_each_use(&self, mut visit: impl FnMut(Reg)) {
        let mut all = |regs: &[Reg]| regs.iter().copied().for_each(&mut visit);
        match *self {
            Inst::Binary { a, b: Operand::Reg(b), .. }
            | Inst::Branch { a, b: Operand::Reg(b), .. }
            | Inst::PutField { object: a, value: b, .. }
            | Inst::ArrayLoad { array: a, position: b, .. } => all(&[a, b]),
            Inst::Move { src: a, .. }
            | Inst::Unary { src: a, .. }
            | Inst::Binary { a, .. }
            | Inst::Branch { a, .. }
            | Inst::Switch { value: a, .. }
            | Inst::Return { value: Some(a) }
            | Inst::Throw { exception: a }
            | Inst::GetField { object: a, .. }
            | Inst::PutStatic { value: a, .. }
            | Inst::ArrayLength { array: a, .. }
            | Inst::NewPrimitiveArray { length: a, .. }
            | Inst::NewObjectArray { length: a, .. }
            | Inst::CheckCast { object: a, .. }
            | Inst::InstanceOf { object: a, .. }
            | Inst::MonitorEnter { object: a }
            | Inst::MonitorExit { object: a } => all(&[a]),
            Inst::ArrayStore { array, position, value, .. } => all(&[array, position, value]),
            Inst::NewMultiArray { lengths: ref regs, .. } | Inst::Invoke { args: ref regs, .. } => all(regs),
            Inst::Const { .. }
            | Inst::Goto { .. }
            | Inst::Return { value: None }
            | Inst::LoadConstant { .. }
            | Inst::LoadOwnClass { .. }
            | Inst::GetStatic { .. }
            | Inst::New { .. } => {}
        }
    }

    /// Visits the explicit jump targets.
    pub fn for_each_target(&self, mut visit: impl FnMut(Pc)) {
        match self {
            Inst::Goto { target } | Inst::Branch { target, .. } => visit(*target),
            Inst::Switch { cases, default, .. } => cases.iter().map(|case| case.1).chain([*default]).for_each(visit),
            _ => {}
        }
    }

    #[inline]
    pub fn falls_through(&self) -> bool {
        !matches!(self, Inst::Goto { .. } | Inst::Switch { .. } | Inst::Return { .. } | Inst::Throw { .. })
    }

    /// Whether a handler can be reached from here.
    #[inline]
    pub fn can_throw(&self) -> bool {
        match self {
            Inst::Binary { op, a, .. } => op.can_throw(a.kind),
            Inst::Const { .. }
            | Inst::Move { .. }
            | Inst::Unary { .. }
            | Inst::Goto { .. }
            | Inst::Branch { .. }
            | Inst::Switch { .. }
            | Inst::Return { .. }
            | Inst::LoadOwnClass { .. } => false,
            _ => true,
        }
    }
}

/// The pattern for every instruction that always writes a register.
macro_rules! with_dst {
    ($dst:ident) => {
        Inst::Const { $dst, .. }
            | Inst::Move { $dst, .. }
            | Inst::Unary { $dst, .. }
            | Inst::Binary { $dst, .. }
            | Inst::LoadConstant { $dst, .. }
            | Inst::LoadOwnClass { $dst }
            | Inst::GetField { $dst, .. }
            | Inst::GetStatic { $dst, .. }
            | Inst::ArrayLength { $dst, .. }
            | Inst::ArrayLoad { $dst, .. }
            | Inst::New { $dst, .. }
            | Inst::NewPrimitiveArray { $dst, .. }
            | Inst::NewObjectArray { $dst, .. }
            | Inst::NewMultiArray { $dst, .. }
            | Inst::InstanceOf { $dst, .. }
    };
}
use with_dst;

/// An entry of the exception table. The first that covers an instruction and matches wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    pub start: Pc,
    /// Exclusive.
    pub end: Pc,
    pub target: Pc,
    /// The pool index of the class caught; `None` catches everything.
    pub catch_type: Option<u16>,
    /// Where `target` expects the exception.
    pub exception: Reg,
}
