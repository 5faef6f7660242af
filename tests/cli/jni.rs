//! A user's own native library sees what it does on HotSpot.

use std::path::{Path, PathBuf};
use std::process::Command;

use similar::TextDiff;

use crate::support::{Folder, Outcome};

const MODES: [&str; 2] = ["-Xint", "-Xeager -Xstrict"];

/// A class of `programs/jni`, compiled, with the library of the same name in lower case.
struct Program {
    folder: Folder,
    class: &'static str,
    jdk: PathBuf,
}

impl Program {
    fn build(class: &'static str) -> Program {
        let (folder, library) = (Folder::new(), class.to_lowercase());
        let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/programs/jni");
        for name in [format!("{class}.java"), format!("{library}.c")] {
            folder.write(&name, std::fs::read(sources.join(&name)).unwrap());
        }
        folder.jdk_tool(&format!("javac -h . {class}.java"));
        let settings = folder.hotspot("-XshowSettings:properties -version").stderr;
        let jdk = PathBuf::from(settings.lines().find_map(|line| line.trim().strip_prefix("java.home = ")).unwrap());
        let mut cc = Command::new("cc");
        cc.args("-shared -fPIC -pthread -Wall -Wextra -Werror -Wno-unused-parameter -Wl,-z,now".split(' '));
        cc.arg("-I").arg(jdk.join("include")).arg("-I").arg(jdk.join("include/linux"));
        cc.args([format!("{library}.c"), "-o".into(), format!("lib{library}.so")]);
        Outcome::of(cc.current_dir(folder.path("."))).exits(0);
        Program { folder, class, jdk }
    }

    /// Runs it under `env`, which takes `settings` first.
    fn run(&self, settings: &[&str], vm: &Path, flags: &str, argument: &str) -> Outcome {
        let mut command = Command::new("env");
        command.args(settings).arg(vm).args(flags.split(' ')).args(["-Djava.library.path=.", self.class, argument]);
        Outcome::of(command.current_dir(self.folder.path(".")).env_remove("CLASSPATH"))
    }

    fn crease(&self, settings: &[&str], flags: &str, argument: &str) -> Outcome {
        self.run(settings, Path::new(env!("CARGO_BIN_EXE_crease")), flags, argument)
    }

    #[track_caller]
    fn matches_hotspot(&self, settings: &[&str], modes: &[&str], argument: &str) {
        let expected = self.run(settings, &self.jdk.join("bin/java"), "-Xint", argument).exits(0).stdout;
        assert!(!expected.is_empty());
        for mode in modes {
            let actual = self.crease(settings, mode, argument).exits(0).stdout;
            assert!(
                actual == expected,
                "{mode} {argument}\n{}",
                TextDiff::from_lines(&expected, &actual).unified_diff()
            );
        }
    }
}

#[test]
fn values_of_every_kind_pass_both_ways() {
    let program = Program::build("Natives");
    program.matches_hotspot(&[], &["-Xint", "-Xeager -Xstrict -Xgcstress=1000"], "");
    program.folder.crease("Natives").exits(1).says("no natives in java.library.path");
}

#[test]
fn functions_answer_as_hotspots_do_at_their_edges() {
    let program = Program::build("Edges");
    program.matches_hotspot(&[], &["-Xint", "-Xeager -Xstrict -Xgcstress=1000"], "functions");
    program.matches_hotspot(&[], &["-Xint"], "sizes");
    let outcome = program.crease(&[], "-Xint", "fatal");
    outcome.prints("FATAL ERROR in native method: no way on\n\tat Edges.giveUp(Native Method)\n\tat Edges.main(");
}

#[test]
fn threads_that_c_starts_run_java() {
    let program = Program::build("Host");
    for argument in ["stacks", "endings", "rounding", "monitors"] {
        program.matches_hotspot(&[], &MODES, argument);
    }
}

#[test]
fn a_library_that_flushes_subnormals_as_it_loads_leaves_java_alone() {
    // HotSpot does so only from JDK 22 on.
    Program::build("Host").crease(&["FAST_MATH=1"], "-Xint", "halve").exits(0).prints("1.1125369292536007E-308");
}

#[test]
fn null_checks_survive_what_others_do_to_signals() {
    let program = Program::build("Host");
    program.matches_hotspot(&["--block-signal", "--default-signal=TERM"], &MODES, "inherited");
    program.matches_hotspot(&[], &MODES, "masked");
    let preload = format!("LD_PRELOAD={}", program.jdk.join("lib/libjsig.so").display());
    program.matches_hotspot(&[&preload], &MODES, "chained");
    // HotSpot does not survive this one.
    program.crease(&[], "-Xeager", "blocking").exits(0).prints("caught, and SIGUSR1 is blocked: true");
}

#[test]
fn a_critical_section_holds_off_only_the_collector() {
    Program::build("Pinned").matches_hotspot(&[], &MODES, "");
}

#[test]
fn a_library_goes_with_its_loader() {
    Program::build("Plugin").matches_hotspot(&[], &MODES, "");
}

#[test]
fn exit_handlers_run_once_java_has_stopped() {
    let program = Program::build("Host");
    for argument in ["return", "exit", "halt"] {
        program.matches_hotspot(&[], &["-Xint"], argument);
    }
    // HotSpot waits for ever in this one.
    program.crease(&[], "-Xint", "cleanup").exits(0).prints("the worker has gone");
}
