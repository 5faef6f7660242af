//! The forms in which results are written.

mod csv;
pub mod document;
pub mod figures;
mod html;
mod json;
mod machine;
mod markdown;
mod summary;
mod text;

use std::collections::BTreeMap;

use anyhow::Result;

pub use self::markdown::markdown;
pub use self::text::{printable, text};
use super::engine::Engine;
use super::options::ReportFiles;
use super::results::{Results, Row};
use crate::output;

/// The parameter that names the engine, in JMH's formats.
pub const ENGINE_PARAM: &str = "engine";

/// Fails now, and not after minutes of measuring.
pub fn check_files(ReportFiles { json, csv, markdown, html }: &ReportFiles) -> Result<()> {
    [json, csv, markdown, html].into_iter().flatten().try_for_each(|path| output::check_writable(path))
}

/// Prints the table and writes the files. One that fails does not cost the others. `ir` is for the page.
pub fn write(results: &Results, files: &ReportFiles, ir: &dyn Fn(&Row) -> Option<String>) -> Result<()> {
    let document = summary::of(results);
    let mut outcome = output::print(&text(&document));
    let reports: [(_, &dyn Fn() -> Result<String>); 4] = [
        (&files.json, &|| json::json(results)),
        (&files.csv, &|| Ok(csv::csv(results))),
        (&files.markdown, &|| Ok(markdown(&document))),
        (&files.html, &|| Ok(html::page(results, &document, ir))),
    ];
    for (path, report) in reports {
        if let Some(path) = path {
            outcome = outcome.and(report().and_then(|report| output::write_file(path, &report)));
        }
    }
    outcome
}

/// A row's parameters with the engine among them. A benchmark's own may have the name that the engine needs.
fn params_with_engine<'a>(row: &'a Row, engine: &'a Engine) -> BTreeMap<&'a str, &'a str> {
    let key = |name: &'a str| if name == ENGINE_PARAM { "param.engine" } else { name };
    let own = row.case.params.iter().map(|(name, value)| (key(name), value.as_str()));
    own.chain([(ENGINE_PARAM, engine.name.as_str())]).collect()
}
