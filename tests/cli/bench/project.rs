//! Benchmarks in a project, compiled without its build tool.

use super::{benchmark, printing, snapshot};
use crate::support::{Folder, Outcome};

const ONCE: &str = "--engines jit -wi 0 -i 1 -r 1ms";
const RESOURCE: &str = "new String(getClass().getResourceAsStream(\"/word.txt\").readAllBytes())";

fn run(folder: &Folder, arguments: &str) -> Outcome {
    folder.crease(&format!("bench {arguments} {ONCE}"))
}

fn pom(name: &str, dependency: &str) -> String {
    let dependencies =
        format!("<dependencies><dependency><artifactId>{dependency}</artifactId></dependency></dependencies>");
    format!("\u{feff}<project><artifactId>{name}</artifactId>{dependencies}</project>")
}

fn class_with_word(name: &str, word: &str) -> String {
    format!("package app; public class {name} {{ public static String word() {{ return \"{word}\"; }} }}")
}

#[test]
fn a_project_runs_from_its_root_whatever_else_is_broken_and_is_left_as_it_was() {
    let folder = Folder::new();
    let by_name = "Class.forName(\"app.Plugin\").getSimpleName()";
    let provided = "java.util.ServiceLoader.load(Runnable.class).findFirst().get().getClass().getName()";
    let expression = format!("Words.word() + Helper.word() + {RESOURCE} + {by_name} + {provided} + Shim.word()");
    folder
        .write(
            "src/main/java/module-info.java",
            "import app.Plugin; module m { provides java.lang.Runnable with Plugin; }",
        )
        .write("src/main/java/app/Words.java", format!("\u{feff}{}\r\n", class_with_word("Words", "é-")))
        .write(
            "src/main/java/app/Plugin.java",
            "package app; public class Plugin implements Runnable { public void run() {} }",
        )
        .write("src/main/java/app/Clock.java", "package app; public class Clock { public void timeZone(int hours) {} }")
        .write("src/main/java/app/Words copy.java", class_with_word("Words", "copy"))
        .write("src/main/java/app/Shim.java", class_with_word("Shim", "-8"))
        .write("src/main/java11/app/Shim.java", class_with_word("Shim", "-11"))
        .write("src/main/java99/app/Shim.java", class_with_word("Shim", "-99"))
        .write("src/main/resources/word.txt", "resource-")
        .write("src/main/resources/Template.java", "class {{name}}")
        .write("src/test/java/app/Helper.java", class_with_word("Helper", "helper-"))
        .write("src/test/java/app/WordsTest.java", "package app; import org.junit.Test; class WordsTest {}")
        .write("src/test/java/app/Unfinished.java", "package app; class Unfinished { void ( }")
        .write(
            "src/jmh/java/app/Half.java",
            "package app; class Half { void f() { (a) -> b c = 1; java.util.List<(a) -> b> d; } }",
        )
        .write("src/jmh/java/app/Bench.java", printing("Bench", &expression))
        .write("src/jmh/java/app/Heir.java", "package app; public class Heir extends Bench {}")
        .write("target/generated/app/Words.java", "stale");
    let before = snapshot(&folder.path(""));
    let listed = folder.crease("bench . --list").exits(0);
    assert_eq!((listed.stdout.as_str(), listed.stderr.as_str()), ("app.Bench.run\napp.Heir.run\n", ""));
    run(&folder, ".").exits(0).says("<é-helper-resource-Pluginapp.Plugin-11>").prints("Heir.run");

    // Part of a project is enough, for `dump` too.
    assert_eq!(folder.crease("bench src/jmh/java/app/Bench.java --list").exits(0).stdout, "app.Bench.run\n");
    folder.crease("dump . Bench.run").exits(0).prints("Bench.run");
    assert!(snapshot(&folder.path("")) == before);
}

#[test]
fn each_module_gets_the_classes_of_those_that_it_depends_on() {
    let folder = Folder::new();
    folder
        .write("pom.xml", pom("root", "none"))
        .write("old/pom.xml", pom("old-library", "none"))
        .write("old/src/main/java/app/Words.java", class_with_word("Words", "old"))
        .write("old/src/main/resources/word.txt", "1")
        .write("group/new core/build.gradle.kts", "")
        .write("group/new core/src/main/java/m/app/Words.java", class_with_word("Words", "new"))
        .write("group/new core/src/main/resources/word.txt", "2")
        .write("unnamed/src/main/java/app/Extra.java", class_with_word("Extra", "!"))
        .write("a/pom.xml", pom("a", "old-library"))
        .write("b/build.gradle", "dependencies { jmh projects.group.newCore }");
    for module in ["a", "b"] {
        let source = printing("Bench", &format!("Words.word() + {RESOURCE} + Extra.word()"));
        folder.write(&format!("{module}/src/main/java/app/Bench.java"), source);
    }
    run(&folder, ".")
        .exits(0)
        .says("a/app.Bench.run on jit:\n    <old1!>")
        .says("b/app.Bench.run on jit:\n    <new2!>");
    assert_eq!(folder.crease("bench b --list").exits(0).stdout, "app.Bench.run\n");
    folder.crease("dump . Bench.run").refuses(1, "name the folder of one: a, b");
}

