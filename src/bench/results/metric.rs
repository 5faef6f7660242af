//! From what the threads did to JMH's primary and secondary results.

use std::collections::BTreeMap;

use statrs::statistics::Statistics;

use super::statistics::Distribution;
use super::{Estimate, Trial};
use crate::bench::case::Case;
use crate::bench::child::{Iteration, Work};
use crate::bench::units::{Mode, Scale};

/// JMH's label for bytes per operation.
pub const ALLOCATION: &str = "gc.alloc.rate.norm";
const PERCENTILES: [(&str, f64); 8] = [
    ("p0.00", 0.0),
    ("p0.50", 50.0),
    ("p0.90", 90.0),
    ("p0.95", 95.0),
    ("p0.99", 99.0),
    ("p0.999", 99.9),
    ("p0.9999", 99.99),
    ("p1.00", 100.0),
];

pub struct Metric {
    pub unit: String,
    pub score: f64,
    /// Half the width of the score's 99.9% confidence interval, or NaN.
    pub error: f64,
    /// Every sample.
    pub all: Distribution,
    /// The score of each iteration of each fork.
    pub forks: Vec<Vec<f64>>,
    /// In sample mode, the times in each iteration of each fork.
    pub histograms: Option<Vec<Vec<Distribution>>>,
}

impl Metric {
    fn mean(unit: String, forks: Vec<Vec<f64>>) -> Metric {
        let all: Distribution = forks.iter().flatten().copied().collect();
        Metric { unit, score: all.mean(), error: all.error(), all, forks, histograms: None }
    }

    pub fn estimate(self) -> Estimate {
        Estimate { score: self.score, forks: self.forks }
    }
}

pub fn primary(case: &Case, trials: &[Trial]) -> Metric {
    of_threads(case, trials, &|_| true)
}

pub fn secondary(case: &Case, trials: &[Trial]) -> BTreeMap<String, Metric> {
    let (scale, roles) = (case.scale, &case.plan.roles);
    let mut metrics = BTreeMap::new();
    if scale.mode == Mode::SampleTime {
        let times = primary(case, trials);
        let percentile = |percent| {
            Metric::mean(scale.label(), each(trials, |it| histogram(case, it.work.iter()).percentile(percent)))
        };
        for (label, percent) in PERCENTILES {
            let score = times.all.percentile(percent);
            let all = Distribution::from_iter([score]);
            metrics.insert(label.to_owned(), Metric { score, error: f64::NAN, all, ..percentile(percent) });
        }
    }
    for (index, role) in roles.iter().enumerate() {
        if roles.len() > 1 {
            metrics.insert(role.method.name.clone(), of_threads(case, trials, &|work| work.role == index));
        }
        for counter in &role.counters {
            metrics.extend(
                counted(case, trials, &counter.name, counter.counts_events).map(|it| (counter.name.clone(), it)),
            );
        }
    }
    let bytes = each(trials, |iteration| {
        let bytes: Option<f64> = iteration.work.iter().map(|it| Some(it.bytes_per_call? * it.calls as f64)).sum();
        Some(bytes? / iteration.work.iter().map(|work| work.calls as f64).sum::<f64>() / scale.operations_per_call)
    });
    if let Some(bytes) = bytes.into_iter().map(Option::from_iter).collect() {
        metrics.insert(ALLOCATION.to_owned(), Metric::mean("B/op".to_owned(), bytes));
    }
    metrics
}

/// The score of one iteration.
pub fn score_of<'a>(scale: Scale, work: impl Iterator<Item = &'a Work>) -> f64 {
    over_threads(scale, work.map(|work| scale.score(work.nanos_per_call())))
}

/// The threads' rates add up, and their times are averaged.
fn over_threads(scale: Scale, scores: impl Iterator<Item = f64>) -> f64 {
    if scale.is_rate() { scores.sum() } else { scores.mean() }
}

fn of_threads(case: &Case, trials: &[Trial], wanted: &dyn Fn(&&Work) -> bool) -> Metric {
    let scale = case.scale;
    let metric = Metric::mean(scale.label(), each(trials, |it| score_of(scale, it.work.iter().filter(wanted))));
    if scale.mode != Mode::SampleTime {
        return metric;
    }
    let histograms = each(trials, |iteration| histogram(case, iteration.work.iter().filter(wanted)));
    let all: Distribution = histograms.iter().flatten().flat_map(Distribution::buckets).copied().collect();
    Metric { score: all.mean(), error: all.error(), all, histograms: Some(histograms), ..metric }
}

fn histogram<'a>(case: &Case, work: impl Iterator<Item = &'a Work>) -> Distribution {
    let calls = f64::from(case.schedule.measurement.batch_size);
    work.flat_map(|work| &work.samples)
        .map(|(&nanos, &count)| (case.scale.score(nanos as f64 / calls), count))
        .collect()
}

/// An `@AuxCounters` member, over the threads that have it. As in JMH, operations need a mode that runs for a time.
fn counted(case: &Case, trials: &[Trial], name: &str, counts_events: bool) -> Option<Metric> {
    let count = |work: &Work| {
        let position = case.plan.roles[work.role].counters.iter().position(|counter| counter.name == name)?;
        Some((work.counters[position], work.nanos as f64))
    };
    if counts_events {
        let events = each(trials, |it| it.work.iter().filter_map(count).map(|(count, _)| count).sum());
        let score = events.iter().flatten().sum();
        return Some(Metric { score, error: f64::NAN, ..Metric::mean("#".to_owned(), events) });
    }
    let scale = Scale { operations_per_call: 1.0, ..case.scale };
    let score = |(count, nanos): (f64, f64)| scale.score(nanos / count);
    let scores = each(trials, |it| over_threads(scale, it.work.iter().filter_map(count).map(score)));
    matches!(scale.mode, Mode::Throughput | Mode::AverageTime).then(|| Metric::mean(scale.label(), scores))
}

/// Something of each measured iteration of each fork.
fn each<T>(trials: &[Trial], of_iteration: impl Fn(&Iteration) -> T) -> Vec<Vec<T>> {
    trials.iter().map(|trial| trial.samples.iter().map(&of_iteration).collect()).collect()
}
