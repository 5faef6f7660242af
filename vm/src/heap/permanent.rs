//! Objects that never move: mirrors, string literals, and the arrays that hold root cells.
//!
//! A minor collection treats the space as old, and looks only at its dirty cards. A full one marks it like any other,
//! and then sweeps it. What is free is all zeros, so a word whose class is 0 starts no object.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashSet;

use super::{NewObject, Roots, pointer_to};
use crate::base::fatal;
use crate::base::free_ranges::FreeRanges;
use crate::base::locks::{Lock, rank};
use crate::layout::memory::{self, HEAP_START, MIB, PERMANENT_START};
use crate::layout::object::{ALIGNMENT, CLASS_OFFSET};
use crate::layout::{Obj, RawRef, cards};

pub(super) const START: usize = PERMANENT_START;
const SIZE: usize = HEAP_START - PERMANENT_START;
/// A gap of this size gives its pages back.
const LARGE_GAP: usize = 4 * MIB;

pub(crate) struct Permanent {
    /// Nothing lies above it.
    top: AtomicUsize,
    state: Lock<rank::Leaf, State>,
}

#[derive(Default)]
struct State {
    /// Below the top.
    gaps: FreeRanges,
    used: usize,
    /// The objects that are alive whatever refers to them.
    for_good: Vec<RawRef>,
}

pub(crate) fn is_permanent(address: usize) -> bool {
    (PERMANENT_START..HEAP_START).contains(&address)
}

/// Whether no object starts at this word.
///
/// # Safety
/// The word is in a space, and is not inside an object.
#[inline(always)]
pub(super) unsafe fn is_gap(address: usize) -> bool {
    // SAFETY: by the contract.
    unsafe { pointer_to::<u32>(address + CLASS_OFFSET as usize).read() == 0 }
}

impl Permanent {
    pub(super) fn new() -> Permanent {
        Permanent { top: AtomicUsize::new(START), state: Lock::default() }
    }

    pub(super) fn top(&self) -> usize {
        self.top.load(Relaxed)
    }

    pub(super) fn used(&self) -> usize {
        self.state.lock().used
    }

    /// In bytes, in all the gaps and above the top.
    pub(crate) fn room(&self) -> usize {
        SIZE - self.used()
    }

    /// Never collects.
    ///
    /// # Safety
    /// No collection runs during `'t`.
    pub(crate) unsafe fn allocate<'t>(&self, new: NewObject) -> Obj<'t> {
        // SAFETY: the memory is fresh, zero and of that size.
        unsafe { new.write_header(self.take(new.size())) }
    }

    /// The address of so many bytes of zeros.
    ///
    /// # Safety
    /// They are given the header of an object of that size before the next collection.
    pub(crate) unsafe fn take(&self, size: usize) -> usize {
        let mut state = self.state.lock();
        let start = state.gaps.take(size).unwrap_or_else(|| self.raise_top(size));
        state.used += size;
        cards::record_object(start, start + size);
        start
    }

    fn raise_top(&self, size: usize) -> usize {
        let start = self.top();
        if start + size > HEAP_START {
            let limit = SIZE / MIB;
            fatal(format_args!("static fields, literals and global references fill the {limit} MiB kept for them"));
        }
        self.top.store(start + size, Relaxed);
        start
    }

    /// Makes an object of this space a root.
    pub(crate) fn keep_for_good(&self, object: Obj<'_>) {
        assert!(is_permanent(object.address()));
        self.state.lock().for_good.push(object.raw());
    }

    /// Visits what a full collection must mark, although no slot may lead to it.
    pub(super) fn for_each_keeper(&self, roots: &impl Roots, mut visit: impl FnMut(RawRef)) {
        self.state.lock().for_good.iter().copied().for_each(&mut visit);
        roots.for_each_keeper(visit);
    }

    /// Dead ones too, until they are swept.
    pub(super) fn for_each_object(&self, _stopped: &impl Roots, mut visit: impl FnMut(Obj<'_>)) {
        let mut address = START;
        while address < self.top() {
            // SAFETY: this is the end of an object or of a free word, and no object is being made.
            unsafe {
                if is_gap(address) {
                    address += ALIGNMENT as usize;
                    continue;
                }
                let object = Obj::at(address);
                address += object.size();
                visit(object);
            }
        }
    }

    /// Has the rest of the VM forget whatever has died, and frees the dead objects of this space.
    ///
    /// # Safety
    /// Marking is over, and nothing has moved yet. `is_live` tells what was marked, in any space, and holds for null.
    pub(super) unsafe fn sweep(&self, roots: &impl Roots, is_live: impl Fn(RawRef) -> bool) {
        // SAFETY: by the contract.
        let spared = FxHashSet::from_iter(unsafe { roots.forget_dead(&is_live) });
        let mut gaps = FreeRanges::default();
        let mut used = 0;
        let mut live_end = START;
        self.for_each_object(roots, |object| {
            let start = object.address();
            let end = start + object.size();
            if !is_live(object.raw()) && !spared.contains(&object.raw()) {
                // SAFETY: nothing that lives refers to it.
                return unsafe { erase(start..end) };
            }
            if start > live_end {
                gaps.give(live_end..start);
            }
            used += end - start;
            live_end = end;
        });

        let above = live_end..self.top.swap(live_end, Relaxed);
        for gap in gaps.at_least(LARGE_GAP).chain([above]).filter(|gap| gap.len() >= LARGE_GAP) {
            // SAFETY: it holds only zeros.
            unsafe { memory::release(gap.start, gap.end) };
        }
        let mut state = self.state.lock();
        state.gaps = gaps;
        state.used = used;
    }
}

/// # Safety
/// The range is that of a dead object.
unsafe fn erase(object: Range<usize>) {
    // SAFETY: by the contract.
    unsafe { pointer_to::<u8>(object.start).write_bytes(0, object.len()) };
    // The object's start may come to be the middle of another, so each card is scanned from its own first word.
    for card in (object.start.next_multiple_of(cards::SIZE)..object.end).step_by(cards::SIZE) {
        cards::record_object(card, card + ALIGNMENT as usize);
    }
}
