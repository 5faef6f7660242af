//! What can be benchmarked, and how it is found.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use super::{ART, BRIEFLY, column, results};
use crate::support::{Folder, Outcome};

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

/// The jar that JMH's build makes holds JMH itself, and generated subclasses of every state.
#[test]
fn runs_a_benchmarks_jar() {
    let folder = Folder::new();
    let annotation = "package org.openjdk.jmh.annotations; import java.lang.annotation.*;
        @Retention(RetentionPolicy.RUNTIME) public @interface Benchmark {}";
    folder.write("Benchmark.java", annotation);
    folder.write(
        "Blackhole.java",
        "package org.openjdk.jmh.infra; public class Blackhole { public void consume(int x) { throw null; } }",
    );
    let source = "package app; public class Work {
        @org.openjdk.jmh.annotations.Benchmark public void run(org.openjdk.jmh.infra.Blackhole hole) { hole.consume(1); }
    }";
    folder.write("Work.java", source);
    folder.write("Work_jmhType.java", "package app.jmh_generated; public class Work_jmhType extends app.Work {}");
    folder.jdk_tool("javac -d classes Benchmark.java Blackhole.java Work.java Work_jmhType.java");
    folder.jdk_tool("jar cf benchmarks.jar -C classes .");
    folder.crease(&format!("bench benchmarks.jar --engines hotspot-int {BRIEFLY}")).exits(0);
    assert_eq!(column(&results(&folder), "/benchmark"), json!(["app.Work.run"]));
}
