//! Benchmarks in a Maven or Gradle project. Each module that has some gets a class path of its own, since two modules
//! may have different classes of one name.

pub mod build;
mod compile;
mod dependencies;
pub mod explain;
pub mod layout;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use self::dependencies::Dependencies;
use self::layout::{File, Module};
use super::targets::{Context, Targets};

pub struct Project {
    root: PathBuf,
    modules: Vec<Module>,
    dependencies: Dependencies,
}

/// Compiles the modules that have benchmarks in these `paths`, which are canonical and within the project.
pub fn compile(root: &Path, paths: &[PathBuf], context: Context) -> Result<Vec<Targets>> {
    let modules = layout::modules(root, context.jdk.feature_release().parse()?)?;
    let project = Project { root: root.to_owned(), dependencies: Dependencies::of(&modules), modules };
    let with_benchmarks = project.files_with_benchmarks();
    let mut all = Vec::new();
    for (index, module) in project.modules.iter().enumerate() {
        let is_chosen = |file: &&File| paths.iter().any(|path| file.source.path.starts_with(path));
        let chosen: Vec<&File> = module.files.iter().filter(is_chosen).collect();
        let mut benchmarks = chosen.clone();
        benchmarks.retain(|file| with_benchmarks.contains(file.source.path.as_path()));
        if !benchmarks.is_empty() {
            let mut targets = compile::module(&project, index, &chosen, &benchmarks, context)?;
            targets.module = Some(module_name(root, &module.folder));
            all.push(targets);
        }
    }
    Ok(all)
}

/// A library may have a `timeXxx(int)` of its own, so beside JMH's benchmarks only a class named for them has ART's.
pub fn may_have_art_style(class: &str, project_uses_jmh: bool) -> bool {
    !project_uses_jmh || class.to_lowercase().contains("bench")
}

/// Its path from the root.
fn module_name(root: &Path, folder: &Path) -> String {
    match folder.strip_prefix(root) {
        Ok(within) if folder != root => within.display().to_string(),
        _ => ".".to_owned(),
    }
}

impl Project {
    /// Those that declare benchmarks, and those that may inherit some.
    fn files_with_benchmarks(&self) -> BTreeSet<&Path> {
        let mut rest: Vec<&File> = self.modules.iter().flat_map(|module| &module.files).collect();
        let uses_jmh = rest.iter().any(|file| !file.outline.jmh_methods.is_empty());
        let declares = |file: &mut &File| {
            let has_art = !file.outline.art_methods.is_empty() && may_have_art_style(&file.class_name(), uses_jmh);
            has_art || !file.outline.jmh_methods.is_empty()
        };
        let mut found = BTreeSet::new();
        let mut newest: Vec<&File> = rest.extract_if(.., declares).collect();
        while !newest.is_empty() {
            found.extend(newest.iter().map(|file| file.source.path.as_path()));
            let names: BTreeSet<String> = newest.iter().map(|file| file.simple_name()).collect();
            let inherits = |file: &mut &File| file.outline.superclasses.iter().any(|name| names.contains(name));
            newest = rest.extract_if(.., inherits).collect();
        }
        found
    }
}
