//! Running whatever calls some methods, in a child `crease` that watches them.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use crease_jit::watch::{Compilation, Detail, Dump, Origin, WatchedMethod};

use super::class_loader;
use super::methods::Method;
use super::params::{self, Params};
use super::programs::{Program, Programs};
use super::watch::{Exchange, Request};
use crate::bench::find::benchmark::{Plan, Style};
use crate::bench::plan::case::Case;
use crate::bench::plan::engine::Engine;
use crate::bench::plan::program::Program as Drivers;
use crate::bench::plan::{driver, fences};
use crate::bench::run::child::Child;
use crate::bench::run::protocol::{self, Kind};
use crate::cli::VmOptions;
use crate::java::class_path::ClassPath;
use crate::java::jdk::Jdk;
use crate::java::targets::Targets;
use crate::output;

/// A fixed amount of work, compiled synchronously, makes every dump the same. It is enough for a profile, and little
/// enough for a benchmark that takes many milliseconds.
const JMH_CALLS: u32 = 32;
const ART_COUNT: u32 = 4096;

/// For a foreign method, the benchmark goes on until its callers have been compiled too: it does twice as much again
/// so many times, unless that takes too long.
const DOUBLINGS: u32 = 10;
const TIME_FOR_DOUBLINGS: Duration = Duration::from_secs(2);

/// With this share of the samples, a callee is worth showing.
const HOT_SHARE: f64 = 0.05;

/// How long a benchmark runs when it is profiled.
const PROFILE_WARM_UP: Duration = Duration::from_millis(500);
const PROFILE_TIME: Duration = Duration::from_secs(2);

pub struct WarmUp<'a> {
    programs: &'a Programs<'a>,
    detail: Detail,
    shows_stats: bool,
    engine: Engine,
    class_path: ClassPath,
    fences: Vec<String>,
    /// Whether a program has failed. It has still run, and may have called the methods.
    pub has_failed: bool,
}

/// How a program ended, and what it printed.
pub(super) struct Ending {
    pub outcome: Result<()>,
    pub printed: String,
}

pub(super) struct Warmed<'a> {
    pub compilation: Compilation,
    pub program: Program<'a>,
}

/// How far a program's run took a method.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Warmth {
    Cold,
    Called,
    /// It was compiled, but for another reason than the benchmark.
    Incidental,
    /// It was compiled, on its own or in a caller.
    Hot,
}

impl Warmth {
    fn of(compilation: &Compilation) -> Warmth {
        match compilation.origin {
            Origin::Cold | Origin::Interpreted => Warmth::Cold,
            Origin::Warm if compilation.history.hosts.is_empty() => Warmth::Called,
            _ if compilation.history.is_incidental => Warmth::Incidental,
            Origin::Warm | Origin::Hot | Origin::Osr => Warmth::Hot,
        }
    }
}

impl<'a> WarmUp<'a> {
    pub fn new(targets: &Targets, programs: &'a Programs<'a>, vm: &VmOptions, detail: Detail) -> Result<Self> {
        let Drivers { class_path, fences, failures, .. } = Drivers::of(targets, programs.benchmarks())?;
        for (benchmark, failure) in failures {
            output::note(&format!("warning: {benchmark} cannot run: {failure}"));
        }
        Ok(WarmUp {
            programs,
            detail,
            shows_stats: vm.stats,
            engine: engine(&targets.jdk, vm)?,
            class_path,
            fences,
            has_failed: false,
        })
    }

    /// For each method, runs one of its programs after another until one calls it.
    pub fn compile(&mut self, methods: &[Method]) -> Result<Vec<Compilation>> {
        Ok(self.warm(methods, &Params::new())?.into_iter().map(|warmed| warmed.compilation).collect())
    }

