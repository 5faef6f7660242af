//! Roots that do not keep their object alive.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::{Heap, Mutator};
use crate::base::locks::{Lock, rank};
use crate::layout::{Obj, RawRef, Slot};

/// Each holds the bits of a reference.
type WeakCell = &'static AtomicU32;

#[derive(Default)]
pub(super) struct WeakCells(Lock<rank::Leaf, Cells>);

#[derive(Default)]
struct Cells {
    all: Vec<WeakCell>,
    free: Vec<WeakCell>,
}

/// The collector clears it once its object is unreachable, finalizers included. Give it to [`Heap::release_weak`].
#[must_use]
pub(crate) struct Weak(WeakCell);

impl Weak {
    pub(crate) fn raw(&self) -> RawRef {
        RawRef::from_bits(self.0.load(Relaxed).into())
    }

    pub(crate) fn get<'t>(&self, _: &'t Mutator) -> Option<Obj<'t>> {
        // SAFETY: the collector updates the cell, and nothing moves while the thread is borrowed.
        unsafe { Obj::new(self.raw()) }
    }

    /// Gives it up to C code.
    pub(crate) fn into_slot(self) -> Slot {
        Slot::new(self.0.as_ptr().cast())
    }

    /// # Safety
    /// `slot` came from [`Weak::into_slot`], and has not been taken back yet.
    pub(crate) unsafe fn from_slot(slot: Slot) -> Weak {
        // SAFETY: by the contract; cells are never deallocated.
        Weak(unsafe { AtomicU32::from_ptr(slot.pointer().cast()) })
    }
}

impl Heap {
    pub(crate) fn keep_weakly(&self, object: Obj<'_>) -> Weak {
        let mut cells = self.weak_cells.0.lock();
        let cell = cells.free.pop().unwrap_or_else(|| {
            let cell: WeakCell = Box::leak(Box::default());
            cells.all.push(cell);
            cell
        });
        cell.store(object.raw().bits(), Relaxed);
        Weak(cell)
    }

    pub(crate) fn release_weak(&self, Weak(cell): Weak) {
        let mut cells = self.weak_cells.0.lock();
        cell.store(RawRef::NULL.bits(), Relaxed);
        cells.free.push(cell);
    }
}

impl WeakCells {
    pub(super) fn sweep(&self, mut moved_to: impl FnMut(RawRef) -> RawRef) {
        for &cell in &self.0.lock().all {
            let reference = Weak(cell).raw();
            if !reference.is_null() {
                cell.store(moved_to(reference).bits(), Relaxed);
            }
        }
    }
}
