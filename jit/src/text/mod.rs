//! The IR as text, with a table of declarations in place of the VM, so that passes are tested without a JDK.
//!
//! ```text
//! class Point
//! field Point.x I
//! method Point.getX ()I {
//! b0(v0: ref):
//!   v1: int = load v0.x
//!   return v1
//! }
//! b0(v0: ref):
//!   v1: int = call Point.getX(v0) @3 {r0=v0}
//!   return v1
//! ```
//!
//! [`declarations`] reads the first part into a [`Table`], and [`parse`] reads graphs.
#![forbid(unsafe_code)]

#[cfg(test)]
mod addresses;
mod declarations;
mod inline;
mod parse;
mod table;
#[cfg(test)]
mod tests;
mod words;

use std::rc::Rc;

use anyhow::{Context, Result};

use crate::ir::Graph;

struct Unit {
    /// The graph's view, for the tests that also need its addresses and assumptions.
    #[cfg(test)]
    table: Rc<table::Table>,
    /// The lines that the table was read from.
    declarations: String,
    graph: Graph,
}

fn read(text: &str) -> Result<Unit> {
    let parts = declarations::read(text)?;
    let table = Rc::new(parts.table);
    for (method, body) in table.bodies() {
        let name = || format!("in the body of {}", table.view().method_name(method));
        inline::parse_body(table.clone(), &table, method, body).with_context(name)?;
    }
    let graph = parse::graph(table.clone(), &table, table.root, &parts.graph)?;
    Ok(Unit {
        #[cfg(test)]
        table,
        declarations: parts.declarations,
        graph,
    })
}

/// Reads IR text, and prints it again.
pub fn reprint_ir(text: &str) -> Result<String> {
    let unit = read(text)?;
    Ok(unit.declarations + &unit.graph.text())
}
