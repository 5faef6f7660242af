//! Where the spaces of a heap lie.
//!
//! The old generation reserves the whole maximum, and the nursery lies above it. Eden is kept so small that the
//! used parts of all spaces fit the maximum together, so neither promotion nor compaction can run out of room.
#![forbid(unsafe_code)]

use std::ops::Range;

use super::minor;
use crate::layout::memory::{END, HEAP_START, HUGE_PAGE, MIB, NARROW_END};

pub(super) const SMALLEST_HEAP: usize = 2 * MIB;
pub(super) const LARGEST_EDEN: usize = 512 * MIB;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Extent {
    pub(super) start: usize,
    /// The most that objects may take: a whole number of MiB.
    pub(super) max: usize,
}

impl Extent {
    /// As near to what is wanted as references can reach.
    pub(super) fn new(wanted_start: usize, wanted_max: usize) -> Extent {
        let lowest = Extent { start: HEAP_START, max: wanted_max }.ending_by(END).expect("a small heap fits");
        let highest_start = END - (lowest.end() - lowest.start);
        Extent { start: wanted_start.clamp(HEAP_START, highest_start) / HUGE_PAGE * HUGE_PAGE, ..lowest }
    }

    /// The largest heap at the same start whose references are all narrow.
    pub(super) fn narrow_part(self) -> Option<Extent> {
        self.ending_by(NARROW_END)
    }

    fn ending_by(self, end: usize) -> Option<Extent> {
        let largest = self.max.min(end.saturating_sub(self.start) / MIB * MIB);
        let candidates = (SMALLEST_HEAP / MIB..=largest / MIB).map(|mebibytes| Extent { max: mebibytes * MIB, ..self });
        candidates.rev().find(|extent| extent.end() <= end)
    }

    pub(super) fn old(self) -> Range<usize> {
        let waste = minor::most_waste(self.eden_size() + self.survivor_size());
        self.start..(self.start + self.max + waste).next_multiple_of(HUGE_PAGE)
    }

    pub(super) fn eden(self) -> Range<usize> {
        self.old().end..self.old().end + self.eden_size()
    }

    pub(super) fn survivor_spaces(self) -> [Range<usize>; 2] {
        let start = self.eden().end;
        let middle = start + self.survivor_size();
        [start..middle, middle..self.end()]
    }

    pub(super) fn end(self) -> usize {
        self.eden().end + 2 * self.survivor_size()
    }

    fn eden_size(self) -> usize {
        (self.max / 3).min(LARGEST_EDEN).next_multiple_of(MIB)
    }

    fn survivor_size(self) -> usize {
        (self.eden_size() / 6).next_multiple_of(MIB)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GIB: usize = 1024 * MIB;

    #[test]
    fn the_largest_heap_ends_within_reach() {
        let extent = Extent::new(0, 32 * GIB);
        assert_eq!((extent.start, extent.max / MIB), (HEAP_START, 31_494));
        assert!(extent.end() <= END);
        assert_eq!(extent.narrow_part().map(|narrow| narrow.max / MIB), Some(2822));
    }

    #[test]
    fn a_heap_that_is_wanted_too_high_goes_to_the_top() {
        let extent = Extent::new(100 * GIB, 64 * MIB);
        assert_eq!(extent.max, 64 * MIB);
        assert!((END - HUGE_PAGE..=END).contains(&extent.end()));
        assert_eq!(extent.narrow_part(), None);
    }

    #[test]
    fn a_small_heap_is_narrow_throughout() {
        let extent = Extent::new(0, 2 * GIB);
        assert_eq!(extent.narrow_part(), Some(extent));
    }
}
