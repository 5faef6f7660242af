//! The heap: a copying nursery, a mark-compact old generation and a permanent space, collected precisely while
//! every thread is stopped.
//!
//! It knows a thread only as a [`Mutator`], and learns all else from [`Roots`].

mod allocate;
mod buffer;
mod cell_group;
mod crew;
mod eden_size;
mod extent;
mod full;
mod handle;
mod minor;
mod permanent;
mod reachable;
mod references;
mod root_cells;
mod size;
mod space;
mod spaces;
mod tenuring;
mod tracing;
mod value;
mod verify;
mod weak;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::{Duration, Instant};

use self::crew::Crew;
use self::extent::Extent;
use self::permanent::Permanent;
use self::references::PendingReferences;
use self::root_cells::RootCells;
use self::spaces::Spaces;
use self::weak::WeakCells;
use crate::base::locks::{Lock, rank};
use crate::base::machine::Host;
use crate::base::options::Options;
use crate::layout::{Obj, RawRef, Slot, memory};

pub(crate) use allocate::NewObject;
pub(crate) use buffer::Buffer;
pub(crate) use cell_group::CellGroup;
pub(crate) use handle::HandleMark;
pub use handle::{Handle, Mutator};
pub(crate) use permanent::is_permanent;
pub(crate) use references::ReferenceFields;
pub(crate) use root_cells::OwnedRoot;
pub use root_cells::Root;
pub(crate) use value::Value;
pub(crate) use weak::Weak;

pub(crate) struct Heap {
    spaces: Lock<rank::Spaces, Spaces>,
    /// See [`Heap::is_wide`].
    is_wide: AtomicBool,
    crew: Crew,
    pub(crate) permanent: Permanent,
    root_cells: RootCells,
    weak_cells: WeakCells,
    pub(crate) pending: PendingReferences,
    /// Collect at every so many allocations, and verify the heap.
    stress: Option<u32>,
    /// Counted only under stress.
    allocations: AtomicU32,
}

/// The rest of the VM, as a collection sees it.
///
/// # Safety
/// While one exists, no thread but its holder touches an object. The visits reach every slot outside the heap that holds
/// a reference, once each.
pub(crate) unsafe trait Roots {
    fn for_each_mutator(&self, visit: impl FnMut(&Mutator));

    fn for_each_root(&self, visit: impl FnMut(Slot));

    /// Replaces each reference that does not keep its object alive by what `moved_to` gives, which is null if the
    /// object is dead.
    fn sweep_weak_roots(&self, moved_to: impl FnMut(RawRef) -> RawRef);

    /// For a full collection: visits the permanent objects that keep running classes and code alive. Some are null.
    fn for_each_keeper(&self, visit: impl FnMut(RawRef));

    /// Drops the classes and the code that a full collection has found dead. Returns unmarked permanent objects that
    /// must stay all the same; they refer only to one another, and to marked objects.
    ///
    /// # Safety
    /// Marking is over, and nothing has moved or been swept. `is_live` tells what was marked.
    unsafe fn forget_dead(&self, is_live: &impl Fn(RawRef) -> bool) -> Vec<RawRef>;

    fn reference_fields(&self) -> ReferenceFields;

    /// How many the process may use.
    fn processors(&self) -> usize;

    /// Called on each new thread of the collector's.
    fn helper_started();

