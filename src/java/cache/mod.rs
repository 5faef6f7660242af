//! Folders of compiled classes, kept by key. Concurrent runs can share them, and a cache that is damaged, cannot be
//! written or is open to other users costs only the time to compile again.

mod private;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use self::private::User;

/// In each entry: the hash of its other files.
const SEAL: &str = "seal";
const SCRATCH_PREFIX: &str = ".scratch-";
/// An entry whose key starts with this is deleted once it has gone unused for a while. Any other may hold the classes of a
/// program that is still running.
pub const EXPIRING: &str = "expiring-";
const LONGEST_IDLE_TIME: Duration = Duration::from_hours(7 * 24);

/// The folder for `key`, which `fill` writes if there is none. It gets an empty folder, within a scratch one.
pub fn entry(key: &str, fill: impl FnOnce(&Path, &Path) -> Result<()>) -> Result<PathBuf> {
    let user = User::current().context("cannot read /proc/self")?;
    let is_intact = |entry: &Path| user.has_tree_alone(entry) && matches_seal(entry);
    let usual = dirs::cache_dir().and_then(|cache| user.folder_in_cache(&cache).ok());
    if let Some(entry) = usual.as_ref().map(|usual| usual.join(key)).filter(|entry| is_intact(entry)) {
        mark_as_used(&entry);
        return Ok(entry);
    }
    // Another user's entry could not be moved out of the way.
    let is_foreign = |entry: &Path| fs::symlink_metadata(entry).is_ok_and(|found| !user.owns(&found));
    let usual = usual.filter(|usual| !is_foreign(&usual.join(key)));
    let scratch = match usual.and_then(|usual| private::scratch(&usual, SCRATCH_PREFIX).ok()) {
        Some(scratch) => scratch,
        None => user
            .folder_in_temporary()
            .and_then(|folder| Ok(private::scratch(&folder, SCRATCH_PREFIX)?))
            .context("there is no private folder for compiled classes; set XDG_CACHE_HOME to one of your own")?,
    };
    let entry = scratch.path().with_file_name(key);
    if is_intact(&entry) {
        mark_as_used(&entry);
        return Ok(entry);
    }
    delete_unused(&entry.with_file_name(""));
    let classes = scratch.path().join("classes");
    fs::create_dir(&classes)?;
    fill(scratch.path(), &classes)?;
    fs::write(classes.join(SEAL), hash(&classes)?.as_bytes())?;
    private::close_tree(&classes)?;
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

fn mark_as_used(entry: &Path) {
    _ = File::open(entry).and_then(|folder| folder.set_modified(SystemTime::now()));
}

/// Every edit of a project leaves an entry, so the cache would grow without end.
fn delete_unused(cache: &Path) {
    let idle_time = |entry: &fs::DirEntry| entry.metadata().ok()?.modified().ok()?.elapsed().ok();
    for entry in fs::read_dir(cache).into_iter().flatten().flatten() {
        let expires = entry.file_name().to_string_lossy().starts_with(EXPIRING);
        if expires && idle_time(&entry).is_some_and(|time| time > LONGEST_IDLE_TIME) {
            _ = fs::remove_dir_all(entry.path());
        }
    }
}

fn matches_seal(entry: &Path) -> bool {
    seal(entry).is_some_and(|seal| hash(entry).is_ok_and(|hash| hash == *seal))
}

fn hash(folder: &Path) -> Result<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        let path = entry.path().strip_prefix(folder)?;
        if entry.file_type().is_file() && path != Path::new(SEAL) {
            hasher.update(path.as_os_str().as_encoded_bytes()).update(&fs::read(entry.path())?);
        }
    }
    Ok(hasher.finalize())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_expiring_entry_that_has_gone_unused_is_deleted() {
        let cache = tempfile::tempdir().unwrap();
        let entries = ["expiring-idle", "expiring-used", "lasting"].map(|name| cache.path().join(name));
        for entry in &entries {
            fs::create_dir(entry).unwrap();
            File::open(entry).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        mark_as_used(&entries[1]);
        delete_unused(cache.path());
        assert_eq!(entries.map(|entry| entry.exists()), [false, true, true]);
    }
}
