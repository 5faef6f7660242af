//! Sharing the signals of faults with C code that handles them too.
//!
//! A fault that is not the VM's goes on to the handler that was there first. With the JDK's `libjsig` preloaded, a
//! handler that is installed later is recorded there instead of replacing the VM's, and takes that place.

use std::ffi::{CStr, c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;
use std::{mem, ptr};

use libc::{SIG_DFL, SIG_IGN, sigaction, siginfo_t, ucontext_t};

pub(crate) type Handler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut ucontext_t);
type Lookup = extern "C" fn(c_int) -> *mut sigaction;

/// By signal: the action that the VM has replaced.
static EARLIER: [AtomicPtr<sigaction>; 32] = [const { AtomicPtr::new(ptr::null_mut()) }; 32];
/// Finds the action that `libjsig` has recorded for a signal.
static RECORDED: OnceLock<Lookup> = OnceLock::new();

/// Makes `handler` the first to see these signals.
pub(crate) fn install(signals: &[c_int], handler: Handler) {
    // SAFETY: these are the types of the functions in `libjsig`.
    let (begin, end, lookup) = unsafe {
        (
            mem::transmute::<*mut c_void, Option<extern "C" fn()>>(find(c"JVM_begin_signal_setting")),
            mem::transmute::<*mut c_void, Option<extern "C" fn()>>(find(c"JVM_end_signal_setting")),
            mem::transmute::<*mut c_void, Option<Lookup>>(find(c"JVM_get_signal_action")),
        )
    };
    if let Some(lookup) = lookup {
        RECORDED.get_or_init(|| lookup);
    }
    if let Some(begin) = begin {
        begin();
    }
    for &signal in signals {
        // SAFETY: an action of zeros is valid, and the handler has the signature that `SA_SIGINFO` asks for.
        let earlier = unsafe {
            let [mut action, mut earlier]: [sigaction; 2] = mem::zeroed();
            action.sa_sigaction = handler as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            // The handler's own stack has no room for the profiler's handler too.
            libc::sigaddset(&raw mut action.sa_mask, libc::SIGPROF);
            sigaction(signal, &action, &mut earlier);
            earlier
        };
        EARLIER[signal as usize].store(Box::leak(Box::new(earlier)), Relaxed);
    }
    if let Some(end) = end {
        end();
    }
}

fn find(name: &CStr) -> *mut c_void {
    // SAFETY: it takes a C string.
    unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }
}

/// Runs the handler of C code, and says whether there is one.
///
/// # Safety
/// These are the arguments of the handler that [`install`] was given.
pub(crate) unsafe fn forward(signal: c_int, info: *mut siginfo_t, context: *mut ucontext_t) -> bool {
    let recorded = RECORDED.get().map(|lookup| lookup(signal)).filter(|action| !action.is_null());
    let place = recorded.unwrap_or_else(|| EARLIER[signal as usize].load(Relaxed));
    // SAFETY: both kinds of action are kept for good.
    let Some(action) = (unsafe { place.as_ref() }).copied() else { return false };
    if [SIG_DFL, SIG_IGN].contains(&action.sa_sigaction) || is_in_executable(action.sa_sigaction) {
        return false;
    }
    // SAFETY: this does what the kernel would with the action. A handler that takes only the number ignores the other
    // arguments, and the mask is restored when the VM's handler returns.
    unsafe {
        if action.sa_flags & libc::SA_RESETHAND != 0 {
            (*place).sa_sigaction = SIG_DFL;
        }
        if action.sa_flags & libc::SA_NODEFER != 0 {
            libc::pthread_sigmask(libc::SIG_SETMASK, &raw const (*context).uc_sigmask, ptr::null_mut());
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &action.sa_mask, ptr::null_mut());
        mem::transmute::<usize, Handler>(action.sa_sigaction)(signal, info, context);
    }
    true
}

/// Rust's runtime has a handler too, which would end the process with no report.
fn is_in_executable(address: usize) -> bool {
    // The linker defines both.
    unsafe extern "C" {
        static __executable_start: u8;
        static etext: u8;
    }
    ((&raw const __executable_start).addr()..(&raw const etext).addr()).contains(&address)
}
