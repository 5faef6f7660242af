//! A source file runs as it does on `java`.

use std::process::Command;

use crate::jdks::folder_with;
use crate::support::{Folder, Outcome};

fn class(name: &str, body: &str) -> String {
    format!("class {name}{{ public static void main(String[] args) throws Exception {{ {body} }} }}")
}

/// Runs the `java` in the folder's `jdk`, and Crease, which must print the same and end the same.
#[track_caller]
fn agree(folder: &Folder, arguments: &str) -> Outcome {
    let mut java = Command::new(folder.path("jdk/bin/java"));
    java.arg("-XX:TieredStopAtLevel=1").args(arguments.split(' ')).current_dir(folder.path("."));
    let expected = Outcome::of(java.env_remove("CLASSPATH").env("LC_ALL", "C.UTF-8"));
    let actual = Outcome::of(folder.command(&format!("--jdk jdk -verbose:class {arguments}")).env("LC_ALL", "C.UTF-8"));
    let printed: String = actual.stdout.split_inclusive('\n').filter(|line| !line.contains("s][class] ")).collect();
    assert_eq!((actual.status, printed), (expected.status, expected.stdout), "{arguments}\n{}", actual.stderr);
    actual
}

#[test]
fn a_cached_program_sees_what_it_would_under_the_jdks_launcher() {
    let folder = folder_with("jdk", "17");
    let body = r#"
        for (String key : args) System.out.println(System.getProperty(key));
        System.out.println(Seer.class.getResource("/notes.txt") != null);
        try { String unset = null; unset.length(); } catch (NullPointerException e) { System.out.println(e); }"#;
    folder.write("src/Seer.java", class("Seer", body)).write("notes.txt", "");
    let outcome = agree(&folder, "src/Seer.java java.class.path jdk.launcher.sourcefile sun.java.command");
    outcome.exits(0).prints("Seer by loader 'app'").prints("<local");
}

#[test]
fn what_javac_alone_would_refuse_or_mistake_still_runs() {
    let folder = folder_with("jdk", "17");
    let misnamed = format!("  public {}", class("Script", "System.out.println(1);"));
    folder.write("tool.java", [b"// caf\xe9\n", misnamed.as_bytes()].concat());
    agree(&folder, "tool.java").exits(0);
    folder.write("Two.java", class("Z", "System.out.println('z');") + &class("A", "System.out.println('a');"));
    agree(&folder, "Two.java").prints("z\n");
    folder.write("Process.java", "public class Process {}").jdk_tool("javac Process.java");
    folder.write("Hidden.java", class("Hidden", "System.out.println(Process.class);"));
    agree(&folder, "Hidden.java").prints("class Process\n");
}

#[test]
fn jdk_25_chooses_the_main_class_and_finds_neighbours() {
    let folder = folder_with("jdk", "25");
    let mains = class("Early", "IO.println('e');") + &class("Named", "IO.println('n');");
    folder.write("Named.java", format!("class First {{}} {mains}"));
    agree(&folder, "Named.java").prints("n\n");
    let body = "IO.println(Class.forName(args[0]) + \" \" + Finder.class.getResource(\"/notes.txt\"));";
    folder.write("src/Finder.java", class("Finder", body)).write("src/Late.java", "class Late {}");
    agree(folder.write("src/notes.txt", ""), "src/Finder.java Late").exits(0).prints("class Late file:");
    folder.write("Astray.java", format!("package p; {}", class("Astray", "")));
    agree(&folder, "Astray.java").exits(1);
}

#[test]
fn a_script_gets_its_options_as_one_argument() {
    let folder = Folder::new();
    folder.write("script", format!("#!crease\n{}", class("Script", "System.out.print(System.getProperty(\"k\"));")));
    Outcome::of(folder.command("").args(["--source 17 -Dk=value", "script"])).exits(0).prints("value");
}
