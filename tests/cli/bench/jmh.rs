//! JMH's annotations and types, as people use them.

mod scores;
mod states;

use serde_json::{Value, json};

use super::{ART, BRIEFLY, column, folder_with, number, results};
use crate::support::{Folder, Outcome};

/// What follows the marker in each of the source's line comments that start with it.
fn comments<'a>(source: &'a str, marker: &'a str) -> impl Iterator<Item = &'a str> {
    source.lines().filter_map(move |line| line.split_once("// ")?.1.strip_prefix(marker))
}

#[test]
fn a_source_saved_on_windows_runs_on_all_five_engines() {
    const ENGINES: [&str; 5] = ["interp", "jit", "hotspot", "hotspot-c1", "hotspot-int"];
    let folder = Folder::new();
    let saved_on_windows = |source: &str| format!("\u{feff}{}", source.replace('\n', "\r\n"));
    folder.write("Sum.java", saved_on_windows(ART));
    folder.write("deep/Lifecycle.java", saved_on_windows(include_str!("../programs/Lifecycle.java")));
    let mut command = folder.command(&format!("bench --engines {} -p size=2 {BRIEFLY}", ENGINES.join(",")));
    let mut outcome = Outcome::of(command.args(["-p", "text=é \"q\""]).arg(folder.path("")).env("LC_ALL", "C"));
    outcome = outcome.exits(0).prints("jit/hotspot-int").prints("Geometric mean").prints("(colour)");
    for engine in ENGINES {
        outcome = outcome.says(&format!(
            "life.Lifecycle.run colour=RED size=2 text=é \"q\" on {engine}:\n    \
            data 2 RED é \"q\", a, inherited yes, {}end\n",
            "(calls), ".repeat(4)
        ));
    }
    let results: Vec<Value> = results(&folder).into_iter().filter(|entry| entry["params"]["engine"] == "jit").collect();
    assert_eq!(column(&results, "/params/colour"), json!([null, "RED", "BLUE"]));
    assert_eq!(column(&results[..2], "/primaryMetric/scoreUnit"), json!(["ns/op", "ops/ms"]));
}

#[test]
fn the_four_modes_with_batches_counters_and_invocation_fixtures() {
    let folder = folder_with("Modes");
    let outcome = folder.crease(&format!("bench . --engines hotspot {BRIEFLY}")).exits(0).prints("  p0.99 ");
    outcome.says("WARMUP(x)(x)MEASUREMENT(x)MEASUREMENT(x)MEASUREMENT(x)\n");
    let results = results(&folder);
    assert_eq!(column(&results, "/mode"), json!(["thrpt", "avgt", "sample", "ss", "ss", "thrpt", "ss"]));
    let [rate, time, sample, shot, batch, counted, turns] = &results[..] else { unreachable!() };
    let score = |entry| number(entry, "/primaryMetric/score");
    // A call sleeps for a millisecond, and nothing can make it shorter.
    assert!(score(rate) <= 1.0 && [time, sample, shot].into_iter().all(|entry| score(entry) >= 0.99));
    assert_eq!(number(sample, "/primaryMetric/rawDataHistogram/0/2/0/1"), 1.0);
    assert!(number(sample, "/secondaryMetrics/p1.00/score") >= score(sample));
    assert_eq!((&shot["measurementTime"], &batch["measurementBatchSize"]), (&json!("1 ms"), &json!(7)));
    assert_eq!(number(batch, "/secondaryMetrics/calls/score"), 21.0);
    assert!((number(counted, "/secondaryMetrics/doubled/score") / score(counted) - 2.0).abs() < 1e-9);
    assert!(number(turns, "/primaryMetric/scorePercentiles/0.0") < 200.0, "a fixture's sleep was timed");
}

#[test]
fn a_parameter_takes_every_constant_of_one_of_the_jdks_enums() {
    let folder = Folder::new();
    let source = "import org.openjdk.jmh.annotations.*; @State(Scope.Thread) public class Eras {
        @Param java.time.chrono.IsoEra era;
        @Benchmark public int value() { return era.getValue(); }
    }";
    folder.write("Eras.java", source).crease(&format!("bench . --engines hotspot-int {BRIEFLY}")).exits(0);
    assert_eq!(column(&results(&folder), "/params/era"), json!(["BCE", "CE"]));
}

#[test]
fn a_main_that_uses_the_runner_compiles_and_says_what_to_do() {
    folder_with("Modes").crease("run Modes.java").exits(1).says("Runner is not supported: give this source to");
}

#[test]
fn the_api_around_benchmarks_compiles_and_answers_as_jmh_does() {
    let folder = folder_with("Reporting");
    let mut outcome = folder.crease("bench . --engines jit").exits(0);
    for line in comments(include_str!("../programs/Reporting.java"), "prints: ") {
        outcome = outcome.says(&format!("    {line}\n"));
    }
    folder.crease("run Reporting.java").exits(1).says("JMH's Options.getForkCount is not supported");
}

#[test]
fn threads_share_states_by_scope_and_groups_that_block_still_end() {
    let folder = folder_with("Teams");
    let outcome =
        folder.crease(&format!("bench . --engines jit,hotspot {BRIEFLY}")).exits(0).prints("thrpt, 6 threads");
    let log = "6 threads, 2 groups, 4 set-ups, 4 tear-downs, [0.0.0, 0.0.1, 0.1.0, 1.0.0, 1.0.1, 1.1.0]";
    assert_eq!(outcome.stderr.matches(log).count(), 2, "{}", outcome.stderr);
    let results = results(&folder);
    assert_eq!(column(&results, "/benchmark"), json!(["Teams.queue", "Teams.queue", "Teams.rally", "Teams.rally"]));
    assert_eq!(column(&results, "/threads"), json!([6, 6, 4, 4]));
    let parts = ["put", "take"].map(|role| number(&results[0], &format!("/secondaryMetrics/{role}/score")));
    assert!(((parts[0] + parts[1]) / number(&results[0], "/primaryMetric/score") - 1.0).abs() < 1e-9);
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let folder = folder_with("Unsupported");
    let mut outcome = folder.crease(&format!("bench . --engines hotspot {BRIEFLY}")).exits(1);
    for refusal in comments(include_str!("../programs/Unsupported.java"), "refused: ") {
        outcome = outcome.says(refusal);
    }
    assert_eq!(column(&results(&folder), "/benchmark"), json!(["Unsupported.fine"]));
}
