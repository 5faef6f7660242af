//! `crease bench`.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Folder, Outcome};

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

#[test]
fn lists_the_bundled_benchmarks() {
    let folder = Folder::new();
    let all = folder
        .crease("bench --list")
        .exits(0)
        .prints("org.openjdk.bench.vm.compiler.LShiftNodeIdealize.testShiftInt\n");
    assert_eq!(all.stdout.lines().count(), 28);
    let some = folder.crease("bench IsPrimitive AddArray2 --list --include byte_in --include test$").exits(0);
    assert_eq!(some.stdout, "AddArray2.test\nIsPrimitive.byte_inline\nIsPrimitive.byte_instance\n");
}

#[test]
fn selects_the_other_suites_and_their_workloads_by_name() {
    let folder = Folder::new();
    for (targets, count) in [("loops", 10), ("general", 12), ("loops Saxpy Recursion AddArray2", 12)] {
        assert_eq!(folder.crease(&format!("bench {targets} --list")).exits(0).stdout.lines().count(), count);
    }
    folder.crease("bench loops general --engines hotspot -wi 0 -i 1 -r 1ms").exits(0).says("[22/22]");
}

#[test]
fn runs_every_bundled_benchmark() {
    let folder = Folder::new();
    folder.crease("bench --engines hotspot -wi 0 -i 1 -r 1ms --json out.json").exits(0).says("[28/28]");
    let results = results(&folder);
    assert_eq!(results.len(), 28);
    assert!(results.iter().all(|entry| entry["primaryMetric"]["scoreError"] == "NaN"));
}

#[test]
fn runs_a_folder_of_sources_saved_on_windows() {
    let folder = Folder::new();
    let saved_on_windows = |source: &str| format!("\u{feff}{}", source.replace('\n', "\r\n"));
    folder.write("Sum.java", saved_on_windows(ART));
    folder.write("deep/Lifecycle.java", saved_on_windows(include_str!("programs/Lifecycle.java")));
    let mut command = folder.command(&format!("bench --engines hotspot,hotspot-int {BRIEFLY}"));
    let outcome = Outcome::of(command.args(["-p", "text=é \"q\""]).arg(folder.path("")).env("LC_ALL", "C")).exits(0);
    outcome.prints("hotspot-int/hotspot").prints("Geometric mean").prints("(colour)").says(&format!(
        "life.Lifecycle.run colour=RED size=2 text=é \"q\" on hotspot:\n    \
        data 2 RED é \"q\", a, inherited yes, {}end\n",
        "(calls), ".repeat(4)
    ));
    let results = results(&folder);
    let results: Vec<Value> = results.into_iter().filter(|entry| entry["params"]["engine"] == "hotspot").collect();
    assert_eq!(column(&results, "/params/colour"), json!([null, "RED", "RED", "BLUE", "BLUE"]));
    assert_eq!(column(&results, "/params/size"), json!([null, "1", "2", "1", "2"]));
    assert_eq!(column(&results[..2], "/primaryMetric/scoreUnit"), json!(["ns/op", "ops/ms"]));
}

#[test]
fn writes_jmhs_json() {
    let folder = Folder::new();
    folder
        .write("Sum.java", ART)
        .crease(&format!("bench Sum.java --engines hotspot-c1 -f 2 -bm thrpt -tu us {BRIEFLY}"))
        .exits(0);
    let [entry] = &results(&folder)[..] else { panic!("expected one entry") };
    let expected = json!({
        "benchmark": "Sum.timeSum", "mode": "thrpt", "threads": 1, "forks": 2, "warmupIterations": 1,
        "warmupTime": "1 ms", "measurementIterations": 3, "measurementBatchSize": 1,
        "params": {"engine": "hotspot-c1"}, "secondaryMetrics": {},
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&entry[key], value, "{key}");
    }
    assert!(entry["jdkVersion"].as_str().unwrap().starts_with("17"));
    assert!(entry["jvmArgs"].as_array().unwrap().contains(&json!("-XX:TieredStopAtLevel=1")));
    let metric = &entry["primaryMetric"];
    let raw: [[f64; 3]; 2] = serde_json::from_value(metric["rawData"].clone()).unwrap();
    let mean = raw.as_flattened().iter().sum::<f64>() / 6.0;
    assert!((metric["score"].as_f64().unwrap() / mean - 1.0).abs() < 1e-9);
    assert!(metric["scoreConfidence"][0].as_f64().unwrap() < mean && metric["scorePercentiles"]["99.9999"].is_f64());
    assert_eq!(metric["scoreUnit"], "ops/us");
}

