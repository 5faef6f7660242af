//! Intel's microcode for the Skylake family keeps 32 bytes of code out of the cache of decoded instructions if a jump
//! crosses or reaches their end (the "jump conditional code erratum"). Padding moves such a jump past the boundary.

use std::sync::LazyLock;

use iced_x86::{Instruction, Mnemonic};
use raw_cpuid::CpuId;

const WINDOW: u32 = 32;

/// Elsewhere the padding would only cost time.
pub(in crate::backend) fn host_needs_it() -> bool {
    // Asked once, because `cpuid` leaves a virtual machine.
    static NEEDS: LazyLock<bool> = LazyLock::new(|| {
        let cpu = CpuId::new();
        // Skylake, Cascade Lake, and Kaby, Coffee, Whiskey, Amber and Comet Lake.
        const MODELS: [u8; 7] = [0x4e, 0x55, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6];
        cpu.get_vendor_info().is_some_and(|vendor| vendor.as_str() == "GenuineIntel")
            && cpu.get_feature_info().is_some_and(|info| info.family_id() == 6 && MODELS.contains(&info.model_id()))
    });
    *NEEDS
}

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
