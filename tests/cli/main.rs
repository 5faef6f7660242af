//! The command line, as a person uses it.

mod bench;
mod check;
mod dump;
mod errors;
mod failing;
mod jdks;
mod launcher;
mod limits;
mod support;
mod verifier;
