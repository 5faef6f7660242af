//! A row's IR for the HTML page, in the form that `crease dump` prints.

use anyhow::Result;

use crate::bench::options::BenchOptions;
use crate::bench::plan::case::Case;
use crate::bench::plan::lineup::JIT;
use crate::bench::run::interrupt;
use crate::bench::summarise::results::Results;
use crate::bench::summarise::row::Row;
use crate::dump::methods::Method;
use crate::dump::{self, warm_up};
use crate::java::class_path::ClassPath;
use crate::java::targets::Targets;

pub struct Listings<'a> {
    pub options: &'a BenchOptions,
    pub targets: &'a Targets,
    /// With the drivers.
    pub class_path: &'a ClassPath,
}

impl Listings<'_> {
    /// None unless the row ran on `jit`: one that failed there might hang here.
    pub fn of(&self, results: &Results, row: &Row) -> Option<String> {
        let jit = results.engines.iter().position(|engine| engine.name == JIT)?;
        if row.cells[jit].finished().is_none() || interrupt::is_pending() {
            return None;
        }
        match self.dump(row.case) {
            Ok(listing) => Some(listing),
            Err(_) if interrupt::is_pending() => None,
            Err(error) => Some(format!("{error:#}\n")),
        }
    }

    fn dump(&self, case: &Case) -> Result<String> {
        let jdk = &self.targets.jdk;
        let methods = case.plan.roles.iter().map(|role| Method::find(self.targets, &role.method));
        let methods: Vec<Method> = methods.collect::<Result<_>>()?;
        let compilations = warm_up::compile_in_case(case, &methods, jdk, &self.options.vm, self.class_path)?;
        dump::plain_text(&methods, &compilations, &self.options.targets, jdk)
    }
}
