//! Reasons to doubt a score.

use super::statistics::drift;
use super::{Results, Row};
use crate::bench::benchmark::Style;
use crate::bench::engine;
use crate::bench::units::Mode;

/// A hundred operations a nanosecond, which even the widest vectors do not reach.
const IMPOSSIBLE_NANOS: f64 = 0.01;
/// No compiler gains this much on an interpreter by doing the same work.
const IMPOSSIBLE_GAIN: f64 = 5000.0;
/// The floor is measured at another time, so a score must clear it by some way.
const ABOVE_FLOOR: f64 = 1.5;
const NOTABLE_DRIFT: f64 = 1.2;

pub fn of(results: &Results, row: &Row, engine: usize) -> Vec<String> {
    let mut warnings = Vec::from_iter(unsupported_flags(row, engine));
    let Some(metric) = row.primary(engine) else { return warnings };
    let trials = &row.cells[engine].trials;
    warnings.extend(ignored_flags(results, row, engine));
    if is_deleted(row, engine) {
        warnings.push(format!(
            "The work was deleted: an operation took under {IMPOSSIBLE_NANOS} ns. Return its result, or give it to a \
            Blackhole. The geometric mean leaves this row out."
        ));
    } else if outruns_an_interpreter(results, row, engine) {
        warnings.push(format!(
            "The work was probably deleted or folded: it ran over {IMPOSSIBLE_GAIN} times as fast as when interpreted."
        ));
    } else if is_at_floor(results, row, engine) {
        warnings.push("Hardly slower than the empty benchmark: the work may have been deleted or folded.".to_owned());
    }
    // A single shot is meant to include whatever warming up is left.
    if row.case.scale.mode == Mode::SingleShotTime {
        return warnings;
    }
    if trials.iter().any(|trial| trial.compiled) {
        warnings.push("The JIT was compiling during the measurement; warm up for longer.".to_owned());
    }
    if let Some(method) = trials.iter().find_map(|trial| trial.deoptimised.as_ref()) {
        warnings.push(format!("{method} was deoptimised during the measurement."));
    }
    if let Some(factor) = drift(&metric.forks).filter(|factor| factor.max(factor.recip()) > NOTABLE_DRIFT) {
        let direction = if (factor > 1.0) == row.case.scale.is_rate() { "faster" } else { "slower" };
        warnings.push(format!("The samples drift: the benchmark, or the machine, got {direction} as it ran."));
    }
    warnings
}

/// Why the engine's score has no ratio. That may also be why it failed.
pub fn unsupported_flags(row: &Row, engine: usize) -> Option<String> {
    let cell = &row.cells[engine];
    if cell.unsupported.is_empty() || cell.trials.is_empty() {
        return None;
    }
    let flags = cell.unsupported.join(" ");
    Some(format!("No ratio: Crease cannot honour {flags}. It ran without that, so it may have timed other work."))
}

/// A tuning flag tilts only a comparison with HotSpot.
fn ignored_flags(results: &Results, row: &Row, engine: usize) -> Option<String> {
    let ignored = results.engines[engine].ignored(&row.case.requested_args);
    let has_hotspot = results.engines.iter().any(|other| other.is_hotspot);
    (has_hotspot && !ignored.is_empty())
        .then(|| format!("Crease ignores what only tunes HotSpot: {}", ignored.join(" ")))
}

pub fn is_deleted(row: &Row, engine: usize) -> bool {
    let operations = f64::from(row.case.plan.settings.operations_per_call);
    nanos_per_call(row, engine).is_some_and(|nanos| nanos / operations < IMPOSSIBLE_NANOS)
}

fn outruns_an_interpreter(results: &Results, row: &Row, engine: usize) -> bool {
    let interpreters = (0..results.engines.len()).filter(|&other| !results.engines[other].compiles);
    interpreters.filter_map(|other| row.ratio((other, engine))).any(|ratio| ratio.value > IMPOSSIBLE_GAIN)
}

/// An ART-style benchmark has a loop of its own, which may well beat ours.
fn is_at_floor(results: &Results, row: &Row, engine: usize) -> bool {
    let of_floor = |engine| nanos_per_call(results.floor.as_ref()?, engine);
    let floor = of_floor(engine).or_else(|| of_floor(engine::reference(results.engines)));
    let is_low = floor.zip(nanos_per_call(row, engine)).is_some_and(|(floor, nanos)| nanos < floor * ABOVE_FLOOR);
    is_low && results.engines[engine].compiles && row.case.plan.style == Style::Jmh
}

/// For one thread, in the fastest iteration: the one that the machine disturbed least.
fn nanos_per_call(row: &Row, engine: usize) -> Option<f64> {
    let scale = row.case.scale;
    let threads = if scale.is_rate() { row.case.threads().into() } else { 1.0 };
    let scores = row.primary(engine)?.forks.concat();
    scores.into_iter().map(|score| scale.nanos_per_call(score) * threads).reduce(f64::min)
}
