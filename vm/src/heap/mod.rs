//! The heap: a copying nursery, a mark-compact old generation and a permanent space, collected precisely while
//! every thread is stopped.

pub(crate) mod access;
mod allocate;
pub(crate) mod cards;
mod full;
mod handle;
pub(crate) mod history;
mod minor;
pub(crate) mod object;
pub(crate) mod permanent;
mod reachable;
pub(crate) mod references;
mod side_table;
mod size;
mod spaces;
mod verify;
mod weak;

use std::time::Instant;

pub(crate) use allocate::Buffer;
pub(crate) use handle::{Handle, HandleMark, HandleStack, Value};
pub(crate) use object::{Obj, Primitive};
use parking_lot::Mutex;
pub use permanent::Root;
pub(crate) use reachable::for_each_reachable;
use spaces::Spaces;
pub(crate) use weak::Weak;

use crate::jni::critical;
use crate::stats::{self, Count};
use crate::thread::safepoint::World;
use crate::thread::{Thread, monitor};
use crate::{Options, memory};

pub(crate) struct Heap {
    /// Never held across a safepoint.
    spaces: Mutex<Spaces>,
    stress: Option<u32>,
}

/// How hard to collect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Collection {
    /// The nursery, and the rest only if it has outgrown its budget, or is about to.
    Minor,
    Full,
    /// A full collection that the program has asked for, which also shrinks the nursery to suit what is live.
    Requested,
    /// A full collection that clears soft references.
    LastResort,
}

/// Sizes in bytes.
pub(crate) struct Usage {
    pub(crate) used: usize,
    pub(crate) committed: usize,
    pub(crate) max: usize,
    /// The nursery's parts of the first two.
    pub(crate) young_used: usize,
    pub(crate) young_committed: usize,
    /// What was committed at the start, and the nursery's part of that.
    pub(crate) initial: usize,
    pub(crate) young_initial: usize,
}

impl Heap {
    /// Reserves all of low memory.
    pub(crate) fn new(options: &Options) -> anyhow::Result<Heap> {
        let spaces = Spaces::new(size::max_heap(options)?);
        memory::reserve(spaces.end() as usize)?;
        spaces.advise();
        Ok(Heap { spaces: Mutex::new(spaces), stress: options.gc_stress })
    }

    pub(crate) fn usage(&self) -> Usage {
        self.spaces.lock().usage()
    }

    pub(crate) fn collect(&self, thread: &mut Thread, collection: Collection) {
        critical::stop_the_world_to_collect(thread, |world| {
            self.collect_stopped(world, &mut self.spaces.lock(), collection)
        });
    }

    fn collect_stopped(&self, world: &World, spaces: &mut Spaces, collection: Collection) {
        let start = Instant::now();
        let verify = |spaces: &Spaces| self.stress.inspect(|_| verify::verify(world, spaces));
        verify(spaces);
        world.threads().for_each(|thread| thread.buffer.discard());
        let (eden, before) = (spaces.eden, history::Reading::of(&spaces.usage()));
        let tries_minor = collection == Collection::Minor && !spaces.expects_full();
        if tries_minor {
            let old_top = spaces.old.top;
            minor::collect(world, spaces);
            spaces.after_minor(start, old_top);
            stats::add(Count::MinorCollections, 1);
        }
        let is_full = !tries_minor || spaces.needs_full();
        if is_full {
            let old_top = spaces.old.top;
            full::collect(world, spaces, collection == Collection::LastResort);
            if collection == Collection::Requested {
                spaces.shrink_eden(spaces.old.used());
            }
            spaces.after_full(old_top);
            stats::add(Count::FullCollections, 1);
        }
        spaces.reset_eden();
        monitor::table::deflate_idle();
        references::age_soft_references(spaces.usage().max - spaces.usage().used);
        if self.stress.is_some() {
            eden.poison();
        }
        verify(spaces);
        history::record(is_full, before, history::Reading::of(&spaces.usage()));
        let pause = start.elapsed().as_micros() as u64;
        stats::add(Count::CollectionMicros, pause);
        stats::raise(Count::LongestPauseMicros, pause);
    }
}

/// Visits every reference held outside the heap: by threads, and by the list of pending references.
fn for_each_root(world: &World, mut visit: impl FnMut(*mut u32)) {
    world.threads().for_each(|thread| thread.for_each_root(&mut visit));
    visit(references::pending_slot());
}

#[inline(always)]
fn slot_at(address: u32) -> *mut u32 {
    std::ptr::with_exposed_provenance_mut(address as usize)
}
