//! The command line, as a person uses it.

mod bench;
mod check;
mod compilation;
mod conventions;
mod dump;
mod errors;
mod failing;
mod heap;
mod home;
mod jdks;
mod jni;
mod launcher;
mod limits;
mod mapped_files;
mod options;
mod profile;
mod real_programs;
mod runtime;
mod sources;
mod support;
mod thread_dump;
mod unloading;
mod verifier;
mod virtual_threads;
