//! Room for copies. Each thread takes a *stretch* of a space, and fills that without atomic instructions.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::heap::crew::MOST_THREADS;
use crate::heap::pointer_to;
use crate::heap::space::Space;
use crate::layout::cards;

const STRETCH_SIZE: usize = 32 * 1024;
/// A stretch with more room than this is kept, even though an object does not fit.
const TOLERATED_REST: usize = STRETCH_SIZE / 64;

/// The most that is left in gaps when so many bytes are copied.
pub(in crate::heap) fn most_waste(copied: usize) -> usize {
    copied.div_ceil(STRETCH_SIZE - TOLERATED_REST) * TOLERATED_REST + MOST_THREADS * STRETCH_SIZE
}

/// A space that several threads copy into.
pub(super) struct Destination {
    pub(super) extent: Range<usize>,
    top: AtomicUsize,
    is_scanned_by_cards: bool,
}

impl Destination {
    pub(super) fn young(space: Space) -> Destination {
        Destination { extent: space.start..space.end, top: space.top.into(), is_scanned_by_cards: false }
    }

    pub(super) fn old(space: Space) -> Destination {
        Destination { is_scanned_by_cards: true, ..Destination::young(space) }
    }

    pub(super) fn top(&self) -> usize {
        self.top.load(Relaxed)
    }

    /// At least `least` bytes, and up to `most`.
    fn take(&self, least: usize, most: usize) -> Option<Range<usize>> {
        let end_from = |start: usize| self.extent.end.min(start + most);
        let raise = |start| (start + least <= self.extent.end).then(|| end_from(start));
        let start = self.top.fetch_update(Relaxed, Relaxed, raise).ok()?;
        Some(start..end_from(start))
    }
}

pub(super) struct Stretch<'d> {
    top: usize,
    end: usize,
    /// Whether the space may still have room, so that it is worth asking.
    is_open: bool,
    space: &'d Destination,
}

impl<'d> Stretch<'d> {
    pub(super) fn empty(space: &'d Destination) -> Stretch<'d> {
        Stretch { top: 0, end: 0, is_open: true, space }
    }

    #[inline(always)]
    pub(super) fn take(&mut self, size: usize) -> Option<usize> {
        let start = self.top;
        if start + size > self.end {
            return if self.is_open { self.take_from_space(size) } else { None };
        }
        self.top += size;
        Some(start)
    }

    #[cold]
    fn take_from_space(&mut self, size: usize) -> Option<usize> {
        self.give_back_rest();
        if self.end - self.top > TOLERATED_REST {
            return Some(self.space.take(size, size)?.start);
        }
        self.close();
        let Some(room) = self.space.take(size, size.max(STRETCH_SIZE)) else {
            self.is_open = size > TOLERATED_REST;
            return None;
        };
        self.top = room.start + size;
        self.end = room.end;
        Some(room.start)
    }

    /// It succeeds unless another thread has taken room since. So a thread that works alone leaves no gaps.
    fn give_back_rest(&mut self) {
        if self.top < self.end && self.space.top.compare_exchange(self.end, self.top, Relaxed, Relaxed).is_ok() {
            self.end = self.top;
        }
    }

    /// Gives up what is left.
    pub(super) fn close(&mut self) {
        self.give_back_rest();
        if self.top < self.end && self.space.is_scanned_by_cards {
            // SAFETY: the rest of the stretch is this thread's, and holds nothing.
            unsafe { pointer_to::<u8>(self.top).write_bytes(0, self.end - self.top) };
            cards::record_object(self.top, self.end);
        }
        self.end = self.top;
    }
}
