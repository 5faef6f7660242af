//! The packed form of an instruction, which the dispatch loop runs.
//!
//! There is one word for each instruction of register code. It starts as [`Op::Link`], and is rewritten once, when it
//! first runs, into an opcode that knows the operator, the width, and what the constant pool resolved to.

use std::cell::UnsafeCell;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicU8, AtomicU16};

use crease_classfile::BasicType;
use parking_lot::Mutex;

use super::profile::TypeCounts;
use crate::code::Kind;
use crate::code::ops::{BinaryOp, Condition, UnaryOp};

/// Gives the regular opcodes to a macro, so that they are listed once for the enum and for the dispatch loop.
macro_rules! with_regular_ops {
    ($user:ident) => {
        $user! {
            // a = b op c, and a = b op x.
            integer: [
                IntAdd IntAddImm Int Add, IntSub IntSubImm Int Sub, IntMul IntMulImm Int Mul,
                IntDiv IntDivImm Int Div, IntRem IntRemImm Int Rem, IntAnd IntAndImm Int And,
                IntOr IntOrImm Int Or, IntXor IntXorImm Int Xor, IntShl IntShlImm Int Shl,
                IntShr IntShrImm Int Shr, IntUshr IntUshrImm Int Ushr,
                LongAdd LongAddImm Long Add, LongSub LongSubImm Long Sub, LongMul LongMulImm Long Mul,
                LongDiv LongDivImm Long Div, LongRem LongRemImm Long Rem, LongAnd LongAndImm Long And,
                LongOr LongOrImm Long Or, LongXor LongXorImm Long Xor, LongShl LongShlImm Long Shl,
                LongShr LongShrImm Long Shr, LongUshr LongUshrImm Long Ushr, LongCompare LongCompareImm Long Compare
            ]
            // a = b op c.
            float: [
                FloatAdd Float Add, FloatSub Float Sub, FloatMul Float Mul, FloatDiv Float Div, FloatRem Float Rem,
                FloatCompare Float Compare, FloatCompareNanGreater Float CompareNanGreater,
                DoubleAdd Double Add, DoubleSub Double Sub, DoubleMul Double Mul, DoubleDiv Double Div,
                DoubleRem Double Rem, DoubleCompare Double Compare, DoubleCompareNanGreater Double CompareNanGreater
            ]
            // a = op b.
            unary: [
                IntNeg Int Neg, LongNeg Long Neg, FloatNeg Float Neg, DoubleNeg Double Neg,
                IntToByte Int ToByte, IntToChar Int ToChar, IntToShort Int ToShort,
                IntToLong Int Convert(Long), IntToFloat Int Convert(Float), IntToDouble Int Convert(Double),
                LongToInt Long Convert(Int), LongToFloat Long Convert(Float), LongToDouble Long Convert(Double),
                FloatToInt Float Convert(Int), FloatToLong Float Convert(Long), FloatToDouble Float Convert(Double),
                DoubleToInt Double Convert(Int), DoubleToLong Double Convert(Long), DoubleToFloat Double Convert(Float)
            ]
            // If a compares so with b, or with the immediate in b and c, jump by x bytes. y counts.
            branch: [
                IfIntEq IfIntEqImm Int Eq, IfIntNe IfIntNeImm Int Ne, IfIntLt IfIntLtImm Int Lt,
                IfIntGe IfIntGeImm Int Ge, IfIntGt IfIntGtImm Int Gt, IfIntLe IfIntLeImm Int Le,
                IfLongEq IfLongEqImm Long Eq, IfLongNe IfLongNeImm Long Ne, IfLongLt IfLongLtImm Long Lt,
                IfLongGe IfLongGeImm Long Ge, IfLongGt IfLongGtImm Long Gt, IfLongLe IfLongLeImm Long Le
            ]
            // a = the field of b at x; the static at address x; b[c]. The first type stands for the others.
            load: [
                GetByte GetStaticByte LoadByte Byte Boolean, GetChar GetStaticChar LoadChar Char,
                GetShort GetStaticShort LoadShort Short, GetInt GetStaticInt LoadInt Int Float Reference,
                GetLong GetStaticLong LoadLong Long Double
            ]
            // The same places = a.
            store: [
                PutBoolean PutStaticBoolean StoreBoolean Boolean, PutByte PutStaticByte StoreByte Byte,
                PutShort PutStaticShort StoreShort Short Char, PutInt PutStaticInt StoreInt Int Float,
                PutLong PutStaticLong StoreLong Long Double, PutReference PutStaticReference StoreReference Reference
            ]
        }
    };
}
pub(super) use with_regular_ops;

