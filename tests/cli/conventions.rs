//! The conventions of the `java` launcher, and signals.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::support::{Folder, Outcome};

const MAIN: &str = "package app; public class Main {
    public static void main(String[] args) { System.out.println(lib.Lib.text() + String.join(\"|\", args)); }
}";
const LIBRARY: &str = "package lib; public class Lib { public static String text() { return \"lib:\"; } }";

/// The classes `app.Main` and `lib.Lib`, under `classes`.
fn application() -> Folder {
    let folder = Folder::new();
    folder.write("Main.java", MAIN).write("Lib.java", LIBRARY).jdk_tool("javac -d classes Main.java Lib.java");
    folder
}

#[test]
fn classes_are_found_in_jars_by_wildcard_and_through_the_environment() {
    let folder = application();
    folder.write("manifest", "Main-Class: app.Main\nClass-Path: lib.jar\n").write("jars/notes.txt", "");
    folder.jdk_tool("jar cfm jars/app.jar manifest -C classes app");
    folder.jdk_tool("jar cf jars/lib.jar -C classes lib");
    folder.crease("-jar jars/app.jar a @b").exits(0).prints("lib:a|@b\n");
    folder.crease("-showversion -cp jars/* app/Main").exits(0).prints("lib:\n").says("crease version");
    Outcome::of(folder.command("app.Main c").env("CLASSPATH", "classes")).exits(0).prints("lib:c\n");
    Outcome::of(folder.command("app.Main").env("JDK_JAVA_OPTIONS", "-cp 'classes' -verbose:class"))
        .exits(0)
        .prints("[class] lib.Lib by loader 'app'\n")
        .says("Picked up JDK_JAVA_OPTIONS");
}

#[test]
fn a_missing_or_damaged_class_gets_a_short_message() {
    let folder = application();
    folder.crease("-cp classes app.Mian").refuses(1, "Could not find or load main class app.Mian");
    folder.crease("-cp classes lib.Lib").refuses(1, "Main method not found in class lib.Lib");
    folder.crease("-jar gone.jar").refuses(1, "gone.jar");
    folder.crease("-jar Main.java").refuses(1, "Main.java");
    fs::remove_file(folder.path("classes/lib/Lib.class")).unwrap();
    folder.crease("-cp classes app.Main").refuses(1, "NoClassDefFoundError: lib/Lib");
    folder.write("classes/app/Main.class", &fs::read(folder.path("classes/app/Main.class")).unwrap()[..100]);
    folder.crease("-cp classes app.Main").refuses(1, "ClassFormatError: class app/Main").says("Truncated class file");
}

#[test]
fn modules_are_resolved_and_enforced() {
    let folder = Folder::new();
    folder.write("src/app/module-info.java", "module app { requires lib; }").write("src/app/app/Main.java", MAIN);
    folder.write("src/lib/module-info.java", "module lib {}").write("src/lib/lib/Lib.java", LIBRARY);
    folder.jdk_tool("javac -d mods --module-source-path src -m app,lib --add-exports lib/lib=app");
    folder.crease("-p mods --add-exports lib/lib=app -m app/app.Main x").exits(0).prints("lib:x\n");
    folder.crease("-p mods -m app/app.Main").refuses(1, "because module lib does not export lib to module app");
    folder.crease("-m app/app.Main").exits(1).says("Module app not found");
    folder.write("Lib.java", LIBRARY.replace("lib:", "patched")).jdk_tool("javac -d patch Lib.java");
    folder
        .crease("-p mods --add-opens lib/lib=app --patch-module lib=patch -m app/app.Main")
        .exits(0)
        .prints("patched");
    folder.crease("--patch-module java.base=patch Main").exits(1).says("does not support patching java.base");
}

#[test]
fn a_source_file_may_have_any_name_and_use_preview_features() {
    let folder = Folder::new();
    let source = |body| format!("public class Script {{ public static void main(String[] args) {{ {body} }} }}");
    folder.write("other.java", source("System.exit(args.length);")).crease("other.java a b c").exits(3);
    let preview = source("switch ((Object) args) { case String[] all -> System.exit(all.length); default -> {} }");
    folder.write("script", format!("#!/usr/bin/crease\n{preview}"));
    folder.crease("--source 17 --enable-preview script a b").exits(2);
    folder.write("Script.java", preview).jdk_tool("javac --release 17 --enable-preview Script.java");
    folder.crease("Script").refuses(1, "need --enable-preview");
}

#[test]
fn agents_are_refused_by_name() {
    Folder::new().crease("-javaagent:a.jar Main").refuses(2, "does not support Java agents");
    Folder::new().crease("-agentlib:jdwp Main").refuses(2, "does not support JVMTI agents");
}

#[test]
fn sigquit_lists_the_threads_and_sigint_runs_the_hooks() {
    let folder = Folder::new();
    folder.write("Sleeper.java", include_str!("programs/Sleeper.java")).jdk_tool("javac Sleeper.java");
    // A shell ignores SIGINT in what it runs in the background, and these tests may be run so.
    let mut command = Command::new("env");
    command.args(["--default-signal=INT", env!("CARGO_BIN_EXE_crease"), "Sleeper"]).current_dir(folder.path("."));
    let mut child = command.env_remove("CLASSPATH").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let send =
        |signal| Outcome::of(Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", child.id()))).exits(0);
    assert_eq!(lines.next().unwrap(), "ready");
    send("QUIT");
    let dump: Vec<_> = lines.by_ref().take_while(|line| !line.contains("\"Signal Dispatcher\"")).collect();
    send("INT");
    let dump = dump.join("\n");
    for expected in ["\"main\" #1", "\tat Sleeper.main(Sleeper.java:", "BLOCKED", "- waiting to lock <", "- locked <"] {
        assert!(dump.contains(expected), "no `{expected}` in\n{dump}");
    }
    assert_eq!(lines.last().unwrap(), "hook");
    assert_eq!(child.wait().unwrap().code(), Some(130));
}
