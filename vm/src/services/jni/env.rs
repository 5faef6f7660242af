//! The way from C code into the VM.

use super::references::Object;
use crate::heap::Handle;
use crate::layout::{Obj, RawRef};
use crate::runtime::Result;
use crate::runtime::thread::Thread;
use crate::runtime::thread::holdings::Env;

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
fn with_exception_set_aside<'s, R>(thread: &mut Thread<'s>, body: impl FnOnce(&mut Thread<'s>) -> R) -> R {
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
        // SAFETY: it goes back to C code.
        unsafe { thread.become_safe() };
        result
    }

    /// As [`enter`], but leaves no handle behind.
    #[inline]
    pub(super) fn run<R: Default>(&self, body: impl FnOnce(&mut Thread) -> Result<R>) -> R {
        self.running(|thread| thread.scope(|thread| with_exception_set_aside(thread, body)).unwrap_or_default())
    }

    /// As [`Caller::run`], for a result that becomes a new local reference.
    #[inline]
    pub(super) fn make(&self, body: impl for<'s> FnOnce(&mut Thread<'s>) -> Result<Handle<'s>>) -> Object {
        self.make_nullable(|thread| body(thread).map(Some))
    }

    #[inline]
    pub(super) fn make_nullable(
        &self,
        body: impl for<'s> FnOnce(&mut Thread<'s>) -> Result<Option<Handle<'s>>>,
    ) -> Object {
        self.running(|thread| {
            let result = thread.scope(|thread| {
                let made = with_exception_set_aside(thread, body).ok().flatten();
                made.map_or(RawRef::NULL, |made| made.get(thread).raw())
            });
            // SAFETY: there has been no safepoint since it was read.
            Object::local(thread, unsafe { Obj::new(result) })
        })
    }
}
