//! The card table: which 512-byte stretches of old and permanent objects may point into the nursery.
//!
//! A space that is scanned by cards is packed with objects and *gaps*, which are words of zeros.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU32};
use std::{ptr, slice};

use super::object::{ALIGNMENT, CLASS_OFFSET};
use super::{Obj, RawRef, SideTable, Slot, bulk, memory};

pub(crate) const TABLE: u32 = memory::CARDS_START as u32;
pub(crate) const SHIFT: u32 = 9;
pub(crate) const DIRTY: u8 = 1;
pub(crate) const SIZE: usize = 1 << SHIFT;
const COUNT: usize = memory::END.next_power_of_two() / SIZE;
const _: () = assert!(memory::CARDS_START + COUNT <= memory::METADATA_START);

/// For each card of a space that is scanned by cards, a reference to the object or gap that covers its first byte.
/// The cards of a thread's buffer all have the buffer's first object, until one of them is scanned.
static FIRST_OBJECTS: OnceLock<SideTable<AtomicU32>> = OnceLock::new();

/// Must come before the first object is made.
pub(super) fn prepare(heap_end: usize) {
    FIRST_OBJECTS.get_or_init(|| SideTable::new(heap_end.div_ceil(SIZE)));
}

#[inline]
fn first_objects() -> &'static SideTable<AtomicU32> {
    FIRST_OBJECTS.get().expect("the heap has been reserved")
}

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
pub(crate) fn mark_range(start: usize, size: usize) {
    table()[covering(start..start + size)].iter().for_each(|card| card.store(DIRTY, Relaxed));
}

pub(crate) fn is_dirty(slot: Slot) -> bool {
    card_of(slot).load(Relaxed) == DIRTY
}

/// `Unsafe` may store a reference outside the heap, which then marks some card in vain.
#[inline]
fn card_of(slot: Slot) -> &'static AtomicU8 {
    &table()[slot.address() / SIZE % COUNT]
}

pub(crate) fn clear(range: Range<usize>) {
    table()[covering(range)].iter().for_each(|card| card.store(0, Relaxed));
}

/// Gives back the memory of the tables' parts for a range of the heap.
///
/// # Safety
/// The range starts at a whole card, and holds no object.
pub(crate) unsafe fn release(range: Range<usize>) {
    let cards = range.start / SIZE..range.end / SIZE;
    // SAFETY: by the contract.
    unsafe {
        memory::release(TABLE as usize + cards.start, TABLE as usize + cards.end);
        first_objects().release(cards);
    }
}

fn covering(range: Range<usize>) -> Range<usize> {
    range.start / SIZE..range.end.div_ceil(SIZE)
}

/// Notes an object or a gap in a space that is scanned by cards.
#[inline(always)]
pub(crate) fn record_object(start: usize, end: usize) {
    let cards = start.div_ceil(SIZE)..end.div_ceil(SIZE);
    if !cards.is_empty() {
        record_on_cards(cards, RawRef::at(start));
    }
}

#[inline(never)]
fn record_on_cards(cards: Range<usize>, object: RawRef) {
    first_objects()[cards].iter().for_each(|first| first.store(object.bits(), Relaxed));
}

/// The address of each dirty card in a range that starts at a whole card. A card is cleaned as it is given.
#[inline]
pub(crate) fn take_dirty(range: Range<usize>) -> impl Iterator<Item = usize> {
    let Range { start: mut next, end } = covering(range);
    std::iter::from_fn(move || {
        let rest = &table()[next..end];
        // SAFETY: only the collector is running, and no other of its threads has these cards.
        let rest = unsafe { slice::from_raw_parts(rest.as_ptr().cast::<u8>(), rest.len()) };
        let card = next + if rest.first() == Some(&DIRTY) { 0 } else { memchr::memchr(DIRTY, rest)? };
        table()[card].store(0, Relaxed);
        next = card + 1;
        Some(card * SIZE)
    })
}

/// Fetches into the cache what [`for_each_slot`] will read.
#[inline]
pub(crate) fn prefetch(card: usize) {
    bulk::prefetch(first_objects()[card / SIZE].as_ptr().addr());
    (card - bulk::CACHE_LINE..card + SIZE).step_by(bulk::CACHE_LINE).for_each(bulk::prefetch);
}

/// Visits the slots on the card at this address.
///
/// # Safety
/// Its space is scanned by cards, and is filled up to `top`. The world is stopped.
#[inline(always)]
pub(crate) unsafe fn for_each_slot(card: usize, top: usize, mut visit: impl FnMut(Slot)) {
    let end = top.min(card + SIZE);
    let mut address = first_object(card);
    while address < end {
        // SAFETY: an object or a word of a gap starts there.
        let Some(object) = (unsafe { object_at(address) }) else {
            address += ALIGNMENT as usize;
            continue;
        };
        address += object.size();
        if address > card {
            object.for_each_slot_within(card..end, &mut visit);
        } else {
            // SAFETY: by the contract.
            address = unsafe { record_buffer(object.address(), card, top) };
        }
    }
}

/// Gives each card of a buffer its own first object, and returns that of `card`. Another thread may do so too.
///
/// # Safety
/// As for [`for_each_slot`]. An object starts at `address`, and the card had it as its first.
#[cold]
unsafe fn record_buffer(mut address: usize, card: usize, top: usize) -> usize {
    let later_cards = (card + SIZE..top).step_by(SIZE);
    let last_card = later_cards.take_while(|&later| first_object(later) == address).last().unwrap_or(card);
    while address <= last_card {
        // SAFETY: an object or a word of a gap starts there.
        let size = unsafe { object_at(address) }.map_or(ALIGNMENT as usize, Obj::size);
        record_object(address, address + size);
        address += size;
    }
    first_object(card)
}

#[inline(always)]
fn first_object(card: usize) -> usize {
    RawRef::from_bits(first_objects()[card / SIZE].load(Relaxed).into()).address()
}

/// # Safety
/// An object or a word of a gap starts there, and the world is stopped during `'t`.
#[inline(always)]
unsafe fn object_at<'t>(address: usize) -> Option<Obj<'t>> {
    // SAFETY: by the contract.
    unsafe {
        let class = ptr::with_exposed_provenance::<u32>(address + CLASS_OFFSET as usize).read();
        (class != 0).then(|| Obj::at(address))
    }
}
