//! The low 4 GiB of the address space, where every address fits 32 bits.
//!
//! | from | holds |
//! |---|---|
//! | 1 MiB | the card table |
//! | 16 MiB | metadata: class records, methods, tables and call sites |
//! | 256 MiB | permanent objects: mirrors, literals and root cells |
//! | 512 MiB | the old generation, then the nursery |

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{io, ptr, slice};

use anyhow::Context;

use crate::error::fatal;

pub(crate) const MIB: usize = 1 << 20;
pub(crate) const PAGE: usize = 4096;
pub(crate) const HUGE_PAGE: usize = 2 * MIB;
pub(crate) const CARDS_START: usize = MIB;
const METADATA_START: usize = 16 * MIB;
pub(crate) const PERMANENT_START: usize = 256 * MIB;
pub(crate) const METADATA_SIZE: usize = PERMANENT_START - METADATA_START;
pub(crate) const HEAP_START: usize = 512 * MIB;
pub(crate) const END: usize = 4096 * MIB - PAGE;

static METADATA_TOP: AtomicUsize = AtomicUsize::new(METADATA_START);

/// Maps everything below `end`, zeroed. Pages cost memory only once touched.
pub(crate) fn reserve(end: usize) -> anyhow::Result<()> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_FIXED_NOREPLACE;
    let size = end - CARDS_START;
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
    let (start, end) = (start.next_multiple_of(PAGE), end & !(PAGE - 1));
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

fn allocate(size: usize) -> usize {
    let start = METADATA_TOP.fetch_add(size.next_multiple_of(8), Relaxed);
    if start + size > PERMANENT_START {
        fatal(format_args!("the loaded classes fill the {} MiB kept for them", METADATA_SIZE / MIB));
    }
    start
}

/// Moves `value` into metadata for ever, with `tail` directly behind it.
pub(crate) fn leak_with_tail<T, U: Copy>(value: T, tail: &[U]) -> &'static mut T {
    const { assert!(align_of::<T>() <= 8 && size_of::<T>().is_multiple_of(align_of::<U>())) };
    let start = allocate(size_of::<T>() + size_of_val(tail)) as *mut T;
    // SAFETY: the memory is fresh, reserved, aligned and large enough for both.
    unsafe {
        start.write(value);
        ptr::copy_nonoverlapping(tail.as_ptr(), start.add(1).cast(), tail.len());
        &mut *start
    }
}

/// Moves `values` into metadata for ever.
pub(crate) fn leak_all<T>(values: impl ExactSizeIterator<Item = T>) -> &'static mut [T] {
    const { assert!(align_of::<T>() <= 8) };
    let capacity = values.len();
    let start = allocate(size_of::<T>() * capacity) as *mut T;
    let mut count = 0;
    for value in values.take(capacity) {
        // SAFETY: the memory is fresh, reserved and aligned, and `count` is below the capacity.
        unsafe { start.add(count).write(value) };
        count += 1;
    }
    // SAFETY: that many were written.
    unsafe { slice::from_raw_parts_mut(start, count) }
}

/// The 32-bit address of something in metadata.
#[inline(always)]
pub(crate) fn address_of<T: ?Sized>(value: &T) -> u32 {
    let address = ptr::from_ref(value).cast::<u8>().expose_provenance();
    debug_assert!((METADATA_START..PERMANENT_START).contains(&address));
    address as u32
}

pub(crate) fn metadata_used() -> usize {
    METADATA_TOP.load(Relaxed) - METADATA_START
}

pub(crate) fn is_metadata(address: u32) -> bool {
    address.is_multiple_of(8) && (METADATA_START..METADATA_TOP.load(Relaxed)).contains(&(address as usize))
}
