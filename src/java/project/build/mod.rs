//! `--build`: the project's own Maven or Gradle compiles it, and says what each module's class path is.

mod gradle;
mod maven;

use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use console::strip_ansi_codes;

use super::layout::{GRADLE_SCRIPTS, GRADLE_SETTINGS, POM, has_any};
use super::module_name;
use crate::java::bundled::Api;
use crate::java::class_path::classes_under;
use crate::java::jdk::{Jdk, jvm_command};
use crate::java::targets::{Context, Targets};
use crate::output;
use crate::process::Process;

/// What the build made of one module.
struct Built {
    folder: PathBuf,
    /// The folders of its own classes.
    outputs: Vec<PathBuf>,
    /// All that they need to run, themselves included.
    class_path: Vec<PathBuf>,
}

/// Builds the modules that these `paths` hold or lie in. `arguments` are for the build tool.
pub fn run(root: &Path, paths: &[PathBuf], arguments: &[String], context: Context) -> Result<Vec<Targets>> {
    let scratch = output::private_folder()?;
    let mut all = Vec::new();
    for path in paths {
        let is_gradle = |folder: &Path| has_any(folder, &GRADLE_SCRIPTS) || has_any(folder, &GRADLE_SETTINGS);
        let mut folders = path.ancestors().take_while(|folder| folder.starts_with(root));
        let Some(folder) = folders.find(|folder| has_any(folder, &[POM]) || is_gradle(folder)) else {
            bail!("--build needs a pom.xml or a build.gradle, and {} has neither", path.display());
        };
        let build = if has_any(folder, &[POM]) { maven::build } else { gradle::build };
        let notes = tempfile::tempdir_in(&scratch)?;
        for built in build(&Request { root, folder, arguments, jdk: context.jdk, notes: notes.path() })? {
            if built.folder.starts_with(folder) {
                all.push(targets(root, path, &built, context)?);
            }
        }
    }
    Ok(all)
}

struct Request<'a> {
    root: &'a Path,
    /// The module to build, with those under it.
    folder: &'a Path,
    arguments: &'a [String],
    jdk: &'a Jdk,
    /// An empty folder, in which the build writes the class paths.
    notes: &'a Path,
}

impl Request<'_> {
    /// The project's wrapper script, which pins the tool's version, or else the tool on `PATH`.
    fn command(&self, wrapper: &str, tool: &str) -> Result<Command> {
        let folders = self.folder.ancestors().take_while(|folder| folder.starts_with(self.root));
        let is_program = |path: &PathBuf| path.metadata().is_ok_and(|it| it.permissions().mode() & 0o111 != 0);
        let program = folders.map(|folder| folder.join(wrapper)).find(is_program).or_else(|| which::which(tool).ok());
        let program = program.with_context(|| format!("--build needs {wrapper} in the project, or {tool} on PATH"))?;
        let mut command = jvm_command(&program);
        // Its classes must run on this JDK.
        command.env("JAVA_HOME", self.jdk.original_home()).stdin(Stdio::null()).args(self.arguments);
        Ok(command)
    }
}

fn run_tool(command: Command) -> Result<()> {
    let name = Path::new(command.get_program()).file_name().map(OsStr::to_owned).unwrap_or_default();
    let mut process = Process::spawn(command)?;
    let status = process.end(Duration::MAX)?;
    let printed = process.into_output();
    ensure!(status.success(), "{} failed ({status})\n{}", name.display(), strip_ansi_codes(&printed).trim_end());
    Ok(())
}

fn targets(root: &Path, path: &Path, built: &Built, context: Context) -> Result<Targets> {
    let mut classes = Vec::new();
    for folder in built.outputs.iter().filter(|folder| folder.is_dir()) {
        classes.extend(classes_under(folder)?);
    }
    if !built.folder.starts_with(path) {
        // The target is only some of the module's sources.
        let files = walkdir::WalkDir::new(path).into_iter().flatten().map(|entry| entry.into_path());
        let files: Vec<PathBuf> = files.collect();
        classes.retain(|class| class.source_path().is_some_and(|own| files.iter().any(|file| file.ends_with(&own))));
    }
    let class_path = Api::compile(context.jdk)?.around(&[&built.class_path, context.libraries.entries()].concat());
    let mut targets = Targets::of(classes, class_path, context.access.clone(), context.jdk);
    targets.module = Some(module_name(root, &built.folder));
    Ok(targets)
}
