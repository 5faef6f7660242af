//! `crease profile`: runs a program in this process, and reports where its time went as the VM exits.

mod findings;
mod folded;
mod names;
mod outline;
mod page;
mod sources;
mod summary;
mod text;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use anyhow::Result;
use clap::{CommandFactory, Parser};
use crease_jit::Jit;
use crease_jit::profile::Journal;
use crease_vm::profiler::{self, Recording};

use self::findings::Findings;
use self::summary::Summary;
use crate::java::jdk::Jdk;
use crate::output;

pub const USAGE: &str = "\
crease profile [OPTIONS] CLASS [ARGUMENT]...
       crease profile [OPTIONS] FILE.java [ARGUMENT]...
       crease profile [OPTIONS] -jar FILE [ARGUMENT]...
       crease profile [OPTIONS] -m MODULE[/CLASS] [ARGUMENT]...";

pub const HELP: &str = "Every option of `crease run` works too. Ctrl-C ends the program, and still gives its profile.";

// A doc comment here would replace the command's own in the help.
#[derive(Parser)]
#[command(name = "crease profile", args_override_self = true)]
pub struct ProfileOptions {
    /// Write a page with a flame graph, which leads to each hot method's source, IR and machine code
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write folded stacks, for other flame-graph viewers
    #[arg(long, value_name = "FILE")]
    folded: Option<PathBuf>,
    /// Write the summary here [default: standard error]
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// How many methods the summary lists
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// More folders and jars in which to find source files for the page
    #[arg(long, value_name = "PATH")]
    sources: Option<OsString>,
}

impl ProfileOptions {
    /// Whether it is one of these. Each takes a value.
    pub fn has(name: &str) -> bool {
        let command = ProfileOptions::command();
        name.strip_prefix("--")
            .is_some_and(|long| command.get_arguments().any(|option| option.get_long() == Some(long)))
    }
}

pub struct Program {
    /// Its name and arguments.
    pub command: String,
    /// Its source file or jar, and its class path.
    pub files: Vec<PathBuf>,
}

pub struct Session {
    pub journal: &'static Journal,
    options: ProfileOptions,
    program: Program,
    source_roots: Vec<PathBuf>,
    jdk: Jdk,
}

impl Session {
    /// Fails now on whatever would fail once the program has run.
    pub fn new(flags: &[String], jdk: &Jdk, program: Program) -> Result<Session> {
        let mut options = ProfileOptions::parse_from(["crease"].into_iter().chain(flags.iter().map(String::as_str)));
        for path in [&mut options.html, &mut options.folded, &mut options.summary].into_iter().flatten() {
            output::check_writable(path)?;
            // C code may change the current folder.
            *path = std::path::absolute(&path)?;
        }
        let source_roots = sources::roots(options.sources.as_deref(), &program.files)?;
        Ok(Session { journal: Box::leak(Box::default()), options, program, source_roots, jdk: jdk.clone() })
    }

    pub fn shows_code(&self) -> bool {
        self.options.html.is_some()
    }

    /// The VM starts next.
    pub fn start(self, jit: Option<&'static Jit>) -> Result<()> {
        let errors = output::StandardError::keep()?;
        profiler::start(Some(Box::new(Running { session: self, jit, errors, findings: Mutex::default() })))
    }

    /// One output that fails does not stop the others, and the exit status stays the program's.
    fn report(&self, findings: &Findings, jit: Option<&Jit>, errors: &output::StandardError) {
        let summary = Summary::new(findings, self.journal);
        let text = text::render(&summary, self.options.top);
        let mut outcomes = Vec::new();
        match &self.options.summary {
            Some(path) => outcomes.push(output::write_file(path, &text)),
            None => errors.print(&format!("\n{text}")),
        }
        if let Some(path) = &self.options.folded {
            outcomes.push(output::write_file(path, &folded::render(&findings.tree)));
        }
        if let Some(path) = &self.options.html {
            let page = page::render(self, &summary, jit, errors);
            outcomes.push(page.and_then(|page| output::write_file(path, &page)));
        }
        for error in outcomes.into_iter().filter_map(Result::err) {
            errors.print(&format!("error: {error:#}\n"));
        }
    }
}

struct Running {
    session: Session,
    jit: Option<&'static Jit>,
    errors: output::StandardError,
    findings: Mutex<Findings>,
}

impl Running {
    fn findings(&self) -> MutexGuard<'_, Findings> {
        self.findings.lock().expect("a panic ends the VM")
    }
}

impl profiler::Reporter for Running {
    fn add(&self, recording: Recording) {
        self.findings().add(recording, self.session.journal);
    }

    fn forget_dead(&self) {
        self.findings().forget_dead(self.session.journal);
    }

    fn report(&self) {
        self.session.report(&self.findings(), self.jit, &self.errors);
    }
}
