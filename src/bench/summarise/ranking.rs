//! What each ablated pass is worth.

use super::ratio::Ratio;
use super::results::Results;
use crate::bench::plan::lineup::{self, Comparison};

pub struct Worth<'a> {
    pub pass: &'a str,
    /// How many rows ran without it.
    pub rows: usize,
    /// The time without it over the time with it, across all rows. One in which it did not fire counts as 1.
    pub mean: Ratio,
    pub greatest_loss: Loss,
}

/// What it costs one row to go without a pass.
pub struct Loss {
    /// An index into the results' rows.
    pub row: usize,
    pub ratio: Ratio,
}

/// The most valuable first. A pass that fired nowhere is left out.
pub fn of<'a>(results: &'a Results) -> Vec<Worth<'a>> {
    let mut ranking: Vec<Worth> = (0..results.engines.len()).filter_map(|engine| worth(results, engine)).collect();
    ranking.sort_by(|first, second| second.mean.value.total_cmp(&first.mean.value));
    ranking
}

/// The ablated passes that fired in no row.
pub fn idle_passes<'a>(results: &'a Results) -> Vec<&'a str> {
    // A benchmark that failed has not shown what fires in it.
    let jit = lineup::reference(results.engines);
    if results.rows.iter().all(|row| row.cells[jit].finished().is_none()) {
        return Vec::new();
    }
    let mut idle = Vec::new();
    for (index, engine) in results.engines.iter().enumerate() {
        let never_ran = results.rows.iter().all(|row| row.cells[index].trials.is_empty());
        if never_ran && let Some(ablation) = &engine.ablation {
            idle.push(ablation.name.as_str());
        }
    }
    idle
}

/// The worth of the pass that this engine goes without.
fn worth<'a>(results: &'a Results, engine: usize) -> Option<Worth<'a>> {
    let pass = &results.engines[engine].ablation.as_ref()?.name;
    let jit = lineup::reference(results.engines);
    let mut losses = Vec::new();
    let mut ratios = Vec::new();
    for (index, row) in results.rows.iter().enumerate() {
        let did_not_fire = row.cells[engine].trials.is_empty();
        if let Some(ratio) = row.ratio(Comparison { numerator: engine, denominator: jit }) {
            losses.push(Loss { row: index, ratio });
            ratios.push(ratio);
        } else if did_not_fire && row.is_as_asked(jit) && row.cells[jit].finished().is_some() {
            ratios.push(Ratio::ONE);
        }
    }
    Some(Worth {
        pass,
        rows: losses.len(),
        mean: Ratio::geometric_mean(&ratios)?,
        greatest_loss: losses.into_iter().max_by(|first, second| first.ratio.value.total_cmp(&second.ratio.value))?,
    })
}
