//! `--fail-over`: whether a slowdown should fail a CI job.

use super::ratio::{Ratio, Verdict};

/// A benchmark that took longer than the limit allows.
pub struct Excess {
    /// False if that could be noise.
    pub fails: bool,
    pub note: String,
}

/// `limit` is the fraction by which the time may grow.
pub fn judge(title: &str, ratio: Ratio, limit: f64) -> Option<Excess> {
    if ratio.value <= 1.0 + limit {
        return None;
    }
    // Without an interval, the scores are all that there is to go by.
    let fails = ratio.verdict() == Verdict::Slower || ratio.interval().is_none();
    let judgement = if fails { "Over" } else { "Too noisy to hold to" };
    // The narrower type hides the rounding error in a limit such as 0.07.
    let limit_percent = (limit * 100.0) as f32;
    let extra_percent = (ratio.value - 1.0) * 100.0;
    let note = format!("{judgement} the limit of {limit_percent}%: {title} takes {extra_percent:.1}% longer");
    Some(Excess { fails, note })
}