    /// Methods that are waiting for the same program share its run.
    pub(super) fn warm(&mut self, methods: &[Method], params: &Params) -> Result<Vec<Warmed<'a>>> {
        // The programs yet to try, the likeliest last; none once the method is done.
        let programs = self.programs;
        let untried = |method| programs.of(method).into_iter().rev().collect();
        let mut untried: Vec<Vec<Program>> = methods.iter().map(untried).collect();
        let mut best: Vec<Option<Warmed>> = methods.iter().map(|_| None).collect();
        while let Some(&program) = untried.iter().find_map(|programs| programs.last()) {
            let is_waiting = |&index: &usize| untried[index].last().is_some_and(|next| next.is(&program));
            let waiting: Vec<usize> = (0..methods.len()).filter(is_waiting).collect();
            let subjects: Vec<&Method> = waiting.iter().map(|&index| &methods[index]).collect();
            let has_foreign = subjects.iter().any(|method| programs.is_foreign(method));
            let roots = if has_foreign { program.benchmark_methods() } else { Vec::new() };
            let watched = subjects.iter().map(|method| method.watched()).collect();
            let exchange = Exchange::new(&Request { methods: watched, roots, detail: self.detail })?;
            for (index, dump) in waiting.into_iter().zip(self.run(program, &subjects, params, exchange)?) {
                let method = &methods[index];
                untried[index].pop();
                let warmth = dump.as_ref().map_or(Warmth::Cold, Warmth::of);
                // The JDK's start calls many of its methods, so that says little of a program.
                if warmth >= if programs.is_foreign(method) { Warmth::Hot } else { Warmth::Called } {
                    untried[index].clear();
                }
                let is_better = match &best[index] {
                    Some(earlier) => warmth > Warmth::of(&earlier.compilation),
                    None => warmth > Warmth::Cold || untried[index].is_empty(),
                };
                if is_better {
                    best[index] = Some(Warmed { compilation: compilation(method, dump)?, program });
                }
            }
        }
        Ok(best.into_iter().flatten().collect())
    }

    /// Those that took much of a profile's time. They were not known before the run, so it is repeated.
    pub(super) fn hot_callees(
        &mut self,
        method: &Method,
        warmed: &Warmed,
        params: &Params,
    ) -> Result<Vec<(WatchedMethod, Compilation)>> {
        let Some(profile) = &warmed.compilation.profile else { return Ok(Vec::new()) };
        let is_hot = |samples: u32| f64::from(samples) >= HOT_SHARE * f64::from(profile.samples);
        let hot = profile.callees.iter().filter(|(_, samples)| is_hot(*samples));
        let hot: Vec<WatchedMethod> = hot.map(|(callee, _)| callee.clone()).collect();
        if hot.is_empty() {
            return Ok(Vec::new());
        }
        let detail = Detail { version: None, ..self.detail };
        let exchange = Exchange::new(&Request { methods: hot.clone(), roots: Vec::new(), detail })?;
        let dumps = self.run(warmed.program, &[method], params, exchange)?;
        // A lambda's class may have another name in this run.
        Ok(hot.into_iter().zip(dumps).filter_map(|(callee, dump)| Some((callee, dump.ok()?))).collect())
    }

    /// Runs a program for the sake of the `methods`, and gives the dumps that the exchange asks for.
    fn run(&mut self, program: Program, methods: &[&Method], params: &Params, exchange: Exchange) -> Result<Vec<Dump>> {
        let mut jvm_args = self.fences.clone();
        jvm_args.push(exchange.flag());
        if self.detail.profile {
            // A copy in a caller would take the method's samples.
            jvm_args.extend(methods.iter().map(|it| fences::flag("dontinline", it.class.name(), it.member.name)));
        }
        let Ending { outcome, printed } = match program {
            Program::Benchmark(benchmark, plan) => {
                jvm_args.extend(fences::of_benchmark(plan));
                jvm_args.extend(plan.settings.jvm_args.concat());
                for flag in self.engine.unsupported(&jvm_args) {
                    output::note(&format!("warning: Crease cannot honour {flag}; {} runs without it", benchmark.name));
                }
                let command = self.engine.command(&jvm_args, &self.class_path, &driver::class_name(benchmark))?;
                let length = if self.detail.profile {
                    Length::Profiled
                } else if methods.iter().any(|method| self.programs.is_foreign(method)) {
                    Length::Long
                } else {
                    Length::Short
                };
                run_benchmark(command, plan, &params::for_plan(params, plan), length)?
            }
            Program::Main(main) => {
                let mut command = self.engine.command(&jvm_args, &self.class_path, &main.class.binary_name())?;
                run_main(command.args(&main.arguments))?
            }
            Program::Load(class) => {
                let folder = class_loader::folder()?;
                let class_path = [folder].into_iter().chain(self.class_path.entries().iter().cloned()).collect();
                let mut command = self.engine.command(&jvm_args, &class_path, class_loader::MAIN_CLASS)?;
                run_main(command.arg(class.binary_name()))?
            }
        };
        self.has_failed |= outcome.is_err();
        if let Err(failure) = outcome {
            output::note(format!("warning: the warm-up failed: {failure:#}\n{printed}").trim_end());
        } else if self.shows_stats {
            output::note(printed.trim_end());
        }
        exchange.reply()
    }
}

