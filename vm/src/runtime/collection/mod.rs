//! The runtime's side of a collection: stopping the world, showing the heap its roots, and noting what was done.

pub(crate) mod critical;
pub(crate) mod history;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64};

use self::critical::CriticalSections;
use self::history::History;
use super::jdk::KnownField;
use super::jdk::known::{REFERENCE_DISCOVERED, REFERENCE_NEXT, REFERENCE_REFERENT, SOFT_CLOCK, SOFT_LAST_USE};
use super::thread::Thread;
use super::thread::safepoint::World;
use super::{profiler, unloading, vm};
use crate::base::locks::{Lock, rank};
use crate::base::stats::Count;
use crate::heap::{Collection, Mutator, Outcome, ReferenceFields, Roots};
use crate::layout::memory::MIB;
use crate::layout::{Obj, RawRef, Slot};

#[derive(Default)]
pub(crate) struct Collections {
    /// Whether to print a line for each.
    pub(crate) is_verbose: AtomicBool,
    pub(crate) history: Lock<rank::Leaf, History>,
    critical: CriticalSections,
    /// See [`ReferenceFields::soft_horizon`].
    soft_horizon: AtomicI64,
}

impl Collections {
    pub(super) fn new(is_verbose: bool) -> Collections {
        Collections { is_verbose: is_verbose.into(), ..Collections::default() }
    }
}

/// Does nothing if C code on this thread has the address of an array.
pub(crate) fn collect(thread: &mut Thread, kind: Collection) {
    // SAFETY: every object borrows a thread, and this one is borrowed mutably.
    critical::stop_the_world_to_collect(thread, |world, _| unsafe { vm().heap.collect(world, kind) });
}

// SAFETY: a `World` is lent only while every thread is safe. Threads and monitors are all that hold references outside
// the heap.
unsafe impl Roots for World {
    fn for_each_mutator(&self, mut visit: impl FnMut(&Mutator)) {
        self.threads().for_each(|thread| visit(thread));
    }

    fn for_each_root(&self, mut visit: impl FnMut(Slot)) {
        self.threads().for_each(|thread| thread.for_each_root(&mut visit));
    }

    fn sweep_weak_roots(&self, moved_to: impl FnMut(RawRef) -> RawRef) {
        vm().monitors.sweep(moved_to);
    }

    fn for_each_keeper(&self, visit: impl FnMut(RawRef)) {
        unloading::for_each_keeper(self, visit);
    }

    unsafe fn forget_dead(&self, is_live: &impl Fn(RawRef) -> bool) -> Vec<RawRef> {
        // SAFETY: by the contract.
        unsafe { unloading::forget_dead(self, is_live) }
    }

    fn reference_fields(&self) -> ReferenceFields {
        fn offset<T>(field: &KnownField<T>) -> u32 {
            if field.is_loaded() { field.offset() } else { 0 }
        }
        ReferenceFields {
            referent: offset(&REFERENCE_REFERENT),
            next: offset(&REFERENCE_NEXT),
            discovered: offset(&REFERENCE_DISCOVERED),
            last_use: offset(&SOFT_LAST_USE),
            soft_horizon: vm().collections.soft_horizon.load(Relaxed),
        }
    }

    fn processors(&self) -> usize {
        vm().host.processors() as usize
    }

    fn helper_started() {
        profiler::sample_collector();
    }

    fn class_name(&self, object: Obj<'_>) -> String {
        object.class().java_name()
    }

    fn collected(&self, outcome: &Outcome) {
        if outcome.ran_full {
            // SAFETY: it has just ended.
            unsafe { unloading::finish(outcome) };
        }
        vm().monitors.deflate_idle(self);
        age_soft_references(self, outcome.after.max - outcome.after.used);
        history::record(outcome);

        let counts = &vm().counts;
        let micros = outcome.length.as_micros() as u64;
        counts.add(Count::MinorCollections, outcome.ran_minor.into());
        counts.add(Count::FullCollections, outcome.ran_full.into());
        counts.add(Count::ParallelCollections, outcome.was_parallel.into());
        counts.add(Count::CollectionMicros, micros);
        counts.raise(Count::LongestPauseMicros, micros);
    }
}

/// Sets the clock by which soft references note their use. As on HotSpot, one may lie idle for a second for each MiB
/// that is free.
fn age_soft_references(world: &World, free_bytes: usize) {
    let Some(any_thread) = world.threads().next().filter(|_| SOFT_CLOCK.is_loaded()) else { return };
    let now = vm().started.elapsed().as_millis() as i64;
    SOFT_CLOCK.set(SOFT_CLOCK.statics(any_thread), now);
    vm().collections.soft_horizon.store(now - (free_bytes / MIB * 1000) as i64, Relaxed);
}
