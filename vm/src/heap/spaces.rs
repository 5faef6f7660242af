//! Where the generations lie, and how large they may grow.
//!
//! The old generation reserves the whole maximum, and the nursery lies above it. Eden is kept so small that the
//! used parts of all spaces fit the maximum together, so neither promotion nor compaction can run out of room.

use std::time::Instant;

use super::{Usage, pointer_to};
use crate::layout::memory::{self, HEAP_START, MIB};

pub(super) const SMALLEST_HEAP: usize = 2 * MIB;
const FIRST_EDEN: usize = 4 * MIB;
/// Beyond this, eden is never larger than what has survived.
const ROOMY_EDEN: usize = 64 * MIB;
const LARGEST_EDEN: usize = 190 * MIB;
pub(super) const LARGEST_HEAP: usize = 3328 * MIB;
const FIRST_OLD_BUDGET: usize = 24 * MIB;
/// Eden doubles while minor collections take more than one part in this many of the time.
const TOLERATED_OVERHEAD: u32 = 25;

/// It halves while they take less than one part in this many.
const NEGLIGIBLE_OVERHEAD: u32 = 400;
const EASY_MINORS_BEFORE_SHRINKING: u32 = 8;

/// A range that is filled from the bottom.
#[derive(Clone, Copy)]
pub(super) struct Space {
    pub(super) start: u32,
    pub(super) top: u32,
    pub(super) end: u32,
}

impl Space {
    fn new(start: usize, size: usize) -> Space {
        Space { start: start as u32, top: start as u32, end: (start + size) as u32 }
    }

    pub(super) fn used(&self) -> usize {
        (self.top - self.start) as usize
    }

    #[inline]
    pub(super) fn free(&self) -> usize {
        (self.end - self.top) as usize
    }

    #[inline]
    pub(super) fn holds(&self, address: u32) -> bool {
        address.wrapping_sub(self.start) < self.top - self.start
    }

