//! One fork of a benchmark on every engine.
//!
//! A machine's speed drifts from second to second. So the children are all alive at once, and take their samples in
//! turn: the n-th samples of all engines are neighbours in time, and can be compared.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::lane::{LONGEST_WARM_UP, Lane, Step};
use super::measurement::Trial;
use crate::bench::plan::case::Case;
use crate::bench::plan::engine::Engine;
use crate::bench::plan::schedule::Schedule;

const FEWEST_SAMPLES: u32 = 4;
/// An adaptive fork samples for at least the time that it took to get ready, divided by this.
const PARTS_OF_PREPARATION: u32 = 3;

/// Returns a trial for each engine, which runs the case beside it. One that fails leaves the others running.
pub fn run(schedule: &Schedule, entrants: &[(&Case, &Engine)]) -> Vec<Trial> {
    let start = Instant::now();
    let mut lanes = Vec::new();
    let mut unstarted = Vec::new();
    for (position, (case, engine)) in entrants.iter().enumerate() {
        match Lane::start(case, engine) {
            Ok(lane) => lanes.push(lane),
            Err(error) => unstarted.push((position, format!("{error:#}"))),
        }
    }
    in_turn(&mut lanes, Lane::boot);
    in_turn(&mut lanes, Lane::set_up);
    in_turn(&mut lanes, Lane::warm_up);
    if let Some(count) = schedule.measurement.count {
        for round in 0..count {
            sample_each(&mut lanes, round);
        }
    } else {
        let share_of_budget = schedule.sampling_time * lanes.len() as u32;
        let share_of_preparation = start.elapsed() / PARTS_OF_PREPARATION;
        sample_for(&mut lanes, share_of_budget.max(share_of_preparation));
    }
    in_turn(&mut lanes, Lane::finish);
    let mut trials: Vec<Trial> = lanes.into_iter().map(Lane::into_trial).collect();
    for (position, failure) in unstarted {
        trials.insert(position, Trial { failure: Some(failure), ..Trial::default() });
    }
    trials
}

/// The passes that fire while `jit` sets the benchmark up and warms it up. If it fails, measuring it will say why.
pub fn passes_that_fire(case: &Case, jit: &Engine) -> BTreeSet<String> {
    let Ok(mut lane) = Lane::start(case, jit) else { return BTreeSet::new() };
    for step in [Lane::boot, Lane::set_up, Lane::warm_up, Lane::sample, Lane::finish] {
        lane.take(step);
    }
    if lane.is_running() { lane.into_fired_passes() } else { BTreeSet::new() }
}

fn in_turn<'a>(lanes: &mut [Lane<'a>], step: Step<'a>) {
    for lane in lanes {
        lane.take(step);
    }
}

/// Every other round runs backwards, so that a steady drift favours no engine.
fn sample_each(lanes: &mut [Lane], round: u32) {
    if round.is_multiple_of(2) {
        in_turn(lanes, Lane::sample);
    } else {
        for lane in lanes.iter_mut().rev() {
            lane.take(Lane::sample);
        }
    }
}

fn sample_for(lanes: &mut [Lane], time: Duration) {
    let first_start = Instant::now();
    let mut start = first_start;
    let mut rounds = 0;
    while lanes.iter().any(Lane::is_running) && (rounds < FEWEST_SAMPLES || start.elapsed() < time) {
        sample_each(lanes, rounds);
        rounds += 1;
        let may_start_afresh = first_start.elapsed() < LONGEST_WARM_UP / 2;
        if may_start_afresh && lanes.iter().any(Lane::is_disturbed) {
            // The samples so far timed code that is being replaced, or a heap that is being enlarged. All engines drop
            // theirs, to stay in pairs.
            in_turn(lanes, Lane::start_afresh);
            start = Instant::now();
            rounds = 0;
        }
    }
}
