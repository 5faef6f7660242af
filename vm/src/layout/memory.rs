//! The low 4 GiB of the address space, where every address fits 32 bits.
//!
//! | from | holds |
//! |---|---|
//! | 1 MiB | the card table |
//! | 16 MiB | metadata: class records, methods, tables and call sites |
//! | 256 MiB | permanent objects: mirrors, literals and root cells |
//! | 512 MiB | the old generation, then the nursery |

use std::io;

use anyhow::Context;

use crate::base::machine::PAGE;

pub(crate) const MIB: usize = 1 << 20;
pub(crate) const HUGE_PAGE: usize = 2 * MIB;
pub(crate) const CARDS_START: usize = MIB;
pub(super) const METADATA_START: usize = 16 * MIB;
pub(crate) const PERMANENT_START: usize = 256 * MIB;
pub(crate) const METADATA_SIZE: usize = PERMANENT_START - METADATA_START;
pub(crate) const HEAP_START: usize = 512 * MIB;
pub(crate) const END: usize = 4096 * MIB - PAGE;

/// Maps everything below `end`, zeroed, and one page more, so that a vector may be loaded from the end of any array.
/// Pages cost memory only once touched.
pub(crate) fn reserve(end: usize) -> anyhow::Result<()> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_FIXED_NOREPLACE;
    let size = end + PAGE - CARDS_START;
    // SAFETY: MAP_FIXED_NOREPLACE fails rather than touch an existing mapping.
    let start = unsafe { libc::mmap(CARDS_START as *mut _, size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
    if start as usize != CARDS_START {
        return Err(io::Error::last_os_error())
            .with_context(|| format!("cannot reserve {} MiB of address space; try a smaller -Xmx", size / MIB));
    }
    prefer_huge_pages(METADATA_START, PERMANENT_START);
    Ok(())
}

/// Gives the whole pages between `start` and `end` back to the system. They read as zero afterwards.
///
/// # Safety
/// The range is reserved and holds nothing live.
pub(crate) unsafe fn release(start: usize, end: usize) {
    let start = start.next_multiple_of(PAGE);
    let end = end & !(PAGE - 1);
    if start < end {
        // SAFETY: by the contract.
        unsafe { libc::madvise(start as *mut _, end - start, libc::MADV_DONTNEED) };
    }
}

/// Asks for huge pages, which spare a large heap most of its page faults and TLB misses.
pub(crate) fn prefer_huge_pages(start: usize, end: usize) {
    // SAFETY: this advice changes no contents.
    unsafe { libc::madvise(start as *mut _, end.saturating_sub(start), libc::MADV_HUGEPAGE) };
}
