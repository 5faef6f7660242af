//! Visiting the live objects without collecting.

use super::object::ALIGNMENT;
use super::side_table::SideTable;
use super::{Obj, for_each_root, permanent, slot_at};
use crate::memory;
use crate::thread::safepoint::World;

/// Weak references are followed too.
pub(crate) fn for_each_reachable(world: &World, mut visit: impl FnMut(Obj<'_>)) {
    let mut seen = SideTable::<u8>::new(memory::END / ALIGNMENT as usize / 8);
    let mut pending = Vec::new();
    // SAFETY: a root holds a reference.
    for_each_root(world, |root| pending.push(unsafe { root.read() }));
    permanent::for_each_object(|object| pending.push(object.address()));
    while let Some(address) = pending.pop() {
        let word = (address / ALIGNMENT) as usize;
        let (byte, bit) = (&mut seen[word / 8], 1 << (word % 8));
        if address != 0 && *byte & bit == 0 {
            *byte |= bit;
            // SAFETY: it was in a root or a slot, and nothing moves while the world is stopped.
            let object = unsafe { Obj::at(address) };
            visit(object);
            // SAFETY: the slot of a live object holds a reference.
            object.for_each_slot(|slot| pending.push(unsafe { slot_at(slot).read() }));
        }
    }
}
