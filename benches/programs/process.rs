//! Running a JVM to its end, and what that cost.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

pub struct Jvms {
    jdk: PathBuf,
    /// Where programs run, and find their classes.
    pub folder: PathBuf,
}

pub struct Run {
    pub milliseconds: f64,
    pub peak_mebibytes: f64,
    pub stdout: String,
    stderr: String,
}

impl Jvms {
    /// Both use the JDK that `crease` would.
    pub fn find(folder: &Path) -> Result<Jvms> {
        let on_path = || Some(which::which("java").ok()?.canonicalize().ok()?.ancestors().nth(2)?.to_owned());
        let named = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        Ok(Jvms { jdk: named.or_else(on_path).context("no JDK found; set JAVA_HOME")?, folder: folder.to_owned() })
    }

    pub fn crease(&self, flags: &[&str], arguments: &[String]) -> Result<Run> {
        self.run(Path::new(env!("CARGO_BIN_EXE_crease")), flags, arguments)
    }

    pub fn hotspot(&self, flags: &[&str], arguments: &[String]) -> Result<Run> {
        self.run(&self.jdk.join("bin/java"), flags, arguments)
    }

    pub fn javac(&self, sources: &[String]) -> Result<()> {
        self.run(&self.jdk.join("bin/javac"), &["-d", "."], sources).map(drop)
    }

    fn run(&self, program: &Path, flags: &[&str], arguments: &[String]) -> Result<Run> {
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| self.folder.join(name));
        let mut command = Command::new(program);
        command.args(flags).args(arguments).current_dir(&self.folder);
        command.env("JAVA_HOME", &self.jdk).env("LC_ALL", "C.UTF-8").env_remove("CLASSPATH");
        command.stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
        let start = Instant::now();
        let ended = command.spawn().and_then(|child| child.wait4()).with_context(|| program.display().to_string())?;
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        let stdout = fs::read_to_string(stdout)?;
        let stderr = fs::read_to_string(stderr)?;
        ensure!(ended.status.success(), "{} failed with {}:\n{stderr}", program.display(), ended.status);
        Ok(Run { milliseconds, peak_mebibytes: ended.rusage.maxrss as f64 / f64::from(1 << 20), stdout, stderr })
    }
}

impl Run {
    /// A count that `--stats` has printed.
    pub fn count(&self, label: &str) -> Result<f64> {
        let count = self.stderr.lines().find_map(|line| line.strip_prefix(label)?.trim().parse().ok());
        count.with_context(|| format!("--stats printed no `{label}`"))
    }
}
