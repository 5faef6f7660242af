//! Reading `java`'s command line.

use std::collections::VecDeque;
use std::fs::File;
use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Context, Result};
use crease_vm::{AssertionScope, AssertionSwitch, CompilePolicy, Main, Options};

use super::{argfile, compile_command, read_options_file};
use crate::cli::VmOptions;
use crate::{dump, usage};

/// The beginnings of options that only tune HotSpot.
const IGNORED: &str = "-XX: -Xms -Xmn -Xshare: -Xlog -Xcheck:jni -Xnoclassgc -Xdiag -server -client --illegal-access=";

/// The beginnings of options that cannot be obeyed, and what they ask for.
const REFUSED: [(&str, &str); 4] = [
    ("-javaagent:", "Java agents"),
    ("-agent", "JVMTI agents, such as debuggers"),
    ("-Xrun", "JVMTI agents, such as debuggers"),
    ("-Xbootclasspath", "a boot class path"),
];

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
    pub class_path: Option<String>,
    pub interpret_only: bool,
    pub deopt_stress: Option<NonZeroU32>,
    pub show_version: bool,
    /// The value of `--source`.
    pub source_release: Option<String>,
    pub vector_bits: Option<u32>,
    /// The file in which `crease dump` says what it wants to see.
    pub watch: Option<String>,
    pub action: Action,
    pub program_arguments: Vec<String>,
}

pub enum Action {
    Run(Main),
    RunSource(String),
    Version,
    Help,
}

/// The arguments not yet read. An `@argfile` is opened when its turn comes, so none is after the main class.
struct Pending {
    given: VecDeque<String>,
    from_file: VecDeque<String>,
}

