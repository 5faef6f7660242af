//! The minor collection, which copies the nursery's survivors. `tenuring.rs` says when they become old.
//!
//! Copying goes depth first, so that the nodes of a list or a subtree end up side by side.

mod copier;
mod destination;

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use self::copier::Copier;
use self::destination::Destination;
pub(super) use self::destination::most_waste;
use super::references::{self, Discovered};
use super::space::Space;
use super::spaces::Spaces;
use super::tenuring::Tenuring;
use super::tracing::Tracer;
use super::{Heap, Roots, permanent};
use crate::layout::memory::MIB;
use crate::layout::{RawRef, cards};

/// A thread claims the cards of so many bytes of the old generation at a time.
const CARD_CLAIM: usize = MIB / 2;

/// What the threads of one collection share.
struct Evacuation {
    eden: Range<usize>,
    survivors: Destination,
    old: Destination,
    /// The old objects from here to `cards_end` have cards that no thread has claimed.
    unclaimed_cards: AtomicUsize,
    cards_end: usize,
}

impl Evacuation {
    fn claim_cards(&self) -> Option<Range<usize>> {
        let claim = |start| (start < self.cards_end).then_some(start + CARD_CLAIM);
        let start = self.unclaimed_cards.fetch_update(Relaxed, Relaxed, claim).ok()?;
        Some(start..start + CARD_CLAIM)
    }
}

/// Says whether other threads have helped.
pub(super) fn collect(heap: &Heap, roots: &impl Roots, spaces: &mut Spaces) -> bool {
    let old = spaces.old;
    if matches!(spaces.tenuring, Tenuring::AtBirth { .. }) {
        // Nothing is young, so they are dirty in vain.
        cards::clear(old.start..old.top);
    }
    let evacuation = Evacuation {
        eden: spaces.eden.start..spaces.eden.end,
        survivors: Destination::young(spaces.room_for_survivors()),
        old: Destination::old(old),
        unclaimed_cards: old.start.into(),
        cards_end: old.top - old.used() % CARD_CLAIM,
    };
    let mut copier = Copier::new(&evacuation, Discovered::new(roots, false));
    // SAFETY: a root holds a reference.
    heap.for_each_root(roots, |root| unsafe { root.write(copier.evacuate(root.read())) });
    copier.scan_cards(permanent::START..heap.permanent.top());
    // Promoted objects share the last card, so it is cleaned before any of them can mark it.
    copier.scan_cards(evacuation.cards_end..old.top);
    let had_help = heap.drain_with_help(roots, &mut copier);
    references::process(&mut copier, &heap.pending);
    // SAFETY: a weak root holds a reference too.
    heap.sweep_weak_roots(roots, |reference| unsafe {
        if copier.is_live(reference) { copier.evacuate(reference) } else { RawRef::NULL }
    });
    copier.finish();

    let emptied = Space { top: spaces.survivors.start, ..spaces.survivors };
    spaces.survivors = Space { top: evacuation.survivors.top(), ..spaces.spare };
    spaces.spare = emptied;
    spaces.old.top = evacuation.old.top();
    spaces.eden.top = spaces.eden.start;
    had_help
}
