//! The compiler's part in `crease profile`: it turns sampled addresses into Java frames, and shows the code that they
//! fell in.
//!
//! Recording each step of every compilation would slow the program down. So the [`Journal`] keeps only what each
//! compilation was told by the VM, and those that turn out to matter are made again at the end.
#![forbid(unsafe_code)]

mod calls;
mod explain;
mod journal;
mod stacks;

pub use calls::{Call, CallTree, Label, Visit, Way};
pub use explain::uncompiled;
pub(crate) use journal::Entry;
pub use journal::{CodeId, Journal, Loss};
