//! Running the binary in a folder of the test's own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A jar from one of Debian's packages.
pub fn debian_jar(name: &str) -> String {
    let path = format!("/usr/share/java/{name}.jar");
    assert!(Path::new(&path).exists(), "{path} is missing: .ci/run installs it");
    path
}

pub fn jdk_program(name: &str) -> PathBuf {
    std::env::var_os("JAVA_HOME").map_or(name.into(), |home| Path::new(&home).join("bin").join(name))
}

/// A working folder with spaces and accents in its path.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(TempDir::with_prefix("dossier d'été ").unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Folder {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    /// Arguments are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_crease"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).env_remove("CLASSPATH");
        command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache é"));
        command
    }

    pub fn crease(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// Runs a program of the JDK's, which must succeed.
    pub fn jdk_tool(&self, line: &str) -> Outcome {
        self.run_tool(line).exits(0)
    }

    /// Runs `java`, set up for a short life.
    pub fn hotspot(&self, arguments: &str) -> Outcome {
        self.run_tool(&format!("java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC {arguments}"))
    }

    fn run_tool(&self, line: &str) -> Outcome {
        let (tool, arguments) = line.split_once(' ').unwrap();
        let tool = jdk_program(tool);
        Outcome::of(Command::new(tool).args(arguments.split(' ')).current_dir(self.0.path()).env("LC_ALL", "C.UTF-8"))
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Outcome {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Outcome {
        assert_eq!(self.status, Some(status), "\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Outcome {
        assert!(self.stdout.contains(text), "no `{text}` on standard output:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Outcome {
        assert!(self.stderr.contains(text), "no `{text}` on standard error:\n{}", self.stderr);
        self
    }

    /// Fails with this status and a short message, and prints no result.
    #[track_caller]
    pub fn refuses(self, status: i32, message: &str) -> Outcome {
        assert!(self.stdout.is_empty() && self.stderr.lines().count() <= 8, "{self:#?}");
        self.exits(status).says(message)
    }
}
