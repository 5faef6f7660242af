//! Benchmarks that go wrong, and runs that are cut short.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};

use serde_json::json;

use super::{BRIEFLY, column, folder_with, results, signal, wait_until};
use crate::support::Folder;

#[test]
fn one_that_throws_hangs_exits_or_crashes_leaves_the_others_running() {
    let folder = folder_with("Unruly");
    let mut outcome = folder.crease(&format!("bench . --engines jit,hotspot {BRIEFLY}")).exits(1);
    for engine in ["jit", "hotspot"] {
        for (benchmark, failure) in [
            ("crashing", "the JVM ended before the benchmark did ("),
            ("exiting", "the JVM ended before the benchmark did (exit status: 3)"),
            ("hanging", "an iteration overran by 1500 ms"),
            ("throwing", "java.lang.IllegalStateException: on purpose\n    \tat Unruly.throwing(Unruly.java:"),
            ("throwingOnOneThread", "java.lang.ArithmeticException: on the second thread"),
        ] {
            outcome = outcome.says(&format!("Unruly.{benchmark} on {engine} failed:\n    {failure}"));
        }
    }
    let outcome = outcome.prints("failed").prints("] java.lang.IllegalStateException: on purpose\n");
    assert!(!outcome.says("chatter").stdout.contains("chatter"));
    assert_eq!(column(&results(&folder), "/benchmark"), json!(vec!["Unruly.usingTheStandardStreams"; 2]));
}

#[test]
fn ctrl_c_keeps_the_finished_results_and_leaves_no_child() {
    let folder = folder_with("Stuck");
    let (run, pids) = run_until_stuck(&folder);
    // A terminal signals the whole foreground group.
    signal("INT", &format!("-{}", run.id()));
    let output = run.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert!(String::from_utf8_lossy(&output.stdout).contains("Interrupted after 1 of 2 benchmarks."));
    assert!(!String::from_utf8_lossy(&output.stderr).contains("failed"));
    assert_eq!(column(&results(&folder), "/benchmark"), json!(["Stuck.first"]));
    pids.iter().for_each(|pid| wait_until(|| has_ended(pid)));
}

#[test]
fn a_killed_run_leaves_no_jvm_and_the_old_results_whole() {
    let folder = folder_with("Stuck");
    folder.write("out.json", "[]");
    let (mut run, [jvm, its_helper]) = run_until_stuck(&folder);
    run.kill().and_then(|()| run.wait()).unwrap();
    signal("KILL", &its_helper);
    wait_until(|| has_ended(&jvm));
    assert!(results(&folder).is_empty());
}

/// Returns the run, and the ids of the stuck JVM and of a process that it started.
fn run_until_stuck(folder: &Folder) -> (Child, [String; 2]) {
    let mut command = folder.command(&format!("bench . --engines hotspot-int {BRIEFLY}"));
    command.env("TMPDIR", folder.path("")).process_group(0);
    let run = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| folder.path("pids").exists());
    let pids = fs::read_to_string(folder.path("pids")).unwrap();
    (run, <[&str; 2]>::from(pids.split_once(' ').unwrap()).map(str::to_owned))
}

fn has_ended(pid: &str) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).map_or(true, |stat| stat.contains(") Z "))
}
