//! `crease check`: assertions about the IR, written as comments in Java source. `docs/check.md` has the syntax.

mod matching;
mod parse;
mod pattern;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::Args;
use console::style;
use crease_jit::watch::{Compilation, Detail, Origin};

use self::parse::Group;
use crate::bench::find;
use crate::cli::{Libraries, VmOptions};
use crate::dump::mains::MainOptions;
use crate::dump::methods::{self, Method};
use crate::dump::programs::Programs;
use crate::dump::view;
use crate::dump::warm_up::WarmUp;
use crate::java::class_path::{files_under, has_extension};
use crate::java::javac::Source;
use crate::java::jdk::Jdk;
use crate::{output, usage};

/// How much of a listing is shown with a failure.
const MOST_LINES_SHOWN: usize = 60;

#[derive(Args)]
pub struct CheckOptions {
    /// Java sources with `/// CHECK` comments, or folders of them
    #[arg(required = true)]
    targets: Vec<PathBuf>,
    #[command(flatten)]
    main: MainOptions,
    #[command(flatten)]
    libraries: Libraries,
    #[command(flatten)]
    vm: VmOptions,
}

pub fn run(options: &CheckOptions) -> Result<ExitCode> {
    let groups = read_groups(&options.targets)?;
    let jdk = Jdk::find(options.vm.jdk.as_deref())?;
    let targets = options.libraries.load(&options.targets, &jdk)?;
    let (mut methods, mut subjects) = (Vec::<Method>::new(), Vec::new());
    for group in &groups {
        let method = methods::named(&targets, &group.method).map_err(|error| group.place.error(error))?;
        subjects.push(methods.iter().position(|earlier| earlier.name() == method.name()).unwrap_or_else(|| {
            methods.push(method);
            methods.len() - 1
        }));
    }
    let benchmarks = if options.main.is_explicit() { Vec::new() } else { find::benchmarks(&targets)? };
    let programs = Programs::new(&options.main, &options.targets, &targets, &benchmarks)?;
    let mut warm_up = WarmUp::new(&targets, &programs, &options.vm, Detail::default())?;
    let compilations = warm_up.compile(&methods)?;
    for (method, compilation) in methods.iter().zip(&compilations) {
        if compilation.origin == Origin::Cold {
            output::note(&format!("note: {method} was compiled cold, since nothing ran it"));
        }
    }

    let outcomes = groups.iter().zip(subjects).map(|(group, subject)| failure(group, &compilations[subject]));
    let failures: Vec<String> = outcomes.flatten().collect();
    let (passed, failed) = (groups.len() - failures.len(), failures.len());
    output::print(&format!("{}{passed} passed, {failed} failed\n", failures.concat()))?;
    if warm_up.has_failed {
        return Err(anyhow!("a program failed while it warmed the methods up"));
    }
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn read_groups(targets: &[PathBuf]) -> Result<Vec<Group>> {
    let mut groups = Vec::new();
    for target in targets {
        let files = match target {
            folder if folder.is_dir() => files_under(folder, &["java"])?,
            file if file.is_file() && has_extension(file, &["java"]) => vec![file.clone()],
            _ => return Err(usage::wrong_call(format!("{} is not a .java file or a folder", target.display()))),
        };
        for file in files {
            groups.extend(parse::groups(&file, &String::from_utf8_lossy(&Source::read(&file)?.text))?);
        }
    }
    if groups.is_empty() {
        return Err(usage::wrong_call("there is no `/// CHECK-START:` comment to check"));
    }
    Ok(groups)
}

fn failure(group: &Group, compilation: &Compilation) -> Option<String> {
    let lines = group.view.lines(compilation);
    let texts: Vec<&str> = lines.iter().map(|line| line.text.as_str()).collect();
    let failure = matching::check(&group.assertions, &texts).err()?;
    let assertion = &group.assertions[failure.assertion];
    let mut report = format!(
        "{}: {} {}\n    {}\n  in {}, {}:\n",
        assertion.place,
        style("failed:").red().bold(),
        failure.reason,
        assertion.text,
        group.text,
        view::origin(compilation),
    );
    let first = failure.line.min(texts.len()).saturating_sub(MOST_LINES_SHOWN / 2);
    for (index, text) in texts.iter().enumerate().skip(first).take(MOST_LINES_SHOWN) {
        report += &format!("  {} {text}\n", if index == failure.line { '>' } else { ' ' });
    }
    if texts.len() > MOST_LINES_SHOWN {
        report += &format!("    (of {} lines)\n", texts.len());
    }
    Some(report + "\n")
}
