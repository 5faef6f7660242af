//! Class libraries other than the default JDK: a JRE, and JDK 25.

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use crate::support::{Folder, Outcome};

/// A folder in which `name` is the JDK of this release.
pub fn folder_with(name: &str, release: &str) -> Folder {
    let mut find = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/with-jdk"));
    let home = Outcome::of(find.args(["--release", release, "printenv", "JAVA_HOME"])).exits(0).stdout;
    let folder = Folder::new();
    symlink(PathBuf::from(home.trim_end()), folder.path(name)).unwrap();
    folder
}

#[test]
fn a_jre_runs_classes_and_says_what_needs_javac() {
    let folder = folder_with("jdk", "17");
    std::fs::create_dir(folder.path("jre")).unwrap();
    for part in ["conf", "lib", "release"] {
        symlink(folder.path("jdk").join(part), folder.path("jre").join(part)).unwrap();
    }
    folder.write("Hi.java", "class Hi { public static void main(String[] args) { System.out.print(6 * 7); } }");
    folder.jdk_tool("javac --release 17 Hi.java");
    folder.crease("--jdk jre Hi").exits(0).prints("42");
    folder.crease("dump --jdk jre Hi.class main").exits(0).prints("42");
    folder.write("Never.java", "class Never { public static void main(String[] args) {} }");
    for needs_javac in ["Never.java", "--source 17 Never.java", "dump Never.java", "bench --engines jit Never.java"] {
        folder
            .crease(&format!("--jdk jre {needs_javac}"))
            .refuses(1, "has no bin/javac, so it runs class files and jars");
    }
}

#[test]
fn source_programs_on_jdk_25() {
    let folder = folder_with("jdk", "25");
    folder.write("Compact.java", "void main() { IO.println(Runtime.version().feature()); }");
    folder.crease("--jdk jdk Compact.java").exits(0).prints("25");
    folder.write("Two.java", "class Two { void main(String[] args) { IO.println(args[0] + Other.WORD); } }");
    folder.write("Other.java", "class Other { static String WORD = \"ther\"; }");
    folder.crease("--jdk jdk Two.java toge").exits(0).prints("together");
}

#[test]
fn a_class_needs_its_own_jdk_and_a_preview_needs_the_flag() {
    let folder = folder_with("jdk", "25");
    folder.write("New.java", "void main() { IO.println(StableValue.of(7).orElseThrow()); }");
    folder.crease("--jdk jdk -m jdk.compiler/com.sun.tools.javac.Main --enable-preview --release 25 New.java").exits(0);
    folder.crease("--jdk jdk --enable-preview New").exits(0).prints("7");
    folder.crease("--jdk jdk New").refuses(1, "UnsupportedClassVersionError").says("--enable-preview");
    let older = folder_with("jdk", "17");
    older.write("New.class", std::fs::read(folder.path("New.class")).unwrap());
    older.crease("--jdk jdk --enable-preview New").refuses(1, "UnsupportedClassVersionError").says("version 69");
}
