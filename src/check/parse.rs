//! From `/// CHECK` comments to groups of assertions.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;

use super::pattern::Pattern;
use crate::dump::view::{self, Stage, View};
use crate::{cli, usage};

const START: &str = "CHECK-START";
const KINDS: [(&str, Kind); 4] =
    [("CHECK", Kind::Later), ("CHECK-NEXT", Kind::Next), ("CHECK-DAG", Kind::AnyOrder), ("CHECK-NOT", Kind::Not)];

/// The assertions about one listing of one method.
pub struct Group {
    pub place: Place,
    /// What follows `CHECK-START:`.
    pub text: String,
    pub method: String,
    pub view: View,
    pub assertions: Vec<Assertion>,
}

pub struct Assertion {
    pub place: Place,
    /// As written.
    pub text: String,
    pub kind: Kind,
    pub pattern: Pattern,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Later,
    Next,
    AnyOrder,
    Not,
}

/// `File.java:line`.
#[derive(Clone)]
pub struct Place(String);

impl Place {
    pub fn error(&self, error: impl fmt::Display) -> anyhow::Error {
        usage::wrong_call(format!("{self}: {error:#}"))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub fn groups(file: &Path, source: &str) -> Result<Vec<Group>> {
    let mut groups = Vec::new();
    for (line, number) in source.lines().map(str::trim).zip(1..) {
        let comment = line.trim_start_matches('/');
        let (slashes, text) = (line.len() - comment.len(), comment.trim());
        let place = Place(format!("{}:{number}", file.display()));
        let is_directive = text.starts_with("CHECK:") || text.starts_with("CHECK-");
        match slashes {
            3 if text.starts_with("CHECK") => read(text, &place, &mut groups).map_err(|error| place.error(error))?,
            // An assertion that is passed over in silence would seem to hold.
            2 if is_directive => return Err(place.error("an assertion starts with three slashes")),
            _ => {}
        }
    }
    match groups.iter().find(|group| group.assertions.is_empty()) {
        Some(empty) => Err(empty.place.error("this group has no assertion")),
        None => Ok(groups),
    }
}

fn read(text: &str, place: &Place, groups: &mut Vec<Group>) -> Result<()> {
    let (directive, rest) = text.split_once(':').context("expected a colon, as in `CHECK: return 1`")?;
    let (place, rest) = (place.clone(), rest.trim());
    if directive == START {
        let (method, view) = subject(rest)?;
        groups.push(Group { place, text: rest.to_owned(), method: method.to_owned(), view, assertions: Vec::new() });
        return Ok(());
    }
    let unknown = || usage::unknown("directive", directive, KINDS.map(|(name, _)| name).into_iter().chain([START]));
    let &(_, kind) = KINDS.iter().find(|(name, _)| *name == directive).ok_or_else(unknown)?;
    let assertions = &mut groups.last_mut().context("an assertion needs a `CHECK-START:` above it")?.assertions;
    let follows_line = assertions.last().is_some_and(|last| matches!(last.kind, Kind::Later | Kind::Next));
    ensure!(kind != Kind::Next || follows_line, "`CHECK-NEXT` must follow `CHECK` or `CHECK-NEXT`");
    let bound: Vec<&str> = assertions.iter().flat_map(|earlier| earlier.pattern.names()).collect();
    let pattern = Pattern::parse(rest, &bound)?;
    ensure!(kind != Kind::Not || pattern.names().next().is_none(), "`CHECK-NOT` cannot bind a name");
    assertions.push(Assertion { place, text: text.to_owned(), kind, pattern });
    Ok(())
}

fn subject(text: &str) -> Result<(&str, View)> {
    Ok(match text.split_whitespace().collect::<Vec<_>>()[..] {
        [method, pass, "(before)"] => (method, View::Before(view::separate_pass(pass)?)),
        [method, pass, "(after)"] => (method, View::After(cli::find_pass(pass)?.name)),
        [_, pass] if cli::find_pass(pass).is_ok() => bail!("expected `(before)` or `(after)` after the pass"),
        [method, stage] => {
            let stages: Vec<_> = Stage::value_variants().iter().filter_map(Stage::to_possible_value).collect();
            let unknown = |_| usage::unknown("stage", stage, stages.iter().map(|stage| stage.get_name()));
            (method, View::Stage(Stage::from_str(stage, false).map_err(unknown)?))
        }
        _ => bail!("expected `METHOD STAGE`, `METHOD PASS (before)` or `METHOD PASS (after)`"),
    })
}
