//! The optimising compiler: register code to SSA, our passes, then Cranelift. Internal to Crease; its API is not
//! stable. `docs/jit.md` is the map.
#![deny(unsafe_code)]

mod backend;
mod build;
mod driver;
mod ir;
mod passes;
mod perf_map;
mod target;
pub mod watch;

pub use driver::{Jit, JitOptions};
pub use passes::{PASSES, Pass};

/// Reads IR text, and prints it again.
#[cfg(feature = "fuzzing")]
pub fn reprint_ir(text: &str) -> anyhow::Result<String> {
    ir::parse::parse(text).map(|graph| graph.text())
}
