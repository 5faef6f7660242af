//! Critical sections, in which C code has the address of an array's elements.
//!
//! Such a thread is safe like any other in C, so only a collection waits for it. Meanwhile no other section opens, or
//! the collection could wait for ever. Sections are counted only by a running thread or in the stopped world.
#![forbid(unsafe_code)]

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::{Condvar, Mutex};

use crate::thread::Thread;
use crate::thread::safepoint::{self, World};

static COLLECTION_IS_DUE: AtomicBool = AtomicBool::new(false);
/// While one is due: how many threads it waits for.
static AWAITED: Mutex<usize> = Mutex::new(0);
static CHANGED: Condvar = Condvar::new();

/// Runs `collect` in the stopped world, once no thread is in a section. If the caller is in one, it does nothing.
pub(crate) fn stop_the_world_to_collect(thread: &mut Thread, mut collect: impl FnMut(&World)) {
    if is_inside(thread) {
        return;
    }
    while !safepoint::stop_the_world(thread, |world| collect_unless_held(world, &mut collect)) {
        thread.blocking(|| CHANGED.wait_while(&mut AWAITED.lock(), |awaited| *awaited > 0));
    }
}

fn collect_unless_held(world: &World, collect: impl FnOnce(&World)) -> bool {
    let holders = world.threads().filter(|thread| is_inside(thread)).count();
    if holders == 0 {
        collect(world);
    }
    let mut awaited = AWAITED.lock();
    *awaited = holders;
    COLLECTION_IS_DUE.store(holders > 0, Relaxed);
    CHANGED.notify_all();
    holders == 0
}

pub(crate) fn is_inside(thread: &Thread) -> bool {
    thread.jni.critical_depth > 0
}

/// No object moves until as many calls of [`exit`].
pub(super) fn enter(thread: &mut Thread) {
    while !is_inside(thread) && COLLECTION_IS_DUE.load(Relaxed) {
        thread.blocking(|| CHANGED.wait_while(&mut AWAITED.lock(), |_| COLLECTION_IS_DUE.load(Relaxed)));
    }
    thread.jni.critical_depth += 1;
}

pub(super) fn exit(thread: &mut Thread) {
    let Some(depth) = thread.jni.critical_depth.checked_sub(1) else { return };
    thread.jni.critical_depth = depth;
    if depth == 0 && COLLECTION_IS_DUE.load(Relaxed) {
        *AWAITED.lock() -= 1;
        CHANGED.notify_all();
    }
}
