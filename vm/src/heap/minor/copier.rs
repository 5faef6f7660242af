//! One thread's part in a minor collection.
//!
//! A thread claims an object by swapping its header for [`CLAIMED`], and then writes the copy's address there.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use arrayvec::ArrayVec;

use super::Evacuation;
use super::destination::Stretch;
use crate::heap::pointer_to;
use crate::heap::references::Discovered;
use crate::heap::tracing::{BATCH, Task, Tracer, Work};
use crate::layout::{Meta, Obj, ObjectLayout, RawRef, Slot, bulk, cards};

/// Set in the header of a copied object, whose other bits are then its new address.
const FORWARDED: u64 = 1;
/// The header of an object whose new address is about to be written.
const CLAIMED: u64 = FORWARDED;
/// So many dirty cards are fetched into the cache together, and so are the objects that so many slots lead to.
const GROUP: usize = 32;
/// A dirty card takes about as long as so many objects.
const CARD_COST: usize = 8;

/// Those of two threads share no cache line.
#[repr(align(128))]
pub(super) struct Copier<'e> {
    nursery: usize,
    eden_end: usize,
    /// Where the survivors go.
    to: Range<usize>,
    survivors: Stretch<'e>,
    old: Stretch<'e>,
    work: Work,
    /// The old objects whose cards this thread has claimed, and not yet scanned.
    cards: Range<usize>,
    evacuation: &'e Evacuation,
}

/// # Safety
/// A young object starts there.
#[inline(always)]
unsafe fn header_at<'h>(address: usize) -> &'h AtomicU64 {
    // SAFETY: by the contract. Only collecting threads run, and they all use it atomically.
    unsafe { AtomicU64::from_ptr(pointer_to(address)) }
}

