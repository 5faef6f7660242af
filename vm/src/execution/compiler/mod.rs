//! The VM's side of compilation: what it asks of a compiler, and what compiled code may ask of it.
//!
//! # Calling convention
//! Compiled code follows System V, keeps `rbp` as a frame pointer, and finds its thread in `r15`. The first
//! argument is the callee's [`Method::address`]; the Java arguments follow. Arguments and the result all travel as
//! integers (a float as its bits), and the upper half of a 32-bit value is undefined. A call goes to the address in
//! the callee's entry word ([`layout::METHOD_ENTRY`]), which leads to compiled code or into the interpreter.
//!
//! No reference stays in a machine register across a call. After a call, code tests [`layout::THREAD_PENDING`]. To
//! throw to its caller it returns with the exception still pending.
//!
//! A continuation may yield in a call, a [`RuntimeCall::Execute`] or a [`RuntimeCall::MonitorEnter`]. The frame then goes
//! on at another address and with another `r15`, so it keeps neither of those across one.

pub(crate) mod broker;
mod code_space;
mod constants;
mod deoptimise;
mod downcalls;
pub mod layout;
mod leaves;
mod linkers;
pub mod log;
mod queue;
mod removed;
mod runtime_calls;
mod sampling;
pub(super) mod stubs;

pub use code_space::CodeSpaceFull;
pub use constants::{Constant, ObjectConstant, TableProbe};
pub use downcalls::DirectDowncall;
pub use leaves::LeafCall;
pub use linkers::{linker_callee, linker_path, linker_selector};
pub use runtime_calls::RuntimeCall;
pub(super) use sampling::Samplers;
pub use sampling::{Receivers, Sampler};
pub use stubs::call_runtime_address;

use crate::runtime::class::{self, Class, Method};
pub use crate::runtime::compiled::embedded::only_implementor;
pub use crate::runtime::compiled::{
    Assumption, Blueprint, CompiledCode, DeoptFrame, DeoptPoint, HeldLock, KeptObject, Location, RemovedObject,
    Request, Resume, Safepoint, Scope, Source, Trap, VectorBlueprint,
};
pub use crate::runtime::jdk::release;

/// A JIT compiler. Its methods run on the compiler thread, or on a Java thread that counts as blocked, so
/// collections and class loading go on meanwhile. Whatever the VM tells a compilation of stays alive until that ends. After
/// that, a class or a method lasts until [`Compiler::forget_dead_classes`]; for objects, see
/// [`crate::Options::repeats_compilations`].
pub trait Compiler: Send + Sync {
    /// On an error the method stays interpreted; after [`CodeSpaceFull`], only until there is room.
    fn compile(&self, request: Request) -> anyhow::Result<CompiledCode>;

    /// The method's entry has changed, so direct calls must go to the new one.
    fn relink(&self, method: &'static Method);

    /// This code for `method` has been given up: at `exit`, or else because an assumption broke or a profile changed.
    /// The world may be stopped.
    fn retired(&self, method: &'static Method, code: &CompiledCode, exit: Option<&DeoptPoint>);

    /// Nothing will run this code again, or call it. The world may be stopped.
    fn free(&self, code: &CompiledCode);

    /// The [dead](Class::is_dead) classes are about to be freed. The world is stopped.
    fn forget_dead_classes(&self);

    /// Whether the instruction, which compiled code leaves to the VM, would be compiled in line by now.
    fn can_link(&self, site: Scope) -> bool;

    /// The size of the machine instruction that `code` starts with. A signal handler asks.
    fn instruction_length(&self, code: &[u8]) -> usize;

    /// Called once as the VM exits, when the world has stopped for good.
    fn finish(&self);
}

/// Whether objects may lie above 4 GiB; see [`layout::REFERENCE_ROTATION`]. It changes at most once, to `true`.
pub fn has_wide_references() -> bool {
    crate::runtime::vm().heap.is_wide()
}

/// The loaded classes of this internal name, whatever their loaders.
pub fn classes_named(name: &str) -> Vec<&'static Class> {
    class::all_classes().into_iter().filter(|class| class.name() == name).collect()
}
