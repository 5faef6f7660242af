//! The command line of `crease bench`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{Args, Command, FromArgMatches, value_parser};
use regex_lite::Regex;

use super::units::{Mode, Threads, TimeUnit, parse_percent, parse_time};
use crate::cli::{Libraries, VmOptions, parse_pass};
use crate::usage;

pub const ALL_PASSES: &str = "all";
/// The options of which a run may have one.
const CONTRAST: &str = "contrast";
const COMPARISONS: &str = "Comparisons";
const ADAPTIVE: &str = "Adaptive schedule";
const SCHEDULE: &str = "As in JMH (one dash works too, as in -wi)";

#[derive(Args)]
pub struct BenchOptions {
    /// A project's folder, a .java or .class file, a folder of them, a jar, a bundled workload or suite (loops, general) [default: workloads]
    #[arg(value_name = "TARGET")]
    pub targets: Vec<PathBuf>,
    #[command(flatten)]
    pub libraries: Libraries,
    /// Have the project's own Maven or Gradle compile it and give the class path; this runs the project's code
    #[arg(long)]
    pub build: bool,
    /// One more argument for Maven or Gradle, such as -Pbenchmarks
    #[arg(long = "build-arg", value_name = "ARG", allow_hyphen_values = true, requires = "build")]
    pub build_arguments: Vec<String>,
    /// Run only the benchmarks whose full name contains a match
    #[arg(long, value_name = "REGEX")]
    pub include: Vec<Regex>,
    /// Leave out the benchmarks whose full name contains a match
    #[arg(long, short = 'e', value_name = "REGEX")]
    pub exclude: Vec<Regex>,
    /// Print the benchmarks' names and run nothing
    #[arg(long, short = 'l')]
    pub list: bool,
    /// Any of interp, jit, hotspot, hotspot-c1 and hotspot-int [default: interp,jit,hotspot; in a comparison, jit,hotspot]
    #[arg(long, value_name = "ENGINE,...", value_delimiter = ',')]
    engines: Vec<String>,
    /// The JDK, of any version, that the hotspot engines use; repeat it to time several [default: that of --jdk]
    #[arg(long, value_name = "DIR")]
    pub hotspot: Vec<PathBuf>,
    /// For each pass or integer rule, add the engine jit-without-PASS; `all` ranks the passes that fire
    #[arg(long, value_name = "PASS,...", value_delimiter = ',', value_parser = parse_ablation, conflicts_with = CONTRAST)]
    pub ablate: Vec<String>,

    /// Time the work tree beside this git revision, and say what changed
    #[arg(long, value_name = "REV", group = CONTRAST, help_heading = COMPARISONS)]
    pub against: Option<String>,
    /// Time a set of JVM flags; repeat it to compare the others with the first
    #[arg(long = "variant", value_name = "NAME=ARGS", value_parser = parse_variant, group = CONTRAST, help_heading = COMPARISONS)]
    pub variants: Vec<Variant>,
    /// Time each benchmark beside this method of its class
    #[arg(long, value_name = "METHOD", group = CONTRAST, help_heading = COMPARISONS)]
    pub baseline: Option<String>,
    /// Exit with status 1 if a row is clearly slower, and takes over this much more time
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent, requires = CONTRAST, help_heading = COMPARISONS)]
    pub fail_over: Option<f64>,

    #[command(flatten)]
    pub files: ReportFiles,
    #[command(flatten)]
    pub vm: VmOptions,

    /// Stop when every interval is within this part of its figure [default: 2; in a comparison, 5]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent, help_heading = ADAPTIVE)]
    pub precision: Option<f64>,
    /// Or when this time is up, for each benchmark and engine [default: 1200ms; in a comparison, 20s for each side]
    #[arg(long, value_name = "TIME", value_parser = parse_time, help_heading = ADAPTIVE)]
    pub budget: Option<Duration>,
    /// Follow the source's forks and iterations, instead
    #[arg(long, help_heading = ADAPTIVE)]
    pub as_annotated: bool,
    /// Processes for each benchmark and engine
    #[arg(short = 'f', value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = SCHEDULE)]
    pub forks: Option<u32>,
    /// Warm-up iterations
    #[arg(long = "wi", value_name = "N", help_heading = SCHEDULE)]
    pub warm_up_iterations: Option<u32>,
    /// The time of a warm-up iteration, such as 200ms
    #[arg(short = 'w', value_name = "TIME", value_parser = parse_time, help_heading = SCHEDULE)]
    pub warm_up_time: Option<Duration>,
    /// Measured iterations
    #[arg(short = 'i', value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = SCHEDULE)]
    pub iterations: Option<u32>,
    /// The time of a measured iteration
    #[arg(short = 'r', value_name = "TIME", value_parser = parse_time, help_heading = SCHEDULE)]
    pub time: Option<Duration>,
    /// Replace the values of a @Param
    #[arg(short = 'p', value_name = "NAME=VALUE,...", value_parser = parse_param, help_heading = SCHEDULE)]
    pub params: Vec<(String, Vec<String>)>,
    /// What to report: thrpt, avgt, sample, ss or all
    #[arg(long = "bm", value_name = "MODE,...", value_delimiter = ',', value_parser = parse_modes, help_heading = SCHEDULE)]
    pub modes: Vec<Modes>,
    /// The unit of time in scores: ns, us, ms, s or m
    #[arg(long = "tu", value_name = "UNIT", value_parser = TimeUnit::parse, help_heading = SCHEDULE)]
    pub unit: Option<TimeUnit>,
    /// Threads: a number, max or halfmax
    #[arg(short = 't', value_name = "N", value_parser = parse_threads, help_heading = SCHEDULE)]
    pub threads: Option<Threads>,
    /// How long an iteration may overrun before the benchmark fails [default: 30s]
    #[arg(long = "to", value_name = "TIME", value_parser = parse_time, help_heading = SCHEDULE)]
    pub timeout: Option<Duration>,
    /// Replace the jvmArgs of @Fork; spaces separate them
    #[arg(long = "jvmArgs", value_name = "ARGS", allow_hyphen_values = true, help_heading = SCHEDULE)]
    pub jvm_args: Vec<String>,
    /// Replace the jvmArgsAppend of @Fork
    #[arg(long = "jvmArgsAppend", value_name = "ARGS", allow_hyphen_values = true, help_heading = SCHEDULE)]
    pub jvm_args_append: Vec<String>,
}

