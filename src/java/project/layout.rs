//! Where a project's modules, sources and resources are, by the conventions of Maven and Gradle.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};

use crate::java::class_path::has_extension;
use crate::java::javac::Source;
use crate::java::source::module_info::ModuleInfo;
use crate::java::source::outline::Outline;

pub const POM: &str = "pom.xml";
pub const GRADLE_SCRIPTS: [&str; 2] = ["build.gradle", "build.gradle.kts"];
pub const GRADLE_SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];
/// Where builds and editors put their output, within a module.
const OUTPUT_FOLDERS: [&str; 5] = ["target", "build", "out", "bin", "node_modules"];
pub const MAIN: &str = "main";

pub struct Module {
    pub folder: PathBuf,
    pub files: Vec<File>,
    pub declarations: Vec<ModuleInfo>,
}

pub struct File {
    pub source: Source,
    pub outline: Outline,
    /// Its source set, such as `main`, `jmh` or `test`. Outside `src/SET/java`, it is the module's folder that has it.
    pub set: String,
    /// For a multi-release jar's variant of a class, as in `src/main/java11`, the release that it is for.
    pub release: Option<u32>,
}

/// Whether this is the folder of a project or of one of its modules.
pub fn is_project(folder: &Path) -> bool {
    let is_child_module = |entry: fs::DirEntry| is_module(&entry.path());
    is_module(folder) || fs::read_dir(folder).is_ok_and(|entries| entries.flatten().any(is_child_module))
}

/// The folder of the whole project that a path is part of. Modules may be grouped in folders that are none.
pub fn root_of(path: &Path) -> Option<PathBuf> {
    const MOST_GROUPING_FOLDERS: usize = 1;
    let mut root = is_project(path).then_some(path);
    let mut gap = 0;
    for folder in path.ancestors() {
        if is_module(folder) {
            root = Some(folder);
            gap = 0;
        } else if root.is_some() {
            gap += 1;
        }
        if gap > MOST_GROUPING_FOLDERS || folder.join(".git").exists() {
            break;
        }
    }
    root.map(Path::to_owned)
}

/// The root and the modules under it, in the order of their paths. `release` is the JDK's.
pub fn modules(root: &Path, release: u32) -> Result<Vec<Module>> {
    let mut modules = BTreeMap::from([(root.to_owned(), Module::at(root))]);
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    // What cannot be read, such as a link that leads nowhere, shows as a missing class if anything needs it.
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || may_hold_sources(entry, root)).flatten() {
        let path = entry.path();
        let Some(owner) = path.ancestors().find(|folder| modules.contains_key(*folder)) else { continue };
        if entry.file_type().is_dir() {
            // A project within `src` is a template, or a test's input.
            if is_module(path) && !path.starts_with(owner.join("src")) {
                modules.insert(path.to_owned(), Module::at(path));
            }
        } else if entry.file_type().is_file() && has_extension(path, &["java"]) {
            modules.get_mut(owner).expect("it was just found").add(path, release)?;
        }
    }
    Ok(modules.into_values().collect())
}

impl Module {
    fn at(folder: &Path) -> Module {
        Module { folder: folder.to_owned(), files: Vec::new(), declarations: Vec::new() }
    }

    pub fn resources(&self, set: &str) -> Option<PathBuf> {
        Some(self.folder.join("src").join(set).join("resources")).filter(|folder| folder.is_dir())
    }

    fn add(&mut self, path: &Path, jdk_release: u32) -> Result<()> {
        let within = path.strip_prefix(&self.folder)?.to_string_lossy();
        let (set, release) = match within.split('/').collect::<Vec<_>>()[..] {
            ["src", _, kind, _, ..] if kind.starts_with("resources") => return Ok(()),
            ["src", set, kind, _, ..] if kind.starts_with("java") => match release_in(set) {
                Some(release) => (MAIN, Some(release)),
                None => (set, release_in(kind)),
            },
            ["src", "test", _, ..] => ("test", None),
            ["src", ..] if !self.folder.join("src/main/java").is_dir() => (MAIN, None),
            [folder, _, ..] => (folder, None),
            _ => (MAIN, None),
        };
        if release.is_some_and(|release| release > jdk_release) {
            return Ok(());
        }
        let source = Source::read(path)?;
        if path.ends_with("module-info.java") {
            self.declarations.extend((set == MAIN).then(|| ModuleInfo::of(&source.text)));
        } else if is_named_for_a_class(path) {
            self.files.push(File { outline: Outline::of(&source.text), source, set: set.to_owned(), release });
        }
        Ok(())
    }
}

impl File {
    /// Where javac looks for it, which need not be where the project keeps it.
    pub fn path_in_package(&self) -> PathBuf {
        Path::new(&self.outline.package.replace('.', "/")).join(self.source.path.file_name().unwrap_or_default())
    }

    pub fn simple_name(&self) -> String {
        self.source.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn class_name(&self) -> String {
        format!("{}.{}", self.outline.package, self.simple_name()).trim_start_matches('.').to_owned()
    }
}

pub fn has_any(folder: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| folder.join(name).is_file())
}

fn is_module(folder: &Path) -> bool {
    let has_sources = || [MAIN, "jmh", "test"].iter().any(|set| folder.join("src").join(set).join("java").is_dir());
    has_any(folder, &[POM]) || has_any(folder, &GRADLE_SCRIPTS) || has_any(folder, &GRADLE_SETTINGS) || has_sources()
}

fn may_hold_sources(entry: &DirEntry, root: &Path) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_in_module = || entry.path().parent().is_some_and(|parent| parent == root || is_module(parent));
    let is_output = OUTPUT_FOLDERS.contains(&&*name) && is_in_module() && !is_module(entry.path());
    !name.starts_with('.') && !is_output
}

/// Not so `package-info.java`, or an editor's `Parser copy.java`.
fn is_named_for_a_class(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.chars().all(|letter| letter.is_alphanumeric() || letter == '_' || letter == '$')
}

/// 11 for `java11`.
fn release_in(folder: &str) -> Option<u32> {
    folder.strip_prefix("java")?.trim_start_matches('-').parse().ok()
}
