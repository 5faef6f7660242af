//! What the back end knows of the VM: where things are within its records, and how to find a particular record.
//!
//! The constants and plain types that are re-exported here need no running VM. All that does is behind
//! [`Addresses`], so a table can stand in for it.

pub(crate) use crease_vm::FreeRanges;
pub(crate) use crease_vm::class::SubtypeTest;
pub(crate) use crease_vm::compiler::{
    CodeSpaceFull, DirectDowncall, HeldLock, KeptObject, Location, Sampler, Source, TableProbe, layout,
};

use crate::ir::{ClassId, LeafCall, MethodId, ObjectId, Site};

pub(crate) struct Leaf {
    pub address: usize,
    /// Whether it takes the thread ahead of the other arguments.
    pub takes_thread: bool,
}

/// The half of the window that only the back end looks through.
pub(crate) trait Addresses {
    fn class_record(&self, class: ClassId) -> u32;
    /// What the offsets of the class's static fields are from. It never moves.
    fn statics(&self, class: ClassId) -> u32;
    fn subtype_test(&self, target: ClassId) -> SubtypeTest;
    /// How to find a class or string literal of the class's constant pool.
    fn table_probe(&self, class: ClassId, index: u16) -> TableProbe;

    fn method_record(&self, method: MethodId) -> u32;
    /// Where its compiled code starts. This one answer is never remembered: the linker asks under its lock, and is
    /// told of every later change.
    fn compiled_entry(&self, method: MethodId) -> Option<usize>;
    /// Its place in the vtable, or for an interface's method in the itable.
    fn table_index(&self, method: MethodId) -> u16;
    /// For a linker that only passes the call on, the offsets that lead from its method handle or member name to its
    /// target. Each but the last holds a reference.
    fn linker_path(&self, method: MethodId) -> Option<Vec<u32>>;
    /// See [`crease_vm::compiler::linker_selector`].
    fn linker_selector(&self, method: MethodId) -> Option<usize>;
    /// For a foreign call.
    fn downcall(&self, linker: MethodId, entry_point: ObjectId) -> DirectDowncall;
    /// Starts the sampler of a call, which is inlined through the other sites.
    fn sampler(&self, sites: &[Site]) -> usize;
    /// The register in which the method's frames hold the bindings of scoped values, if they do.
    fn scoped_bindings_register(&self, method: MethodId) -> Option<u16>;

    /// See [`crease_vm::compiler::has_wide_references`].
    fn has_wide_references(&self) -> bool;
    fn object(&self, object: ObjectId) -> Location;
    fn leaf(&self, function: LeafCall) -> Leaf;
}
