//! The operating system's services, for the JDK's C code. These run outside the VM, where they may block.

use std::ffi::{CStr, c_char, c_void};

use parking_lot::RawMutex;
use parking_lot::lock_api::RawMutex as _;

use crate::runtime::thread::Thread;
use crate::runtime::{Error, vm};
use crate::services::jni;

#[unsafe(no_mangle)]
extern "C" fn JVM_ActiveProcessorCount() -> i32 {
    vm().host.processors() as i32
}

/// Whether the JDK is to read the cgroups itself, for its beans.
#[unsafe(no_mangle)]
extern "C" fn JVM_IsUseContainerSupport() -> bool {
    vm().options.container_support
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsContainerized() -> bool {
    vm().host.is_container()
}

/// Whether the JDK's libraries are part of the executable.
#[unsafe(no_mangle)]
extern "C" fn JVM_IsStaticallyLinked() -> bool {
    false
}

/// Whether a `long` can be compared and swapped.
#[unsafe(no_mangle)]
extern "C" fn JVM_SupportsCX8() -> bool {
    true
}

/// Paths need no conversion on Linux.
#[unsafe(no_mangle)]
extern "C" fn JVM_NativePath(path: *mut c_char) -> *mut c_char {
    path
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsSupportedJNIVersion(version: i32) -> bool {
    jni::is_supported_version(version)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_LoadLibrary(path: *const c_char, must_load: bool) -> *mut c_void {
    // SAFETY: a native method passes a C string, and `dlerror` gives one after a failure.
    unsafe {
        let library = jni::keeping_float_mode(|| libc::dlopen(path, libc::RTLD_LAZY));
        if library.is_null() && must_load {
            let [path, reason] = [path, libc::dlerror()].map(|text| CStr::from_ptr(text).to_string_lossy());
            let message = format!("{path}: {reason}");
            jni::enter::<()>(Thread::current().cast(), |thread| Err(thread.throw(Error::UnsatisfiedLink, message)));
        }
        library
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_UnloadLibrary(library: *mut c_void) {
    // SAFETY: it came from `JVM_LoadLibrary`.
    unsafe { libc::dlclose(library) };
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_FindLibraryEntry(library: *mut c_void, name: *const c_char) -> *mut c_void {
    // SAFETY: the caller passes an open library and a C string.
    unsafe { libc::dlsym(library, name) }
}

#[unsafe(no_mangle)]
extern "C" fn JVM_RawMonitorCreate() -> Box<RawMutex> {
    Box::new(RawMutex::INIT)
}

#[unsafe(no_mangle)]
extern "C" fn JVM_RawMonitorDestroy(monitor: Option<Box<RawMutex>>) {
    drop(monitor);
}

/// Returns 0 for success.
#[unsafe(no_mangle)]
extern "C" fn JVM_RawMonitorEnter(monitor: &RawMutex) -> i32 {
    monitor.lock();
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_RawMonitorExit(monitor: &RawMutex) {
    // SAFETY: the caller has entered it.
    unsafe { monitor.unlock() }
}
