//! The invocation interface: the `JavaVM`, through which C code finds or attaches its thread.

use std::mem::MaybeUninit;
use std::ptr;

use jni_sys::{JNI_EDETACHED, JNI_EEXIST, JNI_EVERSION, JNI_VERSION_1_1, JNI_VERSION_1_2, JNIInvokeInterface__1_4};

use super::env::Caller;
use super::references::Object;
use super::strings::Text;
use super::table::{Table, table};
use super::{FAILED, OK, exit};
use crate::runtime::jdk::known_jni;
use crate::runtime::thread::{Thread, lifecycle};

/// A result that C code has made room for.
type Out<'a, T> = &'a mut MaybeUninit<T>;

/// What a `JavaVM *` points to.
type JavaVm = &'static Table<{ size_of::<JNIInvokeInterface__1_4>() / size_of::<*const ()>() }>;

static JAVA_VM: JavaVm = &table! {
    JNIInvokeInterface__1_4, 3 reserved;
    DestroyJavaVM => destroy,
    AttachCurrentThread => attach::<false>,
    AttachCurrentThreadAsDaemon => attach::<true>,
    DetachCurrentThread => detach,
    GetEnv => env,
};

pub(crate) fn is_supported_version(version: i32) -> bool {
    known_jni::versions().contains(&version)
}

pub(super) extern "C" fn version(_: Caller) -> i32 {
    *known_jni::versions().last().expect("every JDK has JNI")
}

pub(super) extern "C" fn java_vm(_: Caller, out: Out<'_, &JavaVm>) -> i32 {
    out.write(&JAVA_VM);
    OK
}

#[unsafe(no_mangle)]
extern "C" fn JNI_GetCreatedJavaVMs(vms: Option<Out<'_, &JavaVm>>, room: i32, count: Option<Out<'_, i32>>) -> i32 {
    let exists = !exit::has_begun();
    if let Some(first) = vms.filter(|_| exists && room > 0) {
        first.write(&JAVA_VM);
    }
    if let Some(count) = count {
        count.write(exists.into());
    }
    OK
}

/// A library that can also start a VM of its own does not load unless this exists.
#[unsafe(no_mangle)]
extern "C" fn JNI_CreateJavaVM() -> i32 {
    JNI_EEXIST
}

/// `version` is the first member of a `JavaVMInitArgs`, and the only one that has a default.
#[unsafe(no_mangle)]
extern "C" fn JNI_GetDefaultJavaVMInitArgs(version: &mut i32) -> i32 {
    if *version == JNI_VERSION_1_1 {
        *version = JNI_VERSION_1_2;
        return FAILED;
    }
    if is_supported_version(*version) { OK } else { FAILED }
}

/// Only the program that created a VM may destroy it, and that is always the launcher.
extern "C" fn destroy(_: &JavaVm) -> i32 {
    FAILED
}

extern "C" fn env(_: &JavaVm, env: Out<'_, *mut Thread<'static>>, version: i32) -> i32 {
    let (thread, status) = match Thread::current() {
        thread if thread.is_null() || exit::has_begun() => (ptr::null_mut(), JNI_EDETACHED),
        thread if is_supported_version(version) => (thread, OK),
        _ => (ptr::null_mut(), JNI_EVERSION),
    };
    env.write(thread);
    status
}

/// `JavaVMAttachArgs`.
#[repr(C)]
struct AttachArguments {
    version: i32,
    name: Text,
    group: Object,
}

extern "C" fn attach<const DAEMON: bool>(
    _: &JavaVm,
    env: Out<'_, *mut Thread<'static>>,
    args: Option<&AttachArguments>,
) -> i32 {
    if exit::has_begun() {
        return FAILED;
    }
    if Thread::current().is_null() {
        let args = args.filter(|args| args.version != JNI_VERSION_1_1 && is_supported_version(args.version));
        let name = args.and_then(|args| args.name.get());
        lifecycle::attach(name.as_deref(), DAEMON, |thread| args?.group.handle(thread));
    }
    if env.write(Thread::current()).is_null() { FAILED } else { OK }
}

extern "C" fn detach(_: &JavaVm) -> i32 {
    detach_current()
}

pub(super) fn detach_current() -> i32 {
    if exit::has_begun() {
        return FAILED;
    }
    // SAFETY: it is this OS thread's own, and is in C code, so nothing else is using it.
    let Some(thread) = (unsafe { Thread::current().as_mut() }) else { return OK };
    thread.resume_running();
    if thread.frames().next().is_some() {
        // SAFETY: it goes back to C code.
        unsafe { thread.become_safe() };
        return FAILED;
    }
    // SAFETY: a thread that the VM started is in C code only under a native method, so this one was attached.
    unsafe { lifecycle::detach() };
    OK
}
