//! Which `main` methods a warm-up may run. A `main` can do anything, so it is only ever one that the user named, by its
//! class or by its source file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use crease_vm::Release;

use super::methods::Method;
use super::outline::Outline;
use crate::java::class::Class;
use crate::java::class_path::has_extension;
use crate::java::javac::Source;
use crate::java::targets::Targets;
use crate::usage;

#[derive(Args)]
pub struct MainOptions {
    /// Warm up by running this class's `main`, and nothing else
    #[arg(long, value_name = "CLASS")]
    main: Option<String>,
    /// The arguments of `main`
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<OsString>,
}

pub struct Main {
    /// The class that is launched, which may inherit the method.
    pub class: &'static Class,
    pub method: Method,
    pub arguments: Vec<OsString>,
    /// It was chosen by its source file, and warms only the methods in that.
    pub is_for_its_file: bool,
}

impl MainOptions {
    /// Whether the user asked for a `main` in so many words, so that no benchmark is to run.
    pub fn is_explicit(&self) -> bool {
        self.main.is_some() || !self.arguments.is_empty()
    }

    /// The one that `--main` names, or else the one that `java` would run for each source file among `paths`.
    pub fn mains(&self, paths: &[PathBuf], targets: &Targets) -> Result<Vec<Main>> {
        let main = |(class, method)| Main {
            class,
            method,
            arguments: self.arguments.clone(),
            is_for_its_file: self.main.is_none(),
        };
        if let Some(name) = &self.main {
            return Ok(vec![main(named(name, targets)?)]);
        }
        let mut mains = Vec::new();
        for file in paths.iter().filter(|path| path.is_file() && has_extension(path, &["java"])) {
            mains.extend(of_source_file(file, targets)?.map(main));
        }
        if mains.is_empty() && !self.arguments.is_empty() {
            return Err(usage::wrong_call("the arguments after `--` are for a `main`; name its class with --main"));
        }
        Ok(mains)
    }
}

fn named(name: &str, targets: &Targets) -> Result<(&'static Class, Method)> {
    let Some(class) = targets.find(&name.replace('.', "/"))? else {
        let programs = targets.classes().filter(|class| class.main_method().is_some());
        let known: Vec<String> = programs.map(Class::binary_name).collect();
        return Err(usage::unknown("main class", name, known.iter().map(String::as_str)));
    };
    match main_of(class, targets)? {
        Some(method) => Ok((class, method)),
        None => Err(usage::wrong_call(format!("--main: {name} has no `main` method that `java` could run"))),
    }
}

/// `java` launches the first top-level class. From JDK 25 on, the class of the file's name is its second choice.
fn of_source_file(file: &Path, targets: &Targets) -> Result<Option<(&'static Class, Method)>> {
    let outline = Outline::of(&String::from_utf8_lossy(&Source::read(file)?.text));
    let mut choices = Vec::from_iter(outline.first_class.as_deref());
    if targets.jdk.library() >= Some(Release::Java25) {
        choices.extend(file.file_stem().and_then(|stem| stem.to_str()));
    }
    for choice in choices {
        let name = outline.internal_name(choice);
        let Some(class) = targets.classes().find(|class| class.name() == name) else { continue };
        if let Some(method) = main_of(class, targets)? {
            return Ok(Some((class, method)));
        }
    }
    Ok(None)
}

/// The `main` that a class declares or inherits.
fn main_of(mut class: &'static Class, targets: &Targets) -> Result<Option<Method>> {
    // In damaged files, superclasses can form a cycle.
    let mut seen = Vec::new();
    while !seen.contains(&class.name()) {
        seen.push(class.name());
        if let Some(member) = class.main_method() {
            return Ok(Some(Method { class, member }));
        }
        let Some(name) = class.file.super_name() else { break };
        let Some(superclass) = targets.find(name)? else { break };
        class = superclass;
    }
    Ok(None)
}
