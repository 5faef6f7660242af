//! `JNIEnv`: a thread's state for C code, and the way from there into the VM.

use std::sync::atomic::{AtomicPtr, Ordering::Release};

use super::references::{Locals, Object};
use super::{critical, table};
use crate::Result;
use crate::class::Method;
use crate::heap::{Handle, Root};
use crate::thread::{Thread, monitor};

/// All that C code knows of a thread.
#[repr(C)]
pub(crate) struct Env {
    functions: AtomicPtr<usize>,
}

/// What C code holds on a thread.
#[derive(Default)]
pub(crate) struct Holdings {
    /// How many critical sections are open.
    pub(super) critical_depth: u32,
    pub(super) locals: Locals,
    /// An entry for each `MonitorEnter` that has not been undone.
    pub(crate) monitors: Vec<Root>,
    /// The synchronized native methods that are running, oldest first, with what each has locked.
    pub(crate) synchronized_calls: Vec<(&'static Method, Handle)>,
}

impl Env {
    pub(crate) fn new() -> Env {
        Env { functions: AtomicPtr::new(table::FUNCTIONS.as_ptr().cast_mut()) }
    }

    pub(super) fn replace_functions(&self, functions: &'static [usize]) {
        self.functions.store(functions.as_ptr().cast_mut(), Release);
    }
}

/// Lets go of what C code has left held on a thread that is ending.
pub(crate) fn release_all(thread: &mut Thread) {
    while let Some(held) = thread.jni.monitors.pop() {
        monitor::try_exit(thread, held.handle().get(thread));
        held.release();
    }
    while critical::is_inside(thread) {
        critical::exit(thread);
    }
}

/// Runs `body` for C code. The handles that it makes become local references. If it throws, the result is the default.
///
/// # Safety
/// `env` is the calling thread's, and that thread is in C code.
#[inline]
pub(crate) unsafe fn enter<R: Default>(env: *mut Env, body: impl FnOnce(&mut Thread) -> Result<R>) -> R {
    Caller(env).running(|thread| with_exception_set_aside(thread, body).unwrap_or_default())
}

/// C code may call with an exception pending, but the VM expects none. It is pending again afterwards, unless there
/// is a newer one.
#[inline]
fn with_exception_set_aside<R>(thread: &mut Thread, body: impl FnOnce(&mut Thread) -> R) -> R {
    let earlier = thread.check_exception().err().and_then(|_| thread.take_exception());
    let result = body(thread);
    if let Some(earlier) = earlier
        && thread.check_exception().is_ok()
    {
        thread.throw_object(earlier.get(thread));
    }
    result
}

/// The `JNIEnv *` argument of a function that only C code calls, which vouches for it as [`enter`] asks.
#[repr(transparent)]
pub(super) struct Caller(*mut Env);

impl Caller {
    /// Runs `body`, which sees a pending exception and whose handles stay.
    #[inline]
    pub(super) fn running<R>(&self, body: impl FnOnce(&mut Thread) -> R) -> R {
        // SAFETY: a thread starts with its `Env`, and its callers do not use it while it is in C code.
        let thread = unsafe { &mut *self.0.cast::<Thread>() };
        thread.resume_running();
        let result = body(thread);
        thread.become_safe();
        result
    }

    /// As [`enter`], but leaves no handle behind.
    #[inline]
    pub(super) fn run<R: Default>(&self, body: impl FnOnce(&mut Thread) -> Result<R>) -> R {
        self.running(|thread| thread.scope(|thread| with_exception_set_aside(thread, body)).unwrap_or_default())
    }

    /// As [`Caller::run`], for a result that becomes a new local reference.
    #[inline]
    pub(super) fn make<H: Into<Option<Handle>>>(&self, body: impl FnOnce(&mut Thread) -> Result<H>) -> Object {
        self.running(|thread| {
            let mark = thread.handles.mark();
            let result = with_exception_set_aside(thread, body).ok().and_then(Into::into);
            Object::surviving(thread, result.into(), mark)
        })
    }
}
