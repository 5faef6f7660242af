//! The generations, and how large they may grow.
//!
//! A heap that would reach above 4 GiB starts as a smaller one that does not, since compiled code is quicker there. It
//! *widens* once that is crowded.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::extent::Extent;
use super::{Usage, pointer_to};
use crate::layout::cards;
use crate::layout::memory::{self, MIB, NARROW_END};

const FIRST_EDEN: usize = 4 * MIB;
/// Beyond this, eden is never larger than what has survived.
const ROOMY_EDEN: usize = 64 * MIB;
const FIRST_OLD_BUDGET: usize = 24 * MIB;
/// Eden doubles while minor collections take more than one part in this many of the time.
const TOLERATED_OVERHEAD: u32 = 25;
/// About what it adds to a pause that other threads must be put to sleep, and woken again.
const STOPPING_OTHERS: Duration = Duration::from_micros(60);

/// It halves while they take less than one part in this many.
const NEGLIGIBLE_OVERHEAD: u32 = 400;
const EASY_MINORS_BEFORE_SHRINKING: u32 = 8;

/// A range that is filled from the bottom.
#[derive(Clone, Copy)]
pub(super) struct Space {
    pub(super) start: usize,
    pub(super) top: usize,
    pub(super) end: usize,
}

impl Space {
    fn empty(range: Range<usize>) -> Space {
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

pub(super) struct Spaces {
    pub(super) old: Space,
    pub(super) eden: Space,
    /// The objects that have survived one minor collection.
    pub(super) survivors: Space,
    /// Empty between collections.
    pub(super) spare: Space,
    /// Where they lie now, and where they may come to.
    extent: Extent,
    whole_extent: Extent,
    eden_wanted: usize,
    /// A full collection is due when the old generation has grown past this.
    old_budget: usize,
    /// The end of the old generation's pages that may be resident.
    old_high_water: usize,
    /// What the last full collection left free.
    headroom_after_full: usize,
    /// The bytes that the next minor collection is expected to make old, going by the last.
    promoted: usize,
    last_minor_end: Instant,
    /// How many minor collections in a row have cost next to nothing.
    easy_minors: u32,
}

impl Spaces {
    pub(super) fn new(whole_extent: Extent) -> Spaces {
        let extent = whole_extent.narrow_part().unwrap_or(whole_extent);
        let [survivors, spare] = extent.survivor_spaces().map(Space::empty);
        let mut spaces = Spaces {
            old: Space::empty(extent.old()),
            eden: Space::empty(extent.eden()),
            survivors,
            spare,
            extent,
            whole_extent,
            eden_wanted: FIRST_EDEN.min(extent.eden().len()),
            old_budget: FIRST_OLD_BUDGET,
            old_high_water: extent.start,
            headroom_after_full: extent.max,
            promoted: 0,
            last_minor_end: Instant::now(),
            easy_minors: 0,
        };
        spaces.reset_eden();
        spaces
    }

    /// The start of the old generation keeps small pages, since a small program hardly uses it.
    pub(super) fn advise(&self) {
        let eden = self.extent.eden();
        memory::prefer_huge_pages((self.old.start + FIRST_EDEN).min(eden.start), eden.end);
        for space in [self.survivors, self.spare] {
            memory::prefer_huge_pages(space.start + FIRST_EDEN, space.end);
        }
    }

    pub(super) fn is_wide(&self) -> bool {
        self.end() > NARROW_END
    }

    /// The part of the spare space that a minor collection may fill. What survives beyond that becomes old.
    pub(super) fn room_for_survivors(&self) -> Space {
        Space::empty(self.spare.start..self.spare.end.min(self.spare.start + self.eden_wanted / 4))
    }

    pub(super) fn nursery_start(&self) -> usize {
        self.eden.start
    }

    pub(super) fn end(&self) -> usize {
        self.extent.end()
    }

    fn eden_capacity(&self) -> usize {
        self.extent.eden().len()
    }

    fn used(&self) -> usize {
        self.old.used() + self.survivors.used() + self.eden.used()
    }

    pub(super) fn usage(&self) -> Usage {
        let max = self.whole_extent.max;
        let used = self.used().min(max);
        let committed = (self.old_budget + self.eden_wanted).max(used).min(max);
        let young_used = used.saturating_sub(self.old.used());
        let young_committed = self.eden_wanted.max(young_used).min(committed - (used - young_used));
        let young_initial = FIRST_EDEN.min(self.eden_capacity());
        let initial = (FIRST_OLD_BUDGET + young_initial).min(max);
        Usage { used, committed, max, young_used, young_committed, initial, young_initial, permanent: 0 }
    }

    /// The bytes that may still be allocated without a collection. Gaps may have taken more than that.
    fn headroom(&self) -> usize {
        self.extent.max.saturating_sub(self.used())
    }

    /// Whether so little is free that the program would do nothing but collect.
    pub(super) fn is_exhausted(&self) -> bool {
        let max = self.whole_extent.max;
        max.saturating_sub(self.used()) < max / 128
    }

    /// Whether an object is too large to be worth copying out of eden.
    pub(super) fn is_large(&self, size: usize) -> bool {
        size > (self.eden.end - self.eden.start) / 2
    }

    /// For when large objects have brought on a full collection. If a roomy eden could hold several of this size, they
    /// are made there from now on, where it costs nothing that they die.
    pub(super) fn grow_eden_for(&mut self, size: usize) {
        let wanted = (size * 4).next_multiple_of(MIB);
        if wanted <= ROOMY_EDEN.min(self.eden_capacity()) {
            self.eden_wanted = self.eden_wanted.max(wanted);
        }
    }

    /// Room in the old generation. Unless `collected`, only within its budget.
    pub(super) fn take_old(&mut self, size: usize, collected: bool) -> Option<usize> {
        if size > self.headroom() || (!collected && self.old.used() + size > self.old_budget) {
            return None;
        }
        let start = self.old.take(size)?;
        self.old_budget = self.old_budget.max(self.old.used() + self.old.used() / 2 * usize::from(collected));
        self.eden.end = self.eden.top + self.eden.free().min(self.headroom());
        self.old_high_water = self.old_high_water.max(self.old.top);
        Some(start)
    }

    /// `allocators` is the number of threads that have made objects since the collection before.
    pub(super) fn after_minor(&mut self, start: Instant, old_top: usize, allocators: u32) {
        self.promoted = self.old.top - old_top;
        self.old_high_water = self.old_high_water.max(self.old.top);
        let now = Instant::now();
        let pause = now - start + if allocators > 1 { STOPPING_OTHERS } else { Duration::ZERO };
        let period = now - self.last_minor_end;
        if pause * TOLERATED_OVERHEAD > period {
            let limit = (self.old.used() + self.survivors.used()).next_multiple_of(MIB).max(ROOMY_EDEN);
            self.eden_wanted = (self.eden_wanted * 2).min(limit).min(self.eden_capacity()).max(self.eden_wanted);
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
            let start = self.eden.start;
            // SAFETY: nothing lives in eden, or above the top of a space.
            unsafe {
                memory::release(start + size, start + self.eden_wanted);
                memory::release(self.survivors.top, self.survivors.end);
                memory::release(self.spare.top, self.spare.end);
            }
            self.eden_wanted = size;
        }
    }

    /// Whether a minor collection would probably copy its survivors only for a full one to move them again.
    pub(super) fn expects_full(&self) -> bool {
        self.old.used() + self.promoted > self.old_budget
    }

    /// When little is free, that is so only once half of what the last one freed is gone. Another would find no more.
    pub(super) fn needs_full(&self) -> bool {
        let is_cramped = self.headroom() <= (self.eden_wanted / 4).min(self.headroom_after_full / 2);
        self.old.used() > self.old_budget || is_cramped
    }

    /// `wanted` is the size of the object that is to be made next.
    pub(super) fn after_full(&mut self, wanted: usize) {
        let is_crowded = self.old.used() + wanted > self.extent.max / 3 * 2;
        if is_crowded && self.extent != self.whole_extent && wanted <= self.whole_extent.max {
            self.widen();
        }
        self.promoted = self.promoted.min(self.old.used());
        self.old_budget = (self.old.used() * 2).max(FIRST_OLD_BUDGET).max(self.eden_wanted);
        self.headroom_after_full = self.headroom();

        let kept_end = (self.old.start + self.old_budget).next_multiple_of(MIB);
        if kept_end < self.old_high_water {
            // SAFETY: nothing lives above the top.
            unsafe { release(kept_end..self.old_high_water) };
        }
        self.old_high_water = self.old_high_water.min(kept_end).max(self.old.top);
    }

    /// Moves the nursery, which is empty, to the end of the whole extent.
    fn widen(&mut self) {
        // SAFETY: a full collection has just emptied it.
        unsafe { release(self.eden.start..self.end()) };
        self.extent = self.whole_extent;
        self.old.end = self.extent.old().end;
        self.eden = Space::empty(self.extent.eden());
        [self.survivors, self.spare] = self.extent.survivor_spaces().map(Space::empty);
        self.advise();
    }

    pub(super) fn reset_eden(&mut self) {
        self.eden.top = self.eden.start;
        self.eden.end = self.eden.start + self.eden_wanted.min(self.headroom());
    }
}

/// Gives a range of the heap back to the system, with its part of the collector's tables.
///
/// # Safety
/// It starts at a whole MiB, and holds nothing live.
unsafe fn release(range: Range<usize>) {
    // SAFETY: by the contract.
    unsafe {
        memory::release(range.start, range.end);
        cards::release(range);
    }
}
