//! Where each live object goes.

use std::ops::Range;

use super::bitmap::{Live, WORD};
use crate::layout::{RawRef, SideTable, Slot};

pub(super) struct Plan<'b> {
    live: Live<'b>,
    /// Where the first live word of each block goes: its address, in words.
    destinations: SideTable<u32>,
    first_gap: usize,
    /// The end of the objects, once they have moved.
    pub(super) top: usize,
}

impl<'b> Plan<'b> {
    /// `used` is in address order, starts with the old generation, and no two of its ranges share a block.
    pub(super) fn new(live: Live<'b>, used: &[Range<usize>]) -> Plan<'b> {
        let mut destinations = SideTable::new(live.block_count());
        let mut top = used[0].start / WORD;
        for range in used {
            destinations.populate(live.blocks_of(range));
            for block in live.blocks_of(range) {
                destinations[block] = top as u32;
                top += live.block(block).count_ones() as usize;
            }
        }
        let first_gap = live.next_dead(used[0].start, used[0].end);
        Plan { live, destinations, first_gap, top: top * WORD }
    }

    /// Roughly, for a part of one used range.
    pub(super) fn live_bytes(&self, range: Range<usize>) -> usize {
        if range.is_empty() {
            return 0;
        }
        let [first, last] = [range.start, range.end - WORD].map(|word| self.destinations[self.live.position(word).0]);
        (last - first) as usize * WORD
    }

    pub(super) fn moves(&self) -> Moves<'_> {
        Moves { live: self.live, destinations: &self.destinations, first_gap: self.first_gap }
    }
}

/// A plan, as each thread holds it.
#[derive(Clone, Copy)]
pub(super) struct Moves<'p> {
    pub(super) live: Live<'p>,
    destinations: &'p [u32],
    /// Nothing below this moves.
    pub(super) first_gap: usize,
}

impl Moves<'_> {
    /// For a live word, or for null or a permanent object.
    #[inline(always)]
    pub(super) fn new_address(self, address: usize) -> usize {
        if address < self.first_gap {
            return address;
        }
        let (block, bit) = self.live.position(address);
        let live_below = (self.live.block(block) & !(u64::MAX << bit)).count_ones();
        (self.destinations[block] + live_below) as usize * WORD
    }

    /// # Safety
    /// The slot holds null or a live object, and has not been updated yet.
    #[inline(always)]
    pub(super) unsafe fn update(self, slot: Slot) {
        // SAFETY: by the contract.
        unsafe {
            let target = slot.read().address();
            if target >= self.first_gap {
                slot.write(RawRef::at(self.new_address(target)));
            }
        }
    }
}
