//! Keeping the signals of faults unblocked on every Java thread.
//!
//! Compiled code checks for null by faulting, and Linux kills a process whose thread faults with the signal blocked. A
//! mask is inherited from the parent process, and C code can change it. So the executable defines the C library's two
//! functions for that, which costs a native call nothing.

use std::ffi::c_int;
use std::{io, ptr};

use libc::{SIG_BLOCK, SIG_UNBLOCK, SIGBUS, SIGFPE, SIGHUP, SIGILL, SIGINT, SIGQUIT, SIGSEGV, SIGTERM};

use super::Thread;
use crate::base::options::Options;

/// A set of signals as the kernel has it, which is also how a `sigset_t` starts.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(super) struct Signals(u64);

const FAULTS: Signals = Signals::of(&[SIGSEGV, SIGBUS, SIGILL, SIGFPE]);
/// The C library cancels threads and changes their credentials with these, and lets nobody block them.
const RESERVED: Signals = Signals::of(&[32, 33]);

impl Signals {
    const fn of(mut signals: &[c_int]) -> Signals {
        let mut bits = 0;
        while let [signal, rest @ ..] = signals {
            bits |= 1 << (*signal - 1);
            signals = rest;
        }
        Signals(bits)
    }

    fn without(self, others: Signals) -> Signals {
        Signals(self.0 & !others.0)
    }

    /// Blocks them on the calling thread.
    pub(super) fn block(self) {
        change_mask(SIG_BLOCK, Some(self)).expect("the arguments are valid");
    }

    /// Unblocks them on the calling thread, and gives those that were blocked.
    fn unblock(self) -> Signals {
        let before = change_mask(SIG_UNBLOCK, Some(self)).expect("the arguments are valid");
        Signals(before.0 & self.0)
    }
}

/// For the process's first thread, from which the others inherit their masks.
pub(crate) fn unblock_inherited(options: &Options) {
    // With this one the JDK wakes a thread whose channel another has closed.
    let wake_up = libc::SIGRTMAX() - 2;
    FAULTS.unblock();
    Signals::of(&[wake_up]).unblock();
    if !options.reduce_signals {
        Signals::of(&[SIGHUP, SIGINT, SIGTERM, SIGQUIT]).unblock();
    }
}

/// For a thread that C attaches. Gives those that were blocked.
pub(super) fn unblock_faults() -> Signals {
    FAULTS.unblock()
}

/// Gives the mask as it was.
fn change_mask(how: c_int, signals: Option<Signals>) -> io::Result<Signals> {
    let new = signals.as_ref().map_or(ptr::null(), ptr::from_ref);
    let mut old = Signals::default();
    // SAFETY: both sets have the size given.
    match unsafe { libc::syscall(libc::SYS_rt_sigprocmask, how, new, &raw mut old, size_of::<Signals>()) } {
        0 => Ok(old),
        _ => Err(io::Error::last_os_error()),
    }
}

/// # Safety
/// Each pointer is null or leads to a `sigset_t`.
#[unsafe(no_mangle)]
unsafe extern "C" fn pthread_sigmask(how: c_int, new: *const Signals, old: *mut Signals) -> c_int {
    // SAFETY: by the contract.
    let mut signals = unsafe { new.as_ref() }.map(|signals| signals.without(RESERVED));
    if how != SIG_UNBLOCK && !Thread::current().is_null() {
        signals = signals.map(|signals| signals.without(FAULTS));
    }
    match change_mask(how, signals) {
        Ok(before) if !old.is_null() => {
            // SAFETY: by the contract.
            unsafe { old.write(before) };
            0
        }
        Ok(_) => 0,
        Err(error) => error.raw_os_error().unwrap_or(libc::EINVAL),
    }
}

/// # Safety
/// As for [`pthread_sigmask`].
#[unsafe(no_mangle)]
unsafe extern "C" fn sigprocmask(how: c_int, new: *const Signals, old: *mut Signals) -> c_int {
    // SAFETY: by the contract. A failure has set `errno`.
    if unsafe { pthread_sigmask(how, new, old) } == 0 { 0 } else { -1 }
}
