//! The source text of the compiled methods, where it can be found: in the target, among the bundled programs, or in
//! the JDK's `src.zip`.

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

/// Each file's lines, by its package and its name.
pub struct Sources(BTreeMap<(String, String), Vec<String>>);

impl Sources {
    pub fn find(targets: &[PathBuf], jdk: &Jdk, compilations: &[Compilation]) -> Result<Sources> {
        let methods = compilations.iter().flat_map(|compilation| &compilation.methods);
        let wanted: BTreeSet<(String, String)> = methods.map(key).collect();
        let is_wanted = |path: &Path| wanted.iter().any(|(_, file)| path.file_name() == Some(file.as_ref()));
        let mut sources = bundled::sources();
        for target in targets.iter().filter(|target| target.exists()) {
            let paths = match target {
                folder if folder.is_dir() => files_under(folder, &["java"])?,
                file if has_extension(file, &["java"]) => vec![file.to_owned()],
                class => wanted.iter().map(|(_, file)| class.with_file_name(file)).filter(|it| it.is_file()).collect(),
            };
            for path in paths.iter().filter(|path| is_wanted(path)) {
                sources.push(Source::read(path)?);
            }
        }

        let declaration = Regex::new(r"(?m)^\s*package\s+([^\s;]+)\s*;").expect("it is well formed");
        let mut found = BTreeMap::new();
        for source in sources.iter().filter(|source| is_wanted(&source.path)) {
            let text = String::from_utf8_lossy(&source.text);
            let package = declaration.captures(&text).map_or(String::new(), |found| found[1].replace('.', "/"));
            let file = source.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            found.insert((package, file), lines(&text));
        }
        let missing: Vec<_> = wanted.iter().filter(|key| !found.contains_key(key)).collect();
        if !missing.is_empty() {
            found.extend(in_jdk(jdk, &missing).unwrap_or_default());
        }
        Ok(Sources(found))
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

fn key(method: &MethodOutline) -> (String, String) {
    (method.package.clone(), method.file.clone())
}

/// A line ends as Java says, and no character in it can command a terminal.
pub fn lines(text: &str) -> Vec<String> {
    let clean = |line: &str| line.replace('\t', "    ").replace(char::is_control, "\u{fffd}");
    text.replace("\r\n", "\n").split(['\n', '\r']).map(clean).collect()
}

/// Many JDKs come without their sources.
fn in_jdk(jdk: &Jdk, keys: &[&(String, String)]) -> Option<BTreeMap<(String, String), Vec<String>>> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(jdk.home.join("lib/src.zip")).ok()?)).ok()?;
    let read = |&key: &&(String, String)| {
        let path = format!("{}/{}", key.0, key.1);
        let name = archive.file_names().find(|name| name.split_once('/').is_some_and(|(_, rest)| rest == path))?;
        let (name, mut text) = (name.to_owned(), String::new());
        archive.by_name(&name).ok()?.read_to_string(&mut text).ok()?;
        Some((key.clone(), lines(&text)))
    };
    Some(keys.iter().filter_map(read).collect())
}
