//! `--against`. A change of `@OperationsPerInvocation` moves a score a millionfold, whatever the machine's speed.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use serde_json::json;

use super::{benchmark, column, printing, results, signal, snapshot, wait_until, words};
use crate::support::{Folder, Outcome};

const BRIEFLY: &str = "-wi 0 -i 1 -r 1ms";

pub fn git(folder: &Folder, arguments: &str) {
    let mut git = Command::new("git");
    git.current_dir(folder.path("project")).args(["-c", "user.name=Tester", "-c", "user.email=tester@example.org"]);
    Outcome::of(git.args(["-c", "protocol.file.allow=always"]).args(arguments.split(' '))).exits(0);
}

pub fn commit(folder: &Folder) {
    for arguments in ["init", "add --all", "commit --message=change"] {
        git(folder, arguments);
    }
}

fn method(name: &str, operations: u32) -> String {
    format!("@Benchmark @OperationsPerInvocation({operations}) public void {name}() {{ Thread.yield(); }}\n")
}

fn write_word(folder: &Folder, word: &str) {
    folder.write(
        "project/src/main/java/app/Words.java",
        format!("package app; class Words {{ static int word = {word}; }}"),
    );
    folder.write("project/src/main/resources/word.txt", word);
}

#[test]
fn each_row_gets_a_verdict_and_one_sided_rows_are_named() {
    let folder = Folder::new();
    let write = |methods: [String; 3]| folder.write("project/Bench.java", benchmark("Bench", &methods.concat()));
    write([method("gains", 1), method("loses", 1_000_000), method("removed", 1)]);
    commit(&folder);
    write([method("gains", 1_000_000), method("loses", 1), method("added", 1)]);

    let bench = |more: &str| {
        folder.crease(&format!("bench project --against HEAD --engines hotspot -f 5 -wi 1 -w 9ms -i 1 -r 9ms {more}"))
    };
    let outcome = bench("--fail-over 5 --markdown out.md --json out.json --html out.html").exits(1);
    let table = words(&outcome.prints("Over the limit of 5%: app.Bench.loses on hotspot takes").stdout);
    assert!(table.starts_with("Benchmark Units HEAD work tree work tree/HEAD\n"), "{table}");
    for (name, verdict) in
        [("added", "only in work tree"), ("gains", "faster"), ("loses", "slower"), ("removed", "not in work tree")]
    {
        let line = table.lines().find(|line| line.starts_with(&format!("Bench.{name} "))).unwrap();
        assert!(line.ends_with(verdict), "{table}");
    }
    assert!(table.contains("1 faster, 1 slower, 0 with no clear change."), "{table}");
    assert!(fs::read_to_string(folder.path("out.md")).unwrap().contains("**slower** |"));
    let engines = ["hotspot", "hotspot@HEAD", "hotspot", "hotspot@HEAD", "hotspot", "hotspot@HEAD"];
    assert_eq!(column(&results(&folder), "/params/engine"), json!(engines));
    bench("--fail-over 5 --include gains").exits(0);
}

#[test]
fn each_side_runs_its_own_files_and_the_repository_is_left_as_it_was() {
    let folder = Folder::new();
    let resource = "new String(getClass().getResourceAsStream(\"/word.txt\").readAllBytes())";
    folder.write(
        "project/src/jmh/java/app/Bench.java",
        printing("Bench", &format!("Words.word + {resource} + Part.word")),
    );
    folder.write("project/.gitattributes", "*.txt export-ignore\n");
    folder.write("project/part/src/main/java/app/Part.java", "package app; class Part { static int word = 7; }");
    for arguments in ["-C part init", "-C part add --all", "-C part commit --message=part"] {
        git(&folder, arguments);
    }
    write_word(&folder, "1");
    commit(&folder);
    git(&folder, "config core.splitIndex true");
    for (word, arguments) in [("2", "stash"), ("3", "add --all")] {
        write_word(&folder, word);
        git(&folder, arguments);
    }
    write_word(&folder, "4");

    let before = snapshot(&folder.path("project"));
    let mut outcome = folder.crease(&format!("bench project/src/jmh --against HEAD -f 2 {BRIEFLY}")).exits(0);
    for engine in ["jit", "hotspot"] {
        outcome = outcome.says(&format!("on {engine}@HEAD:\n    <117>")).says(&format!("on {engine}:\n    <447>"));
    }
    assert!(snapshot(&folder.path("project")) == before);
}

#[test]
fn ctrl_c_leaves_the_repository_as_it_was_and_no_copy_of_it() {
    let folder = Folder::new();
    let hang =
        "new java.io.File(\"started\").createNewFile() + \"\" + new java.util.concurrent.SynchronousQueue<>().take()";
    folder.write("project/Bench.java", printing("Bench", hang));
    commit(&folder);
    fs::create_dir(folder.path("tmp")).unwrap();
    let before = snapshot(&folder.path("project"));

    let mut command = folder.command(&format!("bench project --against HEAD --engines hotspot {BRIEFLY}"));
    let mut run = command.env("TMPDIR", folder.path("tmp")).process_group(0).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| folder.path("started").exists());
    signal("INT", &format!("-{}", run.id()));
    assert_eq!(run.wait().unwrap().code(), Some(130));
    assert!(snapshot(&folder.path("project")) == before);
    assert_eq!(fs::read_dir(folder.path("tmp")).unwrap().count(), 0);
}

#[test]
fn what_cannot_be_compared_is_refused_with_the_reason() {
    let folder = Folder::new();
    folder.write("project/src/jmh/java/app/Bench.java", printing("Bench", "Words.word"));
    folder.crease("bench project --against HEAD").refuses(1, "project is in no git repository");
    commit(&folder);
    write_word(&folder, "1");
    folder.crease("bench project --against nowhere").refuses(1, "has no commit `nowhere`");
    folder.crease("bench project --against=--help").refuses(1, "has no commit `--help`");
    folder.crease("bench --against HEAD").refuses(2, "needs files or folders in a git repository");
    folder.crease("bench project --against HEAD -f 1").refuses(2, "one fork cannot tell");
    folder.crease("bench project --against HEAD --baseline run").refuses(2, "cannot be used with");
    folder.crease("bench project --fail-over 5").refuses(2, "--against");
    let broken = "app.Bench.run cannot run:\n    at HEAD, src/jmh/java/app/Bench.java:3: cannot find symbol";
    folder.crease("bench project --against HEAD").refuses(1, broken);
}
