//! Compiled code as the runtime knows it: where it lies, what its frames hold, and what it assumes.

pub(crate) mod assumptions;
mod cache;
mod call_sites;
pub(crate) mod embedded;
mod metadata;
pub(super) mod reclaim;
mod removed;

pub(crate) use cache::{CodeCache, Installed};
pub use call_sites::CallSiteWatch;
pub use metadata::{
    Assumption, CompiledCode, DeoptFrame, DeoptPoint, HeldLock, KeptObject, Location, Request, Resume, Safepoint,
    Scope, Source, Trap,
};
pub use removed::{Blueprint, RemovedObject, VectorBlueprint};
