//! Reading `java`'s command line.

use std::collections::VecDeque;
use std::fmt::Display;
use std::fs::File;
use std::mem;
use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Context, Result};
use crease_vm::{AssertionScope, AssertionSwitch, CompilePolicy, Main, Options, Report};

use super::flags::{self, Treatment};
use super::named_flags::{self, bad_option, parse_size};
use super::{argfile, environment, read_options_file};
use crate::cli::VmOptions;
use crate::java::class_path::ClassPath;
use crate::{dump, output, usage};

/// Only `-XX:MaxDirectMemorySize` may set it.
pub const DIRECT_MEMORY_PROPERTY: &str = "sun.nio.MaxDirectMemorySize";

/// The options that say what to run, which only the command line may have.
const ACTIONS: &str = "-jar -m --module --dry-run -h -help --help -? -X --help-extra -version --version -fullversion \
    --full-version";

/// The options that the module system reads from properties. Those that end in a dot are numbered from 0.
const MODULE_OPTIONS: [(&str, &str); 11] = [
    ("--module-path", "jdk.module.path"),
    ("--upgrade-module-path", "jdk.module.upgrade.path"),
    ("--limit-modules", "jdk.module.limitmods"),
    ("--add-modules", "jdk.module.addmods."),
    ("--add-reads", "jdk.module.addreads."),
    ("--add-exports", "jdk.module.addexports."),
    ("--add-opens", "jdk.module.addopens."),
    ("--patch-module", "jdk.module.patch."),
    ("--enable-native-access", "jdk.module.enable.native.access."),
    ("--illegal-native-access", "jdk.module.illegal.native.access"),
    ("--sun-misc-unsafe-memory-access", "sun.misc.unsafe.memory.access"),
];
/// What a mistyped option is compared with.
const SUGGESTED: &str = "-cp -classpath --class-path -jar -version -Xint -Xcomp -Xeager -Xstrict -Xgcstress=N \
    -Xdeoptstress=N -Xbatch -Xmx -Xss -ea -da --add-opens --add-exports --add-modules --module --module-path \
    -Xverify:none --jdk --disable --stats --cache-slots --help";

pub struct Arguments {
    /// All but what depends on the JDK, the class path and `crease_flags`.
    pub options: Options,
    /// The options that every command takes, for clap to read.
    pub crease_flags: Vec<String>,
    pub class_path: Option<ClassPath>,
    pub interpret_only: bool,
    pub deopt_stress: Option<NonZeroU32>,
    pub show_version: Option<VersionForm>,
    /// The value of `--source`.
    pub source_release: Option<String>,
    pub vector_bits: Option<u32>,
    /// The file in which `crease dump` says what it wants to see.
    pub watch: Option<String>,
    pub action: Action,
    pub program_arguments: Vec<String>,
    /// These hold wherever they stand among the options, so they take effect at the end.
    pub(super) ignores_contended: bool,
    pub(super) ignores_unknown: bool,
    first_unknown: Option<anyhow::Error>,
    /// An option has asked about modules, and for nothing to be run.
    only_reports: bool,
    is_in_options_file: bool,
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

/// The arguments not yet read. An `@argfile` is opened when its turn comes, so none is after the main class.
#[derive(Default)]
struct Pending {
    given: VecDeque<String>,
    /// These come first, and none of them names an `@argfile`.
    literal: VecDeque<String>,
    ignores_argfiles: bool,
}

impl Pending {
    fn literal(arguments: Vec<String>) -> Pending {
        Pending { literal: arguments.into(), ..Pending::default() }
    }

    fn next(&mut self) -> Result<Option<String>> {
        while self.literal.is_empty() {
            let Some(argument) = self.given.pop_front() else { break };
            match argument.strip_prefix('@').filter(|rest| !rest.is_empty() && !self.ignores_argfiles) {
                Some(escaped) if escaped.starts_with('@') => return Ok(Some(escaped.to_owned())),
                Some(path) => self.literal = argfile::split(&read_options_file(path)?).into(),
                // A script's `#!` line gives all its options as one argument.
                None if argument.starts_with("--source") && argument.contains(' ') => {
                    argument.split_whitespace().rev().for_each(|word| self.given.push_front(word.to_owned()));
                }
                None => return Ok(Some(argument)),
            }
        }
        Ok(self.literal.pop_front())
    }

