//! Touching a mapped file past its end raises SIGBUS, which must become an `InternalError`.
//!
//! The VM's own accesses run under [`guarded`], which the signal handler abandons. In compiled code the handler skips
//! the instruction, and has the method leave for the interpreter. Either way it marks the thread, which throws at its
//! next call of a native, or return from compiled code. So, as on HotSpot, compiled code may throw a little late.

use std::arch::naked_asm;
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

use super::{PENDING_INVALIDATED, Thread, short_access};
use crate::runtime::{Error, Result, vm};

thread_local! {
    /// The stack pointer of the [`call_guarded`] that is under way, or 0.
    static GUARD: Cell<usize> = const { Cell::new(0) };
}

/// Runs an access to memory that may be a mapped file's. It gives `None`, and the thread is marked, if that faults.
/// Being `Copy`, `access` has nothing to drop then.
#[inline]
pub(crate) fn guarded<T: Copy, F: Fn() -> T + Copy>(access: F) -> Option<T> {
    extern "C" fn run<T, F: Fn() -> T>(call: &mut (&F, Option<T>)) {
        call.1 = Some(call.0());
    }
    let mut call = (&access, None);
    // SAFETY: `run` takes just such a pair, and the guard is this thread's own.
    unsafe { call_guarded((&raw mut call).cast(), run::<T, F> as *const (), GUARD.with(Cell::as_ptr)) };
    call.1
}

unsafe extern "C" {
    static crease_leave_guarded: u8;
}

/// Calls `function(argument)`, with enough saved to return from anywhere inside it.
#[unsafe(naked)]
unsafe extern "C" fn call_guarded(argument: *mut (), function: *const (), guard: *mut usize) {
    naked_asm!(
        "push rbp",
        "push rbx",
        "push r12",
        "push r13",
        "push r14",
        "push r15",
        "push rdx",
        "mov [rdx], rsp",
        "call rsi",
        ".globl crease_leave_guarded",
        ".hidden crease_leave_guarded",
        "crease_leave_guarded:",
        "pop rdx",
        "mov qword ptr [rdx], 0",
        "pop r15",
        "pop r14",
        "pop r13",
        "pop r12",
        "pop rbx",
        "pop rbp",
        "ret",
    )
}

/// For the handler of SIGBUS. Changes `registers` so that the thread can go on, and says whether that was possible.
///
/// # Safety
/// They are the registers of the calling thread, at its fault.
pub(crate) unsafe fn recover(registers: &mut [libc::greg_t]) -> bool {
    // SAFETY: it is this thread's own, and only its cells and atomics are written.
    let Some(thread) = (unsafe { Thread::current().as_ref() }) else { return false };
    let pc = registers[libc::REG_RIP as usize] as usize;
    if GUARD.get() != 0 {
        registers[libc::REG_RSP as usize] = GUARD.get() as i64;
        registers[libc::REG_RIP as usize] = &raw const crease_leave_guarded as i64;
    } else if let Some(exit) = short_access::exit_from(pc) {
        registers[libc::REG_RIP as usize] = exit as i64;
    } else if let Some(installed) = vm().code.containing(pc) {
        let rest = installed.code.start + installed.code.size - pc;
        // SAFETY: installed code is readable, and this thread is running it.
        let code = unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(pc), rest) };
        registers[libc::REG_RIP as usize] += vm().engine.instruction_length(code) as i64;
    } else {
        return false;
    }
    thread.has_bus_error.set(true);
    thread.pending.set(thread.pending.get() | PENDING_INVALIDATED);
    thread.limit.store(usize::MAX, Relaxed);
    true
}

impl Thread<'_> {
    /// Throws if an access has faulted since this was last asked.
    #[inline]
    pub(crate) fn check_bus_error(&mut self) -> Result<()> {
        if !self.has_bus_error.get() {
            return Ok(());
        }
        self.has_bus_error.set(false);
        self.pending.set(self.pending.get() & !PENDING_INVALIDATED);
        Err(self.throw(Error::Internal, "a fault occurred in an unsafe memory access operation"))
    }
}
