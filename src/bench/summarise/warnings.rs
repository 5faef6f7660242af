//! Reasons to doubt a score.

use super::results::Results;
use super::row::{IMPOSSIBLE_NANOS, Row};
use super::statistics::drift;
use crate::bench::find::benchmark::Style;
use crate::bench::plan::lineup::{self, Comparison};
use crate::bench::units::Mode;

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
    if row.is_deleted(engine) {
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
        let score_rose = factor > 1.0;
        let direction = if score_rose == row.case.scale.is_rate() { "faster" } else { "slower" };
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

/// A benchmark's tuning flag matters only in a comparison with HotSpot. A variant's is what the user is comparing.
fn ignored_flags(results: &Results, row: &Row, engine: usize) -> Option<String> {
    let has_hotspot = results.engines.iter().any(|other| other.is_hotspot) && results.contrast.is_none();
    let requested = if has_hotspot { row.case.requested_args.as_slice() } else { &[] };
    let engine = &results.engines[engine];
    let ignored = engine.ignored(&[requested, engine.variant_args()].concat());
    (!ignored.is_empty()).then(|| format!("Crease ignores what only tunes HotSpot: {}", ignored.join(" ")))
}

fn outruns_an_interpreter(results: &Results, row: &Row, engine: usize) -> bool {
    // There, the other side may be other code.
    if results.contrast.is_some() {
        return false;
    }
    let interpreters = (0..results.engines.len()).filter(|&other| !results.engines[other].compiles);
    let mut gains = interpreters.filter_map(|other| row.ratio(Comparison { numerator: other, denominator: engine }));
    gains.any(|gain| gain.value > IMPOSSIBLE_GAIN)
}

fn is_at_floor(results: &Results, row: &Row, engine: usize) -> bool {
    // An ART-style benchmark has a loop of its own, which may well beat ours.
    if row.case.plan.style == Style::Art
        || !results.engines[engine].compiles
        || results.engines[engine].runs_counterpart()
    {
        return false;
    }
    let Some(empty) = &results.floor else { return false };
    let reference = lineup::reference(results.engines);
    let floor = empty.best_nanos_per_call(engine).or_else(|| empty.best_nanos_per_call(reference));
    match (floor, row.best_nanos_per_call(engine)) {
        (Some(floor), Some(nanos)) => nanos < floor * ABOVE_FLOOR,
        _ => false,
    }
}
