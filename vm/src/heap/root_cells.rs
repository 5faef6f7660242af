//! Roots that outlast a scope. Each is a *cell*: an element of a permanent array, so compiled code can load from it.

use std::num::NonZeroU32;
use std::sync::OnceLock;

use super::{Handle, Heap, Mutator, NewObject};
use crate::base::locks::{Lock, rank};
use crate::layout::object::{DATA_OFFSET, REFERENCE_SIZE};
use crate::layout::{Obj, ObjectLayout, RawRef, Shape, Slot, cards};

const CELLS_PER_ARRAY: u32 = 508;

#[derive(Default)]
pub(super) struct RootCells {
    /// Of `Object[]`.
    array_layout: OnceLock<&'static ObjectLayout>,
    free: Lock<rank::Cells, Vec<Root>>,
}

/// A cell that keeps one object alive: for good, or as long as the [`super::CellGroup`] that it is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Root(NonZeroU32);

impl Root {
    /// # Safety
    /// `address` came from [`Root::address`].
    pub(crate) unsafe fn at(address: u32) -> Root {
        // SAFETY: by the contract.
        Root(unsafe { NonZeroU32::new_unchecked(address) })
    }

    pub(super) fn in_array(array: Obj<'_>, position: u32) -> Root {
        let address = array.slot(DATA_OFFSET + position * REFERENCE_SIZE).address();
        Root(NonZeroU32::new(address as u32).expect("no array is at 0"))
    }

    /// The address of the cell, which holds a reference that is never null.
    #[inline]
    pub fn address(self) -> u32 {
        self.0.get()
    }

    #[inline]
    pub(crate) fn slot(self) -> Slot {
        Slot::at(self.address() as usize)
    }

    #[inline]
    pub(crate) fn handle(self) -> Handle<'static> {
        // SAFETY: the cell is an element of a permanent array.
        unsafe { Handle::from_slot(self.slot()) }
    }
}

/// A cell that keeps one object alive until it is given to [`Heap::release`].
#[must_use]
pub(crate) struct OwnedRoot(Root);

impl OwnedRoot {
    pub(crate) fn handle(&self) -> Handle<'_> {
        self.0.handle()
    }

    /// Gives it up to C code.
    pub(crate) fn into_slot(self) -> Slot {
        self.0.slot()
    }

    /// # Safety
    /// `slot` came from [`OwnedRoot::into_slot`], and has not been taken back yet.
    pub(crate) unsafe fn from_slot(slot: Slot) -> OwnedRoot {
        // SAFETY: by the contract.
        OwnedRoot(unsafe { Root::at(slot.address() as u32) })
    }
}

impl Heap {
    /// Must come before the first root is made.
    pub(crate) fn set_root_array_layout(&self, object_array: &'static ObjectLayout) {
        assert_eq!(object_array.shape, Shape::ObjectArray);
        self.root_cells.array_layout.get_or_init(|| object_array);
    }

    pub(super) fn new_cell_array<'t>(&self, _current: Obj<'t>, length: u32) -> Obj<'t> {
        let layout = self.root_cells.array_layout.get().expect("set at boot");
        // SAFETY: nothing is collected while an object exists.
        unsafe { self.permanent.allocate(NewObject::array(layout, length)) }
    }

    pub(crate) fn keep_for_good(&self, object: Obj<'_>) -> Root {
        let mut free = self.root_cells.free.lock();
        if free.is_empty() {
            let array = self.new_cell_array(object, CELLS_PER_ARRAY);
            self.permanent.keep_for_good(array);
            free.extend((0..CELLS_PER_ARRAY).rev().map(|position| Root::in_array(array, position)));
        }
        let root = free.pop().expect("just refilled");
        // SAFETY: the cell is free, and the object is current.
        unsafe { root.slot().write(object.raw()) };
        cards::mark(root.slot());
        root
    }

    pub(crate) fn keep(&self, object: Obj<'_>) -> OwnedRoot {
        OwnedRoot(self.keep_for_good(object))
    }

    pub(crate) fn release(&self, _running: &Mutator, OwnedRoot(root): OwnedRoot) {
        // SAFETY: the cell was the caller's, and nothing is collected while its thread is borrowed.
        unsafe { root.slot().write(RawRef::NULL) };
        self.root_cells.free.lock().push(root);
    }
}
