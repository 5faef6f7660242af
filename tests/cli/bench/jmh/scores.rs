//! Scores and secondary results with batches, groups and counters, as JMH 1.37 gives them.

use serde_json::{Value, json};

use crate::bench::{column, folder_with, number, results};

fn results_of(benchmarks: &str) -> Vec<Value> {
    let folder = folder_with("Scores");
    folder.crease(&format!("bench . --engines hotspot --as-annotated --include {benchmarks} --json out.json")).exits(0);
    results(&folder)
}

fn secondary(entry: &Value, label: &str) -> f64 {
    number(entry, &format!("/secondaryMetrics/{label}/score"))
}

/// The labels of the secondary results, without the allocation that Crease adds.
fn labels(entry: &Value) -> Vec<&str> {
    let labels = entry["secondaryMetrics"].as_object().unwrap().keys().map(String::as_str);
    labels.filter(|label| !label.starts_with("gc.")).collect()
}

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    assert!((actual / expected - 1.0).abs() < 1e-9, "{actual} is not {expected}");
}

#[test]
fn a_batch_is_one_invocation_and_counters_count_calls() {
    let results = results_of("Batched");
    assert_eq!(column(&results, "/mode"), json!(["thrpt", "avgt", "sample", "ss", "thrpt"]));
    let [rate, time, sample, shot, single] = &results[..] else { unreachable!() };
    let score = |entry| number(entry, "/primaryMetric/score");
    assert_close(score(rate), secondary(rate, "calls") * 4.0 / 3.0);
    assert_close(score(time), secondary(time, "calls") * 3.0 / 4.0);
    assert_close(score(single), secondary(single, "calls"));

    for (entry, calls_per_fixture) in [(rate, 1.0), (time, 1.0), (sample, 3.0), (shot, 1.0)] {
        assert_eq!(secondary(entry, "events"), calls_per_fixture * secondary(entry, "setUps"), "{}", entry["mode"]);
        assert_eq!(secondary(entry, "doubled"), 2.0 * secondary(entry, "events"));
    }
    assert_eq!(labels(shot), ["doubled", "events", "setUps"]);
    assert_eq!(shot["secondaryMetrics"]["events"]["scoreConfidence"], json!([9.0, 9.0]));
    assert_eq!(shot["measurementTime"], "5 ms");
}

#[test]
fn a_group_runs_in_the_modes_of_all_its_methods() {
    let results = results_of("modes");
    assert_eq!(column(&results, "/mode"), json!(["avgt", "sample"]));
    let [time, sample] = &results[..] else { unreachable!() };
    let of_threads = ["a", "b", "b", "c"].map(|method| secondary(time, method));
    assert_close(number(time, "/primaryMetric/score"), of_threads.iter().sum::<f64>() / 4.0);

    let longest = ["a:p1.00", "b:p1.00", "c:p1.00"].map(|label| secondary(sample, label));
    assert_eq!(secondary(sample, "p1.00"), longest.into_iter().fold(0.0, f64::max));
    assert_eq!(labels(sample).len(), 3 + 4 * 8);
    assert!(number(sample, "/secondaryMetrics/a/rawData/0/2") <= secondary(sample, "a:p1.00"));
}

#[test]
fn each_thread_of_a_group_takes_one_shot_and_a_method_may_have_none() {
    let results = results_of("shots");
    assert_eq!(column(&results, "/threads"), json!([2]));
    assert_eq!(labels(&results[0]), ["doubled", "events", "quick", "slow"]);
    assert_eq!(results[0]["secondaryMetrics"]["events"]["rawData"], json!([[1.0, 1.0, 1.0]]));
}

#[test]
fn a_group_takes_the_annotations_of_its_last_method() {
    assert_eq!(column(&results_of("Uneven"), "/measurementIterations"), json!([1]));
}
