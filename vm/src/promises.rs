//! What the types promise about objects that move. Each promise is a pair of tests that differ in one line: the first
//! compiles, and the second must not.
//!
//! # An object cannot be kept across a collection
//! Whatever may collect takes the thread mutably, as `poll` does. An [`Obj`] borrows the thread, so it is read again
//! from its [`Handle`] afterwards.
//! ```no_run
//! # use crease_vm::promises::*;
//! fn length(thread: &mut Thread, array: Handle) -> u32 {
//!     let object = array.get(thread);
//!     thread.poll();
//!     array.get(thread).length()
//! }
//! ```
//! ```compile_fail,E0502
//! # use crease_vm::promises::*;
//! fn length(thread: &mut Thread, array: Handle) -> u32 {
//!     let object = array.get(thread);
//!     thread.poll();
//!     object.length()
//! }
//! ```
//!
//! # Nor can what was read from an object that never moves
//! A mirror stays where it is, but the objects that it refers to do not.
//! ```no_run
//! # use crease_vm::{class::Class, promises::*};
//! fn keep<'t>(thread: &'t Thread, class: &'static Class) {
//!     let object: Obj<'t> = class.mirror().get(thread);
//! }
//! ```
//! ```compile_fail
//! # use crease_vm::{class::Class, promises::*};
//! fn keep<'t>(thread: &'t Thread, class: &'static Class) {
//!     let object: Obj<'static> = class.mirror().get(thread);
//! }
//! ```
//!
//! # A handle cannot be kept past its scope
//! One that is returned from a scope keeps the thread borrowed, and a handle is of no use without the thread.
//! ```no_run
//! # use crease_vm::promises::*;
//! fn length(thread: &mut Thread, array: Handle) -> u32 {
//!     let inner = thread.scope(|thread| thread.handle(array.get(thread)));
//!     array.get(thread).length()
//! }
//! ```
//! ```compile_fail,E0502
//! # use crease_vm::promises::*;
//! fn length(thread: &mut Thread, array: Handle) -> u32 {
//!     let inner = thread.scope(|thread| thread.handle(array.get(thread)));
//!     inner.get(thread).length()
//! }
//! ```
//! The same goes for one that is stored in a variable outside.
//! ```no_run
//! # use crease_vm::promises::*;
//! fn length(thread: &mut Thread, array: Handle) -> u32 {
//!     let mut kept = array;
//!     thread.scope(|thread| _ = thread.handle(array.get(thread)));
//!     kept.get(thread).length()
//! }
//! ```
//! ```compile_fail,E0502
//! # use crease_vm::promises::*;
//! fn length(thread: &mut Thread, array: Handle) -> u32 {
//!     let mut kept = array;
//!     thread.scope(|thread| kept = thread.handle(array.get(thread)));
//!     kept.get(thread).length()
//! }
//! ```

pub use crate::heap::Handle;
pub use crate::layout::Obj;
pub use crate::runtime::thread::Thread;
