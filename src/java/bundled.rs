//! The Java sources that are embedded in the binary.

use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::Result;
use include_dir::{Dir, include_dir};

use super::access::Access;
use super::class_path::ClassPath;
use super::javac::{self, Source};
use super::jdk::Jdk;

static API: Dir = include_dir!("$CARGO_MANIFEST_DIR/bench-programs/api");
static TOOLS: Dir = include_dir!("$CARGO_MANIFEST_DIR/bench-programs/tools");
/// The part of the API that needs no other.
const UTILITIES: [&str; 2] = ["org/openjdk/jmh/util", "crease/Unsupported.java"];

/// The first is the default.
pub static SUITES: [Suite; 3] = [
    Suite { name: "workloads", sources: include_dir!("$CARGO_MANIFEST_DIR/bench-programs/workloads") },
    Suite { name: "loops", sources: include_dir!("$CARGO_MANIFEST_DIR/bench-programs/loops") },
    Suite { name: "general", sources: include_dir!("$CARGO_MANIFEST_DIR/bench-programs/general") },
];

/// Workloads that are compiled together, and that one name selects.
pub struct Suite {
    name: &'static str,
    sources: Dir<'static>,
}

impl Suite {
    /// Each workload is one top-level class, and goes by its simple name.
    pub fn workloads(&'static self) -> impl Iterator<Item = &'static str> {
        self.sources.files().filter_map(|file| file.path().file_stem()?.to_str())
    }

    /// The folder of all its classes.
    pub fn compile(&self, jdk: &Jdk) -> Result<PathBuf> {
        javac::compile(jdk, &sources_in(&self.sources), &Api::compile(jdk)?.around(&[]), &Access::default())
    }
}

/// The names of the suites and of their workloads.
pub fn names() -> impl Iterator<Item = &'static str> {
    SUITES.iter().flat_map(|suite| suite.workloads().chain([suite.name]))
}

/// The workloads that the name of a suite or of a workload stands for.
pub fn select(name: &OsStr) -> Vec<&'static str> {
    let chosen = |suite: &'static Suite| suite.workloads().filter(|&workload| name == suite.name || name == workload);
    SUITES.iter().flat_map(chosen).collect()
}

/// The sources of the API and of every workload.
pub fn sources() -> Vec<Source> {
    SUITES.iter().map(|suite| &suite.sources).chain([&API]).flat_map(sources_in).collect()
}

/// The folders of the benchmark API's classes.
pub struct Api {
    /// What the drivers rely on, which must hide JMH's own.
    pub harness: PathBuf,
    /// A part of JMH's `util` package, which must not hide the whole if that is there.
    utilities: PathBuf,
}

impl Api {
    pub fn compile(jdk: &Jdk) -> Result<Api> {
        let is_utility = |source: &Source| UTILITIES.iter().any(|path| source.path.starts_with(path));
        let (utilities, harness): (Vec<Source>, Vec<Source>) = sources_in(&API).into_iter().partition(is_utility);
        let utilities = javac::compile(jdk, &utilities, &ClassPath::default(), &Access::default())?;
        let harness = javac::compile(jdk, &harness, &ClassPath::from_iter([utilities.clone()]), &Access::default())?;
        Ok(Api { harness, utilities })
    }

    /// A class path of the API and these entries.
    pub fn around(&self, entries: &[PathBuf]) -> ClassPath {
        [&self.harness].into_iter().chain(entries).chain([&self.utilities]).cloned().collect()
    }
}

/// The folder of the class `PartialCompiler`.
pub fn partial_compiler(jdk: &Jdk) -> Result<PathBuf> {
    javac::compile(jdk, &sources_in(&TOOLS), &ClassPath::default(), &Access::default())
}

fn sources_in(dir: &Dir) -> Vec<Source> {
    let own = dir.files().map(|file| Source { path: file.path().to_owned(), text: file.contents().to_owned() });
    own.chain(dir.dirs().flat_map(sources_in)).collect()
}
