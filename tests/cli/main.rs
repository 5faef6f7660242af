//! The command line, as a person uses it.

mod bench;
mod check;
mod conventions;
mod dump;
mod errors;
mod failing;
mod jdks;
mod jni;
mod launcher;
mod limits;
mod real_programs;
mod runtime;
mod support;
mod thread_dump;
mod verifier;
