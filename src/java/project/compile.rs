//! Compiling one module's benchmarks, with the sources that they need from the whole project.
//!
//! A class may be loaded by name, so whatever could be is compiled: the main sources of the module and of those that it
//! depends on, and the source sets that hold its benchmarks, apart from their tests. Any other file is compiled only if
//! one of those uses it. A file that does not compile is left out, with the files that use it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::layout::{File, MAIN, Module};
use super::{Project, explain};
use crate::java::access::Access;
use crate::java::bundled::Api;
use crate::java::class_path::classes_under;
use crate::java::partial::{self, Compiled, Job};
use crate::java::targets::{Context, Targets, Uncompiled};

/// A source file that the module can see.
struct Visible<'a> {
    module: &'a Module,
    file: &'a File,
    is_wanted: bool,
}

/// `chosen` are the files of the module that the targets name, and `benchmarks` those of them that have benchmarks.
pub fn module(
    project: &Project,
    index: usize,
    chosen: &[&File],
    benchmarks: &[&File],
    context: Context,
) -> Result<Targets> {
    let api = Api::compile(context.jdk)?;
    let needed = project.dependencies.closure(index);
    let visible = visible_files(project, &needed, benchmarks, &api.harness);
    let needed: Vec<&Module> = needed.iter().map(|&module| &project.modules[module]).collect();
    let access = access(&needed, &visible, context);
    let libraries = api.around(context.libraries.entries());
    let wanted = visible.iter().filter(|(_, source)| source.is_wanted).map(|(path, _)| path.clone());
    let compiled = partial::compile(&Job {
        jdk: context.jdk,
        sources: visible.iter().map(|(path, source)| (path.clone(), &source.file.source)).collect(),
        wanted: wanted.collect(),
        resources: services(&needed),
        class_path: &libraries,
        access: &access,
    })?;

    let mut class_path = vec![compiled.folder.clone()];
    class_path.extend(resources(&needed, benchmarks, &visible, &compiled));
    class_path.extend_from_slice(context.libraries.entries());
    let paths: BTreeSet<PathBuf> = chosen.iter().map(|file| file.path_in_package()).collect();
    let mut classes = classes_under(&compiled.folder)?;
    classes.retain(|class| class.source_path().is_some_and(|path| paths.contains(&path)));

    let mut targets = Targets::of(classes, api.around(&class_path), access, context.jdk);
    for file in benchmarks.iter().filter(|file| compiled.is_broken(&file.path_in_package())) {
        let reason = explain::failure(&compiled.errors_behind(&file.path_in_package()), &project.root);
        targets.uncompiled.push(Uncompiled { benchmarks: benchmark_names(file), reason });
    }
    targets.caveat = caveat(project, benchmarks, &visible, &compiled);
    Ok(targets)
}

/// By the path of its package. Of several files for one class, the nearest to the benchmarks counts.
fn visible_files<'a>(
    project: &'a Project,
    needed: &[usize],
    benchmarks: &[&File],
    api: &Path,
) -> BTreeMap<PathBuf, Visible<'a>> {
    let own_sets: BTreeSet<&str> = benchmarks.iter().map(|file| file.set.as_str()).collect();
    let own_files: BTreeSet<&Path> = benchmarks.iter().map(|file| file.source.path.as_path()).collect();
    let mut candidates = Vec::new();
    for (index, module) in project.modules.iter().enumerate() {
        let distance = needed.iter().position(|&other| other == index);
        for file in &module.files {
            let is_beside_benchmarks = distance == Some(0) && own_sets.contains(file.set.as_str());
            let is_needed_main = distance.is_some() && file.set == MAIN;
            let may_be_loaded = is_needed_main || (is_beside_benchmarks && !file.outline.uses_test_framework);
            let is_wanted = may_be_loaded || own_files.contains(file.source.path.as_path());
            let distance = distance.unwrap_or(usize::MAX);
            let rank = (!is_beside_benchmarks, !is_needed_main, distance, file.set != MAIN, Reverse(file.release));
            candidates.push((rank, Visible { module, file, is_wanted }));
        }
    }
    candidates.sort_by_key(|(rank, _)| *rank);

    let mut visible = BTreeMap::new();
    for (_, candidate) in candidates {
        let path = candidate.file.path_in_package();
        // The project may be JMH itself.
        if !api.join(&path).with_extension("class").exists() {
            visible.entry(path).or_insert(candidate);
        }
    }
    visible
}

