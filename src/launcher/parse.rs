//! Reading `java`'s command line: where options come from, the launcher's own, and what to run.

use std::path::PathBuf;

use anyhow::Result;
use crease_vm::{Main, Report};

use super::arguments::{Action, Arguments, VersionForm};
use super::flags::{self, Treatment};
use super::named_flags::{self, Outcome};
use super::pending::Pending;
use super::{environment, modules, vm_options};
use crate::cli::VmOptions;
use crate::java::class_path::ClassPath;
use crate::profile::ProfileOptions;
use crate::{dump, usage};

/// The options that say what to run, which only the command line may have.
const ACTIONS: &str = "-jar -m --module --dry-run -h -help --help -? -X --help-extra -version --version -fullversion \
    --full-version";

/// What a mistyped option is compared with.
const SUGGESTED: &str = "-cp -classpath --class-path -jar -version -Xint -Xcomp -Xeager -Xstrict -Xgcstress=N \
    -Xunloadstress=N -Xdeoptstress=N -Xbatch -Xmx -Xss -ea -da --add-opens --add-exports --add-modules --module --module-path \
    -Xverify:none --jdk --disable --stats --cache-slots --help";

/// Reads the environment's options too, in `java`'s order: a later option wins.
pub fn arguments(given: impl Iterator<Item = String>, is_profiled: bool) -> Result<Arguments> {
    let for_launcher = environment::options_in(environment::FOR_LAUNCHER)?;
    let first = environment::options_in(environment::FIRST)?;
    let last = environment::options_in(environment::LAST)?;

    let mut parser =
        Parser { parsed: Arguments::new(), first_unknown: None, only_reports: false, is_in_options_file: false };
    parser.parsed.profile_flags = is_profiled.then(Vec::new);
    parser.read_options(&mut Pending::literal(first), environment::FIRST)?;
    let mut pending = Pending::default();
    pending.extend(for_launcher);
    parser.read_options(&mut pending, environment::FOR_LAUNCHER)?;
    pending.extend(given);
    let action = parser.read_up_to_action(&mut pending)?;
    parser.parsed.program_arguments = pending.into_rest();
    parser.read_options(&mut Pending::literal(last), environment::LAST)?;
    parser.finish(action)
}

struct Parser {
    parsed: Arguments,
    /// It is reported only at the end, since a later option may ask to ignore it.
    first_unknown: Option<anyhow::Error>,
    /// An option has asked about modules, and for nothing to be run.
    only_reports: bool,
    is_in_options_file: bool,
}

impl Parser {
    fn finish(self, action: Option<Action>) -> Result<Arguments> {
        let mut parsed = self.parsed;
        if let Some(error) = self.first_unknown.filter(|_| !parsed.ignores_unknown) {
            return Err(error);
        }
        if parsed.ignores_contended {
            parsed.options.contended_padding = 0;
        }
        parsed.options.verify |= parsed.options.verify_boot;
        parsed.action = match action {
            _ if self.only_reports => Action::Run(Main::Nothing),
            // A report needs a VM, even if only `-version` follows it.
            Some(Action::Nothing) if !parsed.options.reports.is_empty() => Action::Run(Main::Nothing),
            Some(action) => action,
            None => {
                let command = parsed.command();
                let expected =
                    format!("expected a class, a .java file or -jar FILE to run; see `crease {command} --help`");
                return Err(usage::wrong_call(expected));
            }
        };
        Ok(parsed)
    }