impl Pending {
    fn next(&mut self) -> Result<Option<String>> {
        while self.from_file.is_empty() {
            let Some(argument) = self.given.pop_front() else { break };
            match argument.strip_prefix('@') {
                Some(escaped) if escaped.starts_with('@') => return Ok(Some(escaped.to_owned())),
                Some(path) => self.from_file = argfile::split(&read_options_file(path)?).into(),
                None => return Ok(Some(argument)),
            }
        }
        Ok(self.from_file.pop_front())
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
    pub fn parse(given: impl Iterator<Item = String>) -> Result<Arguments> {
        let mut pending = Pending { given: given.collect(), from_file: VecDeque::new() };
        let mut parsed = Arguments {
            options: Options::new(PathBuf::new()),
            crease_flags: Vec::new(),
            class_path: None,
            interpret_only: false,
            deopt_stress: None,
            show_version: false,
            source_release: None,
            vector_bits: None,
            watch: None,
            action: Action::Help,
            program_arguments: Vec::new(),
        };
        let mut is_jar = false;
        parsed.action = loop {
            let Some(argument) = pending.next()? else {
                return Err(usage::wrong_call(
                    "expected a class, a .java file or -jar FILE to run; see `crease run --help`",
                ));
            };
            let name =
                argument.split_once('=').filter(|_| argument.starts_with("--")).map_or(&*argument, |(name, _)| name);
            match name {
                "-version" => break Action::Version,
                "-h" | "-help" | "--help" | "-?" => break Action::Help,
                "-m" | "--module" => break parsed.main_module(pending.value_of(&argument)?),
                "-jar" => is_jar = true,
                _ if name.starts_with('-') => parsed.option(name, &argument, &mut pending)?,
                _ if is_jar => break Action::Run(Main::Jar(argument)),
                _ if name.ends_with(".java") || parsed.source_release.is_some() => break Action::RunSource(argument),
                _ => break Action::Run(Main::Class(argument.replace('/', "."))),
            }
        };
        parsed.program_arguments = pending.from_file.into_iter().chain(pending.given).collect();
        Ok(parsed)
    }

    fn option(&mut self, name: &str, argument: &str, pending: &mut Pending) -> Result<()> {
        let mut value = || pending.value_of(argument);
        let name = if name == "-p" { "--module-path" } else { name };
        if let Some((_, property)) = MODULE_OPTIONS.iter().find(|(option, _)| *option == name) {
            let value = value()?;
            self.options.arguments.push(format!("{name}={value}"));
            add_property(&mut self.options, property, &value);
            return Ok(());
        }
        match (name, VmOptions::span(argument)) {
            ("-cp" | "-classpath" | "--class-path", _) => self.class_path = Some(value()?),
            ("-showversion" | "--show-version", _) => self.show_version = true,
            ("--source", _) => self.source_release = Some(value()?),
            (dump::watch::FLAG, _) => self.watch = Some(value()?),
            (_, Some(1)) => self.crease_flags.push(argument.to_owned()),
            (_, Some(_)) => self.crease_flags.push(format!("{name}={}", value()?)),
            (_, None) => self.vm_option(argument)?,
        }
        Ok(())
    }

    /// An option that the program can ask for again.
    fn vm_option(&mut self, argument: &str) -> Result<()> {
        self.options.arguments.push(argument.to_owned());
        match argument {
            "--enable-preview" => self.options.enable_preview = true,
            "-verbose" | "-verbose:class" => self.options.verbose_class = true,
            "-verbose:gc" => self.options.verbose_gc = true,
            "-Xint" => self.interpret_only = true,
            "-Xmixed" => self.compile(CompilePolicy::Background),
            "-Xbatch" if self.options.policy == CompilePolicy::Background => {
                self.options.policy = CompilePolicy::Synchronous
            }
            // The other policies make the caller wait already.
            "-Xbatch" => {}
            "-Xeager" => self.compile(CompilePolicy::Eager),
            "-Xcomp" => self.compile(CompilePolicy::BeforeFirstCall),
            "-noverify" | "-Xverify:none" => self.options.verify = false,
            "-Xverify:remote" => self.options.verify = true,
            "-Xstrict" => self.options.strict = true,
            _ => self.option_with_suffix(argument)?,
        }
        Ok(())
    }

    fn option_with_suffix(&mut self, argument: &str) -> Result<()> {
        let after = |prefix| argument.strip_prefix(prefix);
        let bad = |expected| usage::wrong_call(format!("bad option `{argument}`: expected {expected}"));
        let size = |text| parse_size(text).ok_or_else(|| bad("a size such as 512k, 64m or 2g"));
        if let Some(property) = after("-D") {
            let (name, value) = property.split_once('=').unwrap_or((property, ""));
            self.set_property(name, value);
        } else if let Some(text) = after("-Xmx") {
            self.options.max_heap = Some(size(text)?);
        } else if let Some(text) = after("-Xss") {
            self.options.stack_size = Some(size(text)?.try_into()?);
        } else if let Some(text) = after("-Xgcstress=") {
            let period = text.parse().ok().filter(|&period| period > 0);
            self.options.gc_stress = Some(period.ok_or_else(|| bad("a number of allocations, from 1"))?);
        } else if let Some(path) = after("-Xjitlog=") {
            self.options.jit_log = Some(File::create(path).with_context(|| format!("cannot write {path}"))?.into());
        } else if let Some(text) = after("-Xvector=") {
            self.vector_bits = Some(
                text.parse()
                    .ok()
                    .filter(|bits| [128, 256, 512].contains(bits))
                    .ok_or_else(|| bad("128, 256 or 512"))?,
            );
        } else if let Some(text) = after("-Xdeoptstress=") {
            self.deopt_stress = Some(text.parse().map_err(|_| bad("a number of checks, from 1"))?);
        } else if let Some(text) = after("-XX:CompileCommand=") {
            self.options.compile_commands.extend(compile_command::parse(text)?);
        } else if let Some(path) = after("-XX:CompileCommandFile=") {
            self.options.compile_commands.extend(compile_command::parse_file(&read_options_file(path)?)?);
        } else if let Some(switch) = parse_assertion_switch(argument) {
            self.options.assertions.push(switch);
        } else if let Some((_, feature)) = REFUSED.iter().find(|(prefix, _)| argument.starts_with(prefix)) {
            return Err(usage::wrong_call(format!("{argument}: Crease does not support {feature}")));
        } else if !IGNORED.split(' ').any(|prefix| argument.starts_with(prefix)) {
            return Err(usage::unknown("option", argument, SUGGESTED.split(' ')));
        }
        Ok(())
    }

    fn compile(&mut self, policy: CompilePolicy) {
        (self.options.policy, self.interpret_only) = (policy, false);
    }

    fn main_module(&mut self, main: String) -> Action {
        self.set_property("jdk.module.main", main.split_once('/').map_or(&main, |(module, _)| module));
        Action::Run(Main::Module(main))
    }

    fn set_property(&mut self, name: &str, value: &str) {
        self.options.properties.push((name.to_owned(), value.to_owned()));
    }
}

/// A name that ends in a dot gets the next number.
pub fn add_property(options: &mut Options, name: &str, value: &str) {
    let number = options.properties.iter().filter(|(known, _)| known.starts_with(name)).count();
    let name = if name.ends_with('.') { format!("{name}{number}") } else { name.to_owned() };
    options.properties.push((name, value.to_owned()));
}

fn parse_size(text: &str) -> Option<u64> {
    let (digits, unit) = text.split_at(text.find(|next: char| !next.is_ascii_digit()).unwrap_or(text.len()));
    let power = ["", "k", "m", "g", "t"].iter().position(|known| unit.eq_ignore_ascii_case(known))?;
    digits.parse::<u64>().ok()?.checked_mul(1 << (10 * power)).filter(|&size| size > 0)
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
        assert_eq!((parsed.options.max_heap, parsed.class_path.as_deref()), (Some(64 << 20), Some("a:b")));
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
    fn sizes_that_mean_nothing_are_refused() {
        for text in ["", "m", "0", "1.5g", "64mb", "99999999999t"] {
            assert_eq!(parse_size(text), None, "{text}");
        }
    }
}
