//! Tracing, which both collectors do: following references from the live objects, on one thread or on several.
//!
//! Each thread works off a stack of its own. A trace starts on the collecting thread alone, with no atomic
//! instructions. If it goes on for long, the helpers join in, and a thread that has run dry is given half of another's
//! stack.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Condvar;

use super::references::Discovered;
use super::{Heap, Roots};
use crate::base::locks::{Lock, rank};
use crate::layout::object::{LENGTH_OFFSET, REFERENCE_SIZE};
use crate::layout::{Obj, RawRef, Shape, Slot};

/// A thread looks whether another wants work after so many tasks.
pub(super) const BATCH: usize = 256;
/// These take a few times as long as waking the helpers does.
const BATCHES_ALONE: usize = 128;
/// An array is scanned so many elements at a time, so that threads can share the rest.
const SLICE: u32 = 256;

/// An object whose references have yet to be traced. It is one word, since a load that spans two stores would stall.
#[derive(Clone, Copy, Default)]
pub(super) struct Task(u64);

impl Task {
    #[inline(always)]
    pub(super) fn whole(object: RawRef) -> Task {
        Task::rest_of(object, 0)
    }

    #[inline(always)]
    fn rest_of(array: RawRef, from: u32) -> Task {
        Task(u64::from(from) << u32::BITS | u64::from(array.bits()))
    }

    #[inline(always)]
    pub(super) fn object(self) -> RawRef {
        RawRef::from_bits(self.0)
    }

    /// For an array, the first element that is left.
    #[inline(always)]
    pub(super) fn first_element(self) -> u32 {
        (self.0 >> u32::BITS) as u32
    }
}

/// What one thread has yet to do.
pub(super) struct Work {
    pub(super) tasks: Vec<Task>,
    pub(super) discovered: Discovered,
    /// Whether other threads are tracing too.
    pub(super) is_shared: bool,
}

impl Work {
    pub(super) fn new(discovered: Discovered) -> Work {
        Work { tasks: Vec::new(), discovered, is_shared: false }
    }

    pub(super) fn for_helper(&self) -> Work {
        Work { tasks: Vec::new(), discovered: self.discovered.empty_like(), is_shared: true }
    }
}

/// One thread's part in a trace.
pub(super) trait Tracer: Send + Sized {
    /// Keeps alive what the slot refers to.
    ///
    /// # Safety
    /// The slot is in a live object, and no other thread has it.
    unsafe fn trace(&mut self, slot: Slot);

    /// Fetches into the cache what tracing this reference will read.
    fn prefetch(&self, reference: RawRef);

    /// Does about a [`BATCH`] of tasks. `false` if it has run out.
    fn do_batch(&mut self) -> bool;

    /// # Safety
    /// `reference` was read from a root or a live object, and no other thread is tracing.
    unsafe fn is_live(&self, reference: RawRef) -> bool;

    fn work(&mut self) -> &mut Work;

    /// Another thread's part in the same trace.
    fn for_helper(&self) -> Self;

    /// Ends this thread's part.
    fn finish(&mut self) {}

    /// Traces everything that the objects kept so far reach, on this thread.
    fn drain(&mut self) {
        while self.do_batch() {}
    }

    /// Traces the slots of an object, but for a referent that must wait, and an array's later elements.
    ///
    /// # Safety
    /// The task's object is live and whole, and this is the only time that the task is done.
    #[inline(always)]
    unsafe fn scan(&mut self, task: Task) {
        // SAFETY: by the contract.
        unsafe {
            let object = Obj::new_unchecked(task.object());
            if object.layout().shape == Shape::ObjectArray {
                return self.scan_slice(object, task.first_element());
            }
            let referent = self.work().discovered.discover(object);
            object.for_each_slot(
                #[inline(always)]
                |slot| {
                    if slot != referent {
                        self.trace(slot);
                    }
                },
            );
        }
    }

