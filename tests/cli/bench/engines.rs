//! What the harness learns from each JVM, and Crease as the JVM that JMH forks.

use serde_json::json;

use super::{column, folder_with, number, results};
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
    assert!(ranked.contains("\nshifts ") && ranked.contains("\nshifts:right-left ") && idle.contains("division"));
    let engines = column(&results(&folder), "/params/engine");
    let ran = |engine: &str| engines.as_array().unwrap().contains(&json!(engine));
    assert!(ran("jit-without-shifts") && !ran("jit-without-division"));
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
