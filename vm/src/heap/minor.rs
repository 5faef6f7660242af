//! The minor collection, which copies the nursery's survivors. An object that survives a second one becomes old.
//!
//! Copying goes depth first, so that the nodes of a list or a subtree end up side by side.

use super::references::{self, Discovered, Tracer};
use super::spaces::{Space, Spaces};
use super::{Heap, Roots, permanent, pointer_to};
use crate::layout::object::CLASS_OFFSET;
use crate::layout::{Obj, RawRef, Slot, bulk, cards};

/// Set in the class word of a copied object, whose other bits are then its new address.
const FORWARDED: u32 = 1;

pub(super) fn collect(heap: &Heap, roots: &impl Roots, spaces: &mut Spaces) {
    let mut copier = Copier {
        nursery: spaces.nursery_start(),
        eden_end: spaces.eden.end,
        to: spaces.room_for_survivors(),
        old: spaces.old,
        unscanned: Vec::new(),
        discovered: Discovered::new(roots, false),
    };
    // SAFETY: a root holds a reference.
    heap.for_each_root(roots, |root| unsafe { root.write(copier.evacuate(root.read())) });
    copier.scan_cards(permanent::START, heap.permanent.top());
    copier.scan_cards(spaces.old.start, spaces.old.top);
    references::process(&mut copier, &heap.pending);
    // SAFETY: so does a weak root.
    heap.sweep_weak_roots(roots, |reference| unsafe {
        if copier.is_live(reference) { copier.evacuate(reference) } else { RawRef::NULL }
    });

    let emptied = Space { top: spaces.survivors.start, ..spaces.survivors };
    spaces.survivors = Space { top: copier.to.top, ..spaces.spare };
    spaces.spare = emptied;
    spaces.old = copier.old;
    spaces.eden.top = spaces.eden.start;
}

struct Copier<'c> {
    nursery: u32,
    eden_end: u32,
    to: Space,
    old: Space,
    /// Copies whose references have yet to be traced.
    unscanned: Vec<Obj<'c>>,
    discovered: Discovered<'c>,
}

impl Copier<'_> {
    /// What the reference is after this collection.
    ///
    /// # Safety
    /// It was read from a root or a live object.
    #[inline(always)]
    unsafe fn evacuate(&mut self, reference: RawRef) -> RawRef {
        let address = reference.address();
        if address < self.nursery || self.to.holds(address) {
            return reference;
        }
        // SAFETY: a young object that is either forwarded or intact, copied to fresh memory of its size.
        unsafe {
            let header = pointer_to::<u32>(address + CLASS_OFFSET);
            if header.read() & FORWARDED != 0 {
                return RawRef::at(header.read() & !FORWARDED);
            }
            let size = Obj::at(address).size();
            let copy = self.room_for_copy(address, size);
            copy_words(pointer_to(address), pointer_to(copy), size / size_of::<u64>());
            header.write(copy | FORWARDED);
            self.unscanned.push(Obj::at(copy));
            RawRef::at(copy)
        }
    }

    #[inline(always)]
    fn room_for_copy(&mut self, address: u32, size: usize) -> u32 {
        if address < self.eden_end
            && let Some(copy) = self.to.take(size)
        {
            return copy;
        }
        let copy = self.old.take(size).expect("the old generation can hold the whole heap");
        cards::record_object(copy, self.old.top);
        copy
    }

    fn scan_cards(&mut self, start: u32, end: u32) {
        cards::take_dirty(start, end, |card, mut address| {
            let card_end = (card + cards::SIZE).min(end);
            while address < card_end {
                // SAFETY: the space is packed with objects, which all count as live. The card table knows where one
                // starts.
                unsafe {
                    let object = Obj::at(address);
                    object.for_each_slot_within(card, card_end, |slot| self.trace(slot));
                    address += object.size() as u32;
                }
            }
        });
    }
}

/// Most objects are a few words, for which a call to `memcpy` costs more than the copy.
///
/// # Safety
/// The two ranges have `count` words each, at least one, and do not overlap.
#[inline(always)]
unsafe fn copy_words(from: *const u64, to: *mut u64, count: usize) {
    // SAFETY: by the contract.
    unsafe {
        if count > 4 {
            return bulk::copy(from.cast(), to.cast(), count * size_of::<u64>());
        }
        let copy = |index| to.add(index).write(from.add(index).read());
        copy(0);
        copy((count - 1) / 2);
        copy(count / 2);
        copy(count - 1);
    }
}

impl<'c> Tracer<'c> for Copier<'c> {
    #[inline(always)]
    unsafe fn trace(&mut self, slot: Slot) {
        // SAFETY: by the contract, the slot holds a reference.
        unsafe {
            let target = slot.read();
            if target.address() < self.nursery {
                return;
            }
            let moved = self.evacuate(target);
            slot.write(moved);
            if moved.address() >= self.nursery && slot.address() < self.nursery as usize {
                cards::mark(slot);
            }
        }
    }

    fn drain(&mut self) {
        while let Some(copy) = self.unscanned.pop() {
            self.scan(copy);
        }
    }

    unsafe fn is_live(&self, reference: RawRef) -> bool {
        let address = reference.address();
        // SAFETY: a young object has a header, forwarded or not.
        let is_forwarded = || unsafe { pointer_to::<u32>(address + CLASS_OFFSET).read() } & FORWARDED != 0;
        address < self.nursery || self.to.holds(address) || is_forwarded()
    }

    fn discovered(&mut self) -> &mut Discovered<'c> {
        &mut self.discovered
    }
}
