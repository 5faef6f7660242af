//! Compiling Java sources with the JDK's javac, through a cache that is keyed by content.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fmt, fs};

use anyhow::{Context, Result};

use super::access::Access;
use super::cache;
use super::class_path::{ClassPath, files_under};
use super::jdk::{Jdk, jvm_command};

/// javac lives for a second or two, which is too short for C2 or a parallel collector to pay.
const JVM_FLAGS: [&str; 3] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xshare:auto"];
/// The empty source path keeps out sources that the cache's key does not cover.
const FLAGS: [&str; 6] = ["-proc:none", "-nowarn", "-Xmaxerrs", "10", "-sourcepath", ""];
/// These hold options for the user's program, or ones that the cache's key does not cover.
const UNSET_VARIABLES: [&str; 4] = ["JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "JDK_JAVAC_OPTIONS"];
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct Source {
    /// What error messages call it. Only the file name matters to javac.
    pub path: PathBuf,
    pub text: Vec<u8>,
}

/// javac's messages.
#[derive(Debug)]
pub struct CompilationFailed(String);

impl fmt::Display for CompilationFailed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "compilation failed\n{}", self.0.trim_end())?;
        if self.0.contains(" does not exist\n") {
            write!(f, "\nGive the jar or folder of a missing package with -cp.")?;
        }
        Ok(())
    }
}

impl std::error::Error for CompilationFailed {}

/// What one run of javac is given.
struct Job<'a> {
    jdk: &'a Jdk,
    sources: &'a [Source],
    class_path: &'a ClassPath,
    debug_flag: &'static str,
    access: &'a Access,
}

impl Source {
    pub fn read(path: &Path) -> Result<Source> {
        let text = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Source::new(path, &text))
    }

    pub fn new(path: &Path, text: &[u8]) -> Source {
        Source { path: path.to_owned(), text: text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).to_owned() }
    }

    fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// Returns the folder of the sources' classes.
pub fn compile(jdk: &Jdk, sources: &[Source], class_path: &ClassPath, access: &Access) -> Result<PathBuf> {
    cached(&Job { jdk, sources, class_path, debug_flag: "-g", access })
}

/// As [`compile`], but like `java` it keeps no names of locals, which would show in a `NullPointerException`'s message.
pub fn compile_program(jdk: &Jdk, source: &Source, class_path: &ClassPath) -> Result<PathBuf> {
    cached(&Job {
        jdk,
        sources: std::slice::from_ref(source),
        class_path,
        debug_flag: "-g:source,lines",
        access: &Access::default(),
    })
}

/// A JVM in which to run the compiler's API.
pub fn jvm(jdk: &Jdk) -> Result<Command> {
    let mut java = command(&jdk.java()?);
    // A long chain of calls or of `+` takes a deep stack.
    java.args(JVM_FLAGS).arg("-Xss16m").stdin(Stdio::null());
    Ok(java)
}

fn command(program: &Path) -> Command {
    let mut command = jvm_command(program);
    for variable in UNSET_VARIABLES {
        command.env_remove(variable);
    }
    command
}

fn cached(job: &Job) -> Result<PathBuf> {
    cache::entry(&key(job)?, |scratch, classes| run(job, scratch, classes))
}

fn run(job: &Job, scratch: &Path, classes: &Path) -> Result<()> {
    let copies =
        copy_sources(job.sources, scratch).with_context(|| format!("cannot write to {}", scratch.display()))?;

    let mut javac = command(&job.jdk.javac()?);
    javac.current_dir(scratch).args(JVM_FLAGS.map(|flag| format!("-J{flag}")));
    javac.args(FLAGS).arg(job.debug_flag).args(job.access.javac_flags(job.jdk));
    javac.arg("-d").arg(classes.strip_prefix(scratch)?).arg("-cp").arg(job.class_path.absolute()?.joined()?);
    let output = javac.args(&copies).output().context("cannot start javac")?;
    if !output.status.success() {
        let mut messages = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        for (copy, source) in copies.iter().zip(job.sources) {
            messages = messages.replace(copy, &source.path.to_string_lossy());
        }
        return Err(CompilationFailed(messages).into());
    }
    Ok(())
}

/// javac gets copies, so that it compiles the very bytes that were hashed, and meets no byte order mark.
fn copy_sources(sources: &[Source], work: &Path) -> std::io::Result<Vec<String>> {
    let copy = |(index, source): (usize, &Source)| {
        let folder = format!("source-{index}");
        let copy = format!("{folder}/{}", source.file_name());
        fs::create_dir(work.join(folder))?;
        fs::write(work.join(&copy), &source.text)?;
        Ok(copy)
    };
    sources.iter().enumerate().map(copy).collect()
}

fn key(job: &Job) -> Result<String> {
    let mut key = Key::new(job.jdk, job.access);
    key.add(FLAGS.join(" ").as_bytes());
    key.add(job.debug_flag.as_bytes());
    for source in job.sources {
        key.add(source.file_name().as_bytes());
        key.add(&source.text);
    }
    key.finish(job.class_path)
}

/// A key of the cache: the hash of all that decides what javac writes.
pub struct Key(blake3::Hasher);

impl Key {
    pub fn new(jdk: &Jdk, access: &Access) -> Key {
        let mut key = Key(blake3::Hasher::new());
        key.add(jdk.release.as_bytes());
        key.add(access.javac_flags(jdk).join("\0").as_bytes());
        key
    }

    pub fn add(&mut self, bytes: &[u8]) {
        self.0.update(&bytes.len().to_le_bytes()).update(bytes);
    }

    /// Covers the class path's content too, since javac copies constants out of it.
    pub fn finish(mut self, class_path: &ClassPath) -> Result<String> {
        for entry in class_path.entries() {
            if let Some(seal) = cache::seal(entry) {
                self.add(&seal);
            } else if entry.exists() {
                let files = if entry.is_dir() { files_under(entry, &["class"])? } else { vec![entry.clone()] };
                for file in files {
                    self.add(&fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?);
                }
            }
        }
        Ok(self.0.finalize().to_hex()[..32].to_owned())
    }
}
