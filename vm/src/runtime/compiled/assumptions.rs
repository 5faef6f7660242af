//! Which code depends on which facts about the loaded classes and call sites, and what happens when one stops being true.
#![forbid(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use super::embedded::NoCollection;
use super::{Assumption, CompiledCode, Installed, Request};
use crate::base::stats::Count;
use crate::runtime::class::HierarchyGuard;
use crate::runtime::thread::Thread;
use crate::runtime::thread::safepoint::{self, World};
use crate::runtime::vm;

#[derive(Default)]
pub(super) struct Dependents {
    by_assumption: FxHashMap<Assumption, Vec<&'static Installed>>,
    /// Code stays here until the world has been stopped for it, so that any thread that defines a class meanwhile waits.
    broken: Vec<&'static Installed>,
}

impl Dependents {
    pub(super) fn forget_doomed(&mut self) {
        self.by_assumption.retain(|_, dependents| {
            dependents.retain(|code| !code.is_doomed());
            !dependents.is_empty()
        });
        self.broken.retain(|code| !code.is_doomed());
    }
}

impl Assumption {
    fn holds(self) -> bool {
        match self {
            Assumption::LeafClass(class) => class.is_leaf(),
            Assumption::NotOverridden(method) => !method.is_overridden(),
            Assumption::OnlyImplementor { interface, class } => interface.only_implementor() == Some(class),
            Assumption::CallSiteTarget { site, changes } => site.changes() == changes,
        }
    }
}

impl CompiledCode {
    /// Not so if something that happened during its compilation has proved it wrong.
    pub(crate) fn is_still_right(&self, _: &HierarchyGuard) -> bool {
        let is_too_narrow = !self.has_wide_references && vm().heap.is_wide();
        !is_too_narrow && self.assumptions.iter().all(|assumption| assumption.holds())
    }
}

/// Adds code that is still right to the cache, which ends its compilation.
pub(crate) fn install(
    _: &HierarchyGuard,
    still: NoCollection,
    request: Request,
    code: CompiledCode,
) -> &'static Installed {
    let installed = vm().code.add(still, request, code);
    let mut dependents = vm().code.dependents.lock();
    for assumption in &installed.code.assumptions {
        dependents.by_assumption.entry(*assumption).or_default().push(installed);
    }
    installed
}

/// The caller calls [`invalidate_broken`] once it has let go of the hierarchy.
pub(crate) fn break_one(_: &HierarchyGuard, assumption: Assumption) {
    let mut dependents = vm().code.dependents.lock();
    let wrong = dependents.by_assumption.remove(&assumption).unwrap_or_default();
    dependents.broken.extend(wrong);
}

pub(crate) fn invalidate_broken(thread: &mut Thread) {
    if vm().code.dependents.lock().broken.is_empty() {
        return;
    }
    safepoint::stop_the_world(thread, |world| {
        let broken = std::mem::take(&mut vm().code.dependents.lock().broken);
        invalidate(world, broken);
    });
}

/// After a collection. If the heap has just widened, all code that takes a reference for an address is wrong.
pub(in crate::runtime) fn give_up_narrow_code(world: &World) {
    if !vm().heap.is_wide() || vm().code.is_wide.swap(true, Relaxed) {
        return;
    }
    let mut narrow = vm().code.all();
    narrow.retain(|installed| !installed.code.has_wide_references);
    invalidate(world, narrow);
}

fn invalidate(world: &World, wrong: Vec<&'static Installed>) {
    for installed in wrong {
        let was_invalidated = installed.is_invalidated.swap(true, Relaxed);
        if !was_invalidated {
            vm().engine.retire(installed);
            vm().counts.add(Count::Invalidations, 1);
        }
    }
    world.threads().for_each(Thread::redirect_invalidated_frames);
}

impl Thread<'_> {
    /// Has this thread's frames of some retired code go on in the interpreter, from its next poll on.
    pub(crate) fn abandon(&self, code: &Installed) {
        code.is_invalidated.store(true, Relaxed);
        self.has_abandoned_code.set(true);
        self.limit.store(usize::MAX, Relaxed);
    }

    /// For a poll of compiled code.
    pub(crate) fn leave_abandoned_code(&self) {
        if self.has_abandoned_code.take() {
            self.redirect_invalidated_frames();
        }
    }
}
