//! JMH's JSON result format, with the engine as one more parameter.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Serialize, Serializer};

use super::{Cell, Row};
use crate::bench::engine::Engine;
use crate::bench::schedule::{Iterations, SAMPLE_TIME};
use crate::bench::statistics::{Summary, percentile, summarise};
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
    jdk_version: &'a str,
    vm_name: &'a str,
    vm_version: &'a str,
    warmup_iterations: u32,
    warmup_time: String,
    warmup_batch_size: u32,
    measurement_iterations: usize,
    measurement_time: String,
    measurement_batch_size: u32,
    params: BTreeMap<&'a str, &'a str>,
    primary_metric: Metric,
    secondary_metrics: BTreeMap<String, Metric>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Metric {
    score: f64,
    score_error: MaybeNan,
    score_confidence: [MaybeNan; 2],
    #[serde(serialize_with = "percentiles")]
    score_percentiles: Vec<f64>,
    score_unit: String,
    raw_data: Vec<Vec<f64>>,
}

/// JSON has no NaN, and JMH writes it as a string.
struct MaybeNan(f64);

impl Serialize for MaybeNan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_nan() { serializer.serialize_str("NaN") } else { serializer.serialize_f64(self.0) }
    }
}

fn percentiles<S: Serializer>(scores: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(PERCENTILES.map(|percent| (format!("{percent:?}"), percentile(scores, percent))))
}

/// One entry for each row and engine that did not fail.
pub fn json(rows: &[Row], engines: &[Engine]) -> Result<String> {
    let entries: Vec<Entry> = rows
        .iter()
        .flat_map(|row| engines.iter().zip(&row.cells).filter_map(move |(engine, cell)| entry(row, engine, cell)))
        .collect();
    Ok(serde_json::to_string_pretty(&entries)? + "\n")
}

fn entry<'a>(row: &'a Row, engine: &'a Engine, cell: &'a Cell) -> Option<Entry<'a>> {
    let (case, first_fork) = (&row.case, cell.trials.first()?);
    let scores = cell.scores(case.scale)?;
    let Summary { mean, error } = summarise(&scores);
    let time = |iterations: Option<Iterations>| format_time(iterations.map_or(SAMPLE_TIME, |fixed| fixed.time));
    // A benchmark's own parameter may have the name that we need.
    let key = |name: &'a str| if name == "engine" { "param.engine" } else { name };
    let params = case.params.iter().map(|(name, value)| (key(name), value.as_str()));
    let scores_of = |samples: &[f64]| samples.iter().map(|&time| case.scale.score(time)).collect();
    Some(Entry {
        jmh_version: concat!("crease-", env!("CARGO_PKG_VERSION")),
        benchmark: &case.benchmark.name,
        mode: case.scale.mode.label(),
        threads: 1,
        forks: cell.trials.len(),
        jvm: engine.program.display().to_string(),
        jvm_args: engine.jvm_args(&row.jvm_args),
        jdk_version: &first_fork.vm.jdk_version,
        vm_name: &first_fork.vm.name,
        vm_version: &first_fork.vm.version,
        warmup_iterations: first_fork.warm_up_iterations,
        warmup_time: time(case.schedule.warm_up),
        warmup_batch_size: 1,
        measurement_iterations: first_fork.samples.len(),
        measurement_time: time(case.schedule.measurement),
        measurement_batch_size: 1,
        params: params.chain([("engine", engine.name.as_str())]).collect(),
        primary_metric: Metric {
            score: mean,
            score_error: MaybeNan(error),
            score_confidence: [MaybeNan(mean - error), MaybeNan(mean + error)],
            score_percentiles: scores,
            score_unit: case.scale.label(),
            raw_data: cell.trials.iter().map(|trial| scores_of(&trial.samples)).collect(),
        },
        secondary_metrics: BTreeMap::new(),
    })
}
