//! Objects that never move and never die: mirrors, string literals, and the arrays that hold root cells. The
//! collector treats the space as old, so a minor collection looks only at its dirty cards.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::{NewObject, Roots};
use crate::base::fatal;
use crate::layout::memory::{HEAP_START, MIB, PERMANENT_START};
use crate::layout::{Obj, cards};

pub(super) const START: usize = PERMANENT_START;

pub(crate) struct Permanent {
    top: AtomicUsize,
}

pub(crate) fn is_permanent(address: usize) -> bool {
    (PERMANENT_START..HEAP_START).contains(&address)
}

impl Permanent {
    pub(super) fn new() -> Permanent {
        Permanent { top: AtomicUsize::new(START) }
    }

    pub(super) fn top(&self) -> usize {
        self.top.load(Relaxed)
    }

    pub(super) fn used(&self) -> usize {
        self.top() - START
    }

    /// Never collects.
    ///
    /// # Safety
    /// No collection runs during `'t`. The object stays, but those that it comes to refer to would not.
    pub(crate) unsafe fn allocate<'t>(&self, new: NewObject) -> Obj<'t> {
        // SAFETY: the memory is fresh, zero and of that size.
        unsafe { new.write_header(self.take(new.size())) }
    }

    /// The address of so many bytes of zeros.
    ///
    /// # Safety
    /// They are given the header of an object of that size before the next collection.
    pub(crate) unsafe fn take(&self, size: usize) -> usize {
        let start = self.top.fetch_add(size.min(HEAP_START), Relaxed);
        if start + size > HEAP_START {
            let limit = (HEAP_START - PERMANENT_START) / MIB;
            fatal(format_args!("static fields, literals and global references fill the {limit} MiB kept for them"));
        }
        cards::record_object(start, start + size);
        start
    }

    pub(super) fn for_each_object(&self, _stopped: &impl Roots, mut visit: impl FnMut(Obj<'_>)) {
        let mut address = START;
        while address < self.top() {
            // SAFETY: the space is packed with objects, and none is being made while the world is stopped.
            let object = unsafe { Obj::at(address) };
            visit(object);
            address += object.size();
        }
    }
}
