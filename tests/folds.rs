//! Checks that folds fire, on the Java files in `tests/folds`. The corpus checks that they are right.
//!
//! A line above a method says what `crease dump` must show for it:
//!
//! ```text
//! /// folded has return 1
//! /// folded without class-queries lacks return 1
//! ```
//!
//! It names a stage, or `remarks`, and perhaps passes to disable. In the text every value is written `v`.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Trial};
use regex_lite::Regex;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/folds");
/// One dump shows all three.
const SECTIONS: [&str; 3] = ["ir", "folded", "remarks"];

fn main() -> Result<ExitCode> {
    let checked_method = Regex::new(r"((?: */// .*\n)+)[^(]* (\w+)\(")?;
    let mut trials = Vec::new();
    for entry in fs::read_dir(FOLDER)? {
        let path = entry?.path();
        for found in checked_method.captures_iter(&fs::read_to_string(&path)?) {
            let (path, checks, method) = (path.clone(), found[1].to_owned(), found[2].to_owned());
            let name = format!("{}::{method}", path.file_stem().unwrap_or_default().display());
            trials.push(Trial::test(name, move || {
                check(&path, &method, &checks).map_err(|error| format!("{error:#}").into())
            }));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn check(source: &Path, method: &str, checks: &str) -> Result<()> {
    let (syntax, value) = (Regex::new(r"^/// (\w+)(?: without (\S+))? (has|lacks) (.+)$")?, Regex::new(r"\bv\d+")?);
    let mut dumps = HashMap::new();
    for line in checks.lines().map(str::trim) {
        let parts = syntax.captures(line).with_context(|| format!("malformed check `{line}`"))?;
        let stage = &parts[1];
        let mut options = Vec::from_iter(parts.get(2).map(|passes| format!("--disable={}", passes.as_str())));
        options.extend((!SECTIONS.contains(&stage)).then(|| format!("--stage={stage}")));
        let text: &String = match dumps.entry(options.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(dump(source, method, &options)?),
        };
        let shown = text.split("\n-- ").find_map(|section| section.strip_prefix(stage)).unwrap_or(text);
        // What compiled code does in the common case comes first.
        let shown = shown.split("; exits to the interpreter").next().unwrap_or_default();
        ensure!(value.replace_all(shown, "v").contains(&parts[4]) == (&parts[3] == "has"), "`{line}` fails on{shown}");
    }
    Ok(())
}

fn dump(source: &Path, method: &str, options: &[String]) -> Result<String> {
    let mut crease = Command::new(env!("CARGO_BIN_EXE_crease"));
    crease.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("folds"));
    let output = crease.arg("dump").arg(source).arg(method).args(options).output()?;
    ensure!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