    /// The value of an option: after `=` in a long one, or else the next argument.
    fn value_of(&mut self, option: &str) -> Result<String> {
        match option.split_once('=') {
            Some((_, value)) => Ok(value.to_owned()),
            None => self.next()?.ok_or_else(|| usage::wrong_call(format!("{option} needs a value"))),
        }
    }
}

impl Arguments {
    /// Reads the environment's options too, in `java`'s order: a later option wins.
    pub fn parse(given: impl Iterator<Item = String>) -> Result<Arguments> {
        let for_launcher = environment::options_in(environment::FOR_LAUNCHER)?;
        let first = environment::options_in(environment::FIRST)?;
        let last = environment::options_in(environment::LAST)?;

        let mut parsed = Arguments::new();
        parsed.read_options(&mut Pending::literal(first), environment::FIRST)?;
        let mut pending = Pending { given: for_launcher.into(), ..Pending::default() };
        parsed.read_options(&mut pending, environment::FOR_LAUNCHER)?;
        pending.given.extend(given);
        let action = parsed.read_up_to_action(&mut pending)?;
        parsed.program_arguments = pending.literal.into_iter().chain(pending.given).collect();
        parsed.read_options(&mut Pending::literal(last), environment::LAST)?;
        parsed.finish(action)
    }

    fn new() -> Arguments {
        Arguments {
            options: Options::new(PathBuf::new()),
            crease_flags: Vec::new(),
            class_path: None,
            interpret_only: false,
            deopt_stress: None,
            show_version: None,
            source_release: None,
            vector_bits: None,
            watch: None,
            action: Action::Nothing,
            program_arguments: Vec::new(),
            ignores_contended: false,
            ignores_unknown: false,
            first_unknown: None,
            only_reports: false,
            is_in_options_file: false,
        }
    }

    fn finish(mut self, action: Option<Action>) -> Result<Arguments> {
        if let Some(error) = self.first_unknown.take().filter(|_| !self.ignores_unknown) {
            return Err(error);
        }
        if self.ignores_contended {
            self.options.contended_padding = 0;
        }
        self.options.verify |= self.options.verify_boot;
        self.action = match action {
            _ if self.only_reports => Action::Run(Main::Nothing),
            Some(Action::Nothing) if !self.options.reports.is_empty() => Action::Run(Main::Nothing),
            Some(action) => action,
            None => {
                let expected = "expected a class, a .java file or -jar FILE to run; see `crease run --help`";
                return Err(usage::wrong_call(expected));
            }
        };
        Ok(self)
    }

    fn read_up_to_action(&mut self, pending: &mut Pending) -> Result<Option<Action>> {
        let mut is_jar = false;
        while let Some(argument) = pending.next()? {
            let action = match name_of(&argument) {
                "-version" | "--version" | "-fullversion" | "--full-version" => {
                    self.show_version = Some(VersionForm::of(&argument));
                    Action::Nothing
                }
                "-h" | "-help" | "--help" | "-?" | "-X" | "--help-extra" => Action::Help,
                "-m" | "--module" => self.main_module(pending.value_of(&argument)?),
                "-jar" => {
                    is_jar = true;
                    continue;
                }
                name if name.starts_with('-') => {
                    self.option(&argument, pending)?;
                    continue;
                }
                _ if is_jar => Action::Run(Main::Jar(argument)),
                name if name.ends_with(".java") || self.source_release.is_some() => Action::RunSource(argument),
                name => Action::Run(Main::Class(name.replace('/', "."))),
            };
            return Ok(Some(action));
        }
        Ok(None)
    }

    /// Reads a list that may have nothing but options.
    fn read_options(&mut self, pending: &mut Pending, origin: &str) -> Result<()> {
        while let Some(argument) = pending.next()? {
            if !argument.starts_with('-') || ACTIONS.split(' ').any(|action| action == name_of(&argument)) {
                return Err(usage::wrong_call(format!("`{argument}` is not allowed in {origin}")));
            }
            self.option(&argument, pending)?;
        }
        Ok(())
    }

    pub(super) fn read_vm_options_file(&mut self, path: &str) -> Result<()> {
        self.read_options_of_file(environment::split(&read_options_file(path)?, path)?, path)
    }

    /// Its flags are written without `-XX:`.
    pub(super) fn read_flags_file(&mut self, path: &str) -> Result<()> {
        let flags = argfile::split(&read_options_file(path)?);
        self.read_options_of_file(flags.iter().map(|flag| format!("-XX:{flag}")).collect(), path)
    }

