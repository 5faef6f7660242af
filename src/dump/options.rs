//! The command line of `crease dump`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use crease_jit::watch::{Detail, RemarkKind};
use regex_lite::Regex;

use super::mains::MainOptions;
use super::view::{self, Stage, View};
use crate::bench::options::parse_param;
use crate::cli::{self, Libraries, VmOptions};
use crate::java::jdk::Jdk;
use crate::usage;

#[derive(Args)]
pub struct DumpOptions {
    /// A .java or .class file, a folder of them, a jar, or a bundled workload
    pub(super) target: PathBuf,
    /// NAME or CLASS.NAME, also of a library or the JDK, with a descriptor to choose among overloads [default: every benchmark, and what it calls]
    pub(super) method: Option<String>,
    /// What to show [default: the source, ir, folded and remarks; with hotspot, asm]
    #[arg(long)]
    pub(super) stage: Option<Stage>,
    /// Show the IR after this pass
    #[arg(long, value_name = "PASS", value_parser = pass_name, conflicts_with = "stage")]
    pub(super) after: Option<&'static str>,
    /// Show what each pass changed, or the one that --after names
    #[arg(long, conflicts_with_all = ["stage", "format"])]
    pub(super) diff: bool,
    /// Show how the IR differs from another method's, or from its own without a pass or a PASS:RULE
    #[arg(long, value_name = "METHOD|PASS", conflicts_with_all = ["diff", "format", "html", "profile", "remarks"])]
    pub(super) versus: Option<String>,
    /// Show only these remarks, the hottest first
    #[arg(long, value_name = "KIND", conflicts_with_all = ["after", "diff"])]
    pub(super) remarks: Option<Remarks>,
    /// Show frame states, and the machine code that writes them
    #[arg(long)]
    pub(super) states: bool,
    /// Sample the run, and put shares of the time beside source lines and instructions
    #[arg(long)]
    pub(super) profile: bool,
    /// Show the method's Nth compilation [default: the last, or with --profile the one that ran most]
    #[arg(long, value_name = "N", requires = "method")]
    pub(super) compilation: Option<NonZeroUsize>,
    /// [default: text]
    #[arg(long)]
    pub(super) format: Option<Format>,
    /// Write the explorer: one page with every stage side by side
    #[arg(long, value_name = "FILE", conflicts_with_all = ["stage", "after", "diff", "format"])]
    pub(super) html: Option<PathBuf>,
    #[command(flatten)]
    pub(super) runs: Box<RunOptions>,
}

// What runs, and on which engines. A doc comment here would replace the command's own in the help.
#[derive(Args)]
pub(super) struct RunOptions {
    /// Whose machine code to show, side by side [default: jit; with --hotspot, jit,hotspot]
    #[arg(long, value_name = "ENGINE,...", value_delimiter = ',')]
    engines: Vec<Engine>,
    /// The JDK whose C2 is shown; repeat it to show several [default: that of --jdk]
    #[arg(long, value_name = "DIR")]
    hotspot: Vec<PathBuf>,
    /// Set a @Param; each of several values gets a dump [default: its first value]
    #[arg(short = 'p', value_name = "NAME=VALUE,...", value_parser = parse_param, conflicts_with_all = ["main", "arguments"])]
    pub params: Vec<(String, Vec<String>)>,
    /// Run only the benchmarks whose full name contains a match
    #[arg(long, value_name = "REGEX", conflicts_with_all = ["main", "arguments"])]
    pub include: Vec<Regex>,
    #[command(flatten)]
    pub main: MainOptions,
    #[command(flatten)]
    pub libraries: Libraries,
    #[command(flatten)]
    pub vm: VmOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Engine {
    /// Crease's JIT
    Jit,
    /// HotSpot's C2
    Hotspot,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Remarks {
    /// What a pass did
    Done,
    /// What a pass did not do, and why
    Missed,
    /// Why compiled code was given up
    Deoptimised,
}

impl Remarks {
    pub fn kind(self) -> RemarkKind {
        match self {
            Remarks::Done => RemarkKind::Done,
            Remarks::Missed => RemarkKind::Missed,
            Remarks::Deoptimised => RemarkKind::Deoptimised,
        }
    }
}

fn pass_name(name: &str) -> Result<&'static str> {
    Ok(cli::find_pass(name)?.name)
}

impl RunOptions {
    pub fn has_jit(&self) -> bool {
        self.engines.is_empty() || self.engines.contains(&Engine::Jit)
    }

    pub fn has_hotspot(&self) -> bool {
        self.engines.contains(&Engine::Hotspot) || !self.hotspot.is_empty()
    }

    /// Those whose C2 is to be shown.
    pub fn hotspot_jdks(&self, default: &Jdk) -> Result<Vec<Jdk>> {
        if self.has_hotspot() && self.hotspot.is_empty() {
            return Ok(vec![default.clone()]);
        }
        self.hotspot.iter().map(|home| Jdk::at(home, "--hotspot")).collect()
    }
}

impl DumpOptions {
    /// Refuses the combinations that clap cannot see, before any slow work.
    pub(super) fn check(&self) -> Result<()> {
        self.after.filter(|_| self.diff).map(view::separate_pass).transpose()?;
        let runs = &self.runs;
        let is_stage_among = |stages: &[Stage]| self.stage.is_none_or(|stage| stages.contains(&stage));
        let needs_ir = self.after.is_some() || self.diff || self.versus.is_some() || self.remarks.is_some();
        let refusal = if self.remarks.is_some() && !is_stage_among(&[Stage::Remarks]) {
            "--remarks chooses among remarks, so it goes with no other --stage"
        } else if self.versus.is_some() && !is_stage_among(&[Stage::Ir, Stage::Folded, Stage::Final]) {
            "--versus compares IR: use --stage ir, folded or final, or --after PASS"
        } else if !runs.hotspot.is_empty() && runs.engines == [Engine::Jit] {
            "--hotspot chooses a JDK for the engine `hotspot`, which --engines does not name"
        } else if runs.has_hotspot() && (needs_ir || !is_stage_among(&[Stage::Asm, Stage::Bytecode])) {
            "HotSpot shows no IR and no remarks, only machine code: use --stage asm, or --engines jit"
        } else if self.profile && !runs.has_jit() {
            "--profile samples only Crease's code: use --engines jit,hotspot"
        } else {
            return Ok(());
        };
        Err(usage::wrong_call(refusal))
    }

    /// `None` for the usual choice of stages.
    pub(super) fn view(&self) -> Option<View> {
        let implied = if self.runs.has_hotspot() { Some(Stage::Asm) } else { self.remarks.map(|_| Stage::Remarks) };
        self.stage.or(implied).map(View::Stage).or(self.after.map(View::After))
    }

    pub(super) fn detail(&self) -> Detail {
        Detail { states: self.states, profile: self.profile, version: self.compilation.map(|number| number.get() - 1) }
    }
}
