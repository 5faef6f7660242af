//! Which code depends on which facts about the loaded classes, and what happens when one stops being true.
#![forbid(unsafe_code)]

use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::installed::Installed;
use super::{Assumption, broker};
use crate::stats::{self, Count};
use crate::thread::{Thread, safepoint};

static DEPENDENTS: LazyLock<Mutex<FxHashMap<Assumption, Vec<&Installed>>>> = LazyLock::new(Mutex::default);
/// Code stays here until the world has been stopped for it, so that any thread that defines a class meanwhile waits.
static BROKEN: Mutex<Vec<&Installed>> = Mutex::new(Vec::new());

impl Assumption {
    pub(super) fn holds(self) -> bool {
        match self {
            Assumption::LeafClass(class) => class.is_leaf(),
            Assumption::NotOverridden(method) => !method.is_overridden(),
            Assumption::OnlyImplementor { interface, class } => interface.only_implementor() == Some(class),
        }
    }
}

/// The caller holds [`crate::class::HIERARCHY`].
pub(super) fn register(installed: &'static Installed) {
    let mut dependents = DEPENDENTS.lock();
    installed.code.assumptions.iter().for_each(|assumption| dependents.entry(*assumption).or_default().push(installed));
}

/// The caller holds [`crate::class::HIERARCHY`], and calls [`invalidate_broken`] once it has let go.
pub(crate) fn break_one(assumption: Assumption) {
    BROKEN.lock().extend(DEPENDENTS.lock().remove(&assumption).into_iter().flatten());
}

pub(crate) fn invalidate_broken(thread: &mut Thread) {
    if BROKEN.lock().is_empty() {
        return;
    }
    safepoint::stop_the_world(thread, |world| {
        let broken = std::mem::take(&mut *BROKEN.lock());
        for installed in broken.into_iter().filter(|installed| !installed.is_invalidated.swap(true, Relaxed)) {
            broker::retire(installed, None);
            stats::add(Count::Invalidations, 1);
        }
        world.threads().for_each(Thread::redirect_invalidated_frames);
    });
}
