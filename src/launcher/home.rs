//! `crease home`: a folder that looks like a JDK, and whose `bin/java` is Crease.

use std::ffi::OsStr;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::cli::VmOptions;
use crate::java::jdk::{Jdk, LINK_TO_JDK};
use crate::{output, usage};

#[derive(Args)]
#[command(after_help = "Example:\n  crease home ~/crease-17 && JAVA_HOME=~/crease-17 mvn test")]
pub struct HomeOptions {
    /// A new or empty folder, or a home to bring up to date
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    vm: VmOptions,
}

/// The home whose `bin/java` this process is.
pub fn own() -> Option<PathBuf> {
    let program = env::current_exe().ok().filter(|program| program.ends_with("bin/java"))?;
    Some(program.parent()?.parent()?.to_owned()).filter(|home| home.join(LINK_TO_JDK).is_symlink())
}

pub fn run(options: &HomeOptions) -> Result<()> {
    if let Some(flag) = options.vm.to_flags().first() {
        return Err(usage::wrong_call(format!("a home keeps no options: put {flag} in JDK_JAVA_OPTIONS")));
    }
    let jdk = Jdk::find(options.vm.jdk.as_deref())?.original_home();
    let home = std::path::absolute(&options.folder)?;
    let cannot_make = || format!("cannot make a home in {}", home.display());
    claim(&home, &jdk).with_context(cannot_make)?;
    fill(&home, &jdk).with_context(cannot_make)?;
    output::print(&format!(
        "{} is Crease, on the class library in {}\n",
        home.join("bin/java").display(),
        jdk.display()
    ))
}

/// Marks the folder as a home of this JDK, unless it holds anything else.
fn claim(home: &Path, jdk: &Path) -> Result<()> {
    ensure!(!home.to_string_lossy().contains(':'), "the JDK takes `:` for a separator of paths");
    let link = home.join(LINK_TO_JDK);
    if let Ok(linked) = fs::read_link(&link) {
        ensure!(linked == jdk, "it is the home of another JDK, {}; delete it first", linked.display());
        return Ok(());
    }
    fs::create_dir_all(home)?;
    ensure!(fs::read_dir(home)?.next().is_none(), "the folder is not empty");
    Ok(symlink(jdk, link)?)
}

/// `bin/java` comes last, so a home that has one is whole. A second run finishes what a first one did not.
fn fill(home: &Path, jdk: &Path) -> Result<()> {
    let tools = home.join("bin");
    link_entries(jdk, home, "bin")?;
    ensure!(!tools.is_symlink(), "its `bin` is a link to another folder");
    fs::create_dir_all(&tools)?;
    if jdk.join("bin").is_dir() {
        link_entries(&jdk.join("bin"), &tools, "java")?;
    }
    install_self(&tools).context("cannot write bin/java")
}

fn link_entries(from: &Path, to: &Path, except: &str) -> io::Result<()> {
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        if name != OsStr::new(except) && to.join(&name).symlink_metadata().is_err() {
            symlink(from.join(&name), to.join(name))?;
        }
    }
    Ok(())
}

/// Tools find a JDK by following `java`'s links, and a shell script would change the environment. So it is a real file.
fn install_self(tools: &Path) -> io::Result<()> {
    let crease = env::current_exe()?;
    let scratch = tempfile::tempdir_in(tools)?;
    let draft = scratch.path().join("java");
    if fs::hard_link(&crease, &draft).is_err() {
        fs::copy(&crease, &draft)?;
    }
    fs::rename(draft, tools.join("java"))
}
