//! A table with an entry for each stretch of the heap's whole reservation, most of which is never touched.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};
use std::slice;
use std::sync::atomic::{AtomicU32, AtomicU64};

use memmap2::{MmapOptions, MmapRaw};

use super::memory;
use crate::base::fatal;
use crate::base::machine::PAGE;

/// # Safety
/// Zero bits are a value.
pub(crate) unsafe trait Entry {}

// SAFETY: it is a number.
unsafe impl Entry for u8 {}
// SAFETY: it is a number.
unsafe impl Entry for u32 {}
// SAFETY: it is a number.
unsafe impl Entry for AtomicU32 {}
// SAFETY: it is a number.
unsafe impl Entry for AtomicU64 {}

/// It starts as zeros. It has a mapping of its own because the allocator would write them all, which takes longer
/// than collecting a small heap.
pub(crate) struct SideTable<T> {
    mapping: MmapRaw,
    _entries: PhantomData<T>,
}

impl<T: Entry> SideTable<T> {
    pub(crate) fn new(length: usize) -> SideTable<T> {
        let mapping = MmapOptions::new().len(length * size_of::<T>()).no_reserve_swap().map_anon();
        let mapping = mapping.unwrap_or_else(|error| fatal(format_args!("cannot map the collector's tables: {error}")));
        SideTable { mapping: mapping.into(), _entries: PhantomData }
    }

    /// Fetches the pages of some entries at once, as huge ones where those fit. Page by page, it takes much longer.
    pub(crate) fn populate(&self, entries: Range<usize>) {
        let entries = self[entries].as_ptr_range();
        let pages = entries.start.addr() / PAGE * PAGE..entries.end.addr();
        memory::prefer_huge_pages(pages.start, pages.end);
        memory::populate(pages);
    }

    /// Gives the pages of some entries back to the system.
    ///
    /// # Safety
    /// Those entries are not in use, and may become zero.
    pub(super) unsafe fn release(&self, entries: Range<usize>) {
        let entries = self[entries].as_ptr_range();
        // SAFETY: by the contract.
        unsafe { memory::release(entries.start.addr(), entries.end.addr()) };
    }
}

impl<T> Deref for SideTable<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the mapping is aligned, starts as zeros, and lives as long as the table.
        unsafe { slice::from_raw_parts(self.mapping.as_ptr().cast(), self.mapping.len() / size_of::<T>()) }
    }
}

impl<T> DerefMut for SideTable<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`.
        unsafe { slice::from_raw_parts_mut(self.mapping.as_mut_ptr().cast(), self.mapping.len() / size_of::<T>()) }
    }
}
