//! Timers of one thread's processor time, and the handler of their signal.

use std::ffi::{c_int, c_void};
use std::{io, mem, ptr};

use super::recording::{Activity, Sample};
use super::{PROFILER, stack};
use crate::runtime::thread::{Thread, os};

/// The first sample is due at once, so that a thread which lives for less than a tick has its fair chance of one.
const AT_ONCE: libc::timespec = libc::timespec { tv_sec: 0, tv_nsec: 1 };

/// Whose timer it is. The signal carries this.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    Java = 1,
    Compiler,
    Collector,
}

pub(crate) struct Timer(libc::timer_t);

impl Timer {
    /// For the calling thread.
    pub(super) fn start(owner: Owner) -> io::Result<Timer> {
        // SAFETY: zeros are a valid event and a valid set, and each call writes only to what it is given.
        unsafe {
            let mut signals: libc::sigset_t = mem::zeroed();
            libc::sigaddset(&raw mut signals, libc::SIGPROF);
            libc::pthread_sigmask(libc::SIG_UNBLOCK, &raw const signals, ptr::null_mut());

            let mut event: libc::sigevent = mem::zeroed();
            event.sigev_notify = libc::SIGEV_THREAD_ID;
            event.sigev_notify_thread_id = os::current_id();
            event.sigev_signo = libc::SIGPROF;
            event.sigev_value.sival_ptr = ptr::without_provenance_mut(owner as usize);
            let mut id = ptr::null_mut();
            succeeded(libc::timer_create(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut event, &raw mut id))?;
            let timer = Timer(id);

            let times = libc::itimerspec { it_interval: tick()?, it_value: AT_ONCE };
            succeeded(libc::timer_settime(id, 0, &raw const times, ptr::null_mut()))?;
            Ok(timer)
        }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        // SAFETY: the timer exists, and nothing else has its id.
        unsafe { libc::timer_delete(self.0) };
    }
}

/// Linux looks at a timer of processor time only on its tick, so that is the period.
fn tick() -> io::Result<libc::timespec> {
    let mut tick = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only to `tick`.
    succeeded(unsafe { libc::clock_getres(libc::CLOCK_MONOTONIC_COARSE, &raw mut tick) })?;
    Ok(tick)
}

pub(super) fn install_handler() -> io::Result<()> {
    // SAFETY: zeros are a valid action, and the handler has the signature that `SA_SIGINFO` calls for.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = take_sample as unsafe extern "C" fn(_, _, _) as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        succeeded(libc::sigaction(libc::SIGPROF, &raw const action, ptr::null_mut()))
    }
}

fn succeeded(status: c_int) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// It takes no lock, and allocates nothing.
///
/// # Safety
/// The kernel calls it.
unsafe extern "C" fn take_sample(_: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let Some(profiler) = PROFILER.get() else { return };
    // SAFETY: the kernel passes both records. The current thread, if there is one, is the one that was interrupted.
    unsafe {
        if (*info).si_code != libc::SI_TIMER {
            return;
        }
        let error_number = *libc::__errno_location();
        // The signal waits while the thread is in the kernel, and ticks miss a thread that shares its processor.
        let periods = 1 + (*info).si_overrun() as u32;
        let owner = (*info).si_value().sival_ptr.addr();
        let activity = if owner == Owner::Collector as usize { Activity::Collector } else { Activity::Compiler };
        let mut sample = Sample::new(activity, periods);
        if owner == Owner::Java as usize {
            let Some(thread) = Thread::current().as_ref() else { return };
            let registers = &(*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs;
            let [pc, stack, frame] =
                [libc::REG_RIP, libc::REG_RSP, libc::REG_RBP].map(|register| registers[register as usize] as usize);
            stack::read(thread, stack::Registers { pc, stack, frame }, &mut sample);
        }
        // A sample that finds the queue full is dropped, whichever thread it is of.
        _ = profiler.queue.push(sample);
        *libc::__errno_location() = error_number;
    }
}
