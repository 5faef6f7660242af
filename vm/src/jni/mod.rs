//! The Java Native Interface: finding and calling native methods, and the functions that they call back.
//!
//! C code runs with its thread safe, so a collection need not wait for it. Each function that it calls makes the
//! thread run again for as long as that takes.

mod abi;
mod arrays;
mod call;
mod classes;
pub(crate) mod critical;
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

pub(crate) use call::call;
pub(crate) use env::{Env, Holdings, enter, release_all};
pub(crate) use exit::end_process;
pub(crate) use float_mode::keeping_float_mode;
pub(crate) use invocation::is_supported_version;
pub(crate) use library::{find, load_libjava};

const OK: i32 = 0;
const FAILED: i32 = -1;

/// The status that a function returns. An exception stays pending.
fn status(result: crate::Result<()>) -> i32 {
    result.map_or(FAILED, |()| OK)
}
