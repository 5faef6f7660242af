//! Running Java: the class loader and its tables, the heap, threads, the interpreter, and the natives that the JDK's
//! class library needs.
//!
//! What is public beyond [`run`] and its options is the view that a compiler gets. It is internal to Crease, and is
//! not stable.

mod boot;
mod cgroup;
pub mod class;
pub mod code;
pub mod compiler;
mod crash;
mod error;
mod heap;
mod interpreter;
mod invoke;
mod jdk;
mod jni;
mod launch;
mod machine;
mod memory;
mod natives;
mod options;
mod out_of_memory;
mod stats;
mod thread;

use std::io::Write;
use std::sync::OnceLock;
use std::time::Instant;

use crease_classfile::Image;
use error::{Error, Result, Thrown};
pub use heap::Root;
pub use interpreter::{Profile, TypeProfile};
pub use jdk::{Core, Release, core};
pub use launch::run;
pub use options::{
    AssertionScope, AssertionSwitch, CompileCommand, CompilePolicy, Directive, Launch, Main, Options, Report,
};

/// The one VM of the process.
struct Vm {
    started: Instant,
    options: Options,
    heap: heap::Heap,
    /// The JDK's `lib/modules`.
    image: Image<'static>,
    release: Release,
    compiler: Option<Box<dyn compiler::Compiler>>,
}

static VM: OnceLock<Vm> = OnceLock::new();

#[inline]
fn vm() -> &'static Vm {
    VM.get().expect("the VM has started")
}

/// Prints a line of `-verbose` output.
fn log(topic: &str, message: std::fmt::Arguments<'_>) {
    _ = writeln!(std::io::stdout(), "[{:.3}s][{topic}] {message}", vm().started.elapsed().as_secs_f64());
}
