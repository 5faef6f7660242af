//! The `crease` command.

#![forbid(unsafe_code)]

mod bench;
mod cli;
mod java;
mod output;
mod usage;

use std::process::ExitCode;

use crate::cli::Command;
use crate::usage::UsageError;

fn main() -> ExitCode {
    let Command::Bench(options) = cli::parse(std::env::args_os().skip(1));
    bench::run(&options).unwrap_or_else(|error| {
        output::note(&format!("{} {error:#}", console::style("error:").for_stderr().red().bold()));
        ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
    })
}
