//! The source text of the compiled methods, where it can be found: in the target, among the bundled programs, in a
//! jar or its `-sources.jar`, or in the JDK's `src.zip`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;
use crease_jit::watch::{Compilation, MethodOutline};
use regex_lite::Regex;
use zip::ZipArchive;

use crate::java::bundled;
use crate::java::class_path::{files_under, has_extension};
use crate::java::javac::Source;
use crate::java::jdk::Jdk;

pub struct Sources(BTreeMap<Key, Vec<String>>);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// See [`MethodOutline::jdk`].
    jdk: Option<PathBuf>,
    package: String,
    file: String,
}

impl Sources {
    /// Of several files with one package and name, that of the last target counts.
    pub fn find<'a>(
        targets: &[PathBuf],
        jdk: &Jdk,
        compilations: impl IntoIterator<Item = &'a Compilation>,
    ) -> Result<Sources> {
        let methods = compilations.into_iter().flat_map(|compilation| &compilation.methods);
        let wanted: BTreeSet<Key> = methods.map(key).collect();
        let names: BTreeSet<&str> = wanted.iter().map(|key| key.file.as_str()).collect();
        let is_wanted =
            |path: &Path| path.file_name().and_then(|name| name.to_str()).is_some_and(|it| names.contains(it));
        let mut sources = bundled::sources();
        for target in targets.iter().filter(|target| target.exists()) {
            let paths = match target {
                folder if folder.is_dir() => files_under(folder, &["java", "kt"]).unwrap_or_default(),
                file if has_extension(file, &["java", "kt"]) => vec![file.to_owned()],
                class => names.iter().map(|name| class.with_file_name(name)).filter(|it| it.is_file()).collect(),
            };
            if has_extension(target, &["jar"]) {
                let name = format!("{}-sources.jar", target.file_stem().unwrap_or_default().display());
                for jar in [target, &target.with_file_name(name)] {
                    sources.extend(in_archive(jar, is_wanted).unwrap_or_default());
                }
            }
            for path in paths.iter().filter(|path| is_wanted(path)) {
                sources.push(Source::read(path)?);
            }
        }
        sources.retain(|source| is_wanted(&source.path));
        let mut found = Sources(BTreeMap::new());
        found.add(&sources, None);

        let missing: Vec<&Key> = wanted.iter().filter(|key| !found.0.contains_key(key)).collect();
        for keys in missing.chunk_by(|one, next| one.jdk == next.jdk) {
            let home = keys[0].jdk.as_ref();
            // A path there starts with a module.
            let is_missing = |path: &Path| {
                let within: PathBuf = path.iter().skip(1).collect();
                keys.iter().any(|key| within == Path::new(&key.package).join(&key.file))
            };
            // Many JDKs come without their sources.
            let archive = home.unwrap_or(&jdk.home).join("lib/src.zip");
            found.add(&in_archive(&archive, |path| is_wanted(path) && is_missing(path)).unwrap_or_default(), home);
        }
        Ok(found)
    }

    fn add(&mut self, sources: &[Source], jdk: Option<&PathBuf>) {
        // Kotlin needs no semicolon.
        let declaration = Regex::new(r"(?m)^\s*package\s+([^\s;]+)\s*(;|$|//)").expect("it is well formed");
        for source in sources {
            let text = String::from_utf8_lossy(&source.text);
            let package = declaration.captures(&text).map_or(String::new(), |found| found[1].replace('.', "/"));
            let file = source.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            self.0.insert(Key { jdk: jdk.cloned(), package, file }, lines(&text));
        }
    }

    pub fn line(&self, method: &MethodOutline, number: u16) -> Option<&str> {
        self.0.get(&key(method))?.get(usize::from(number).checked_sub(1)?).map(String::as_str)
    }

    /// The lines from a method's first with code to its last, without their common indentation. They are empty if there
    /// is no source.
    pub fn of_method(&self, method: &MethodOutline) -> Vec<(u16, &str)> {
        let (Some(&first), Some(&last)) = (method.lines.first(), method.lines.last()) else { return Vec::new() };
        let known = (first..=last).filter_map(|number| Some((number, self.line(method, number)?)));
        let indent = |text: &str| text.find(|letter| letter != ' ');
        let Some(common) = known.clone().filter_map(|(_, text)| indent(text)).min() else {
            return method.lines.iter().map(|&number| (number, "")).collect();
        };
        known.map(|(number, text)| (number, text.get(common..).unwrap_or_default())).collect()
    }
}

fn key(method: &MethodOutline) -> Key {
    Key { jdk: method.jdk.clone(), package: method.package.clone(), file: method.file.clone() }
}

/// A line ends as Java says, and no character in it can command a terminal.
pub fn lines(text: &str) -> Vec<String> {
    let clean = |line: &str| line.replace('\t', "    ").replace(char::is_control, "\u{fffd}");
    text.replace("\r\n", "\n").split(['\n', '\r']).map(clean).collect()
}

/// `None` if there is no such archive to read.
fn in_archive(path: &Path, is_wanted: impl Fn(&Path) -> bool) -> Option<Vec<Source>> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(path).ok()?)).ok()?;
    let names: Vec<String> = archive.file_names().filter(|name| is_wanted(name.as_ref())).map(str::to_owned).collect();
    let read = |name: String| {
        let mut text = Vec::new();
        archive.by_name(&name).ok()?.read_to_end(&mut text).ok()?;
        Some(Source { path: name.into(), text })
    };
    Some(names.into_iter().filter_map(read).collect())
}
