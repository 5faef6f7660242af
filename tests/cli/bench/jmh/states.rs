//! The fixtures and parameters of states. The programs' comments say what JMH 1.37 does.

use serde_json::json;

use crate::bench::{column, folder_with, results};

/// For each line comment with this marker: the name of the benchmark below it, and what follows the marker.
fn expectations<'a>(source: &'a str, marker: &str) -> Vec<(&'a str, &'a str)> {
    let mut found = Vec::new();
    for rest in source.split(&format!("// {marker}")).skip(1) {
        let (expected, code) = rest.split_once('\n').unwrap();
        let (_, method) = code.split_once("public void ").unwrap();
        let (name, _) = method.split_once('(').unwrap();
        found.push((name, expected));
    }
    found
}

#[test]
fn fixtures_run_in_the_order_of_jmh_and_are_inlined() {
    let folder = folder_with("Fixtures");
    let mut outcome = folder.crease("bench . --engines hotspot --as-annotated --json out.json").exits(0);
    let expected = expectations(include_str!("../../programs/Fixtures.java"), "log: ");
    let results = results(&folder);
    assert_eq!(expected.len(), results.len());
    for (name, log) in expected {
        outcome = outcome.says(&format!(".{name} on hotspot:\n    log: {log}\n"));
    }
    let batch = results.iter().find(|entry| entry["benchmark"] == "order.Fixtures.batch").unwrap();
    assert!(batch["jvmArgs"].as_array().unwrap().contains(&json!("-XX:CompileCommand=inline,order.Fixtures$Own::c")));
    assert_eq!(batch["measurementTime"], "single-shot");
}

#[test]
fn fields_of_one_name_take_the_values_of_the_first() {
    let folder = folder_with("Parameters");
    folder.crease("bench . --engines hotspot --as-annotated --json out.json").exits(0);
    let expected = expectations(include_str!("../../programs/Parameters.java"), "size: ");
    let sizes: Vec<&str> = expected.iter().flat_map(|(_, sizes)| sizes.split(' ')).collect();
    assert_eq!(column(&results(&folder), "/params/size"), json!(sizes));
}
