//! Running Java: the class loader and its tables, the heap, threads, the interpreter, and the natives that the JDK's
//! class library needs.
//!
//! The modules are floors, and each uses only those below it. From the top: `launch`, `services`, `execution`,
//! `runtime`, `heap`, `layout` and `base`. A floor calls upward only through `heap::Roots`, `runtime::Engine` and
//! `runtime::Natives`.
//!
//! What is public beyond [`run`] and its options is the view that a compiler gets. It is internal to Crease, and is
//! not stable.

mod base;
mod execution;
mod heap;
mod launch;
mod layout;
pub mod promises;
mod runtime;
mod services;

pub use base::free_ranges::FreeRanges;
pub use base::options::{
    AssertionScope, AssertionSwitch, CompileCommand, CompilePolicy, Directive, Launch, Main, Options, Report,
};
pub use execution::compiler;
pub use execution::interpreter::{Profile, TypeProfile};
pub use heap::Root;
pub use launch::run;
pub use layout::code;
pub use runtime::class;
pub use runtime::jdk::{Core, Release, core};
pub use runtime::profiler;
