//! The listing of threads that SIGQUIT prints.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use regex_lite::Regex;

use crate::support::{Folder, Outcome};

/// What the dump says of the program's own threads and their deadlock, without the numbers that vary.
fn dump_by(vm: &Path, folder: &Folder) -> String {
    // A shell ignores SIGQUIT in what it runs in the background, and these tests may be run so.
    let mut command = Command::new("env");
    command.arg("--default-signal=QUIT").arg(vm).args(["-Xint", "-cp", ".", "Tangle"]).current_dir(folder.path("."));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "ready");
    Outcome::of(Command::new("sh").arg("-c").arg(format!("kill -QUIT {}", child.id()))).exits(0);
    let dump: Vec<_> = lines.by_ref().take_while(|line| line != "Found 1 deadlock.").collect();
    drop(child.stdin.take());
    assert!(child.wait().unwrap().success());

    let dump = dump.join("\n");
    let own: Vec<_> = dump.split("\n\n").map(str::trim).filter(|paragraph| paragraph.contains("\"part ")).collect();
    let own = own.join("\n\n");
    let without_stack_pointers = Regex::new(r"(?m) +\[0x\w+\]$").unwrap().replace_all(&own, "");
    let numbers = Regex::new(r"(?<before>0x|#|\[|cpu=|elapsed=|nid=(0x)?)[0-9a-f.]+").unwrap();
    numbers.replace_all(&without_stack_pointers, "${before}N").into_owned()
}

#[test]
fn a_dump_is_laid_out_as_hotspots() {
    let folder = Folder::new();
    folder.write("Tangle.java", include_str!("programs/Tangle.java")).jdk_tool("javac Tangle.java");
    let java = std::env::var_os("JAVA_HOME").map_or("java".into(), |home| Path::new(&home).join("bin/java"));
    let expected = dump_by(&java, &folder);
    assert!(expected.contains("which is held by \"part SECOND\""), "{expected}");
    let actual = dump_by(Path::new(env!("CARGO_BIN_EXE_crease")), &folder);
    assert!(actual == expected, "{}", similar::TextDiff::from_lines(&expected, &actual).unified_diff());
}