    fn read_options_of_file(&mut self, options: Vec<String>, path: &str) -> Result<()> {
        if mem::replace(&mut self.is_in_options_file, true) {
            return Err(usage::wrong_call(format!("one file of VM options may not name another, such as {path}")));
        }
        self.read_options(&mut Pending::literal(options), path)?;
        self.is_in_options_file = false;
        Ok(())
    }

    fn option(&mut self, argument: &str, pending: &mut Pending) -> Result<()> {
        let mut value = || pending.value_of(argument);
        let name = if argument == "-p" { "--module-path" } else { name_of(argument) };
        if MODULE_OPTIONS.iter().any(|(option, _)| *option == name) {
            add_module_option(&mut self.options, name, &value()?);
            return Ok(());
        }
        if let Some(class_path) = argument.strip_prefix("-Djava.class.path=") {
            self.class_path = Some(class_path.split(':').map(PathBuf::from).collect());
            return Ok(());
        }
        match (name, VmOptions::span(argument)) {
            ("-cp" | "-classpath" | "--class-path", _) => self.class_path = Some(ClassPath::parse(value()?.as_ref())),
            ("-showversion" | "--show-version", _) => self.show_version = Some(VersionForm::of(name)),
            ("--source", _) => self.source_release = Some(value()?),
            ("--disable-@files", _) => pending.ignores_argfiles = true,
            ("--dry-run", _) => self.options.dry_run = true,
            ("--list-modules", _) => self.report_only(Report::Modules),
            ("-d" | "--describe-module", _) => self.report_only(Report::Module(value()?)),
            ("--validate-modules", _) => {
                self.set_property("jdk.module.validation", true);
                self.only_reports = true;
            }
            ("--show-module-resolution", _) => self.set_property("jdk.module.showModuleResolution", true),
            _ if name == "-XshowSettings" || name.starts_with("-XshowSettings:") => {
                self.options.reports.push(Report::Settings(name.to_owned()));
            }
            (dump::watch::FLAG, _) => self.watch = Some(value()?),
            (_, Some(1)) => self.crease_flags.push(argument.to_owned()),
            (_, Some(_)) => self.crease_flags.push(format!("{name}={}", value()?)),
            (_, None) => self.vm_option(argument)?,
        }
        Ok(())
    }

    /// An option that the program can ask for again.
    fn vm_option(&mut self, argument: &str) -> Result<()> {
        if let Some(feature) = flags::missing_feature(argument) {
            return Err(usage::wrong_call(format!("{argument}: Crease does not support {feature}")));
        }
        self.options.arguments.push(argument.to_owned());
        match argument {
            "--enable-preview" => self.options.enable_preview = true,
            "--finalization=enabled" => self.options.finalization = true,
            "--finalization=disabled" => self.options.finalization = false,
            "-verbose" | "-verbose:class" => self.options.verbose_class = true,
            "-verbose:gc" => self.options.verbose_gc = true,
            "-Xdiag" => self.set_property("sun.java.launcher.diag", true),
            "-Xrs" => self.options.reduce_signals = true,
            "-Xint" => self.interpret_only = true,
            "-Xmixed" => self.compile(CompilePolicy::Background),
            "-Xbatch" => self.set_background_compilation(false),
            "-Xeager" => self.compile(CompilePolicy::Eager),
            "-Xcomp" => self.compile(CompilePolicy::BeforeFirstCall),
            "-noverify" | "-Xverify:none" => (self.options.verify, self.options.verify_boot) = (false, false),
            "-Xverify:remote" | "-verifyremote" => (self.options.verify, self.options.verify_boot) = (true, false),
            "-verify" | "-Xverify" | "-Xverify:all" | "-Xfuture" => {
                (self.options.verify, self.options.verify_boot) = (true, true)
            }
            "-Xstrict" => self.options.strict = true,
            _ => self.option_with_suffix(argument)?,
        }
        Ok(())
    }

