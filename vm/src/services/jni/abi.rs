//! How values pass between Java and C under the System V ABI for x86-64.
//!
//! A value travels in an integer register or in a vector register, depending on its type. [`Registers`] is both at
//! once, so one function can stand for a whole family such as `Call<Type>Method`, whose members differ only in which
//! of the two the caller looks at.

use std::sync::atomic::Ordering::Relaxed;

use crease_classfile::BasicType;

use super::references::Object;
use crate::execution::native::outgoing::{INTEGER_REGISTERS, VECTOR_REGISTERS};
use crate::heap::Value;
use crate::layout::access;
use crate::runtime::thread::Thread;

/// As a result, `rax` and `xmm0`. As an argument, the next free register of each kind.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Registers {
    integer: u64,
    vector: f64,
}

impl Registers {
    fn both(bits: u64) -> Registers {
        Registers { integer: bits, vector: f64::from_bits(bits) }
    }

    pub(super) fn of(thread: &Thread, value: Value) -> Registers {
        Registers::both(match value {
            Value::Ref(handle) => handle.map_or(0, |handle| handle.slot().address() as u64),
            _ => value.bits(thread),
        })
    }

    pub(super) fn of_object(object: Object) -> Registers {
        Registers::both(object.word())
    }

    /// All that a boolean field keeps of a `jboolean`.
    pub(super) fn lowest_bit(self) -> bool {
        self.integer & 1 != 0
    }

    /// C leaves the bits above a narrow value undefined.
    ///
    /// # Safety
    /// C code has put a value of type `ty` here.
    pub(super) unsafe fn value<'s>(self, thread: &Thread<'s>, ty: BasicType) -> Value<'s> {
        match ty {
            BasicType::Void => Value::Void,
            BasicType::Boolean => (self.integer as u8 != 0).into(),
            BasicType::Byte => (self.integer as i8).into(),
            BasicType::Char => (self.integer as u16).into(),
            BasicType::Short => (self.integer as i16).into(),
            BasicType::Int => (self.integer as i32).into(),
            BasicType::Long => (self.integer as i64).into(),
            BasicType::Float => f32::from_bits(self.vector.to_bits() as u32).into(),
            BasicType::Double => self.vector.into(),
            // SAFETY: by the contract.
            BasicType::Reference => unsafe { Object::from_word(self.integer) }.handle(thread).into(),
        }
    }
}

/// The arguments that C code gives for a Java method.
pub(super) trait Incoming {
    /// # Safety
    /// The next argument has type `ty`.
    unsafe fn next(&mut self, ty: BasicType) -> Registers;
}

/// A `const jvalue *`.
#[repr(transparent)]
pub(super) struct ValueArray(*const u64);

impl Incoming for ValueArray {
    unsafe fn next(&mut self, ty: BasicType) -> Registers {
        let member = if ty == BasicType::Reference { BasicType::Long } else { ty };
        // SAFETY: by the contract, this member of the union is set.
        let bits = unsafe { access::load(self.0.expose_provenance(), member, Relaxed) };
        self.0 = self.0.wrapping_add(1);
        Registers::both(bits)
    }
}

/// What a `va_list` points to (section 3.5.7 of the ABI).
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct VaList {
    integer_offset: u32,
    vector_offset: u32,
    stack: *const u64,
    saved_registers: *const u64,
}

impl Incoming for VaList {
    unsafe fn next(&mut self, ty: BasicType) -> Registers {
        const INTEGERS_END: usize = INTEGER_REGISTERS * 8;
        const VECTORS_END: usize = INTEGERS_END + VECTOR_REGISTERS * 16;
        let (offset, end, size) = match ty {
            BasicType::Float | BasicType::Double => (&mut self.vector_offset, VECTORS_END, 16),
            _ => (&mut self.integer_offset, INTEGERS_END, 8),
        };
        let mut place = self.stack;
        if (*offset as usize) < end {
            place = self.saved_registers.wrapping_byte_add(*offset as usize);
            *offset += size;
        } else {
            self.stack = place.wrapping_add(1);
        }
        // SAFETY: by the contract there is an argument, and each takes a whole word.
        let bits = unsafe { place.read() };
        // A variadic float arrives as a double.
        Registers::both(if ty == BasicType::Float { (f64::from_bits(bits) as f32).to_bits().into() } else { bits })
    }
}