#[test]
fn follows_the_annotations_on_request_and_adapts_otherwise() {
    let folder = Folder::new();
    folder.write("Annotated.java", include_str!("programs/Annotated.java"));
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

    folder.crease("bench . --engines hotspot --json out.json").exits(0);
    let entry = &results(&folder)[0];
    assert!(entry["forks"] == 1 && entry["measurementIterations"].as_u64().unwrap() >= 5);
}

#[test]
fn a_failing_benchmark_leaves_the_others_running() {
    let folder = Folder::new();
    folder.write("Unruly.java", include_str!("programs/Unruly.java"));
    let outcome = folder.crease(&format!("bench . --engines hotspot {BRIEFLY}")).exits(1).prints("failed");
    let outcome = outcome.says("Unruly.throwing on hotspot failed:\n    java.lang.IllegalStateException: on purpose");
    let outcome =
        outcome.says("Unruly.throwing(Unruly.java:").says("the JVM ended before the benchmark did (exit status: 3)");
    assert!(!outcome.says("chatter").stdout.contains("chatter"));
    assert_eq!(column(&results(&folder), "/benchmark"), json!(["Unruly.usingTheStandardStreams"]));
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let folder = Folder::new();
    folder.write("Unsupported.java", include_str!("programs/Unsupported.java"));
    let mut outcome = folder.crease(&format!("bench . --engines hotspot {BRIEFLY}")).exits(1);
    for line in include_str!("programs/Unsupported.java").lines() {
        if let Some((_, refusal)) = line.split_once("// refused: ") {
            outcome = outcome.says(refusal);
        }
    }
    assert_eq!(column(&results(&folder), "/benchmark"), json!(["Unsupported.twoModes"]));
}

#[test]
fn runs_class_files_and_jars_with_their_libraries() {
    let folder = Folder::new();
    folder.write("Base.java", "package lib; public abstract class Base { public void timeBase(int count) {} }");
    folder.write(
        "Derived.java",
        "package app; public class Derived extends lib.Base { public void timeOwn(int count) {} }",
    );
    folder.jdk_tool("javac -d classes Base.java Derived.java");
    folder.jdk_tool("jar cf app.jar -C classes app");
    folder.jdk_tool("jar cf lib.jar -C classes lib");
    for target in ["classes", "classes/app/Derived.class", "app.jar -cp ./*"] {
        folder.crease(&format!("bench {target} --engines hotspot {BRIEFLY}")).exits(0);
        assert_eq!(column(&results(&folder), "/benchmark"), json!(["app.Derived.timeBase", "app.Derived.timeOwn"]));
    }
    folder.crease("bench app.jar --engines hotspot").refuses(1, "class lib.Base not found");
}

#[test]
fn the_cache_follows_edits_and_is_shared_safely() {
    let folder = Folder::new();
    let list = || {
        Outcome::of(folder.command("bench Sum.java --list").env("XDG_CACHE_HOME", folder.path("cache"))).exits(0).stdout
    };
    folder.write("Sum.java", ART);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert_eq!(list(), "Sum.timeSum\n"));
        }
    });
    assert_eq!(fs::read_dir(folder.path("cache/crease/classes")).unwrap().count(), 2, "the API and Sum");
    folder.write("Sum.java", ART.replace("timeSum", "timeAdd"));
    assert_eq!(list(), "Sum.timeAdd\n");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let outcome = Outcome::of(Folder::new().command("bench --list").stdout(Stdio::from(writer))).exits(0);
    assert_eq!(outcome.stderr, "");
}
