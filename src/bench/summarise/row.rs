//! The figures of one case. An engine is given by its index in the line-up.

use std::collections::BTreeMap;

use super::metric::{self, Metric};
use super::ratio::Ratio;
use crate::bench::plan::case::Case;
use crate::bench::plan::engine::Engine;
use crate::bench::plan::lineup::{self, Comparison};
use crate::bench::run::measurement::{Cell, Measurement};

/// A hundred operations a nanosecond, which even the widest vectors do not reach.
pub const IMPOSSIBLE_NANOS: f64 = 0.01;

pub struct Row<'a> {
    pub case: &'a Case<'a>,
    /// One for each engine.
    pub cells: &'a [Cell],
    engines: &'a [Engine],
}

impl<'a> Row<'a> {
    pub fn of(measurement: &'a Measurement) -> Row<'a> {
        Row { case: &measurement.case, cells: &measurement.cells, engines: measurement.engines }
    }

    /// What an engine's score is of: the row's case, or its counterpart.
    pub fn case_of(&self, engine: usize) -> &'a Case<'a> {
        self.case.on(&self.engines[engine]).unwrap_or(self.case)
    }

    /// The engine's score. None if it failed, or was not asked.
    pub fn primary(&self, engine: usize) -> Option<Metric> {
        let trials = self.cells[engine].finished()?;
        Some(metric::primary(self.case_of(engine), trials))
    }

    /// Its other results, by JMH's label.
    pub fn secondary(&self, engine: usize) -> BTreeMap<String, Metric> {
        match self.cells[engine].finished() {
            Some(trials) => metric::secondary(self.case_of(engine), trials),
            None => BTreeMap::new(),
        }
    }

    /// Whether the engine ran under all the flags that change the work. If not, its time is of some other work.
    pub fn is_as_asked(&self, engine: usize) -> bool {
        self.cells[engine].unsupported.is_empty()
    }

    pub fn is_comparable(&self, comparison: Comparison) -> bool {
        self.is_as_asked(comparison.numerator) && self.is_as_asked(comparison.denominator)
    }

    /// One engine's time over the other's, whatever the mode.
    pub fn ratio(&self, comparison: Comparison) -> Option<Ratio> {
        if !self.is_comparable(comparison) {
            return None;
        }
        let numerator = self.primary(comparison.numerator)?.into_estimate();
        let denominator = self.primary(comparison.denominator)?.into_estimate();
        let divide = if self.is_contrast() { Ratio::of_forks } else { Ratio::paired };
        let of_scores = divide(&numerator, &denominator);
        Some(if self.case.scale.is_rate() { of_scores.inverse() } else { of_scores })
    }

    /// Whether these engines have been measured enough. Every score and ratio must be as precise as the schedule asks.
    /// In a contrast only the ratios count.
    pub fn is_precise(measurement: &Measurement, engines: &[usize]) -> bool {
        let row = Row::of(measurement);
        let precision = row.case.schedule.precision;
        let comparisons = lineup::comparisons(row.engines).into_iter();
        let mut ratios = comparisons.filter(|it| engines.contains(&it.numerator)).filter_map(|it| row.ratio(it));
        if row.is_contrast() {
            return ratios.all(|ratio| ratio.is_settled(precision));
        }
        let mut scores = engines.iter().filter_map(|&engine| row.primary(engine));
        scores.all(|metric| metric.error / metric.score <= precision) && ratios.all(|ratio| ratio.spread <= precision)
    }

    fn is_contrast(&self) -> bool {
        self.engines.iter().any(|engine| engine.side.is_some())
    }

    /// Whether the engine was too fast to have done the work at all.
    pub fn is_deleted(&self, engine: usize) -> bool {
        let operations = f64::from(self.case_of(engine).plan.settings.operations_per_call);
        self.best_nanos_per_call(engine).is_some_and(|nanos| nanos / operations < IMPOSSIBLE_NANOS)
    }

    /// For one thread, in the fastest iteration: the one that the machine disturbed least.
    pub fn best_nanos_per_call(&self, engine: usize) -> Option<f64> {
        let case = self.case_of(engine);
        let scale = case.scale;
        // A rate is the sum of the threads' rates.
        let threads = if scale.is_rate() { case.threads().into() } else { 1.0 };
        let scores = self.primary(engine)?.forks.concat();
        scores.into_iter().map(|score| scale.nanos_per_call(score) * threads).reduce(f64::min)
    }
}
