//! Which modules of a project depend on which, as far as their build files say so without being run.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use regex_lite::Regex;
use roxmltree::{Document, Node};

use super::layout::{GRADLE_SCRIPTS, Module, POM};

pub struct Dependencies {
    /// For each module, the indices of those that it names.
    direct: Vec<Vec<usize>>,
}

/// What one module's build files say. Names are in the form that [`normal`] gives.
#[derive(Default)]
struct Declared {
    own_names: Vec<String>,
    needed_names: BTreeSet<String>,
}

impl Dependencies {
    pub fn of(modules: &[Module]) -> Dependencies {
        // `project(":core")`, or the accessor `projects.core`.
        let in_gradle = Regex::new(r#"project\s*\([^"')]*["']([^"']*)|projects\.([\w.]+)"#).expect("it is well formed");
        let declared: Vec<Declared> = modules.iter().map(|module| Declared::read(&module.folder, &in_gradle)).collect();
        let needed_by = |user: &Declared| {
            let is_needed = |&other: &usize| declared[other].own_names.iter().any(|it| user.needed_names.contains(it));
            (0..modules.len()).filter(is_needed).collect()
        };
        Dependencies { direct: declared.iter().map(needed_by).collect() }
    }

    /// The module, and then those that it needs, nearest first.
    pub fn closure(&self, module: usize) -> Vec<usize> {
        let mut closure = vec![module];
        let mut visited = 0;
        while let Some(&next) = closure.get(visited) {
            for &needed in &self.direct[next] {
                if !closure.contains(&needed) {
                    closure.push(needed);
                }
            }
            visited += 1;
        }
        closure
    }
}

/// The folders that a Maven module lists as its own modules, in any profile.
pub fn maven_modules(folder: &Path) -> Vec<String> {
    let text = read(folder, POM);
    let Ok(pom) = Document::parse(&text) else { return Vec::new() };
    let modules = pom.descendants().filter(|node| node.has_tag_name("module"));
    modules.filter_map(|module| Some(module.text()?.trim().to_owned())).collect()
}

impl Declared {
    /// A build file that cannot be understood declares nothing. Classes are then found in any module that has them.
    fn read(folder: &Path, in_gradle: &Regex) -> Declared {
        let mut declared = Declared::default();
        declared.own_names.push(normal(&folder.file_name().unwrap_or_default().to_string_lossy()));
        if let Ok(pom) = Document::parse(&read(folder, POM)) {
            declared.own_names.extend(artifact(pom.root_element()));
            let lists = pom.root_element().children().filter(|node| node.has_tag_name("dependencies"));
            declared.needed_names.extend(lists.flat_map(|list| list.children()).filter_map(artifact));
        }
        for script in GRADLE_SCRIPTS {
            for found in in_gradle.captures_iter(&read(folder, script)) {
                let by_path = found.get(1).and_then(|path| path.as_str().rsplit(':').next());
                let by_accessor = found.get(2).and_then(|path| path.as_str().rsplit('.').next());
                declared.needed_names.extend(by_path.or(by_accessor).map(normal));
            }
        }
        declared
    }
}

fn artifact(element: Node) -> Option<String> {
    element.children().find(|node| node.has_tag_name("artifactId"))?.text().map(normal)
}

fn read(folder: &Path, name: &str) -> String {
    String::from_utf8_lossy(&fs::read(folder.join(name)).unwrap_or_default()).into_owned()
}

/// Gradle's accessor for `my-core` is `myCore`.
fn normal(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
