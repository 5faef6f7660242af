//! Freeing compiled code, in a full collection.
//!
//! Code stays if its token is marked, as it is while the code has a frame. Otherwise it goes if it is retired, or if
//! anything that it embeds is dead. A thread that is about to enter some code reaches no safepoint on the way.

use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use super::Installed;
use crate::base::stats::Count;
use crate::layout::{Obj, RawRef};
use crate::runtime::thread::safepoint::World;
use crate::runtime::vm;

/// Returns the unmarked arrays in which the remaining code has its cells.
///
/// # Safety
/// As for `Roots::forget_dead`.
pub(in crate::runtime) unsafe fn free_unused(_: &World, is_live: &impl Fn(RawRef) -> bool) -> Vec<RawRef> {
    let cache = &vm().code;
    let mut spared = Vec::new();
    let mut unused: Vec<&Installed> = Vec::new();
    for installed in cache.all() {
        let cells = &installed.cells;
        if is_live(cells.token()) {
            continue;
        }
        // SAFETY: the cells are spared as long as the code stays, and nothing has moved yet.
        let (arrays, mut contents) = unsafe { (cells.arrays(), cells.contents()) };
        let is_wanted = !installed.is_retired() || installed.is_kept_for_report.load(Relaxed);
        if is_wanted && contents.all(|object| is_live(object.raw())) {
            spared.extend(arrays.map(Obj::raw));
        } else {
            installed.is_doomed.store(true, Relaxed);
            unused.push(installed);
        }
    }
    if unused.is_empty() {
        return spared;
    }

    vm().engine.discard(&unused);
    cache.dependents.lock().forget_doomed();
    cache.remove(&unused);
    vm().counts.add(Count::CodeFreed, unused.len() as u64);
    for installed in unused {
        // SAFETY: the cache made it from a box, and neither a frame nor a table names it any more.
        drop(unsafe { Box::from_raw(ptr::from_ref(installed).cast_mut()) });
    }
    spared
}

impl Installed {
    /// An object that never moves. While it is reachable the code is not freed, and all that it embeds or has inlined
    /// stays alive.
    #[inline]
    pub(crate) fn token(&self) -> Obj<'_> {
        // SAFETY: the token lasts as long as the code.
        unsafe { Obj::new_unchecked(self.cells.token()) }
    }
}
