//! What the runtime's speed rests on, checked by counts and not by clocks.

use crate::support::{Folder, Outcome};

fn count(outcome: &Outcome, label: &str) -> u64 {
    outcome.stderr.lines().find_map(|line| line.strip_prefix(label)?.trim().parse().ok()).unwrap()
}

#[test]
fn literals_that_share_a_slot_miss_until_the_tables_are_larger() {
    let folder = Folder::new();
    folder.write("ConstClassBenchmark.java", include_str!("../../bench-programs/workloads/ConstClassBenchmark.java"));
    folder.write("ConstStringBenchmark.java", include_str!("../../bench-programs/workloads/ConstStringBenchmark.java"));
    folder.write(
        "Main.java",
        "class Main { public static void main(String[] args) {
            int conflicting = Integer.parseInt(args[0]);
            new ConstClassBenchmark().timeConstClassWithConflict(conflicting);
            new ConstStringBenchmark().timeConstStringsWithConflict(conflicting);
            new ConstClassBenchmark().timeConstClassWithoutConflict(100_000 - conflicting);
            new ConstStringBenchmark().timeConstStringsWithoutConflict(100_000 - conflicting);
        } }",
    );
    folder.jdk_tool("javac -d . -sourcepath . Main.java");
    // Starting the JDK misses a few thousand times.
    for (arguments, expected) in [("Main 100000", 2), ("Main 0", 0), ("--cache-slots 2048 Main 100000", 0)] {
        let outcome = folder.crease(&format!("run -Xint --stats {arguments}")).exits(0);
        let misses = ["type table misses", "string table misses"].map(|label| count(&outcome, label) / 100_000);
        assert_eq!(misses, [expected; 2], "{arguments}");
    }
}

#[test]
fn a_method_past_the_size_limit_stays_interpreted() {
    let folder = Folder::new();
    // Each statement is three bytes, and the return two.
    for (statements, compiled) in [(10_666, 1), (10_667, 0)] {
        let body = "a++;".repeat(statements);
        let main = "public static void main(String[] args) { System.out.print(work(0)); }";
        folder.write("Large.java", format!("class Large {{ static int work(int a) {{ {body} return a; }} {main} }}"));
        let outcome = folder.crease("run -Xcomp --stats -XX:CompileCommand=compileonly,Large::work Large.java");
        let outcome = outcome.exits(0).prints(&statements.to_string());
        assert_eq!([count(&outcome, "methods compiled"), count(&outcome, "bail-outs")], [compiled, 0]);
    }
}

#[test]
fn large_garbage_soon_stops_causing_full_collections() {
    let folder = Folder::new();
    folder.write(
        "Churn.java",
        "class Churn { static Object last; public static void main(String[] args) {
            for (int i = 0; i < 400; i++) last = new byte[3 << 20];
        } }",
    );
    // In the old generation alone they would cause fifty.
    let full = count(&folder.crease("run --stats Churn.java").exits(0), "full collections");
    assert!(full < 25, "{full}");
}

#[test]
fn the_heap_gives_memory_back_when_the_live_data_shrinks() {
    let folder = Folder::new();
    folder.write(
        "Shrink.java",
        r#"import java.nio.file.*;
        class Shrink {
            static long[][] kept = new long[25_000][];

            static long residentMebibytes() throws Exception {
                return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) >> 8;
            }

            public static void main(String[] args) throws Exception {
                for (int i = 0; i < kept.length; i++) kept[i] = new long[1024];
                long full = residentMebibytes();
                kept = null;
                System.gc();
                System.out.print(full - residentMebibytes());
            }
        }"#,
    );
    let released: i64 = folder.crease("-Xmx512m Shrink.java").exits(0).stdout.parse().unwrap();
    assert!(released > 150, "only {released} of 195 MiB");
}
