//! `java.lang.management`. The beans' natives are bound here by name, and the JDK's libraries keep only those that ask
//! the operating system.

pub(super) mod memory;
pub(super) mod threads;
pub(super) mod thresholds;

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32};

use super::convert::{Returned, bindings, nothing};
use super::{arrays, missing, system};
use crate::base::stats::Count;
use crate::heap::{Root, Value};
use crate::runtime::jdk::known_management::{
    HAS_ALLOCATED_BYTES, HAS_COMPILE_TIME, HAS_CONTENTION_TIMES, HAS_LOCKED_MONITORS, HAS_LOCKED_SYNCHRONIZERS,
    HAS_OTHERS_CPU_TIME, HAS_OWN_CPU_TIME,
};
use crate::runtime::thread::Thread;
use crate::runtime::vm;
use crate::services::{jni, services};

#[derive(Default)]
pub(in crate::services) struct Management {
    /// The pools' beans, and then the collectors'.
    beans: OnceLock<Vec<Root>>,
    reports_contention: AtomicBool,
    /// The version of HotSpot's interface that the libraries have asked for.
    version: AtomicI32,
    /// When the VM started, since the epoch.
    start_millis: OnceLock<i64>,
}

fn management() -> &'static Management {
    &services().management
}

bindings! {
    "sun/management/VMManagementImpl" {
        "initOptionalSupportFields"() = declare_support;
        "getProcessId"([this]) = |_| std::process::id() as i32;
        "getStartupTime"([this]) = start_time;
        "getUptime0"([this]) = |_| uptime();
        "getTotalClassCount"([this]) = |_| vm().counts.get(Count::ClassesLoaded) as i64;
        "getUnloadedClassCount"([this]) = |_| vm().counts.get(Count::ClassesUnloaded) as i64;
        "getTotalCompileTime"([this]) = |_| vm().counts.get(Count::CompileMicros) as i64 / 1000;
        "getVerboseClass"([this]) = |_| vm().classes.is_verbose.load(Relaxed);
        "getVerboseGC"([this]) = |_| vm().collections.is_verbose.load(Relaxed);
    }
    "sun/management/ClassLoadingImpl" {
        "setVerboseClass"(is_on) = |_, is_on| vm().classes.is_verbose.store(is_on, Relaxed);
    }
    // Crease has none of HotSpot's flags.
    "com/sun/management/internal/Flag" {
        "initialize"() = nothing;
        "getInternalFlagCount"() = |_| 0;
        "getAllFlagNames"() = |thread| arrays::of_strings(thread, &[""; 0]);
        "getFlags"(names, flags, count) = |_, _: Value, _: Value, _: i32| 0;
    }
}

/// HotSpot's table of management functions, which the libraries ask for as they load. They then call only the one that
/// gives its version.
#[unsafe(no_mangle)]
extern "C" fn JVM_GetManagement(wanted: i32) -> *const unsafe extern "C" fn() -> Returned {
    type Function = unsafe extern "C" fn() -> Returned;
    const GET_VERSION: usize = 2;
    static TABLE: [Function; 64] = {
        let mut table = [refuse as Function; 64];
        table[GET_VERSION] = version;
        table
    };

    unsafe extern "C" fn version() -> Returned {
        // SAFETY: the libraries call it only while a native method loads them.
        unsafe {
            jni::enter(Thread::current().cast(), |thread| {
                Ok(Returned::new(thread, management().version.load(Relaxed).into()))
            })
        }
    }

    unsafe extern "C" fn refuse() -> Returned {
        const FEATURE: &str = "heap dumps, diagnostic commands and HotSpot's internal counters";
        // SAFETY: the libraries call these only from native methods.
        unsafe { jni::enter(Thread::current().cast(), |thread| Err(missing::unsupported(thread, FEATURE))) }
    }

    management().version.store(wanted, Relaxed);
    TABLE.as_ptr()
}

fn declare_support(thread: &Thread) {
    for field in [
        &HAS_ALLOCATED_BYTES,
        &HAS_COMPILE_TIME,
        &HAS_CONTENTION_TIMES,
        &HAS_LOCKED_MONITORS,
        &HAS_LOCKED_SYNCHRONIZERS,
        &HAS_OTHERS_CPU_TIME,
        &HAS_OWN_CPU_TIME,
    ] {
        field.set(field.statics(thread), 1);
    }
}

fn uptime() -> i64 {
    vm().started.elapsed().as_millis() as i64
}

fn start_time(thread: &Thread) -> i64 {
    *management().start_millis.get_or_init(|| system::current_millis(thread) - uptime())
}
