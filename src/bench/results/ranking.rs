//! What each ablated pass is worth.

use super::{Ratio, Results};
use crate::bench::engine;

pub struct Worth<'a> {
    pub pass: &'a str,
    /// The rows that ran without it.
    pub rows: usize,
    /// The time without it over the time with it, across all rows. One in which it did not fire counts as 1.
    pub mean: Ratio,
    /// The index of the row that loses most without it, and that row's ratio.
    pub most: (usize, Ratio),
}

/// The most valuable first. A pass that fired nowhere is left out.
pub fn of<'a>(results: &'a Results) -> Vec<Worth<'a>> {
    let jit = engine::reference(results.engines);
    let worth = |index: usize| {
        let pass = &results.engines[index].ablation.as_ref()?.name;
        let measured: Vec<(usize, Ratio)> =
            results.rows.iter().enumerate().filter_map(|(at, row)| Some((at, row.ratio((index, jit))?))).collect();
        let comparable = results.rows.iter().filter(|row| row.is_as_asked(jit) && row.primary(jit).is_some());
        let idle = comparable.filter(|row| row.cells[index].trials.is_empty());
        let ratios: Vec<Ratio> = measured.iter().map(|&(_, ratio)| ratio).chain(idle.map(|_| Ratio::ONE)).collect();
        let most = *measured.iter().max_by(|(_, a), (_, b)| a.value.total_cmp(&b.value))?;
        Some(Worth { pass, rows: measured.len(), mean: Ratio::geometric_mean(&ratios)?, most })
    };
    let mut ranking: Vec<Worth> = (0..results.engines.len()).filter_map(worth).collect();
    ranking.sort_by(|a, b| b.mean.value.total_cmp(&a.mean.value));
    ranking
}
