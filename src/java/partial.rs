//! Compiling sources of which some may be broken, and saying why each of those is.
//! `bench-programs/tools/PartialCompiler.java` is the other half.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::access::Access;
use super::class_path::ClassPath;
use super::javac::{self, Key, Source};
use super::jdk::Jdk;
use super::{bundled, cache};
use crate::process::Process;

const FLAGS: [&str; 10] = [
    "-proc:none",
    "-nowarn",
    "-g",
    "-Xprefer:source",
    "-Xmaxerrs",
    "1000000",
    // Go on past errors, to find them all.
    "-XDshould-stop.ifError=FLOW",
    "-XDcompilePolicy=simple",
    "-sourcepath",
    SOURCES,
];
const SOURCES: &str = "sources";
const LIST: &str = "list";
const REPORT: &str = "report";

pub struct Job<'a> {
    pub jdk: &'a Jdk,
    /// By the path that their package gives them, such as `java/util/Map.java`.
    pub sources: BTreeMap<PathBuf, &'a Source>,
    /// The sources to compile. The others are compiled only if these need them.
    pub wanted: BTreeSet<PathBuf>,
    /// Files to put beside the classes, by path.
    pub resources: BTreeMap<PathBuf, String>,
    pub class_path: &'a ClassPath,
    pub access: &'a Access,
}

/// The classes, and what went wrong. A source is given by its key in [`Job::sources`].
pub struct Compiled {
    pub folder: PathBuf,
    errors: BTreeMap<PathBuf, Vec<Error>>,
    /// The broken sources that each source uses.
    uses: BTreeMap<PathBuf, Vec<PathBuf>>,
}

pub struct Error {
    /// As the user knows it.
    pub file: PathBuf,
    pub line: String,
    pub message: String,
}

pub fn compile(job: &Job) -> Result<Compiled> {
    let tool = bundled::partial_compiler(job.jdk)?;
    let key = format!("{}{}", cache::EXPIRING, key(job, &tool)?);
    let folder = cache::entry(&key, |scratch, classes| run(job, &tool, scratch, classes))?;
    let report = fs::read_to_string(folder.join(REPORT)).context("cannot read javac's report")?;
    let mut compiled = Compiled { folder, errors: BTreeMap::new(), uses: BTreeMap::new() };
    let source = |copy: &str| Path::new(copy).strip_prefix(SOURCES).unwrap_or(copy.as_ref()).to_owned();
    for line in report.lines() {
        match line.split('\t').collect::<Vec<_>>()[..] {
            ["uses", user, used] => compiled.uses.entry(source(user)).or_default().push(source(used)),
            ["error", copy, line, message] => {
                let file = job.sources.get(&source(copy)).map_or(copy.into(), |original| original.path.clone());
                let error = Error { file, line: line.to_owned(), message: message.to_owned() };
                compiled.errors.entry(source(copy)).or_default().push(error);
            }
            _ => {}
        }
    }
    Ok(compiled)
}

impl Compiled {
    pub fn is_broken(&self, source: &Path) -> bool {
        self.errors.contains_key(source) || self.uses.contains_key(source)
    }

    /// What keeps a source from compiling: its own errors, and then those of the sources that it uses, nearest first.
    pub fn errors_behind(&self, source: &Path) -> Vec<&Error> {
        let mut errors = Vec::new();
        let mut seen = BTreeSet::from([source]);
        let mut pending = VecDeque::from([source]);
        while let Some(source) = pending.pop_front() {
            errors.extend(self.errors.get(source).into_iter().flatten());
            for used in self.uses.get(source).into_iter().flatten() {
                if seen.insert(used) {
                    pending.push_back(used);
                }
            }
        }
        errors
    }
}

fn run(job: &Job, tool: &Path, scratch: &Path, classes: &Path) -> Result<()> {
    write_files(job, scratch, classes).with_context(|| format!("cannot write to {}", scratch.display()))?;
    let mut java = javac::jvm(job.jdk)?;
    java.current_dir(scratch).arg("-cp").arg(tool).arg("PartialCompiler").arg(LIST).arg(classes.join(REPORT));
    java.args(FLAGS).args(job.access.javac_flags(job.jdk));
    java.arg("-d").arg(classes).arg("-cp").arg(job.class_path.absolute()?.joined()?);
    let mut process = Process::spawn(java)?;
    let status = process.end(Duration::MAX)?;
    ensure!(status.success(), "javac failed ({status})\n{}", process.into_output().trim_end());
    Ok(())
}

fn write_files(job: &Job, scratch: &Path, classes: &Path) -> std::io::Result<()> {
    let write = |path: PathBuf, content: &[u8]| {
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(path, content)
    };
    for (path, source) in &job.sources {
        write(scratch.join(SOURCES).join(path), &source.text)?;
    }
    for (path, text) in &job.resources {
        write(classes.join(path), text.as_bytes())?;
    }
    let list: String = job.wanted.iter().map(|path| format!("{SOURCES}/{}\n", path.display())).collect();
    fs::write(scratch.join(LIST), list)
}

fn key(job: &Job, tool: &Path) -> Result<String> {
    let mut key = Key::new(job.jdk, job.access);
    key.add(FLAGS.join(" ").as_bytes());
    for (path, source) in &job.sources {
        key.add(path.as_os_str().as_encoded_bytes());
        key.add(&[job.wanted.contains(path).into()]);
        key.add(&source.text);
    }
    for (path, text) in &job.resources {
        key.add(path.as_os_str().as_encoded_bytes());
        key.add(text.as_bytes());
    }
    key.finish(&job.class_path.preceded_by(tool.to_owned()))
}
