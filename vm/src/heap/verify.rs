//! The check that runs around each collection under `-Xgcstress`: every reachable reference is to an object in a
//! space, and every old reference to a young object has a dirty card.

use rustc_hash::FxHashSet;

use super::spaces::Spaces;
use super::{Heap, Roots, permanent, pointer_to};
use crate::base::fatal;
use crate::layout::object::CLASS_OFFSET;
use crate::layout::{Obj, ObjectLayout, RawRef, cards};

pub(super) fn verify(heap: &Heap, roots: &impl Roots, spaces: &Spaces) {
    let mut verifier = Verifier { heap, roots, spaces, seen: FxHashSet::default(), unscanned: Vec::new() };
    // SAFETY: a root is readable.
    heap.for_each_root(roots, |root| verifier.reach(unsafe { root.read() }, None));
    heap.permanent.for_each_object(roots, |object| verifier.scan(object));
    while let Some(object) = verifier.unscanned.pop() {
        verifier.scan(object);
    }
}

struct Verifier<'a, R> {
    heap: &'a Heap,
    roots: &'a R,
    spaces: &'a Spaces,
    seen: FxHashSet<RawRef>,
    unscanned: Vec<Obj<'a>>,
}

impl<R: Roots> Verifier<'_, R> {
    fn scan(&mut self, object: Obj<'_>) {
        let nursery = self.spaces.nursery_start();
        object.for_each_slot(|slot| {
            // SAFETY: the slot is inside the object.
            let target = unsafe { slot.read() };
            if object.address() < nursery && target.address() >= nursery && !cards::is_dirty(slot) {
                let offset = slot.address() - object.address();
                fatal(format_args!("corrupt heap: no card for offset {offset} of a {}", self.roots.class_name(object)));
            }
            self.reach(target, Some(object));
        });
    }

    fn reach(&mut self, target: RawRef, holder: Option<Obj<'_>>) {
        let address = target.address();
        let is_permanent = (permanent::START..self.heap.permanent.top()).contains(&address);
        // SAFETY: the address is in the space.
        let is_permanent = is_permanent && !unsafe { permanent::is_gap(address) };
        if target.is_null() || is_permanent || !self.seen.insert(target) {
            return;
        }
        let Spaces { old, eden, survivors, .. } = self.spaces;
        let is_in_heap = [old, eden, survivors].iter().any(|it| it.holds(address));
        // SAFETY: read only if the address is in the heap.
        if !is_in_heap || !unsafe { ObjectLayout::is_at(pointer_to::<u32>(address + CLASS_OFFSET as usize).read()) } {
            let holder = holder.map_or("thread".into(), |holder| self.roots.class_name(holder));
            fatal(format_args!("corrupt heap: a {holder} refers to {address:#x}, where there is no object"));
        }
        // SAFETY: it has a header, and the world is stopped.
        self.unscanned.push(unsafe { Obj::at(address) });
    }
}