    fn option_with_suffix(&mut self, argument: &str) -> Result<()> {
        let after = |prefix| argument.strip_prefix(prefix);
        let bad = |expected| bad_option(argument, expected);
        let size = |text, least| {
            parse_size(text).filter(|size| *size >= least).ok_or_else(|| bad("a size such as 512k, 64m or 2g"))
        };
        if let Some(property) = after("-D") {
            let (name, value) = property.split_once('=').unwrap_or((property, ""));
            self.define(name, value);
        } else if let Some(text) = after("-Xmx") {
            self.options.heap.max = Some(size(text, 1)?);
        } else if let Some(text) = after("-Xms") {
            self.options.heap.initial = size(text, 0)?;
        } else if let Some(text) = after("-Xss") {
            self.set_stack_size(size(text, 0)?);
        } else if let Some(text) = after("-Xgcstress=") {
            let period = text.parse().ok().filter(|&period| period > 0);
            self.options.gc_stress = Some(period.ok_or_else(|| bad("a number of allocations, from 1"))?);
        } else if let Some(path) = after("-Xjitlog=") {
            self.options.jit_log = Some(File::create(path).with_context(|| format!("cannot write {path}"))?.into());
        } else if let Some(text) = after("-Xvector=") {
            let bits = text.parse().ok().filter(|bits| [128, 256, 512].contains(bits));
            self.vector_bits = Some(bits.ok_or_else(|| bad("128, 256 or 512"))?);
        } else if let Some(text) = after("-Xdeoptstress=") {
            self.deopt_stress = Some(text.parse().map_err(|_| bad("a number of checks, from 1"))?);
        } else if let Some(switch) = parse_assertion_switch(argument) {
            self.options.assertions.push(switch);
        } else if !named_flags::apply(argument, self)? {
            self.first_unknown = self.first_unknown.take().or_else(|| objection_to(argument));
        }
        Ok(())
    }

    /// `-Dname=value`. As on HotSpot, it cannot stand in for another option.
    fn define(&mut self, name: &str, value: &str) {
        let is_set_by = |property: &str| {
            let numbered = property.ends_with('.') && name.starts_with(property);
            property.starts_with("jdk.module.") && (name == property || numbered)
        };
        match MODULE_OPTIONS.iter().find(|(_, property)| is_set_by(property)) {
            Some((option, _)) => output::note(&format!("warning: -D{name} has no effect; use {option}")),
            None if name == DIRECT_MEMORY_PROPERTY || name == "jdk.boot.class.path.append" => {}
            None => self.set_property(name, value),
        }
    }

    fn compile(&mut self, policy: CompilePolicy) {
        (self.options.policy, self.interpret_only) = (policy, false);
    }

    /// The policies that compile sooner always make the caller wait.
    pub(super) fn set_background_compilation(&mut self, on: bool) {
        if matches!(self.options.policy, CompilePolicy::Background | CompilePolicy::Synchronous) {
            self.options.policy = if on { CompilePolicy::Background } else { CompilePolicy::Synchronous };
        }
    }

    /// 0 asks for the default.
    pub(super) fn set_stack_size(&mut self, bytes: u64) {
        self.options.stack_size = (bytes > 0).then_some(bytes as usize);
    }

    fn report_only(&mut self, report: Report) {
        self.options.reports.push(report);
        self.only_reports = true;
    }

    fn main_module(&mut self, main: String) -> Action {
        self.set_property("jdk.module.main", main.split_once('/').map_or(&*main, |(module, _)| module));
        Action::Run(Main::Module(main))
    }

