//! Root cells that live and die together: those of classes that can be unloaded, and those of compiled code.

use std::iter;

use super::{Heap, Root};
use crate::layout::{Obj, RawRef};

/// The element of each array that leads to the next.
const LINK: u32 = 0;
const FIRST_LENGTH: u32 = 8;
const LONGEST: u32 = 508;

/// A chain of permanent arrays. The first is its *token*: while that is reachable, so is all that the cells hold.
/// Nothing else keeps the group alive, and its owner must not use it once the token has died.
pub(crate) struct CellGroup {
    token: RawRef,
    last: RawRef,
    /// How many elements of the last array are taken.
    taken: u32,
}

impl CellGroup {
    /// An empty group. `current` is any object, which shows that nothing is being collected.
    pub(crate) fn new(heap: &Heap, current: Obj<'_>) -> CellGroup {
        let array = heap.new_cell_array(current, FIRST_LENGTH).raw();
        CellGroup { token: array, last: array, taken: LINK + 1 }
    }

    pub(crate) fn token(&self) -> RawRef {
        self.token
    }

    /// # Safety
    /// The group is alive.
    pub(crate) unsafe fn keep(&mut self, heap: &Heap, object: Obj<'_>) -> Root {
        // SAFETY: by the contract, and nothing is collected while `object` exists.
        let mut array = unsafe { Obj::new_unchecked(self.last) };
        if self.taken == array.length() {
            let next = heap.new_cell_array(object, (2 * array.length()).min(LONGEST));
            array.set_element(LINK, Some(next));
            array = next;
            self.last = next.raw();
            self.taken = LINK + 1;
        }
        array.set_element(self.taken, Some(object));
        self.taken += 1;
        Root::in_array(array, self.taken - 1)
    }

    /// The arrays that it consists of.
    ///
    /// # Safety
    /// The group has not been swept, and nothing moves during `'t`.
    pub(crate) unsafe fn arrays<'t>(&self) -> impl Iterator<Item = Obj<'t>> {
        // SAFETY: by the contract.
        iter::successors(unsafe { Obj::new(self.token) }, |array| array.element(LINK))
    }

    /// What its cells hold.
    ///
    /// # Safety
    /// As for [`CellGroup::arrays`].
    pub(crate) unsafe fn contents<'t>(&self) -> impl Iterator<Item = Obj<'t>> {
        let cells = |array: Obj<'t>| (LINK + 1..array.length()).filter_map(move |position| array.element(position));
        // SAFETY: by the contract.
        unsafe { self.arrays() }.flat_map(cells)
    }
}
