//! The command line of `crease bench`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use regex_lite::Regex;

use super::units::{Mode, TimeUnit, parse_time};
use crate::cli::{Libraries, VmOptions, parse_pass};

const SCHEDULE: &str = "Schedule, as in JMH (-wi, -bm and -tu work with one dash)";

#[derive(Args)]
pub struct BenchOptions {
    /// A .java or .class file, a folder of them, a jar, a bundled workload or suite (loops, general) [default: workloads]
    #[arg(value_name = "TARGET")]
    pub targets: Vec<PathBuf>,
    #[command(flatten)]
    pub libraries: Libraries,
    /// Run only the benchmarks whose full name contains a match
    #[arg(long, value_name = "REGEX")]
    pub include: Vec<Regex>,
    /// Print the benchmarks' names and run nothing
    #[arg(long)]
    pub list: bool,
    /// Any of interp, jit, hotspot, hotspot-c1 and hotspot-int
    #[arg(long, value_name = "ENGINE,...", value_delimiter = ',', default_value = "interp,jit,hotspot")]
    pub engines: Vec<String>,
    /// The JDK, of any version, that the hotspot engines use [default: the same as --jdk]
    #[arg(long, value_name = "DIR")]
    pub hotspot: Option<PathBuf>,
    /// For each pass, add the engine jit-without-PASS
    #[arg(long, value_name = "PASS,...", value_delimiter = ',', value_parser = parse_pass)]
    pub ablate: Vec<String>,
    /// Also write the results in JMH's JSON format
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    #[command(flatten)]
    pub vm: VmOptions,

    /// Follow the source's forks and iterations, instead of the adaptive schedule
    #[arg(long, help_heading = SCHEDULE)]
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
    /// What to report
    #[arg(long = "bm", value_name = "MODE,...", value_delimiter = ',', help_heading = SCHEDULE)]
    pub modes: Vec<Mode>,
    /// The unit of time in scores: ns, us, ms, s or m
    #[arg(long = "tu", value_name = "UNIT", value_parser = TimeUnit::parse, help_heading = SCHEDULE)]
    pub unit: Option<TimeUnit>,
    /// Threads, overriding @Threads; only 1 is supported
    #[arg(short = 't', value_name = "N", value_parser = parse_threads, help_heading = SCHEDULE)]
    pub threads: Option<i32>,
}

fn parse_param(text: &str) -> Result<(String, Vec<String>), &'static str> {
    let (name, values) = text.split_once('=').ok_or("expected NAME=VALUE,...")?;
    Ok((name.to_owned(), values.split(',').map(str::to_owned).collect()))
}

fn parse_threads(text: &str) -> Result<i32, &'static str> {
    if text == "1" { Ok(1) } else { Err("only one thread is supported") }
}
