//! Compaction, piece by piece.
//!
//! Threads claim the pieces in address order. Each updates the references in its piece, which needs no other. It then
//! waits until the pieces that lie where its own is going have moved, and moves it.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::bitmap::{Live, REGION};
use super::plan::Moves;
use crate::heap::crew::Crew;
use crate::heap::pointer_to;
use crate::layout::object::{DATA_OFFSET, REFERENCE_SIZE};
use crate::layout::{Obj, Shape, Slot, bulk, cards};

/// About a region. Only an array's elements are split between pieces.
struct Piece {
    start: usize,
    end: usize,
    /// The end of the elements that it starts with, whose array's header is in an earlier piece.
    elements_end: usize,
    are_elements_references: bool,
    has_moved: AtomicBool,
}

/// # Safety
/// The moves are those of a complete marking of `used`, and nothing has moved yet.
pub(super) unsafe fn slide_all(moves: Moves<'_>, used: &[Range<usize>], crew: &Crew, helpers: usize) {
    // SAFETY: by the contract.
    let pieces = Vec::from_iter(used.iter().flat_map(|range| unsafe { divide(moves.live, range.clone()) }));
    let unclaimed = AtomicUsize::new(0);
    let work = || {
        loop {
            let index = unclaimed.fetch_add(1, Relaxed);
            let Some(piece) = pieces.get(index) else { return };
            // SAFETY: this thread alone has the piece, and no other writes there until it has moved.
            unsafe {
                if is_x86_feature_detected!("popcnt") {
                    piece.update_with_popcnt(moves)
                } else {
                    piece.update(moves)
                }
                piece.slide(moves, &pieces[..index]);
            }
            piece.has_moved.store(true, Release);
        }
    };
    crew.run(work, std::iter::repeat_n(work, helpers));
}

/// # Safety
/// As for [`slide_all`].
unsafe fn divide(live: Live<'_>, space: Range<usize>) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    for region in space.clone().step_by(REGION) {
        // SAFETY: it is a live object, which has not moved.
        let overhang = unsafe { Obj::new(live.overhang(region)) };
        let elements_end = overhang.map_or(region, |object| object.address() + object.size());
        let array = overhang.filter(|object| object.layout().is_array());
        let start = array.map_or(elements_end, |array| region.max(array.address() + DATA_OFFSET as usize));
        if let Some(previous) = pieces.last_mut() {
            previous.end = start;
        }
        let are_elements_references = array.is_some_and(|array| array.layout().shape == Shape::ObjectArray);
        pieces.push(Piece { start, end: space.end, elements_end, are_elements_references, has_moved: false.into() });
    }
    pieces
}

impl Piece {
    /// Updates its references, and tells the card table where its objects are going.
    ///
    /// # Safety
    /// It has been neither updated nor moved.
    #[inline(always)]
    unsafe fn update(&self, moves: Moves<'_>) {
        if self.are_elements_references {
            // An array's padding is zero, and so reads as null.
            let slots = (self.start..self.elements_end.min(self.end)).step_by(REFERENCE_SIZE as usize);
            for slot in slots {
                // SAFETY: it is a slot of a live array, and this is the only visit to it.
                unsafe { moves.update(Slot::at(slot)) };
            }
        }
        for run in runs(moves.live, self.elements_end..self.end) {
            let distance = run.start - moves.new_address(run.start);
            let mut address = run.start;
            while address < run.end {
                // SAFETY: the first live word after a gap or an object starts an object.
                let object = unsafe { Obj::at(address) };
                let end = address + object.size();
                object.for_each_slot_within(
                    0..self.end,
                    #[inline(always)]
                    // SAFETY: the object is live, and this is the only visit to the slot.
                    |slot| unsafe { moves.update(slot) },
                );
                cards::record_object(address - distance, end - distance);
                address = end;
            }
        }
    }

    /// Counting bits without that instruction takes a third of the time.
    ///
    /// # Safety
    /// As for [`Piece::update`], and the processor has it.
    #[target_feature(enable = "popcnt")]
    unsafe fn update_with_popcnt(&self, moves: Moves<'_>) {
        // SAFETY: by the contract.
        unsafe { self.update(moves) }
    }

    /// # Safety
    /// It has been updated, and `earlier` are all the pieces below it.
    unsafe fn slide(&self, moves: Moves<'_>, earlier: &[Piece]) {
        let mut runs = runs(moves.live, self.start.max(moves.first_gap)..self.end).peekable();
        let Some(first) = runs.peek() else { return };
        let mut destination = moves.new_address(first.start);
        let mut in_the_way = earlier[earlier.partition_point(|piece| piece.end <= destination)..].iter().peekable();
        for run in runs {
            while let Some(piece) = in_the_way.next_if(|piece| piece.start < destination + run.len()) {
                piece.wait_until_moved();
            }
            // SAFETY: whatever lay at the destination has moved further down.
            unsafe { bulk::copy(pointer_to::<u8>(run.start), pointer_to(destination), run.len()) };
            destination += run.len();
        }
    }

    fn wait_until_moved(&self) {
        while !self.has_moved.load(Acquire) {
            std::thread::yield_now();
        }
    }
}

/// The stretches of live words in a range.
#[inline(always)]
fn runs(live: Live<'_>, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut address = range.start;
    std::iter::from_fn(move || {
        let start = live.next_live(address, range.end);
        address = live.next_dead(start, range.end);
        (start < range.end).then_some(start..address)
    })
}