    /// # Safety
    /// As for [`Tracer::scan`], of an array of references.
    #[inline(never)]
    unsafe fn scan_slice(&mut self, array: Obj<'_>, from: u32) {
        // SAFETY: by the contract, and the slots are below the array's length.
        unsafe {
            let length = array.load::<u32>(LENGTH_OFFSET);
            let end = length.min(from + SLICE);
            if end < length {
                self.work().tasks.push(Task::rest_of(array.raw(), end));
            }
            let slots = (from..end).map(|index| Slot::at(array.element_address(index, REFERENCE_SIZE as usize)));
            slots.clone().for_each(|slot| self.prefetch(slot.read()));
            slots.for_each(|slot| self.trace(slot));
        }
    }
}

impl Heap {
    /// As [`Tracer::drain`], with help if there is much to do. Says whether there was help.
    pub(super) fn drain_with_help(&self, roots: &impl Roots, tracer: &mut impl Tracer) -> bool {
        let batches_alone = if self.stress.is_some() { 0 } else { BATCHES_ALONE };
        if !(0..batches_alone).all(|_| tracer.do_batch()) {
            return false;
        }
        let mut helpers = Vec::from_iter((0..self.crew.helpers(roots)).map(|_| tracer.for_helper()));
        let exchange = &Exchange::new();
        tracer.work().is_shared = !helpers.is_empty();
        self.crew.run(|| exchange.take_part(tracer), helpers.iter_mut().map(|helper| move || exchange.help(helper)));
        tracer.work().is_shared = false;
        for helper in &mut helpers {
            helper.finish();
            tracer.work().discovered.take_over(&mut helper.work().discovered);
        }
        !helpers.is_empty()
    }
}

/// Where threads pass tasks to one another.
struct Exchange {
    state: Lock<rank::Leaf, State>,
    changed: Condvar,
    /// Whether more threads wait than there are offers.
    wants_tasks: AtomicBool,
}

struct State {
    offers: Vec<Vec<Task>>,
    /// The threads that have started, and have not run dry.
    busy: usize,
    waiting: usize,
}

impl Exchange {
    /// The calling thread counts as busy.
    fn new() -> Exchange {
        let state = Lock::new(State { offers: Vec::new(), busy: 1, waiting: 0 });
        Exchange { state, changed: Condvar::new(), wants_tasks: false.into() }
    }

    fn help(&self, tracer: &mut impl Tracer) {
        self.state.lock().busy += 1;
        self.take_part(tracer);
    }

    /// Traces until every thread has run dry.
    fn take_part(&self, tracer: &mut impl Tracer) {
        loop {
            while tracer.do_batch() {
                if self.wants_tasks.load(Relaxed) {
                    self.offer_half(&mut tracer.work().tasks);
                }
            }
            let Some(tasks) = self.wait_for_offer() else { return };
            tracer.work().tasks.extend(tasks);
        }
    }

    /// The older half, since those tasks lie nearer to the roots, and so tend to lead to more.
    fn offer_half(&self, tasks: &mut Vec<Task>) {
        if tasks.len() < 2 {
            return;
        }
        let offer = tasks.drain(..tasks.len() / 2).collect();
        let mut state = self.state.lock();
        state.offers.push(offer);
        self.note_demand(&state);
        drop(state);
        self.changed.notify_one();
    }

    /// `None` once the trace is complete.
    fn wait_for_offer(&self) -> Option<Vec<Task>> {
        let mut state = self.state.lock();
        state.busy -= 1;
        state.waiting += 1;
        self.note_demand(&state);
        state.wait_while(&self.changed, |state| state.offers.is_empty() && state.busy > 0);
        state.waiting -= 1;
        let offer = state.offers.pop();
        match offer {
            Some(_) => state.busy += 1,
            None => _ = self.changed.notify_all(),
        }
        self.note_demand(&state);
        offer
    }

    fn note_demand(&self, state: &State) {
        self.wants_tasks.store(state.waiting > state.offers.len(), Relaxed);
    }
}
