//! What a compiler tells the VM about the code it made.

use std::sync::Arc;

use super::CallSiteWatch;
use crate::layout::code::{Pc, Reg};
use crate::runtime::class::{Class, Method};

/// One compilation that the VM wants.
#[derive(Clone, Copy)]
pub struct Request {
    /// It has register code.
    pub method: &'static Method,
    /// Compile an entry at this loop header instead of the method's own. Its arguments are the method's address
    /// and a pointer to the interpreter frame's registers, 8 bytes each; it returns as the method would.
    pub osr: Option<Pc>,
    /// Whether paths that never ran may be left out. Not so without a profile, or after many deoptimisations.
    pub speculate: bool,
}

/// Machine code that is ready to run. The VM says when to free it.
pub struct CompiledCode {
    /// The entry point, which is also the lowest address.
    pub start: usize,
    pub size: usize,
    /// One for every call but `LeafCall`s, sorted by offset.
    pub safepoints: Vec<Safepoint>,
    /// Indexed by the number that the code passes to `RuntimeCall::Deoptimise`.
    pub deopt_points: Vec<DeoptPoint>,
    pub assumptions: Vec<Assumption>,
    /// Whether it decodes references. If not, it is right only while the heap is narrow.
    pub has_wide_references: bool,
    /// All that the code or this description names, a method by its class. The code is freed if any of them dies.
    pub classes: Vec<&'static Class>,
    pub objects: Vec<Location>,
    /// The offset of each instruction that may fault on null, in order, and of where to go on then.
    pub faults: Vec<(u32, u32)>,
}

/// How compiled code finds an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// The object's own address, which never changes.
    Fixed(u32),
    /// The address of a 32-bit cell, from which the reference is loaded again after each safepoint.
    Cell(u32),
}

impl CompiledCode {
    /// About how many bytes it takes, with this description.
    pub(super) fn weight(&self) -> usize {
        const PER_POINT: usize = 160;
        self.size + (self.safepoints.len() + self.deopt_points.len()) * PER_POINT
    }
}

/// A call in compiled code, at which the frame may be walked.
pub struct Safepoint {
    /// Of the return address, from `start`.
    pub offset: u32,
    /// The stack slots that hold 32-bit references, as offsets from `rsp` at the call.
    pub references: Box<[u32]>,
    /// The Java frames that are here, outermost first. Empty for the call that deoptimises, since the
    /// interpreter's frames then stand for them.
    pub scopes: Box<[Scope]>,
    /// Innermost first. An object that the compiler has done without is left out.
    pub locks: Box<[HeldLock]>,
    /// Whether any of the scopes holds a lock, even one that is left out there.
    pub is_locked: bool,
    /// What the innermost frame with a [`Method::scoped_bindings_register`] has there.
    pub scoped_bindings: Option<KeptObject>,
}

/// An object that a compiled frame has locked, for thread dumps.
#[derive(Clone, Copy)]
pub struct HeldLock {
    /// The position in [`Safepoint::scopes`] of the method that locked it.
    pub scope: usize,
    pub object: KeptObject,
}

/// Where an object of a compiled frame is.
#[derive(Clone, Copy)]
pub enum KeptObject {
    /// At this position in [`Safepoint::references`].
    InSlot(usize),
    /// At this address, which never changes.
    Fixed(u32),
    /// In the root cell at this address.
    InCell(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scope {
    pub method: &'static Method,
    pub pc: Pc,
}

/// How to go on in the interpreter. The code passes a buffer of 8-byte values: each frame's registers in the order
/// given here, then the result for [`Resume::After`] if the instruction has a destination.
pub struct DeoptPoint {
    /// Outermost first. All but the last are in the middle of a call, and list [`crate::layout::code::Code::live_across`].
    pub frames: Box<[Arc<DeoptFrame>]>,
    /// How the last frame goes on, unless an exception is pending: that is thrown at its `pc`.
    pub resume: Resume,
    /// The speculation that failed. It is recorded at the last frame's `pc`, and the code is replaced.
    /// With [`Resume::After`], [`Trap::Exception`] counts only if one is pending.
    pub trap: Option<Trap>,
    pub objects: Box<[super::RemovedObject]>,
}

/// Where a value is that the code leaves out of the buffer.
#[derive(Clone, Copy)]
pub enum Source {
    Bits(u64),
    /// The reference at this offset among the frame's roots.
    Root(u32),
}

pub struct DeoptFrame {
    /// By position among the frame's values.
    pub unwritten: Box<[(u32, Source)]>,
    pub scope: Scope,
    pub registers: Box<[Reg]>,
    /// How many values follow the registers', to describe [`DeoptPoint::objects`].
    pub extra: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resume {
    /// Run the instruction at `pc`. The frame lists [`crate::layout::code::Code::live_before`].
    Before,
    /// The instruction at `pc` is done. The frame lists [`crate::layout::code::Code::live_across`].
    After,
}

/// Why compiled code gave up at an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trap {
    /// The instruction threw: a check failed, or a callee threw. The interpreter records this one too.
    Exception,
    /// A path that had never run.
    Unreached,
    /// The instruction was not linked, or its class not initialised.
    Unlinked,
    /// An object was not of the class that the profile showed, or was null where none had been.
    TypeProfile,
    /// A check made ahead of a loop failed.
    LoopPredicate,
    /// A loop that was taken to be short and in bounds was not.
    ShortLoop,
}

/// A fact about the loaded classes. Loading a class that breaks it invalidates the code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Assumption {
    /// [`Class::is_leaf`] holds.
    LeafClass(&'static Class),
    /// [`Method::is_overridden`] does not hold.
    NotOverridden(&'static Method),
    /// [`Class::only_implementor`] of `interface` is `class`.
    OnlyImplementor { interface: &'static Class, class: &'static Class },
    /// A call site keeps the target that it had after so many changes.
    CallSiteTarget { site: CallSiteWatch, changes: u32 },
}
