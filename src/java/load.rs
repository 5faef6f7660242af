//! From the command line's targets to their classes: as part of a project where they are one, and else by themselves.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::class_path::{files_under, has_extension};
use super::javac::CompilationFailed;
use super::project::{self, build, layout};
use super::targets::{Context, Targets};
use crate::usage;

/// What to do with sources that lie within a project. A project's own folder is always taken as a project.
#[derive(Clone, Copy)]
pub enum Way<'a> {
    /// Compile them by themselves, so that `-cp` says what they use. If that fails, compile them with the project.
    AloneFirst,
    WithProject,
    /// Have the project's build tool compile it, with these arguments.
    Build(&'a [String]),
}

/// One for each module that has benchmarks, and one for all targets outside projects.
pub fn modules(targets: &[PathBuf], way: Way, context: Context) -> Result<Vec<Targets>> {
    let mut loose = Vec::new();
    let mut projects = BTreeMap::<PathBuf, Vec<PathBuf>>::new();
    for target in targets {
        let stands_alone = matches!(way, Way::AloneFirst) && !layout::is_project(target);
        match place_in_project(target).filter(|_| !stands_alone) {
            Some((root, path)) => projects.entry(root).or_default().push(path),
            None => loose.push(target.clone()),
        }
    }
    if matches!(way, Way::Build(_)) && projects.is_empty() {
        return Err(usage::wrong_call("--build needs the folder of a Maven or Gradle project, such as `.`"));
    }

    let mut all = Vec::new();
    for (root, paths) in &projects {
        all.extend(match way {
            Way::Build(arguments) => build::run(root, paths, arguments, context)?,
            _ => project::compile(root, paths, context)?,
        });
    }
    if !loose.is_empty() || targets.is_empty() {
        match Targets::load(&loose, context) {
            Ok(loaded) => all.push(loaded),
            Err(error) => all.extend(with_project(&loose, error, context)?),
        }
    }
    Ok(all)
}

/// For the commands that look at one program.
pub fn one_module(targets: &[PathBuf], context: Context) -> Result<Targets> {
    let mut modules = match Targets::load(targets, context) {
        Ok(loaded) => return Ok(loaded),
        Err(error) => with_project(targets, error, context)?,
    };
    if modules.len() > 1 {
        let names: Vec<&str> = modules.iter().filter_map(|targets| targets.module.as_deref()).collect();
        bail!("several modules have benchmarks; name the folder of one: {}", names.join(", "));
    }
    let module = modules.remove(0);
    if let (None, Some(uncompiled)) = (module.classes().next(), module.uncompiled.first()) {
        bail!("compilation failed: {}", uncompiled.reason);
    }
    Ok(module)
}

/// Some modules, or else the error that the targets gave by themselves.
fn with_project(targets: &[PathBuf], error: anyhow::Error, context: Context) -> Result<Vec<Targets>> {
    if !error.is::<CompilationFailed>()
        || targets.is_empty()
        || !targets.iter().all(|it| place_in_project(it).is_some())
    {
        return Err(error);
    }
    let modules = modules(targets, Way::WithProject, context)?;
    if modules.is_empty() { Err(error) } else { Ok(modules) }
}

/// The project's root and the target's canonical path, if the target is a project or some of its sources.
fn place_in_project(target: &Path) -> Option<(PathBuf, PathBuf)> {
    let path = target.canonicalize().ok()?;
    let root = layout::root_of(&path)?;
    let has_sources = || path.is_dir() && files_under(&path, &["java"]).is_ok_and(|files| !files.is_empty());
    (has_extension(&path, &["java"]) || layout::is_project(&path) || has_sources()).then_some((root, path))
}
