//! Runs `crease check` on each file in `tests/check`. To add a test, add a file.
//!
//! A line `// undone-by: shifts shifts:left-left` names passes and rules. Each is one more test, in which it is
//! switched off and the file's assertions must fail. `cargo test --test check Shifts` runs one file's tests.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::Result;
use libtest_mimic::{Arguments, Failed, Trial};

fn main() -> Result<ExitCode> {
    let mut trials = Vec::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/check"))? {
        let path = entry?.path();
        let (name, source) = (path.file_stem().unwrap_or_default().display().to_string(), fs::read_to_string(&path)?);
        let switches =
            source.lines().filter_map(|line| line.strip_prefix("// undone-by:")).flat_map(str::split_whitespace);
        for switch in [None].into_iter().chain(switches.map(|switch| Some(switch.to_owned()))) {
            let name =
                switch.as_ref().map_or(format!("{name}::holds"), |switch| format!("{name}::fails_without_{switch}"));
            let path = path.clone();
            trials.push(Trial::test(name, move || check(&path, switch.as_deref())));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn check(file: &Path, disabled: Option<&str>) -> Result<(), Failed> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crease"));
    command.arg("check").arg(file).args(disabled.map(|switch| format!("--disable={switch}")));
    let output = command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("check")).output()?;
    let (report, errors) = (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?);
    let is_as_expected = output.status.code() == Some(disabled.is_some().into()) && errors.is_empty();
    if is_as_expected { Ok(()) } else { Err(format!("{}\n{report}{errors}", output.status).into()) }
}
