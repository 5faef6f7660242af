//! Running whatever calls some methods, in a child `crease` that watches them.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use crease_jit::watch::{Compilation, Detail, Dump, Origin};
use tempfile::TempDir;

use super::class_loader;
use super::methods::Method;
use super::programs::{Program, Programs};
use super::watch::{self, Request};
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
struct Ending {
    outcome: Result<()>,
    printed: String,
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

    /// For each method, runs one of its programs after another until one calls it. Methods that are waiting for the
    /// same program share its run.
    pub fn compile(&mut self, methods: &[Method]) -> Result<Vec<Compilation>> {
        // The programs yet to try, the likeliest last; none once the method is done.
        let programs = self.programs;
        let untried = |method| programs.of(method).into_iter().rev().collect();
        let mut untried: Vec<Vec<Program>> = methods.iter().map(untried).collect();
        let mut compilations: Vec<Option<Compilation>> = methods.iter().map(|_| None).collect();
        while let Some(&program) = untried.iter().find_map(|programs| programs.last()) {
            let is_waiting = |&index: &usize| untried[index].last().is_some_and(|next| next.is(&program));
            let waiting: Vec<usize> = (0..methods.len()).filter(is_waiting).collect();
            let dumps = self.run(program, &waiting.iter().map(|&index| &methods[index]).collect::<Vec<_>>())?;
            for (index, dump) in waiting.into_iter().zip(dumps) {
                untried[index].pop();
                if untried[index].is_empty() || dump.as_ref().is_ok_and(|it| it.origin != Origin::Cold) {
                    untried[index].clear();
                    compilations[index] = Some(compilation(&methods[index], dump)?);
                }
            }
        }
        Ok(compilations.into_iter().flatten().collect())
    }

    fn run(&mut self, program: Program, methods: &[&Method]) -> Result<Vec<Dump>> {
        let exchange = Exchange::new(methods, self.detail)?;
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
                run_benchmark(command, plan, &first_values(plan), self.detail)?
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
    let exchange = Exchange::new(&Vec::from_iter(methods), Detail::default())?;
    let jvm_args = [case.jvm_args.as_slice(), &[exchange.flag()]].concat();
    let mut command = engine.command(&jvm_args, &case.program.class_path, &driver::class_name(case.benchmark))?;
    command.args(case.driver_arguments(&engine));
    run_benchmark(command, case.plan, &case.params, Detail::default())?.outcome.context("the warm-up failed")?;
    methods.iter().zip(exchange.reply()?).map(|(method, dump)| compilation(method, dump)).collect()
}

fn engine(jdk: &Jdk, vm: &VmOptions) -> Result<Engine> {
    Engine::crease("jit", jdk, vm, &["-Xbatch"])
}

fn compilation(method: &Method, dump: Dump) -> Result<Compilation> {
    dump.map_err(|why| anyhow!("cannot dump {method}: {why}"))
}

/// The folder through which one child is asked for dumps, and gives them.
struct Exchange {
    folder: TempDir,
}

impl Exchange {
    const REQUEST: &str = "request";

    fn new(methods: &[&Method], detail: Detail) -> Result<Exchange> {
        let folder = output::private_folder()?;
        let request = Request { methods: methods.iter().map(|method| method.watched()).collect(), detail };
        fs::write(folder.path().join(Exchange::REQUEST), serde_json::to_vec(&request)?)?;
        Ok(Exchange { folder })
    }

    fn flag(&self) -> String {
        format!("{}={}", watch::FLAG, self.folder.path().join(Exchange::REQUEST).display())
    }

    fn reply(self) -> Result<Vec<Dump>> {
        let reply = fs::read(watch::reply_path(&self.folder.path().join(Exchange::REQUEST)));
        Ok(serde_json::from_slice(&reply.ok().context("the VM ended without reporting on the methods")?)?)
    }
}

fn first_values(plan: &Plan) -> Vec<(String, String)> {
    plan.params.iter().filter_map(|(name, values)| Some((name.clone(), values.first()?.clone()))).collect()
}

fn run_benchmark(command: Command, plan: &Plan, params: &[(String, String)], detail: Detail) -> Result<Ending> {
    let mut child = Child::spawn(command, params)?;
    let count = if plan.style == Style::Art { ART_COUNT } else { JMH_CALLS };
    let mut work = || {
        child.booted()?;
        child.set_up()?;
        child.repeat(count)?;
        if detail.profile {
            for (kind, time) in [(Kind::WarmUp, PROFILE_WARM_UP), (Kind::Measure, PROFILE_TIME)] {
                child.iterate(protocol::Request { kind, is_measured: false, time, batch_size: 1 })?;
            }
        }
        child.finish()
    };
    let outcome = work();
    Ok(Ending { outcome, printed: child.into_output() })
}

/// Only standard error is kept.
fn run_main(command: &mut Command) -> Result<Ending> {
    let ended = command.stdin(Stdio::null()).stdout(Stdio::null()).output().context("cannot start crease")?;
    let outcome = if ended.status.success() { Ok(()) } else { Err(anyhow!("{}", ended.status)) };
    Ok(Ending { outcome, printed: String::from_utf8_lossy(&ended.stderr).into_owned() })
}
