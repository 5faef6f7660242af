//! Running whatever calls some methods, in a child `crease` that watches them.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use crease_jit::watch::{Compilation, Detail, Dump, Origin};

use super::methods::Method;
use super::watch::{self, Request};
use crate::bench::benchmark::{Benchmark, Plan, Style};
use crate::bench::child::{self, Child, Kind};
use crate::bench::engine::Engine;
use crate::bench::{driver, fences};
use crate::cli::VmOptions;
use crate::java::class::Class;
use crate::java::class_path::ClassPath;
use crate::java::jdk::Jdk;
use crate::java::targets::Targets;
use crate::output;

/// A fixed amount of work, compiled synchronously, makes every dump the same. It is enough for a profile, and little
/// enough for a benchmark that takes many milliseconds.
const JMH_CALLS: u32 = 32;
const ART_COUNT: u32 = 4096;

/// How long a benchmark runs when it is profiled.
const PROFILE_WARM_UP: Duration = Duration::from_millis(500);
const PROFILE_TIME: Duration = Duration::from_secs(2);

pub struct WarmUp<'a> {
    targets: &'a Targets,
    benchmarks: &'a [Benchmark],
    detail: Detail,
    shows_stats: bool,
    engine: Engine,
    class_path: ClassPath,
    /// Whether a program has failed. It has still run, and may have called the methods.
    pub has_failed: bool,
}

/// Something that may call the method.
#[derive(Clone, Copy)]
enum Program<'a> {
    Benchmark(&'a Benchmark, &'a Plan),
    Main(&'static Class),
    /// Only initialises the class, so that its method can be compiled cold.
    Initialise(&'static Class),
}

impl<'a> WarmUp<'a> {
    pub fn new(
        jdk: &Jdk,
        targets: &'a Targets,
        benchmarks: &'a [Benchmark],
        vm: &VmOptions,
        detail: Detail,
    ) -> Result<Self> {
        let engine = Engine::crease("jit", jdk, vm, &["-Xbatch"])?;
        let class_path = driver::compile(jdk, benchmarks, &targets.class_path)?;
        Ok(WarmUp { targets, benchmarks, detail, shows_stats: vm.stats, engine, class_path, has_failed: false })
    }

    /// For each method, runs one program after another, the likeliest first, until one calls it. Methods that are
    /// waiting for the same program share its run.
    pub fn compile(&mut self, methods: &[Method]) -> Result<Vec<Compilation>> {
        let benchmarks = self.benchmarks.iter().filter_map(|it| Some(Program::Benchmark(it, it.plan.as_ref().ok()?)));
        let mains = self.targets.classes().filter(|class| class.main_method().is_some()).map(Program::Main);
        let programs: Vec<Program> = benchmarks.chain(mains).collect();
        // The programs yet to try, the likeliest last; none once the method is done.
        let untried = |method: &Method| {
            let mut untried = programs.clone();
            untried.sort_by_key(|program| program.distance(method));
            untried.push(Program::Initialise(method.class));
            untried.reverse();
            untried
        };
        let mut untried: Vec<Vec<Program>> = methods.iter().map(untried).collect();
        let mut compilations: Vec<Option<Compilation>> = methods.iter().map(|_| None).collect();
        while let Some(&program) = untried.iter().find_map(|programs| programs.last()) {
            let is_waiting = |&index: &usize| untried[index].last().is_some_and(|next| next.is(&program));
            let waiting: Vec<usize> = (0..methods.len()).filter(is_waiting).collect();
            let dumps = self.run(&program, &waiting.iter().map(|&index| &methods[index]).collect::<Vec<_>>())?;
            for (index, dump) in waiting.into_iter().zip(dumps) {
                untried[index].pop();
                if untried[index].is_empty() || dump.as_ref().is_ok_and(|it| it.origin != Origin::Cold) {
                    untried[index].clear();
                    compilations[index] = Some(dump.map_err(|why| anyhow!("cannot dump {}: {why}", methods[index]))?);
                }
            }
        }
        Ok(compilations.into_iter().flatten().collect())
    }

    fn run(&mut self, program: &Program, methods: &[&Method]) -> Result<Vec<Dump>> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let request = folder.path().join("request");
        let watched = methods.iter().map(|method| method.watched()).collect();
        fs::write(&request, serde_json::to_vec(&Request { methods: watched, detail: self.detail })?)?;
        let mut jvm_args = fences::of_targets(self.targets);
        jvm_args.push(format!("{}={}", watch::FLAG, request.display()));
        if self.detail.profile {
            // A copy in a caller would take the method's samples.
            jvm_args.extend(methods.iter().map(|it| fences::flag("dontinline", it.class.name(), it.member.name)));
        }
        let command =
            |jvm_args: &[String], main_class: &str| self.engine.command(jvm_args, &self.class_path, main_class);

        let (outcome, printed) = match *program {
            Program::Benchmark(benchmark, plan) => {
                jvm_args.extend(fences::of_benchmark(plan));
                jvm_args.extend(plan.settings.jvm_args.concat());
                run_benchmark(command(&jvm_args, &driver::class_name(benchmark))?, plan, self.detail.profile)?
            }
            Program::Main(class) => run_main(&mut command(&jvm_args, &class.binary_name())?)?,
            Program::Initialise(class) => run_main(command(&jvm_args, "crease.Initialise")?.arg(class.binary_name()))?,
        };
        self.has_failed |= outcome.is_err();
        if let Err(failure) = outcome {
            output::note(format!("warning: the warm-up failed: {failure:#}\n{printed}").trim_end());
        } else if self.shows_stats {
            output::note(printed.trim_end());
        }
        let reply =
            fs::read(watch::reply_path(&request)).ok().context("the VM ended without reporting on the methods")?;
        Ok(serde_json::from_slice(&reply)?)
    }
}

impl Program<'_> {
    fn is(&self, other: &Program) -> bool {
        match (*self, *other) {
            (Program::Benchmark(a, _), Program::Benchmark(b, _)) => std::ptr::eq(a, b),
            (Program::Main(a), Program::Main(b)) | (Program::Initialise(a), Program::Initialise(b)) => {
                a.name() == b.name()
            }
            _ => false,
        }
    }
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
fn run_benchmark(command: Command, plan: &Plan, is_profiled: bool) -> Result<(Result<()>, String)> {
    let first = |(name, values): (&String, &Vec<String>)| Some((name.clone(), values.first()?.clone()));
    let mut child = Child::spawn(command, &plan.params.iter().filter_map(first).collect::<Vec<_>>())?;
    let count = if plan.style == Style::Art { ART_COUNT } else { JMH_CALLS };
    let mut work = || {
        child.booted()?;
        child.set_up()?;
        child.repeat(count)?;
        if is_profiled {
            for (kind, time) in [(Kind::WarmUp, PROFILE_WARM_UP), (Kind::Measure, PROFILE_TIME)] {
                child.iterate(child::Request { kind, is_measured: false, time, batch_size: 1 })?;
            }
        }
        child.finish()
    };
    let outcome = work();
    Ok((outcome, child.into_output()))
}

/// Returns how it ended and what it printed on standard error.
fn run_main(command: &mut Command) -> Result<(Result<()>, String)> {
    let ended = command.stdin(Stdio::null()).stdout(Stdio::null()).output().context("cannot start crease")?;
    let outcome = if ended.status.success() { Ok(()) } else { Err(anyhow!("{}", ended.status)) };
    Ok((outcome, String::from_utf8_lossy(&ended.stderr).into_owned()))
}
