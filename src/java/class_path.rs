//! Lists of folders and jars, and reading classes from them.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;
use zip::ZipArchive;
use zip::result::ZipError;

use super::class::Class;

#[derive(Clone, Default)]
pub struct ClassPath(Vec<PathBuf>);

impl FromIterator<PathBuf> for ClassPath {
    fn from_iter<I: IntoIterator<Item = PathBuf>>(entries: I) -> ClassPath {
        ClassPath(entries.into_iter().collect())
    }
}

impl ClassPath {
    /// Reads `-cp` as `java` does: an empty entry is the current folder, and `DIR/*` is every jar in DIR.
    pub fn parse(text: &OsStr) -> ClassPath {
        ClassPath::expand(std::env::split_paths(text))
    }

    /// The same, for entries that are apart already.
    pub fn expand(entries: impl Iterator<Item = PathBuf>) -> ClassPath {
        let expand = |entry: PathBuf| {
            if entry.as_os_str().is_empty() {
                vec![".".into()]
            } else if entry.ends_with("*") && !entry.exists() {
                jars_in(&entry.with_file_name("")).unwrap_or(vec![entry])
            } else {
                vec![entry]
            }
        };
        entries.flat_map(expand).collect()
    }

    pub fn entries(&self) -> &[PathBuf] {
        &self.0
    }

    /// The same, with one more entry in front.
    pub fn preceded_by(&self, first: PathBuf) -> ClassPath {
        [first].into_iter().chain(self.0.iter().cloned()).collect()
    }

    pub fn absolute(&self) -> Result<ClassPath> {
        Ok(self.0.iter().map(std::path::absolute).collect::<io::Result<_>>()?)
    }

    pub fn joined(&self) -> Result<OsString> {
        std::env::join_paths(&self.0).context("a folder or jar on the class path has `:` in its path")
    }

    /// Opens each jar once, for all the searches that follow.
    pub fn index(&self) -> Index {
        let mut first_jars = HashMap::new();
        for (position, entry) in self.0.iter().enumerate().filter(|(_, entry)| entry.is_file()) {
            // As a JVM does, this passes over a file that is no jar. Maven may list a `pom.xml`.
            let Ok(jar) = Jar::open(entry) else { continue };
            for name in jar.archive.file_names().filter_map(|name| name.strip_suffix(".class")) {
                first_jars.entry(name.to_owned()).or_insert(position);
            }
        }
        Index { class_path: self.clone(), first_jars }
    }
}

/// A class path, with the names of the classes in its jars.
pub struct Index {
    class_path: ClassPath,
    /// For each class, the position of the first jar that has it.
    first_jars: HashMap<String, usize>,
}

impl Index {
    pub fn names_in_jars(&self) -> impl Iterator<Item = &str> {
        self.first_jars.keys().map(String::as_str)
    }

    /// The first class with this internal name.
    pub fn find(&self, name: &str) -> Result<Option<&'static Class>> {
        let file_name = format!("{name}.class");
        for (position, entry) in self.class_path.0.iter().enumerate() {
            if self.first_jars.get(name) == Some(&position) {
                return Jar::open(entry)?.read(&file_name);
            } else if entry.join(&file_name).is_file() {
                return read_class(&entry.join(file_name)).map(Some);
            }
        }
        Ok(None)
    }
}

/// None unless there are some.
fn jars_in(folder: &Path) -> Option<Vec<PathBuf>> {
    let names = fs::read_dir(Path::new(".").join(folder)).ok()?.flatten().map(|entry| entry.file_name());
    let mut jars: Vec<PathBuf> =
        names.map(|name| folder.join(name)).filter(|path| has_extension(path, &["jar", "JAR"])).collect();
    jars.sort();
    (!jars.is_empty()).then_some(jars)
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|actual| extensions.iter().any(|&extension| actual == extension))
}

/// The files with one of these extensions, at any depth, in a fixed order. Hidden files and folders are left out, and
/// so are module declarations.
pub fn files_under(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let is_hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".");
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name())) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(_) => {}
            // A link that leads nowhere, or back up the tree, hides no file.
            Err(error) if error.io_error().is_none_or(|error| error.kind() == io::ErrorKind::NotFound) => {}
            Err(error) => anyhow::bail!("cannot read {}: {error}", folder.display()),
        }
    }
    files.retain(|file| has_extension(file, extensions) && file.file_stem() != Some("module-info".as_ref()));
    Ok(files)
}

pub fn read_class(path: &Path) -> Result<&'static Class> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Class::parse(bytes, &path.to_string_lossy())
}

pub fn classes_under(folder: &Path) -> Result<Vec<&'static Class>> {
    files_under(folder, &["class"])?.iter().map(|file| read_class(file)).collect()
}

pub struct Jar<'a> {
    path: &'a Path,
    archive: ZipArchive<io::BufReader<File>>,
}

impl Jar<'_> {
    pub fn open(path: &Path) -> Result<Jar<'_>> {
        let archive = File::open(path).map_err(ZipError::from).map(io::BufReader::new).and_then(ZipArchive::new);
        Ok(Jar { path, archive: archive.with_context(|| format!("cannot read {} as a jar", path.display()))? })
    }

    /// Its classes, without the variants for other Java versions.
    pub fn classes(&mut self) -> Result<Vec<&'static Class>> {
        let is_class =
            |name: &&str| name.ends_with(".class") && !name.starts_with("META-INF/") && *name != "module-info.class";
        let names: Vec<String> = self.archive.file_names().filter(is_class).map(str::to_owned).collect();
        names.iter().filter_map(|name| self.read(name).transpose()).collect()
    }

    fn read(&mut self, file_name: &str) -> Result<Option<&'static Class>> {
        let origin = format!("{file_name} in {}", self.path.display());
        let mut bytes = Vec::new();
        match self.archive.by_name(file_name).and_then(|mut entry| Ok(entry.read_to_end(&mut bytes)?)) {
            Ok(_) => Class::parse(bytes, &origin).map(Some),
            Err(ZipError::FileNotFound) => Ok(None),
            Err(error) => Err(error).with_context(|| format!("cannot read {origin}")),
        }
    }
}
