//! Keeps HotSpot from finding `hsdis`, its disassembler plug-in. With it, HotSpot prints that disassembler's text in
//! place of the bytes, and it has no flag to say otherwise.
//!
//! It looks beside `libjvm.so`, in the folder above, and then wherever the system keeps libraries.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::java::jdk::Jdk;
use crate::output;

const PLUGIN: &str = "hsdis-amd64.so";
const PLACES: [&str; 3] = ["lib/server/libhsdis-amd64.so", "lib/server/hsdis-amd64.so", "lib/hsdis-amd64.so"];
/// Each finds the JDK from its own real path, so a link would lead back to the original.
const COPIED: [&str; 2] = ["bin/java", "lib/server/libjvm.so"];
const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

pub struct WithoutPlugin {
    /// Holds an empty file of the plug-in's name, at which the system's search ends.
    folder: TempDir,
    pub java: PathBuf,
}

impl WithoutPlugin {
    pub fn new(jdk: &Jdk) -> Result<WithoutPlugin> {
        let folder = output::private_folder()?;
        fs::write(folder.path().join(PLUGIN), "")?;
        let home = jdk.original_home();
        if !PLACES.iter().any(|place| home.join(place).exists()) {
            return Ok(WithoutPlugin { folder, java: jdk.java()? });
        }
        let twin = folder.path().join("jdk");
        mirror(&home, &twin, "".as_ref()).with_context(|| format!("cannot set aside hsdis in {}", home.display()))?;
        Ok(WithoutPlugin { folder, java: twin.join("bin/java") })
    }

    pub fn prepare(&self, command: &mut Command) -> Result<()> {
        let mut folders = vec![self.folder.path().to_owned()];
        folders.extend(env::var_os(LIBRARY_PATH).filter(|path| !path.is_empty()).iter().flat_map(env::split_paths));
        command.env(LIBRARY_PATH, env::join_paths(folders)?);
        Ok(())
    }
}

/// Makes one folder of a JDK again in `twin`, mostly of links, and without the plug-in.
fn mirror(home: &Path, twin: &Path, folder: &Path) -> Result<()> {
    fs::create_dir(twin.join(folder))?;
    for entry in fs::read_dir(home.join(folder))? {
        let path = folder.join(entry?.file_name());
        if COPIED.iter().any(|copied| path == Path::new(copied)) {
            fs::copy(home.join(&path), twin.join(&path))?;
        } else if COPIED.iter().any(|copied| Path::new(copied).starts_with(&path)) {
            mirror(home, twin, &path)?;
        } else if !PLACES.iter().any(|place| path == Path::new(place)) {
            symlink(home.join(&path), twin.join(&path))?;
        }
    }
    Ok(())
}
