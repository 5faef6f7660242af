//! `crease compare`: two result files side by side, and a gate for CI. It reads what `report` wrote.

mod pair;
mod read;
mod table;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;

use self::read::Measured;
use super::report::document::{Block, Note};
use super::report::{figures, markdown, text};
use super::summarise::gate;
use super::units::parse_percent;
use crate::output;

#[derive(Args)]
pub struct CompareOptions {
    /// Results in JMH's JSON format, from Crease or from JMH
    old: PathBuf,
    /// The results to judge against them
    new: PathBuf,
    /// Exit with status 1 if a benchmark is shown to be slower, and takes over this much more time
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    fail_over: Option<f64>,
    /// Also write the table in Markdown, for a pull request
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

pub fn run(options: &CompareOptions) -> Result<ExitCode> {
    let old = read::results(&options.old)?;
    let new = read::results(&options.new)?;
    let pairs = pair::all(&old, &new);
    ensure!(!pairs.is_empty(), "the two files have no benchmark in common, with the same mode, parameters and engine");

    let mut notes = Vec::new();
    notes.extend(pair::unpaired(&old, &new).into_iter().map(|result| only_in(&options.old, result)));
    notes.extend(pair::unpaired(&new, &old).into_iter().map(|result| only_in(&options.new, result)));
    let mut has_failed = false;
    for pair in &pairs {
        let title = pair.title();
        let Some(ratio) = pair.ratio() else {
            let flags = pair.differing_flags().join(" ");
            notes.push(format!("No ratio for {title}: only one of the two ran without {flags}"));
            continue;
        };
        if let Some(excess) = options.fail_over.and_then(|limit| gate::judge(&title, ratio, limit)) {
            has_failed |= excess.fails;
            notes.push(excess.note);
        }
    }
    notes.push(figures::LEGEND.to_owned());

    let notes = notes.into_iter().map(Note::unlabelled).collect();
    let document = [Block::Table(table::of(&pairs)), Block::Notes(notes)];
    output::print(&text::render(&document))?;
    if let Some(path) = &options.markdown {
        output::write_file(path, &markdown::render(&document))?;
    }
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn only_in(path: &Path, result: &Measured) -> String {
    format!("Only in {}: {}", path.display(), result.key.title(result.engine.as_deref()))
}
