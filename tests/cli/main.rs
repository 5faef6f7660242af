//! The command line, as a person uses it. The harness is tested on HotSpot, apart from any fault in the VM.

mod bench;
mod errors;
mod support;
