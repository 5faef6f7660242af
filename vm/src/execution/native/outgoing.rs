//! Calling a C function whose signature is known only at run time, under the System V ABI for x86-64.

use std::arch::{asm, naked_asm};

pub(crate) const INTEGER_REGISTERS: usize = 6;
pub(crate) const VECTOR_REGISTERS: usize = 8;

/// `rax` and `xmm0`, of which the function has set at most one.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Returned {
    pub(super) integer: u64,
    pub(super) vector: f64,
}

/// The arguments for a C function, sorted into their places.
#[derive(Default)]
pub(crate) struct Outgoing {
    pub(crate) integers: [u64; INTEGER_REGISTERS],
    integers_used: usize,
    pub(crate) vectors: [u64; VECTOR_REGISTERS],
    vectors_used: usize,
    pub(crate) stack: Vec<u64>,
}

impl Outgoing {
    #[inline(always)]
    pub(crate) fn push_integer(&mut self, bits: u64) {
        match self.integers.get_mut(self.integers_used) {
            Some(register) => *register = bits,
            None => self.stack.push(bits),
        }
        self.integers_used += 1;
    }

    #[inline(always)]
    pub(crate) fn push_vector(&mut self, bits: u64) {
        match self.vectors.get_mut(self.vectors_used) {
            Some(register) => *register = bits,
            None => self.stack.push(bits),
        }
        self.vectors_used += 1;
    }

    /// # Safety
    /// `function` is the address of a C function that takes these arguments.
    #[inline]
    pub(crate) unsafe fn call(&self, function: usize) -> Returned {
        // SAFETY: by the contract.
        unsafe { trampoline(function, &self.integers, &self.vectors, self.stack.as_ptr(), self.stack.len()) }
    }

    /// For a function that may return a struct: gives `rax`, `rdx`, `xmm0` and `xmm1`.
    ///
    /// # Safety
    /// As for [`Outgoing::call`].
    pub(crate) unsafe fn call_for_pairs(&self, function: usize) -> [u64; 4] {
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
) -> Returned {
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