/// Compiles methods under one row of `crease bench`: its benchmark, with the parameters, threads and flags that were
/// timed.
pub fn compile_in_case(case: &Case, methods: &[Method], vm: &VmOptions) -> Result<Vec<Compilation>> {
    let engine = engine(&case.program.targets.jdk, vm)?;
    let watched = methods.iter().map(Method::watched).collect();
    let exchange = Exchange::new(&Request { methods: watched, roots: Vec::new(), detail: Detail::default() })?;
    let jvm_args = [case.jvm_args.as_slice(), &[exchange.flag()]].concat();
    let mut command = engine.command(&jvm_args, &case.program.class_path, &driver::class_name(case.benchmark))?;
    command.args(case.driver_arguments(&engine));
    run_benchmark(command, case.plan, &case.params, Length::Short)?.outcome.context("the warm-up failed")?;
    methods.iter().zip(exchange.reply()?).map(|(method, dump)| compilation(method, dump)).collect()
}

fn engine(jdk: &Jdk, vm: &VmOptions) -> Result<Engine> {
    Engine::crease("jit", jdk, vm, &["-Xbatch"])
}

fn compilation(method: &Method, dump: Dump) -> Result<Compilation> {
    dump.map_err(|why| anyhow!("cannot dump {method}: {why}"))
}

/// Of a benchmark's run.
#[derive(Clone, Copy)]
enum Length {
    Short,
    Long,
    Profiled,
}

fn run_benchmark(command: Command, plan: &Plan, params: &[(String, String)], length: Length) -> Result<Ending> {
    let mut child = Child::spawn(command, params)?;
    let count = if plan.style == Style::Art { ART_COUNT } else { JMH_CALLS };
    let mut work = || {
        child.booted()?;
        child.set_up()?;
        child.repeat(count)?;
        match length {
            Length::Short => {}
            Length::Long => {
                let start = Instant::now();
                for doubling in (1..=DOUBLINGS).take_while(|_| start.elapsed() < TIME_FOR_DOUBLINGS) {
                    child.repeat(count << doubling)?;
                }
            }
            Length::Profiled => {
                for (kind, time) in [(Kind::WarmUp, PROFILE_WARM_UP), (Kind::Measure, PROFILE_TIME)] {
                    child.iterate(protocol::Request { kind, is_measured: false, time, batch_size: 1 })?;
                }
            }
        }
        child.finish()
    };
    let outcome = work();
    Ok(Ending { outcome, printed: child.into_output() })
}

/// Only standard error is kept.
pub(super) fn run_main(command: &mut Command) -> Result<Ending> {
    let ended = command.stdin(Stdio::null()).stdout(Stdio::null()).output();
    let ended = ended.with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let outcome = if ended.status.success() { Ok(()) } else { Err(anyhow!("{}", ended.status)) };
    Ok(Ending { outcome, printed: String::from_utf8_lossy(&ended.stderr).into_owned() })
}
