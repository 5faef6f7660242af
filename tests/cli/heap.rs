//! The heap's size, and how much work the collector does.

use std::fs;

use crate::support::{Folder, Outcome};

fn run(flags: &str, subject: &str) -> Outcome {
    let folder = Folder::new();
    folder.write("Heaps.java", include_str!("programs/Heaps.java"));
    folder.jdk_tool("javac Heaps.java");
    folder.crease(&format!("--stats {flags} Heaps {subject}")).exits(0)
}

fn count(outcome: &Outcome, label: &str) -> u64 {
    let number = outcome.stderr.lines().find_map(|line| line.strip_prefix(label)?.trim().parse().ok());
    number.unwrap_or_else(|| panic!("no count of {label} in:\n{}", outcome.stderr))
}

#[test]
fn only_a_large_collection_is_parallel() {
    let small = run("-XX:ParallelGCThreads=3", "garbage");
    assert!(count(&small, "minor collections") > 3);
    assert!(count(&small, "parallel collections") <= 2, "only the JDK's start-up leaves much to copy");

    let large = run("-XX:ParallelGCThreads=3", "live").prints("1340866560");
    assert!(count(&large, "parallel collections") >= 2);
    let alone = run("-XX:ActiveProcessorCount=1", "live").prints("1340866560");
    assert_eq!(count(&alone, "parallel collections"), 0);
}

#[test]
fn a_heap_that_is_nearly_full_is_seldom_collected_whole() {
    let outcome = run("-Xmx64m", "nearly-full").prints("2011299840");
    assert!(count(&outcome, "minor collections") > 50);
    assert!(count(&outcome, "full collections") < 10, "{}", outcome.stderr);
}

#[test]
fn large_data_is_made_old_at_once_and_can_hold_young_objects() {
    let rows: u64 = (0..3).flat_map(|round| (round..4000).step_by(101)).sum();
    for place in ["", "-XX:HeapBaseMinAddress=32g"] {
        run(&format!("-Xmx1g {place}"), "build").prints(&format!("made old at once true\n{}\n", 200 * rows));
    }
}

#[test]
fn memory_goes_back_to_the_system() {
    run("-Xmx1g", "shrink").prints("grew true\nshrank true\n");
}

#[test]
fn the_largest_heap_holds_what_the_manual_says() {
    run("-Xmx32g", "max").prints("31494\n");
}

#[test]
fn six_gibibytes_stay_alive_through_full_collections() {
    let memory = fs::read_to_string("/proc/meminfo").unwrap();
    let available = memory.lines().find_map(|line| line.strip_prefix("MemAvailable:")).unwrap();
    let kibibytes: u64 = available.trim().trim_end_matches(" kB").parse().unwrap();
    if kibibytes < 10 << 20 {
        return eprintln!("skipped: it needs 10 GiB of free memory");
    }
    let ends = "[599999993, 9, 9, 599999998, 599999999, 599999998, -7]599999998";
    let outcome = run("-Xmx8g", "huge").prints(&format!("{ends}\n179999997900000027\n1279200\n6\n"));
    assert!(count(&outcome, "full collections") >= 2);
    assert!(count(&outcome, "invalidations") > 0, "code for narrow references has been given up");
}
