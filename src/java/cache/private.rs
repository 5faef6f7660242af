//! Folders that no other user can change. The classes in the cache are run, and whoever can write them can write
//! their hash too.

use std::fs::{self, DirBuilder, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tempfile::TempDir;
use walkdir::WalkDir;

const OWNER_ONLY: u32 = 0o700;
/// An access control list that lets another user write also sets the group's bit.
const OTHERS_WRITE: u32 = 0o022;
/// In such a folder, as in `/tmp`, nobody can rename or delete what is another's.
const STICKY: u32 = 0o1000;

/// The user that this process runs as.
pub struct User {
    id: u32,
}

impl User {
    pub fn current() -> io::Result<User> {
        fs::metadata("/proc/self").map(|process| User { id: process.uid() })
    }

    /// The usual cache, made if need be. The path has no links in it, which somebody might turn elsewhere.
    pub fn folder_in_cache(&self, cache: &Path) -> Result<PathBuf> {
        let mut builder = DirBuilder::new();
        builder.recursive(true).mode(OWNER_ONLY).create(cache)?;
        let mut folder = self.safe_parent(cache)?;
        for name in ["crease", "classes"] {
            folder.push(name);
            builder.create(&folder)?;
            if folder.is_symlink() {
                folder = self.safe_parent(&folder)?;
            }
            ensure!(self.has_alone(&fs::symlink_metadata(&folder)?), "{} is open to other users", folder.display());
        }
        Ok(folder)
    }

    /// A folder of ours in the temporary one. Its name ends at random, so nobody can take it first; later runs know it
    /// by its owner.
    pub fn folder_in_temporary(&self) -> Result<PathBuf> {
        let temporary = self.safe_parent(&std::env::temp_dir())?;
        let prefix = format!("crease-{}-", self.id);
        let is_ours = |entry: &fs::DirEntry| {
            entry.file_name().to_string_lossy().starts_with(&prefix)
                && entry.metadata().is_ok_and(|found| found.is_dir() && self.has_alone(&found))
        };
        let entries = fs::read_dir(&temporary).into_iter().flatten().flatten();
        match entries.filter(is_ours).map(|entry| entry.path()).min() {
            Some(folder) => Ok(folder),
            None => Ok(scratch(&temporary, &prefix)?.keep()),
        }
    }

    pub fn owns(&self, found: &Metadata) -> bool {
        found.uid() == self.id
    }

    /// Whether a folder and all in it are ours, and only ours to write. A link is not: its mode lets anyone write.
    pub fn has_tree_alone(&self, folder: &Path) -> bool {
        let mut walk = WalkDir::new(folder).follow_root_links(false).into_iter();
        walk.all(|entry| entry.and_then(|entry| entry.metadata()).is_ok_and(|found| self.has_alone(&found)))
    }

    fn has_alone(&self, found: &Metadata) -> bool {
        self.owns(found) && found.mode() & OTHERS_WRITE == 0
    }

    /// The real path of a folder in which nobody else can replace what we put, not even by moving a folder above it.
    fn safe_parent(&self, folder: &Path) -> Result<PathBuf> {
        let folder = folder.canonicalize()?;
        // In a user namespace, root's files show another owner.
        let trusted = [self.id, 0, fs::metadata("/")?.uid()];
        for ancestor in folder.ancestors() {
            let found = fs::metadata(ancestor)?;
            let is_guarded = found.mode() & OTHERS_WRITE == 0 || found.mode() & STICKY != 0;
            ensure!(trusted.contains(&found.uid()) && is_guarded, "{} is open to other users", ancestor.display());
        }
        Ok(folder)
    }
}

/// A new folder that is private whatever the umask.
pub fn scratch(parent: &Path, prefix: &str) -> io::Result<TempDir> {
    tempfile::Builder::new().prefix(prefix).permissions(Permissions::from_mode(OWNER_ONLY)).tempdir_in(parent)
}

/// Takes back from others whatever leave to write the umask gave them.
pub fn close_tree(folder: &Path) -> Result<()> {
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        let mode = entry.metadata()?.mode() & !OTHERS_WRITE;
        fs::set_permissions(entry.path(), Permissions::from_mode(mode))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_another_user_owns_is_not_trusted() {
        let folder = scratch(&std::env::temp_dir(), "private").unwrap();
        let owner = User::current().unwrap();
        let classes = owner.folder_in_cache(folder.path()).unwrap();
        assert!(owner.has_tree_alone(&classes));

        let stranger = User { id: owner.id + 1 };
        assert!(!stranger.has_tree_alone(&classes));
        assert!(stranger.folder_in_cache(folder.path()).unwrap_err().to_string().contains("open to other users"));
    }
}
