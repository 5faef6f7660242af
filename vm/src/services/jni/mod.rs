//! The Java Native Interface: finding native methods, and the functions that they call back.
//!
//! C code runs with its thread safe, so a collection need not wait for it. Each function that it calls makes the
//! thread run again for as long as that takes.

mod abi;
mod arrays;
mod classes;

mod env;
mod exceptions;
mod exit;
mod float_mode;
pub(crate) mod foreign;
mod invocation;
mod library;
mod members;
mod objects;
mod references;
pub(crate) mod signal_chain;
mod strings;
mod table;

pub(crate) use env::enter;
pub(crate) use exit::end_process;
pub(crate) use float_mode::keeping_float_mode;
pub(crate) use invocation::is_supported_version;
pub(crate) use library::{find, load_libjava};
pub(super) use table::functions;

const OK: i32 = jni_sys::JNI_OK;
const FAILED: i32 = jni_sys::JNI_ERR;

/// The status that a function returns. An exception stays pending.
fn status(result: crate::runtime::Result<()>) -> i32 {
    result.map_or(FAILED, |()| OK)
}