    pub(super) fn set_property(&mut self, name: &str, value: impl Display) {
        self.options.properties.push((name.to_owned(), value.to_string()));
    }
}

impl VersionForm {
    fn of(option: &str) -> VersionForm {
        VersionForm { is_modern: option.starts_with("--"), is_brief: option.contains("full") }
    }
}

/// A long option may have its value after `=`.
fn name_of(argument: &str) -> &str {
    argument.split_once('=').filter(|_| argument.starts_with("--")).map_or(argument, |(name, _)| name)
}

/// Why an option that is not honoured cannot be ignored either.
fn objection_to(option: &str) -> Option<anyhow::Error> {
    if let Some(meant) = named_flags::misspelt(option) {
        return Some(usage::wrong_call(format!("unknown option `{option}`; did you mean `{meant}`?")));
    }
    (flags::treatment(option) != Treatment::Ignored).then(|| usage::unknown("option", option, SUGGESTED.split(' ')))
}

/// `option` is one of [`MODULE_OPTIONS`].
pub fn add_module_option(options: &mut Options, option: &str, value: &str) {
    let (_, name) = MODULE_OPTIONS.iter().find(|(known, _)| *known == option).expect("a module option");
    let number = options.properties.iter().filter(|(known, _)| known.starts_with(name)).count();
    let name = if name.ends_with('.') { format!("{name}{number}") } else { (*name).to_owned() };
    options.properties.push((name, value.to_owned()));
    options.arguments.push(format!("{option}={value}"));
}

fn parse_assertion_switch(argument: &str) -> Option<AssertionSwitch> {
    let (name, subject) = argument.split_once(':').unwrap_or((argument, ""));
    let scope = match (name, subject.strip_suffix("...")) {
        ("-esa" | "-enablesystemassertions" | "-dsa" | "-disablesystemassertions", _) if subject.is_empty() => {
            AssertionScope::System
        }
        ("-ea" | "-enableassertions" | "-da" | "-disableassertions", package) => match package {
            Some(package) => AssertionScope::Package(package.to_owned()),
            None if subject.is_empty() => AssertionScope::Application,
            None => AssertionScope::Class(subject.to_owned()),
        },
        _ => return None,
    };
    Some(AssertionSwitch { enable: name.starts_with("-e"), scope })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Arguments {
        Arguments::parse(line.split(' ').map(str::to_owned)).unwrap()
    }

    #[test]
    fn options_end_at_the_main_class() {
        let parsed = parse("-Xmx64m --cache-slots 2 -XX:+UseG1GC --class-path=a:b -Dk=v=w -Dempty a/Main -Xint @file");
        assert!(matches!(parsed.action, Action::Run(Main::Class(name)) if name == "a.Main"));
        assert_eq!(parsed.program_arguments, ["-Xint", "@file"]);
        assert_eq!(parsed.crease_flags, ["--cache-slots=2"]);
        assert_eq!(parsed.options.heap.max, Some(64 << 20));
        assert_eq!(parsed.class_path.unwrap().joined().unwrap(), "a:b");
        assert_eq!(parsed.options.properties, [("k".into(), "v=w".into()), ("empty".into(), String::new())]);
    }

    #[test]
    fn repeated_module_options_are_numbered() {
        let parsed = parse("--add-opens a/b=c --add-exports=d/e=f --add-opens=g/h=i -jar -Xss1M x.jar");
        assert!(matches!(parsed.action, Action::Run(Main::Jar(name)) if name == "x.jar"));
        let properties: Vec<String> =
            parsed.options.properties.iter().map(|(name, value)| format!("{name} {value}")).collect();
        assert_eq!(
            properties,
            ["jdk.module.addopens.0 a/b=c", "jdk.module.addexports.0 d/e=f", "jdk.module.addopens.1 g/h=i"]
        );
    }

    #[test]
    fn assertion_switches_keep_their_order() {
        let switches = parse("-ea -da:a.b... -enableassertions:a.b.C -ea:... -dsa Main").options.assertions;
        let expected = [
            (true, AssertionScope::Application),
            (false, AssertionScope::Package("a.b".into())),
            (true, AssertionScope::Class("a.b.C".into())),
            (true, AssertionScope::Package(String::new())),
            (false, AssertionScope::System),
        ];
        assert_eq!(switches, expected.map(|(enable, scope)| AssertionSwitch { enable, scope }));
    }

    #[test]
    fn batch_keeps_a_policy_that_compiles_sooner() {
        let policy = |flags| parse(&format!("{flags} Main")).options.policy;
        assert_eq!(policy("-Xbatch"), CompilePolicy::Synchronous);
        assert_eq!([policy("-Xeager -Xbatch"), policy("-Xbatch -Xeager")], [CompilePolicy::Eager; 2]);
        assert_eq!(policy("-Xcomp -Xbatch"), CompilePolicy::BeforeFirstCall);
    }

    #[test]
    fn flags_that_depend_on_each_other_hold_in_any_order() {
        let padding = |flags| parse(&format!("{flags} Main")).options.contended_padding;
        assert_eq!(padding("-XX:ContendedPaddingWidth=64"), 64);
        assert_eq!(padding("-XX:-EnableContended -XX:ContendedPaddingWidth=64"), 0);
        assert_eq!(padding("-XX:ContendedPaddingWidth=64 -XX:-EnableContended -XX:+EnableContended"), 64);
        assert!(
            !parse("-Xnothing -XX:+IgnoreUnrecognizedVMOptions -XX:-RestrictContended A").options.restrict_contended
        );
    }

    #[test]
    fn the_last_word_on_verification_holds() {
        for (flags, expected) in [
            ("-Xverify:all", (true, true)),
            ("-Xverify:all -Xverify:remote", (true, false)),
            ("-Xfuture -noverify", (false, false)),
            ("-XX:+BytecodeVerificationLocal -XX:-BytecodeVerificationRemote", (true, true)),
        ] {
            let options = parse(&format!("{flags} Main")).options;
            assert_eq!((options.verify, options.verify_boot), expected, "{flags}");
        }
    }
}
