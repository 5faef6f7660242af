//! The command line, as a person uses it.

mod bench;
mod check;
mod compilation;
mod conventions;
mod dump;
mod errors;
mod failing;
mod jdks;
mod launcher;
mod limits;
mod mapped_files;
mod real_programs;
mod runtime;
mod support;
mod verifier;
