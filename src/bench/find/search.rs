//! Finding the classes that mention an annotation, wherever a JVM could load them from.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use percent_encoding::percent_decode_str;
use walkdir::{DirEntry, WalkDir};
use zip::ZipArchive;

use crate::java::class::Class;
use crate::java::class_path::{ClassPath, has_extension};

type Archive = ZipArchive<BufReader<File>>;

/// The classes whose files hold this descriptor. Only those are parsed, so the rest of a library costs little.
pub fn classes_that_mention(descriptor: &str, class_path: &ClassPath) -> Result<Vec<&'static Class>> {
    let mut search = Search { descriptor, entries: BTreeSet::new(), file_names: BTreeSet::new(), found: Vec::new() };
    for entry in class_path.entries() {
        search.entry(entry)?;
    }
    Ok(search.found)
}

struct Search<'a> {
    descriptor: &'a str,
    /// The folders and jars seen so far. Manifests can name one another in a cycle.
    entries: BTreeSet<PathBuf>,
    /// The class files seen so far, each of which hides later ones of its name.
    file_names: BTreeSet<String>,
    found: Vec<&'static Class>,
}

impl Search<'_> {
    /// As a JVM does, this passes over an entry that is missing or is no jar.
    fn entry(&mut self, entry: &Path) -> Result<()> {
        let Ok(entry) = entry.canonicalize() else { return Ok(()) };
        if !self.entries.insert(entry.clone()) {
            return Ok(());
        }
        if entry.is_dir() {
            return self.folder(&entry);
        }
        let Ok(file) = File::open(&entry) else { return Ok(()) };
        let Ok(archive) = ZipArchive::new(BufReader::new(file)) else { return Ok(()) };
        self.jar(&entry, archive)
    }

    /// What cannot be read here cannot be loaded either.
    fn folder(&mut self, folder: &Path) -> Result<()> {
        let could_be_package = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().contains(&b'.');
        let is_entered =
            |entry: &DirEntry| entry.depth() == 0 || !entry.file_type().is_dir() || could_be_package(entry);
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_entered);
        let is_class_file = |entry: &DirEntry| entry.file_type().is_file() && has_extension(entry.path(), &["class"]);
        for file in walk.flatten().filter(is_class_file) {
            let file_name = file.path().strip_prefix(folder)?.to_string_lossy().into_owned();
            if let Ok(bytes) = fs::read(file.path()) {
                self.class_file(file_name, bytes, folder)?;
            }
        }
        Ok(())
    }

    fn jar(&mut self, path: &Path, mut archive: Archive) -> Result<()> {
        let class_files = archive.file_names().filter(|name| name.ends_with(".class"));
        let file_names: Vec<String> = class_files.map(str::to_owned).collect();
        for file_name in file_names {
            let bytes = read(&mut archive, &file_name);
            let bytes = bytes.with_context(|| format!("cannot read {file_name} in {}", path.display()))?;
            self.class_file(file_name, bytes, path)?;
        }
        let manifest = read(&mut archive, "META-INF/MANIFEST.MF").unwrap_or_default();
        for entry in manifest_class_path(&String::from_utf8_lossy(&manifest)) {
            self.entry(&path.with_file_name("").join(entry))?;
        }
        Ok(())
    }

    fn class_file(&mut self, file_name: String, bytes: Vec<u8>, entry: &Path) -> Result<()> {
        let is_first = self.file_names.insert(file_name.clone());
        if !is_first || !String::from_utf8_lossy(&bytes).contains(self.descriptor) {
            return Ok(());
        }
        let class = Class::parse(bytes, &format!("{file_name} in {}", entry.display()))?;
        // A class is loaded only from the path of its name, which a multi-release jar may have under a version.
        let own_path = format!("{}.class", class.name());
        let versioned = file_name.strip_prefix("META-INF/versions/").and_then(|rest| rest.split_once('/'));
        if own_path == versioned.map_or(file_name.as_str(), |(_, path)| path) {
            self.found.push(class);
        }
        Ok(())
    }
}

fn read(archive: &mut Archive, file_name: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    archive.by_name(file_name)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The paths in `Class-Path`, which holds them as URLs. A line that starts with a space continues the one before.
fn manifest_class_path(manifest: &str) -> Vec<String> {
    let unfolded = manifest.replace("\r\n", "\n").replace("\n ", "");
    let mut attributes = unfolded.lines().filter_map(|line| line.split_once(": "));
    let urls = attributes.find(|(name, _)| name.eq_ignore_ascii_case("Class-Path")).map_or("", |(_, urls)| urls);
    let path = |url: &str| percent_decode_str(url.trim_start_matches("file:")).decode_utf8_lossy().into_owned();
    urls.split_whitespace().map(path).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_manifest_names_paths_as_folded_urls() {
        let manifest = "Main-Class: A\r\nClass-Path: a.jar lib/b%20%C3\r\n %A9.jar file:/c/\r\nName: d\r\n";
        assert_eq!(manifest_class_path(manifest), ["a.jar", "lib/b é.jar", "/c/"]);
    }
}
