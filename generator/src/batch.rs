//! Compiles many programs at once, and runs them in one process.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use tempfile::TempDir;

use crate::engine::{self, Engine};
use crate::program::Program;

const JAVA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/java");
/// A program that takes longer is taken to hang.
const PATIENCE: Duration = Duration::from_secs(60);
const ERROR_LINES_KEPT: usize = 12;

/// A program's checksum, or how the VM died in it.
pub type Outcome = Result<String, String>;

/// One javac for the whole run, since a cold one costs more than all the engines.
pub struct Javac {
    server: Mutex<Server>,
    /// The classes that the programs share.
    support: TempDir,
}

/// The process that runs `CompileServer.java`.
struct Server {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Javac {
    pub fn start() -> Result<Javac> {
        let mut command = Command::new(engine::java());
        command.args(["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]).arg(Path::new(JAVA).join("CompileServer.java"));
        command.env("LC_ALL", "C.UTF-8").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().context("cannot run `java`: set JAVA_HOME, or use scripts/with-jdk")?;
        let replies = BufReader::new(child.stdout.take().expect("it is piped"));
        let javac = Javac { server: Mutex::new(Server { child, replies }), support: TempDir::new()? };
        javac.run(&Path::new(JAVA).join("Driver.java"), Path::new(JAVA), javac.support.path())?;
        Ok(javac)
    }

    fn run(&self, source: &Path, class_path: &Path, output: &Path) -> Result<()> {
        let Server { child, replies } = &mut *self.server.lock().map_err(|_| anyhow!("another thread panicked"))?;
        let [source, class_path, output] = [source, class_path, output].map(Path::display);
        let requests = child.stdin.as_mut().expect("it is piped");
        writeln!(requests, "-proc:none\t-Xlint:none\t-nowarn\t-cp\t{class_path}\t-d\t{output}\t{source}")?;
        let mut status = String::new();
        replies.read_line(&mut status)?;
        ensure!(status.trim() == "0", "javac refused {source}");
        Ok(())
    }

    pub fn compile(&self, programs: &[Program]) -> Result<Batch> {
        let folder = TempDir::new()?;
        let source = folder.path().join("Programs.java");
        fs::write(&source, source_of(programs))?;
        self.run(&source, self.support.path(), folder.path())?;
        Ok(Batch { folder, support: self.support.path().to_owned(), count: programs.len() })
    }

    /// Leaves the source and all the classes in `folder`, where `Driver` can be run by hand.
    pub fn save(&self, programs: &[Program], folder: &Path) -> Result<()> {
        fs::create_dir_all(folder)?;
        let source = folder.join("Programs.java");
        fs::write(&source, source_of(programs))?;
        self.run(&Path::new(JAVA).join("Driver.java"), Path::new(JAVA), folder)?;
        self.run(&source, folder, folder)
    }
}

pub fn class_name(index: usize) -> String {
    format!("P{index}")
}

pub fn source_of(programs: &[Program]) -> String {
    let classes = programs.iter().enumerate().map(|(index, program)| program.source(&class_name(index)));
    ["import java.nio.*;\nimport java.util.Arrays;\n".to_owned()]
        .into_iter()
        .chain(classes)
        .collect::<Vec<_>>()
        .join("\n")
}

pub struct Batch {
    folder: TempDir,
    support: PathBuf,
    count: usize,
}

impl Batch {
    /// The checksums that HotSpot gives.
    pub fn expected(&self) -> Result<Vec<Outcome>> {
        let outcomes = self.run(&Engine::hotspot())?;
        match outcomes.last() {
            Some(Err(error)) => Err(anyhow!("a generated program fails on HotSpot: {error}")),
            _ => Ok(outcomes),
        }
    }

    /// The outcomes in order, up to the first program that kills the VM.
    pub fn run(&self, engine: &Engine) -> Result<Vec<Outcome>> {
        let errors = self.folder.path().join("errors");
        let mut command = engine.command();
        command.arg("-cp").arg(std::env::join_paths([self.folder.path(), &self.support])?);
        command.arg("Driver").args((0..self.count).map(class_name)).env("LC_ALL", "C.UTF-8");
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(File::create(&errors)?).spawn()?;

        let (sender, lines) = mpsc::channel();
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut outcomes = Vec::new();
        let hangs = loop {
            match lines.recv_timeout(PATIENCE) {
                Ok(line) => outcomes.push(Ok(line)),
                Err(reason) => break reason == RecvTimeoutError::Timeout,
            }
        };
        if hangs {
            child.kill()?;
        }
        let status = child.wait()?;
        if !status.success() || outcomes.len() != self.count {
            let errors = String::from_utf8_lossy(&fs::read(errors)?).into_owned();
            let cause = if hangs { format!("no result in {PATIENCE:?}") } else { status.to_string() };
            let lines: Vec<_> = [cause.as_str()].into_iter().chain(errors.lines().take(ERROR_LINES_KEPT)).collect();
            outcomes.truncate(self.count - 1);
            outcomes.push(Err(lines.join("\n    ")));
        }
        Ok(outcomes)
    }

    /// The first program whose outcome is not the one expected.
    pub fn first_failure(&self, engine: &Engine, expected: &[Outcome]) -> Result<Option<(usize, Outcome)>> {
        Ok(self.run(engine)?.into_iter().enumerate().find(|(index, outcome)| *outcome != expected[*index]))
    }
}
