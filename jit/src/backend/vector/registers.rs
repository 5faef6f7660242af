//! The registers of a kernel, and how one piece of source serves every width.
//!
//! | register | holds |
//! |---|---|
//! | `rdi` | the address of the slots |
//! | `rsi`, `rdx` | the counter, and where it stops |
//! | `rax`, `rcx` | scratch |
//! | `k1` | the lanes of a group that is not full |
//! | `k2` | the outcome of the last comparison |

use iced_x86::code_asm::*;

/// Each holds the address of one stream's element 0.
pub(super) const STREAMS: [AsmRegister64; 8] = [r8, r9, r10, r11, rbx, r12, r13, r14];
/// The streams from this one on are in registers that the callee must save.
pub(super) const FIRST_SAVED_STREAM: usize = 4;

/// The vector registers below this number hold the steps' values.
pub(super) const VALUE_REGISTERS: usize = 14;
/// Holds 0, 1, 2 and so on, if the counter is used as a value.
pub(super) const LANE_NUMBERS: usize = 14;
pub(super) const SCRATCH: usize = 15;

pub(super) const XMM: [AsmRegisterXmm; 16] =
    [xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7, xmm8, xmm9, xmm10, xmm11, xmm12, xmm13, xmm14, xmm15];
pub(super) const YMM: [AsmRegisterYmm; 16] =
    [ymm0, ymm1, ymm2, ymm3, ymm4, ymm5, ymm6, ymm7, ymm8, ymm9, ymm10, ymm11, ymm12, ymm13, ymm14, ymm15];
pub(super) const ZMM: [AsmRegisterZmm; 16] =
    [zmm0, zmm1, zmm2, zmm3, zmm4, zmm5, zmm6, zmm7, zmm8, zmm9, zmm10, zmm11, zmm12, zmm13, zmm14, zmm15];

/// Evaluates `body` with the vector registers that have room for `bytes`, and optionally those for half as many. Each
/// width is a type of its own, so the body is compiled once for each:
///
/// ```text
/// at_width!(bytes, |vector| asm.vpaddd(vector[0], vector[1], vector[2]))
/// ```
macro_rules! at_width {
    ($bytes:expr, |$whole:ident| $body:expr) => {
        at_width!($bytes, |$whole, _half| $body)
    };
    ($bytes:expr, |$whole:ident, $half:ident| $body:expr) => {
        match $bytes {
            ..=16 => {
                let ($whole, $half) = (&XMM, &XMM);
                $body
            }
            17..=32 => {
                let ($whole, $half) = (&YMM, &XMM);
                $body
            }
            _ => {
                let ($whole, $half) = (&ZMM, &YMM);
                $body
            }
        }
    };
}

/// The same for instructions that only AVX2 has, which stop at 32 bytes.
macro_rules! at_avx2_width {
    ($bytes:expr, |$whole:ident| $body:expr) => {
        if $bytes <= 16 {
            let $whole = &XMM;
            $body
        } else {
            let $whole = &YMM;
            $body
        }
    };
}

pub(super) use {at_avx2_width, at_width};