    /// For the report of a corrupt heap.
    fn class_name(&self, object: Obj<'_>) -> String;

    /// Called after each collection, before anything is allocated.
    fn collected(&self, outcome: &Outcome);
}

/// What a collection has done.
pub(crate) struct Outcome {
    pub(crate) ran_minor: bool,
    pub(crate) ran_full: bool,
    /// Whether it ran on several threads.
    pub(crate) was_parallel: bool,
    pub(crate) length: Duration,
    pub(crate) before: Usage,
    pub(crate) after: Usage,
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
    /// Of the permanent space, which the others leave out.
    pub(crate) permanent: usize,
}

impl Heap {
    /// Reserves all of low memory. It fails if that has been done before.
    pub(crate) fn new(options: &Options, host: &Host) -> anyhow::Result<Heap> {
        let extent = Extent::new(options.heap.lowest_address as usize, size::max_heap(options, host)?);
        memory::reserve(extent.start..extent.end())?;
        let spaces = Spaces::new(extent);
        spaces.advise();
        Ok(Heap {
            is_wide: spaces.is_wide().into(),
            crew: Crew::new(options.collector_threads),
            spaces: Lock::new(spaces),
            permanent: Permanent::new(),
            root_cells: RootCells::default(),
            weak_cells: WeakCells::default(),
            pending: PendingReferences::default(),
            stress: options.gc_stress,
            allocations: AtomicU32::new(1),
        })
    }

    /// Whether objects may lie above 4 GiB, where a reference is not an address. Only a collection makes that so, and it
    /// stays so.
    pub(crate) fn is_wide(&self) -> bool {
        self.is_wide.load(Relaxed)
    }

    pub(crate) fn usage(&self) -> Usage {
        self.usage_of(&self.spaces.lock())
    }

    fn usage_of(&self, spaces: &Spaces) -> Usage {
        Usage { permanent: self.permanent.used(), ..spaces.usage() }
    }

    /// # Safety
    /// No [`Obj`] is used afterwards that was made before.
    pub(crate) unsafe fn collect(&self, roots: &impl Roots, collection: Collection) {
        self.collect_locked(roots, &mut self.spaces.lock(), collection, 0);
    }

    /// `wanted` is the size of the object that is to be made next.
    fn collect_locked(&self, roots: &impl Roots, spaces: &mut Spaces, collection: Collection, wanted: usize) {
        let start = Instant::now();
        self.crew.stop_fetching();
        if self.stress.is_some() {
            verify::verify(self, roots, spaces);
        }
        let mut allocators = 0;
        roots.for_each_mutator(|mutator| {
            allocators += u32::from(mutator.buffer.is_in_use());
            mutator.buffer.discard();
        });
        let filled_eden = spaces.eden;
        let before = self.usage_of(spaces);

        let mut was_parallel = false;
        let ran_minor = collection == Collection::Minor && !spaces.expects_full();
        if ran_minor {
            let old_top = spaces.old.top;
            was_parallel |= minor::collect(self, roots, spaces);
            spaces.after_minor(start, old_top, filled_eden.used(), allocators);
        }
        let ran_full = !ran_minor || spaces.needs_full();
        if ran_full {
            was_parallel |= full::collect(self, roots, spaces, collection == Collection::LastResort);
            if collection == Collection::Requested {
                spaces.shrink_eden(spaces.old.used());
            }
            spaces.after_full(wanted);
            self.is_wide.store(spaces.is_wide(), Relaxed);
        }
        spaces.reset_eden();
        self.crew.fetch_pages(spaces.expect_growth());

        if self.stress.is_some() {
            // SAFETY: everything has been moved out of it.
            unsafe { filled_eden.poison() };
            verify::verify(self, roots, spaces);
        }
        roots.collected(&Outcome {
            ran_minor,
            ran_full,
            was_parallel,
            length: start.elapsed(),
            before,
            after: self.usage_of(spaces),
        });
    }

    /// Visits every slot outside the spaces: those of `roots`, and the head of the pending references.
    fn for_each_root(&self, roots: &impl Roots, mut visit: impl FnMut(Slot)) {
        roots.for_each_root(&mut visit);
        visit(self.pending.head());
    }

    fn sweep_weak_roots(&self, roots: &impl Roots, mut moved_to: impl FnMut(RawRef) -> RawRef) {
        self.weak_cells.sweep(&mut moved_to);
        roots.sweep_weak_roots(moved_to);
    }
}

#[inline(always)]
fn pointer_to<T>(address: usize) -> *mut T {
    std::ptr::with_exposed_provenance_mut(address)
}
