//! Native methods: the `JVM_*` functions that the JDK's libraries import, and the natives that are bound in Rust.
//!
//! Each is written once, as a typed Rust function. A module's `exports!` table makes it a `JVM_*` function, and its
//! `bindings!` table binds it to a Java method directly, so that a call does not cross JNI.

mod arrays;
mod assertions;

mod callers;
mod continuations;
mod convert;
mod foreign;
mod host;
mod loading;
pub(super) mod management;
pub(crate) mod math;
mod method_handles;
mod missing;
mod modules;
mod null_pointer;
mod object;
mod perf;
mod raw_memory;
pub(crate) mod reflection;
mod service;
pub(crate) mod signals;
mod stack_traces;
mod stack_walker;
pub(crate) mod system;
pub(crate) mod thread_dump;
mod thread_snapshot;
mod threads;
mod vectors;

use std::sync::atomic::Ordering::Release;

use crate::runtime::class::{Binding, Method};

/// JNI's `RegisterNatives`, for one method.
pub(crate) fn register(method: &Method, address: usize) {
    if let Binding::C(function) = method.binding() {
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

pub(super) fn bound_in_rust(method: &Method) -> Option<Binding> {
    const TABLES: &[fn(&str, &str) -> Option<Binding>] = &[
        stack_traces::bound,
        callers::bound,
        continuations::bound,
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
        vectors::bound,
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
        .or_else(|| method_handles::rust_native(method).map(Binding::Rust))
}
