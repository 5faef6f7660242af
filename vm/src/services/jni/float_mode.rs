//! The processor's rounding mode and its treatment of subnormal numbers, which C code may change and Java fixes.

use std::arch::asm;

/// MXCSR with rounding to nearest, subnormal numbers kept, and every exception masked.
const JAVA_MODE: u32 = 0x1f80;
/// The bits that only record what has happened.
const FLAGS: u32 = 0x3f;

/// Runs `body` in Java's mode, and then puts the caller's back. Audio threads, for one, flush subnormals to zero.
#[inline]
pub(super) fn in_java_mode<T>(body: impl FnOnce() -> T) -> T {
    let callers = read();
    let differs = callers & !FLAGS != JAVA_MODE;
    if differs {
        write(JAVA_MODE);
    }
    let result = body();
    if differs {
        write(callers);
    }
    result
}

/// For loading a library: one that was built with `-ffast-math` changes the mode as it loads.
pub(crate) fn keeping_float_mode<T>(body: impl FnOnce() -> T) -> T {
    let before = read();
    let result = body();
    write(before);
    result
}

#[inline]
fn read() -> u32 {
    let mut mode = 0;
    // SAFETY: it writes only to `mode`.
    unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut mode, options(nostack, preserves_flags)) };
    mode
}

fn write(mode: u32) {
    // SAFETY: the mode is the one that Rust assumes, or the one that the C code being returned to had.
    unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack)) };
}
