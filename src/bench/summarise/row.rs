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
}

impl<'a> Row<'a> {
    pub fn of(measurement: &'a Measurement) -> Row<'a> {
        Row { case: &measurement.case, cells: &measurement.cells }
    }

    /// The engine's score. None if it failed, or was not asked.
    pub fn primary(&self, engine: usize) -> Option<Metric> {
        let trials = self.cells[engine].finished()?;
        Some(metric::primary(self.case, trials))
    }

    /// Its other results, by JMH's label.
    pub fn secondary(&self, engine: usize) -> BTreeMap<String, Metric> {
        match self.cells[engine].finished() {
            Some(trials) => metric::secondary(self.case, trials),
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
        let of_scores = Ratio::paired(&numerator, &denominator);
        Some(if self.case.scale.is_rate() { of_scores.inverse() } else { of_scores })
    }

    /// Whether the interval of every score and every ratio is as narrow as the schedule asks.
    pub fn is_precise(&self, engines: &[Engine]) -> bool {
        let precision = self.case.schedule.precision;
        let mut scores = (0..engines.len()).filter_map(|engine| self.primary(engine));
        let mut ratios = lineup::comparisons(engines).into_iter().filter_map(|comparison| self.ratio(comparison));
        scores.all(|metric| metric.error / metric.score <= precision) && ratios.all(|ratio| ratio.spread <= precision)
    }

    /// Whether the engine was too fast to have done the work at all.
    pub fn is_deleted(&self, engine: usize) -> bool {
        let operations = f64::from(self.case.plan.settings.operations_per_call);
        self.best_nanos_per_call(engine).is_some_and(|nanos| nanos / operations < IMPOSSIBLE_NANOS)
    }

    /// For one thread, in the fastest iteration: the one that the machine disturbed least.
    pub fn best_nanos_per_call(&self, engine: usize) -> Option<f64> {
        let scale = self.case.scale;
        // A rate is the sum of the threads' rates.
        let threads = if scale.is_rate() { self.case.threads().into() } else { 1.0 };
        let scores = self.primary(engine)?.forks.concat();
        scores.into_iter().map(|score| scale.nanos_per_call(score) * threads).reduce(f64::min)
    }
}
