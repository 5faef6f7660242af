//! What the JDK and C code call: native methods, the `JVM_*` functions and JNI.

pub(crate) mod exit;
pub(crate) mod jni;
pub(crate) mod natives;

use std::any::Any;
use std::ffi::c_void;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicUsize};

use libloading::Library;

use self::jni::foreign::Upcalls;
use self::natives::management::Management;
use crate::runtime::class::{Binding, Method};
use crate::runtime::thread::Thread;
use crate::runtime::{Natives, Result, vm};

/// The state of this floor, which the VM owns as its [`Natives`].
#[derive(Default)]
pub(crate) struct Services {
    /// The one library that the VM loads itself, since loading any other needs its natives.
    libjava: OnceLock<Library>,
    /// How many global references C code holds.
    global_references: AtomicUsize,
    upcalls: Upcalls,
    management: Management,
    /// By `System.nanoTime`.
    last_requested_collection: AtomicI64,
    /// The system's id for the thread that runs C's exit handlers, or 0.
    exiting_thread: AtomicI32,
}

fn services() -> &'static Services {
    let natives: &dyn Any = &*vm().natives;
    natives.downcast_ref().expect("there is only one kind of natives")
}

impl Natives for Services {
    fn replaces(&self, class: &str, method: &str) -> bool {
        natives::math::replaces(class, method)
    }

    fn bind(&self, method: &Method) -> Option<Binding> {
        natives::bound_in_rust(method)
    }

    fn find_in_c(&self, thread: &mut Thread, method: &'static Method) -> Result<usize> {
        jni::find(thread, method)
    }

    fn jni_functions(&self) -> *const c_void {
        jni::functions()
    }
}
