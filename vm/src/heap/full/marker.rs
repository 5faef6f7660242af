//! One thread's part in marking.

use super::bitmap::Live;
use crate::heap::references::Discovered;
use crate::heap::tracing::{BATCH, Task, Tracer, Work};
use crate::layout::{Obj, RawRef, Slot, bulk};

/// An object is fetched into the cache so many tasks before it is read.
const LOOKAHEAD: usize = 8;

/// Those of two threads share no cache line.
#[repr(align(128))]
pub(super) struct Marker<'b> {
    live: Live<'b>,
    work: Work,
}

impl<'b> Marker<'b> {
    pub(super) fn new(live: Live<'b>, discovered: Discovered) -> Marker<'b> {
        Marker { live, work: Work::new(discovered) }
    }

    /// Null counts as reached.
    #[inline(always)]
    pub(super) fn has_reached(&self, reference: RawRef) -> bool {
        reference.is_null() || self.live.is_marked(reference.address())
    }

    /// It does not touch the object, which is probably not in the cache yet.
    ///
    /// # Safety
    /// `target` is null, or leads to an object.
    #[inline(always)]
    pub(super) unsafe fn reach(&mut self, target: RawRef) {
        if !self.has_reached(target) {
            self.work.tasks.push(Task::whole(target));
        }
    }

    /// Several threads may have pushed an object. The one that marks it scans it.
    #[inline(always)]
    fn mark_and_scan(&mut self, task: Task) {
        // SAFETY: a task's object is live, and nothing moves until marking is over.
        unsafe {
            let object = Obj::new_unchecked(task.object());
            let is_begun = task.first_element() > 0;
            if is_begun || self.live.mark(object.address(), object.size(), self.work.is_shared) {
                self.reach(object.layout().keeper);
                self.scan(task);
            }
        }
    }
}

impl Tracer for Marker<'_> {
    #[inline(always)]
    unsafe fn trace(&mut self, slot: Slot) {
        // SAFETY: by the contract, the slot holds a reference.
        unsafe { self.reach(slot.read()) };
    }

    #[inline(always)]
    fn prefetch(&self, reference: RawRef) {
        self.live.prefetch(reference.address());
    }

    fn do_batch(&mut self) -> bool {
        let mut ahead = [Task::default(); LOOKAHEAD];
        let mut fetched = 0;
        for done in 0..BATCH {
            while fetched - done < LOOKAHEAD
                && let Some(task) = self.work.tasks.pop()
            {
                bulk::prefetch(task.object().address());
                ahead[fetched % LOOKAHEAD] = task;
                fetched += 1;
            }
            if done == fetched {
                return false;
            }
            self.mark_and_scan(ahead[done % LOOKAHEAD]);
        }
        self.work.tasks.extend((BATCH..fetched).rev().map(|position| ahead[position % LOOKAHEAD]));
        true
    }

    unsafe fn is_live(&self, reference: RawRef) -> bool {
        self.has_reached(reference)
    }

    #[inline(always)]
    fn work(&mut self) -> &mut Work {
        &mut self.work
    }

    fn for_helper(&self) -> Self {
        Marker { live: self.live, work: self.work.for_helper() }
    }
}
