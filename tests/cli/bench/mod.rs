//! `crease bench` and `crease compare`.

mod compare;
mod engines;
mod failures;
mod jmh;
mod released;
mod reports;
mod schedule;
mod targets;

use std::fs;

use serde_json::Value;

use crate::support::Folder;

const BRIEFLY: &str = "-wi 1 -w 1ms -i 3 -r 1ms --json out.json";
const ART: &str = "public class Sum {
    public int timeSum(int count) { int sum = 0; while (count-- > 0) { sum += count; } return sum; }
    public void timeout(int notABenchmark) {}
}";

fn results(folder: &Folder) -> Vec<Value> {
    serde_json::from_slice(&fs::read(folder.path("out.json")).unwrap()).unwrap()
}

fn column(results: &[Value], pointer: &str) -> Value {
    results.iter().map(|entry| entry.pointer(pointer).cloned().unwrap_or_default()).collect()
}

fn number(entry: &Value, pointer: &str) -> f64 {
    entry.pointer(pointer).and_then(Value::as_f64).unwrap_or_else(|| panic!("no {pointer} in {entry:#}"))
}

/// A folder with one of the sources in `programs`.
fn folder_with(program: &str) -> Folder {
    let (folder, name) = (Folder::new(), format!("{program}.java"));
    folder.write(&name, fs::read(format!("{}/tests/cli/programs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap());
    folder
}
