//! An engine: a JVM, with the flags that set it apart, on which a benchmark can run.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::cli::VmOptions;
use crate::java::class_path::ClassPath;
use crate::java::jdk::{Jdk, jvm_command};
use crate::launcher::flags::{Treatment, missing_feature, treatment};

/// On these short, single-threaded runs it is HotSpot's fastest collector: no barriers to speak of, no helper threads.
const HOTSPOT_COLLECTOR: &str = "-XX:+UseSerialGC";

#[derive(Clone)]
pub struct Engine {
    pub name: String,
    pub is_hotspot: bool,
    /// False for an interpreter.
    pub compiles: bool,
    pub program: PathBuf,
    /// What comes before the JVM's flags on its command line.
    pub(super) launcher_arguments: Vec<OsString>,
    /// What sets it apart from the other engines.
    pub flags: Vec<String>,
    pub ablation: Option<Ablation>,
    pub side: Option<Side>,
}

/// An engine's part in a contrast.
#[derive(Clone)]
pub struct Side {
    /// The name of the engine of which it is one side.
    pub of: String,
    /// Whether it runs each case's counterpart: the revision's benchmark, or the baseline.
    pub runs_counterpart: bool,
    /// A variant's flags. They are treated as a benchmark's are.
    pub arguments: Vec<String>,
}

/// The pass or rule that an engine goes without.
#[derive(Clone)]
pub struct Ablation {
    pub name: String,
    /// `--ablate all` added it, so it runs only the benchmarks in which the pass fires, and has no column.
    pub is_swept: bool,
}

impl Engine {
    pub fn crease(name: &str, jdk: &Jdk, vm: &VmOptions, flags: &[&str]) -> Result<Engine> {
        Ok(Engine {
            name: name.to_owned(),
            is_hotspot: false,
            compiles: !flags.contains(&"-Xint"),
            program: std::env::current_exe().context("cannot find the crease executable")?,
            launcher_arguments: vec!["run".into(), "--jdk".into(), jdk.home.clone().into()],
            flags: vm.to_flags().into_iter().chain(flags.iter().map(|&flag| flag.to_owned())).collect(),
            ablation: None,
            side: None,
        })
    }

    /// Crease's JIT, with one pass or rule switched off.
    pub fn without(ablation: Ablation, jdk: &Jdk, vm: &VmOptions) -> Result<Engine> {
        let name = format!("jit-without-{}", ablation.name);
        let engine = Engine::crease(&name, jdk, vm, &["--disable", &ablation.name])?;
        Ok(Engine { ablation: Some(ablation), ..engine })
    }

    pub fn hotspot(name: &str, jdk: &Jdk, flags: &[&str]) -> Result<Engine> {
        Ok(Engine {
            name: name.to_owned(),
            is_hotspot: true,
            compiles: !flags.contains(&"-Xint"),
            program: jdk.java()?,
            launcher_arguments: Vec::new(),
            flags: flags.iter().chain(&[HOTSPOT_COLLECTOR]).map(|&flag| flag.to_owned()).collect(),
            ablation: None,
            side: None,
        })
    }

    pub fn is_swept(&self) -> bool {
        self.ablation.as_ref().is_some_and(|ablation| ablation.is_swept)
    }

    pub fn runs_counterpart(&self) -> bool {
        self.side.as_ref().is_some_and(|side| side.runs_counterpart)
    }

    pub fn variant_args(&self) -> &[String] {
        self.side.as_ref().map_or(&[], |side| &side.arguments)
    }

    /// The flags that change the work, and that the engine must run without.
    pub fn unsupported(&self, benchmark_args: &[String]) -> Vec<String> {
        benchmark_args.iter().chain(self.variant_args()).filter(|flag| self.lacks(flag)).cloned().collect()
    }

    /// The flags that it accepts to no effect.
    pub fn ignored(&self, benchmark_args: &[String]) -> Vec<String> {
        let is_ignored = |flag: &&String| !self.is_hotspot && treatment(flag) == Treatment::Ignored;
        benchmark_args.iter().filter(is_ignored).cloned().collect()
    }

    /// A word that is no option at all is passed on, so that the engine fails and names it.
    fn lacks(&self, flag: &str) -> bool {
        !self.is_hotspot && missing_feature(flag).is_some()
    }

    /// A benchmark's flags, then the variant's, and then the engine's own, so that the later win. The exception is the
    /// collector: HotSpot refuses two, so the variant's counts, or else the benchmark's, or else ours.
    pub fn jvm_args(&self, benchmark_args: &[String]) -> Vec<String> {
        let names_collector = |flags: &[String]| flags.iter().any(|flag| is_collector(flag));
        let variant_chooses = names_collector(self.variant_args());
        let others_choose = variant_chooses || names_collector(benchmark_args);
        let of_benchmark = benchmark_args.iter().filter(|flag| !(variant_chooses && is_collector(flag)));
        let supported = of_benchmark.chain(self.variant_args()).filter(|flag| !self.lacks(flag));
        let own = self.flags.iter().filter(|flag| !(others_choose && is_collector(flag)));
        supported.chain(own).cloned().collect()
    }

    pub fn command(&self, benchmark_args: &[String], class_path: &ClassPath, main_class: &str) -> Result<Command> {
        let mut command = jvm_command(&self.program);
        command.args(&self.launcher_arguments).args(self.jvm_args(benchmark_args));
        command.arg("-cp").arg(class_path.joined()?).arg(main_class);
        Ok(command)
    }
}

fn is_collector(flag: &str) -> bool {
    const COLLECTORS: [&str; 6] = ["Serial", "Parallel", "G1", "Z", "Shenandoah", "Epsilon"];
    let name = flag.strip_prefix("-XX:+Use").and_then(|rest| rest.strip_suffix("GC"));
    name.is_some_and(|name| COLLECTORS.contains(&name))
}
