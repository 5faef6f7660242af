//! What can be read from Java source before it is compiled, even if it never will be.

pub mod module_info;
pub mod outline;
mod tokens;
