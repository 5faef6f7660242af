//! Writing results to standard output and to files.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::{NamedTempFile, TempDir};

/// Prints to standard output. A reader that has gone away, as `head` does, is no error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints a line to standard error. If that fails there is nowhere left to say so.
pub fn note(text: &str) {
    writeln!(io::stderr(), "{text}").ok();
}

/// Standard error as it was, though a program in this process may close or replace it.
pub struct StandardError(File);

impl StandardError {
    pub fn keep() -> Result<StandardError> {
        let copy = io::stderr().as_fd().try_clone_to_owned().context("cannot keep standard error open")?;
        Ok(StandardError(copy.into()))
    }

    /// If that fails there is nowhere left to say so.
    pub fn print(&self, text: &str) {
        (&self.0).write_all(text.as_bytes()).ok();
    }
}

/// Keeps a user's text on its line, and from commanding the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A temporary folder that nobody else can change, whatever the umask.
pub fn private_folder() -> Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("crease-").permissions(Permissions::from_mode(0o700)).tempdir();
    folder.context("cannot make a temporary folder")
}

/// Fails now if `write_file` is bound to fail after minutes of work.
pub fn check_writable(path: &Path) -> Result<()> {
    anyhow::ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
    draft_of(path).map(drop).with_context(|| format!("cannot write {}", path.display()))
}

/// Writes a file whole or not at all.
pub fn write_file(path: &Path, text: &str) -> Result<()> {
    let write = || -> io::Result<()> {
        let Some(mut draft) = draft_of(path)? else { return fs::write(path, text) };
        draft.write_all(text.as_bytes())?;
        draft.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// A file to rename over `path`; none for a link, pipe or device, which must be written through and not replaced.
fn draft_of(path: &Path) -> io::Result<Option<NamedTempFile>> {
    if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Ok(None);
    }
    let path = std::path::absolute(path)?;
    let folder = path.with_file_name("");
    let draft = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder);
    // The full error would name the draft, which the user knows nothing of.
    draft.map(Some).map_err(|error| error.kind().into())
}
