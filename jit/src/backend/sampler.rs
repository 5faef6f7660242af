//! A profiler that needs no hardware counter: a timer of processor time interrupts whichever thread is running, and the
//! handler notes the address.

use std::ffi::{c_int, c_void};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{io, mem, ptr};

/// The kernel rounds this up to its tick.
const PERIOD: libc::timeval = libc::timeval { tv_sec: 0, tv_usec: 1000 };
/// Later samples are dropped.
const CAPACITY: usize = 1 << 18;

static ADDRESSES: [AtomicUsize; CAPACITY] = [const { AtomicUsize::new(0) }; CAPACITY];
static COUNT: AtomicUsize = AtomicUsize::new(0);

pub(crate) fn start() -> io::Result<()> {
    // SAFETY: all zeros is a valid `sigaction`.
    let mut action: libc::sigaction = unsafe { mem::zeroed() };
    action.sa_sigaction = take_sample as unsafe extern "C" fn(_, _, _) as usize;
    action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
    // SAFETY: the handler has the signature that `SA_SIGINFO` calls for, and touches only atomics.
    succeeded(unsafe { libc::sigaction(libc::SIGPROF, &action, ptr::null_mut()) })?;

    let timer = libc::itimerval { it_interval: PERIOD, it_value: PERIOD };
    // SAFETY: the call only reads `timer`, and its signal now has a handler.
    succeeded(unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, ptr::null_mut()) })
}

fn succeeded(status: c_int) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

pub(crate) fn count() -> usize {
    COUNT.load(Relaxed).min(CAPACITY)
}

/// In the order they were taken.
pub(crate) fn addresses() -> Vec<usize> {
    ADDRESSES[..count()].iter().map(|address| address.load(Relaxed)).collect()
}

/// # Safety
/// `context` is what the kernel passes to an `SA_SIGINFO` handler.
unsafe extern "C" fn take_sample(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    let index = COUNT.fetch_add(1, Relaxed);
    if let Some(slot) = ADDRESSES.get(index) {
        // SAFETY: by the contract it points to a `ucontext_t`, which lives until the handler returns.
        let registers = unsafe { &(*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs };
        slot.store(registers[libc::REG_RIP as usize] as usize, Relaxed);
    }
}
