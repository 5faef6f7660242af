//! The minor collection, which copies the nursery's survivors. An object that survives a second one becomes old.
//!
//! Copying goes depth first, so that the nodes of a list or a subtree end up side by side.

use std::ptr;

use super::object::CLASS_OFFSET;
use super::references::{Discovered, Tracer};
use super::spaces::{Space, Spaces};
use super::{Obj, cards, for_each_root, permanent, slot_at, weak};
use crate::thread::safepoint::World;

/// Set in the class word of a copied object, whose other bits are then its new address.
const FORWARDED: u32 = 1;

pub(super) fn collect(world: &World, spaces: &mut Spaces) {
    let mut copier = Copier {
        nursery: spaces.nursery_start(),
        eden_end: spaces.eden.end,
        to: spaces.room_for_survivors(),
        old: spaces.old,
        unscanned: Vec::new(),
        discovered: Discovered::new(false),
    };
    for_each_root(world, |root| {
        // SAFETY: a root holds a reference.
        unsafe { root.write(copier.evacuate(root.read())) }
    });
    copier.scan_cards(permanent::START, permanent::top());
    copier.scan_cards(spaces.old.start, spaces.old.top);
    Discovered::process(&mut copier);
    weak::sweep(|object| if copier.is_live(object) { copier.evacuate(object) } else { 0 });
    spaces.old = copier.old;
    (spaces.spare, spaces.survivors) =
        (Space { top: spaces.survivors.start, ..spaces.survivors }, Space { top: copier.to.top, ..spaces.spare });
    spaces.eden.top = spaces.eden.start;
}

struct Copier {
    nursery: u32,
    eden_end: u32,
    to: Space,
    old: Space,
    /// Copies whose references have yet to be traced.
    unscanned: Vec<u32>,
    discovered: Discovered,
}

impl Copier {
    /// Where the object, or null, is after this collection.
    #[inline(always)]
    fn evacuate(&mut self, address: u32) -> u32 {
        if address < self.nursery || self.to.holds(address) {
            return address;
        }
        // SAFETY: a young object that is either forwarded or intact, copied to fresh memory of its size.
        unsafe {
            let header = slot_at(address + CLASS_OFFSET);
            if header.read() & FORWARDED != 0 {
                return header.read() & !FORWARDED;
            }
            let size = Obj::at(address).size();
            let copy = if address < self.eden_end
                && let Some(copy) = self.to.take(size)
            {
                copy
            } else {
                let copy = self.old.take(size).expect("the old generation can hold the whole heap");
                cards::record_object(copy, self.old.top);
                copy
            };
            copy_words(slot_at(address).cast(), slot_at(copy).cast(), size / 8);
            header.write(copy | FORWARDED);
            self.unscanned.push(copy);
            copy
        }
    }

    fn scan_cards(&mut self, start: u32, end: u32) {
        cards::take_dirty(start, end, |card, mut address| {
            let card_end = (card + cards::SIZE).min(end);
            while address < card_end {
                // SAFETY: the space is packed with objects, and the card table knows where one starts.
                let object = unsafe { Obj::at(address) };
                object.for_each_slot_within(card, card_end, |slot| self.trace(slot));
                address += object.size() as u32;
            }
        });
    }
}

/// Most objects are a few words, for which a call to `memcpy` costs more than the copy.
#[inline(always)]
unsafe fn copy_words(from: *const u64, to: *mut u64, count: usize) {
    // SAFETY: the caller gives two disjoint ranges of `count` words, at least one.
    unsafe {
        if count > 4 {
            return ptr::copy_nonoverlapping(from, to, count);
        }
        let copy = |index| to.add(index).write(from.add(index).read());
        copy(0);
        copy((count - 1) / 2);
        copy(count / 2);
        copy(count - 1);
    }
}

impl Tracer for Copier {
    #[inline(always)]
    fn trace(&mut self, slot: u32) {
        // SAFETY: the slot of a live object holds a reference.
        let target = unsafe { slot_at(slot).read() };
        if target >= self.nursery {
            let target = self.evacuate(target);
            // SAFETY: as above.
            unsafe { slot_at(slot).write(target) };
            if target >= self.nursery && slot < self.nursery {
                cards::mark(slot);
            }
        }
    }

    fn drain(&mut self) {
        while let Some(copy) = self.unscanned.pop() {
            // SAFETY: it is a finished copy.
            self.scan(unsafe { Obj::at(copy) });
        }
    }

    fn is_live(&self, object: u32) -> bool {
        // SAFETY: a young object has a header, forwarded or not.
        object < self.nursery || self.to.holds(object) || unsafe { slot_at(object).read() } & FORWARDED != 0
    }

    fn discovered(&mut self) -> &mut Discovered {
        &mut self.discovered
    }
}
