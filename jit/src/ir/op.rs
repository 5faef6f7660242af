//! The operations, each with its operands and its properties.

use crease_classfile::BasicType;
use crease_classfile::ops::{BinaryOp, Kind, UnaryOp};

use super::{
    CasesId, ClassId, Effect, Fence, FieldId, LaneOp, LeafCall, MethodId, ObjectId, Order, RemovedId, Resume, Shape,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Void,
    Int,
    Long,
    Float,
    Double,
    Ref,
    /// The address of a class record, which the collector ignores.
    Class,
    Vector(Shape),
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Type::Vector(shape) => shape.fmt(f),
            _ => f.write_str(&super::word(self)),
        }
    }
}

impl From<Shape> for Type {
    fn from(shape: Shape) -> Type {
        Type::Vector(shape)
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Type {
        match kind {
            Kind::Int => Type::Int,
            Kind::Long => Type::Long,
            Kind::Float => Type::Float,
            Kind::Double => Type::Double,
            Kind::Ref => Type::Ref,
        }
    }
}

impl From<BasicType> for Type {
    fn from(ty: BasicType) -> Type {
        Kind::of(ty).map_or(Type::Void, Type::from)
    }
}

impl Type {
    pub fn kind(self) -> Kind {
        match self {
            Type::Int => Kind::Int,
            Type::Long => Kind::Long,
            Type::Float => Kind::Float,
            Type::Double => Kind::Double,
            Type::Ref => Kind::Ref,
            Type::Void | Type::Class | Type::Vector(_) => unreachable!("no register holds a {self}"),
        }
    }

    pub fn shape(self) -> Option<Shape> {
        if let Type::Vector(shape) = self { Some(shape) } else { None }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Type::Int | Type::Long)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::Float | Type::Double)
    }

    pub fn bits(self) -> u32 {
        if matches!(self, Type::Long | Type::Double) { 64 } else { 32 }
    }

    /// The one form that constants take: 32-bit values are sign-extended.
    pub fn wrap(self, bits: i64) -> i64 {
        if self.bits() == 32 { i64::from(bits as i32) } else { bits }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// A number's bits, or `null`.
    Const(i64),
    Object(ObjectId),
    Class(ClassId),
    /// An object that has not been made. Only frame states name it: see [`super::State::objects`].
    Removed(RemovedId),
    Param,
    /// `(pointer)`: a register of the interpreter frame that entered at a loop.
    OsrRegister(u16),

    Unary(UnaryOp),
    /// A guard for a zero divisor comes before an integer `Div` or `Rem`.
    Binary(BinaryOp),
    Intrinsic(Intrinsic),
    /// 1 if the condition holds, else 0.
    Test(Cond),
    /// `(a, b, x, y)`: `x` if the comparison of `a` and `b` holds, else `y`.
    Select(Cond),
    /// `(owner)`, which is not null.
    Property(Property),
    /// It is the same throughout a method, even one that yields, unless the method changes it.
    CurrentThread,
    /// The current thread in such a method, read anew each time.
    MountedThread,
    /// The platform thread, which may be another after any call.
    CarrierThread,
    /// The resolved class or string literal at this pool index, found through the class's table.
    Literal(ClassId, u16),

    Load(Place, Order),
    /// The value follows the place's operands.
    Store(Place, Order),
    /// `(base, offset, expected, new)`: gives the value that was there.
    CompareAndSwap(BasicType),
    /// `(base, offset, addend)`: adds atomically, and gives the value that was there.
    GetAndAdd(BasicType),
    /// `(base, offset, new)`: stores atomically, and gives the value that was there.
    GetAndSet(BasicType),
    Fence(Fence),
    Lanes(LaneOp),
    /// Loads a vector, which starts at the place. With a mask as one more operand, it touches only the lanes that are
    /// set, and the others are zero.
    LoadLanes(Place),
    /// The vector follows the place's operands, and a mask may follow that.
    StoreLanes(Place),
    /// `(parts)`: an object of the Vector API that has not been made. None is left after `vector-boxes`.
    Box(RemovedId),
    /// `(object)`: some of the lanes of such an object, which never change.
    Unbox(Payload),
    /// `(object or null)`: where it is, as a long. It may move at once, so this is only a hint for alignment.
    Address,
    /// `(bytes, bytes, count)`: the first index at which two arrays differ, or any from `count` on if none is below it.
    Mismatch,
    /// A call of the VM that is no safepoint.
    Leaf(LeafCall, Effect),
    /// Its operands must be computed.
    Blackhole,
    /// Its operands must stay reachable until here.
    KeepAlive,
    /// `(from, start, to, start, count)`: copies a constant number of primitives, which are in bounds and may overlap.
    Copy(BasicType),
    /// `(receiver)`: now and then tells the VM its class, for the call that follows.
    Sample,
    /// It does nothing. It starts a block and has the state there, so that an allocation can move to that place.
    Anchor,

    /// Deoptimises unless the condition holds. With [`Trap::Unreached`] the state may be that of the path not taken,
    /// which is right only if the condition fails.
    Guard(Cond, Trap),
    /// A method's first node: a poll that may also overflow the stack.
    CheckStack,
    /// A loop header's first node, so its state is also the loop's.
    Poll,
    New(ClassId),
    /// `(length)`, with the array's class.
    NewArray(ClassId),
    MonitorEnter,
    MonitorExit,
    /// The receiver, if any, is not null. One that replaces a linker keeps the member name as a spare last operand.
    Call(MethodId, Dispatch),
    /// The VM links and runs the instruction at this node's position, on these operands.
    Execute,
    /// The exception, of this class, that the instruction at this node's position throws on these operands. It is not
    /// thrown, and not even made unless something uses it.
    Failure(ClassId),
    /// Clears the pending exception and gives it.
    TakeException,

    /// Its operands are the successor's parameters.
    Jump,
    /// To the first successor if the condition holds.
    Branch(Cond),
    Switch(CasesId),
    /// To the second successor if the node before it threw. Anywhere else, a node that throws deoptimises.
    Catch,
    Return,
    /// `(exception)`, to the caller.
    Throw,
    /// Goes on in the interpreter.
    Deopt(Trap),
    /// `(exception)`: has the interpreter throw it, where compiled code does not know the handler.
    DeoptThrowing(Option<Trap>),
    Unreachable,
}

