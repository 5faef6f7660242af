//! Bad input gets a short message that names the cause, and a status that is not zero.

use std::fs;

use crate::support::{Folder, Outcome};

#[test]
fn no_jdk() {
    let folder = Folder::new();
    Outcome::of(folder.command("bench").env_remove("JAVA_HOME").env("PATH", "")).refuses(1, "no JDK found");
    Outcome::of(folder.command("bench").env("JAVA_HOME", "gone")).refuses(1, "gone (from JAVA_HOME) is not a JDK");
    folder.crease("bench --hotspot .").refuses(1, "(from --hotspot) is not a JDK");
}

#[test]
fn unsupported_jdk() {
    let folder = Folder::new();
    folder
        .write("new/release", "IMPLEMENTOR=\"X\"\r\nJAVA_VERSION=\"22.0.2\"\r\n")
        .write("jre/release", "JAVA_VERSION=\"17\"");
    folder.crease("bench --jdk new").refuses(1, "is JDK 22.0.2; Crease needs JDK 17, 21 or 25");
    folder.crease("--jdk jre bench --engines jit").refuses(1, "has no bin/javac");
}

#[test]
fn source_that_does_not_compile() {
    let folder = Folder::new();
    folder.write("src/Bad.java", "class Bad {\n  int x = nothing;\n}\n");
    folder.crease("bench src").refuses(1, "src/Bad.java:2: error: cannot find symbol");
}

#[test]
fn damaged_or_misplaced_class_files() {
    let folder = Folder::new();
    folder.write("A.java", "package p; class A {}").jdk_tool("javac A.java");
    folder.crease("bench A.class").refuses(1, "its path must end in p/A.class");
    folder.write("A.class", &fs::read(folder.path("A.class")).unwrap()[..60]);
    folder.crease("bench A.class").refuses(1, "A.class").says("Truncated class file");
    folder.write("a.jar", "no zip").crease("bench a.jar").refuses(1, "cannot read a.jar as a jar");
}

#[test]
fn mistyped_names_get_the_nearest() {
    let folder = Folder::new();
    folder.crease("bench --engnes jit").refuses(2, "--engines");
    folder.crease("bench --engines hotspto").refuses(2, "did you mean `hotspot`?");
    folder.crease("bench IsPrimitiv").refuses(2, "did you mean `IsPrimitive`?");
    folder.crease("bench --ablate shift").refuses(2, "did you mean `shifts`?");
}

#[test]
fn values_that_mean_nothing() {
    let folder = Folder::new();
    for (arguments, message) in [
        ("Gone.java", "Gone.java: no such file"),
        ("--cache-slots 1000", "a power of two"),
        ("-r 1.5s", "a whole number and a unit"),
        ("-bm fastest", "thrpt, avgt"),
        ("-t 0", "max or halfmax"),
        ("-prof gc", "JMH's -prof is not supported"),
        ("--precision -", "a percentage"),
        ("--ablate shift", "did you mean `shifts`?"),
        ("-f 0", "-f"),
        ("--include (", "--include"),
        ("--include nothing", "leave no benchmark"),
        ("AddArray2 -p size=1", "unknown @Param `size`"),
    ] {
        folder.crease(&format!("bench {arguments}")).refuses(2, message);
    }
    folder.crease("bench --json gone/out.json").refuses(1, "cannot write gone/out.json");
    folder.crease("bench .").refuses(1, "no benchmarks found");
}
