//! What a native method is bound to.

use std::sync::atomic::AtomicUsize;

use super::Method;
use crate::heap::Value;
use crate::runtime::thread::Thread;
use crate::runtime::{Result, vm};

/// Takes the receiver, if any, and then the arguments.
pub(crate) type RustNative = for<'s> fn(&mut Thread<'s>, &[Value<'s>]) -> Result<Value<'s>>;

/// Likewise, as registers hold them: they were read since the last safepoint, and so is the result.
type TypedNative = unsafe fn(&mut Thread, &Method, &[u64]) -> Result<u64>;

/// What a native method runs.
pub(crate) enum Binding {
    /// From a `bindings!` table, which knows the kinds of the arguments and so converts them at no cost.
    Typed(TypedNative),
    /// Wins over `RegisterNatives` and the libraries.
    Rust(RustNative),
    /// The address of a JNI function, or 0 until one is registered or found.
    C(AtomicUsize),
}

impl Method {
    #[inline]
    pub(crate) fn binding(&self) -> &Binding {
        self.native.get_or_init(|| vm().natives.bind(self).unwrap_or(Binding::C(AtomicUsize::new(0))))
    }
}