/// The command line's, with the incubating modules that the project requires, and what its `@Fork`s add.
fn access(needed: &[&Module], visible: &BTreeMap<PathBuf, Visible>, context: Context) -> Access {
    let mut access = context.access.clone();
    let required = needed.iter().flat_map(|module| &module.declarations).flat_map(|info| &info.requires);
    for module in required.filter(|name| name.starts_with("jdk.incubator.") && context.jdk.has_module(name)) {
        access.add_module(module);
    }
    for source in visible.values().filter(|source| source.is_wanted) {
        access.admit(&source.file.outline.fork_strings, context.jdk);
    }
    access
}

/// On the class path, `provides` has no effect, so it becomes the files that `ServiceLoader` reads there.
fn services(needed: &[&Module]) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeMap::<PathBuf, String>::new();
    for (service, provider) in needed.iter().flat_map(|module| &module.declarations).flat_map(|info| &info.provides) {
        *files.entry(Path::new("META-INF/services").join(service)).or_default() += &format!("{provider}\n");
    }
    files
}

/// The resources of the benchmarks' source sets, of the modules that they need, and of any other set that gave a class.
fn resources(
    needed: &[&Module],
    benchmarks: &[&File],
    visible: &BTreeMap<PathBuf, Visible>,
    compiled: &Compiled,
) -> Vec<PathBuf> {
    let beside_benchmarks =
        benchmarks.iter().filter(|file| file.set != MAIN).map(|file| (needed[0], file.set.as_str()));
    let mains = needed.iter().map(|&module| (module, MAIN));
    let used = visible.iter().filter(|(path, _)| compiled.folder.join(path).with_extension("class").exists());
    let others = used.map(|(_, source)| (source.module, source.file.set.as_str()));
    let mut seen = BTreeSet::new();
    let sets = beside_benchmarks.chain(mains).chain(others).filter(|&(module, set)| seen.insert((&module.folder, set)));
    sets.filter_map(|(module, set)| module.resources(set)).collect()
}

/// A class that only inherits its benchmarks stands for them.
fn benchmark_names(file: &File) -> Vec<String> {
    let methods = file.outline.jmh_methods.iter().chain(&file.outline.art_methods);
    let names: Vec<String> = methods.map(|method| format!("{}.{method}", file.class_name())).collect();
    if names.is_empty() { vec![file.class_name()] } else { names }
}

/// Code that loads a class by name may do something else without it, so the user is told of broken main sources.
fn caveat(
    project: &Project,
    benchmarks: &[&File],
    visible: &BTreeMap<PathBuf, Visible>,
    compiled: &Compiled,
) -> Option<String> {
    let own_files: BTreeSet<PathBuf> = benchmarks.iter().map(|file| file.path_in_package()).collect();
    let mains = visible.iter().filter(|(_, source)| source.is_wanted && source.file.set == MAIN).map(|(path, _)| path);
    let broken: Vec<&PathBuf> = mains.filter(|path| compiled.is_broken(path) && !own_files.contains(*path)).collect();
    let first = broken.first()?;
    let reason = explain::failure(&compiled.errors_behind(first), &project.root);
    Some(match broken.len() {
        1 => format!("{} is left out: {reason}", first.display()),
        count => format!("{count} main sources are left out. The first is {}: {reason}", first.display()),
    })
}
