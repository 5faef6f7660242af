//! Native methods: the `JVM_*` functions that the JDK's libraries import, and the natives that are bound in Rust.
//!
//! Each is written once, as a typed Rust function. A module's `exports!` table makes it a `JVM_*` function, and its
//! `bindings!` table binds it to a Java method directly, so that a call does not cross JNI.

pub(crate) mod arraycopy;
mod arrays;
mod assertions;
pub(crate) mod backtrace;
pub(crate) mod boxing;
mod callers;
mod convert;
mod foreign;
mod host;
mod loading;
mod management;
pub(crate) mod math;
mod missing;
mod modules;
mod null_pointer;
mod object;
mod perf;
mod raw_memory;
pub(crate) mod reflection;
mod service;
pub(crate) mod signals;
mod stack_walker;
pub(crate) mod system;
pub(crate) mod thread_dump;
mod thread_snapshot;
mod threads;

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use crease_classfile::AccessFlags;
use smallvec::SmallVec;

use crate::class::Method;
use crate::heap::Value;
use crate::thread::{Thread, monitor};
use crate::{Result, invoke, jni};

/// Takes the receiver, if any, and then the arguments.
pub(crate) type RustNative = fn(&mut Thread, &[Value]) -> Result<Value>;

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

/// Runs a native method, whose frame and handle scope are in place.
///
/// # Safety
/// `args` are values for the method's parameters, read since the last safepoint.
#[inline(always)]
pub(crate) unsafe fn call(thread: &mut Thread, method: &'static Method, args: &[u64]) -> Result<u64> {
    // SAFETY: by the contract.
    unsafe {
        match method.native.get() {
            Some(Binding::Typed(function)) if !is_synchronized(method) => function(thread, method, args),
            _ => call_with_handles(thread, method, args),
        }
    }
}

#[inline]
fn is_synchronized(method: &Method) -> bool {
    method.flags().contains(AccessFlags::SYNCHRONIZED)
}

/// # Safety
/// As for [`call`].
#[inline(never)]
unsafe fn call_with_handles(thread: &mut Thread, method: &'static Method, args: &[u64]) -> Result<u64> {
    // SAFETY: by the contract.
    let value = |(kind, bits): (_, &u64)| unsafe { Value::from_bits(thread, Some(kind), *bits) };
    let args: SmallVec<[Value; 8]> = method.parameters().iter().copied().zip(args).map(value).collect();
    let result = if is_synchronized(method) { run_locked(thread, method, &args) } else { run(thread, method, &args) };
    result.map(|result| result.bits(thread))
}

fn run_locked(thread: &mut Thread, method: &'static Method, args: &[Value]) -> Result<Value> {
    let lock = if method.is_static() { method.class().mirror() } else { args[0].reference().expect("a receiver") };
    monitor::enter(thread, lock);
    let result = run(thread, method, args);
    monitor::exit(thread, lock).and(result)
}

/// JNI's `RegisterNatives`, for one method.
pub(crate) fn register(method: &Method, address: usize) {
    if let Binding::C(function) = binding(method) {
        function.store(address, Release);
    }
}

/// Makes the next call search the libraries again.
pub(crate) fn unregister(method: &Method) {
    register(method, 0);
}

fn is_written_in_c(method: &Method) -> bool {
    matches!(method.native.get(), Some(Binding::C(_)))
}

#[inline]
fn run(thread: &mut Thread, method: &'static Method, args: &[Value]) -> Result<Value> {
    match binding(method) {
        Binding::Typed(function) => {
            let args: SmallVec<[u64; 8]> = args.iter().map(|arg| arg.bits(thread)).collect();
            // SAFETY: the arguments were just read, and the result is read at once.
            unsafe { function(thread, method, &args).map(|bits| Value::from_bits(thread, method.return_kind(), bits)) }
        }
        Binding::Rust(function) => function(thread, args),
        Binding::C(function) => {
            let mut address = function.load(Acquire);
            if address == 0 {
                address = jni::find(thread, method)?;
                function.store(address, Release);
            }
            jni::call(thread, method, address, args)
        }
    }
}

#[inline]
fn binding(method: &Method) -> &Binding {
    method.native.get_or_init(|| rust_native(method).unwrap_or(Binding::C(AtomicUsize::new(0))))
}

fn rust_native(method: &Method) -> Option<Binding> {
    const TABLES: &[fn(&str, &str) -> Option<Binding>] = &[
        arraycopy::bound,
        backtrace::bound,
        callers::bound,
        foreign::bound,
        management::bound,
        management::memory::bound,
        management::threads::bound,
        management::thresholds::bound,
        |class, method| missing::bound(class, method).map(Binding::Rust),
        math::bound,
        object::bound,
        perf::bound,
        raw_memory::bound,
        reflection::array::bound,
        reflection::class::bound,
        |class, method| stack_walker::bound(class, method).map(Binding::Rust),
        system::bound,
        threads::bound,
    ];
    let class = Some(method.class()).filter(|class| class.is_boot())?;
    TABLES
        .iter()
        .find_map(|bound| bound(class.name(), method.name()))
        .or_else(|| invoke::rust_native(method).map(Binding::Rust))
}
