//! The stretch of eden in which one thread makes its objects.
//!
//! ```text
//! | objects | zeros           | not yet zeroed |
//!           top    end   zeroed            limit
//! ```
//!
//! The fast path raises `top` as far as `end`, which is `zeroed` unless the profiler wants to see an object before that.

use std::cell::Cell;
use std::ops::Range;

use super::pointer_to;

pub(super) const SMALLEST: usize = 32 * 1024;
/// The processor reads ahead into the next buffer, and slows its owner. So a busy thread takes a long one.
const LARGEST: usize = 256 * 1024;
/// So much is zeroed at a time, which stays in the first-level cache until it is used.
const PIECE: usize = 16 * 1024;

#[derive(Default)]
#[repr(C)]
pub(crate) struct Buffer {
    pub(crate) top: Cell<usize>,
    pub(crate) end: Cell<usize>,
    zeroed: Cell<usize>,
    limit: Cell<usize>,
    /// The bytes that the thread has allocated, and those still free here.
    taken: Cell<usize>,
    /// What that was at the last collection.
    taken_before: Cell<usize>,
}

impl Buffer {
    /// How many bytes the thread has ever allocated.
    pub(crate) fn allocated(&self) -> usize {
        self.taken.get() - (self.limit.get() - self.top.get())
    }

    /// Leaves the fast path at most so many bytes, until [`Buffer::make_room`].
    pub(crate) fn shorten_to(&self, bytes: usize) {
        self.end.update(|end| end.min(self.top.get() + bytes));
    }

    /// Lets the fast path have at least so many bytes, if the buffer has them.
    pub(super) fn make_room(&self, bytes: usize) {
        let wanted = self.top.get() + bytes;
        let zeroed = self.zeroed.get();
        if zeroed < wanted && wanted <= self.limit.get() {
            let end = wanted.next_multiple_of(PIECE).min(self.limit.get());
            // SAFETY: it is this thread's, and holds nothing yet.
            unsafe { pointer_to::<u8>(zeroed).write_bytes(0, end - zeroed) };
            self.zeroed.set(end);
        }
        self.end.set(self.zeroed.get());
    }

    /// Zeroes all the rest.
    pub(super) fn make_all_room(&self) {
        self.make_room(self.limit.get() - self.top.get());
    }

    /// For the next buffer. It grows with what the thread has used, so that many threads waste little.
    pub(super) fn next_size(&self) -> usize {
        let since_collection = self.taken.get() - self.taken_before.get();
        (since_collection / 2).next_multiple_of(SMALLEST).clamp(SMALLEST, LARGEST)
    }

    /// Counts an object that was made outside the buffer.
    pub(super) fn count(&self, bytes: usize) {
        self.taken.update(|taken| taken + bytes);
    }

    /// # Safety
    /// The room has been taken for this thread since the last collection.
    pub(super) unsafe fn move_to(&self, room: Range<usize>) {
        self.taken.set(self.allocated() + room.len());
        [&self.top, &self.end, &self.zeroed].iter().for_each(|pointer| pointer.set(room.start));
        self.limit.set(room.end);
    }

    pub(super) fn is_in_use(&self) -> bool {
        self.limit.get() != 0
    }

    /// For a collection.
    pub(super) fn discard(&self) {
        // SAFETY: it is no room at all.
        unsafe { self.move_to(0..0) };
        self.taken_before.set(self.taken.get());
    }
}
