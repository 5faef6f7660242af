//! The functions that compiled code calls directly. None collects, blocks or throws, so a call of one is no safepoint.
//!
//! They follow System V, with floats in their own registers. One that can meet a case for the library's own method,
//! such as an index out of bounds, gives [`LeafCall::DECLINED`] or null, and running that method afterwards is right.

mod arrays;
mod big_integers;
mod big_steps;
mod checksums;
mod classes;
mod crypto;
mod full_vectors;
mod limbs;
mod memory;
mod methods;
mod sorting;
mod text;
mod threads;
mod vectors;

use std::cell::RefCell;

use crate::base::clock;
use crate::execution::math;
use crate::layout::code::Kind;
use crate::layout::code::ops::{self, BinaryOp};
use crate::runtime::class::Method;

macro_rules! leaves {
    ($($(#[$doc:meta])* $name:ident = $function:expr,)*) => {
        /// Each takes the arguments of the Java method that it is named after, unless it says otherwise.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum LeafCall {
            $($(#[$doc])* $name,)*
            /// The function at this address: see [`LeafCall::of_method`].
            Library(usize),
        }

        impl LeafCall {
            pub fn address(self) -> usize {
                match self {
                    $(LeafCall::$name => $function as *const () as usize,)*
                    LeafCall::Library(address) => address,
                }
            }
        }
    };
}

leaves! {
    FloatRem = float_rem,
    DoubleRem = double_rem,
    Sin = math::sin,
    Cos = math::cos,
    Tan = math::tan,
    Log = math::log,
    Log10 = math::log10,
    Exp = math::exp,
    Pow = math::pow,
    NanoTime = clock::nano_time,
    /// `()`: the address of [`LeafCall::SCRATCH_SIZE`] bytes that only this thread uses.
    Scratch = scratch,

    /// `System.arraycopy`.
    CopyArray = arrays::copy,
    /// The same, for arrays of one primitive type that is so wide.
    Copy8 = arrays::copy_primitives::<u8>,
    Copy16 = arrays::copy_primitives::<u16>,
    Copy32 = arrays::copy_primitives::<u32>,
    Copy64 = arrays::copy_primitives::<u64>,
    /// `(from, start, to, start, count)`, in chars. Either array may be a `byte[]` of UTF-16.
    CopyChars = arrays::copy_chars,
    Clone = arrays::clone,
    /// `Array.newArray`.
    NewArray = arrays::new,
    /// `(class, rows, columns)`: `multianewarray` of two dimensions.
    NewMatrix = arrays::new_matrix,
    /// `Array.getLength`.
    ArrayLength = classes::array_length,
    Superclass = classes::superclass,
    Modifiers = classes::modifiers,

    /// `BigInteger.multiplyToLen`.
    BigMultiply = big_integers::multiply,
    MontgomeryMultiply = big_integers::montgomery,
}

impl LeafCall {
    pub const DECLINED: i32 = -2;
    pub const SCRATCH_SIZE: usize = 512 * 1024;

    /// Whether it takes the thread ahead of the other arguments, to allocate from its buffer.
    pub fn takes_thread(self) -> bool {
        matches!(self, LeafCall::Clone | LeafCall::NewArray | LeafCall::NewMatrix | LeafCall::BigMultiply)
    }

    /// The function that stands for one of the library's methods, if there is one for this processor.
    pub fn of_method(method: &Method) -> Option<LeafCall> {
        methods::leaf_of(method).map(LeafCall::Library)
    }
}

/// What a leaf that may decline gives.
#[inline(always)]
fn or_decline(result: Option<usize>) -> i32 {
    result.map_or(LeafCall::DECLINED, |result| result as i32)
}

fn remainder(kind: Kind, a: u64, b: u64) -> u64 {
    ops::binary(BinaryOp::Rem, kind, a, b).expect("only integer division throws")
}

extern "C" fn float_rem(a: f32, b: f32) -> f32 {
    f32::from_bits(remainder(Kind::Float, a.to_bits().into(), b.to_bits().into()) as u32)
}

extern "C" fn double_rem(a: f64, b: f64) -> f64 {
    f64::from_bits(remainder(Kind::Double, a.to_bits(), b.to_bits()))
}

extern "C" fn scratch() -> usize {
    thread_local! {
        static SCRATCH: RefCell<Vec<u8>> = RefCell::new(Vec::with_capacity(LeafCall::SCRATCH_SIZE));
    }
    SCRATCH.with_borrow_mut(|bytes| bytes.as_mut_ptr().expose_provenance())
}
