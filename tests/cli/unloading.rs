//! Classes and compiled code make room for more. `tests/corpus/Unloading.java` shows what keeps a class.

use std::fs;

use crate::support::{Folder, Outcome};

fn churn() -> Folder {
    let folder = Folder::new();
    folder.write("Churn.java", include_str!("programs/Churn.java"));
    folder.write("support/Reloader.java", include_str!("../corpus/support/Reloader.java"));
    folder.jdk_tool("javac -d . -sourcepath . Churn.java");
    folder
}

/// A row of `--stats`.
fn count(outcome: &Outcome, label: &str) -> u64 {
    outcome.stderr.lines().find_map(|line| line.strip_prefix(label)?.trim().parse().ok()).unwrap()
}

#[test]
fn dropped_classes_never_fill_the_space() {
    let folder = churn();
    for arguments in ["drop 1500", "hide 12000"] {
        let line = format!("-XX:MaxMetaspaceSize=12m Churn {arguments}");
        let expected = folder.hotspot(&line).exits(0).prints("unloaded true").stdout;
        assert_eq!(folder.crease(&line).exits(0).stdout, expected);
    }
}

#[test]
fn their_growth_alone_brings_on_a_collection() {
    let outcome = churn().crease("-verbose:class Churn hide 10000");
    outcome.exits(0).prints("[class] unloading Churn$Plain/0x").prints("unloaded true");
}

#[test]
fn kept_classes_fill_it_and_the_program_goes_on() {
    let folder = churn();
    let line = "-XX:MaxMetaspaceSize=12m Churn keep 1000000";
    let expected = folder.hotspot(line).exits(0).prints("OutOfMemoryError: Metaspace").stdout;
    assert_eq!(folder.crease(line).exits(0).stdout, expected);
    let outcome = folder.crease(&format!("-XX:+ExitOnOutOfMemoryError {line}"));
    outcome.exits(3).prints("Terminating due to java.lang.OutOfMemoryError: Metaspace");
}

#[test]
fn unloading_can_be_switched_off() {
    let folder = churn();
    for flag in ["-Xnoclassgc", "-XX:-ClassUnloading"] {
        folder.crease(&format!("{flag} Churn hide 10000")).exits(0).prints("unloaded false");
    }
}

#[test]
fn cold_code_makes_room_for_hot() {
    const CLASSES: u64 = 1500;
    let folder = churn();
    let expected = folder.hotspot(&format!("Churn heat {CLASSES}")).exits(0).stdout;
    let flags = "--stats -Xeager -Xstrict -XX:ReservedCodeCacheSize=64k -XX:CompileCommand=compileonly,Churn$Plain::*";
    let outcome = folder.crease(&format!("{flags} Churn heat {CLASSES}")).exits(0);
    assert_eq!(outcome.stdout, expected);
    // Each takes at least 64 bytes, so no more than 1,024 fit at once.
    assert!(count(&outcome, "methods compiled") > CLASSES * 9 / 10, "{outcome:#?}");
    assert!(count(&outcome, "compilations freed") > 400, "{outcome:#?}");
}

#[test]
fn a_profile_names_the_methods_that_have_been_unloaded() {
    let folder = churn();
    let line = "-XX:MaxMetaspaceSize=12m Churn spin 1200";
    let expected = folder.hotspot(line).exits(0).prints("unloaded true").stdout;
    for mode in ["", "-Xint"] {
        let outputs = "--html page.html --folded stacks --top 1000";
        let outcome = folder.crease(&format!("profile {outputs} {mode} {line}"));
        assert_eq!(outcome.stdout, expected, "{outcome:#?}");
        assert!(!outcome.stderr.contains("warning"), "{outcome:#?}");
        let rows =
            outcome.stderr.lines().filter(|line| line.contains("Churn$Guest.spin") && line.contains("unloaded)"));
        assert_eq!(rows.count(), 1, "{outcome:#?}");
        assert!(fs::read_to_string(folder.path("stacks")).unwrap().contains(";Churn$Guest.spin"));
    }
}

/// It would warn of any method that compiles to other code the second time.
#[test]
fn a_profile_shows_the_code_that_has_outlived_much_unloading() {
    let folder = churn();
    let outcome = folder.crease("profile --html page.html -Xeager -Xunloadstress=20 Churn spin 40").exits(0);
    assert!(!outcome.stderr.contains("warning"), "{outcome:#?}");
    assert!(fs::read_to_string(folder.path("page.html")).unwrap().contains("compiled when it grew hot"));
}

#[test]
fn a_dump_keeps_its_own_class_while_others_are_unloaded() {
    let folder = churn();
    let outcome = folder.crease("dump . Churn$Guest.spin --main Churn -- once 10000").exits(0);
    outcome.prints("== Churn$Guest.spin(I)I\ncompiled when it grew hot");
    assert_eq!(fs::read_to_string(folder.path("unloaded")).unwrap(), "true");
}
