//! The command line, as a person uses it. The harness is tested on HotSpot, apart from any fault in the VM.

mod bench;
mod dump;
mod errors;
mod launcher;
mod support;
