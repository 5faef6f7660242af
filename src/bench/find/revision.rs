//! `--against`: the targets and libraries as they were at a git revision.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::git::Repository;
use crate::java::class_path::ClassPath;
use crate::{output, usage};

pub struct Revision {
    repository: Repository,
    pub commit: String,
    /// Holds the copies until the benchmarks have ended, since they read their resources there.
    scratch: TempDir,
}

/// Where a command's targets and libraries are.
pub struct Places {
    pub targets: Vec<PathBuf>,
    pub libraries: ClassPath,
    /// If they are in a copy of the repository, its folder.
    pub copy: Option<PathBuf>,
}

impl Revision {
    pub fn find(name: &str, targets: &[PathBuf]) -> Result<Revision> {
        let needs_targets = || usage::wrong_call("--against needs files or folders in a git repository, such as `.`");
        let first =
            targets.first().filter(|_| targets.iter().all(|target| target.exists())).ok_or_else(needs_targets)?;
        let repository =
            Repository::of(first).with_context(|| format!("{} is in no git repository", first.display()))?;
        if let Some(other) = targets.iter().find(|target| within(&repository, target).is_none()) {
            return Err(usage::wrong_call(format!("{} is not in {}", other.display(), repository.top.display())));
        }
        Ok(Revision { commit: repository.commit(name)?, repository, scratch: output::private_folder()? })
    }

    /// The revision's files. A target that it lacks is left out, and a library that it lacks is the work tree's.
    pub fn places(&self, targets: &[PathBuf], class_path: Option<&OsStr>) -> Result<Places> {
        let copy = self.folder("revision")?;
        self.repository.export(&self.commit, &copy)?;
        let in_copy = |entry: PathBuf| {
            let is_wildcard = entry.ends_with("*");
            let place = if is_wildcard { entry.with_file_name("") } else { entry.clone() };
            match self.in_copy(&place, &copy) {
                Some(copied) if is_wildcard => copied.join("*"),
                Some(copied) => copied,
                None => entry,
            }
        };
        let entries = class_path.into_iter().flat_map(std::env::split_paths).map(in_copy);
        Ok(Places {
            targets: targets.iter().filter_map(|target| self.in_copy(target, &copy)).collect(),
            libraries: ClassPath::expand(entries),
            copy: Some(copy),
        })
    }

    /// The same in a copy of the work tree, for a build to write in.
    pub fn copy_of_work_tree(&self, places: Places) -> Result<Places> {
        let copy = self.folder("work-tree")?;
        self.repository.copy_work_tree(&copy)?;
        let targets = places.targets.iter().filter_map(|target| self.in_copy(target, &copy)).collect();
        Ok(Places { targets, libraries: places.libraries, copy: Some(copy) })
    }

    /// The revision's libraries that lie in the work tree. They may have been built from its sources.
    pub fn untracked<'a>(&self, places: &'a Places) -> Vec<&'a PathBuf> {
        places.libraries.entries().iter().filter(|entry| within(&self.repository, entry).is_some()).collect()
    }

    /// Gradle names a project after its folder, so a copy keeps that name.
    fn folder(&self, side: &str) -> Result<PathBuf> {
        let name = self.repository.top.file_name().unwrap_or("project".as_ref());
        Ok(self.scratch.path().canonicalize()?.join(side).join(name))
    }

    fn in_copy(&self, path: &Path, copy: &Path) -> Option<PathBuf> {
        Some(copy.join(within(&self.repository, path)?)).filter(|copied| copied.exists())
    }
}

/// Its path from the top of the work tree.
fn within(repository: &Repository, path: &Path) -> Option<PathBuf> {
    Some(Path::new(".").join(path).canonicalize().ok()?.strip_prefix(&repository.top).ok()?.to_owned())
}
