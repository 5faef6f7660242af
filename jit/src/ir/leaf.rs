//! The functions of the VM that compiled code calls without a safepoint.

use crease_classfile::BasicType;

use super::MethodId;

/// Each takes the arguments of the Java method that it is named after, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LeafCall {
    FloatRem,
    DoubleRem,
    Sin,
    Cos,
    Tan,
    Log,
    Log10,
    Exp,
    Pow,
    /// What the VM has for this method of the library. It takes the same arguments.
    Method(MethodId),
    NanoTime,
    /// `()`: the address of [`LeafCall::SCRATCH_SIZE`] bytes that only this thread uses.
    Scratch,
    /// `System.arraycopy`.
    CopyArray,
    /// The same, for arrays of one primitive type that is so many bits wide.
    Copy8,
    Copy16,
    Copy32,
    Copy64,
    /// `(from, start, to, start, count)`, in chars. Either array may be a `char[]`, or a `byte[]` of UTF-16.
    CopyChars,
    Clone,
    NewArray,
    /// `(class, rows, columns)`: `multianewarray` of two dimensions.
    NewMatrix,
    ArrayLength,
    Superclass,
    Modifiers,
    BigMultiply,
    MontgomeryMultiply,
}

impl LeafCall {
    /// What a function that gives an int gives for a case that it leaves to the library's own method.
    pub const DECLINED: i32 = -2;
    pub const SCRATCH_SIZE: usize = 512 * 1024;
}

/// What a call does to memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Effect {
    None,
    Reads,
    /// The elements of arrays of this type.
    Writes(BasicType),
    Anything,
}
