//! The Java sources that are embedded in the binary.

use std::path::PathBuf;

use anyhow::Result;
use include_dir::{Dir, include_dir};

use super::class_path::ClassPath;
use super::javac::{self, Source};
use super::jdk::Jdk;

static API: Dir = include_dir!("$CARGO_MANIFEST_DIR/bench-programs/api");
static WORKLOADS: Dir = include_dir!("$CARGO_MANIFEST_DIR/bench-programs/workloads");

/// Each workload is one top-level class, and goes by its simple name.
pub fn workload_names() -> impl Iterator<Item = &'static str> {
    WORKLOADS.files().filter_map(|file| file.path().file_stem()?.to_str())
}

/// The folder of the benchmark API's classes.
pub fn api(jdk: &Jdk) -> Result<PathBuf> {
    javac::compile(jdk, &sources_in(&API), &ClassPath::default())
}

/// The folder of all the workloads' classes.
pub fn workloads(jdk: &Jdk) -> Result<PathBuf> {
    javac::compile(jdk, &sources_in(&WORKLOADS), &ClassPath::from_iter([api(jdk)?]))
}

fn sources_in(dir: &Dir) -> Vec<Source> {
    let own = dir.files().map(|file| Source { path: file.path().to_owned(), text: file.contents().to_owned() });
    own.chain(dir.dirs().flat_map(sources_in)).collect()
}