/// The files to write, beside the table.
#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub struct ReportFiles {
    /// Also write the results in JMH's JSON format
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Also write them in JMH's CSV format
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Also write the table in Markdown, for a pull request
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Also write one page with the table, plots and each benchmark's IR
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

/// A named set of JVM flags.
#[derive(Clone)]
pub struct Variant {
    pub name: String,
    pub arguments: Vec<String>,
}

/// The modes that one word stands for. The alias keeps clap from reading a list of lists into it.
type Modes = Vec<Mode>;

impl BenchOptions {
    /// Those of a `crease bench` that is given nothing but one value for each of these parameters.
    pub fn with_params(params: &[(String, String)]) -> BenchOptions {
        let matches = BenchOptions::augment_args(Command::new("bench")).get_matches_from(["bench"]);
        let defaults = BenchOptions::from_arg_matches(&matches).expect("no option is required");
        let params = params.iter().map(|(name, value)| (name.clone(), vec![value.clone()])).collect();
        BenchOptions { params, ..defaults }
    }

    pub fn has_contrast(&self) -> bool {
        self.against.is_some() || !self.variants.is_empty() || self.baseline.is_some()
    }

    pub fn engines(&self) -> Vec<&str> {
        match &self.engines[..] {
            [] if self.has_contrast() => vec!["jit", "hotspot"],
            [] => vec!["interp", "jit", "hotspot"],
            named => named.iter().map(String::as_str).collect(),
        }
    }

    /// Whether `--baseline` names this benchmark, by its method or by more of the end of its name.
    pub fn is_baseline(&self, benchmark: &str) -> bool {
        let before = self.baseline.as_ref().and_then(|method| benchmark.strip_suffix(method));
        before.is_some_and(|before| before.is_empty() || before.ends_with('.'))
    }

    pub fn ablates_all(&self) -> bool {
        self.ablate.iter().any(|name| name == ALL_PASSES)
    }
}

/// JMH's options have one dash, which clap's long ones cannot. Those that are not supported are refused here, or clap
/// would take `-prof` for `-p rof`.
pub fn respell(argument: &str) -> Result<Option<String>> {
    let instead = match argument {
        "-wi" | "-bm" | "-tu" | "-to" | "-jvmArgs" | "-jvmArgsAppend" => return Ok(Some(format!("-{argument}"))),
        "-rf" | "-rff" => "use --json, --csv, --markdown or --html",
        "-prof" => "allocation is always measured, and `crease dump` shows the code",
        "-jvm" => "use --hotspot",
        "-jvmArgsPrepend" => "use -jvmArgs",
        "-wf" | "-bs" | "-wbs" | "-opi" | "-tg" => "use its annotation",
        "-foe" => "a failure always makes the exit status 1",
        "-gc" | "-si" | "-wm" | "-wmb" | "-lp" | "-lprof" | "-lrf" => "see `crease bench --help`",
        _ => return Ok(None),
    };
    Err(usage::wrong_call(format!("JMH's {argument} is not supported; {instead}")))
}

fn parse_ablation(name: &str) -> Result<String> {
    if name == ALL_PASSES { Ok(name.to_owned()) } else { parse_pass(name) }
}

fn parse_modes(text: &str) -> Result<Modes, &'static str> {
    Mode::named(text).ok_or("expected thrpt, avgt, sample, ss or all")
}

pub fn parse_param(text: &str) -> Result<(String, Vec<String>), &'static str> {
    let (name, values) = text.split_once('=').ok_or("expected NAME=VALUE,...")?;
    Ok((name.to_owned(), values.split(',').map(str::to_owned).collect()))
}

fn parse_variant(text: &str) -> Result<Variant, &'static str> {
    let is_name = |name: &str| !name.is_empty() && !name.starts_with('-');
    let (name, arguments) = text.split_once('=').filter(|(name, _)| is_name(name)).ok_or("expected NAME=ARGS")?;
    Ok(Variant { name: name.to_owned(), arguments: arguments.split_whitespace().map(str::to_owned).collect() })
}

fn parse_threads(text: &str) -> Result<Threads, &'static str> {
    match (text, text.parse()) {
        ("max", _) => Ok(Threads::Max),
        ("halfmax", _) => Ok(Threads::HalfMax),
        (_, Ok(count @ 1..)) => Ok(Threads::Count(count)),
        _ => Err("expected a number from 1, max or halfmax"),
    }
}
