//! `crease home`.

use std::fs;
use std::process::Command;

use crate::support::{Folder, Outcome};

/// Its name is one of Crease's commands, which a home's `java` does not have.
const FORKER: &str = r#"class bench {
    public static void main(String[] args) throws Exception {
        System.out.println(System.getProperty("java.vm.name") + " " + System.getenv("odd.name"));
        if (args.length == 0) {
            String java = System.getProperty("java.home") + "/bin/java";
            System.exit(new ProcessBuilder(java, "bench", "child").inheritIO().start().waitFor());
        }
    }
}"#;

fn in_home(folder: &Folder, tool: &str, arguments: &str) -> Outcome {
    let mut command = Command::new(folder.path("home/bin").join(tool));
    command.args(arguments.split(' ')).current_dir(folder.path(".")).env_remove("CLASSPATH");
    Outcome::of(command.env("JAVA_HOME", "gone").env("odd.name", "kept").env("LC_ALL", "C.UTF-8"))
}

#[test]
fn a_program_that_starts_java_stays_on_crease() {
    let folder = Folder::new();
    folder.write("bench.java", FORKER).crease("home home").exits(0);
    in_home(&folder, "javac", "bench.java").exits(0);
    assert_eq!(in_home(&folder, "java", "bench").exits(0).stdout, "Crease kept\nCrease kept\n");
    in_home(&folder, "java", "--version").exits(0).prints("crease 17");
    in_home(&folder, "java", "-Xnothing bench").refuses(1, "unknown option");
}

#[test]
fn a_home_is_no_hotspot_and_can_be_made_again() {
    let folder = Folder::new();
    folder.crease("home home").exits(0);
    fs::remove_file(folder.path("home/bin/java")).unwrap();
    folder.crease("home --jdk home home").exits(0);
    in_home(&folder, "java", "-version").exits(0).says("crease version");
    folder.write(
        "Which.java",
        r#"public class Which {
            @org.openjdk.jmh.annotations.Benchmark
            public void run() { throw new IllegalStateException("on " + System.getProperty("java.vm.name")); }
        }"#,
    );
    let mut bench = folder.command("bench --jdk home --engines hotspot Which.java");
    let outcome = Outcome::of(bench.env("LC_ALL", "C.UTF-8"));
    assert!((outcome.stdout + &outcome.stderr).contains("on OpenJDK"));
}

#[test]
fn a_folder_in_use_is_left_alone() {
    let folder = Folder::new();
    folder.write("used/bin/java", "mine").crease("home used").refuses(1, "the folder is not empty");
    assert_eq!(fs::read_dir(folder.path("used")).unwrap().count(), 1);
    assert_eq!(fs::read(folder.path("used/bin/java")).unwrap(), b"mine");
    folder.crease("home used/bin/java").refuses(1, "cannot make a home in");
    folder.write("other/release", "JAVA_VERSION=\"21\"").crease("home --jdk other home").exits(0);
    folder.crease("home home").refuses(1, "the home of another JDK");
}
