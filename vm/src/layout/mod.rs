//! What lies where in memory: the address space, objects, metadata and register code. Nothing here allocates an
//! object, or knows of threads.
//!
//! Three kinds of address are kept apart by their types:
//!
//! | type | is |
//! |---|---|
//! | [`RawRef`] | a reference as it is stored. An [`Obj`] is one that is known to be current, and not null |
//! | [`Slot`] | where a reference is stored: a field, an element or a root |
//! | [`Meta`] | a pointer to metadata, such as a class's record |

pub(crate) mod access;
mod arena;
pub(crate) mod bulk;
pub(crate) mod cards;
pub mod code;
mod elements;
pub(crate) mod memory;
mod metadata;
pub(crate) mod object;
mod reference;
mod shape;
mod side_table;

pub(crate) use arena::Arena;
pub(crate) use elements::{Elements, Primitive};
pub(crate) use metadata::{AtomicMeta, Meta, MetaSlice, Metadata, address_of};
pub use object::Obj;
pub(crate) use reference::{ALIGNMENT_BITS, RawRef, Slot};
pub(crate) use shape::{ObjectLayout, Shape, Strength};
pub(crate) use side_table::SideTable;
