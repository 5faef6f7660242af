//! The `crease` command: a `java`-style launcher, and the tools `profile`, `bench`, `compare`, `dump`, `check`, `passes`
//! and `home`.

#![deny(unsafe_code)]

mod bench;
mod check;
mod cli;
mod dump;
mod git;
mod interrupt;
mod java;
mod launcher;
mod output;
mod passes;
mod process;
mod profile;
mod usage;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;

use crate::cli::{Command, VmOptions};
use crate::usage::UsageError;

/// Class loading and compilation make many small allocations, for which it is quicker than the C library's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let arguments = std::env::args_os().skip(1).collect();
    // As a home's `bin/java`, Crease has no commands, and fails with `java`'s status.
    let home = launcher::home::own();
    let outcome = if home.is_some() { launcher::run(arguments, home.as_deref()) } else { dispatch(arguments) };
    outcome.unwrap_or_else(|error| {
        output::note(&format!("{} {error:#}", console::style("error:").for_stderr().red().bold()));
        ExitCode::from(if error.is::<UsageError>() && home.is_none() { 2 } else { 1 })
    })
}

fn dispatch(mut arguments: Vec<OsString>) -> Result<ExitCode> {
    // Crease's own options may come before the command.
    let mut position = 0;
    while let Some(span) = arguments.get(position).and_then(|argument| VmOptions::span(argument.to_str()?)) {
        position += span;
    }
    match arguments.get(position).and_then(|argument| argument.to_str()) {
        Some("run") => drop(arguments.remove(position)),
        Some("profile") => {
            arguments.remove(position);
            return launcher::profile(arguments);
        }
        Some(
            "bench" | "compare" | "completions" | "dump" | "check" | "passes" | "home" | "help" | "--help" | "-h"
            | "--version" | "-V",
        ) => {
            // clap wants the command first.
            arguments[..=position].rotate_right(1);
            return run_tool(cli::parse(arguments)?);
        }
        Some(word) => launcher::refuse_mistyped_command(word)?,
        None if arguments.is_empty() => return run_tool(cli::parse(arguments)?),
        None => {}
    }
    launcher::run(arguments, None)
}

fn run_tool(command: Command) -> Result<ExitCode> {
    match command {
        Command::Bench(options) => return bench::run(&options),
        Command::Compare(options) => return bench::compare::run(&options),
        Command::Dump(options) => return dump::run(&options),
        Command::Check(options) => return check::run(&options),
        Command::Passes(options) => passes::run(&options)?,
        Command::Home(options) => launcher::home::run(&options)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut <Command as clap::CommandFactory>::command(), "crease", &mut script);
            output::print(&String::from_utf8(script)?)?;
        }
        Command::Run(_) | Command::Profile { .. } => {
            unreachable!("clap only describes these; the launcher reads their arguments")
        }
    }
    Ok(ExitCode::SUCCESS)
}
