//! Signals. The OS's handler only writes the number to a pipe, and a thread passes it on to `Signal.dispatch`, or for
//! SIGQUIT lists the threads.

use std::ffi::{CStr, c_char, c_int};
use std::io::{self, Read};
use std::os::fd::IntoRawFd;
use std::sync::OnceLock;
use std::{mem, ptr};

use libc::sighandler_t;

use super::convert::exports;
use super::{service, thread_dump};
use crate::heap::Value;
use crate::runtime::jdk::known_natives::DISPATCH_SIGNAL;
use crate::runtime::thread::Thread;
use crate::runtime::{Result, vm};

/// How the JDK spells a handler, besides `SIG_DFL`, `SIG_IGN` and an address.
const JAVA_HANDLER: i64 = 2;
const REFUSED: i64 = -1;

type Handler = extern "C" fn(c_int);

/// The end of the pipe that the handler writes to; `None` if it could not be set up.
static PIPE: OnceLock<Option<c_int>> = OnceLock::new();

exports! {
    without_env:
    JVM_RegisterSignal(signal, handler) = register;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_FindSignal(name: *const c_char) -> c_int {
    macro_rules! named {
        ($($signal:ident)*) => { [$((stringify!($signal), libc::$signal)),*] };
    }
    let signals = named!(
        SIGABRT SIGALRM SIGBUS SIGCHLD SIGCONT SIGFPE SIGHUP SIGILL SIGINT SIGIO SIGIOT SIGKILL SIGPIPE SIGPOLL SIGPROF
        SIGPWR SIGQUIT SIGSEGV SIGSTKFLT SIGSTOP SIGSYS SIGTERM SIGTRAP SIGTSTP SIGTTIN SIGTTOU SIGURG SIGUSR1 SIGUSR2
        SIGVTALRM SIGWINCH SIGXCPU SIGXFSZ
    );
    // SAFETY: libjava passes a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_str().ok();
    let mut signals = signals.into_iter().chain([("SIGCLD", libc::SIGCHLD)]);
    signals.find(|(known, _)| known.strip_prefix("SIG") == name).map_or(-1, |(_, signal)| signal)
}

#[unsafe(no_mangle)]
extern "C" fn JVM_RaiseSignal(signal: c_int) -> bool {
    // SAFETY: it takes only a number.
    !is_left_alone(signal) && !stays_ignored(signal) && unsafe { libc::raise(signal) } == 0
}

/// Handles the signals that are the VM's own.
pub(crate) fn install(thread: &Thread) {
    // A failed write is to be an `IOException`. A signal that was ignored instead would stay so in child processes.
    extern "C" fn disregard(_: c_int) {}

    // SAFETY: both handlers are safe at any point.
    let handle = |signal, handler: Handler| unsafe { libc::signal(signal, handler as sighandler_t) };
    handle(libc::SIGPIPE, disregard);
    handle(libc::SIGXFSZ, disregard);
    if !is_left_alone(libc::SIGQUIT) {
        handle(libc::SIGQUIT, if is_listening(thread) { forward } else { disregard });
    }
}

/// With `-Xrs`, neither the VM nor the program may handle the signals that end the process.
fn is_left_alone(signal: c_int) -> bool {
    vm().options.reduce_signals && matches!(signal, libc::SIGHUP | libc::SIGINT | libc::SIGTERM | libc::SIGQUIT)
}

fn is_listening(thread: &Thread) -> bool {
    PIPE.get_or_init(|| listen(thread).ok()).is_some()
}

/// Returns the previous handler.
fn register(thread: &Thread, signal: i32, handler: i64) -> i64 {
    let ours = forward as Handler as sighandler_t;
    if matches!(signal, libc::SIGFPE | libc::SIGILL | libc::SIGQUIT | libc::SIGSEGV) || is_left_alone(signal) {
        return REFUSED;
    }
    if stays_ignored(signal) {
        return libc::SIG_IGN as i64;
    }
    let handler = match handler {
        JAVA_HANDLER if !is_listening(thread) => return REFUSED,
        JAVA_HANDLER => ours,
        other => other as sighandler_t,
    };
    // SAFETY: the handler is ours, or one that an earlier call returned.
    let previous = unsafe { libc::signal(signal, handler) };
    if previous == ours { JAVA_HANDLER } else { previous as i64 }
}

/// A signal to shut down that is ignored, as under `nohup`, gets no handler.
fn stays_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and the call only fills it in.
    let current = || unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action.sa_sigaction
    };
    matches!(signal, libc::SIGHUP | libc::SIGINT | libc::SIGTERM) && current() == libc::SIG_IGN
}

extern "C" fn forward(signal: c_int) {
    let Some(&Some(pipe)) = PIPE.get() else { return };
    // SAFETY: `write` may be called in a handler, and the interrupted code keeps its `errno`.
    unsafe {
        let errno = libc::__errno_location().read();
        libc::write(pipe, [signal as u8].as_ptr().cast(), 1);
        libc::__errno_location().write(errno);
    }
}

fn listen(thread: &Thread) -> io::Result<c_int> {
    let (reader, writer) = io::pipe()?;
    #[expect(clippy::unbuffered_bytes, reason = "signals are rare")]
    service::start(thread, "Signal Dispatcher", reader.bytes().map_while(Result::ok), deliver)?;
    Ok(writer.into_raw_fd())
}

fn deliver(thread: &mut Thread, signal: u8) -> Result<()> {
    match signal.into() {
        libc::SIGQUIT => thread_dump::print(thread),
        other => _ = DISPATCH_SIGNAL.call(thread, &[Value::Int(other)])?,
    }
    Ok(())
}
