//! Null checks that cost nothing: compiled code just uses the reference, and a fault goes to the check's exit.

use std::mem::MaybeUninit;
use std::ptr;
use std::sync::OnceLock;

use super::installed;
use super::layout::UNMAPPED_BYTES;

static PREVIOUS: OnceLock<libc::sigaction> = OnceLock::new();

/// Comes before any compiled code runs.
pub(super) fn catch_null_accesses() {
    // SAFETY: an action of zeros is valid, and the handler has the signature that `SA_SIGINFO` asks for.
    PREVIOUS.get_or_init(|| unsafe {
        let (mut action, mut previous): (libc::sigaction, _) = (std::mem::zeroed(), MaybeUninit::zeroed());
        action.sa_sigaction = handle as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGSEGV, &action, previous.as_mut_ptr());
        previous.assume_init()
    });
}

unsafe extern "C" fn handle(signal: i32, info: *mut libc::siginfo_t, context: *mut libc::ucontext_t) {
    // SAFETY: the kernel passes both records. A thread in compiled code holds no lock that the search takes.
    unsafe {
        let pc = &mut (*context).uc_mcontext.gregs[libc::REG_RIP as usize];
        let is_null = (*info).si_addr().addr() < UNMAPPED_BYTES as usize;
        match is_null.then(|| installed::exit_for_fault(*pc as usize)).flatten() {
            Some(exit) => *pc = exit as i64,
            // The instruction faults again, for whoever handled that before.
            None => _ = libc::sigaction(signal, PREVIOUS.wait(), ptr::null_mut()),
        }
    }
}
