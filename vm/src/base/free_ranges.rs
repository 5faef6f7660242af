//! The free parts of a space whose contents do not move: metadata, the permanent space or compiled code.
#![forbid(unsafe_code)]

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// Neighbours are always merged. It keeps nothing in the space itself, which may so be zeroed, poisoned or given back.
#[derive(Default)]
pub struct FreeRanges {
    /// The end of each, by its start.
    ends: BTreeMap<usize, usize>,
    /// The size and the start of each.
    by_size: BTreeSet<(usize, usize)>,
}

impl FreeRanges {
    pub fn of(whole: Range<usize>) -> FreeRanges {
        let mut free = FreeRanges::default();
        free.give(whole);
        free
    }

    /// Takes `size` bytes from the start of the smallest range that has them.
    pub fn take(&mut self, size: usize) -> Option<usize> {
        let &(length, start) = self.by_size.range((size, 0)..).next()?;
        self.remove(start..start + length);
        self.insert(start + size..start + length);
        Some(start)
    }

    /// Adds a range, no part of which is free yet.
    pub fn give(&mut self, mut range: Range<usize>) {
        if let Some((&start, &end)) = self.ends.range(..range.end).next_back() {
            assert!(end <= range.start, "{range:x?} is freed twice");
            if end == range.start {
                self.remove(start..end);
                range.start = start;
            }
        }
        if let Some(&end) = self.ends.get(&range.end) {
            self.remove(range.end..end);
            range.end = end;
        }
        self.insert(range);
    }

    /// Those of at least `size` bytes.
    pub fn at_least(&self, size: usize) -> impl Iterator<Item = Range<usize>> {
        self.by_size.range((size, 0)..).map(|&(length, start)| start..start + length)
    }

    fn insert(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.ends.insert(range.start, range.end);
            self.by_size.insert((range.len(), range.start));
        }
    }

    fn remove(&mut self, range: Range<usize>) {
        self.ends.remove(&range.start);
        self.by_size.remove(&(range.len(), range.start));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_smallest_gap_is_used_and_neighbours_merge() {
        let mut free = FreeRanges::of(0..100);
        assert_eq!([30, 10, 20, 10].map(|size| free.take(size)), [0, 30, 40, 60].map(Some));
        free.give(40..60);
        assert_eq!(free.take(31), None);
        assert_eq!(free.take(20), Some(40));
        for range in [0..30, 40..60, 30..40, 60..70] {
            free.give(range);
        }
        assert_eq!(free.take(100), Some(0));
    }
}
