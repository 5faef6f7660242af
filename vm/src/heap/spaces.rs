//! The generations, and how large they may grow.
//!
//! A heap that would reach above 4 GiB starts as a smaller one that does not, since compiled code is quicker there. It
//! *widens* once that is crowded.

use std::ops::Range;
use std::time::Instant;

use super::Usage;
use super::eden_size::{FIRST_EDEN, Overhead, ROOMY_EDEN, Resize};
use super::extent::Extent;
use super::space::Space;
use super::tenuring::{self, Survival, Tenuring};
use crate::layout::cards;
use crate::layout::memory::{self, HUGE_PAGE, MIB, NARROW_END};

const FIRST_OLD_BUDGET: usize = 24 * MIB;

pub(super) struct Spaces {
    pub(super) old: Space,
    pub(super) eden: Space,
    /// The objects that have survived one minor collection.
    pub(super) survivors: Space,
    /// Empty between collections.
    pub(super) spare: Space,
    pub(super) tenuring: Tenuring,
    /// Where they lie now, and where they may come to.
    extent: Extent,
    whole_extent: Extent,
    eden_wanted: usize,
    /// See [`Spaces::old_limit`].
    old_budget: usize,
    /// The end of the old generation's pages that may be resident.
    old_high_water: usize,
    /// What the last full collection left free.
    headroom_after_full: usize,
    /// What the last minor collection made old, of how full an eden.
    promoted: Survival,
    overhead: Overhead,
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
            tenuring: Tenuring::Usual,
            extent,
            whole_extent,
            eden_wanted: FIRST_EDEN.min(extent.eden().len()),
            old_budget: FIRST_OLD_BUDGET,
            old_high_water: extent.start,
            headroom_after_full: extent.max,
            promoted: Survival::default(),
            overhead: Overhead::new(),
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
        let size = if self.tenuring == Tenuring::Usual { self.eden_wanted / 4 } else { 0 };
        Space::empty(self.spare.start..self.spare.end.min(self.spare.start + size))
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

    /// As far as eden may grow while so many bytes survive.
    fn eden_limit(&self, surviving: usize) -> usize {
        surviving.next_multiple_of(MIB).max(ROOMY_EDEN).min(self.eden_capacity())
    }

    /// A full collection is due when the old generation has grown past this. While eden is hardly used, the old
    /// generation has the memory that eden would have had.
    fn old_limit(&self) -> usize {
        self.old_budget + if self.tenuring == Tenuring::Usual { 0 } else { self.eden_limit(self.old_budget / 2) }
    }

    fn used(&self) -> usize {
        self.old.used() + self.survivors.used() + self.eden.used()
    }

    pub(super) fn usage(&self) -> Usage {
        let max = self.whole_extent.max;
        let used = self.used().min(max);
        let committed = (self.old_limit() + self.eden_wanted).max(used).min(max);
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
        if size > self.headroom() || (!collected && self.old.used() + size > self.old_limit()) {
            return None;
        }
        let start = self.old.take(size)?;
        if collected {
            self.old_budget = self.old_budget.max(self.old.used() + self.old.used() / 2);
        }
        self.eden.end = self.eden.top + self.eden.free().min(self.headroom());
        self.old_high_water = self.old_high_water.max(self.old.top);
        Some(start)
    }

    /// The arguments are from before it; for `allocators`, see [`Overhead::after_minor`].
    pub(super) fn after_minor(&mut self, start: Instant, old_top: usize, eden_used: usize, allocators: u32) {
        self.promoted = Survival { before: eden_used, after: self.old.top - old_top };
        self.old_high_water = self.old_high_water.max(self.old.top);
        let resize = self.overhead.after_minor(start, allocators, self.eden_wanted);
        let resize = resize.filter(|_| self.tenuring == Tenuring::Usual);
        self.tenuring = self.tenuring.after_minor(self.promoted, self.old.used());
        if matches!(self.tenuring, Tenuring::AtBirth { .. }) {
            self.release_nursery_beyond(tenuring::PROBE);
        }
        match resize {
            Some(Resize::Double) => {
                let limit = self.eden_limit(self.old.used() + self.survivors.used());
                self.eden_wanted = (self.eden_wanted * 2).min(limit).max(self.eden_wanted);
            }
            Some(Resize::Halve) => self.shrink_eden(self.eden_wanted / 2),
            None => {}
        }
    }

