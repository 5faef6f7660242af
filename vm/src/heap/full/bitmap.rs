//! Which words of the heap are live.
#![forbid(unsafe_code)]

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::layout::{RawRef, SideTable, bulk};

pub(super) const WORD: usize = 8;
/// The bytes that one element of the bitmap covers.
pub(super) const BLOCK: usize = WORD * u64::BITS as usize;
/// The heap is compacted so many bytes at a time, which are still in the cache when they are moved.
pub(super) const REGION: usize = 128 * 1024;

pub(super) struct Bitmap {
    start: usize,
    blocks: SideTable<AtomicU64>,
    overhangs: SideTable<AtomicU32>,
}

impl Bitmap {
    /// The heap starts at a whole region.
    pub(super) fn new(heap: Range<usize>) -> Bitmap {
        let blocks = SideTable::new(heap.len().div_ceil(BLOCK));
        let overhangs = SideTable::new(heap.len().div_ceil(REGION));
        Bitmap { start: heap.start, blocks, overhangs }
    }

    /// For a range that has objects.
    pub(super) fn prepare(&self, range: &Range<usize>) {
        self.blocks.populate(self.view().blocks_of(range));
    }

    pub(super) fn view(&self) -> Live<'_> {
        Live { start: self.start, blocks: &self.blocks, overhangs: &self.overhangs }
    }
}

/// A bitmap, as each thread holds it.
#[derive(Clone, Copy)]
pub(super) struct Live<'b> {
    pub(super) start: usize,
    blocks: &'b [AtomicU64],
    /// For each region, a reference to the live object that reaches into it from below, or null.
    overhangs: &'b [AtomicU32],
}

impl Live<'_> {
    /// The block and the bit in it for an address.
    #[inline(always)]
    pub(super) fn position(self, address: usize) -> (usize, u32) {
        ((address - self.start) / BLOCK, (address / WORD) as u32 % u64::BITS)
    }

    pub(super) fn blocks_of(self, range: &Range<usize>) -> Range<usize> {
        self.position(range.start).0..(range.end - self.start).div_ceil(BLOCK)
    }

    pub(super) fn block_count(self) -> usize {
        self.blocks.len()
    }

    #[inline(always)]
    pub(super) fn block(self, block: usize) -> u64 {
        self.blocks[block].load(Relaxed)
    }

    #[inline(always)]
    pub(super) fn is_marked(self, address: usize) -> bool {
        let (block, bit) = self.position(address);
        self.block(block) >> bit & 1 != 0
    }

    /// It may be asked of any address.
    #[inline(always)]
    pub(super) fn prefetch(self, address: usize) {
        if let Some(block) = self.blocks.get(address.wrapping_sub(self.start) / BLOCK) {
            bulk::prefetch(block.as_ptr().addr());
        }
    }

    /// Marks each word of an object. `false` if that has been done before.
    #[inline(always)]
    pub(super) fn mark(self, start: usize, size: usize, is_shared: bool) -> bool {
        let (first, low) = self.position(start);
        let end_bit = low as usize + size / WORD;
        let fits = end_bit <= u64::BITS as usize;
        let below_end = if fits { u64::MAX >> (u64::BITS as usize - end_bit) } else { u64::MAX };
        let is_new = self.set_new_bits(first, below_end & u64::MAX << low, is_shared);
        if is_new && !fits {
            self.mark_later_blocks(start, start + size, is_shared);
        }
        is_new
    }

    /// `false`, with no change, if they are set already.
    #[inline(always)]
    fn set_new_bits(self, block: usize, bits: u64, is_shared: bool) -> bool {
        let block = &self.blocks[block];
        let set = |old: u64| (old & bits == 0).then_some(old | bits);
        if is_shared {
            return block.fetch_update(Relaxed, Relaxed, set).is_ok();
        }
        let Some(new) = set(block.load(Relaxed)) else { return false };
        block.store(new, Relaxed);
        true
    }

    #[inline(never)]
    fn mark_later_blocks(self, start: usize, end: usize, is_shared: bool) {
        let (first, _) = self.position(start);
        let (last, high) = self.position(end - WORD);
        self.blocks[first + 1..last].iter().for_each(|block| block.store(u64::MAX, Relaxed));
        self.set_new_bits(last, u64::MAX >> (u64::BITS - 1 - high), is_shared);
        for region in self.region_of(start) + 1..=self.region_of(end - WORD) {
            self.overhangs[region].store(RawRef::at(start).bits(), Relaxed);
        }
    }

    fn region_of(self, address: usize) -> usize {
        (address - self.start) / REGION
    }

    /// The live object that reaches from below into the region that starts here, or null.
    pub(super) fn overhang(self, region_start: usize) -> RawRef {
        RawRef::from_bits(self.overhangs[self.region_of(region_start)].load(Relaxed).into())
    }

    /// The first live word from `address` on, or else `end`.
    #[inline(always)]
    pub(super) fn next_live(self, address: usize, end: usize) -> usize {
        self.next_set(address, end, |bits| bits)
    }

    /// The first dead word from `address` on, or else `end`.
    #[inline(always)]
    pub(super) fn next_dead(self, address: usize, end: usize) -> usize {
        self.next_set(address, end, |bits| !bits)
    }

    #[inline(always)]
    fn next_set(self, mut address: usize, end: usize, wanted: impl Fn(u64) -> u64) -> usize {
        while address < end {
            let (block, bit) = self.position(address);
            let ahead = wanted(self.block(block)) >> bit;
            if ahead != 0 {
                return end.min(address + ahead.trailing_zeros() as usize * WORD);
            }
            address += (u64::BITS - bit) as usize * WORD;
        }
        end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_is_marked_once_and_whole_at_the_top_of_memory() {
        let end = crate::layout::memory::END / REGION * REGION;
        let start = end - 4 * REGION;
        let bitmap = Bitmap::new(start..end);
        let live = bitmap.view();
        let objects = [(start + 8, 16), (start + BLOCK - 8, 8), (start + REGION - 8, 2 * REGION), (end - BLOCK, BLOCK)];
        let mut address = start;
        for (object, size) in objects {
            assert!(live.mark(object, size, true) && !live.mark(object, size, false));
            assert_eq!(live.next_live(address, end), object);
            address = live.next_dead(object, end);
            assert_eq!(address, object + size);
        }
        let overhangs = [0, 1, 2, 3].map(|region| live.overhang(start + region * REGION).address());
        assert_eq!(overhangs, [0, start + REGION - 8, start + REGION - 8, 0]);
    }
}