/// Where an object of the Vector API keeps some of its lanes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Payload {
    /// It holds an array.
    pub field: FieldId,
    /// The index of the first.
    pub first: u8,
    /// Whether the array has a boolean for each lane of a mask.
    pub is_mask: bool,
}

/// How a call finds its method.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Dispatch {
    /// It is the named method itself.
    Direct,
    /// In the vtable of the receiver's class.
    Virtual,
    /// In that class's itable for the interface that declares the method.
    Interface,
    /// The method is a `linkToNative`, and the call goes straight to the C function.
    Foreign,
}

/// Why compiled code gives up at an instruction. The VM records it there, so that the next compilation does not
/// speculate in the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Trap {
    /// The instruction threw: a check failed, or a callee threw.
    Exception,
    /// A path that had never run.
    Unreached,
    /// The instruction was not linked, or its class not initialised.
    Unlinked,
    /// An object was not of the class that the profile showed, or was null where none had been.
    TypeProfile,
    /// A check made ahead of a loop failed.
    LoopPredicate,
    /// A loop that was taken to be short and in bounds was not.
    ShortLoop,
}

/// Pure operations that the library has as methods and the processor as instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Intrinsic {
    Abs,
    Min,
    Max,
    Sqrt,
    Floor,
    Ceil,
    Rint,
    Fma,
    /// The same bits as another type.
    Reinterpret,
    MultiplyHigh,
    BitCount,
    LeadingZeros,
    TrailingZeros,
    ReverseBytes,
    /// `(bits, count)`. The count is an int, of which only the low bits matter.
    RotateLeft,
    UnsignedMultiplyHigh,
    /// A guard for a zero divisor comes before these two.
    UnsignedDivide,
    UnsignedRemainder,
    /// `(bits, mask)`, as in `Integer.compress` and `expand`.
    Compress,
    Expand,
    /// `(magnitude, sign)`.
    CopySign,
    /// Between a float and the 16 bits of a half-precision one, which are sign-extended. Not for a NaN.
    HalfToFloat,
    FloatToHalf,
}

/// Something about an object or a class that never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Property {
    Length,
    ClassOf,
    /// Of a class record: its `java.lang.Class`.
    Mirror,
    /// Of a `java.lang.Class`: its class record.
    Mirrored,
    /// Of a class record; 0 unless it is an array's.
    Component,
    IsPrimitive,
    IsInterface,
}

impl Property {
    pub fn ty(self) -> Type {
        match self {
            Property::Length | Property::IsPrimitive | Property::IsInterface => Type::Int,
            Property::ClassOf | Property::Mirrored | Property::Component => Type::Class,
            Property::Mirror => Type::Ref,
        }
    }
}

/// Where a load or store goes. Two places overlap only if they are equal, or one is raw.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    /// `(object)`, or `()` for a static.
    Field(FieldId),
    /// `(array, index)`. A store to `Boolean` is to a byte or a boolean array, and keeps one bit in the second.
    Element(BasicType),
    /// `(object or null, offset)`, as `Unsafe` addresses memory.
    Raw(BasicType),
}

impl Place {
    pub fn basic_type(self) -> BasicType {
        match self {
            Place::Field(field) => field.ty,
            Place::Element(ty) | Place::Raw(ty) => ty,
        }
    }
}

/// A test of two operands, or its opposite. Branches and guards hold one themselves, so a comparison is never
/// apart from the jump that uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cond {
    pub test: Test,
    pub negated: bool,
}

/// Each is false of a NaN. `a > b` is `b < a`, and for integers `a <= b` is the opposite of `b < a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Test {
    Equal,
    Less,
    /// Floats only.
    LessOrEqual,
    /// Unsigned.
    Below,
    /// `(object, class)`.
    Instance(Null, Lookup),
    /// `(class, class)`.
    Subtype,
}

