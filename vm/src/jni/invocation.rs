//! The invocation interface: the `JavaVM`, through which C code finds or attaches its thread.

use std::mem::MaybeUninit;
use std::ptr;
use std::sync::LazyLock;

use super::env::Caller;
use super::references::Object;
use super::strings::Text;
use super::table::addresses;
use super::{FAILED, OK, exit};
use crate::jdk::known_jni;
use crate::thread::{Thread, lifecycle};

const DETACHED: i32 = -2;
const BAD_VERSION: i32 = -3;
const ALREADY_EXISTS: i32 = -5;
const VERSION_1_1: i32 = 0x1_0001;
const VERSION_1_2: i32 = 0x1_0002;

/// A `JavaVM`: the address of `JNIInvokeInterface_`.
type JavaVm = usize;

/// A result that C code has made room for.
type Out<'a, T> = &'a mut MaybeUninit<T>;

static JAVA_VM: LazyLock<JavaVm> = LazyLock::new(|| {
    let reserved = [0; 3];
    let functions = addresses![destroy, attach::<false>, detach, env, attach::<true>];
    [&reserved[..], &functions].concat().leak().as_ptr().expose_provenance()
});

pub(crate) fn is_supported_version(version: i32) -> bool {
    known_jni::versions().contains(&version)
}

pub(super) extern "C" fn version(_: Caller) -> i32 {
    *known_jni::versions().last().expect("every JDK has JNI")
}

pub(super) extern "C" fn java_vm(_: Caller, vm: Out<'_, &JavaVm>) -> i32 {
    vm.write(&JAVA_VM);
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
    ALREADY_EXISTS
}

/// `version` is the first member of a `JavaVMInitArgs`, and the only one that has a default.
#[unsafe(no_mangle)]
extern "C" fn JNI_GetDefaultJavaVMInitArgs(version: &mut i32) -> i32 {
    if *version == VERSION_1_1 {
        *version = VERSION_1_2;
        return FAILED;
    }
    if is_supported_version(*version) { OK } else { FAILED }
}

/// Only the program that created a VM may destroy it, and that is always the launcher.
extern "C" fn destroy(_: &JavaVm) -> i32 {
    FAILED
}

extern "C" fn env(_: &JavaVm, env: Out<'_, *mut Thread>, version: i32) -> i32 {
    let (thread, status) = match Thread::current() {
        thread if thread.is_null() || exit::has_begun() => (ptr::null_mut(), DETACHED),
        thread if is_supported_version(version) => (thread, OK),
        _ => (ptr::null_mut(), BAD_VERSION),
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

extern "C" fn attach<const DAEMON: bool>(_: &JavaVm, env: Out<'_, *mut Thread>, args: Option<&AttachArguments>) -> i32 {
    if exit::has_begun() {
        return FAILED;
    }
    if Thread::current().is_null() {
        let args = args.filter(|args| args.version != VERSION_1_1 && is_supported_version(args.version));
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
        thread.become_safe();
        return FAILED;
    }
    // SAFETY: a thread that the VM started is in C code only under a native method, so this one was attached.
    unsafe { lifecycle::detach() };
    OK
}
