//! The classes that a command's targets stand for.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::access::Access;
use super::bundled::{self, Api};
use super::class::Class;
use super::class_path::{ClassPath, Index, Jar, classes_under, files_under, has_extension, read_class};
use super::javac::{self, Source};
use super::jdk::Jdk;
use super::source::outline::Outline;
use crate::usage;

pub struct Targets {
    /// By internal name.
    classes: BTreeMap<&'static str, &'static Class>,
    /// The benchmark API, the targets, then the libraries.
    pub class_path: ClassPath,
    index: OnceCell<Index>,
    pub access: Access,
    pub jdk: Jdk,
    /// The folder of their module, from the project's root. None outside a project.
    pub module: Option<String>,
    pub uncompiled: Vec<Uncompiled>,
    /// What the user should know about how the module was compiled.
    pub caveat: Option<String>,
}

/// A project's file of benchmarks that could not be compiled.
pub struct Uncompiled {
    /// Their names, as far as the source shows them.
    pub benchmarks: Vec<String>,
    pub reason: String,
}

/// What all targets are compiled with.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub jdk: &'a Jdk,
    pub libraries: &'a ClassPath,
    pub access: &'a Access,
}

/// The targets by kind, with folders opened.
#[derive(Default)]
struct Sorted<'a> {
    sources: Vec<PathBuf>,
    class_files: Vec<PathBuf>,
    jars: Vec<&'a Path>,
    workloads: Vec<&'static str>,
}

impl Targets {
    /// Compiles what needs compiling. No target at all means the default suite.
    pub fn load(targets: &[PathBuf], Context { jdk, libraries, access }: Context) -> Result<Targets> {
        let mut access = access.clone();
        let sorted = sort(targets)?;
        let mut classes = Vec::new();
        let mut entries = Vec::new();
        for file in &sorted.class_files {
            let class = read_class(file)?;
            let root = package_root(file, class)?;
            classes.push(class);
            if !entries.contains(&root) {
                entries.push(root);
            }
        }
        for &jar in &sorted.jars {
            classes.extend(Jar::open(jar)?.classes()?);
            entries.push(jar.to_owned());
        }
        for suite in &bundled::SUITES {
            if !suite.workloads().any(|workload| sorted.workloads.contains(&workload)) {
                continue;
            }
            let folder = suite.compile(jdk)?;
            let is_chosen = |file: &PathBuf| {
                let top_level = file.file_stem().and_then(|stem| stem.to_str()?.split('$').next());
                top_level.is_some_and(|name| sorted.workloads.contains(&name))
            };
            for file in files_under(&folder, &["class"])?.into_iter().filter(is_chosen) {
                classes.push(read_class(&file)?);
            }
            entries.push(folder);
        }
        entries.extend_from_slice(libraries.entries());
        // Without javac there is no API, but a plain program's classes can still be dumped.
        if jdk.javac().is_ok() {
            entries = Api::compile(jdk)?.around(&entries).entries().to_vec();
        }
        if !sorted.sources.is_empty() {
            let sources = sorted.sources.iter().map(|path| Source::read(path)).collect::<Result<Vec<_>>>()?;
            for source in &sources {
                access.admit(&Outline::of(&source.text).fork_strings, jdk);
            }
            let folder = javac::compile(jdk, &sources, &entries.iter().cloned().collect(), &access)?;
            // A source hides any stale class file of the same name.
            classes.splice(..0, classes_under(&folder)?);
            // Only the API comes before it.
            entries.insert(1, folder);
        }
        Ok(Targets::of(classes, entries.into_iter().collect(), access, jdk))
    }

    /// Of several classes with one name, the first counts.
    pub fn of(classes: Vec<&'static Class>, class_path: ClassPath, access: Access, jdk: &Jdk) -> Targets {
        let mut by_name = BTreeMap::new();
        for class in classes.into_iter().filter(|class| !is_jmhs(Path::new(class.name()))) {
            by_name.entry(class.name()).or_insert(class);
        }
        Targets {
            classes: by_name,
            class_path,
            index: OnceCell::new(),
            access,
            jdk: jdk.clone(),
            module: None,
            uncompiled: Vec::new(),
            caveat: None,
        }
    }

    /// In the order of their names.
    pub fn classes(&self) -> impl Iterator<Item = &'static Class> {
        self.classes.values().copied()
    }

    /// Looks in the libraries too, but not in the JDK.
    pub fn find(&self, name: &str) -> Result<Option<&'static Class>> {
        match self.classes.get(name) {
            Some(&class) => Ok(Some(class)),
            None => self.index().find(name),
        }
    }

    /// The internal names of the classes in the class path's jars.
    pub fn names_in_jars(&self) -> impl Iterator<Item = &str> {
        self.index().names_in_jars()
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| self.class_path.index())
    }
}

fn sort(targets: &[PathBuf]) -> Result<Sorted<'_>> {
    let mut sorted = Sorted::default();
    if targets.is_empty() {
        sorted.workloads.extend(bundled::SUITES[0].workloads());
    }
    for target in targets {
        let workloads = bundled::select(target.as_os_str());
        if target.is_dir() {
            sorted.sources.extend(files_under(target, &["java"])?.into_iter().filter(|file| !is_generated(file)));
            sorted.class_files.extend(files_under(target, &["class"])?);
        } else if !workloads.is_empty() {
            sorted.workloads.extend(workloads);
        } else if !target.exists() {
            return Err(missing(&target.to_string_lossy()));
        } else if has_extension(target, &["java"]) {
            sorted.sources.push(target.clone());
        } else if has_extension(target, &["class"]) {
            sorted.class_files.push(target.clone());
        } else if has_extension(target, &["jar"]) {
            sorted.jars.push(target);
        } else {
            return Err(usage::wrong_call(format!("{} is not a .java, .class or .jar file", target.display())));
        }
    }
    Ok(sorted)
}

/// Whether JMH's annotation processor wrote this. Our drivers take the place of its own.
fn is_generated(file: &Path) -> bool {
    file.parent().is_some_and(|folder| folder.ends_with("jmh_generated"))
}

/// Whether this is one of the classes that JMH's build packs beside the user's.
fn is_jmhs(class: &Path) -> bool {
    const PARTS: [&str; 6] = ["generators", "infra", "profile", "results", "runner", "util"];
    is_generated(class) || PARTS.iter().any(|part| class.starts_with(Path::new("org/openjdk/jmh").join(part)))
}

fn missing(target: &str) -> anyhow::Error {
    if target.contains(['.', '/']) {
        usage::wrong_call(format!("{target}: no such file or folder"))
    } else {
        usage::unknown("folder or workload", target, bundled::names())
    }
}

/// The folder that must be on the class path for a JVM to find `class` in `file`.
fn package_root(file: &Path, class: &Class) -> Result<PathBuf> {
    let expected = PathBuf::from(format!("{}.class", class.name()));
    let folder = Path::new(".").join(file).with_file_name("").canonicalize()?;
    let path = folder.join(file.file_name().unwrap_or_default());
    let root = path.ancestors().nth(expected.components().count()).filter(|_| path.ends_with(&expected));
    let misplaced =
        || format!("{} holds {}, so its path must end in {}", file.display(), class.binary_name(), expected.display());
    root.map(Path::to_owned).with_context(misplaced)
}
