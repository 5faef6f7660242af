//! Call sites whose targets compiled code takes as constants.

use std::hash::{Hash, Hasher};
use std::ptr;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, fence};

use super::{Assumption, assumptions};
use crate::heap::Handle;
use crate::layout::{Obj, address_of};
use crate::runtime::jdk::known_invoke::{CALL_SITE_TARGET, CALL_SITE_WATCH};
use crate::runtime::thread::Thread;
use crate::runtime::vm;

/// A site that has changed so often under compiled code is loaded from then on.
const MAX_CHANGES: u32 = 8;

/// Counts the changes of one call site's target, from when a compiler first looked at it.
#[derive(Clone, Copy)]
pub struct CallSiteWatch(&'static AtomicU32);

impl CallSiteWatch {
    fn of(site: Obj<'_>) -> Option<CallSiteWatch> {
        // SAFETY: the field holds 0, or the address of a counter that is never freed.
        unsafe { ptr::with_exposed_provenance::<AtomicU32>(CALL_SITE_WATCH.get(site) as usize).as_ref() }
            .map(CallSiteWatch)
    }

    pub(super) fn changes(self) -> u32 {
        self.0.load(SeqCst)
    }

    /// The site's target, and what code that embeds it must assume. Only the compiler's thread asks.
    pub(crate) fn target(site: Obj<'_>) -> Option<(Obj<'_>, Assumption)> {
        let watch = CallSiteWatch::of(site).unwrap_or_else(|| {
            let counter: &AtomicU32 = vm().metadata.leak(AtomicU32::new(0));
            CALL_SITE_WATCH.set(site, address_of(counter));
            CallSiteWatch(counter)
        });
        // Either this sees a new target, or the thread that sets it sees the watch.
        fence(SeqCst);
        let changes = Some(watch.changes()).filter(|&changes| changes < MAX_CHANGES)?;
        Some((CALL_SITE_TARGET.get(site)?, Assumption::CallSiteTarget { site: watch, changes }))
    }

    /// Returns once no code can go on with the old target.
    pub(crate) fn set_target(thread: &mut Thread, site: Handle, target: Option<Handle>) {
        CALL_SITE_TARGET.set(site.get(thread), target.map(|target| target.get(thread)));
        fence(SeqCst);
        let Some(watch) = CallSiteWatch::of(site.get(thread)) else { return };
        if watch.changes() <= MAX_CHANGES {
            let hierarchy = vm().classes.hierarchy.lock();
            let changes = watch.0.fetch_add(1, SeqCst);
            assumptions::break_one(&hierarchy, Assumption::CallSiteTarget { site: watch, changes });
            drop(hierarchy);
            assumptions::invalidate_broken(thread);
        }
    }
}

impl PartialEq for CallSiteWatch {
    fn eq(&self, other: &CallSiteWatch) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl Eq for CallSiteWatch {}

impl Hash for CallSiteWatch {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self.0, state);
    }
}
