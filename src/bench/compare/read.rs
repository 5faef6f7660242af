//! Reading a result file in JMH's JSON format, whoever wrote it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::bench::report::params::take_engine;
use crate::bench::summarise::ratio::Estimate;
use crate::bench::summarise::statistics::Distribution;
use crate::bench::units::Scale;

/// One result in a file.
pub struct Measured {
    pub key: Key,
    /// JMH's own results have none.
    pub engine: Option<String>,
    pub scale: Scale,
    pub estimate: Estimate,
    pub error: f64,
    /// The flags that the engine ran without, though they change the work.
    pub unsupported: BTreeSet<String>,
}

/// What two results must share to be compared, beside the engine.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub benchmark: String,
    pub mode: String,
    pub threads: u32,
    pub params: BTreeMap<String, String>,
}

impl Key {
    /// What a note calls the result.
    pub fn title(&self, engine: Option<&str>) -> String {
        let params: String = self.params.iter().map(|(name, value)| format!(" {name}={value}")).collect();
        let engine = engine.map(|engine| format!(" on {engine}")).unwrap_or_default();
        format!("{}{params} ({}){engine}", self.benchmark, self.mode)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    #[serde(default)]
    jmh_version: String,
    benchmark: String,
    mode: String,
    threads: Option<u32>,
    #[serde(default)]
    params: BTreeMap<String, String>,
    #[serde(default)]
    unsupported_jvm_args: BTreeSet<String>,
    primary_metric: Metric,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metric {
    score: f64,
    /// A string if it is not finite.
    #[serde(default)]
    score_error: serde_json::Value,
    score_unit: String,
    /// By fork, then by iteration.
    #[serde(default)]
    raw_data: Vec<Vec<f64>>,
    /// The same in sample mode, where an iteration is a list of times with their counts.
    #[serde(default)]
    raw_data_histogram: Vec<Vec<Vec<(f64, u64)>>>,
}

pub fn results(path: &Path) -> Result<Vec<Measured>> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    parse(&text).with_context(|| format!("{} does not hold results in JMH's JSON format", path.display()))
}

fn parse(text: &str) -> Result<Vec<Measured>> {
    let without_byte_order_mark = text.trim_start_matches('\u{feff}');
    let entries: Vec<Entry> = serde_json::from_str(without_byte_order_mark)?;
    entries.into_iter().map(measured).collect()
}

fn measured(entry: Entry) -> Result<Measured> {
    let Entry { jmh_version, benchmark, mode, threads, mut params, unsupported_jvm_args, primary_metric } = entry;
    let Metric { score, score_error, score_unit, raw_data, raw_data_histogram } = primary_metric;
    let scale = Scale::from_label(&score_unit).with_context(|| format!("{benchmark} is in `{score_unit}`"))?;
    ensure!(score > 0.0, "{benchmark} has the score {score}");
    let engine = if jmh_version.starts_with("crease") { take_engine(&mut params) } else { None };
    let mut forks = raw_data;
    for histograms in raw_data_histogram {
        forks.push(histograms.into_iter().map(|histogram| Distribution::from_iter(histogram).mean()).collect());
    }
    Ok(Measured {
        key: Key { benchmark, mode, threads: threads.unwrap_or(1), params },
        engine,
        scale,
        estimate: Estimate { score, forks },
        error: score_error.as_f64().unwrap_or(f64::NAN),
        unsupported: unsupported_jvm_args,
    })
}
