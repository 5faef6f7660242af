//! `System` and `Runtime`: properties, clocks, memory and exit.

use std::env;
use std::sync::atomic::Ordering::Relaxed;

use super::arrays;
use super::convert::{bindings, exports, nothing};
use crate::base::clock::{self, nano_time};
use crate::base::options::CompilePolicy;
use crate::heap::{Collection, Handle};
use crate::runtime::arraycopy::arraycopy;
use crate::runtime::jdk::strings;
use crate::runtime::thread::Thread;
use crate::runtime::{Result, collection, vm};
use crate::services::{exit, services};

pub(super) const NANOS_PER_SECOND: i64 = 1_000_000_000;
const NANOS_PER_MILLI: i64 = 1_000_000;
/// Where HotSpot looks for JNI libraries, after `LD_LIBRARY_PATH`.
const LIBRARY_PATH: &str = "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:\
    /usr/lib/x86_64-linux-gnu:/usr/lib/jni:/usr/lib64:/lib64:/lib:/usr/lib";
/// An option can only add to this property.
const BOOT_LIBRARY_PATH: &str = "sun.boot.library.path";

exports! {
    JVM_ArrayCopy([class] from, from_start, to, to_start, length) = arraycopy;
    JVM_GetProperties() = properties;
    JVM_GetVmArguments() = |thread| arrays::of_strings(thread, &vm().options.arguments);
    JVM_GetTemporaryDirectory() = |thread| strings::new(thread, "/tmp");
    JVM_CurrentTimeMillis([class]) = current_millis;
    JVM_NanoTime([class]) = |_| nano_time();
    JVM_GetNanoTimeAdjustment([class] seconds) = nanos_since;
}

exports! {
    without_env:
    JVM_GC() = collect;
    JVM_MaxObjectInspectionAge() = |_| (nano_time() - services().last_requested_collection.load(Relaxed)) / NANOS_PER_MILLI;
    JVM_MaxMemory() = |_| vm().heap.usage().max as i64;
    JVM_TotalMemory() = |_| vm().heap.usage().committed as i64;
    JVM_FreeMemory() = free_memory;
    JVM_BeforeHalt() = nothing;
    JVM_IsPreviewEnabled() = |_| vm().options.enable_preview;
    JVM_Halt(status) = halt;
}

bindings! {
    "java/lang/System" {
        "arraycopy"(from, from_start, to, to_start, length) = arraycopy;
        "currentTimeMillis"() = current_millis;
        "nanoTime"() = |_| nano_time();
    }
}

/// Keys and values in turn. Of two with one key, the JDK keeps the later.
fn properties<'s>(thread: &mut Thread<'s>) -> Result<Handle<'s>> {
    let options = &vm().options;
    let home = options.jdk.to_string_lossy();
    let mut libraries = format!("{home}/lib");
    for (_, more) in options.properties.iter().filter(|(key, _)| key == BOOT_LIBRARY_PATH) {
        libraries = format!("{libraries}:{more}");
    }
    let library_path =
        env::var("LD_LIBRARY_PATH").map_or(LIBRARY_PATH.to_owned(), |first| format!("{first}:{LIBRARY_PATH}"));
    let mode = match (vm().has_compiler, options.policy) {
        (false, _) => "interpreted mode",
        (_, CompilePolicy::BeforeFirstCall) => "compiled mode",
        _ => "mixed mode",
    };
    let release = vm().release.number().to_string();
    let defaults = [["java.home", &home], ["java.class.path", ""], ["java.library.path", &library_path]];
    let read_only = [
        [BOOT_LIBRARY_PATH, &libraries],
        ["java.vm.name", "Crease"],
        ["java.vm.version", env!("CARGO_PKG_VERSION")],
        ["java.vm.vendor", "The Crease project"],
        ["java.vm.info", mode],
        ["java.vm.specification.name", "Java Virtual Machine Specification"],
        ["java.vm.specification.vendor", "Oracle Corporation"],
        ["java.vm.specification.version", &release],
        ["jdk.debug", "release"],
    ];
    let compiler = vm().has_compiler.then_some(["sun.management.compiler", "Crease JIT"]);
    let given = options.properties.iter().map(|(key, value)| [key.as_str(), value.as_str()]);
    let all = defaults.into_iter().chain(given).chain(read_only).chain(compiler);
    arrays::of_strings(thread, &all.flatten().collect::<Vec<_>>())
}

pub(super) fn current_millis(_: &Thread) -> i64 {
    clock::since_epoch().as_millis() as i64
}

/// The time since `seconds` after the epoch, or -1 if that is 2^32 seconds away or more.
fn nanos_since(_: &Thread, seconds: i64) -> i64 {
    let now = clock::since_epoch();
    let whole_seconds = now.as_secs() as i64;
    if whole_seconds.abs_diff(seconds) > u32::MAX.into() {
        return -1;
    }
    (whole_seconds - seconds) * NANOS_PER_SECOND + i64::from(now.subsec_nanos())
}

fn collect(thread: &mut Thread) {
    if vm().options.explicit_gc {
        collection::collect(thread, Collection::Requested);
        services().last_requested_collection.store(nano_time(), Relaxed);
    }
}

fn free_memory(_: &Thread) -> i64 {
    let usage = vm().heap.usage();
    usage.committed.saturating_sub(usage.used) as i64
}

fn halt(thread: &mut Thread, status: i32) {
    exit::exit(thread, status)
}
