//! Tests against the installed JDK: its classes, its compiler and its disassembler.

mod attributes;
mod bytecode;
mod image;
mod jdk;
mod library;
mod malformed;
mod verifier;