impl<'e> Copier<'e> {
    pub(super) fn new(evacuation: &'e Evacuation, discovered: Discovered) -> Copier<'e> {
        Copier::with_work(evacuation, Work::new(discovered))
    }

    fn with_work(evacuation: &'e Evacuation, work: Work) -> Copier<'e> {
        Copier {
            nursery: evacuation.eden.start,
            eden_end: evacuation.eden.end,
            to: evacuation.survivors.extent.clone(),
            survivors: Stretch::empty(&evacuation.survivors),
            old: Stretch::empty(&evacuation.old),
            work,
            cards: 0..0,
            evacuation,
        }
    }

    /// What the reference is after this collection.
    ///
    /// # Safety
    /// It was read from a root or a live object.
    pub(super) unsafe fn evacuate(&mut self, reference: RawRef) -> RawRef {
        let address = reference.address();
        if address < self.nursery {
            return reference;
        }
        // SAFETY: by the contract, and the object is young.
        RawRef::at(unsafe { self.new_address(address) })
    }

    /// # Safety
    /// A young object starts at `address`.
    #[inline(always)]
    unsafe fn new_address(&mut self, address: usize) -> usize {
        if address >= self.eden_end && self.to.contains(&address) {
            return address;
        }
        // SAFETY: by the contract.
        let word = unsafe { header_at(address) };
        let header = word.load(Relaxed);
        if header & FORWARDED != 0 {
            return forwarding_address(word, header);
        }
        if self.work.is_shared
            && let Err(header) = word.compare_exchange(header, CLAIMED, Relaxed, Relaxed)
        {
            return forwarding_address(word, header);
        }
        // SAFETY: this thread has claimed the object, whose header was that. It is copied to fresh memory of its size.
        unsafe {
            let layout = Meta::<ObjectLayout>::from_bits(header as u32).get_unchecked();
            let size = Obj::at(address).size_by(layout);
            let copy = self.room_for_copy(address, size);
            word.store(copy as u64 | FORWARDED, Relaxed);
            pointer_to::<u64>(copy).write(header);
            copy_body(pointer_to(address), pointer_to(copy), size / size_of::<u64>());
            if layout.has_references() {
                self.work.tasks.push(Task::whole(RawRef::at(copy)));
            }
            copy
        }
    }

    #[inline(always)]
    fn room_for_copy(&mut self, address: usize, size: usize) -> usize {
        if address < self.eden_end
            && let Some(copy) = self.survivors.take(size)
        {
            return copy;
        }
        let copy = self.old.take(size).expect("the old generation can hold the whole heap");
        cards::record_object(copy, copy + size);
        copy
    }

    /// Traces from the dirty cards of some old or permanent objects, which no other thread scans.
    pub(super) fn scan_cards(&mut self, objects: Range<usize>) {
        self.cards = objects;
        while !self.cards.is_empty() {
            self.scan_group_of_cards();
        }
    }

    /// Gives the number of cards.
    #[inline(never)]
    fn scan_group_of_cards(&mut self) -> usize {
        let end = self.cards.end;
        let dirty: ArrayVec<usize, GROUP> = cards::take_dirty(self.cards.clone()).take(GROUP).collect();
        self.cards.start = if dirty.is_full() { dirty[GROUP - 1] + cards::SIZE } else { end };
        dirty.iter().for_each(|&card| cards::prefetch(card));

        let mut young = ArrayVec::<Slot, GROUP>::new();
        for &card in &dirty {
            // SAFETY: the card is of a space that is scanned by cards, whose objects all count as live.
            unsafe {
                cards::for_each_slot(card, end, |slot| {
                    if slot.read().address() < self.nursery {
                        return;
                    }
                    prefetch_around(slot.read().address());
                    young.push(slot);
                    if young.is_full() {
                        self.trace_all(&mut young);
                    }
                });
            }
        }
        // SAFETY: likewise.
        unsafe { self.trace_all(&mut young) };
        dirty.len()
    }

    /// # Safety
    /// As for [`Tracer::trace`].
    #[inline(never)]
    unsafe fn trace_all(&mut self, slots: &mut ArrayVec<Slot, GROUP>) {
        // SAFETY: by the contract.
        slots.drain(..).for_each(|slot| unsafe { self.trace(slot) });
    }
}

/// An object's parts were mostly made just before or after it.
#[inline(always)]
fn prefetch_around(address: usize) {
    const REACH: usize = 2 * bulk::CACHE_LINE;
    (address - REACH..=address + REACH).step_by(bulk::CACHE_LINE).for_each(bulk::prefetch);
}

/// `header` was read from `word`, and is a forwarded one.
#[inline(always)]
fn forwarding_address(word: &AtomicU64, mut header: u64) -> usize {
    while header == CLAIMED {
        std::hint::spin_loop();
        header = word.load(Relaxed);
    }
    (header & !FORWARDED) as usize
}

/// Copies all words but the first. Most objects are a few words, for which a call to `memcpy` costs more than the copy.
///
/// # Safety
/// The two ranges have `count` words each, and do not overlap.
#[inline(always)]
unsafe fn copy_body(from: *const u64, to: *mut u64, count: usize) {
    // SAFETY: by the contract.
    unsafe {
        if count > 5 {
            return bulk::copy(from.add(1).cast(), to.add(1).cast(), (count - 1) * size_of::<u64>());
        }
        if count > 1 {
            let copy = |index| to.add(index).write(from.add(index).read());
            copy(1);
            copy(count / 2);
            copy(count.div_ceil(2));
            copy(count - 1);
        }
    }
}

impl Tracer for Copier<'_> {
    #[inline(always)]
    unsafe fn trace(&mut self, slot: Slot) {
        // SAFETY: by the contract, the slot holds a reference.
        unsafe {
            let target = slot.read().address();
            if target < self.nursery {
                return;
            }
            let moved = self.new_address(target);
            slot.write(RawRef::at(moved));
            if moved >= self.nursery && slot.address() < self.nursery {
                cards::mark(slot);
            }
        }
    }

    #[inline(always)]
    fn prefetch(&self, reference: RawRef) {
        if reference.address() >= self.nursery {
            bulk::prefetch(reference.address());
        }
    }

    fn do_batch(&mut self) -> bool {
        let mut cost = 0;
        while cost < BATCH {
            cost += 1;
            if let Some(task) = self.work.tasks.pop() {
                // SAFETY: only whole copies are pushed, once each.
                unsafe { self.scan(task) };
            } else if !self.cards.is_empty() {
                cost += CARD_COST * self.scan_group_of_cards();
            } else {
                let Some(claimed) = self.evacuation.claim_cards() else { return false };
                self.cards = claimed;
            }
        }
        true
    }

    unsafe fn is_live(&self, reference: RawRef) -> bool {
        let address = reference.address();
        // SAFETY: it is asked only of a young object.
        let is_forwarded = || unsafe { header_at(address) }.load(Relaxed) & FORWARDED != 0;
        address < self.nursery || self.to.contains(&address) || is_forwarded()
    }

    #[inline(always)]
    fn work(&mut self) -> &mut Work {
        &mut self.work
    }

    fn for_helper(&self) -> Self {
        Copier::with_work(self.evacuation, self.work.for_helper())
    }

    fn finish(&mut self) {
        self.survivors.close();
        self.old.close();
    }
}
