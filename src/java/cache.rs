//! Folders of compiled classes, kept by key. Concurrent runs can share them, and a cache that is damaged or cannot be
//! written costs only the time to compile again.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::class_path::files_under;

/// In each entry: the hash of its classes.
const SEAL: &str = "seal";

/// The folder for `key`, which `fill` writes if there is none. It gets an empty folder, within a scratch one.
pub fn entry(key: &str, fill: impl FnOnce(&Path, &Path) -> Result<()>) -> Result<PathBuf> {
    let usual = dirs::cache_dir().map(|cache| cache.join("crease/classes"));
    if let Some(entry) = usual.as_ref().map(|usual| usual.join(key)).filter(|entry| is_intact(entry)) {
        return Ok(entry);
    }
    let scratch = usual.and_then(|usual| fs::create_dir_all(&usual).and_then(|()| TempDir::new_in(usual)).ok());
    let scratch = match scratch {
        Some(scratch) => scratch,
        None => private_folder()
            .and_then(|folder| Ok(TempDir::new_in(folder)?))
            .context("cannot write to the cache or to the temporary folder; set XDG_CACHE_HOME")?,
    };
    let (entry, classes) = (scratch.path().with_file_name(key), scratch.path().join("classes"));
    if is_intact(&entry) {
        return Ok(entry);
    }
    fs::create_dir(&classes)?;
    fill(scratch.path(), &classes)?;
    fs::write(classes.join(SEAL), hash(&classes)?.as_bytes())?;
    // Renames, so that another run sees an entry whole or not at all. That run may also have been quicker.
    if fs::rename(&classes, &entry).is_err() && !is_intact(&entry) {
        _ = fs::rename(&entry, scratch.path().join("damaged"));
        fs::rename(&classes, &entry)
            .or_else(|error| if is_intact(&entry) { Ok(()) } else { Err(error) })
            .with_context(|| format!("cannot write {}", entry.display()))?;
    }
    Ok(entry)
}

/// What stands for the content of a folder that [`entry`] gave.
pub fn seal(folder: &Path) -> Option<Vec<u8>> {
    fs::read(folder.join(SEAL)).ok().filter(|seal| seal.len() == blake3::OUT_LEN)
}

fn is_intact(entry: &Path) -> bool {
    seal(entry).is_some_and(|seal| hash(entry).is_ok_and(|hash| hash == *seal))
}

fn hash(folder: &Path) -> Result<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    for file in files_under(folder, &["class"])? {
        hasher.update(file.strip_prefix(folder)?.as_os_str().as_encoded_bytes()).update(&fs::read(&file)?);
    }
    Ok(hasher.finalize())
}

/// The classes in it are run, so nobody else may be able to write there.
fn private_folder() -> Result<PathBuf> {
    let user = fs::metadata("/proc/self")?.uid();
    let folder = std::env::temp_dir().join(format!("crease-{user}"));
    DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
    let found = fs::symlink_metadata(&folder)?;
    ensure!(found.uid() == user && found.mode() & 0o022 == 0, "{} is open to other users", folder.display());
    Ok(folder)
}