    #[inline]
    pub(super) fn take(&mut self, size: usize) -> Option<u32> {
        (size <= self.free()).then(|| {
            self.top += size as u32;
            self.top - size as u32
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

pub(super) struct Spaces {
    pub(super) old: Space,
    pub(super) eden: Space,
    /// The objects that have survived one minor collection.
    pub(super) survivors: Space,
    /// Empty between collections.
    pub(super) spare: Space,
    max: usize,
    eden_capacity: usize,
    eden_wanted: usize,
    /// A full collection is due when the old generation has grown past this.
    old_budget: usize,
    /// The bytes that the next minor collection is expected to make old, going by the last.
    promoted: usize,
    last_minor_end: Instant,
    /// How many minor collections in a row have cost next to nothing.
    easy_minors: u32,
}

impl Spaces {
    /// `max` is a whole number of MiB, from [`SMALLEST_HEAP`] to [`LARGEST_HEAP`].
    pub(super) fn new(max: usize) -> Spaces {
        let eden_capacity = (max / 3).min(LARGEST_EDEN).next_multiple_of(MIB);
        let survivor_capacity = (eden_capacity / 6).next_multiple_of(MIB);
        let nursery = (HEAP_START + max).next_multiple_of(memory::HUGE_PAGE);
        let mut spaces = Spaces {
            old: Space::new(HEAP_START, max),
            eden: Space::new(nursery, 0),
            survivors: Space::new(nursery + eden_capacity, survivor_capacity),
            spare: Space::new(nursery + eden_capacity + survivor_capacity, survivor_capacity),
            max,
            eden_capacity,
            eden_wanted: FIRST_EDEN.min(eden_capacity),
            old_budget: FIRST_OLD_BUDGET,
            promoted: 0,
            last_minor_end: Instant::now(),
            easy_minors: 0,
        };
        debug_assert!(spaces.end() as usize <= memory::END);
        spaces.reset_eden();
        spaces
    }

    /// The start of the old generation keeps small pages, since a small program hardly uses it.
    pub(super) fn advise(&self) {
        memory::prefer_huge_pages(self.old.start as usize + FIRST_EDEN, self.old.end as usize);
        memory::prefer_huge_pages(self.eden.start as usize, self.eden.start as usize + self.eden_capacity);
    }

    /// The part of the spare space that a minor collection may fill. What survives beyond that becomes old.
    pub(super) fn room_for_survivors(&self) -> Space {
        Space::new(self.spare.start as usize, self.spare.free().min(self.eden_wanted / 4))
    }

    pub(super) fn nursery_start(&self) -> u32 {
        self.eden.start
    }

    pub(super) fn end(&self) -> u32 {
        self.survivors.end.max(self.spare.end)
    }

    pub(super) fn usage(&self) -> Usage {
        let used = self.old.used() + self.survivors.used() + self.eden.used();
        let committed = (self.old_budget + self.eden_wanted).max(used).min(self.max);
        let young_used = used - self.old.used();
        let young_committed = self.eden_wanted.max(young_used).min(committed - self.old.used());
        let young_initial = FIRST_EDEN.min(self.eden_capacity);
        let initial = (FIRST_OLD_BUDGET + young_initial).min(self.max);
        Usage { used, committed, max: self.max, young_used, young_committed, initial, young_initial, permanent: 0 }
    }

    /// The bytes that may still be allocated without a collection.
    fn headroom(&self) -> usize {
        self.max - self.usage().used
    }

    /// Whether so little is free that the program would do nothing but collect.
    pub(super) fn is_exhausted(&self) -> bool {
        self.headroom() < self.max / 128
    }

    /// Whether an object is too large to be worth copying out of eden.
    pub(super) fn is_large(&self, size: usize) -> bool {
        size > (self.eden.end - self.eden.start) as usize / 2
    }

    /// For when large objects have brought on a full collection. If a roomy eden could hold several of this size, they
    /// are made there from now on, where it costs nothing that they die.
    pub(super) fn grow_eden_for(&mut self, size: usize) {
        let wanted = (size * 4).next_multiple_of(MIB);
        if wanted <= ROOMY_EDEN.min(self.eden_capacity) {
            self.eden_wanted = self.eden_wanted.max(wanted);
        }
    }

    /// Room in the old generation. Unless `collected`, only within its budget.
    pub(super) fn take_old(&mut self, size: usize, collected: bool) -> Option<u32> {
        if size > self.headroom() || (!collected && self.old.used() + size > self.old_budget) {
            return None;
        }
        let start = self.old.take(size)?;
        self.old_budget = self.old_budget.max(self.old.used() + self.old.used() / 2 * usize::from(collected));
        self.eden.end = self.eden.top + self.eden.free().min(self.headroom()) as u32;
        Some(start)
    }

    pub(super) fn after_minor(&mut self, start: Instant, old_top: u32) {
        self.promoted = (self.old.top - old_top) as usize;
        let now = Instant::now();
        let pause = now - start;
        let period = now - self.last_minor_end;
        if pause * TOLERATED_OVERHEAD > period {
            let limit = (self.old.used() + self.survivors.used()).next_multiple_of(MIB).max(ROOMY_EDEN);
            self.eden_wanted = (self.eden_wanted * 2).min(limit).min(self.eden_capacity).max(self.eden_wanted);
            self.easy_minors = 0;
        } else if pause * NEGLIGIBLE_OVERHEAD > period {
            self.easy_minors = 0;
        } else if self.easy_minors < EASY_MINORS_BEFORE_SHRINKING {
            self.easy_minors += 1;
        } else {
            self.shrink_eden(self.eden_wanted / 2);
        }
        self.last_minor_end = now;
    }

    /// Gives back what eden, which is empty, has beyond `size`, and the survivor spaces' unused pages.
    pub(super) fn shrink_eden(&mut self, size: usize) {
        let size = size.next_multiple_of(MIB).max(FIRST_EDEN);
        if size < self.eden_wanted {
            let start = self.eden.start as usize;
            // SAFETY: nothing lives in eden, or above the top of a space.
            unsafe {
                memory::release(start + size, start + self.eden_wanted);
                memory::release(self.survivors.top as usize, self.survivors.end as usize);
                memory::release(self.spare.top as usize, self.spare.end as usize);
            }
            self.eden_wanted = size;
        }
    }

    /// Whether a minor collection would probably copy its survivors only for a full one to move them again.
    pub(super) fn expects_full(&self) -> bool {
        self.old.used() + self.promoted > self.old_budget
    }

    pub(super) fn needs_full(&self) -> bool {
        self.old.used() > self.old_budget || self.headroom() < self.eden_wanted / 4
    }

    pub(super) fn after_full(&mut self, old_top: u32) {
        self.promoted = self.promoted.min(self.old.used());
        self.old_budget = (self.old.used() * 2).max(FIRST_OLD_BUDGET).max(self.eden_wanted);
        // SAFETY: nothing lives above the top.
        unsafe { memory::release(self.old.start as usize + self.old_budget, old_top as usize) };
    }

    pub(super) fn reset_eden(&mut self) {
        self.eden.top = self.eden.start;
        self.eden.end = self.eden.start + self.eden_wanted.min(self.headroom()) as u32;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn survivors_stay_inside_their_space_at_the_top_of_memory() {
        let mut spaces = Spaces::new(LARGEST_HEAP);
        assert_eq!(spaces.room_for_survivors().free(), FIRST_EDEN / 4);
        spaces.eden_wanted = LARGEST_EDEN;
        assert_eq!(spaces.room_for_survivors().end, spaces.end());
    }
}
