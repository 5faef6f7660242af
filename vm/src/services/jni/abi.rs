//! How values pass between Java and C under the System V ABI for x86-64.
//!
//! A value travels in an integer register or in a vector register, depending on its type. [`Registers`] is both at
//! once, so one function can stand for a whole family such as `Call<Type>Method`, whose members differ only in which
//! of the two the caller looks at.

use std::arch::{asm, naked_asm};
use std::sync::atomic::Ordering::Relaxed;

use crease_classfile::BasicType;

use super::references::Object;
use crate::heap::Value;
use crate::layout::access;
use crate::runtime::thread::Thread;

const INTEGER_REGISTERS: usize = 6;
const VECTOR_REGISTERS: usize = 8;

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

/// The arguments for a C function, sorted into their places.
#[derive(Default)]
pub(super) struct Outgoing {
    pub(super) integers: [u64; INTEGER_REGISTERS],
    integers_used: usize,
    pub(super) vectors: [u64; VECTOR_REGISTERS],
    vectors_used: usize,
    pub(super) stack: Vec<u64>,
}

impl Outgoing {
    #[inline(always)]
    pub(super) fn push_integer(&mut self, bits: u64) {
        match self.integers.get_mut(self.integers_used) {
            Some(register) => *register = bits,
            None => self.stack.push(bits),
        }
        self.integers_used += 1;
    }

    #[inline(always)]
    pub(super) fn push_vector(&mut self, bits: u64) {
        match self.vectors.get_mut(self.vectors_used) {
            Some(register) => *register = bits,
            None => self.stack.push(bits),
        }
        self.vectors_used += 1;
    }

    /// # Safety
    /// `function` is the address of a C function that takes these arguments.
    #[inline]
    pub(super) unsafe fn call(&self, function: usize) -> Registers {
        // SAFETY: by the contract.
        unsafe { trampoline(function, &self.integers, &self.vectors, self.stack.as_ptr(), self.stack.len()) }
    }

    /// For a function that may return a struct: gives `rax`, `rdx`, `xmm0` and `xmm1`.
    ///
    /// # Safety
    /// As for [`Outgoing::call`].
    pub(super) unsafe fn call_for_pairs(&self, function: usize) -> [u64; 4] {
        let mut words = [0; 4];
        // SAFETY: by the contract. The trampoline leaves all four as the function did.
        unsafe {
            asm!(
                "call {trampoline}",
                trampoline = sym trampoline,
                in("rdi") function,
                in("rsi") &raw const self.integers,
                in("rdx") &raw const self.vectors,
                in("rcx") self.stack.as_ptr(),
                in("r8") self.stack.len(),
                lateout("rax") words[0],
                lateout("rdx") words[1],
                lateout("xmm0") words[2],
                lateout("xmm1") words[3],
                clobber_abi("C"),
            );
        }
        words
    }
}

#[unsafe(naked)]
unsafe extern "C" fn trampoline(
    function: usize,
    integers: &[u64; INTEGER_REGISTERS],
    vectors: &[u64; VECTOR_REGISTERS],
    stack: *const u64,
    stack_length: usize,
) -> Registers {
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        // An odd number of words needs one more, to keep the stack aligned.
        "test r8b, 1",
        "jz 3f",
        "push rax",
        "2: push qword ptr [rcx + 8 * r8 - 8]",
        "dec r8",
        "3: test r8, r8",
        "jnz 2b",
        "movq xmm0, qword ptr [rdx]",
        "movq xmm1, qword ptr [rdx + 8]",
        "movq xmm2, qword ptr [rdx + 16]",
        "movq xmm3, qword ptr [rdx + 24]",
        "movq xmm4, qword ptr [rdx + 32]",
        "movq xmm5, qword ptr [rdx + 40]",
        "movq xmm6, qword ptr [rdx + 48]",
        "movq xmm7, qword ptr [rdx + 56]",
        "mov r11, rdi",
        "mov rdi, [rsi]",
        "mov rdx, [rsi + 16]",
        "mov rcx, [rsi + 24]",
        "mov r8, [rsi + 32]",
        "mov r9, [rsi + 40]",
        "mov rsi, [rsi + 8]",
        // A variadic function needs a bound on the vector registers in use.
        "mov eax, 8",
        "call r11",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_trampoline_places_arguments_as_c_expects() {
        // `snprintf` shows what it was given, and formatting a double needs an aligned stack.
        let doubles = [0.5f64, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5].map(f64::to_bits);
        let cases = [
            (c"%ld %ld %ld", &[][..], "1 2 3"),
            (c"%ld %ld %ld %ld %g %g", &[4], "1 2 3 4 0.5 1.5"),
            (
                c"%ld %ld %ld %ld %g %g %g %g %g %g %g %g %g",
                &[4, 8.5f64.to_bits()],
                "1 2 3 4 0.5 1.5 2.5 3.5 4.5 5.5 6.5 7.5 8.5",
            ),
        ];
        for (format, stack, expected) in cases {
            let mut out = [0u8; 64];
            let address = out.as_mut_ptr().expose_provenance();
            let format = format.as_ptr().expose_provenance();
            let integers = [address as u64, out.len() as u64, format as u64, 1, 2, 3];
            let outgoing = Outgoing { integers, vectors: doubles, stack: stack.into(), ..Outgoing::default() };
            // SAFETY: the arguments fit the format.
            let length = unsafe { outgoing.call((libc::snprintf as *const ()).expose_provenance()) }.integer as i32;
            assert_eq!(&out[..length as usize], expected.as_bytes());
        }
    }
}