    fn read_up_to_action(&mut self, pending: &mut Pending) -> Result<Option<Action>> {
        let mut is_jar = false;
        while let Some(argument) = pending.next()? {
            let action = match name_of(&argument) {
                "-version" | "--version" | "-fullversion" | "--full-version" => {
                    self.parsed.show_version = Some(VersionForm::of(&argument));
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
                name if name.ends_with(".java") || self.parsed.source_release.is_some() => Action::RunSource(argument),
                name => Action::Run(Main::Class(name.replace('/', "."))),
            };
            return Ok(Some(action));
        }
        Ok(None)
    }

    /// `main` is `MODULE` or `MODULE/CLASS`.
    fn main_module(&mut self, main: String) -> Action {
        let module = main.split_once('/').map_or(main.as_str(), |(module, _)| module);
        self.parsed.set_property("jdk.module.main", module);
        Action::Run(Main::Module(main))
    }

    /// Reads a list that may have nothing but options.
    fn read_options(&mut self, pending: &mut Pending, origin: &str) -> Result<()> {
        while let Some(argument) = pending.next()? {
            let is_action = ACTIONS.split(' ').any(|action| action == name_of(&argument));
            if is_action || !argument.starts_with('-') {
                return Err(usage::wrong_call(format!("`{argument}` is not allowed in {origin}")));
            }
            self.option(&argument, pending)?;
        }
        Ok(())
    }

    fn option(&mut self, argument: &str, pending: &mut Pending) -> Result<()> {
        if let Some(class_path) = argument.strip_prefix("-Djava.class.path=") {
            self.parsed.class_path = Some(class_path.split(':').map(PathBuf::from).collect());
            return Ok(());
        }
        let parsed = &mut self.parsed;
        let mut value = || pending.value_of(argument);
        match name_of(argument) {
            "-p" => modules::add_option(&mut parsed.options, "--module-path", &value()?),
            name if modules::is_option(name) => modules::add_option(&mut parsed.options, name, &value()?),
            "-cp" | "-classpath" | "--class-path" => parsed.class_path = Some(ClassPath::parse(value()?.as_ref())),
            name @ ("-showversion" | "--show-version") => parsed.show_version = Some(VersionForm::of(name)),
            "--source" => parsed.source_release = Some(value()?),
            "--disable-@files" => pending.disable_argfiles(),
            "--dry-run" => parsed.options.dry_run = true,
            "--list-modules" => self.report_only(Report::Modules),
            "-d" | "--describe-module" => self.report_only(Report::Module(value()?)),
            "--validate-modules" => {
                parsed.set_property("jdk.module.validation", true);
                self.only_reports = true;
            }
            "--show-module-resolution" => parsed.set_property("jdk.module.showModuleResolution", true),
            name if name == "-XshowSettings" || name.starts_with("-XshowSettings:") => {
                parsed.options.reports.push(Report::Settings(name.to_owned()));
            }
            dump::watch::FLAG => parsed.watch = Some(value()?),
            name if ProfileOptions::has(name) && parsed.profile_flags.is_some() => {
                parsed.profile_flags.get_or_insert_default().push(format!("{name}={}", value()?));
            }
            name => match VmOptions::span(argument) {
                Some(1) => parsed.crease_flags.push(argument.to_owned()),
                Some(_) => parsed.crease_flags.push(format!("{name}={}", value()?)),
                None => self.vm_option(argument)?,
            },
        }
        Ok(())
    }

    fn report_only(&mut self, report: Report) {
        self.parsed.options.reports.push(report);
        self.only_reports = true;
    }

    fn vm_option(&mut self, option: &str) -> Result<()> {
        match vm_options::apply(option, &mut self.parsed)? {
            Outcome::Applied => {}
            Outcome::Includes { path, options } => self.read_options_of_file(options, &path)?,
            Outcome::Unknown if self.first_unknown.is_none() => self.first_unknown = objection_to(option),
            Outcome::Unknown => {}
        }
        Ok(())
    }

    fn read_options_of_file(&mut self, options: Vec<String>, path: &str) -> Result<()> {
        if self.is_in_options_file {
            return Err(usage::wrong_call(format!("one file of VM options may not name another, such as {path}")));
        }
        self.is_in_options_file = true;
        self.read_options(&mut Pending::literal(options), path)?;
        self.is_in_options_file = false;
        Ok(())
    }
}

/// A long option may have its value after `=`.
fn name_of(argument: &str) -> &str {
    match argument.split_once('=') {
        Some((name, _)) if argument.starts_with("--") => name,
        _ => argument,
    }
}

/// Why an option that is not honoured cannot be ignored either.
fn objection_to(option: &str) -> Option<anyhow::Error> {
    if let Some(meant) = named_flags::misspelt(option) {
        return Some(usage::wrong_call(format!("unknown option `{option}`; did you mean `{meant}`?")));
    }
    (flags::treatment(option) != Treatment::Ignored).then(|| usage::unknown("option", option, SUGGESTED.split(' ')))
}

#[cfg(test)]
mod tests {
    use crease_vm::{AssertionScope, AssertionSwitch, CompilePolicy};

    use super::*;

    fn parse(line: &str) -> Arguments {
        arguments(line.split(' ').map(str::to_owned), false).unwrap()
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
    fn every_option_in_the_first_releases_manual_is_accepted() {
        let options = "--jdk jdk --disable gvn --stats --cache-slots 2 --perf-map -Xint -Xcomp -Xbatch -Xeager -Xstrict \
            -Xvector=128 -Xjitlog=/dev/null -Xgcstress=9 -Xunloadstress=9 -Xdeoptstress=9 -cp a -classpath a --class-path a -p a \
            --add-modules a --add-reads a=b --add-opens a/b=c --add-exports a/b=c --patch-module a=b --limit-modules a \
            --upgrade-module-path a --enable-native-access a -Da=b -Xmx8m -Xss1m -Xmixed --enable-preview -showversion \
            -verbose:class -verbose:gc -Xverify:none -noverify -Xverify:remote -ea -da -esa -dsa -enableassertions:a... \
            -XX:CompileCommand=quiet -XX:CompileCommandFile=/dev/null -XX:+UseG1GC -Xms8m -Xmn1m -Xshare:off -Xlog:gc \
            -Xcheck:jni -Xnoclassgc -Xdiag --illegal-access=deny -server -client";
        assert!(matches!(parse(&format!("{options} Main")).action, Action::Run(Main::Class(name)) if name == "Main"));
        assert!(matches!(parse("-m a/b.C").action, Action::Run(Main::Module(name)) if name == "a/b.C"));
        assert!(matches!(parse("--source 17 script").action, Action::RunSource(file) if file == "script"));
        assert!(parse("-version").show_version.is_some());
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
