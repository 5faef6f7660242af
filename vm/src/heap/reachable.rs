//! Visiting the live objects without collecting.

use super::{Heap, Roots};
use crate::layout::object::ALIGNMENT;
use crate::layout::{Obj, SideTable};

impl Heap {
    /// Weak references are followed too.
    pub(crate) fn for_each_reachable(&self, roots: &impl Roots, mut visit: impl FnMut(Obj<'_>)) {
        let mut seen = SideTable::<u8>::new(self.spaces.lock().end() / ALIGNMENT as usize / 8);
        let mut pending = Vec::new();
        // SAFETY: a root holds a reference.
        self.for_each_root(roots, |root| pending.push(unsafe { root.read() }));
        self.permanent.for_each_object(roots, |object| pending.push(object.raw()));
        while let Some(reference) = pending.pop() {
            // SAFETY: it was in a root or a slot, and nothing moves while the world is stopped.
            let Some(object) = (unsafe { Obj::new(reference) }) else { continue };
            let word = object.address() / ALIGNMENT as usize;
            let bit = 1 << (word % 8);
            if seen[word / 8] & bit != 0 {
                continue;
            }
            seen[word / 8] |= bit;
            visit(object);
            // SAFETY: the slot of a live object holds a reference.
            object.for_each_slot(|slot| pending.push(unsafe { slot.read() }));
        }
    }
}
