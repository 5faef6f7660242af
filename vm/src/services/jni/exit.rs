//! Ending the process as C libraries expect: their exit handlers and destructors run, and no Java code does.
//!
//! A handler may still call JNI, or wait for a thread that detaches. Neither may wait for the stopped world.

use std::sync::atomic::Ordering::{Release, SeqCst};

use super::abi::Registers;
use super::table;
use crate::runtime::thread::os;
use crate::runtime::thread::safepoint::World;
use crate::services::services;

pub(crate) fn end_process(world: &World, status: i32) -> ! {
    services().exiting_thread.store(os::current_id(), SeqCst);
    let functions = vec![after_exit as *const (); table::LENGTH].leak();
    world.threads().for_each(|thread| thread.env.functions.store(functions.as_mut_ptr().cast(), Release));
    // SAFETY: only one thread can have stopped the world, so only one gets here.
    unsafe { libc::exit(status) }
}

pub(super) fn has_begun() -> bool {
    services().exiting_thread.load(SeqCst) != 0
}

pub(super) fn is_exiting_thread() -> bool {
    has_begun() && services().exiting_thread.load(SeqCst) == os::current_id()
}

/// Stands for every JNI function. For a handler it does nothing, and any other thread stays in it.
extern "C" fn after_exit() -> Registers {
    while !is_exiting_thread() {
        // SAFETY: it only waits.
        unsafe { libc::pause() };
    }
    Registers::default()
}
