//! The command line's grammar, apart from the `java`-style arguments that the launcher reads.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser};

use crate::bench::options::BenchOptions;
use crate::java::class_path::ClassPath;

const EXAMPLES: &str = "\
Examples:
  crease bench                               the bundled workloads, beside HotSpot
  crease bench MyBench.java --ablate shifts  what one optimisation is worth";

#[derive(Parser)]
#[command(name = "crease", version, about, after_help = EXAMPLES, arg_required_else_help = true)]
pub enum Command {
    /// Time benchmarks on Crease and HotSpot, side by side
    Bench(Box<BenchOptions>),
}

// The options of every command. A doc comment here would replace the commands' own in the help.
#[derive(Parser)]
#[command(name = "crease", args_override_self = true, next_help_heading = "Crease")]
pub struct VmOptions {
    /// The JDK 17 whose class library runs [default: JAVA_HOME, else the owner of `java` on PATH]
    #[arg(long, value_name = "DIR")]
    pub jdk: Option<PathBuf>,
    /// Switch optimisations off; `crease passes` lists them
    #[arg(long, value_name = "PASS,...", value_delimiter = ',')]
    pub disable: Vec<String>,
    /// Print counts of table misses, classes, compilations and collections on standard error
    #[arg(long)]
    pub stats: bool,
    /// The largest size of a class's type table and string table, a power of two [default: 1024]
    #[arg(long, value_name = "N", value_parser = parse_cache_slots)]
    pub cache_slots: Option<u32>,
}

impl VmOptions {
    /// The same options for a child, but for `--jdk`.
    pub fn to_flags(&self) -> Vec<String> {
        let disable = (!self.disable.is_empty()).then(|| format!("--disable={}", self.disable.join(",")));
        let cache_slots = self.cache_slots.map(|slots| format!("--cache-slots={slots}"));
        [disable, cache_slots, self.stats.then(|| "--stats".to_owned())].into_iter().flatten().collect()
    }
}

#[derive(Args)]
pub struct Libraries {
    /// Folders and jars that the targets need (also -cp)
    #[arg(long, value_name = "PATH")]
    class_path: Option<OsString>,
}

impl Libraries {
    pub fn class_path(&self) -> ClassPath {
        self.class_path.as_deref().map(ClassPath::parse).unwrap_or_default()
    }
}

/// Parses one of the commands, or exits. clap has no long options with one dash, which `java` and JMH do.
pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> Command {
    let respell = |argument: OsString| match argument.to_str() {
        Some("-cp" | "-classpath") => "--class-path".into(),
        Some(option @ ("-wi" | "-bm" | "-tu")) => format!("-{option}").into(),
        _ => argument,
    };
    Command::parse_from(["crease".into()].into_iter().chain(arguments.into_iter().map(respell)))
}

fn parse_cache_slots(text: &str) -> Result<u32, &'static str> {
    text.parse().ok().filter(|slots: &u32| slots.is_power_of_two()).ok_or("expected a power of two, such as 2048")
}
