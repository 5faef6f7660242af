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
    assert_eq!(
        fs::read_dir(folder.path("cache/crease/classes")).unwrap().count(),
        3,
        "the two parts of the API, and Sum"
    );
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

#[test]
fn compiler_control_holds_wherever_its_class_is() {
    let folder = Folder::new();
    let annotation = "package org.openjdk.jmh.annotations; import java.lang.annotation.*;
        @Retention(RetentionPolicy.RUNTIME)
        public @interface CompilerControl { Mode value(); enum Mode { DONT_INLINE, EXCLUDE } }";
    let fenced = |class: &str, mode: &str| {
        let package = class.to_lowercase();
        format!(
            "package {package}; import org.openjdk.jmh.annotations.*; public class {class} {{
                @CompilerControl(CompilerControl.Mode.{mode}) public static int work() {{ return 1; }}
            }}"
        )
    };
    folder.write("CompilerControl.java", annotation).write("stale/Loose.java", fenced("Loose", "EXCLUDE"));
    for class in ["Base", "Loose", "Packed", "Linked"] {
        folder.write(&format!("{class}.java"), fenced(class, "DONT_INLINE"));
    }
    let source = "public class Child extends base.Base {
        public int timeAll(int count) { return work() + loose.Loose.work() + packed.Packed.work() + linked.Linked.work(); }
    }";
    folder.write("Child.java", source).write("manifest", "Class-Path: linked.jar packed.jar\n");
    folder.jdk_tool("javac -d all CompilerControl.java Base.java Loose.java Packed.java Linked.java Child.java");
    folder.jdk_tool("javac -cp all stale/Loose.java -d stale");
    folder.jdk_tool("jar cfm packed.jar manifest -C all packed");
    folder.jdk_tool("jar cf linked.jar -C all linked");
    for file in ["app/Child.class", "app/base/Base.class", "lib/loose/Loose.class"] {
        folder.write(file, fs::read(folder.path("all").join(file.split_once('/').unwrap().1)).unwrap());
    }

    let target = "app/Child.class -cp lib:packed.jar:stale";
    folder.crease(&format!("bench {target} --engines jit,hotspot {BRIEFLY}")).exits(0);
    let code = folder.crease(&format!("dump {target} --stage final")).exits(0).stdout;
    for class in ["Base", "Loose", "Packed", "Linked"] {
        let flag = json!(format!("-XX:CompileCommand=dontinline,{}.{class}::work", class.to_lowercase()));
        assert!(results(&folder).iter().all(|entry| entry["jvmArgs"].as_array().unwrap().contains(&flag)), "{flag}");
        assert!(code.contains(&format!("call {class}.work(")), "{code}");
    }
    assert!(!column(&results(&folder), "/jvmArgs").to_string().contains("exclude"), "a hidden class has no say");
}

#[test]
fn exports_modules_and_previews_reach_javac_and_every_engine() {
    let folder = crate::jdks::folder_with("jdk", "17");
    let source = "public class Insider {
        public int timeAll(int count) throws Exception {
            String.class.getDeclaredField(\"value\").setAccessible(true);
            Object size = jdk.internal.misc.Unsafe.getUnsafe().pageSize();
            int lanes = jdk.incubator.vector.IntVector.SPECIES_128.length();
            return switch (size) { case Integer bytes -> bytes + lanes + count; default -> 0; };
        }
    }";
    folder.write("Insider.java", source);
    let access = "--add-exports java.base/jdk.internal.misc --add-opens java.base/java.lang \
        --add-modules jdk.incubator.vector --enable-preview";
    let engines = "--jdk jdk --engines interp,jit,hotspot -f 1";
    folder.crease(&format!("bench Insider.java {engines} {access} {BRIEFLY}")).exits(0);
    assert_eq!(results(&folder).len(), 3);
    let outcome = folder.crease("bench Insider.java --add-exports jdk.internal.misc");
    outcome.refuses(2, "expected MODULE/PACKAGE");
}
