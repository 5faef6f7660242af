//! All that a report has to tell.

use super::ratio::Ratio;
use super::row::Row;
use crate::bench::plan::Refusal;
use crate::bench::plan::engine::Engine;
use crate::bench::plan::lineup::Comparison;

pub struct Results<'a> {
    pub engines: &'a [Engine],
    /// The empty benchmark.
    pub floor: Option<Row<'a>>,
    pub rows: Vec<Row<'a>>,
    pub refusals: Vec<Refusal<'a>>,
    /// How many rows Ctrl-C cost.
    pub unfinished: usize,
}

impl Results<'_> {
    pub fn has_failures(&self) -> bool {
        let mut cells = self.rows.iter().flat_map(|row| row.cells);
        !self.refusals.is_empty() || cells.any(|cell| cell.failure().is_some())
    }

    /// The geometric mean over the rows. One whose work an engine deleted is left out, since it would swamp the rest.
    pub fn mean_ratio(&self, comparison: Comparison) -> Option<Ratio> {
        let does_work = |row: &&Row| !row.is_deleted(comparison.numerator) && !row.is_deleted(comparison.denominator);
        let ratios: Vec<Ratio> = self.rows.iter().filter(does_work).filter_map(|row| row.ratio(comparison)).collect();
        Ratio::geometric_mean(&ratios)
    }
}
