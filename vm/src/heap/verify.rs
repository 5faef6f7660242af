//! The check that runs around each collection under `-Xgcstress`: every reachable reference is to an object in a
//! space, and every old reference to a young object has a dirty card.

use rustc_hash::FxHashSet;

use super::object::{ALIGNMENT, CLASS_OFFSET};
use super::spaces::Spaces;
use super::{Obj, cards, for_each_root, permanent, slot_at};
use crate::class::Class;
use crate::error::fatal;
use crate::thread::safepoint::World;

pub(super) fn verify(world: &World, spaces: &Spaces) {
    let mut verifier = Verifier { spaces, seen: FxHashSet::default(), unscanned: Vec::new() };
    // SAFETY: a root is readable.
    for_each_root(world, |root| verifier.reach(unsafe { root.read() }, None));
    permanent::for_each_object(|object| verifier.scan(object));
    while let Some(address) = verifier.unscanned.pop() {
        // SAFETY: `reach` checked it.
        verifier.scan(unsafe { Obj::at(address) });
    }
}

struct Verifier<'a> {
    spaces: &'a Spaces,
    seen: FxHashSet<u32>,
    unscanned: Vec<u32>,
}

impl Verifier<'_> {
    fn scan(&mut self, object: Obj<'_>) {
        let nursery = self.spaces.nursery_start();
        object.for_each_slot(|slot| {
            // SAFETY: the slot is inside the object.
            let target = unsafe { slot_at(slot).read() };
            if slot < nursery && target >= nursery && !cards::is_dirty(slot) {
                fatal(format_args!(
                    "corrupt heap: no card for offset {} of a {}",
                    slot - object.address(),
                    object.class()
                ));
            }
            self.reach(target, Some(object.class()));
        });
    }

    fn reach(&mut self, target: u32, holder: Option<&Class>) {
        if target == 0 || (permanent::START..permanent::top()).contains(&target) || !self.seen.insert(target) {
            return;
        }
        let Spaces { old, eden, survivors, .. } = self.spaces;
        let in_heap =
            target.is_multiple_of(ALIGNMENT) && [old, eden, survivors].iter().any(|space| space.holds(target));
        // SAFETY: read only if the address is in the heap.
        if !in_heap || !Class::is_record(unsafe { slot_at(target + CLASS_OFFSET).read() }) {
            let holder = holder.map_or("thread", Class::name);
            fatal(format_args!("corrupt heap: a {holder} refers to {target:#x}, where there is no object"));
        }
        self.unscanned.push(target);
    }
}
