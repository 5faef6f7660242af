//! All that the runtime asks of the floors above it.

use std::any::Any;
use std::ffi::c_void;

use super::Result;
use super::class::{Binding, Method};
use super::compiled::Installed;
use super::thread::Thread;

/// What runs Java: the interpreter, and the compiler behind it.
pub(crate) trait Engine: Any + Send + Sync {
    /// No continuation can yield across this call.
    ///
    /// # Safety
    /// `args` are values for the method's parameters, read since the last safepoint.
    unsafe fn call(&self, thread: &mut Thread, method: &'static Method, args: &[u64]) -> Result<u64>;

    fn stubs(&self) -> Stubs;

    /// Machine code of the engine's own for one of the boot loader's methods.
    fn special_entry(&self, class: &str, method: &str) -> Option<usize>;

    /// Sends no more calls to code whose assumption has broken. The world is stopped.
    fn retire(&self, code: &Installed);

    /// Forgets this code, which has no frames, and frees its machine code. The world is stopped.
    fn discard(&self, code: &[&'static Installed]);

    /// Takes the classes that are being unloaded out of profiles, caches and queues. The world is stopped.
    fn forget_dead_classes(&self);

    /// The size of the machine instruction that some compiled code starts with. A signal handler asks.
    fn instruction_length(&self, code: &[u8]) -> usize;
}

/// The addresses of the engine's machine code that the stack walker must recognise.
#[derive(Clone, Copy)]
pub(crate) struct Stubs {
    /// The entry of every method that has no compiled code.
    pub(crate) interpreter_entry: usize,
    /// What the outermost of a run of compiled frames returns to.
    pub(crate) return_to_rust: usize,
    /// What stands in for a return address into invalidated code.
    pub(crate) invalidated_return: usize,
}

/// What implements native methods, in Rust or through JNI.
pub(crate) trait Natives: Any + Send + Sync {
    /// Whether one of the boot loader's methods is native, whatever its class file says.
    fn replaces(&self, class: &str, method: &str) -> bool;

    /// The Rust function that implements a native method, if one does.
    fn bind(&self, method: &Method) -> Option<Binding>;

    /// Searches the libraries for the C function of a native method.
    fn find_in_c(&self, thread: &mut Thread, method: &'static Method) -> Result<usize>;

    /// What a `JNIEnv` points to.
    fn jni_functions(&self) -> *const c_void;
}
