//! The heap: a copying nursery, a mark-compact old generation and a permanent space, collected precisely while
//! every thread is stopped.
//!
//! It knows a thread only as a [`Mutator`], and learns all else from [`Roots`].

mod allocate;
mod full;
mod handle;
mod minor;
mod permanent;
mod reachable;
mod references;
mod root_cells;
mod side_table;
mod size;
mod spaces;
mod value;
mod verify;
mod weak;

use std::sync::atomic::AtomicU32;
use std::time::{Duration, Instant};

use self::permanent::Permanent;
use self::references::PendingReferences;
use self::root_cells::RootCells;
use self::spaces::Spaces;
use self::weak::WeakCells;
use crate::base::locks::{Lock, rank};
use crate::base::machine::Host;
use crate::base::options::Options;
use crate::layout::{Obj, RawRef, Slot, memory};

pub(crate) use allocate::{Buffer, NewObject};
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

    fn reference_fields(&self) -> ReferenceFields;

    /// For the report of a corrupt heap.
    fn class_name(&self, object: Obj<'_>) -> String;

    /// Called after each collection, before anything is allocated.
    fn collected(&self, outcome: &Outcome);
}

/// What a collection has done.
pub(crate) struct Outcome {
    pub(crate) ran_minor: bool,
    pub(crate) ran_full: bool,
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
        let spaces = Spaces::new(size::max_heap(options, host)?);
        memory::reserve(spaces.end() as usize)?;
        spaces.advise();
        Ok(Heap {
            spaces: Lock::new(spaces),
            permanent: Permanent::new(),
            root_cells: RootCells::default(),
            weak_cells: WeakCells::default(),
            pending: PendingReferences::default(),
            stress: options.gc_stress,
            allocations: AtomicU32::new(1),
        })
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
        self.collect_locked(roots, &mut self.spaces.lock(), collection);
    }

    fn collect_locked(&self, roots: &impl Roots, spaces: &mut Spaces, collection: Collection) {
        let start = Instant::now();
        if self.stress.is_some() {
            verify::verify(self, roots, spaces);
        }
        roots.for_each_mutator(|mutator| mutator.buffer.discard());
        let filled_eden = spaces.eden;
        let before = self.usage_of(spaces);

        let ran_minor = collection == Collection::Minor && !spaces.expects_full();
        if ran_minor {
            let old_top = spaces.old.top;
            minor::collect(self, roots, spaces);
            spaces.after_minor(start, old_top);
        }
        let ran_full = !ran_minor || spaces.needs_full();
        if ran_full {
            let old_top = spaces.old.top;
            full::collect(self, roots, spaces, collection == Collection::LastResort);
            if collection == Collection::Requested {
                spaces.shrink_eden(spaces.old.used());
            }
            spaces.after_full(old_top);
        }
        spaces.reset_eden();

        if self.stress.is_some() {
            // SAFETY: everything has been moved out of it.
            unsafe { filled_eden.poison() };
            verify::verify(self, roots, spaces);
        }
        roots.collected(&Outcome {
            ran_minor,
            ran_full,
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
fn pointer_to<T>(address: u32) -> *mut T {
    std::ptr::with_exposed_provenance_mut(address as usize)
}