macro_rules! declare_ops {
    (
        integer: [$($int:ident $int_imm:ident $int_kind:ident $int_op:ident),*]
        float: [$($float:ident $float_kind:ident $float_op:ident),*]
        unary: [$($unary:ident $unary_kind:ident $unary_op:ident $(($to:ident))?),*]
        branch: [$($branch:ident $branch_imm:ident $branch_kind:ident $condition:ident),*]
        load: [$($get:ident $get_static:ident $load:ident $($load_type:ident)+),*]
        store: [$($put:ident $put_static:ident $store:ident $($store_type:ident)+),*]
    ) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[repr(u8)]
        pub(super) enum Op {
            /// Has never run.
            Link,
            /// Has run, but cannot be rewritten while its class is being initialised.
            Relink,
            /// Always takes the slow path.
            Slow,
            /// a = the 64 bits in x and y.
            Const,
            /// a = b.
            Move,
            /// Jumps by x bytes.
            Goto,
            /// Jump by the entry for a, or by the default. y is the table, with c keys that are consecutive from x,
            /// or sorted in front of the jumps.
            DenseSwitch,
            SparseSwitch,
            /// Returns b.
            Return,
            ReturnVoid,
            /// a = entry b of a class's table, if it is in the slot at x.
            LoadClassLiteral,
            LoadStringLiteral,
            /// a = what the root at x holds.
            LoadRoot,
            /// As a put, for a volatile of the type in c.
            PutVolatile,
            PutStaticVolatile,
            /// a = the length of b.
            ArrayLength,
            /// a = a new instance of class x, or an array of length b.
            New,
            NewArray,
            /// Tests b against class x. y counts types.
            CheckCast,
            InstanceOf,
            /// On b.
            MonitorEnter,
            MonitorExit,
            /// a = a call of method x, or of entry c of a vtable, or of interface x's itable. y is the [`CallSite`],
            /// with b arguments.
            InvokeStatic,
            InvokeDirect,
            InvokeWithAppendix,
            InvokeVirtual,
            InvokeInterface,
            $($int, $int_imm,)* $($float,)* $($unary,)* $($branch, $branch_imm,)*
            $($get, $get_static, $load,)* $($put, $put_static, $store,)*
        }

        impl Op {
            /// The forms for a register and for an immediate.
            pub(super) fn binary(op: BinaryOp, kind: Kind) -> [Op; 2] {
                match (kind, op) {
                    $((Kind::$int_kind, BinaryOp::$int_op) => [Op::$int, Op::$int_imm],)*
                    $((Kind::$float_kind, BinaryOp::$float_op) => [Op::$float, Op::Slow],)*
                    _ => unreachable!("no bytecode is {op:?} on {kind:?}"),
                }
            }

            pub(super) fn unary(op: UnaryOp, kind: Kind) -> Op {
                match (kind, op) {
                    $((Kind::$unary_kind, UnaryOp::$unary_op $((Kind::$to))?) => Op::$unary,)*
                    _ => unreachable!("no bytecode is {op:?} on {kind:?}"),
                }
            }

            /// The forms for a register and for an immediate.
            pub(super) fn branch(condition: Condition, kind: Kind) -> [Op; 2] {
                match (if kind == Kind::Ref { Kind::Int } else { kind }, condition) {
                    $((Kind::$branch_kind, Condition::$condition) => [Op::$branch, Op::$branch_imm],)*
                    _ => unreachable!("no bytecode branches on {kind:?}"),
                }
            }

            /// The forms for a field, a static and an element.
            pub(super) fn load(ty: BasicType) -> [Op; 3] {
                match ty {
                    $($(BasicType::$load_type)|+ => [Op::$get, Op::$get_static, Op::$load],)*
                    BasicType::Void => unreachable!("nothing is stored as void"),
                }
            }

            /// The forms for a field, a static and an element.
            pub(super) fn store(ty: BasicType) -> [Op; 3] {
                match ty {
                    $($(BasicType::$store_type)|+ => [Op::$put, Op::$put_static, Op::$store],)*
                    BasicType::Void => unreachable!("nothing is stored as void"),
                }
            }

            fn is_branch(self) -> bool {
                matches!(self, $(Op::$branch | Op::$branch_imm)|*)
            }
        }
    };
}
with_regular_ops!(declare_ops);

