//! The command line's grammar, apart from the `java`-style arguments that the launcher reads.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser};
use crease_jit::{PASSES, Pass};

use crate::bench::compare::CompareOptions;
use crate::bench::options::{self, BenchOptions};
use crate::check::CheckOptions;
use crate::dump::DumpOptions;
use crate::java::access::Access;
use crate::java::class_path::ClassPath;
use crate::java::jdk::Jdk;
use crate::java::load;
use crate::java::targets::{Context, Targets};
use crate::launcher::home::HomeOptions;
use crate::passes::PassesOptions;
use crate::profile::ProfileOptions;
use crate::usage;

const EXAMPLES: &str = "\
Examples:
  crease bench                               the bundled workloads, beside HotSpot
  crease bench . --against main              whether a change made a project faster
  crease bench MyBench.java --ablate shifts  what one optimisation is worth
  crease dump IsPrimitive byte_inline        the IR before and after folding
  crease profile --html p.html -jar app.jar  where a program's time goes, down to the IR
  crease run Hello.java                      a program
  crease -cp app.jar com.example.Main        as `java` would run it";

#[derive(Parser)]
#[command(name = "crease", version, about, after_help = EXAMPLES, arg_required_else_help = true)]
pub enum Command {
    /// Run a program, with `java`'s arguments
    #[command(override_usage = crate::launcher::USAGE, after_help = crate::launcher::HELP)]
    Run(VmOptions),
    /// Run a program, and show where its time went
    #[command(override_usage = crate::profile::USAGE, after_help = crate::profile::HELP)]
    Profile {
        #[command(flatten)]
        options: ProfileOptions,
        #[command(flatten)]
        vm: VmOptions,
    },
    /// Time benchmarks on Crease and HotSpot, side by side
    Bench(Box<BenchOptions>),
    /// Set two result files side by side
    Compare(CompareOptions),
    /// Show what the JIT makes of a method
    Dump(DumpOptions),
    /// Test the IR against the assertions in Java comments
    Check(CheckOptions),
    /// List the JIT's passes, or the rules of one
    Passes(PassesOptions),
    /// Make a folder like a JDK's, whose bin/java is Crease
    Home(HomeOptions),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  crease completions bash > ~/.local/share/bash-completion/completions/crease")]
    Completions { shell: clap_complete::Shell },
}

// The options of every command. A doc comment here would replace the commands' own in the help.
#[derive(Parser)]
#[command(name = "crease", args_override_self = true, next_help_heading = "Crease")]
pub struct VmOptions {
    /// The JDK (17, 21 or 25) whose class library runs [default: JAVA_HOME, else the owner of `java` on PATH]
    #[arg(long, value_name = "DIR")]
    pub jdk: Option<PathBuf>,
    /// Switch off passes, or single rules as PASS:RULE; `crease passes` lists them
    #[arg(long, value_name = "PASS,...", value_delimiter = ',', value_parser = parse_pass)]
    pub disable: Vec<String>,
    /// Print counts of table misses, classes, compilations and collections on standard error
    #[arg(long)]
    pub stats: bool,
    /// The largest size of a class's type table and string table, a power of two [default: 1024]
    #[arg(long, value_name = "N", value_parser = parse_cache_slots)]
    pub cache_slots: Option<u32>,
    /// Name compiled code for Linux `perf`, in /tmp/perf-PID.map
    #[arg(long)]
    pub perf_map: bool,
}

impl VmOptions {
    /// How many arguments the option that starts with `argument` spans; none if it is not one of these.
    pub fn span(argument: &str) -> Option<usize> {
        let name = argument.split_once('=').map_or(argument, |(name, _)| name);
        let command = <VmOptions as clap::CommandFactory>::command();
        let option = command.get_arguments().find(|option| option.get_long() == name.strip_prefix("--"))?;
        let value_follows = option.get_action().takes_values() && !argument.contains('=');
        Some(if value_follows { 2 } else { 1 })
    }

    /// The same options for a child, but for `--jdk`.
    pub fn to_flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        if !self.disable.is_empty() {
            flags.push(format!("--disable={}", self.disable.join(",")));
        }
        if let Some(slots) = self.cache_slots {
            flags.push(format!("--cache-slots={slots}"));
        }
        if self.stats {
            flags.push("--stats".to_owned());
        }
        if self.perf_map {
            flags.push("--perf-map".to_owned());
        }
        flags
    }
}

#[derive(Args)]
pub struct Libraries {
    /// Folders and jars that the targets need (also -cp)
    #[arg(long, value_name = "PATH")]
    pub class_path: Option<OsString>,
    #[command(flatten)]
    pub access: Access,
}

impl Libraries {
    pub fn class_path(&self) -> ClassPath {
        self.class_path.as_deref().map(ClassPath::parse).unwrap_or_default()
    }

    /// The classes of targets that make one program.
    pub fn load(&self, targets: &[PathBuf], jdk: &Jdk) -> anyhow::Result<Targets> {
        load::one_module(targets, Context { jdk, libraries: &self.class_path(), access: &self.access })
    }
}

/// Parses one of the commands, or exits. clap has no long options with one dash, which `java` and JMH do.
pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> anyhow::Result<Command> {
    let mut respelt: Vec<OsString> = vec!["crease".into()];
    for argument in arguments {
        let is_bench = respelt.get(1).is_some_and(|command| command == "bench");
        let is_for_program = respelt.iter().any(|earlier| earlier == "--");
        respelt.push(match argument.to_str() {
            _ if is_for_program => argument,
            Some("-cp" | "-classpath") => "--class-path".into(),
            Some(word) if is_bench => options::respell(word)?.map_or(argument, OsString::from),
            _ => argument,
        });
    }
    Ok(Command::parse_from(respelt))
}

/// A pass, or one rule of it as `PASS:RULE`.
pub fn parse_pass(name: &str) -> anyhow::Result<String> {
    let Some((pass, rule)) = name.split_once(':') else { return Ok(find_pass(name)?.name.to_owned()) };
    let mut rules: Vec<&str> = find_pass(pass)?.rules().map(|(rule, _)| rule).collect();
    rules.dedup();
    match rules[..] {
        _ if rules.contains(&rule) => Ok(name.to_owned()),
        [] => Err(usage::wrong_call(format!("`{pass}` can only be switched off as a whole"))),
        _ => Err(usage::unknown(&format!("rule of {pass}"), rule, rules)),
    }
}

pub fn find_pass(name: &str) -> anyhow::Result<&'static Pass> {
    let unknown = || usage::unknown("pass", name, PASSES.iter().map(|pass| pass.name));
    PASSES.iter().find(|pass| pass.name == name).ok_or_else(unknown)
}

fn parse_cache_slots(text: &str) -> Result<u32, &'static str> {
    text.parse().ok().filter(|slots: &u32| slots.is_power_of_two()).ok_or("expected a power of two, such as 2048")
}
