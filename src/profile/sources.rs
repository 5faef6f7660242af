//! Where a program's source files may be.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use crease_jit::watch::Compilation;

use crate::java::class_path::has_extension;

/// Where projects keep their sources, from their roots.
const USUAL_FOLDERS: [&str; 4] = ["", "src", "src/main/java", "src/main/kotlin"];
/// `build/classes/java/main` is this far below its project's root.
const MOST_LEVELS: usize = 4;

/// Source files, and the folders and jars that packages may be in. `given` is the value of `--sources`.
pub fn roots(given: Option<&OsStr>, program: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut roots: Vec<PathBuf> = given.into_iter().flat_map(std::env::split_paths).collect();
    for root in &roots {
        ensure!(root.exists(), "cannot find {}, which --sources names", root.display());
    }
    for file in program {
        let file = std::path::absolute(file)?;
        if has_extension(&file, &["java", "jar"]) {
            roots.push(file.clone());
        }
        for folder in file.ancestors().take(MOST_LEVELS + 1) {
            roots.extend(USUAL_FOLDERS.map(|usual| folder.join(usual)));
        }
    }
    roots.extend(USUAL_FOLDERS.map(|usual| Path::new(".").join(usual)));
    let mut seen = BTreeSet::new();
    let absolute = roots.iter().filter_map(|root| std::path::absolute(root).ok());
    Ok(absolute.filter(|root| root.exists() && seen.insert(root.clone())).collect())
}

/// The files that hold the compilations' methods, and the jars that may. No folder is searched, since one may be a
/// user's whole home.
pub fn files(roots: &[PathBuf], compilations: &[Compilation]) -> Vec<PathBuf> {
    let methods = compilations.iter().flat_map(|compilation| &compilation.methods);
    let wanted: BTreeSet<PathBuf> = methods.map(|method| Path::new(&method.package).join(&method.file)).collect();
    let (folders, mut files): (Vec<PathBuf>, Vec<PathBuf>) = roots.iter().cloned().partition(|root| root.is_dir());
    for path in wanted {
        files.extend(folders.iter().map(|folder| folder.join(&path)).find(|file| file.is_file()));
    }
    files
}
