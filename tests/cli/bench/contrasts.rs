//! `--variant` and `--baseline`.

use serde_json::json;

use super::{benchmark, column, printing, results, words};
use crate::support::{Folder, Outcome};

const BRIEFLY: &str = "-f 2 -wi 0 -i 1 -r 1ms --json out.json";

#[test]
fn each_variant_runs_under_its_flags_which_win_over_the_benchmarks() {
    let folder = Folder::new();
    let source = printing("Bench", "System.getProperty(\"word\")");
    folder.write("Bench.java", source.replace("@State", "@Fork(jvmArgs = {\"-Dword=own\", \"-XX:+UseG1GC\"}) @State"));
    let mut command = folder.command(&format!("bench . {BRIEFLY} --variant plain= --variant"));
    let outcome = Outcome::of(command.arg("other=-Dword=given -XX:+UseParallelGC")).exits(0);
    let outcome = outcome.says("on jit+plain:\n    <own>").says("on hotspot+other:\n    <given>");
    let table = words(&outcome.prints("Crease ignores what only tunes HotSpot: -XX:+UseParallelGC").stdout);
    assert!(table.starts_with("Benchmark Engine Units plain other other/plain\nBench.run jit ops/s "), "{table}");
    let engines = ["jit+plain", "jit+other", "hotspot+plain", "hotspot+other"];
    assert_eq!(column(&results(&folder), "/params/engine"), json!(engines));

    let alone = folder.crease(&format!("bench . {BRIEFLY} --engines jit --variant agent=-javaagent:a.jar")).exits(0);
    alone.prints("agent/default").prints("no ratio");
    folder.crease("bench . --variant a= --variant a=-Xint").refuses(2, "two variants are called `a`");
    folder.crease("bench . --variant=-Xint").refuses(2, "expected NAME=ARGS");
}

#[test]
fn each_row_runs_beside_the_baseline_with_its_parameters() {
    let folder = Folder::new();
    let members = "@Param({\"1\", \"2\"}) public int size;
        @State(Scope.Thread) public static class More { @Param(\"x\") public String extra; }
        String last;
        @Benchmark public void plain() { last = \"plain\"; }
        @Benchmark public void fancy(More more) { last = \"fancy\"; }
        @TearDown public void print() { System.out.println(last + size); }";
    folder.write("Bench.java", benchmark("Bench", members)).write("Other.java", printing("Other", "0"));
    let outcome =
        folder.crease(&format!("bench . --baseline plain --include fancy|Other --engines jit {BRIEFLY}")).exits(0);
    let outcome =
        outcome.says("Bench.fancy extra=x size=2 on jit@plain:\n    plain2").says("size=2 on jit:\n    fancy2");
    let table = words(&outcome.stdout);
    let ending = |start: &str| table.lines().find(|line| line.starts_with(start)).unwrap();
    assert!(ending("Benchmark").ends_with("plain score score/plain"), "{table}");
    assert!(ending("Bench.plain 1").ends_with(" baseline") && ending("Other.run").ends_with(" no baseline"), "{table}");
    // The baseline has its own rows, and is not stored again for each that it ran beside.
    assert_eq!(column(&results(&folder), "/params/engine"), json!(vec!["jit"; 5]));
    folder.crease("bench . --baseline plane").refuses(2, "did you mean `plain`?");
}
