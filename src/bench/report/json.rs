//! JMH's JSON result format, with the engine as one more parameter.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Serialize, Serializer};

use super::params;
use crate::bench::plan::engine::Engine;
use crate::bench::plan::schedule::Phase;
use crate::bench::summarise::metric::Metric;
use crate::bench::summarise::results::Results;
use crate::bench::summarise::row::Row;
use crate::bench::summarise::statistics::Distribution;
use crate::bench::units::format_time;

const PERCENTILES: [f64; 10] = [0.0, 50.0, 90.0, 95.0, 99.0, 99.9, 99.99, 99.999, 99.9999, 100.0];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    jmh_version: &'a str,
    benchmark: &'a str,
    mode: &'a str,
    threads: u32,
    forks: usize,
    jvm: String,
    jvm_args: Vec<String>,
    /// Not one of JMH's keys.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    unsupported_jvm_args: &'a [String],
    jdk_version: &'a str,
    vm_name: &'a str,
    vm_version: &'a str,
    warmup_iterations: usize,
    warmup_time: String,
    warmup_batch_size: u32,
    measurement_iterations: usize,
    measurement_time: String,
    measurement_batch_size: u32,
    params: BTreeMap<&'a str, &'a str>,
    primary_metric: Figures,
    secondary_metrics: BTreeMap<String, Figures>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Figures {
    score: Number,
    score_error: Number,
    score_confidence: [Number; 2],
    #[serde(serialize_with = "percentiles")]
    score_percentiles: Distribution,
    score_unit: String,
    #[serde(flatten)]
    raw: Raw,
}

/// By fork, then by iteration.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Raw {
    RawData(Vec<Vec<Number>>),
    RawDataHistogram(Vec<Vec<Vec<(f64, u64)>>>),
}

/// JSON has only finite numbers, and JMH writes the others as strings.
struct Number(f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            f64::INFINITY => serializer.serialize_str("+INF"),
            f64::NEG_INFINITY => serializer.serialize_str("-INF"),
            number if number.is_nan() => serializer.serialize_str("NaN"),
            number => serializer.serialize_f64(number),
        }
    }
}

fn percentiles<S: Serializer>(all: &Distribution, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(PERCENTILES.map(|percent| (format!("{percent:?}"), Number(all.percentile(percent)))))
}

impl From<Metric> for Figures {
    fn from(metric: Metric) -> Figures {
        let score_confidence = metric.interval().map(Number);
        let Metric { unit, score, error, all, forks, histograms } = metric;
        let buckets = |fork: &Vec<Distribution>| fork.iter().map(|times| times.buckets().to_vec()).collect();
        let numbers = |fork: Vec<f64>| fork.into_iter().map(Number).collect();
        Figures {
            score: Number(score),
            score_error: Number(error),
            score_confidence,
            score_percentiles: all,
            score_unit: unit,
            raw: match histograms {
                Some(forks) => Raw::RawDataHistogram(forks.iter().map(buckets).collect()),
                None => Raw::RawData(forks.into_iter().map(numbers).collect()),
            },
        }
    }
}

/// One entry for each row and engine that did not fail.
pub fn render(results: &Results) -> Result<String> {
    let mut entries = Vec::new();
    for row in &results.rows {
        for (index, engine) in results.stored_engines() {
            entries.extend(entry(row, index, engine));
        }
    }
    Ok(serde_json::to_string_pretty(&entries)? + "\n")
}

fn entry<'a>(row: &'a Row, index: usize, engine: &'a Engine) -> Option<Entry<'a>> {
    let case = row.case_of(index);
    let primary = row.primary(index)?;
    let trials = &row.cells[index].trials;
    let first_fork = trials.first()?;
    let time = |phase: Phase| if phase.time.is_zero() { "single-shot".to_owned() } else { format_time(phase.time) };
    Some(Entry {
        jmh_version: concat!("crease-", env!("CARGO_PKG_VERSION")),
        benchmark: &case.benchmark.name,
        mode: case.scale.mode.label(),
        threads: case.threads(),
        forks: trials.len(),
        jvm: engine.program.display().to_string(),
        jvm_args: engine.jvm_args(&case.jvm_args),
        unsupported_jvm_args: &row.cells[index].unsupported,
        jdk_version: &first_fork.vm.jdk_version,
        vm_name: &first_fork.vm.name,
        vm_version: &first_fork.vm.version,
        warmup_iterations: first_fork.warm_up.len(),
        warmup_time: time(case.schedule.warm_up),
        warmup_batch_size: case.schedule.warm_up.batch_size,
        measurement_iterations: first_fork.samples.len(),
        measurement_time: time(case.schedule.measurement),
        measurement_batch_size: case.schedule.measurement.batch_size,
        params: params::with_engine(case, engine),
        primary_metric: primary.into(),
        secondary_metrics: row.secondary(index).into_iter().map(|(label, metric)| (label, metric.into())).collect(),
    })
}
