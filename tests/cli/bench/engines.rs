//! What the harness learns from each JVM, and Crease as the JVM that JMH forks.

use std::process::Command;

use serde_json::json;

use super::{ART, BRIEFLY, column, folder_with, number, results};
use crate::support::{Folder, Outcome};

/// The notes that the benchmark's line cites, for each engine that cites any.
fn notes_of(outcome: &Outcome, benchmark: &str) -> Vec<String> {
    let line = outcome.stdout.lines().find(|line| line.starts_with(&format!("Doubtful.{benchmark} "))).unwrap();
    let note = |label: &str| outcome.stdout.lines().find(|line| line.starts_with(label)).unwrap();
    let citations = line.split(' ').filter(|word| word.starts_with('['));
    citations.map(|labels| labels.split_inclusive(']').map(note).collect()).collect()
}

#[test]
fn counts_allocation_and_warns_of_deleted_work_deoptimisation_and_drift() {
    let folder = folder_with("Doubtful");
    let outcome = folder.crease("bench . --engines jit,hotspot -i 20 -r 1ms --json out.json").exits(0);
    for (benchmark, warning) in [
        ("timeNothing", "The work was deleted"),
        ("turning", "Doubtful::turning was deoptimised during the measurement"),
        ("slowing", "The samples drift: the benchmark, or the machine, got slower"),
    ] {
        let warned = notes_of(&outcome, benchmark).into_iter().filter(|notes| notes.contains(warning));
        assert_eq!(warned.count(), 2, "{benchmark}:\n{}", outcome.stdout);
    }
    outcome.prints("  allocated ").prints("Floor (empty benchmark)");
    for entry in &results(&folder)[..2] {
        assert_eq!(number(entry, "/secondaryMetrics/gc.alloc.rate.norm/score").round(), 96.0);
    }
}

#[test]
fn warns_of_compilation_in_a_measurement_with_no_warm_up() {
    let outcome = Folder::new().crease("bench AddArray2 --engines jit,hotspot -wi 0 -i 1 -r 1ms -jvmArgs -Xbatch");
    outcome.exits(0).prints("The JIT was compiling during the measurement");
}

#[test]
fn ablating_all_ranks_the_passes_that_fire() {
    let folder = Folder::new();
    let options = "--include testShiftInt$ --engines jit --ablate all,shifts:right-left -jvmArgs -Xbatch";
    let outcome =
        folder.crease(&format!("bench LShiftNodeIdealize {options} -wi 20 -w 3ms -i 3 -r 1ms --json out.json"));
    let outcome = outcome.exits(0).prints("jit-without-shifts:right-left/jit");
    let (_, ranking) = outcome.stdout.split_once("What each pass is worth").unwrap();
    let (ranked, idle) = ranking.split_once("Did not fire:").unwrap();
    assert!(ranked.contains("\nshifts ") && ranked.contains("\nshifts:right-left "));
    assert!(idle.contains("division") && idle.contains("vector-api"), "{idle}");
    let engines = column(&results(&folder), "/params/engine");
    let ran = |engine: &str| engines.as_array().unwrap().contains(&json!(engine));
    assert!(ran("jit-without-shifts") && !ran("jit-without-division"));
}

#[test]
fn a_benchmark_that_fails_says_nothing_of_the_passes() {
    let folder = Folder::new();
    folder.write("Fails.java", "public class Fails { public void timeIt(int count) { throw new Error(); } }");
    let table = folder.crease(&format!("bench Fails.java --engines jit --ablate all {BRIEFLY}")).exits(1).stdout;
    assert!(table.contains("failed") && !table.contains("worth") && !table.contains("Did not fire"), "{table}");
}

