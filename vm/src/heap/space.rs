//! A range of the heap that is filled from the bottom.

use std::ops::Range;

use super::pointer_to;

#[derive(Clone, Copy)]
pub(super) struct Space {
    pub(super) start: usize,
    pub(super) top: usize,
    pub(super) end: usize,
}

impl Space {
    pub(super) fn empty(range: Range<usize>) -> Space {
        Space { start: range.start, top: range.start, end: range.end }
    }

    pub(super) fn used(&self) -> usize {
        self.top - self.start
    }

    #[inline]
    pub(super) fn free(&self) -> usize {
        self.end - self.top
    }

    pub(super) fn holds(&self, address: usize) -> bool {
        (self.start..self.top).contains(&address)
    }

    #[inline]
    pub(super) fn take(&mut self, size: usize) -> Option<usize> {
        (size <= self.free()).then(|| {
            self.top += size;
            self.top - size
        })
    }

    /// Overwrites the dead objects of an evacuated space, so that a stale reference fails at once.
    ///
    /// # Safety
    /// Nothing in it is live.
    pub(super) unsafe fn poison(&self) {
        // SAFETY: by the contract.
        unsafe { pointer_to::<u8>(self.start).write_bytes(0xfe, self.used()) };
    }
}
