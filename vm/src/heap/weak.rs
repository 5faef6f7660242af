//! Handles that do not keep their object alive.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use parking_lot::Mutex;

use super::{Handle, Obj, Root};
use crate::thread::monitor;

#[derive(Default)]
struct Slots {
    all: Vec<&'static AtomicU32>,
    free: Vec<&'static AtomicU32>,
}

static SLOTS: Mutex<Slots> = Mutex::new(Slots { all: Vec::new(), free: Vec::new() });

/// The collector clears it once its object is unreachable, finalizers included.
#[derive(Clone, Copy)]
pub(crate) struct Weak(&'static AtomicU32);

impl Weak {
    pub(crate) fn new(object: Obj<'_>) -> Weak {
        let mut slots = SLOTS.lock();
        let slot = slots.free.pop().unwrap_or_else(|| {
            let slot: &AtomicU32 = Box::leak(Box::default());
            slots.all.push(slot);
            slot
        });
        slot.store(object.address(), Relaxed);
        Weak(slot)
    }

    /// # Safety
    /// `handle` came from [`Weak::handle`].
    pub(crate) unsafe fn from_handle(handle: Handle) -> Weak {
        // SAFETY: by the contract; slots are never deallocated.
        Weak(unsafe { AtomicU32::from_ptr(handle.slot()) })
    }

    /// Read it with [`Handle::try_get`].
    pub(crate) fn handle(self) -> Handle {
        // SAFETY: the collector updates every slot in `SLOTS`.
        unsafe { Handle::from_slot(self.0.as_ptr()) }
    }

    pub(crate) fn is_cleared(self) -> bool {
        self.0.load(Relaxed) == 0
    }

    /// Releases it, and keeps its object, if there still is one, for good. The collector must not be running.
    pub(crate) fn into_root(self) -> Option<Root> {
        // SAFETY: the slot holds null or an object.
        let root = unsafe { Obj::from_bits(self.0.load(Relaxed).into()) }.map(Root::new);
        self.release();
        root
    }

    /// Frees the slot for reuse. No copy may be used afterwards.
    pub(crate) fn release(self) {
        self.0.store(0, Relaxed);
        SLOTS.lock().free.push(self.0);
    }
}

/// Replaces each weak reference by where its object now is, or by 0.
pub(super) fn sweep(mut moved_to: impl FnMut(u32) -> u32) {
    for slot in SLOTS.lock().all.iter().filter(|slot| slot.load(Relaxed) != 0) {
        slot.store(moved_to(slot.load(Relaxed)), Relaxed);
    }
    monitor::table::sweep(moved_to);
}
