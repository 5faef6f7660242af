//! Building with Gradle. An init script adds a task that writes the class paths.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::{Built, Request, run_tool};

const SCRIPT: &str = include_str!("init.gradle");

pub fn build(request: &Request) -> Result<Vec<Built>> {
    let script = request.notes.join("crease.gradle");
    let notes = request.notes.join("sets");
    fs::write(&script, SCRIPT)?;
    fs::create_dir(&notes)?;
    let mut gradle = request.command("gradlew", "gradle")?;
    // A daemon would outlive the build, and take processor time from the benchmarks.
    gradle.current_dir(request.folder).args(["--quiet", "--no-daemon", "--console=plain", "--init-script"]).arg(script);
    // The task reads other projects and the build's model as it runs, which these settings forbid.
    gradle.args(["-Dorg.gradle.configuration-cache=false", "-Dorg.gradle.unsafe.isolated-projects=false"]);
    gradle.arg(format!("-Dcrease.notes={}", notes.display())).arg("creaseClassPath");
    run_tool(gradle)?;

    let mut modules = Vec::new();
    for file in fs::read_dir(notes)? {
        let paths = |list: &str| list.split(':').filter(|entry| !entry.is_empty()).map(PathBuf::from).collect();
        if let [folder, outputs, class_path] = fs::read_to_string(file?.path())?.split('\n').collect::<Vec<_>>()[..] {
            modules.push(Built { folder: folder.into(), outputs: paths(outputs), class_path: paths(class_path) });
        }
    }
    modules.sort_by(|first, second| first.outputs.cmp(&second.outputs));
    Ok(modules)
}
