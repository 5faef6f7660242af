//! A row's IR for the HTML page, in the form that `crease dump` prints.

use anyhow::Result;

use crate::bench::options::BenchOptions;
use crate::bench::plan::case::Case;
use crate::bench::plan::lineup::JIT;
use crate::bench::summarise::results::Results;
use crate::bench::summarise::row::Row;
use crate::dump::methods::Method;
use crate::dump::{self, warm_up};
use crate::interrupt;

/// None unless the row ran on `jit`: one that failed there might hang here.
pub fn of(results: &Results, row: &Row, options: &BenchOptions) -> Option<String> {
    let jit = results.engines.iter().position(|engine| engine.name == JIT)?;
    if row.cells[jit].finished().is_none() || interrupt::is_pending() {
        return None;
    }
    match dump(row.case, options) {
        Ok(listing) => Some(listing),
        Err(_) if interrupt::is_pending() => None,
        Err(error) => Some(format!("{error:#}\n")),
    }
}

fn dump(case: &Case, options: &BenchOptions) -> Result<String> {
    let targets = case.program.targets;
    let methods = case.plan.roles.iter().map(|role| Method::find(targets, &role.method));
    let methods: Vec<Method> = methods.collect::<Result<_>>()?;
    let compilations = warm_up::compile_in_case(case, &methods, &options.vm)?;
    dump::plain_text(&methods, &compilations, &options.targets, &targets.jdk)
}
