//! Call sites whose targets compiled code takes as constants.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, fence};

use crease_classfile::BasicType;

use super::{Assumption, assumptions};
use crate::heap::{Handle, NewObject};
use crate::layout::object::DATA_OFFSET;
use crate::layout::{Obj, RawRef};
use crate::runtime::class::Class;
use crate::runtime::jdk::known_invoke::{CALL_SITE_TARGET, CALL_SITE_WATCH};
use crate::runtime::thread::Thread;
use crate::runtime::vm;

/// A site that has changed so often under compiled code is loaded from then on.
const MAX_CHANGES: u32 = 8;

/// Counts the changes of one call site's target, from when a compiler first looked at it. The count is in a permanent
/// `int[]`, which the site keeps alive.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallSiteWatch(RawRef);

impl CallSiteWatch {
    fn of(site: Obj<'_>) -> Option<CallSiteWatch> {
        CALL_SITE_WATCH.get(site).map(|counter| CallSiteWatch(counter.raw()))
    }

    pub(super) fn counter(self) -> RawRef {
        self.0
    }

    fn count(&self) -> &AtomicU32 {
        // SAFETY: only a thread or a compilation that holds the site asks. The element is accessed only atomically.
        unsafe { AtomicU32::from_ptr(Obj::new_unchecked(self.0).pointer(DATA_OFFSET)) }
    }

    pub(super) fn changes(self) -> u32 {
        self.count().load(SeqCst)
    }

    /// The site's target, and what code that embeds it must assume. Only the compiler's thread asks.
    pub(crate) fn target(site: Obj<'_>) -> Option<(Obj<'_>, Assumption)> {
        let watch = CallSiteWatch::of(site).unwrap_or_else(|| {
            let new = NewObject::array(&Class::primitive_array(BasicType::Int).layout, 1);
            // SAFETY: nothing is collected while `site` exists.
            let counter = unsafe { vm().heap.permanent.allocate(new) };
            CALL_SITE_WATCH.set(site, Some(counter));
            CallSiteWatch(counter.raw())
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
            let changes = watch.count().fetch_add(1, SeqCst);
            assumptions::break_one(&hierarchy, Assumption::CallSiteTarget { site: watch, changes });
            drop(hierarchy);
            assumptions::invalidate_broken(thread);
        }
    }
}
