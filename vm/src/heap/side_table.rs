//! A table with an entry for each stretch of the heap's whole reservation, most of which is never touched.

use std::ops::{Deref, DerefMut};
use std::slice;

use memmap2::MmapMut;

use crate::base::fatal;
use crate::layout::Primitive;

/// It starts as zeros. It has a mapping of its own because the allocator would write them all, which takes longer
/// than collecting a small heap.
pub(super) struct SideTable<T> {
    start: *mut T,
    length: usize,
    _mapping: MmapMut,
}

impl<T: Primitive> SideTable<T> {
    pub(super) fn new(length: usize) -> SideTable<T> {
        let mut mapping = MmapMut::map_anon(length * size_of::<T>())
            .unwrap_or_else(|error| fatal(format_args!("cannot map the collector's tables: {error}")));
        SideTable { start: mapping.as_mut_ptr().cast(), length, _mapping: mapping }
    }
}

impl<T> Deref for SideTable<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the mapping is aligned, holds that many, and lives as long as the table. Any bits are a `T`.
        unsafe { slice::from_raw_parts(self.start, self.length) }
    }
}

impl<T> DerefMut for SideTable<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`.
        unsafe { slice::from_raw_parts_mut(self.start, self.length) }
    }
}
