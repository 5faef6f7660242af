//! The profile's page: the explorer, with a flame graph in front.

mod dumps;
mod overview;

use anyhow::Result;
use crease_jit::Jit;

use self::dumps::Dumps;
use super::summary::Summary;
use super::{Session, sources};
use crate::dump::sources::Sources;
use crate::dump::{Dumped, explorer};
use crate::output::StandardError;

pub fn render(session: &Session, summary: &Summary, jit: Option<&Jit>, errors: &StandardError) -> Result<String> {
    let dumps = Dumps::of(summary, jit, errors);
    let overview = overview::of(&session.program.command, summary, &dumps);
    let files = sources::files(&session.source_roots, &dumps.compilations);
    let sources = &Sources::find(&files, &session.jdk, &dumps.compilations)?;
    let dumped = |(name, compilation)| Dumped { name, compilation, hotspot: None, sources };
    let dumped: Vec<Dumped> = dumps.names.iter().cloned().zip(&dumps.compilations).map(dumped).collect();
    Ok(explorer::page(&dumped, Some(&overview)))
}
