//! Reports at a project's size.

use std::fs;

use serde_json::{Value, json};

use super::{benchmark, words};
use crate::support::Folder;

fn entry(benchmark: &str, params: Value) -> Value {
    let metric = json!({"score": 1.0, "scoreUnit": "ns/op", "rawData": [[0.9, 1.0], [1.0, 1.1]]});
    json!({"benchmark": benchmark, "mode": "avgt", "params": params, "primaryMetric": metric})
}

#[test]
fn many_rows_and_parameters_are_grouped_and_fit_a_screen() {
    let mut entries = Vec::new();
    for class in 0..1000 {
        for size in 0..10 {
            let params = json!({format!("size{class}"): size.to_string(), "fixed": "a|b"});
            entries.push(entry(&format!("app.Class{class}.sized"), params));
        }
        entries.push(entry(&format!("app.Class{class}.plain"), json!({})));
    }
    for text in ["short".to_owned(), "9".repeat(5000)] {
        entries.push(entry("app.Parser.parse", json!({"text": text})));
    }
    let folder = Folder::new();
    folder.write("all.json", json!(entries).to_string());
    let table = folder.crease("compare all.json all.json --markdown out.md").exits(0).stdout;
    assert!(table.lines().all(|line| line.chars().count() <= 120));
    assert!(table.matches("new/old").count() > 100, "the headings are repeated");
    let table = words(&table);
    for text in
        ["\nClass7.sized fixed=a|b\n size7=0 avgt ns/op 1.000 ", "\nClass7\n plain avgt ", "(5000", "characters)"]
    {
        assert!(table.contains(text), "no {text}");
    }
    assert!(fs::read_to_string(folder.path("out.md")).unwrap().contains("| **`Class7.sized fixed=a\\|b`** |"));
}

/// The baseline's `@OperationsPerInvocation` makes every other row slower, whatever the machine's speed.
#[test]
fn a_long_comparison_ends_with_its_clear_changes() {
    let members = "@Param(\"0\") public int size;
        @Benchmark @OperationsPerInvocation(1_000_000_000) public void base() { Thread.yield(); }
        @Benchmark public void other() { Thread.yield(); }";
    let folder = Folder::new();
    folder.write("Bench.java", benchmark("Bench", members));
    let options = "-p size=0,1,2,3,4,5,6,7,8,9,10 --engines hotspot-int -f 3 -wi 0 -i 1 -r 5ms";
    let printed = folder.crease(&format!("bench . --baseline base {options}")).exits(0).stdout;
    let (_, changes) = printed.split_once("Clear changes").unwrap();
    assert!(words(changes).contains("slower hotspot-int thrpt Bench.other size="), "{changes}");
    assert!(!changes.contains("Bench.base"), "{changes}");
}
