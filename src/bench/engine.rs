//! The JVMs, and settings of them, that a benchmark can run on.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use crease_jit::PASSES;

use super::options::{ALL_PASSES, BenchOptions};
use crate::cli::VmOptions;
use crate::java::class_path::ClassPath;
use crate::java::jdk::{Jdk, jvm_command};
use crate::launcher::flags::{Treatment, missing_feature, treatment};
use crate::usage;

pub const JIT: &str = "jit";
const NAMES: [&str; 5] = ["interp", JIT, "hotspot", "hotspot-c1", "hotspot-int"];
/// On these short, single-threaded runs it is HotSpot's fastest collector: no barriers to speak of, no helper threads.
const HOTSPOT_COLLECTOR: &str = "-XX:+UseSerialGC";

pub struct Engine {
    pub name: String,
    pub is_hotspot: bool,
    pub compiles: bool,
    pub program: PathBuf,
    /// What comes first on its command line and is no JVM's business.
    launcher_arguments: Vec<OsString>,
    /// What sets it apart from the other engines.
    pub flags: Vec<String>,
    pub ablation: Option<Ablation>,
}

/// The pass or rule that an engine goes without.
pub struct Ablation {
    pub name: String,
    /// `--ablate all` added it, so it runs only the benchmarks in which the pass fires, and has no column.
    pub is_swept: bool,
}

/// The engines that the command line asks for, in its order. One that is given again is numbered.
pub fn chosen(options: &BenchOptions, jdk: &Jdk) -> Result<Vec<Engine>> {
    let mut hotspot_jdks: Vec<Jdk> =
        options.hotspot.iter().map(|home| Jdk::at(home, "--hotspot")).collect::<Result<_>>()?;
    if hotspot_jdks.is_empty() {
        hotspot_jdks.push(jdk.clone());
    }
    let mut names: Vec<&str> = options.engines.iter().map(String::as_str).collect();
    if !options.ablate.is_empty() && !names.contains(&JIT) {
        names.push(JIT);
    }
    let mut engines = Vec::new();
    for name in names {
        match name {
            "interp" => engines.push(Engine::crease(name, jdk, &options.vm, &["-Xint"])?),
            JIT => engines.push(Engine::crease(name, jdk, &options.vm, &[])?),
            "hotspot" => engines.extend(hotspots(name, &hotspot_jdks, &[])?),
            "hotspot-c1" => engines.extend(hotspots(name, &hotspot_jdks, &["-XX:TieredStopAtLevel=1"])?),
            "hotspot-int" => engines.extend(hotspots(name, &hotspot_jdks, &["-Xint"])?),
            _ => return Err(usage::unknown("engine", name, NAMES)),
        }
    }
    number_repeats(&mut engines);
    let named = options.ablate.iter().map(String::as_str).filter(|&name| name != ALL_PASSES);
    let swept = PASSES.iter().map(|pass| pass.name).filter(|_| options.ablates_all());
    for (name, is_swept) in named.map(|name| (name, false)).chain(swept.map(|name| (name, true))) {
        if engines.iter().all(|engine| engine.ablation.as_ref().is_none_or(|earlier| earlier.name != name)) {
            let engine = Engine::crease(&format!("jit-without-{name}"), jdk, &options.vm, &["--disable", name])?;
            engines.push(Engine { ablation: Some(Ablation { name: name.to_owned(), is_swept }), ..engine });
        }
    }
    Ok(engines)
}

/// One engine for each JDK. Where there are several, each name ends in its release, as in `hotspot-jdk25`.
fn hotspots(name: &str, jdks: &[Jdk], flags: &[&str]) -> Result<Vec<Engine>> {
    if let [jdk] = jdks {
        return Ok(vec![Engine::hotspot(name, jdk, flags)?]);
    }
    let engine = |jdk: &Jdk| {
        let release: String = jdk.version().unwrap_or_default().chars().take_while(char::is_ascii_digit).collect();
        Engine::hotspot(&format!("{name}-jdk{release}"), jdk, flags)
    };
    jdks.iter().map(engine).collect()
}

fn number_repeats(engines: &mut [Engine]) {
    let mut counts = BTreeMap::<String, u32>::new();
    for engine in engines {
        let count = counts.entry(engine.name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            engine.name = format!("{}-{count}", engine.name);
        }
    }
}

/// The engine that the others are compared with: `jit`, or else the first.
pub fn reference(engines: &[Engine]) -> usize {
    engines.iter().position(|engine| engine.name == JIT).unwrap_or(0)
}

/// Pairs of engines whose times are divided. Crease's other engines are measured against the reference, and it is
/// measured against HotSpot's.
pub fn comparisons(engines: &[Engine]) -> impl Iterator<Item = (usize, usize)> {
    let reference = reference(engines);
    let is_yardstick = move |other: usize| engines[other].is_hotspot && !engines[reference].is_hotspot;
    let others = (0..engines.len()).filter(move |&other| other != reference);
    others.map(move |other| if is_yardstick(other) { (reference, other) } else { (other, reference) })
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
        })
    }

    fn hotspot(name: &str, jdk: &Jdk, flags: &[&str]) -> Result<Engine> {
        Ok(Engine {
            name: name.to_owned(),
            is_hotspot: true,
            compiles: !flags.contains(&"-Xint"),
            program: jdk.java()?,
            launcher_arguments: Vec::new(),
            flags: flags.iter().chain(&[HOTSPOT_COLLECTOR]).map(|&flag| flag.to_owned()).collect(),
            ablation: None,
        })
    }

    pub fn is_swept(&self) -> bool {
        self.ablation.as_ref().is_some_and(|ablation| ablation.is_swept)
    }

    /// The flags that change the work, and that the engine must run without.
    pub fn unsupported(&self, benchmark_args: &[String]) -> Vec<String> {
        benchmark_args.iter().filter(|flag| self.lacks(flag)).cloned().collect()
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

    /// A benchmark's flags and then the engine's, which must win for it to be that engine. HotSpot refuses two
    /// collectors, so ours yields to the benchmark's.
    pub fn jvm_args(&self, benchmark_args: &[String]) -> Vec<String> {
        const COLLECTORS: [&str; 6] = ["Serial", "Parallel", "G1", "Z", "Shenandoah", "Epsilon"];
        let names_collector = COLLECTORS.iter().any(|name| benchmark_args.contains(&format!("-XX:+Use{name}GC")));
        let own = self.flags.iter().filter(|&flag| !(names_collector && flag == HOTSPOT_COLLECTOR));
        benchmark_args.iter().filter(|flag| !self.lacks(flag)).chain(own).cloned().collect()
    }

    pub fn command(&self, benchmark_args: &[String], class_path: &ClassPath, main_class: &str) -> Result<Command> {
        let mut command = jvm_command(&self.program);
        command.args(&self.launcher_arguments).args(self.jvm_args(benchmark_args));
        command.arg("-cp").arg(class_path.joined()?).arg(main_class);
        Ok(command)
    }
}
