//! A lane: one engine's part in a fork. It takes one child from its start, through its warm-up, to its samples.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use anyhow::Result;
use statrs::statistics::Statistics;

use super::aliases::Aliases;
use super::child::{Child, Iteration};
use super::jit_log::{Event, JitLog};
use super::measurement::Trial;
use super::protocol::{Kind, Request, Work};
use crate::bench::plan::case::Case;
use crate::bench::plan::driver;
use crate::bench::plan::engine::Engine;
use crate::bench::units::Mode;

/// An adaptive warm-up ends after this many iterations in a row that do not compile, speed up or grow...
const QUIET_ITERATIONS: u32 = 4;
/// ...once the loop has been entered often enough to pass every JIT's thresholds...
const HOT_LOOP_ENTRIES: u64 = 12_000;
/// ...or, for a benchmark too slow for that, after this long.
const SLOW_WARM_UP: Duration = Duration::from_millis(1500);
pub const LONGEST_WARM_UP: Duration = Duration::from_secs(8);
/// An iteration that beats the best so far by this factor has sped up.
const SPEED_UP: f64 = 1.1;
/// In bytes a second. Until a heap has been filled once, allocation pays for a page fault on every page.
const GROWING: f64 = 32e6;
/// A compiler thread that only wakes and looks at its queue takes less.
const IDLE_COMPILER: Duration = Duration::from_micros(200);
/// Compiling a small method of the driver's takes less.
const BUSY_COMPILER: Duration = Duration::from_millis(3);
/// Where objects fall in cache lines and pages affects a score, and a JVM puts them in the same places every time.
/// So in a contrast each child shifts them at random, by up to this many bytes, and the intervals cover the effect.
const WIDEST_SHIFT: u64 = 4096;

pub struct Lane<'a> {
    case: &'a Case<'a>,
    compiles: bool,
    child: Child,
    _aliases: Aliases,
    log: JitLog,
    /// The passes that have changed a method since the JVM booted.
    fired: BTreeSet<String>,
    /// Whether the process grew quickly during one of the samples so far.
    grew: bool,
    trial: Trial,
}

/// One thing that a lane can do, such as [`Lane::boot`].
pub type Step<'a> = fn(&mut Lane<'a>) -> Result<()>;

