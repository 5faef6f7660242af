//! The card table: which 512-byte stretches of old and permanent objects may point into the nursery.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU32};
use std::{ptr, slice};

use super::{Slot, memory};

pub(crate) const TABLE: u32 = memory::CARDS_START as u32;
pub(crate) const SHIFT: u32 = 9;
pub(crate) const DIRTY: u8 = 1;
pub(crate) const SIZE: u32 = 1 << SHIFT;
const COUNT: usize = 1 << (32 - SHIFT);

/// For each card of a space that is scanned by cards, the object that covers its first byte.
static FIRST_OBJECT: [AtomicU32; COUNT] = [const { AtomicU32::new(0) }; COUNT];

#[inline]
fn table() -> &'static [AtomicU8] {
    // SAFETY: the table is reserved before any object exists, and is never unmapped.
    unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(TABLE as usize), COUNT) }
}

/// The write barrier, for a reference stored in an object.
#[inline]
pub(crate) fn mark(slot: Slot) {
    card_of(slot).store(DIRTY, Relaxed);
}

/// The write barrier for `size` bytes of references.
pub(crate) fn mark_range(start: u32, size: u32) {
    covering(start, start + size).iter().for_each(|card| card.store(DIRTY, Relaxed));
}

pub(crate) fn is_dirty(slot: Slot) -> bool {
    card_of(slot).load(Relaxed) == DIRTY
}

#[inline]
fn card_of(slot: Slot) -> &'static AtomicU8 {
    &table()[(slot.address() as u32 >> SHIFT) as usize]
}

pub(crate) fn clear(start: u32, end: u32) {
    covering(start, end).iter().for_each(|card| card.store(0, Relaxed));
}

fn covering(start: u32, end: u32) -> &'static [AtomicU8] {
    &table()[(start >> SHIFT) as usize..end.div_ceil(SIZE) as usize]
}

/// Notes an object placed in a space that is scanned by cards.
#[inline]
pub(crate) fn record_object(start: u32, end: u32) {
    let mut card = (start + (SIZE - 1)) >> SHIFT;
    while card <= (end - 1) >> SHIFT {
        FIRST_OBJECT[card as usize].store(start, Relaxed);
        card += 1;
    }
}

/// Cleans each dirty card from `start` to `end`, and visits its address and the object that covers that.
pub(crate) fn take_dirty(start: u32, end: u32, mut visit: impl FnMut(u32, u32)) {
    const GROUP: usize = size_of::<u64>();
    assert!(start.is_multiple_of(SIZE * GROUP as u32));
    let mut address = start;
    for group in covering(start, end).chunks(GROUP) {
        // SAFETY: the group is aligned and inside the table, and only the collector is running.
        if unsafe { group.as_ptr().cast::<u64>().read() } != 0 {
            for (card, address) in group.iter().zip((address..).step_by(SIZE as usize)) {
                if card.load(Relaxed) == DIRTY {
                    card.store(0, Relaxed);
                    visit(address, FIRST_OBJECT[(address >> SHIFT) as usize].load(Relaxed));
                }
            }
        }
        address += SIZE * GROUP as u32;
    }
}
