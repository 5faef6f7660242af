//! Critical sections, in which C code has the address of an array's elements.
//!
//! Such a thread is safe like any other in C, so only a collection waits for it. Meanwhile no other section opens, or
//! the collection could wait for ever. Sections are counted only by a running thread or in the stopped world.
#![forbid(unsafe_code)]

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Condvar;

use crate::base::locks::{Lock, rank};
use crate::runtime::compiled::assumptions;
use crate::runtime::profiler::Activity;
use crate::runtime::thread::Thread;
use crate::runtime::thread::safepoint::{self, World};
use crate::runtime::vm;

#[derive(Default)]
pub(super) struct CriticalSections {
    collection_is_due: AtomicBool,
    /// While one is due: how many threads it waits for.
    awaited: Lock<rank::Leaf, usize>,
    changed: Condvar,
}

fn sections() -> &'static CriticalSections {
    &vm().collections.critical
}

/// Runs `collect` in the stopped world, once no thread is in a section. If the caller is in one, it does nothing.
pub(in crate::runtime) fn stop_the_world_to_collect<'s, T>(
    thread: &mut Thread<'s>,
    collect: impl Fn(&World, &Thread<'s>) -> T,
) -> Option<T> {
    let CriticalSections { collection_is_due, awaited, changed } = sections();
    if is_inside(thread) {
        return None;
    }
    loop {
        let attempt = |world: &World, own: &Thread<'s>| {
            let holders = world.threads().filter(|thread| is_inside(thread)).count();
            let result = (holders == 0).then(|| collect(world, own));
            assumptions::give_up_narrow_code(world);
            let mut awaited = awaited.lock();
            *awaited = holders;
            collection_is_due.store(holders > 0, Relaxed);
            changed.notify_all();
            result
        };
        let result = thread.doing(Activity::Collector, |thread| safepoint::stop_the_world_as(thread, attempt));
        if result.is_some() {
            return result;
        }
        thread.blocking(|| awaited.lock().wait_while(changed, |awaited| *awaited > 0));
    }
}

pub(crate) fn is_inside(thread: &Thread) -> bool {
    thread.jni.critical_depth > 0
}

/// No object moves until as many calls of [`exit`].
pub(crate) fn enter(thread: &mut Thread) {
    let CriticalSections { collection_is_due, awaited, changed } = sections();
    while !is_inside(thread) && collection_is_due.load(Relaxed) {
        thread.blocking(|| awaited.lock().wait_while(changed, |_| collection_is_due.load(Relaxed)));
    }
    thread.jni.critical_depth += 1;
}

pub(crate) fn exit(thread: &mut Thread) {
    let CriticalSections { collection_is_due, awaited, changed } = sections();
    let Some(depth) = thread.jni.critical_depth.checked_sub(1) else { return };
    thread.jni.critical_depth = depth;
    if depth == 0 && collection_is_due.load(Relaxed) {
        *awaited.lock() -= 1;
        changed.notify_all();
    }
}
