//! The full collection: mark, then slide every live object, young ones too, to the bottom of the old generation.
//!
//! The bitmap has a bit for every word of a live object. An object's new address is then the number of live words
//! below it, so one pass can both update references and move objects.

use super::references::{self, Discovered, Tracer};
use super::side_table::SideTable;
use super::spaces::Spaces;
use super::{Heap, Roots, permanent, pointer_to};
use crate::layout::memory::HEAP_START;
use crate::layout::{Obj, RawRef, Slot, bulk, cards};

const START: u32 = HEAP_START as u32;
const WORD: u32 = 8;
/// The bytes that one element of the bitmap covers.
const BLOCK: u32 = WORD * u64::BITS;
/// A run of this many bytes is still in the cache when it is moved.
const LONGEST_RUN: u32 = 16 * 1024;

pub(super) fn collect(heap: &Heap, roots: &impl Roots, spaces: &mut Spaces, clear_soft: bool) {
    let blocks = (spaces.end() - START).div_ceil(BLOCK) as usize;
    let discovered = Discovered::new(roots, clear_soft);
    let mut marker = Marker { live: SideTable::new(blocks), stack: Vec::new(), discovered };
    // SAFETY: roots and the slots of permanent objects hold references.
    let mut mark = |slot| unsafe { marker.trace(slot) };
    heap.for_each_root(roots, &mut mark);
    heap.permanent.for_each_object(roots, |object| object.for_each_slot(&mut mark));
    references::process(&mut marker, &heap.pending);
    heap.sweep_weak_roots(roots, |reference| if marker.has_reached(reference) { reference } else { RawRef::NULL });

    let used = [spaces.old, spaces.eden, spaces.survivors].map(|space| (space.start, space.top));
    let plan = Plan::new(marker.live, &used);
    // SAFETY: they are the same slots, and each is visited once.
    let update = |slot| unsafe { plan.update(slot) };
    heap.for_each_root(roots, update);
    heap.permanent.for_each_object(roots, |object| object.for_each_slot(update));
    heap.sweep_weak_roots(roots, |reference| RawRef::at(plan.new_address(reference.address())));
    for (start, end) in used {
        plan.slide(start, end);
    }

    cards::clear(permanent::START, heap.permanent.top());
    cards::clear(START, spaces.old.top.max(plan.top));
    spaces.old.top = plan.top;
    spaces.eden.top = spaces.eden.start;
    spaces.survivors.top = spaces.survivors.start;
}

/// The bitmap element and the bit in it for an address.
#[inline(always)]
fn position(address: u32) -> (usize, u32) {
    (((address - START) / BLOCK) as usize, address / WORD % u64::BITS)
}

#[inline(always)]
fn is_marked(live: &[u64], address: u32) -> bool {
    let (block, bit) = position(address);
    live[block] >> bit & 1 != 0
}

struct Marker<'c> {
    live: SideTable<u64>,
    stack: Vec<Obj<'c>>,
    discovered: Discovered<'c>,
}

impl Marker<'_> {
    /// Null and permanent objects count as reached.
    #[inline(always)]
    fn has_reached(&self, reference: RawRef) -> bool {
        reference.address() < START || is_marked(&self.live, reference.address())
    }

    #[inline(always)]
    fn mark_words(&mut self, start: u32, size: u32) {
        let ((first, low), (last, high)) = (position(start), position(start + size - WORD));
        let from_low = u64::MAX << low;
        let up_to_high = u64::MAX >> (63 - high);
        if first == last {
            self.live[first] |= from_low & up_to_high;
        } else {
            self.live[first] |= from_low;
            self.live[first + 1..last].fill(u64::MAX);
            self.live[last] |= up_to_high;
        }
    }
}

impl<'c> Tracer<'c> for Marker<'c> {
    /// Sets only the first word's bit, so that the object itself is not touched until it is scanned.
    #[inline(always)]
    unsafe fn trace(&mut self, slot: Slot) {
        // SAFETY: by the contract, the slot holds a reference.
        let target = unsafe { slot.read() };
        if !self.has_reached(target) {
            let (block, bit) = position(target.address());
            self.live[block] |= 1 << bit;
            // SAFETY: it is not null, and nothing moves until marking is over.
            self.stack.push(unsafe { Obj::new_unchecked(target) });
        }
    }

    fn drain(&mut self) {
        while let Some(object) = self.stack.pop() {
            self.mark_words(object.address(), object.size() as u32);
            self.scan(object);
        }
    }

    unsafe fn is_live(&self, reference: RawRef) -> bool {
        self.has_reached(reference)
    }

    fn discovered(&mut self) -> &mut Discovered<'c> {
        &mut self.discovered
    }
}

struct Plan {
    live: SideTable<u64>,
    /// Where the first live word of each block goes.
    destinations: SideTable<u32>,
    /// Nothing below this moves.
    first_gap: u32,
    top: u32,
}

impl Plan {
    /// `used` is in address order, and no two of its ranges share a block.
    fn new(live: SideTable<u64>, used: &[(u32, u32)]) -> Plan {
        let mut destinations = SideTable::new(live.len());
        let mut top = START;
        for &(start, end) in used {
            for block in position(start).0..(end - START).div_ceil(BLOCK) as usize {
                destinations[block] = top;
                top += live[block].count_ones() * WORD;
            }
        }
        let full_blocks = live.iter().take_while(|bits| **bits == u64::MAX).count() as u32;
        Plan { live, destinations, first_gap: START + full_blocks * BLOCK, top }
    }

    #[inline(always)]
    fn new_address(&self, object: u32) -> u32 {
        if object < self.first_gap {
            return object;
        }
        let (block, bit) = position(object);
        self.destinations[block] + (self.live[block] & !(u64::MAX << bit)).count_ones() * WORD
    }

    /// # Safety
    /// The slot holds null or a live object, and has not been updated yet.
    #[inline(always)]
    unsafe fn update(&self, slot: Slot) {
        // SAFETY: by the contract.
        unsafe { slot.write(RawRef::at(self.new_address(slot.read().address()))) }
    }

    fn slide(&self, mut address: u32, end: u32) {
        while address < end {
            let (block, bit) = position(address);
            let ahead = self.live[block] >> bit;
            if ahead & 1 == 0 {
                address += ahead.trailing_zeros().min(u64::BITS - bit) * WORD;
                continue;
            }
            address = self.slide_run(address, end);
        }
    }

    /// Updates the live objects that follow one another from `start`, moves them in one piece, and gives their end.
    #[inline(always)]
    fn slide_run(&self, start: u32, end: u32) -> u32 {
        let destination = self.new_address(start);
        let end = end.min(start.saturating_add(LONGEST_RUN));
        let mut address = start;
        while address < end && is_marked(&self.live, address) {
            // SAFETY: the first live word after a gap or an object starts an object, which has not yet moved.
            let object = unsafe { Obj::at(address) };
            let size = object.size() as u32;
            let moved = destination + (address - start);
            object.for_each_slot(
                #[inline(always)]
                // SAFETY: the object is live, and this is the only visit to it.
                |slot| unsafe { self.update(slot) },
            );
            cards::record_object(moved, moved + size);
            address += size;
        }
        if destination != start {
            // SAFETY: everything below the run has already moved further down.
            unsafe { bulk::copy(pointer_to::<u8>(start), pointer_to(destination), (address - start) as usize) };
        }
        address
    }
}