/// What an instance test makes of `null`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Null {
    Fails,
    Passes,
    Impossible,
}

/// How an instance test examines the object's class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lookup {
    /// Reads from the target class, at run time, where to look.
    General,
    /// One probe of the display or the hash set, for a constant target.
    Probe,
    /// The class must be the target itself.
    Exact,
}

impl Test {
    pub fn holds(self) -> Cond {
        Cond { test: self, negated: false }
    }

    pub fn fails(self) -> Cond {
        Cond { test: self, negated: true }
    }
}

impl Cond {
    pub fn negate_if(self, negate: bool) -> Cond {
        Cond { negated: self.negated != negate, ..self }
    }
}

impl Op {
    pub fn is_constant(self) -> bool {
        matches!(self, Op::Const(_) | Op::Object(_) | Op::Class(_) | Op::Removed(_))
    }

    /// Whether equal operands always give an equal result, with no effect. It may still rest on a guard above it.
    pub fn is_pure(self) -> bool {
        matches!(
            self,
            Op::Unary(_)
                | Op::Binary(_)
                | Op::Intrinsic(_)
                | Op::Test(_)
                | Op::Select(_)
                | Op::Property(_)
                | Op::CurrentThread
                | Op::Lanes(_)
                | Op::Unbox(_)
                | Op::Address
                | Op::Leaf(_, Effect::None)
        )
    }

    /// Whether it can go when nothing uses its result.
    pub fn is_removable(self) -> bool {
        match self {
            Op::Load(_, order) => order.is_plain(),
            Op::OsrRegister(_) | Op::Mismatch | Op::Leaf(_, Effect::Reads) | Op::Failure(_) => true,
            Op::LoadLanes(_) | Op::Box(_) | Op::MountedThread | Op::CarrierThread => true,
            _ => self.is_pure(),
        }
    }

    /// Whether it reads and writes memory in one step, which is ordered as a volatile access is.
    pub fn is_atomic_update(self) -> bool {
        matches!(self, Op::CompareAndSwap(_) | Op::GetAndAdd(_) | Op::GetAndSet(_))
    }

    /// Whether it is a division that must stay behind the guard on its divisor.
    pub fn divides(self) -> bool {
        matches!(
            self,
            Op::Binary(BinaryOp::Div | BinaryOp::Rem)
                | Op::Intrinsic(Intrinsic::UnsignedDivide | Intrinsic::UnsignedRemainder)
        )
    }

    pub fn is_terminator(self) -> bool {
        matches!(
            self,
            Op::Jump
                | Op::Branch(_)
                | Op::Switch(_)
                | Op::Catch
                | Op::Return
                | Op::Throw
                | Op::Deopt(_)
                | Op::DeoptThrowing(_)
                | Op::Unreachable
        )
    }

    /// Whether a [`Op::Catch`] may follow it.
    pub fn can_throw(self) -> bool {
        self.is_call()
            || matches!(self, Op::New(_) | Op::NewArray(_) | Op::MonitorEnter | Op::MonitorExit | Op::Literal(..))
    }

    /// Whether it always leaves the compiled code, and may run any Java code.
    pub fn is_call(self) -> bool {
        matches!(self, Op::Call(..) | Op::Execute | Op::Failure(_))
    }

    /// Whether objects may move while it runs.
    pub fn is_safepoint(self) -> bool {
        self.can_throw() || matches!(self, Op::CheckStack | Op::Poll)
    }

    /// Which side of its instruction the node's state describes, if it needs one. An allocation that the program does not
    /// make at that place has a state from before instead: if it fails, the interpreter goes on from there.
    pub fn resume(self) -> Option<Resume> {
        match self {
            Op::Guard(..) | Op::Deopt(_) | Op::CheckStack | Op::Poll | Op::Anchor | Op::Box(_) => Some(Resume::Before),
            Op::DeoptThrowing(_) => Some(Resume::After),
            _ => self.can_throw().then_some(Resume::After),
        }
    }

    pub fn cond(self) -> Option<Cond> {
        match self {
            Op::Test(cond) | Op::Guard(cond, _) | Op::Branch(cond) => Some(cond),
            _ => None,
        }
    }

    pub fn with_cond(self, cond: Cond) -> Op {
        match self {
            Op::Test(_) => Op::Test(cond),
            Op::Guard(_, trap) => Op::Guard(cond, trap),
            Op::Branch(_) => Op::Branch(cond),
            _ => unreachable!("it has no condition"),
        }
    }

    /// Of a binary operator whose first operand has type `first`.
    pub fn second_operand_type(self, first: Type) -> Type {
        if matches!(self, Op::Binary(BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr)) { Type::Int } else { first }
    }

    pub fn is_commutative(self) -> bool {
        matches!(self, Op::Binary(BinaryOp::Add | BinaryOp::Mul | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor))
    }
}
