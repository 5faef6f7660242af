//! When each engine runs, and for how long.
//!
//! A machine's speed drifts from second to second. So a benchmark's children are all alive at once, and take their
//! samples in turn: the n-th samples of all engines are neighbours in time, and can be compared.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::child::{Child, Iteration, VmIdentity};
use super::statistics::summarise;

/// The time of one iteration in the adaptive schedule.
pub const SAMPLE_TIME: Duration = Duration::from_millis(25);

/// Warm-up ends after this many iterations in a row that neither compile nor speed up...
const QUIET_ITERATIONS: u32 = 4;
/// ...once the loop has been entered often enough to pass every JIT's thresholds...
const HOT_LOOP_ENTRIES: u64 = 12_000;
/// ...or, for a benchmark too slow for that, after this long.
const SLOW_WARM_UP: Duration = Duration::from_millis(1500);
const LONGEST_WARM_UP: Duration = Duration::from_secs(8);
const SPEED_UP: f64 = 1.1;
/// A compiler thread that only wakes and looks at its queue takes less.
const IDLE_COMPILER: Duration = Duration::from_micros(200);
/// Compiling a small method of the driver's takes less.
const BUSY_COMPILER: Duration = Duration::from_millis(3);
const MOST_RESTARTS: u32 = 8;

/// Measuring ends when there are this many samples, and each engine's error is below this part of its score...
const PRECISE_SAMPLES: usize = 10;
const PRECISION: f64 = 0.02;
/// ...or when there are this many, and the time is up.
const FEWEST_SAMPLES: usize = 5;
const TIME_PER_ENGINE: Duration = Duration::from_millis(450);

#[derive(Clone, Copy)]
pub struct Schedule {
    pub forks: u32,
    /// None is adaptive.
    pub warm_up: Option<Iterations>,
    /// None is adaptive.
    pub measurement: Option<Iterations>,
}

#[derive(Clone, Copy)]
pub struct Iterations {
    pub count: u32,
    pub time: Duration,
}

pub struct Entrant {
    pub command: Command,
    pub compiles: bool,
}

/// What one child did.
#[derive(Default)]
pub struct Trial {
    pub vm: VmIdentity,
    pub warm_up_iterations: u32,
    /// Nanoseconds per call of the benchmark.
    pub samples: Vec<f64>,
    /// Whether the JIT was still at work while the samples were taken.
    pub unsettled: bool,
    pub output: String,
    pub failure: Option<String>,
}

/// Runs one fork on every engine, and returns a trial for each. One that fails leaves the others running.
pub fn run_fork(entrants: Vec<Entrant>, params: &[(String, String)], schedule: Schedule) -> Result<Vec<Trial>> {
    let start = |entrant: Entrant| {
        Ok(Lane { child: Child::spawn(entrant.command, params)?, compiles: entrant.compiles, trial: Trial::default() })
    };
    let mut lanes = entrants.into_iter().map(start).collect::<Result<Vec<Lane>>>()?;
    in_turn(&mut lanes, |lane| lane.child.ready().map(|vm| lane.trial.vm = vm));
    in_turn(&mut lanes, |lane| match schedule.warm_up {
        Some(Iterations { count, time }) => (0..count).try_for_each(|_| lane.warm_up(time).map(drop)),
        None => lane.warm_up_until_steady(),
    });
    match schedule.measurement {
        Some(Iterations { count, time }) => (0..count).for_each(|_| in_turn(&mut lanes, |lane| lane.sample(time))),
        None => measure_until_precise(&mut lanes),
    }
    in_turn(&mut lanes, |lane| lane.child.finish());
    Ok(lanes.into_iter().map(|lane| Trial { output: lane.child.into_output(), ..lane.trial }).collect())
}

struct Lane {
    child: Child,
    compiles: bool,
    trial: Trial,
}

/// Takes a step in each lane that has not failed.
fn in_turn(lanes: &mut [Lane], mut step: impl FnMut(&mut Lane) -> Result<()>) {
    for lane in lanes.iter_mut().filter(|lane| lane.trial.failure.is_none()) {
        lane.trial.failure = step(lane).err().map(|error| format!("{error:#}"));
    }
}

fn measure_until_precise(lanes: &mut [Lane]) {
    let (mut start, mut restarts) = (Instant::now(), 0);
    loop {
        in_turn(lanes, |lane| lane.sample(SAMPLE_TIME));
        let mut trials: Vec<&mut Trial> =
            lanes.iter_mut().map(|lane| &mut lane.trial).filter(|trial| trial.failure.is_none()).collect();
        if restarts < MOST_RESTARTS && trials.iter().any(|trial| trial.unsettled) {
            // The samples so far timed code that is being replaced. All engines drop theirs, to stay in pairs.
            for trial in &mut trials {
                trial.warm_up_iterations += trial.samples.drain(..).count() as u32;
                trial.unsettled = false;
            }
            in_turn(lanes, |lane| lane.wait_for_compiler());
            (start, restarts) = (Instant::now(), restarts + 1);
            continue;
        }
        let time_is_up = start.elapsed() >= TIME_PER_ENGINE * trials.len() as u32;
        let has_enough = |samples: &[f64]| {
            let summary = summarise(samples);
            (time_is_up && samples.len() >= FEWEST_SAMPLES)
                || (samples.len() >= PRECISE_SAMPLES && summary.error <= PRECISION * summary.mean)
        };
        if trials.iter().all(|trial| has_enough(&trial.samples)) {
            return;
        }
    }
}

impl Lane {
    fn warm_up(&mut self, time: Duration) -> Result<Iteration> {
        self.trial.warm_up_iterations += 1;
        self.child.warm_up(time)
    }

    fn warm_up_until_steady(&mut self) -> Result<()> {
        if !self.compiles {
            return self.warm_up(2 * SAMPLE_TIME).map(drop);
        }
        let start = Instant::now();
        let (mut quiet, mut best) = (0, f64::INFINITY);
        while start.elapsed() < LONGEST_WARM_UP {
            let iteration = self.warm_up(SAMPLE_TIME)?;
            let changing = iteration.compiling > IDLE_COMPILER || iteration.nanos_per_call * SPEED_UP < best;
            quiet = if changing { 0 } else { quiet + 1 };
            best = best.min(iteration.nanos_per_call);
            let hot = iteration.loop_entries >= HOT_LOOP_ENTRIES || start.elapsed() >= SLOW_WARM_UP;
            if hot && quiet >= QUIET_ITERATIONS {
                break;
            }
        }
        Ok(())
    }

    fn wait_for_compiler(&mut self) -> Result<()> {
        let start = Instant::now();
        while self.compiles && start.elapsed() < SLOW_WARM_UP && self.warm_up(SAMPLE_TIME)?.compiling > IDLE_COMPILER {}
        Ok(())
    }

    fn sample(&mut self, time: Duration) -> Result<()> {
        let iteration = self.child.measure(time)?;
        self.trial.samples.push(iteration.nanos_per_call);
        self.trial.unsettled |= iteration.compiling > BUSY_COMPILER.max(time / 10);
        Ok(())
    }
}
