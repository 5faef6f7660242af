//! What `java`'s command line asks for. `parse` fills it in.

use std::fmt::Display;
use std::num::NonZeroU32;
use std::path::PathBuf;

use crease_vm::{CompilePolicy, Main, Options};

use crate::java::class_path::ClassPath;

/// Only `-XX:MaxDirectMemorySize` may set it.
pub const DIRECT_MEMORY_PROPERTY: &str = "sun.nio.MaxDirectMemorySize";

pub struct Arguments {
    /// The VM's options, but for those that depend on the JDK, the class path and `crease_flags`.
    pub options: Options,
    /// The options that every command takes, for clap to read.
    pub crease_flags: Vec<String>,
    /// Those of `crease profile`, if that is the command.
    pub profile_flags: Option<Vec<String>>,
    pub class_path: Option<ClassPath>,
    pub interpret_only: bool,
    pub deopt_stress: Option<NonZeroU32>,
    /// `-XX:ReservedCodeCacheSize`.
    pub code_space: Option<usize>,
    pub show_version: Option<VersionForm>,
    /// The value of `--source`.
    pub source_release: Option<String>,
    /// The file in which `crease dump` says what it wants to see.
    pub watch: Option<String>,
    pub action: Action,
    pub program_arguments: Vec<String>,
    /// `-XX:-EnableContended`. It holds wherever it stands among the options, so it takes effect at the end.
    pub ignores_contended: bool,
    /// `-XX:+IgnoreUnrecognizedVMOptions`, which does too.
    pub ignores_unknown: bool,
}

pub enum Action {
    Run(Main),
    RunSource(String),
    /// Start no VM.
    Nothing,
    Help,
}

#[derive(Clone, Copy)]
pub struct VersionForm {
    /// An option with two dashes prints on standard output, and without quotes.
    pub is_modern: bool,
    /// One line, as `-fullversion` gives.
    pub is_brief: bool,
}

impl Arguments {
    pub fn new() -> Arguments {
        Arguments {
            options: Options::new(PathBuf::new()),
            crease_flags: Vec::new(),
            profile_flags: None,
            class_path: None,
            interpret_only: false,
            deopt_stress: None,
            code_space: None,
            show_version: None,
            source_release: None,
            watch: None,
            action: Action::Nothing,
            program_arguments: Vec::new(),
            ignores_contended: false,
            ignores_unknown: false,
        }
    }

    pub fn command(&self) -> &'static str {
        if self.profile_flags.is_some() { "profile" } else { "run" }
    }

    pub fn set_property(&mut self, name: &str, value: impl Display) {
        self.options.properties.push((name.to_owned(), value.to_string()));
    }

    /// Undoes an earlier `-Xint`.
    pub fn set_compile_policy(&mut self, policy: CompilePolicy) {
        self.options.policy = policy;
        self.interpret_only = false;
    }

    /// The policies that compile sooner always make the caller wait, so this leaves them alone.
    pub fn set_background_compilation(&mut self, on: bool) {
        if matches!(self.options.policy, CompilePolicy::Background | CompilePolicy::Synchronous) {
            self.options.policy = if on { CompilePolicy::Background } else { CompilePolicy::Synchronous };
        }
    }

    /// 0 asks for the default.
    pub fn set_stack_size(&mut self, bytes: u64) {
        self.options.stack_size = (bytes > 0).then_some(bytes as usize);
    }
}

impl VersionForm {
    pub fn of(option: &str) -> VersionForm {
        VersionForm { is_modern: option.starts_with("--"), is_brief: option.contains("full") }
    }
}