impl<'a> Lane<'a> {
    pub fn start(case: &'a Case, engine: &Engine) -> Result<Lane<'a>> {
        let aliases = Aliases::of(&case.program.class_path, &case.own_folders)?;
        let log = JitLog::new()?;
        let jvm_args = [case.jvm_args.as_slice(), &[log.flag(engine)]].concat();
        let mut command = engine.command(&jvm_args, &aliases.class_path, &driver::class_name(case.benchmark))?;
        command.args(case.driver_arguments(engine));
        if engine.side.is_some() {
            let shift = RandomState::new().hash_one(()) % WIDEST_SHIFT;
            command.args(["shift", &shift.to_string()]);
        }
        let mut child = Child::spawn(command, &case.params)?;
        child.timeout = case.schedule.timeout;
        let trial = Trial::default();
        Ok(Lane {
            case,
            compiles: engine.compiles,
            child,
            _aliases: aliases,
            log,
            fired: BTreeSet::new(),
            grew: false,
            trial,
        })
    }

    /// Takes a step, unless an earlier one has failed. A failure is kept in the trial.
    pub fn take(&mut self, step: Step<'a>) {
        if self.is_running()
            && let Err(error) = step(self)
        {
            self.trial.failure = Some(format!("{error:#}"));
        }
    }

    pub fn is_running(&self) -> bool {
        self.trial.failure.is_none()
    }

    pub fn is_disturbed(&self) -> bool {
        self.is_running() && (self.grew || self.trial.is_disturbed())
    }

    pub fn into_trial(self) -> Trial {
        Trial { output: self.child.into_output(), ..self.trial }
    }

    pub fn into_fired_passes(self) -> BTreeSet<String> {
        self.fired
    }

    pub fn boot(&mut self) -> Result<()> {
        self.trial.vm = self.child.booted()?;
        // What the JIT did as the JVM started says nothing about the benchmark.
        self.log.events()?;
        Ok(())
    }

    pub fn set_up(&mut self) -> Result<()> {
        self.child.set_up()?;
        self.read_log()?;
        Ok(())
    }

    pub fn warm_up(&mut self) -> Result<()> {
        let count = match self.case.schedule.warm_up.count {
            Some(count) => count,
            None if self.compiles => return self.warm_up_until_steady(),
            None => 1,
        };
        for _ in 0..count {
            self.warm_up_once()?;
        }
        Ok(())
    }

    pub fn sample(&mut self) -> Result<()> {
        let kind = match self.case.scale.mode {
            Mode::Throughput | Mode::AverageTime => Kind::Measure,
            Mode::SampleTime => Kind::Sample,
            Mode::SingleShotTime => Kind::Shot,
        };
        let phase = self.case.schedule.measurement;
        let request = Request { kind, is_measured: true, time: phase.time, batch_size: phase.batch_size };
        let iteration = self.child.iterate(request)?;
        let deoptimised = self.read_log()?;
        self.trial.compiled |= iteration.compiling > BUSY_COMPILER.max(iteration.elapsed / 10);
        self.grew |= self.compiles && is_growing(&iteration);
        if self.trial.deoptimised.is_none() {
            self.trial.deoptimised = deoptimised;
        }
        self.trial.samples.push(iteration);
        Ok(())
    }

    /// Counts the samples so far as warm-up, and lets the JIT finish.
    pub fn start_afresh(&mut self) -> Result<()> {
        let mut is_compiling = self.trial.is_disturbed();
        self.trial.warm_up.append(&mut self.trial.samples);
        self.grew = false;
        self.trial.compiled = false;
        self.trial.deoptimised = None;
        let start = Instant::now();
        while is_compiling && start.elapsed() < SLOW_WARM_UP {
            is_compiling = self.warm_up_once()?.compiling > IDLE_COMPILER;
        }
        Ok(())
    }

    pub fn finish(&mut self) -> Result<()> {
        self.child.finish()
    }

    fn warm_up_until_steady(&mut self) -> Result<()> {
        let schedule = self.case.schedule;
        let start = Instant::now();
        let mut quiet_iterations = 0;
        let mut best_time = f64::INFINITY;
        while start.elapsed() < LONGEST_WARM_UP.max(schedule.patience) {
            let iteration = self.warm_up_once()?;
            let time = iteration.work.iter().map(Work::nanos_per_call).mean();
            let is_compiling = iteration.compiling > IDLE_COMPILER;
            let is_growing = is_growing(iteration);
            let is_speeding_up = time * SPEED_UP < best_time;
            quiet_iterations = if is_compiling || is_growing || is_speeding_up { 0 } else { quiet_iterations + 1 };
            best_time = best_time.min(time);

            let is_hot = iteration.work.iter().all(|work| work.loop_entries >= HOT_LOOP_ENTRIES);
            let has_waited_enough = start.elapsed() >= SLOW_WARM_UP.max(schedule.sampling_time);
            if quiet_iterations >= QUIET_ITERATIONS && (is_hot || has_waited_enough) {
                break;
            }
        }
        Ok(())
    }

    fn warm_up_once(&mut self) -> Result<&Iteration> {
        let kind = if self.case.scale.mode == Mode::SingleShotTime { Kind::Shot } else { Kind::WarmUp };
        let phase = self.case.schedule.warm_up;
        let request = Request { kind, is_measured: false, time: phase.time, batch_size: phase.batch_size };
        let iteration = self.child.iterate(request)?;
        self.read_log()?;
        Ok(self.trial.warm_up.push_mut(iteration))
    }

    /// Notes the passes that have fired, and returns the first method deoptimised since the last look.
    fn read_log(&mut self) -> Result<Option<String>> {
        let mut deoptimised = None;
        for event in self.log.events()? {
            match event {
                Event::Fired(passes) => self.fired.extend(passes),
                Event::Deoptimised(method) => deoptimised = deoptimised.or(Some(method)),
            }
        }
        Ok(deoptimised)
    }
}

fn is_growing(iteration: &Iteration) -> bool {
    iteration.growth as f64 > GROWING * iteration.elapsed.as_secs_f64()
}
