//! The optimising compiler: register code to SSA, our passes, then Cranelift. Internal to Crease; its API is not
//! stable. `docs/jit.md` is the map.
#![deny(unsafe_code)]

mod backend;
mod build;
mod driver;
mod ir;
mod passes;
mod perf_map;
pub mod profile;
mod target;
#[cfg(any(test, feature = "fuzzing"))]
mod text;
pub mod watch;
mod watcher;
mod window;

pub use backend::syntax;
pub use driver::{Jit, JitOptions};
pub use passes::{IntrinsicRow, PASSES, Pass, PassId, intrinsic_rows};

#[cfg(feature = "fuzzing")]
pub use text::reprint_ir;
