//! Copying trees out of a git repository. Nothing here writes to the repository or to its work tree.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use anyhow::{Context, Result, anyhow, ensure};

use crate::output;

/// Under these settings, git would write beside our private index, leave files out, or run the user's programs.
const SETTINGS: [&str; 5] = [
    "core.splitIndex=false",
    "core.sparseCheckout=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "submodule.recurse=false",
];
/// A hook that runs Crease has these set, and they would lead git to the wrong repository.
const UNSET_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];
const SUBMODULE_MODE: &str = "160000";

pub struct Repository {
    /// The top of its work tree.
    pub top: PathBuf,
}

impl Repository {
    /// The one whose work tree has this file or folder.
    pub fn of(path: &Path) -> Result<Repository> {
        let path = path.canonicalize()?;
        let folder = if path.is_dir() { path } else { path.with_file_name("") };
        let top = path_in(&run(git(&folder).args(["rev-parse", "--show-toplevel"]))?);
        Ok(Repository { top: top.canonicalize()? })
    }

    /// The hash of the commit that a name such as `HEAD~1` stands for.
    pub fn commit(&self, revision: &str) -> Result<String> {
        let name = format!("{revision}^{{commit}}");
        let hash = run(git(&self.top).args(["rev-parse", "--verify", "--end-of-options", &name]));
        let hash = hash.map_err(|_| anyhow!("{} has no commit `{revision}`", self.top.display()))?;
        Ok(String::from_utf8(hash)?.trim_end().to_owned())
    }

    /// Writes a commit's files as a checkout would, with the submodules that the work tree has.
    pub fn export(&self, commit: &str, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder)?;
        let git_folder = path_in(&run(git(&self.top).args(["rev-parse", "--absolute-git-dir"]))?);
        let private = output::private_folder()?;
        for arguments in [["read-tree", commit], ["checkout-index", "--all"]] {
            let mut git = git(folder);
            git.env("GIT_DIR", &git_folder).env("GIT_WORK_TREE", folder);
            run(git.env("GIT_INDEX_FILE", private.path().join("index")).args(arguments))?;
        }

        let listing = run(git(&self.top).args(["ls-tree", "-r", "-z", commit]))?;
        for entry in String::from_utf8_lossy(&listing).split('\0') {
            let Some((about, path)) = entry.split_once('\t') else { continue };
            if let [SUBMODULE_MODE, _, commit] = about.split(' ').collect::<Vec<_>>()[..]
                && let Some(submodule) = self.submodule(path.as_ref())
            {
                submodule.export(commit, &folder.join(path)).with_context(|| format!("in the submodule {path}"))?;
            }
        }
        Ok(())
    }

    /// Copies the work tree's files, apart from those that git ignores.
    pub fn copy_work_tree(&self, folder: &Path) -> Result<()> {
        let arguments = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"];
        let listing = run(git(&self.top).args(arguments))?;
        for name in listing.split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
            let path = Path::new(OsStr::from_bytes(name));
            match self.submodule(path) {
                Some(submodule) => submodule.copy_work_tree(&folder.join(path))?,
                None => copy(&self.top.join(path), &folder.join(path))
                    .with_context(|| format!("cannot copy {}", path.display()))?,
            }
        }
        Ok(())
    }

    fn submodule(&self, path: &Path) -> Option<Repository> {
        let top = self.top.join(path);
        (!top.is_symlink() && top.join(".git").exists()).then_some(Repository { top })
    }
}

/// A tracked file may have been deleted, and is then left out.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.with_file_name(""))?;
    if from.is_symlink() {
        symlink(fs::read_link(from)?, to)?;
    } else if from.is_file() {
        fs::copy(from, to)?;
    }
    Ok(())
}

fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder).stdin(Stdio::null()).arg("--no-optional-locks");
    for variable in UNSET_VARIABLES {
        git.env_remove(variable);
    }
    for setting in SETTINGS {
        git.args(["-c", setting]);
    }
    git
}

fn run(git: &mut Command) -> Result<Vec<u8>> {
    let output = git.output().context("cannot start git")?;
    ensure!(output.status.success(), "git failed: {}", String::from_utf8_lossy(&output.stderr).trim_end());
    Ok(output.stdout)
}

fn path_in(line: &[u8]) -> PathBuf {
    OsStr::from_bytes(line.strip_suffix(b"\n").unwrap_or(line)).into()
}
