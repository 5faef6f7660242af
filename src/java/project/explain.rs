//! javac's errors in one sentence, with what to do about them.

use std::collections::BTreeSet;
use std::path::Path;

use crate::java::partial::Error;

const MOST_PACKAGES: usize = 6;

/// Why a source with these errors, or whose dependencies have them, cannot be compiled.
pub fn failure(errors: &[&Error], root: &Path) -> String {
    let packages: BTreeSet<&str> = errors.iter().filter_map(|error| missing_package(&error.message)).collect();
    let of_jdk: BTreeSet<&str> = packages.iter().copied().filter(|name| is_of_jdk(name)).collect();
    if !of_jdk.is_empty() {
        return format!("this JDK lacks {}. Name another with --jdk", list(&of_jdk));
    }
    if !packages.is_empty() {
        return format!("cannot find {}. Give the jars with -cp, or use --build", list(&packages));
    }
    let Some(Error { file, line, message }) = errors.first() else { return "it does not compile".to_owned() };
    let advice = if message.starts_with("unmappable character") { ". Name its encoding with --encoding" } else { "" };
    format!("{}:{line}: {message}{advice}", file.strip_prefix(root).unwrap_or(file).display())
}

/// In `Missing.Nested`, javac takes the class for a package too.
fn missing_package(message: &str) -> Option<&str> {
    let name = message.strip_prefix("package ")?.strip_suffix(" does not exist")?;
    (name.contains('.') && !name.starts_with(char::is_uppercase)).then_some(name)
}

fn is_of_jdk(package: &str) -> bool {
    package.starts_with("java.") || package.starts_with("jdk.")
}

/// A package stands for those within it.
fn list(packages: &BTreeSet<&str>) -> String {
    let is_within_another = |name: &str| name.match_indices('.').any(|(end, _)| packages.contains(&name[..end]));
    let outermost: Vec<&str> = packages.iter().copied().filter(|name| !is_within_another(name)).collect();
    match outermost.len() {
        1 => format!("the package {}", outermost[0]),
        2..=MOST_PACKAGES => format!("the packages {}", outermost.join(", ")),
        count => format!("the packages {} and {} more", outermost[..MOST_PACKAGES].join(", "), count - MOST_PACKAGES),
    }
}
