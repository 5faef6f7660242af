//! Copies and fills of a few bytes that may be a mapped file's. They push nothing, so the handler of SIGBUS abandons one
//! by going to its return. That costs less than [`guarded`](super::bus_error::guarded).

use std::arch::global_asm;

/// The most bytes that these take.
pub(crate) const LIMIT: usize = 64;

unsafe extern "C" {
    /// The ranges may overlap.
    #[link_name = "crease_copy_short"]
    pub(crate) fn copy(to: *mut u8, from: *const u8, size: usize);
    #[link_name = "crease_fill_short"]
    pub(crate) fn fill(to: *mut u8, byte: u8, size: usize);
    static crease_leave_short: u8;
}

/// Where a thread that has faulted at `pc` goes on, if that is in one of these.
pub(super) fn exit_from(pc: usize) -> Option<usize> {
    let exit = (&raw const crease_leave_short).addr();
    ((copy as *const ()).addr()..exit).contains(&pc).then_some(exit)
}

// Each size is done as two accesses, one from each end, which may overlap.
global_asm!(
    ".macro copy_ends width, move, first, last",
    "cmp rdx, \\width",
    "jb 2f",
    "\\move \\first, [rsi]",
    "\\move \\last, [rsi + rdx - \\width]",
    "\\move [rdi], \\first",
    "\\move [rdi + rdx - \\width], \\last",
    "ret",
    "2:",
    ".endm",
    ".macro fill_ends width, move, pattern",
    "cmp rdx, \\width",
    "jb 2f",
    "\\move [rdi], \\pattern",
    "\\move [rdi + rdx - \\width], \\pattern",
    "ret",
    "2:",
    ".endm",
    ".pushsection .text.crease_short_access, \"ax\"",
    ".globl crease_copy_short, crease_fill_short, crease_leave_short",
    ".hidden crease_copy_short, crease_fill_short, crease_leave_short",
    ".balign 64",
    "crease_copy_short:",
    "cmp rdx, 32",
    "jb 3f",
    "movups xmm0, [rsi]",
    "movups xmm1, [rsi + 16]",
    "movups xmm2, [rsi + rdx - 32]",
    "movups xmm3, [rsi + rdx - 16]",
    "movups [rdi], xmm0",
    "movups [rdi + 16], xmm1",
    "movups [rdi + rdx - 32], xmm2",
    "movups [rdi + rdx - 16], xmm3",
    "ret",
    "3:",
    "copy_ends 16, movups, xmm0, xmm1",
    "copy_ends 8, mov, rax, rcx",
    "copy_ends 4, mov, eax, ecx",
    "copy_ends 2, mov, ax, cx",
    "copy_ends 1, mov, al, cl",
    "ret",
    "crease_fill_short:",
    "movzx eax, sil",
    "mov rcx, 0x0101010101010101",
    "imul rax, rcx",
    "movq xmm0, rax",
    "punpcklqdq xmm0, xmm0",
    "cmp rdx, 32",
    "jb 3f",
    "movups [rdi + 16], xmm0",
    "movups [rdi + rdx - 32], xmm0",
    "3:",
    "fill_ends 16, movups, xmm0",
    "fill_ends 8, mov, rax",
    "fill_ends 4, mov, eax",
    "fill_ends 2, mov, ax",
    "fill_ends 1, mov, al",
    "crease_leave_short:",
    "ret",
    ".popsection",
);
