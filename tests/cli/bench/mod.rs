//! `crease bench` and `crease compare`.

mod against;
mod build;
mod compare;
mod contrasts;
mod engines;
mod failures;
mod jmh;
mod large;
mod project;
mod released;
mod reports;
mod schedule;
mod targets;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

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

/// With one space wherever a table has several.
fn words(text: &str) -> String {
    text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A JMH class in the package `app`, with these members.
fn benchmark(class: &str, members: &str) -> String {
    let imports = "import org.openjdk.jmh.annotations.*;";
    format!("package app; {imports}\n@State(Scope.Thread) public class {class} {{\n{members}\n}}\n")
}

/// A benchmark whose set-up prints an expression, in brackets.
fn printing(class: &str, expression: &str) -> String {
    let set_up =
        format!("@Setup public void print() throws Exception {{ System.out.println(\"<\" + {expression} + \">\"); }}");
    benchmark(class, &format!("{set_up}\n@Benchmark public void run() {{}}"))
}

/// Each file's content and time of change, by its path.
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, (Vec<u8>, SystemTime)> {
    let entries = WalkDir::new(folder).into_iter().map(Result::unwrap);
    let state =
        |entry: &DirEntry| (fs::read(entry.path()).unwrap_or_default(), entry.metadata().unwrap().modified().unwrap());
    entries.map(|entry| (entry.path().to_owned(), state(&entry))).collect()
}

fn signal(name: &str, target: &str) {
    assert!(Command::new("bash").args(["-c", "kill -s $0 -- $1", name, target]).status().unwrap().success());
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let is_met = (0..10_000).any(|_| {
        sleep(Duration::from_millis(10));
        condition()
    });
    assert!(is_met);
}

/// A folder with one of the sources in `programs`.
fn folder_with(program: &str) -> Folder {
    let (folder, name) = (Folder::new(), format!("{program}.java"));
    folder.write(&name, fs::read(format!("{}/tests/cli/programs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap());
    folder
}
