//! The low 32 GiB of the address space, which references can reach.
//!
//! | from | holds |
//! |---|---|
//! | 1 MiB | the card table |
//! | 80 MiB | metadata: class records, methods, tables and call sites |
//! | 320 MiB | permanent objects: mirrors, literals and root cells |
//! | 576 MiB, or higher | the old generation, then the nursery |

use std::io;
use std::ops::Range;

use anyhow::Context;

use super::cards;
use crate::base::machine::PAGE;

pub(crate) const MIB: usize = 1 << 20;
pub(crate) const HUGE_PAGE: usize = 2 * MIB;
pub(crate) const CARDS_START: usize = MIB;
pub(super) const METADATA_START: usize = 80 * MIB;
pub(crate) const PERMANENT_START: usize = 320 * MIB;
pub(crate) const METADATA_SIZE: usize = PERMANENT_START - METADATA_START;
/// The end of the permanent space, and the lowest start of the heap.
pub(crate) const HEAP_START: usize = 576 * MIB;
/// Below here, a reference is its object's address.
pub(crate) const NARROW_END: usize = (4 << 30) - PAGE;
pub(crate) const END: usize = (32 << 30) - PAGE;

/// Maps the heap and all else that is in the table, zeroed. Pages cost memory only once touched.
pub(crate) fn reserve(heap: Range<usize>) -> anyhow::Result<()> {
    // With a page more, a vector may be loaded from the end of any array.
    map(CARDS_START..heap.start.min(HEAP_START + PAGE))?;
    map(heap.start..heap.end + PAGE)?;
    prefer_huge_pages(METADATA_START, PERMANENT_START);
    cards::prepare(heap.end);
    Ok(())
}

fn map(range: Range<usize>) -> anyhow::Result<()> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_FIXED_NOREPLACE;
    let size = range.len();
    // SAFETY: MAP_FIXED_NOREPLACE fails rather than touch an existing mapping.
    let start = unsafe { libc::mmap(range.start as *mut _, size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
    if start as usize != range.start {
        return Err(io::Error::last_os_error())
            .with_context(|| format!("cannot reserve {} MiB of address space; try a smaller -Xmx", size / MIB));
    }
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

/// Makes the pages resident, if the kernel can.
pub(crate) fn populate(pages: Range<usize>) {
    // SAFETY: this advice changes no contents.
    unsafe { libc::madvise(pages.start as *mut _, pages.len(), libc::MADV_POPULATE_WRITE) };
}

/// Asks for huge pages, which spare a large heap most of its page faults and TLB misses.
pub(crate) fn prefer_huge_pages(start: usize, end: usize) {
    // SAFETY: this advice changes no contents.
    unsafe { libc::madvise(start as *mut _, end.saturating_sub(start), libc::MADV_HUGEPAGE) };
}
