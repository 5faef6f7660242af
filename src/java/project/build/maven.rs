//! Building with Maven. Its dependency plugin gives the class paths.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use super::{Built, Request, run_tool};
use crate::java::project::dependencies::maven_modules;
use crate::java::project::layout::{POM, has_any};

const CLASS_PATH: &str = "class-path";

pub fn build(request: &Request) -> Result<Vec<Built>> {
    let reactor = reactor(request);
    let mut maven = request.command("mvnw", "mvn")?;
    maven.current_dir(reactor).args(["--batch-mode", "--quiet"]);
    if reactor != request.folder {
        maven.arg("--also-make").arg("--projects").arg(request.folder.strip_prefix(reactor)?);
    }
    // Maven expands this for each module, so the file's own path tells where the module's classes are.
    let mut output = OsString::from("-Dmdep.outputFile=");
    output.push(request.notes.join("${project.build.directory}").join(CLASS_PATH));
    maven.arg(output).args(["test-compile", "dependency:build-classpath"]);
    run_tool(maven)?;

    let mut modules = Vec::new();
    for file in WalkDir::new(request.notes).sort_by_file_name().into_iter().flatten() {
        if file.file_type().is_file() {
            let build_folder = Path::new("/").join(file.path().strip_prefix(request.notes)?).with_file_name("");
            let folder = build_folder.ancestors().find(|folder| has_any(folder, &[POM])).unwrap_or(request.folder);
            let outputs = vec![build_folder.join("test-classes"), build_folder.join("classes")];
            let listed = fs::read_to_string(file.path())?;
            let libraries = listed.split(':').filter(|entry| !entry.is_empty()).map(PathBuf::from);
            let class_path = outputs.iter().cloned().chain(libraries).collect();
            modules.push(Built { folder: folder.to_owned(), outputs, class_path });
        }
    }
    Ok(modules)
}

/// The highest folder whose build includes the module, and so can build the modules that it needs.
fn reactor<'a>(request: &Request<'a>) -> &'a Path {
    let mut reactor = request.folder;
    for parent in request.folder.ancestors().skip(1).take_while(|folder| folder.starts_with(request.root)) {
        if maven_modules(parent).iter().any(|module| parent.join(module) == reactor) {
            reactor = parent;
        }
    }
    reactor
}
