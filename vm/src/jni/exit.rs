//! Ending the process as C libraries expect: their exit handlers and destructors run, and no Java code does.
//!
//! A handler may still call JNI, or wait for a thread that detaches. Neither may wait for the stopped world.

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::SeqCst;

use super::abi::Registers;
use super::table::{self, addresses};
use crate::thread::os;
use crate::thread::safepoint::World;

/// The system's id for the thread that runs the handlers, or 0.
static EXITING_THREAD: AtomicI32 = AtomicI32::new(0);

pub(crate) fn end_process(world: &World, status: i32) -> ! {
    EXITING_THREAD.store(os::current_id(), SeqCst);
    let functions = addresses![after_exit].repeat(table::LENGTH).leak();
    world.threads().for_each(|thread| thread.env.replace_functions(functions));
    // SAFETY: only one thread can have stopped the world, so only one gets here.
    unsafe { libc::exit(status) }
}

pub(super) fn has_begun() -> bool {
    EXITING_THREAD.load(SeqCst) != 0
}

pub(super) fn is_exiting_thread() -> bool {
    has_begun() && EXITING_THREAD.load(SeqCst) == os::current_id()
}

/// Stands for every JNI function. For a handler it does nothing, and any other thread stays in it.
extern "C" fn after_exit() -> Registers {
    while !is_exiting_thread() {
        // SAFETY: it only waits.
        unsafe { libc::pause() };
    }
    Registers::default()
}
