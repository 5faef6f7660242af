//! Running a program on HotSpot until C2 has dealt with a method.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};

use super::log::Log;
use super::plugin::WithoutPlugin;
use crate::bench::options::BenchOptions;
use crate::bench::plan::case::Case;
use crate::bench::plan::engine::Engine;
use crate::bench::plan::program::Program as Drivers;
use crate::bench::plan::{driver, fences};
use crate::bench::run::child::Child;
use crate::bench::run::protocol::{Kind, Request};
use crate::dump::methods::Method;
use crate::dump::params::{self, Params};
use crate::dump::programs::{Program, Programs};
use crate::dump::warm_up::{Ending, run_main};
use crate::java::jdk::Jdk;
use crate::java::targets::Targets;
use crate::output;

/// Earlier releases print no code without a plug-in.
const OLDEST_RELEASE: u32 = 13;
const ITERATION: Duration = Duration::from_millis(100);
/// An iteration in which the compilers worked for less than this left them nothing to do.
const IDLE: Duration = Duration::from_millis(2);
const SHORTEST_RUN: Duration = Duration::from_millis(400);
const LONGEST_RUN: Duration = Duration::from_secs(10);

const LOGGING: [&str; 4] = [
    "-XX:+UnlockDiagnosticVMOptions",
    // Without it, only calls and safepoints have source positions.
    "-XX:+DebugNonSafepoints",
    "-XX:+LogCompilation",
    "-XX:-DisplayVMOutput",
];

/// How to get code for a method that C2 does not compile on its own.
#[derive(Clone, Copy)]
pub enum Persuasion {
    Apart,
    Early,
    WithoutTiers,
}

impl Persuasion {
    pub fn explanation(self) -> &'static str {
        match self {
            Persuasion::Apart => "C2 only inlined it, so this is from a second run that forbade that",
            Persuasion::Early => "it ran too little for C2, so this is from a second run with lower thresholds",
            Persuasion::WithoutTiers => {
                "HotSpot leaves so small a method to C1, so this is from a second run without C1"
            }
        }
    }

    fn apply(self, method: &Method, flags: &mut Vec<String>) {
        let flag = |command| fences::flag(command, method.class.name(), method.member.name);
        // In JDK 17 an order to inline wins, wherever it stands.
        flags.retain(|earlier| *earlier != flag("inline"));
        flags.push(flag("dontinline"));
        match self {
            Persuasion::Apart => {}
            Persuasion::Early => flags.push(flag("CompileThresholdScaling") + ",0.01"),
            Persuasion::WithoutTiers => flags.push("-XX:-TieredCompilation".to_owned()),
        }
    }
}

pub struct Runner<'a> {
    engine: Engine,
    drivers: Drivers<'a>,
    without_plugin: WithoutPlugin,
}

impl<'a> Runner<'a> {
    pub fn new(jdk: &Jdk, targets: &'a Targets, programs: &Programs<'a>) -> Result<Runner<'a>> {
        if jdk.feature_release().parse().is_ok_and(|release: u32| release < OLDEST_RELEASE) {
            bail!("{} is too old to print its code; that needs JDK {OLDEST_RELEASE} or later", jdk.home.display());
        }
        let mut engine = Engine::hotspot("hotspot", jdk, &[])?;
        let without_plugin = WithoutPlugin::new(jdk)?;
        engine.program = without_plugin.java.clone();
        Ok(Runner { engine, drivers: Drivers::of(targets, programs.benchmarks())?, without_plugin })
    }

    pub fn run(&self, program: Program, method: &Method, params: &Params, way: Option<Persuasion>) -> Result<Log> {
        let folder = output::private_folder()?;
        let path = folder.path().join("hotspot.log");
        let command = |mut flags: Vec<String>, main_class: &str| {
            way.inspect(|way| way.apply(method, &mut flags));
            flags.extend(LOGGING.map(str::to_owned));
            flags.push(format!("-XX:LogFile={}", path.display()));
            flags.push(fences::flag("print", method.class.name(), method.member.name));
            let mut command = self.engine.command(&flags, &self.drivers.class_path, main_class)?;
            self.without_plugin.prepare(&mut command)?;
            anyhow::Ok(command)
        };
        let mut last_task_of_start = 0;
        let Ending { outcome, printed } = match program {
            Program::Benchmark(benchmark, plan) => {
                let options = BenchOptions::with_params(&params::for_plan(params, plan));
                let cases = Case::all_of(benchmark, &self.drivers, &options);
                let case = cases.map_err(|why| anyhow!("{} cannot run: {why}", benchmark.name))?.remove(0);
                let mut command = command(case.jvm_args.clone(), &driver::class_name(benchmark))?;
                command.args(case.driver_arguments(&self.engine));
                let is_done = |log: Log| match way {
                    // Once the loop has C2's code, what it has inlined is called no more.
                    None => log.has_lasting_code() || log.has_compiled_loop,
                    Some(Persuasion::Early) => log.has_lasting_code() || !log.has_run,
                    Some(_) => log.has_lasting_code(),
                };
                let started = || last_task_of_start = read_log(&path, method).last_task;
                run_benchmark(command, &case, started, || is_done(read_log(&path, method)))?
            }
            Program::Main(main) => {
                // A short program would end before its compilations did.
                let flags = [self.drivers.fences.as_slice(), &["-Xbatch".to_owned()]].concat();
                run_main(command(flags, &main.class.binary_name())?.args(&main.arguments))?
            }
            Program::Load(_) => unreachable!("C2 compiles nothing that has not run"),
        };
        let log = Log { last_task_of_start, ..read_log(&path, method) };
        if let Err(failure) = outcome {
            let failure = format!("{} failed on HotSpot: {failure:#}\n{printed}", program.name());
            if !log.has_run {
                bail!("{}", failure.trim_end());
            }
            output::note(&format!("warning: {}", failure.trim_end()));
        }
        Ok(log)
    }
}

/// As far as it has been written. A JVM that cannot start writes none.
fn read_log(path: &Path, method: &Method) -> Log {
    Log::parse(&String::from_utf8_lossy(&fs::read(path).unwrap_or_default()), method)
}

fn run_benchmark(command: Command, case: &Case, started: impl FnOnce(), is_done: impl Fn() -> bool) -> Result<Ending> {
    let mut child = Child::spawn(command, &case.params)?;
    let work = || {
        child.booted()?;
        child.set_up()?;
        started();
        let start = Instant::now();
        while start.elapsed() < LONGEST_RUN {
            let request = Request { kind: Kind::WarmUp, is_measured: false, time: ITERATION, batch_size: 1 };
            let is_idle = child.iterate(request)?.compiling < IDLE;
            if is_idle && start.elapsed() >= SHORTEST_RUN && is_done() {
                break;
            }
        }
        child.finish()
    };
    let outcome = work();
    Ok(Ending { outcome, printed: child.into_output() })
}
