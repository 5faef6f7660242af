//! How long benchmarks run.

use serde_json::json;

use super::{ART, column, folder_with, results};
use crate::support::Folder;

#[test]
fn follows_the_annotations_on_request() {
    let folder = folder_with("Annotated");
    folder.crease("bench . --engines hotspot --as-annotated --json out.json").exits(0);
    let entry = &results(&folder)[0];
    let schedule =
        ["forks", "warmupIterations", "warmupTime", "measurementIterations", "measurementTime"].map(|key| &entry[key]);
    assert_eq!(json!(schedule), json!([2, 1, "2 ms", 2, "3 ms"]));
    let flags = entry["jvmArgs"].as_array().unwrap();
    assert!(flags.contains(&json!("-XX:CompileCommand=dontinline,Annotated::helper")));
    assert!(flags.contains(&json!("-XX:+UseParallelGC")) && !flags.contains(&json!("-XX:+UseSerialGC")));
    // A call sleeps for a millisecond and counts as a million operations; nothing can make it shorter.
    assert!((1.0..1e6).contains(&entry["primaryMetric"]["score"].as_f64().unwrap()));
}

#[test]
fn forks_until_the_precision_is_met_or_the_budget_is_spent() {
    let folder = Folder::new();
    folder.write("Sum.java", ART);
    let forks = |options: &str| {
        folder.crease(&format!("bench . --engines hotspot-int,hotspot-int --json out.json {options}")).exits(0);
        let results = results(&folder);
        assert_eq!(column(&results, "/params/engine"), json!(["hotspot-int", "hotspot-int-2"]));
        assert_eq!(results[0]["measurementIterations"], results[1]["measurementIterations"]);
        results[0]["forks"].clone()
    };
    assert_eq!(forks("--precision 0 --budget 1ms"), 1);
    assert_eq!(forks("-bm ss --precision 100000000 --budget 1hr"), 3);
}

#[test]
fn drops_the_samples_taken_while_the_heap_grew() {
    let folder = folder_with("Swelling");
    folder.crease("bench . --engines jit -f 1 --json out.json").exits(0);
    let taken: u64 = std::fs::read_to_string(folder.path("samples.txt")).unwrap().parse().unwrap();
    let kept = results(&folder)[0]["measurementIterations"].as_u64().unwrap();
    assert!(kept < taken, "{kept} of {taken}");
}