    /// Eden is empty.
    pub(super) fn shrink_eden(&mut self, size: usize) {
        let size = size.next_multiple_of(MIB).max(FIRST_EDEN);
        if size < self.eden_wanted {
            self.release_nursery_beyond(size);
            self.eden_wanted = size;
        }
    }

    /// Gives back what eden, which is empty, has beyond `size`, and the survivor spaces' unused pages.
    fn release_nursery_beyond(&self, size: usize) {
        let start = self.eden.start;
        // SAFETY: nothing lives in eden, or above the top of a space.
        unsafe {
            memory::release(start + size, start + self.eden_wanted);
            memory::release(self.survivors.top, self.survivors.end);
            memory::release(self.spare.top, self.spare.end);
        }
    }

    /// The pages that the old generation will probably use by the end of the next collection, and has never used.
    pub(super) fn expect_growth(&mut self) -> Range<usize> {
        let growth = match self.tenuring {
            Tenuring::AtBirth { bytes_left } => bytes_left + tenuring::PROBE,
            _ => self.expected_promotion(),
        };
        let end = (self.old.top + growth).min(self.old.start + self.old_limit()).min(self.old.end);
        let pages = self.old_high_water / HUGE_PAGE * HUGE_PAGE..end / HUGE_PAGE * HUGE_PAGE;
        if growth < HUGE_PAGE || pages.is_empty() {
            return 0..0;
        }
        self.old_high_water = pages.end;
        pages
    }

    /// The bytes that the next minor collection will make old, going by the last. It is at most what a full collection
    /// leaves of the budget, so a minor one follows that, and corrects the guess.
    fn expected_promotion(&self) -> usize {
        let Survival { before, after } = self.promoted;
        let eden_size = self.eden.end - self.eden.start;
        let most = (eden_size + self.survivors.used()).min(self.old_budget / 2);
        (after * eden_size).checked_div(before).unwrap_or(0).min(most)
    }

    /// Whether a minor collection would probably copy its survivors only for a full one to move them again.
    pub(super) fn expects_full(&self) -> bool {
        self.old.used() + self.expected_promotion() > self.old_limit()
    }

    /// When little is free, that is so only once half of what the last one freed is gone. Another would find no more.
    pub(super) fn needs_full(&self) -> bool {
        let is_cramped = self.headroom() <= (self.eden_wanted / 4).min(self.headroom_after_full / 2);
        self.old.used() > self.old_limit() || is_cramped
    }

    /// For a full collection that leaves `live` bytes. `live_in` counts those in a range, before they move.
    pub(super) fn choose_tenuring(&mut self, live: usize, live_in: impl Fn(Range<usize>) -> usize) {
        let size = self.eden_limit(live).min(self.used()).max(ROOMY_EDEN);
        let mut newest = Survival::default();
        for space in [self.eden, self.survivors, self.old] {
            let part = space.used().min(size - newest.before);
            newest.before += part;
            newest.after += live_in(space.top - part..space.top);
        }
        self.tenuring = Tenuring::after_full(Some(newest).filter(|newest| newest.before == size));
    }

    /// `wanted` is the size of the object that is to be made next.
    pub(super) fn after_full(&mut self, wanted: usize) {
        let is_crowded = self.old.used() + wanted > self.extent.max / 3 * 2;
        if is_crowded && self.extent != self.whole_extent && wanted <= self.whole_extent.max {
            self.widen();
        }
        self.old_budget = (self.old.used() * 2).max(FIRST_OLD_BUDGET).max(self.eden_wanted);
        self.headroom_after_full = self.headroom();

        let kept_end = (self.old.start + self.old_limit()).next_multiple_of(MIB);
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
        let most = if self.tenuring == Tenuring::Usual { self.eden_wanted } else { tenuring::PROBE };
        self.eden.end = self.eden.start + self.eden_wanted.min(most).min(self.headroom());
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
