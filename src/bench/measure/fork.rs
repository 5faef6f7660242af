//! One fork of a benchmark on every engine.
//!
//! A machine's speed drifts from second to second. So the children are all alive at once, and take their samples in
//! turn: the n-th samples of all engines are neighbours in time, and can be compared.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use statrs::statistics::Statistics;

use super::jit_log::{Event, JitLog};
use crate::bench::case::Case;
use crate::bench::child::{Child, Iteration, Kind, Request, Work};
use crate::bench::driver;
use crate::bench::engine::Engine;
use crate::bench::results::Trial;
use crate::bench::units::Mode;
use crate::java::class_path::ClassPath;

/// Warm-up ends after this many iterations in a row that do not compile, speed up or grow...
const QUIET_ITERATIONS: u32 = 4;
/// ...once the loop has been entered often enough to pass every JIT's thresholds...
const HOT_LOOP_ENTRIES: u64 = 12_000;
/// ...or, for a benchmark too slow for that, after this long.
const SLOW_WARM_UP: Duration = Duration::from_millis(1500);
const LONGEST_WARM_UP: Duration = Duration::from_secs(8);
const SPEED_UP: f64 = 1.1;
/// In bytes a second. Until a heap has been filled once, allocation pays for a page fault on every page.
const GROWING: f64 = 32e6;
/// A compiler thread that only wakes and looks at its queue takes less.
const IDLE_COMPILER: Duration = Duration::from_micros(200);
/// Compiling a small method of the driver's takes less.
const BUSY_COMPILER: Duration = Duration::from_millis(3);

const FEWEST_SAMPLES: usize = 4;
/// A fork measures for the budget divided by this...
const PARTS_OF_BUDGET: u32 = 12;
/// ...or for the time that it took to get ready divided by this, if that is longer.
const PARTS_OF_PREPARATION: u32 = 3;

/// Returns a trial for each engine. One that fails leaves the others running.
pub fn run(case: &Case, engines: &[&Engine], class_path: &ClassPath) -> Result<Vec<Trial>> {
    let start = Instant::now();
    let mut lanes = engines.iter().map(|engine| Lane::start(case, engine, class_path)).collect::<Result<Vec<_>>>()?;
    in_turn(&mut lanes, Lane::boot);
    in_turn(&mut lanes, Lane::set_up);
    in_turn(&mut lanes, Lane::warm_up);
    match case.schedule.measurement.count {
        Some(count) => (0..count as usize).for_each(|round| sample_each(&mut lanes, round)),
        None => {
            let share = case.schedule.budget / PARTS_OF_BUDGET * lanes.len() as u32;
            sample_for(&mut lanes, share.max(start.elapsed() / PARTS_OF_PREPARATION));
        }
    }
    in_turn(&mut lanes, |lane| lane.child.finish());
    Ok(lanes.into_iter().map(|lane| Trial { output: lane.child.into_output(), ..lane.trial }).collect())
}

/// The passes that fire while `jit` sets the benchmark up and warms it up. If it fails, measuring it will say why.
pub fn passes_that_fire(case: &Case, jit: &Engine, class_path: &ClassPath) -> Result<BTreeSet<String>> {
    let mut lane = Lane::start(case, jit, class_path)?;
    let mut run = || -> Result<()> {
        lane.boot()?;
        lane.set_up()?;
        lane.warm_up()?;
        lane.sample()?;
        lane.child.finish()
    };
    Ok(if run().is_ok() { lane.fired } else { BTreeSet::new() })
}

/// Takes a step in each lane that has not failed.
fn in_turn<'a, 'b: 'a>(
    lanes: impl IntoIterator<Item = &'a mut Lane<'b>>,
    mut step: impl FnMut(&mut Lane<'b>) -> Result<()>,
) {
    for lane in lanes.into_iter().filter(|lane| lane.trial.failure.is_none()) {
        lane.trial.failure = step(lane).err().map(|error| format!("{error:#}"));
    }
}

/// Every other round runs backwards, so that a steady drift favours no engine.
fn sample_each(lanes: &mut [Lane], round: usize) {
    if round.is_multiple_of(2) { in_turn(lanes, Lane::sample) } else { in_turn(lanes.iter_mut().rev(), Lane::sample) }
}

fn sample_for(lanes: &mut [Lane], time: Duration) {
    let first_start = Instant::now();
    let (mut start, mut rounds) = (first_start, 0);
    while lanes.iter().any(|lane| lane.trial.failure.is_none()) && (rounds < FEWEST_SAMPLES || start.elapsed() < time) {
        sample_each(lanes, rounds);
        rounds += 1;
        let is_disturbed = |Lane { trial, .. }: &Lane| trial.failure.is_none() && trial.is_disturbed();
        if lanes.iter().any(is_disturbed) && first_start.elapsed() < LONGEST_WARM_UP / 2 {
            // The samples so far timed code that is being replaced. All engines drop theirs, to stay in pairs.
            in_turn(&mut *lanes, Lane::start_afresh);
            (start, rounds) = (Instant::now(), 0);
        }
    }
}