/// The operands other than `a`, which [`Op`] explains.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Operands {
    pub(super) b: u16,
    pub(super) c: u16,
    pub(super) x: u32,
    pub(super) y: u32,
}

#[repr(C)]
pub(crate) struct Word {
    op: AtomicU8,
    /// Set from the start, since a frame that deoptimisation made can return to a call that was never linked.
    pub(super) a: u16,
    operands: UnsafeCell<Operands>,
}

// SAFETY: the operands are written once, under a lock, before the opcode that lets them be read is published.
unsafe impl Sync for Word {}

/// What a call's word has no room for. The argument registers follow it in memory.
#[derive(Default)]
#[repr(C)]
pub(super) struct CallSite {
    pub(super) receivers: TypeCounts,
    /// The address of a root.
    pub(super) appendix: u32,
}

impl Word {
    pub(super) fn unlinked(a: u16) -> Word {
        Word { op: AtomicU8::new(Op::Link as u8), a, operands: UnsafeCell::default() }
    }

    #[inline(always)]
    pub(super) fn op(&self) -> Op {
        // SAFETY: only opcodes are stored.
        unsafe { std::mem::transmute::<u8, Op>(self.op.load(Acquire)) }
    }

    /// Only for a word that is linked.
    #[inline(always)]
    pub(super) fn operands(&self) -> *const Operands {
        self.operands.get()
    }

    /// Rewrites the word, unless another thread has.
    pub(super) fn link(&self, op: Op, operands: Operands) {
        static LINKING: Mutex<()> = Mutex::new(());
        let _lock = LINKING.lock();
        if matches!(self.op(), Op::Link | Op::Relink) {
            // SAFETY: nothing reads the operands of these two opcodes.
            unsafe { self.operands.get().write(operands) };
            self.op.store(op as u8, Release);
        }
    }

    /// For a branch: how often it fell through, and how often it jumped.
    #[inline(always)]
    pub(super) fn counters(&self) -> &[AtomicU16; 2] {
        // SAFETY: a branch's `y` is only accessed as these atomics.
        unsafe { &*(&raw const (*self.operands()).y).cast() }
    }

    pub(super) fn branch_counts(&self) -> Option<&[AtomicU16; 2]> {
        self.op().is_branch().then(|| self.counters())
    }

    pub(super) fn type_counts(&self) -> Option<&TypeCounts> {
        let counts = matches!(
            self.op(),
            Op::CheckCast | Op::InstanceOf | Op::StoreReference | Op::InvokeVirtual | Op::InvokeInterface
        );
        // SAFETY: for these opcodes `y` is the address of counts, or of a call site, which starts with them.
        counts.then(|| unsafe { &*ptr::with_exposed_provenance((*self.operands()).y as usize) })
    }
}
