//! Other names for the folders on a class path.
//!
//! A JVM hashes its class path's names as it starts, and any collision stays in the profile of `HashMap` and its kin. That
//! can move a benchmark that uses them by several percent, in every fork alike. So where two sides have different folders,
//! each child sees its own under a new, random name, and the intervals cover the effect.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::java::class_path::ClassPath;
use crate::output;

pub struct Aliases {
    pub class_path: ClassPath,
    _folders: Vec<TempDir>,
}

impl Aliases {
    /// The class path, with each of these `folders` under another name for as long as this lives.
    pub fn of(class_path: &ClassPath, folders: &[PathBuf]) -> Result<Aliases> {
        let mut entries = class_path.entries().to_vec();
        let mut aliases = Vec::new();
        for entry in entries.iter_mut().filter(|entry| folders.contains(entry)) {
            let alias = output::private_folder()?;
            link_files(entry, alias.path())
                .with_context(|| format!("cannot link to the files in {}", entry.display()))?;
            *entry = alias.path().to_owned();
            aliases.push(alias);
        }
        Ok(Aliases { class_path: entries.into_iter().collect(), _folders: aliases })
    }
}

/// A link to the folder would not do, since the JVM would resolve it.
fn link_files(folder: &Path, alias: &Path) -> Result<()> {
    let folder = folder.canonicalize()?;
    for entry in WalkDir::new(&folder).min_depth(1) {
        let entry = entry?;
        let path = alias.join(entry.path().strip_prefix(&folder)?);
        if entry.file_type().is_dir() {
            fs::create_dir(path)?;
        } else {
            symlink(entry.path(), path)?;
        }
    }
    Ok(())
}
