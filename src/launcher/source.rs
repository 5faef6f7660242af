//! Running a source file.
//!
//! Where javac can compile the file alone, it does, and the classes are cached. The rest goes to the JDK's own source
//! launcher, which compiles anew each time.

use std::path::Path;

use anyhow::{Context, Result};
use crease_vm::{Main, Release};
use regex_lite::Regex;

use crate::java::bundled;
use crate::java::class::Class;
use crate::java::class_path::{ClassPath, classes_under};
use crate::java::javac::{self, Source};
use crate::java::jdk::Jdk;

/// The JDK's source launcher, which takes the file as its first argument.
pub fn launcher(jdk: &Jdk) -> Result<Main> {
    jdk.javac()?;
    let class = if jdk.library() < Some(Release::Java25) { "Main" } else { "SourceLauncher" };
    Ok(Main::Module(format!("jdk.compiler/com.sun.tools.javac.launcher.{class}")))
}

/// Compiles a source file, and returns its first top-level class that has a `main`. `None` if it needs the launcher.
pub fn compile(jdk: &Jdk, file: &Path, libraries: &ClassPath) -> Result<Option<(Main, ClassPath)>> {
    let source = Source::read(file)?;
    if is_misnamed(&source)? {
        return Ok(None);
    }
    let libraries: ClassPath = libraries.entries().iter().cloned().chain([bundled::api(jdk)?]).collect();
    let folder = match javac::compile(jdk, &[source], &libraries) {
        Err(error) if jdk.library() >= Some(Release::Java25) && may_need_other_files(&error) => return Ok(None),
        compiled => compiled?,
    };
    let position = |class: &Class| {
        let code = class.main_method()?.code(&class.file.pool).ok()??;
        Some((class.name().contains('$'), code.line_numbers(&class.file.pool).ok()?.first()?.line))
    };
    let main =
        classes_under(&folder)?.into_iter().filter_map(|class| Some((position(class)?, class.binary_name()))).min();
    let (_, main) = main.with_context(|| format!("{} has no `public static void main(String[])`", file.display()))?;
    Ok(Some((Main::Class(main), [folder].into_iter().chain(libraries.entries().iter().cloned()).collect())))
}

/// Whether the file has a public class of another name, which javac would refuse.
fn is_misnamed(source: &Source) -> Result<bool> {
    let public = Regex::new(r"(?m)^public (?:[a-z-]+ )*?(?:class|interface|enum|record) ([\w$]+)\s")?;
    let text = String::from_utf8_lossy(&source.text);
    Ok(public.captures(&text).is_some_and(|found| source.path.file_stem().is_some_and(|stem| stem != &found[1])))
}

/// JDK 25's launcher looks for a missing class among the source files nearby.
fn may_need_other_files(error: &anyhow::Error) -> bool {
    let messages = error.to_string();
    messages.contains("cannot find symbol") || messages.contains("does not exist")
}
