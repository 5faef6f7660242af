//! `crease compare`.

use std::fs;

use serde_json::{Value, json};

use super::words;
use crate::support::Folder;

/// Three forks, each `noise` further from the score.
fn entry(benchmark: &str, engine: Option<&str>, score: f64, unit: &str, noise: f64) -> Value {
    let fork = |level: f64| [0.999, 1.0, 1.001].map(|wobble| score * level * wobble);
    json!({
        "jmhVersion": if engine.is_some() { "crease-0.1.0" } else { "1.37" },
        "benchmark": format!("com.example.Bench.{benchmark}"),
        "mode": if unit.starts_with("ops") { "thrpt" } else { "avgt" },
        "threads": 1,
        "params": engine.map_or(json!({"size": "8"}), |engine| json!({"size": "8", "engine": engine})),
        "primaryMetric": {
            "score": score, "scoreError": "NaN", "scoreUnit": unit, "rawData": ([1.0 - noise, 1.0, 1.0 + noise].map(fork)),
        },
    })
}

fn folder_of(old: &[Value], new: &[Value]) -> Folder {
    let folder = Folder::new();
    folder.write("old.json", format!("\u{feff}{:#}", json!(old)).replace('\n', "\r\n"));
    folder.write("new.json", json!(new).to_string());
    folder
}

#[test]
fn judges_times_whatever_the_mode_and_unit() {
    let jit = |benchmark, score, unit, noise| entry(benchmark, Some("jit"), score, unit, noise);
    let folder = folder_of(
        &[
            jit("time", 2.0, "us/op", 0.0),
            jit("rate", 100.0, "ops/ms", 0.0),
            jit("noisy", 1.0, "s/op", 0.4),
            jit("gone", 1.0, "s/op", 0.0),
        ],
        &[jit("time", 1000.0, "ns/op", 0.0), jit("rate", 0.08, "ops/us", 0.0), jit("noisy", 1.5, "s/op", 0.4)],
    );
    let table = words(&folder.crease("compare old.json new.json --markdown out.md").exits(0).stdout);
    for line in [
        "Bench.time 8 jit avgt ns/op 2000 1000 0.50 (0.50–0.50) faster\n",
        "Bench.rate 8 jit thrpt ops/us 0.1000 0.08000 1.25 (1.24–1.26) slower\n",
        "1.50 (0.60–3.73) no diff\n",
        "Only in old.json: com.example.Bench.gone size=8 (avgt) on jit\n",
    ] {
        assert!(table.contains(line), "no {line} in\n{table}");
    }
    assert!(fs::read_to_string(folder.path("out.md")).unwrap().contains("| 1.25 (1.24–1.26) **slower** |"));

    let gate = |percent| folder.crease(&format!("compare old.json new.json --fail-over {percent}"));
    gate("20%")
        .exits(1)
        .prints("Over the limit of 20%: com.example.Bench.rate size=8 (thrpt) on jit takes 25.0% longer");
    gate("30").exits(0).prints("Too noisy to hold to the limit of 30%: com.example.Bench.noisy");
}

#[test]
fn jmhs_own_results_stand_against_every_engine() {
    let of = |engine, score| entry("run", engine, score, "ns/op", 0.0);
    let folder = folder_of(&[of(None, 4.0)], &[of(Some("jit"), 2.0), of(Some("hotspot"), 4.0)]);
    let table = words(&folder.crease("compare old.json new.json --fail-over 0").exits(0).stdout);
    assert!(table.contains("jit avgt ns/op 4.000 2.000 0.50") && table.contains("hotspot avgt ns/op 4.000 4.000 1.00"));
}

#[test]
fn a_result_that_ran_without_a_flag_is_compared_only_with_its_like() {
    let of = |benchmark, score, unsupported: &[&str]| {
        let mut entry = entry(benchmark, Some("jit"), score, "ns/op", 0.0);
        entry["unsupportedJvmArgs"] = json!(unsupported);
        entry
    };
    let agent = ["-javaagent:a.jar"];
    let folder = folder_of(
        &[of("unlike", 1.0, &agent), of("like", 4.0, &agent)],
        &[of("unlike", 9.0, &[]), of("like", 2.0, &agent)],
    );
    let table = words(&folder.crease("compare old.json new.json --fail-over 10").exits(0).stdout);
    for text in ["1.000 9.000 no ratio\n", "4.000 2.000 0.50 ", "only one of the two ran without -javaagent:a.jar\n"] {
        assert!(table.contains(text), "no {text} in\n{table}");
    }
}

#[test]
fn files_that_cannot_be_compared() {
    let folder = folder_of(&[entry("a", None, 1.0, "ns/op", 0.0)], &[entry("b", None, 1.0, "ns/op", 0.0)]);
    folder.crease("compare old.json new.json").refuses(1, "no benchmark in common");
    folder.crease("compare old.json gone.json").refuses(1, "cannot read gone.json");
    folder.crease("compare old.json new.json --fail-over some").refuses(2, "expected a percentage");
    folder
        .write("new.json", "[{\"benchmark\": 1")
        .crease("compare old.json new.json")
        .refuses(1, "new.json does not hold");
}
