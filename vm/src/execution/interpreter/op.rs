//! The opcodes of quickened words, each with its meaning. `a`, `b`, `c`, `x` and `y` are a word's operands.

use crease_classfile::BasicType;

use super::dispatch::Stop;
use super::machine::{Flow, Machine, Step};
use crate::layout::code::Kind;
use crate::layout::code::ops::{self, BinaryOp, Condition, UnaryOp};
use crate::runtime::thread::monitor;

/// An opcode as a type, so that a handler can be made for it, alone or fused with another.
pub(super) trait Operation {
    /// # Safety
    /// The machine's word was quickened to this opcode.
    unsafe fn run<const PROFILE: bool>(machine: &mut Machine<'_, PROFILE>) -> Step;
}

/// The forms of an opcode, by where its second operand is.
pub(super) struct ByOperand {
    pub(super) register: Op,
    pub(super) immediate: Op,
}

/// The forms of a load or a store.
pub(super) struct ByPlace {
    pub(super) field: Op,
    pub(super) static_field: Op,
    pub(super) element: Op,
}

macro_rules! operations {
    (|$machine:ident| $($(#[$doc:meta])* $name:ident => $meaning:expr,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum Op {
            $($(#[$doc])* $name,)*
        }

        impl Op {
            pub(super) const ALL: &[Op] = &[$(Op::$name),*];

            /// The handlers of [`Op::ALL`].
            pub(super) const fn handlers<const PROFILE: bool>() -> [super::dispatch::Handler; Op::ALL.len()] {
                [$(super::dispatch::single::<PROFILE, $name>),*]
            }
        }

        $(pub(super) struct $name;

        impl Operation for $name {
            #[inline(always)]
            #[allow(unused_unsafe, reason = "a few opcodes only stop")]
            unsafe fn run<const PROFILE: bool>($machine: &mut Machine<'_, PROFILE>) -> Step {
                // SAFETY: by the contract, the operands are what the opcode's comment says.
                unsafe { $meaning }
            }
        })*
    };
}

macro_rules! declare_ops {
    (
        integer: [$($int:ident $int_imm:ident $int_kind:ident $int_op:ident),*]
        float: [$($float:ident $float_kind:ident $float_op:ident),*]
        unary: [$($unary:ident $unary_kind:ident $unary_op:ident $(($to:ident))?),*]
        branch: [$($branch:ident $branch_imm:ident $branch_kind:ident $condition:ident),*]
        load: [$($get:ident $get_static:ident $load:ident $load_type:ident $($load_like:ident)*),*]
        store: [$($put:ident $put_static:ident $store:ident $store_type:ident $($store_like:ident)*),*]
    ) => {
        operations! { |m|
            /// Has never run.
            Link => m.stop(Stop::Link),
            /// Has run, but cannot be rewritten while its class is being initialised.
            Relink => m.stop(Stop::Link),
            /// Always takes the slow path.
            Slow => m.stop(Stop::Slow),
            /// Stands for the call of `Object`'s empty constructor.
            Nop => m.next_if(true),
            /// a = the 64 bits in x and y.
            Const => m.finish(u64::from(m.x()) | u64::from(m.y()) << 32),
            /// a = b.
            Move => m.finish(m.get(m.b())),
            /// Jumps by x bytes.
            Goto => m.jump(m.x()),
            /// Jump by the entry for a, or by the default. y is the table, with c keys that are consecutive from x,
            /// or sorted in front of the jumps.
            DenseSwitch => m.dense_switch(),
            SparseSwitch => m.sparse_switch(),
            /// Returns b.
            Return => m.leave(m.get(m.b())).map(|_| Flow::Jumped),
            ReturnVoid => m.leave(0).map(|_| Flow::Jumped),
            /// a = entry b of a class's table, if it is in the slot at x.
            LoadClassLiteral => m.load_class_literal(),
            LoadStringLiteral => m.load_string_literal(),
            /// a = what the root at x holds.
            LoadRoot => m.load(m.fixed_address(), BasicType::Reference),
            /// As a put, for a volatile of the type in c.
            PutVolatile => m.store_volatile(m.field()?),
            PutStaticVolatile => m.store_volatile(m.fixed_address()),
            /// a = the length of b.
            ArrayLength => m.array_length(),
            /// a = a new instance of class x, or an array of length b.
            New => m.finish(m.thread.try_new_instance(m.class()).ok_or(Stop::Slow)?.bits()),
            NewArray => m.finish(m.thread.try_new_array(m.class(), m.get(m.b()) as i32).ok_or(Stop::Slow)?.bits()),
            /// Tests b against class x. y counts types.
            CheckCast => m.next_if(m.test_type(m.get(m.b()), m.class()) != Some(false)),
            InstanceOf => m.finish((m.test_type(m.get(m.b()), m.class()) == Some(true)).into()),
            /// On b.
            MonitorEnter => m.next_if(monitor::try_enter(m.thread, m.object(m.b())?)),
            MonitorExit => m.next_if(monitor::try_exit(m.thread, m.object(m.b())?)),
            /// a = a call of method x, or of entry c of a vtable, or of interface x's itable. b is the receiver, and
            /// y the `CallSite`.
            InvokeStatic => m.enter(m.method()),
            InvokeDirect => m.object(m.b()).and_then(|_| m.enter(m.method())),
            InvokeVirtual => m.invoke_virtual(),
            InvokeInterface => m.invoke_interface(),
            /// As `InvokeDirect`, if the receiver implements the interface that the site requires.
            InvokeChecked => m.invoke_checked(),
            /// First puts the site's appendix in c, which is the last argument.
            InvokeWithAppendix => m.invoke_with_appendix(),
            $(
                $int => m.binary(BinaryOp::$int_op, Kind::$int_kind, m.get(m.c())),
                $int_imm => m.binary(BinaryOp::$int_op, Kind::$int_kind, m.x() as i32 as u64),
            )*
            $($float => m.binary(BinaryOp::$float_op, Kind::$float_kind, m.get(m.c())),)*
            $($unary => m.finish(ops::unary(UnaryOp::$unary_op $((Kind::$to))?, Kind::$unary_kind, m.get(m.b()))),)*
            $(
                $branch => m.branch(Condition::$condition, Kind::$branch_kind, m.get(m.b())),
                $branch_imm => m.branch(Condition::$condition, Kind::$branch_kind, m.branch_immediate()),
            )*
            $(
                $get => m.load(m.field()?, BasicType::$load_type),
                $get_static => m.load(m.fixed_address(), BasicType::$load_type),
                $load => m.load(m.element(BasicType::$load_type)?, BasicType::$load_type),
            )*
            $(
                $put => m.store(m.field()?, BasicType::$store_type),
                $put_static => m.store(m.fixed_address(), BasicType::$store_type),
                $store => m.store_element(BasicType::$store_type),
            )*
        }

        impl Op {
            pub(super) fn binary(op: BinaryOp, kind: Kind) -> ByOperand {
                match (kind, op) {
                    $((Kind::$int_kind, BinaryOp::$int_op) => ByOperand { register: Op::$int, immediate: Op::$int_imm },)*
                    $((Kind::$float_kind, BinaryOp::$float_op) => ByOperand { register: Op::$float, immediate: Op::Slow },)*
                    _ => unreachable!("no bytecode is {op:?} on {kind:?}"),
                }
            }

            pub(super) fn unary(op: UnaryOp, kind: Kind) -> Op {
                match (kind, op) {
                    $((Kind::$unary_kind, UnaryOp::$unary_op $((Kind::$to))?) => Op::$unary,)*
                    _ => unreachable!("no bytecode is {op:?} on {kind:?}"),
                }
            }

            pub(super) fn branch(condition: Condition, kind: Kind) -> ByOperand {
                match (if kind == Kind::Ref { Kind::Int } else { kind }, condition) {
                    $((Kind::$branch_kind, Condition::$condition) => {
                        ByOperand { register: Op::$branch, immediate: Op::$branch_imm }
                    })*
                    _ => unreachable!("no bytecode branches on {kind:?}"),
                }
            }

            pub(super) fn load(ty: BasicType) -> ByPlace {
                match ty {
                    $(BasicType::$load_type $(| BasicType::$load_like)* => {
                        ByPlace { field: Op::$get, static_field: Op::$get_static, element: Op::$load }
                    })*
                    BasicType::Void => unreachable!("nothing is stored as void"),
                }
            }

            pub(super) fn store(ty: BasicType) -> ByPlace {
                match ty {
                    $(BasicType::$store_type $(| BasicType::$store_like)* => {
                        ByPlace { field: Op::$put, static_field: Op::$put_static, element: Op::$store }
                    })*
                    BasicType::Void => unreachable!("nothing is stored as void"),
                }
            }

            pub(super) fn is_branch(self) -> bool {
                matches!(self, $(Op::$branch | Op::$branch_imm)|*)
            }
        }
    };
}

declare_ops! {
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
