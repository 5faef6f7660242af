//! The full collection: mark, then slide every live object, young ones too, to the bottom of the old generation.
//!
//! The bitmap has a bit for every word of a live object. An object's new address is then the number of live words
//! below it, so one pass can both update references and move objects.

use std::ptr;

use super::references::{Discovered, Tracer};
use super::side_table::SideTable;
use super::spaces::Spaces;
use super::{Obj, cards, for_each_root, permanent, slot_at, weak};
use crate::memory::HEAP_START;
use crate::thread::safepoint::World;

const START: u32 = HEAP_START as u32;
const WORD: u32 = 8;
/// The bytes that one element of the bitmap covers.
const BLOCK: u32 = WORD * u64::BITS;
/// A run of this many bytes is still in the cache when it is moved.
const LONGEST_RUN: u32 = 16 * 1024;

pub(super) fn collect(world: &World, spaces: &mut Spaces, clear_soft: bool) {
    let blocks = (spaces.end() - START).div_ceil(BLOCK) as usize;
    let mut marker =
        Marker { live: SideTable::new(blocks), stack: Vec::new(), discovered: Discovered::new(clear_soft) };
    // SAFETY: a root holds a reference.
    for_each_root(world, |root| marker.mark(unsafe { root.read() }));
    permanent::for_each_object(|object| object.for_each_slot(|slot| marker.trace(slot)));
    Discovered::process(&mut marker);
    weak::sweep(|object| if marker.is_live(object) { object } else { 0 });

    let used = [spaces.old, spaces.eden, spaces.survivors].map(|space| (space.start, space.top));
    let plan = Plan::new(marker.live, &used);
    for_each_root(world, |root| plan.update(root));
    permanent::for_each_object(|object| object.for_each_slot(|slot| plan.update(slot_at(slot))));
    weak::sweep(|object| plan.new_address(object));
    used.iter().for_each(|&(start, end)| plan.slide(start, end));

    cards::clear(permanent::START, permanent::top());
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

struct Marker {
    live: SideTable<u64>,
    stack: Vec<u32>,
    discovered: Discovered,
}

impl Marker {
    /// Sets only the first word's bit, so that the object itself is not touched until it is scanned.
    #[inline(always)]
    fn mark(&mut self, object: u32) {
        if !self.is_live(object) {
            let (block, bit) = position(object);
            self.live[block] |= 1 << bit;
            self.stack.push(object);
        }
    }

    #[inline(always)]
    fn mark_words(&mut self, start: u32, size: u32) {
        let ((first, low), (last, high)) = (position(start), position(start + size - WORD));
        let (from_low, up_to_high) = (u64::MAX << low, u64::MAX >> (63 - high));
        if first == last {
            self.live[first] |= from_low & up_to_high;
        } else {
            self.live[first] |= from_low;
            self.live[first + 1..last].fill(u64::MAX);
            self.live[last] |= up_to_high;
        }
    }
}

impl Tracer for Marker {
    #[inline(always)]
    fn trace(&mut self, slot: u32) {
        // SAFETY: the slot of a live object holds a reference.
        self.mark(unsafe { slot_at(slot).read() });
    }

    fn drain(&mut self) {
        while let Some(address) = self.stack.pop() {
            // SAFETY: only objects are pushed.
            let object = unsafe { Obj::at(address) };
            self.mark_words(address, object.size() as u32);
            self.scan(object);
        }
    }

    /// Null and permanent objects count as live.
    #[inline(always)]
    fn is_live(&self, object: u32) -> bool {
        object < START || is_marked(&self.live, object)
    }

    fn discovered(&mut self) -> &mut Discovered {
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

    #[inline(always)]
    fn update(&self, slot: *mut u32) {
        // SAFETY: the slot holds null or a live object, and is updated once.
        unsafe { slot.write(self.new_address(slot.read())) }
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
        let (destination, end) = (self.new_address(start), end.min(start.saturating_add(LONGEST_RUN)));
        let mut address = start;
        while address < end && is_marked(&self.live, address) {
            // SAFETY: the first live word after a gap or an object starts an object, which has not yet moved.
            let object = unsafe { Obj::at(address) };
            let (size, moved) = (object.size() as u32, destination + (address - start));
            object.for_each_slot(
                #[inline(always)]
                |slot| self.update(slot_at(slot)),
            );
            cards::record_object(moved, moved + size);
            address += size;
        }
        if destination != start {
            // SAFETY: everything below the run has already moved further down.
            unsafe { ptr::copy(slot_at(start).cast::<u8>(), slot_at(destination).cast(), (address - start) as usize) };
        }
        address
    }
}
