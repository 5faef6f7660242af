//! When classes and code bring on a full collection, and what happens if there is no room for more classes.
#![forbid(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use crate::heap::Collection;
use crate::layout::memory::{METADATA_SIZE, MIB};
use crate::runtime::thread::Thread;
use crate::runtime::{Result, collection, jdk, vm};

/// The least that may pile up between two collections.
const SMALLEST_ALLOWANCE: usize = 16 * MIB;
/// The end of each space is kept for the classes that are loaded already, whose methods need more as they first run.
const RESERVE: usize = 16 * MIB;
/// The end of that is kept for what cannot throw, such as making an array's class.
const LAST_RESERVE: usize = 4 * MIB;

pub(in crate::runtime) struct Budget {
    /// A collection is due once [`reclaimable`] has grown past this.
    limit: AtomicUsize,
    /// Counted only under stress.
    events: AtomicU32,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget { limit: SMALLEST_ALLOWANCE.into(), events: 1.into() }
    }
}

impl Budget {
    /// The allowance grows with all that a full collection must look at, so each class pays a fixed share of one.
    pub(super) fn renew(&self, live_heap: usize) {
        let surviving = reclaimable();
        let allowance = (surviving + vm().metadata.used() + live_heap) / 2;
        self.limit.store(surviving + allowance.max(SMALLEST_ALLOWANCE), Relaxed);
    }
}

/// The bytes that a collection might free. A program with only the JDK's loaders has few, however large it is.
fn reclaimable() -> usize {
    vm().metadata.mortal() + vm().code.retired_weight()
}

pub(crate) fn collect_if_due(thread: &mut Thread) {
    let limit = &vm().unloading.limit;
    let passed = limit.load(Relaxed);
    // Of the threads that find it due, one collects. The others go on until that one stops them.
    if reclaimable() > passed && limit.compare_exchange(passed, passed + MIB, Relaxed, Relaxed).is_ok() {
        collection::collect(thread, Collection::Full);
    }
}

/// Counts a class or a compilation, and says whether `-Xunloadstress` asks for a collection first.
pub(crate) fn is_stress_due() -> bool {
    let Some(period) = vm().options.unload_stress else { return false };
    vm().unloading.events.fetch_add(1, Relaxed).is_multiple_of(period)
}

/// Comes before a class is defined whose records take about `size` bytes. The JDK's image has only so many classes, and
/// the program may need one to report the error, so `-XX:MaxMetaspaceSize` refuses none of those.
pub(crate) fn make_room_for_class(thread: &mut Thread, size: usize, is_from_image: bool) -> Result<()> {
    if !jdk::can_throw() {
        return Ok(());
    }
    if is_from_image {
        return make_room(thread, || fits(size, LAST_RESERVE));
    }
    if is_stress_due() {
        collection::collect(thread, Collection::Full);
    }
    collect_if_due(thread);
    let limit = vm().options.max_metadata.unwrap_or(usize::MAX);
    make_room(thread, || fits(size, RESERVE) && vm().metadata.used() + size <= limit)
}

/// Comes before an instruction is linked.
#[inline]
pub(crate) fn make_room_to_link(thread: &mut Thread) -> Result<()> {
    make_room(thread, || vm().metadata.used() + LAST_RESERVE <= METADATA_SIZE)
}

fn fits(size: usize, reserve: usize) -> bool {
    vm().metadata.used() + size + reserve <= METADATA_SIZE && vm().heap.permanent.room() >= reserve
}

/// Collects ever harder, until there is room. The JDK's caches hold many classes through soft references.
#[inline]
fn make_room(thread: &mut Thread, has_room: impl Fn() -> bool) -> Result<()> {
    for kind in [Collection::Full, Collection::LastResort] {
        if has_room() {
            return Ok(());
        }
        collection::collect(thread, kind);
    }
    if has_room() { Ok(()) } else { Err(thread.throw_out_of_metadata()) }
}
