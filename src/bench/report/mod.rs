//! The last stage: writing the results.
//!
//! `summary` lays them out as a `document`, which `text`, `markdown` and `html` render. `json` and `csv` write JMH's
//! formats straight from the results.

mod cells;
mod changes;
mod csv;
pub mod document;
pub mod figures;
mod html;
mod json;
pub mod labels;
mod listing;
mod machine;
pub mod markdown;
pub mod params;
mod summary;
mod table;
pub mod text;

use anyhow::Result;

use super::options::{BenchOptions, ReportFiles};
use super::summarise::results::Results;
use crate::output;

/// Fails now, and not after minutes of measuring.
pub fn check_files(ReportFiles { json, csv, markdown, html }: &ReportFiles) -> Result<()> {
    [json, csv, markdown, html].into_iter().flatten().try_for_each(|path| output::check_writable(path))
}

/// Prints the table and writes the files. All are tried, and the first failure is returned.
pub fn write(results: &Results, options: &BenchOptions) -> Result<()> {
    let files = &options.files;
    let document = summary::of(results);
    let mut outcomes = vec![output::print(&text::render(&document))];
    if let Some(path) = &files.json {
        outcomes.push(json::render(results).and_then(|json| output::write_file(path, &json)));
    }
    if let Some(path) = &files.csv {
        outcomes.push(output::write_file(path, &csv::render(results)));
    }
    if let Some(path) = &files.markdown {
        outcomes.push(output::write_file(path, &markdown::render(&document)));
    }
    if let Some(path) = &files.html {
        outcomes.push(output::write_file(path, &html::render(results, &document, options)));
    }
    outcomes.into_iter().collect()
}
