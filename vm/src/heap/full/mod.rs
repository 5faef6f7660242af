//! The full collection: mark, then slide every live object, young ones too, to the bottom of the old generation.
//!
//! The bitmap has a bit for every word of a live object. An object's new address is then the number of live words
//! below it, so one pass can both update references and move objects. The permanent space is marked too, but is swept.

mod bitmap;
mod marker;
mod pieces;
mod plan;

use self::bitmap::Bitmap;
use self::marker::Marker;
use self::plan::Plan;
use super::references::{self, Discovered};
use super::spaces::Spaces;
use super::tracing::Tracer;
use super::{Heap, Roots, permanent};
use crate::layout::{RawRef, cards};

/// Says whether other threads have helped.
pub(super) fn collect(heap: &Heap, roots: &impl Roots, spaces: &mut Spaces, clear_soft: bool) -> bool {
    let bitmap = Bitmap::new(permanent::START..spaces.end());
    let used = [spaces.old, spaces.eden, spaces.survivors].map(|space| space.start..space.top);
    used.iter().for_each(|range| bitmap.prepare(range));
    let live = bitmap.view();
    let mut marker = Marker::new(live, Discovered::new(roots, clear_soft));
    // SAFETY: a root holds a reference.
    heap.for_each_root(roots, |slot| unsafe { marker.trace(slot) });
    // SAFETY: a keeper is a permanent object, or null.
    heap.permanent.for_each_keeper(roots, |keeper| unsafe { marker.reach(keeper) });
    let had_help = heap.drain_with_help(roots, &mut marker);
    references::process(&mut marker, &heap.pending);
    heap.sweep_weak_roots(roots, |reference| if marker.has_reached(reference) { reference } else { RawRef::NULL });
    // SAFETY: marking is over.
    unsafe { heap.permanent.sweep(roots, |reference| marker.has_reached(reference)) };

    let plan = Plan::new(live, &used);
    spaces.choose_tenuring(plan.top - spaces.old.start, |range| plan.live_bytes(range));
    let moves = plan.moves();
    // SAFETY: they are roots or the slots of live objects, and each is visited once.
    let update = |slot| unsafe { moves.update(slot) };
    heap.for_each_root(roots, update);
    heap.permanent.for_each_object(roots, |object| object.for_each_slot(update));
    heap.sweep_weak_roots(roots, |reference| RawRef::at(moves.new_address(reference.address())));
    let helpers = if had_help { heap.crew.helpers(roots) } else { 0 };
    // SAFETY: marking is complete, and nothing has moved yet.
    unsafe { pieces::slide_all(moves, &used, &heap.crew, helpers) };

    cards::clear(permanent::START..heap.permanent.top());
    cards::clear(spaces.old.start..spaces.old.top.max(plan.top));
    spaces.old.top = plan.top;
    spaces.eden.top = spaces.eden.start;
    spaces.survivors.top = spaces.survivors.start;
    had_help
}
