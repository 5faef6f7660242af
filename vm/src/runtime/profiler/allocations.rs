//! Where objects are made. Bytes are picked at random from all that a thread allocates, and the object that holds one
//! is noted. The thread's buffer is made to end at the next such byte, so the fast path stays as it is.
#![forbid(unsafe_code)]

use rustc_hash::FxHashMap;

use super::PROFILER;
use crate::base::locks::{Lock, rank};
use crate::heap::Handle;
use crate::runtime::class::{Class, Hints};
use crate::runtime::compiled::Scope;
use crate::runtime::thread::Thread;

/// The bytes between two samples, on average.
const MEAN_GAP: usize = 256 * 1024;
/// How many frames are searched for the program's own code.
const MOST_FRAMES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AllocationSite {
    pub class: &'static Class,
    pub place: Scope,
    /// If that is in the JDK, the nearest call that is not.
    pub caller: Option<Scope>,
}

pub struct Allocation {
    pub site: AllocationSite,
    /// An estimate.
    pub bytes: u64,
}

#[derive(Default)]
pub(super) struct Allocations(Lock<rank::Leaf, FxHashMap<AllocationSite, u64>>);

impl Allocations {
    pub(super) fn take(&self) -> Vec<Allocation> {
        self.0.lock().drain().map(|(site, bytes)| Allocation { site, bytes }).collect()
    }
}

/// With an exponential distribution, every byte is as likely as any other, even a new thread's first.
pub(super) fn next_gap() -> usize {
    (-(1.0 - fastrand::f64()).ln() * MEAN_GAP as f64) as usize
}

impl Thread<'_> {
    /// The slow path has just made `object`.
    pub(in crate::runtime) fn sample_allocation(&mut self, object: Handle) {
        let Some(profiler) = PROFILER.get() else { return };
        let allocated = self.buffer.allocated();
        let mut bytes = 0;
        while self.sampling.next_allocation < allocated {
            self.sampling.next_allocation += next_gap();
            bytes += MEAN_GAP as u64;
        }
        self.buffer.shorten_to(self.sampling.next_allocation - allocated);
        if bytes > 0
            && let Some(site) = self.allocation_site(object.get(self).class())
        {
            *profiler.allocations.0.lock().entry(site).or_default() += bytes;
        }
    }

    fn allocation_site(&self, class: &'static Class) -> Option<AllocationSite> {
        let shown = self.frames().take(MOST_FRAMES).filter(|frame| !frame.method.hints().contains(Hints::HIDDEN));
        let mut scopes = shown.filter_map(|frame| Some(Scope { method: frame.method, pc: frame.pc? }));
        let place = scopes.next()?;
        let is_own = |scope: &Scope| !scope.method.class().is_boot();
        let caller = if is_own(&place) { None } else { scopes.find(is_own) };
        Some(AllocationSite { class, place, caller })
    }
}
