//! Virtual threads on JDK 25: in great numbers, under the profiler and under C. The corpus has the rest.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::jdks::folder_with;
use crate::support::{Folder, Outcome};

/// A folder with the JDK, and with these files of `programs/virtual`. The first is compiled.
fn folder_of(files: &[&str]) -> Folder {
    let folder = folder_with("jdk", "25");
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/programs/virtual");
    for name in files {
        folder.write(name, fs::read(sources.join(name)).unwrap());
    }
    let mut javac = Command::new(folder.path("jdk/bin/javac"));
    Outcome::of(javac.arg(files[0]).current_dir(folder.path(".")).env("LC_ALL", "C.UTF-8")).exits(0);
    folder
}

#[test]
fn more_park_at_once_than_the_system_could_have_threads() {
    folder_of(&["Crowd.java"]).crease("--jdk jdk -Xmx256m Crowd 100000").exits(0).prints("all 100000 have parked");
}

#[test]
fn a_profile_shows_their_frames_above_the_carriers() {
    let folder = folder_of(&["Busy.java"]);
    folder.crease("profile --folded stacks.txt --jdk jdk Busy").exits(0);
    let stacks = fs::read_to_string(folder.path("stacks.txt")).unwrap();
    let is_whole =
        |stack: &str| stack.contains("VirtualThread.runContinuation") && stack.contains("Busy.work;Busy.spin");
    assert!(stacks.lines().any(is_whole), "{stacks}");
}

#[test]
fn c_code_knows_them_and_pins_them() {
    let folder = folder_of(&["Callback.java", "callback.c"]);
    let arguments = "-shared -fPIC -pthread -Ijdk/include -Ijdk/include/linux callback.c -o libcallback.so";
    Outcome::of(Command::new("cc").args(arguments.split(' ')).current_dir(folder.path("."))).exits(0);
    let run = folder.crease("--jdk jdk --enable-native-access=ALL-UNNAMED -Djava.library.path=. Callback");
    run.exits(0).prints("same carrier 1\nvirtual true\nmain false\n");
}
