//! An instruction whose registers Cranelift has yet to choose.

use iced_x86::Mnemonic;

/// `V` names a value: Cranelift's while the code is lowered, and after that the number of the carrier's operand. A
/// `usize` is a size in bytes.
#[derive(Clone)]
pub(in crate::backend) enum Operand<V> {
    /// The vector that the template gives.
    Result(usize),
    Vector(V, usize),
    /// A vector that is read, and then overwritten with the result.
    Updated(V, usize),
    /// A float or a double.
    Float(V),
    Integer(V, usize),
    IntegerResult(usize),
    /// At an address plus a displacement.
    Memory(V, i32),
    /// These bytes, among the code's constants.
    Constant(Vec<u8>),
    Opmask(u8),
    Immediate(u8),
    /// A vector register that is no operand of the carrier. The template must leave it as it was.
    Spare(usize),
    /// One of two places in the frame that can hold a vector until the next template but one.
    Scratch(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::backend) enum Masking {
    None,
    /// By this opmask. The lanes that are not set stay as they are, or for a blend come from its first source.
    Merge(u8),
    Zero(u8),
}

#[derive(Clone)]
pub(in crate::backend) struct Step<V> {
    pub mnemonic: Mnemonic,
    pub operands: Vec<Operand<V>>,
    pub masking: Masking,
}

impl<V> Step<V> {
    pub fn new(mnemonic: Mnemonic, operands: impl Into<Vec<Operand<V>>>) -> Step<V> {
        Step { mnemonic, operands: operands.into(), masking: Masking::None }
    }

    pub fn masked(self, masking: Masking) -> Step<V> {
        Step { masking, ..self }
    }
}

/// What Cranelift is asked to emit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::backend) enum Carrier {
    /// `vsubps result, vector, vector`
    Pair,
    /// `vfmadd213ps result and vector, vector, vector`
    Triple,
    /// `vmovups result, [memory]`
    Load,
    /// `vmovups [memory], vector`
    Store,
    /// `vmovd result, integer`
    FromInteger,
    /// A broadcast: `result, float`
    FromFloat,
    /// `vmovmskps integer, vector`
    ToInteger,
    /// `movsx integer, [memory]`
    NewInteger,
    /// A call that takes so many vectors of so many bytes. It stays as it is.
    Call(usize, usize),
}

impl Carrier {
    pub fn is(self, mnemonic: Mnemonic) -> bool {
        use Mnemonic::*;
        match self {
            Carrier::Pair => mnemonic == Vsubps,
            Carrier::Triple => mnemonic == Vfmadd213ps,
            Carrier::Load | Carrier::Store => mnemonic == Vmovups,
            Carrier::FromInteger => matches!(mnemonic, Vmovd | Vmovq),
            Carrier::FromFloat => matches!(mnemonic, Vbroadcastss | Vpshufd),
            Carrier::ToInteger => mnemonic == Vmovmskps,
            Carrier::NewInteger => mnemonic == Movsx,
            Carrier::Call(..) => mnemonic == Call,
        }
    }
}

/// What takes the place of one carrier.
pub(in crate::backend) struct Template {
    pub carrier: Carrier,
    pub steps: Vec<Step<u32>>,
    /// For a load of so many bytes that only the next template uses, which may then read the memory itself.
    pub fusible_bytes: Option<usize>,
}
