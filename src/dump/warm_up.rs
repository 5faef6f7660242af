//! Running whatever calls a method, in a child `crease` that watches it.

use std::fs;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow};

use super::DumpOptions;
use super::methods::Method;
use super::watch::{self, Reply, Request};
use crate::bench::benchmark::{Benchmark, Plan, Style};
use crate::bench::child::Child;
use crate::bench::engine::Engine;
use crate::bench::{driver, fences};
use crate::java::class::Class;
use crate::java::class_path::ClassPath;
use crate::java::jdk::Jdk;
use crate::java::targets::Targets;
use crate::output;

/// A fixed amount of work, compiled synchronously, makes every dump the same. It is enough for a profile, and little
/// enough for a benchmark that takes many milliseconds.
const JMH_CALLS: u32 = 32;
const ART_COUNT: u32 = 4096;

pub struct WarmUp<'a> {
    targets: &'a Targets,
    benchmarks: &'a [Benchmark],
    options: &'a DumpOptions,
    engine: Engine,
    class_path: ClassPath,
}

/// Something that may call the method.
enum Program<'a> {
    Benchmark(&'a Benchmark, &'a Plan),
    Main(&'static Class),
    /// Only initialises the class, so that its method can be compiled cold.
    Initialise(&'static Class),
}

impl<'a> WarmUp<'a> {
    pub fn new(jdk: &Jdk, targets: &'a Targets, benchmarks: &'a [Benchmark], options: &'a DumpOptions) -> Result<Self> {
        let engine = Engine::crease("jit", jdk, &options.vm, &["-Xbatch"])?;
        let class_path = driver::compile(jdk, benchmarks, &targets.class_path)?;
        Ok(WarmUp { targets, benchmarks, options, engine, class_path })
    }

    /// Runs one program after another, the likeliest first, until one calls the method.
    pub fn dump(&self, method: &Method) -> Result<String> {
        let benchmarks = self.benchmarks.iter().filter_map(|it| Some(Program::Benchmark(it, it.plan.as_ref().ok()?)));
        let mains = self.targets.classes().filter(|class| class.main_method().is_some()).map(Program::Main);
        let mut programs: Vec<Program> = benchmarks.chain(mains).collect();
        programs.sort_by_key(|program| program.distance(method));
        for program in &programs {
            if let Reply { ran: true, text } = self.run(program, method)? {
                return text.map_err(|reason| anyhow!(reason));
            }
        }
        self.run(&Program::Initialise(method.class), method)?.text.map_err(|reason| anyhow!(reason))
    }

    fn run(&self, program: &Program, method: &Method) -> Result<Reply> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let request = folder.path().join("request");
        fs::write(&request, serde_json::to_vec(&Request { method: method.name(), stage: self.options.stage })?)?;
        let mut jvm_args = fences::of_targets(self.targets);
        jvm_args.push(format!("{}={}", watch::FLAG, request.display()));
        let command =
            |jvm_args: &[String], main_class: &str| self.engine.command(jvm_args, &self.class_path, main_class);

        let (outcome, printed) = match *program {
            Program::Benchmark(benchmark, plan) => {
                jvm_args.extend(fences::of_benchmark(plan));
                jvm_args.extend(plan.settings.jvm_args.concat());
                run_benchmark(command(&jvm_args, &driver::class_name(benchmark))?, plan)?
            }
            Program::Main(class) => run_main(&mut command(&jvm_args, &class.binary_name())?)?,
            Program::Initialise(class) => run_main(command(&jvm_args, "crease.Initialise")?.arg(class.binary_name()))?,
        };
        // A program that failed has still run, and may have called the method.
        if let Err(failure) = outcome {
            output::note(format!("warning: the warm-up failed: {failure:#}\n{printed}").trim_end());
        } else if self.options.vm.stats {
            output::note(printed.trim_end());
        }
        let reply = fs::read(watch::reply_path(&request)).ok().context("the VM ended without reporting on it")?;
        Ok(serde_json::from_slice(&reply)?)
    }
}

impl Program<'_> {
    /// Least for the method's own benchmark, then for programs in the same top-level class.
    fn distance(&self, method: &Method) -> u32 {
        let class = match *self {
            Program::Benchmark(benchmark, _) if benchmark.method == method.name() => return 0,
            Program::Benchmark(benchmark, _) => &benchmark.class,
            Program::Main(class) | Program::Initialise(class) => class.name(),
        };
        if class.split('$').next() == method.class.name().split('$').next() { 1 } else { 2 }
    }
}

/// Returns how it ended and what it printed. Each parameter has its first value.
fn run_benchmark(command: Command, plan: &Plan) -> Result<(Result<()>, String)> {
    let first = |(name, values): (&String, &Vec<String>)| Some((name.clone(), values.first()?.clone()));
    let mut child = Child::spawn(command, &plan.params.iter().filter_map(first).collect::<Vec<_>>())?;
    let count = if plan.style == Style::Art { ART_COUNT } else { JMH_CALLS };
    let outcome =
        child.booted().and_then(|_| child.set_up()).and_then(|()| child.repeat(count)).and_then(|()| child.finish());
    Ok((outcome, child.into_output()))
}

/// Returns how it ended and what it printed on standard error.
fn run_main(command: &mut Command) -> Result<(Result<()>, String)> {
    let ended = command.stdin(Stdio::null()).stdout(Stdio::null()).output().context("cannot start crease")?;
    let outcome = if ended.status.success() { Ok(()) } else { Err(anyhow!("{}", ended.status)) };
    Ok((outcome, String::from_utf8_lossy(&ended.stderr).into_owned()))
}
