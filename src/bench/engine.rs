//! The JVMs, and settings of them, that a benchmark can run on.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::options::BenchOptions;
use crate::cli::VmOptions;
use crate::java::class_path::ClassPath;
use crate::java::jdk::{Jdk, jvm_command};
use crate::usage;

const NAMES: [&str; 5] = ["interp", "jit", "hotspot", "hotspot-c1", "hotspot-int"];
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
}

/// The engines that the command line asks for, in its order.
pub fn chosen(options: &BenchOptions, jdk: &Jdk) -> Result<Vec<Engine>> {
    let other_jdk = options.hotspot.as_deref().map(|home| Jdk::at(home, "--hotspot")).transpose()?;
    let hotspot = |name, flags| Engine::hotspot(name, other_jdk.as_ref().unwrap_or(jdk), flags);
    let mut engines = Vec::new();
    for name in &options.engines {
        engines.push(match name.as_str() {
            "interp" => Engine::crease(name, jdk, &options.vm, &["-Xint"])?,
            "jit" => Engine::crease(name, jdk, &options.vm, &[])?,
            "hotspot" => hotspot(name, &[])?,
            "hotspot-c1" => hotspot(name, &["-XX:TieredStopAtLevel=1"])?,
            "hotspot-int" => hotspot(name, &["-Xint"])?,
            _ => return Err(usage::unknown("engine", name, NAMES)),
        });
    }
    for pass in &options.ablate {
        engines.push(Engine::crease(&format!("jit-without-{pass}"), jdk, &options.vm, &["--disable", pass])?);
    }
    let repeated = |index: &usize| engines[..*index].iter().any(|earlier| earlier.name == engines[*index].name);
    match (0..engines.len()).find(repeated) {
        Some(index) => Err(usage::wrong_call(format!("the engine `{}` is given twice", engines[index].name))),
        None => Ok(engines),
    }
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
        })
    }

    fn hotspot(name: &str, jdk: &Jdk, flags: &[&str]) -> Result<Engine> {
        Ok(Engine {
            name: name.to_owned(),
            is_hotspot: true,
            compiles: !flags.contains(&"-Xint"),
            program: jdk.tool("java")?,
            launcher_arguments: Vec::new(),
            flags: flags.iter().chain(&[HOTSPOT_COLLECTOR]).map(|&flag| flag.to_owned()).collect(),
        })
    }

    /// The engine's flags and then a benchmark's. HotSpot refuses two collectors, so ours yields to the benchmark's.
    pub fn jvm_args(&self, benchmark_args: &[String]) -> Vec<String> {
        const COLLECTORS: [&str; 6] = ["Serial", "Parallel", "G1", "Z", "Shenandoah", "Epsilon"];
        let names_collector = COLLECTORS.iter().any(|name| benchmark_args.contains(&format!("-XX:+Use{name}GC")));
        let own = self.flags.iter().filter(|&flag| !(names_collector && flag == HOTSPOT_COLLECTOR));
        own.chain(benchmark_args).cloned().collect()
    }

    pub fn command(&self, benchmark_args: &[String], class_path: &ClassPath, main_class: &str) -> Result<Command> {
        let mut command = jvm_command(&self.program);
        command.args(&self.launcher_arguments).args(self.jvm_args(benchmark_args));
        command.arg("-cp").arg(class_path.joined()?).arg(main_class);
        Ok(command)
    }
}
