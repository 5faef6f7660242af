//! From what the threads did to JMH's primary and secondary results.

use std::collections::BTreeMap;

use statrs::statistics::Statistics;

use super::ratio::Estimate;
use super::statistics::Distribution;
use crate::bench::find::benchmark::Counter;
use crate::bench::plan::case::Case;
use crate::bench::run::child::Iteration;
use crate::bench::run::measurement::Trial;
use crate::bench::run::protocol::Work;
use crate::bench::units::{Mode, Scale};

/// JMH's label for bytes per operation.
pub const ALLOCATION: &str = "gc.alloc.rate.norm";
/// The unit of a count of events.
const EVENTS: &str = "#";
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

    /// The score's confidence interval. A count of events is exact.
    pub fn interval(&self) -> [f64; 2] {
        let error = if self.unit == EVENTS { 0.0 } else { self.error };
        [self.score - error, self.score + error]
    }

    pub fn into_estimate(self) -> Estimate {
        Estimate { score: self.score, forks: self.forks }
    }
}

pub fn primary(case: &Case, trials: &[Trial]) -> Metric {
    of_threads(case, trials, &|_| true)
}

pub fn secondary(case: &Case, trials: &[Trial]) -> BTreeMap<String, Metric> {
    let mut metrics = BTreeMap::new();
    metrics.extend(percentiles(case, trials, &|_| true));
    let roles = &case.plan.roles;
    for (index, role) in roles.iter().enumerate().filter(|(_, role)| role.threads > 0) {
        if roles.len() > 1 {
            let name = &role.method.name;
            let has_role = |work: &&Work| work.role == index;
            metrics.insert(name.clone(), of_role(case, trials, &has_role));
            for (label, metric) in percentiles(case, trials, &has_role) {
                metrics.insert(format!("{name}:{label}"), metric);
            }
        }
        for counter in &role.counters {
            if let Some(metric) = counted(case, trials, counter) {
                metrics.insert(counter.name.clone(), metric);
            }
        }
    }
    if let Some(metric) = allocation(case, trials) {
        metrics.insert(ALLOCATION.to_owned(), metric);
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

/// The score of the wanted threads. In sample mode it is the mean of their sampled times.
fn of_threads(case: &Case, trials: &[Trial], is_wanted: &dyn Fn(&&Work) -> bool) -> Metric {
    let scale = case.scale;
    let scores = per_iteration(trials, |iteration| score_of(scale, iteration.work.iter().filter(is_wanted)));
    let metric = Metric::mean(scale.label(), scores);
    if scale.mode != Mode::SampleTime {
        return metric;
    }
    let histograms = per_iteration(trials, |iteration| histogram(case, iteration.work.iter().filter(is_wanted)));
    let all: Distribution = histograms.iter().flatten().flat_map(Distribution::buckets).copied().collect();
    Metric { score: all.mean(), error: all.error(), all, histograms: Some(histograms), ..metric }
}

fn histogram<'a>(case: &Case, work: impl Iterator<Item = &'a Work>) -> Distribution {
    let calls = f64::from(case.schedule.measurement.batch_size);
    let samples = work.flat_map(|work| &work.samples);
    samples.map(|(&nanos, &count)| (case.scale.score(nanos as f64 / calls), count)).collect()
}

/// A method of a group. In sample mode, JMH gives the mean of each iteration's times in place of their histogram.
fn of_role(case: &Case, trials: &[Trial], has_role: &dyn Fn(&&Work) -> bool) -> Metric {
    let mut metric = of_threads(case, trials, has_role);
    if let Some(histograms) = metric.histograms.take() {
        metric.forks = histograms.iter().map(|fork| fork.iter().map(Distribution::mean).collect()).collect();
    }
    metric
}

/// In sample mode, the percentiles of the wanted threads' times, by label. The raw data are those of each iteration.
fn percentiles(case: &Case, trials: &[Trial], is_wanted: &dyn Fn(&&Work) -> bool) -> Vec<(String, Metric)> {
    let Metric { all: times, histograms: Some(histograms), .. } = of_threads(case, trials, is_wanted) else {
        return Vec::new();
    };
    let mut metrics = Vec::new();
    for (label, percent) in PERCENTILES {
        let score = times.percentile(percent);
        let of_fork = |fork: &Vec<Distribution>| fork.iter().map(|times| times.percentile(percent)).collect();
        let metric = Metric {
            unit: case.scale.label(),
            score,
            error: f64::NAN,
            all: Distribution::from_iter([score]),
            forks: histograms.iter().map(of_fork).collect(),
            histograms: None,
        };
        metrics.push((label.to_owned(), metric));
    }
    metrics
}

/// An `@AuxCounters` member, over the threads that have it.
fn counted(case: &Case, trials: &[Trial], counter: &Counter) -> Option<Metric> {
    let count_in = |work: &Work| {
        let position = case.plan.roles[work.role].counters.iter().position(|other| other.name == counter.name)?;
        Some(work.counters[position])
    };
    if counter.counts_events {
        let events = per_iteration(trials, |iteration| iteration.work.iter().filter_map(count_in).sum());
        let total = events.iter().flatten().sum();
        return Some(Metric { score: total, error: f64::NAN, ..Metric::mean(EVENTS.to_owned(), events) });
    }
    // As in JMH, operations are counted only in a mode that runs for a time.
    if !matches!(case.scale.mode, Mode::Throughput | Mode::AverageTime) {
        return None;
    }
    let scale = Scale { operations_per_call: 1.0, ..case.scale };
    let score = |work: &Work| Some(scale.score(work.nanos as f64 / count_in(work)?));
    let scores = per_iteration(trials, |iteration| over_threads(scale, iteration.work.iter().filter_map(score)));
    Some(Metric::mean(scale.label(), scores))
}

/// Bytes for each operation. None if the JVM could not tell for some thread.
fn allocation(case: &Case, trials: &[Trial]) -> Option<Metric> {
    let forks = per_iteration(trials, |iteration| {
        let mut bytes = 0.0;
        let mut calls = 0.0;
        for work in &iteration.work {
            bytes += work.bytes_per_call? * work.calls as f64;
            calls += work.calls as f64;
        }
        Some(bytes / calls / case.scale.operations_per_call)
    });
    let forks: Option<Vec<Vec<f64>>> = forks.into_iter().map(Option::from_iter).collect();
    Some(Metric::mean("B/op".to_owned(), forks?))
}

/// A value for each measured iteration of each fork.
fn per_iteration<T>(trials: &[Trial], value_of: impl Fn(&Iteration) -> T) -> Vec<Vec<T>> {
    trials.iter().map(|trial| trial.samples.iter().map(&value_of).collect()).collect()
}
