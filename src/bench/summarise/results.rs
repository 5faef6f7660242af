//! All that a report has to tell.

use super::gate::{self, Excess};
use super::ratio::Ratio;
use super::row::Row;
use crate::bench::plan::Refusal;
use crate::bench::plan::contrast::Contrast;
use crate::bench::plan::engine::Engine;
use crate::bench::plan::lineup::{self, Comparison};

pub struct Results<'a> {
    pub engines: &'a [Engine],
    pub contrast: Option<&'a Contrast>,
    /// The hash of the revision.
    pub commit: Option<&'a str>,
    /// The fraction by which a row's time may grow in a contrast.
    pub limit: Option<f64>,
    /// The empty benchmark.
    pub floor: Option<Row<'a>>,
    pub rows: Vec<Row<'a>>,
    pub refusals: Vec<Refusal<'a>>,
    pub caveats: &'a [String],
    /// How many rows Ctrl-C cost.
    pub unfinished: usize,
}

/// One of the ratios in the table.
pub struct Finding<'a> {
    pub row: &'a Row<'a>,
    pub comparison: Comparison,
    pub ratio: Ratio,
}

impl Results<'_> {
    pub fn has_failures(&self) -> bool {
        let mut cells = self.rows.iter().flat_map(|row| row.cells);
        let is_too_slow = self.excesses().iter().any(|excess| excess.fails);
        is_too_slow || !self.refusals.is_empty() || cells.any(|cell| cell.failure().is_some())
    }

    /// The engines whose scores go into result files. A baseline has its own rows, and is not stored again beside others.
    pub fn stored_engines(&self) -> impl Iterator<Item = (usize, &Engine)> {
        let has_baseline = matches!(self.contrast, Some(Contrast::Baseline(_)));
        self.engines.iter().enumerate().filter(move |(_, engine)| !(has_baseline && engine.runs_counterpart()))
    }

    pub fn findings(&self) -> Vec<Finding<'_>> {
        let comparisons = lineup::comparisons(self.engines);
        let mut findings = Vec::new();
        for row in &self.rows {
            for &comparison in &comparisons {
                findings.extend(row.ratio(comparison).map(|ratio| Finding { row, comparison, ratio }));
            }
        }
        findings
    }

    /// The rows that are over the limit.
    pub fn excesses(&self) -> Vec<Excess> {
        let Some(limit) = self.limit else { return Vec::new() };
        let judge = |Finding { row, comparison, ratio }: Finding| {
            let title = format!("{} on {}", row.case.title(), self.engines[comparison.numerator].name);
            gate::judge(&title, ratio, limit)
        };
        self.findings().into_iter().filter_map(judge).collect()
    }

    /// The geometric mean over the rows. One whose work an engine deleted is left out, since it would swamp the rest.
    pub fn mean_ratio(&self, comparison: Comparison) -> Option<Ratio> {
        let does_work = |row: &&Row| !row.is_deleted(comparison.numerator) && !row.is_deleted(comparison.denominator);
        let ratios: Vec<Ratio> = self.rows.iter().filter(does_work).filter_map(|row| row.ratio(comparison)).collect();
        Ratio::geometric_mean(&ratios)
    }
}
