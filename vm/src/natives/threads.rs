//! `java.lang.Thread`, and parking.

use std::ffi::CString;
use std::time::Duration;

use super::convert::{bindings, exports, nothing};
use super::{arrays, backtrace, object, system};
use crate::heap::Handle;
use crate::jdk::known_natives::{ELEMENT, THREAD_STACK_SIZE};
use crate::thread::walk::JavaFrame;
use crate::thread::{Control, Thread, lifecycle, monitor, safepoint};
use crate::{Result, core};

exports! {
    JVM_CurrentThread([class]) = Thread::object;
    JVM_StartThread(target) = start;
    JVM_Yield([class]) = yield_now;
    JVM_Sleep([class] millis) = sleep;
    JVM_Interrupt(target) = interrupt;
    JVM_HoldsLock([class] object) = holds_lock;
    JVM_SetNativeThreadName(target, name) = set_native_name;
    // As on HotSpot by default, Linux is not told of priorities.
    JVM_SetThreadPriority() = nothing;
    JVM_GetAllThreads([class]) = all_threads;
    JVM_DumpThreads([class] targets) = dump;
}

bindings! {
    "java/lang/Thread" {
        "currentThread"() = Thread::object;
        "holdsLock"(object) = holds_lock;
    }
}

fn start(thread: &mut Thread, target: Handle) -> Result<()> {
    let stack_size = usize::try_from(THREAD_STACK_SIZE.get(target.get(thread))).ok().filter(|size| *size > 0);
    lifecycle::start(thread, target, stack_size)
}

fn yield_now(thread: &mut Thread) {
    thread.blocking(std::thread::yield_now);
}

fn sleep(thread: &mut Thread, millis: i64) -> Result<()> {
    let time = object::timeout(thread, millis)?;
    if time.is_zero() {
        yield_now(thread);
    }
    thread.sleep(time)
}

fn interrupt(thread: &Thread, target: Handle) {
    if let Some(control) = Control::of(target.get(thread)) {
        control.interrupt();
    }
}

/// `time` is milliseconds since the epoch if absolute, and else nanoseconds from now, where 0 means for ever.
pub(super) fn park(thread: &mut Thread, is_absolute: bool, time: i64) {
    let time = match (is_absolute, time) {
        (true, deadline) => {
            Some(Duration::from_millis(deadline.saturating_sub(system::current_millis(thread)).max(0) as u64))
        }
        (false, 0) => None,
        (false, nanos) => Some(Duration::from_nanos(nanos.max(0) as u64)),
    };
    thread.park(time);
}

pub(super) fn unpark(thread: &Thread, target: Option<Handle>) {
    let target = target.map(|target| target.get(thread)).filter(|target| target.is_instance_of(core().thread));
    if let Some(control) = target.and_then(Control::of) {
        control.unpark();
    }
}

fn holds_lock(thread: &Thread, object: Handle) -> bool {
    monitor::is_held(thread, object.get(thread))
}

/// A thread can name only itself.
fn set_native_name(thread: &Thread, target: Handle, name: String) {
    if let Ok(name) = CString::new(name)
        && target.get(thread) == thread.object().get(thread)
    {
        // SAFETY: it takes a C string, and cuts it to fit.
        unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
    }
}

/// Stops the world, and gives `read` each live Java thread with a handle to its object.
fn read_threads<T>(thread: &mut Thread, mut read: impl FnMut(&Thread, Handle) -> T) -> Vec<T> {
    let id = thread.id();
    safepoint::stop_the_world(thread, |world| {
        let own = world.threads().find(|other| other.id() == id).expect("it is attached");
        let objects = world.threads().filter_map(|other| Some((other, other.object().try_get(other)?)));
        let alive = objects.filter(|(_, object)| Control::of(*object).is_some());
        alive.map(|(other, object)| read(other, own.handle(object))).collect()
    })
}

fn all_threads(thread: &mut Thread) -> Result<Handle> {
    let objects = read_threads(thread, |_, object| object);
    arrays::of_handles(thread, core().thread, &objects)
}

/// A stack trace for each thread, or null for one that is not alive.
fn dump(thread: &mut Thread, targets: Handle) -> Result<Handle> {
    let stacks: Vec<(Handle, Vec<JavaFrame>)> =
        read_threads(thread, |other, object| (object, other.frames().take(backtrace::MAX_DEPTH).collect()));
    let stack_of = |target| stacks.iter().find(|(object, _)| Some(object.get(thread)) == target);
    let wanted: Vec<_> = arrays::elements(targets.get(thread)).map(stack_of).collect();
    let trace_class = ELEMENT.load(thread)?.array_class(thread);
    arrays::of(thread, trace_class, &wanted, |thread, stack| {
        stack.map(|(_, frames)| backtrace::new_trace(thread, frames)).transpose()
    })
}
