//! Intel's microcode for the Skylake family keeps 32 bytes of code out of the cache of decoded instructions if a jump
//! crosses or reaches their end (the "jump conditional code erratum"). Padding moves such a jump past the boundary:
//!
//! ```text
//! 0x1e  cmp eax, ecx          0x1e  nop
//! 0x20  jne again             0x20  cmp eax, ecx
//!                             0x22  jne again
//! ```

use iced_x86::{Instruction, Mnemonic};

const WINDOW: u32 = 32;

pub(super) fn is_jump(x86: &Instruction) -> bool {
    matches!(x86.mnemonic(), Mnemonic::Call | Mnemonic::Jmp | Mnemonic::Ret)
}

/// Whether the processor may fuse it with a conditional jump that follows, after which the two count as one jump.
pub(super) fn may_fuse(x86: &Instruction) -> bool {
    use Mnemonic::*;
    matches!(x86.mnemonic(), Cmp | Test | Add | Sub | And | Inc | Dec)
}

/// The first place from `offset` on for a jump of `size` bytes.
pub(super) fn start(offset: u32, size: u32) -> u32 {
    if offset % WINDOW + size < WINDOW { offset } else { offset.next_multiple_of(WINDOW) }
}