#[test]
fn takes_the_flags_and_files_that_jmh_passes_and_obeys_its_commands() {
    let folder = folder_with("Forked");
    folder.write(
        "hints",
        "quiet\ninline,org/openjdk/jmh/infra/Blackhole.consume\nblackhole,Forked.consumeCompiler\n\
        dontinline,*.*_avgt_jmhStub\ndontinline,Forked.fen*\n",
    );
    let source = std::fs::read_to_string(folder.path("Forked.java")).unwrap();
    let plain = source.lines().filter(|line| !line.contains("jmh.annotations") && !line.trim_start().starts_with('@'));
    folder.write("host/Forked.java", plain.collect::<Vec<_>>().join("\n")).jdk_tool("javac host/Forked.java");
    let host = folder.jdk_tool(&format!("java -cp host Forked host {}", env!("CARGO_BIN_EXE_crease")));
    assert_eq!(host.prints("0 3 Crease").prints("{NANOSECONDS true=100000.0}\nexit 0\n").stderr, "");

    let ir = |method| folder.crease(&format!("dump Forked.java {method} --stage final")).exits(0);
    ir("run").prints("Forked.loop_avgt_jmhStub");
    let stub = ir("loop_avgt_jmhStub").prints("Forked.fenced").prints("* 12345").prints("blackhole v");
    assert!(!stub.stdout.contains("consumeCompiler"), "{}", stub.stdout);
}

#[test]
fn a_flag_that_an_engine_cannot_honour_costs_the_row_its_ratio() {
    let folder = folder_with("Flagged");
    let files = "--csv out.csv --markdown out.md --html out.html";
    let table = folder.crease(&format!("bench Flagged.java --engines jit,hotspot {BRIEFLY} {files}")).exits(0).stdout;
    let line = |start: &str| table.lines().find(|line| line.starts_with(start)).expect(&table);
    assert!(line("Flagged.unequal ").ends_with("no ratio"), "{table}");
    assert!(!line("Flagged.plain ").contains("no ratio") && !line("Flagged.tuned ").contains("no ratio"), "{table}");
    assert!(table.contains("Crease ignores what only tunes HotSpot: -XX:-UseSuperWord\n"), "{table}");

    let reason = "No ratio: Crease cannot honour -XX:hashCode=2.";
    assert!(table.contains(reason), "{table}");
    for file in ["out.csv", "out.md", "out.html"] {
        assert!(std::fs::read_to_string(folder.path(file)).unwrap().contains(reason), "{file}");
    }
    let results = results(&folder);
    assert_eq!(column(&results, "/unsupportedJvmArgs"), json!([null, null, null, null, ["-XX:hashCode=2"], null]));
    let was_given = |entry: usize| results[entry]["jvmArgs"].to_string().contains("hashCode");
    assert_eq!([was_given(4), was_given(5)], [false, true]);

    let dump = folder.crease("dump Flagged.java unequal").exits(0);
    dump.says("cannot honour -XX:hashCode=2").prints("compiled from its profile");
}

#[test]
fn a_flag_that_changes_the_work_reaches_every_engine() {
    let folder = Folder::new();
    let source = r#"import org.openjdk.jmh.annotations.*;
        @State(Scope.Thread) @Fork(jvmArgsAppend = "-XX:AutoBoxCacheMax=2000")
        public class Boxes {
            @Setup public void check() { if (Integer.valueOf(2000) != Integer.valueOf(2000)) throw new Error(); }
            @Benchmark public void run() {}
        }"#;
    let outcome = folder.write("Boxes.java", source).crease(&format!("bench Boxes.java {BRIEFLY}")).exits(0);
    assert!(!outcome.stdout.contains("no ratio") && !outcome.stdout.contains("ignores"), "{}", outcome.stdout);
}

#[test]
fn each_hotspot_that_is_named_is_timed() {
    let folder = Folder::new();
    let mut command = folder.write("Sum.java", ART).command(&format!("bench Sum.java --engines jit,hotspot {BRIEFLY}"));
    for release in ["17", "25"] {
        let mut find = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/with-jdk"));
        let home = Outcome::of(find.args(["--release", release, "printenv", "JAVA_HOME"])).exits(0).stdout;
        command.args(["--hotspot", home.trim_end()]);
    }
    Outcome::of(&mut command).exits(0).prints("jit/hotspot-jdk17").prints("jit/hotspot-jdk25");
    let results = results(&folder);
    assert_eq!(column(&results, "/params/engine"), json!(["jit", "hotspot-jdk17", "hotspot-jdk25"]));
    let version = |index: usize| results[index]["jdkVersion"].as_str().unwrap();
    assert!(version(1).starts_with("17") && version(2).starts_with("25"), "{results:#?}");
}