#[test]
fn a_benchmark_that_does_not_compile_is_told_why_and_costs_only_its_rows() {
    let folder = Folder::new();
    folder
        .write("src/main/java/app/Words.java", "package app; class Words { static Object word = new org.lib.Word(); }")
        .write("src/main/java/app/Latin.java", b"package app; class Latin { static String word = \"\xe9\"; }")
        .write("src/jmh/java/app/Needy.java", printing("Needy", "Words.word"))
        .write("src/jmh/java/app/Accented.java", printing("Accented", "Latin.word"))
        .write("src/jmh/java/app/Typo.java", benchmark("Typo", "@Benchmark public int run() { return 1 +; }"))
        .write("src/test/java/app/Merged.java", "package app; class Merged {\n<<<<<<< HEAD\nstatic int word; }")
        .write("src/jmh/java/app/Stalled.java", printing("Stalled", "Merged.word"))
        .write("src/jmh/java/app/Fine.java", printing("Fine", "1"));
    let needy =
        "app.Needy.run cannot run:\n    cannot find the package org.lib. Give the jars with -cp, or use --build";
    let listed = folder.crease("bench . --list").exits(0).says(needy);
    let listed = listed.says("src/jmh/java/app/Typo.java:3: illegal start of expression").says("with --encoding");
    let listed = listed.says("app.Stalled.run cannot run:\n    src/test/java/app/Merged.java:2: ");
    assert_eq!(listed.stdout, "app.Fine.run\n");
    run(&folder, ".").exits(1).says("<1>").prints("app.Needy.run cannot run: cannot find the package org.lib");
    run(&folder, ". --include Fine").exits(0).says("2 main sources are left out");

    let library = Folder::new();
    library.write("Word.java", "package org.lib; public class Word { public String toString() { return \"lib\"; } }");
    library.jdk_tool("javac -d . Word.java");
    let mut command = folder.command(&format!("bench . -e Typo|Stalled --encoding ISO-8859-1 {ONCE} -cp"));
    Outcome::of(command.arg(library.path(""))).exits(0).says("<lib>").says("<é>");
}

#[test]
fn sources_within_a_project_still_use_what_the_class_path_gives() {
    let folder = Folder::new();
    folder.write("src/main/java/app/Words.java", class_with_word("Words", "source"));
    folder.write("src/jmh/java/app/Bench.java", printing("Bench", "Words.word()"));
    folder.write(".old/Words.java", class_with_word("Words", "released")).jdk_tool("javac -d .old .old/Words.java");
    run(&folder, "src/jmh -cp .old").exits(0).says("<released>");
    run(&folder, "src/jmh").exits(0).says("<source>");
}

#[test]
fn what_a_fork_adds_reaches_javac_and_no_other_benchmark() {
    let folder = Folder::new();
    let vectors = "@Fork(jvmArgs = {\"--add-modules\", \"jdk.incubator.vector\"}) @Benchmark
        public jdk.incubator.vector.VectorSpecies<Float> run() { return jdk.incubator.vector.FloatVector.SPECIES_128; }";
    let internal = "@Fork(jvmArgsAppend = \"--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED\") @Benchmark
        public boolean run() { return jdk.internal.misc.VM.isBooted(); }";
    folder.write("src/jmh/java/app/Vectors.java", benchmark("Vectors", vectors));
    folder.write("src/jmh/java/app/Internal.java", benchmark("Internal", internal));
    let has_vectors = "ModuleLayer.boot().findModule(\"jdk.incubator.vector\").isPresent()";
    folder.write("src/jmh/java/app/Plain.java", printing("Plain", has_vectors));
    for target in [".", "src/jmh"] {
        run(&folder, target).exits(0).prints("Vectors.run").prints("Internal.run").says("<false>");
    }
}

#[test]
fn jmhs_own_utilities_are_used_where_the_class_path_has_them() {
    let folder = Folder::new();
    let utils = "package org.openjdk.jmh.util; public class Utils { public static int rare() { return 7; } }";
    folder.write(".lib/Utils.java", utils).jdk_tool("javac -d .lib .lib/Utils.java");
    folder.write("Bench.java", printing("Bench", "org.openjdk.jmh.util.Utils.rare()"));
    run(&folder, ". -cp .lib").exits(0).says("<7>");
}

#[test]
fn a_driver_that_does_not_compile_costs_only_its_row() {
    let folder = Folder::new();
    let members = "@Benchmark public Gone lost() { return null; } @Benchmark public void kept() {}";
    folder.write("Bench.java", benchmark("Bench", members) + "class Gone {}");
    let api = concat!(env!("CARGO_MANIFEST_DIR"), "/bench-programs/api");
    std::os::unix::fs::symlink(api, folder.path(".api")).unwrap();
    folder.jdk_tool("javac -sourcepath .api -implicit:none -d classes Bench.java");
    std::fs::remove_file(folder.path("classes/app/Gone.class")).unwrap();
    run(&folder, "classes")
        .exits(1)
        .prints("Bench.kept")
        .prints("app.Bench.lost cannot run: its driver does not compile");
}