struct Lane<'a> {
    case: &'a Case<'a>,
    compiles: bool,
    child: Child,
    log: JitLog,
    fired: BTreeSet<String>,
    trial: Trial,
}

impl<'a> Lane<'a> {
    fn start(case: &'a Case, engine: &Engine, class_path: &ClassPath) -> Result<Lane<'a>> {
        let log = JitLog::new()?;
        let jvm_args = [case.jvm_args.as_slice(), &[log.flag(engine)]].concat();
        let mut command = engine.command(&jvm_args, class_path, &driver::class_name(case.benchmark))?;
        command.args(case.driver_arguments(engine));
        let mut child = Child::spawn(command, &case.params)?;
        child.timeout = case.schedule.timeout;
        Ok(Lane { case, compiles: engine.compiles, child, log, fired: BTreeSet::new(), trial: Trial::default() })
    }

    fn boot(&mut self) -> Result<()> {
        self.trial.vm = self.child.booted()?;
        self.log.events().map(drop)
    }

    fn set_up(&mut self) -> Result<()> {
        self.child.set_up()?;
        self.read_log().map(drop)
    }

    fn warm_up(&mut self) -> Result<()> {
        match self.case.schedule.warm_up.count {
            Some(count) => (0..count).try_for_each(|_| self.warm_up_once().map(drop)),
            None if self.compiles => self.warm_up_until_steady(),
            None => self.warm_up_once().map(drop),
        }
    }

    fn warm_up_until_steady(&mut self) -> Result<()> {
        let (start, budget) = (Instant::now(), self.case.schedule.budget);
        let (mut quiet, mut best) = (0, f64::INFINITY);
        while start.elapsed() < LONGEST_WARM_UP.max(budget) {
            let iteration = self.warm_up_once()?;
            let time = iteration.work.iter().map(Work::nanos_per_call).mean();
            let is_growing = iteration.growth as f64 > GROWING * iteration.elapsed.as_secs_f64();
            let changing = iteration.compiling > IDLE_COMPILER || is_growing || time * SPEED_UP < best;
            quiet = if changing { 0 } else { quiet + 1 };
            best = best.min(time);
            let hot = iteration.work.iter().all(|work| work.loop_entries >= HOT_LOOP_ENTRIES)
                || start.elapsed() >= SLOW_WARM_UP.max(budget / PARTS_OF_BUDGET);
            if hot && quiet >= QUIET_ITERATIONS {
                break;
            }
        }
        Ok(())
    }

    /// Counts the samples as warm-up, and lets the JIT finish.
    fn start_afresh(&mut self) -> Result<()> {
        let (start, was_disturbed) = (Instant::now(), self.trial.is_disturbed());
        self.trial.warm_up.append(&mut self.trial.samples);
        (self.trial.compiled, self.trial.deoptimised) = (false, None);
        while was_disturbed && start.elapsed() < SLOW_WARM_UP && self.warm_up_once()?.compiling > IDLE_COMPILER {}
        Ok(())
    }

    fn warm_up_once(&mut self) -> Result<&Iteration> {
        let (iteration, _) = self.iterate(false)?;
        Ok(self.trial.warm_up.push_mut(iteration))
    }

    fn sample(&mut self) -> Result<()> {
        let (iteration, deoptimised) = self.iterate(true)?;
        self.trial.compiled |= iteration.compiling > BUSY_COMPILER.max(iteration.elapsed / 10);
        self.trial.deoptimised = self.trial.deoptimised.take().or(deoptimised);
        self.trial.samples.push(iteration);
        Ok(())
    }

    /// Also returns a method that was deoptimised meanwhile.
    fn iterate(&mut self, is_measured: bool) -> Result<(Iteration, Option<String>)> {
        let schedule = &self.case.schedule;
        let phase = if is_measured { schedule.measurement } else { schedule.warm_up };
        let kind = match (self.case.scale.mode, is_measured) {
            (Mode::SingleShotTime, _) => Kind::Shot,
            (_, false) => Kind::WarmUp,
            (Mode::SampleTime, true) => Kind::Sample,
            (Mode::Throughput | Mode::AverageTime, true) => Kind::Measure,
        };
        let iteration =
            self.child.iterate(Request { kind, is_measured, time: phase.time, batch_size: phase.batch_size })?;
        Ok((iteration, self.read_log()?))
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
