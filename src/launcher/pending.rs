//! The arguments that are not yet read.

use std::collections::VecDeque;

use anyhow::Result;

use super::argfile;
use crate::usage;

/// An `@argfile` is opened only when its turn comes, so one after the main class is left to the program.
#[derive(Default)]
pub struct Pending {
    /// These come first, and none of them names an `@argfile`.
    literal: VecDeque<String>,
    given: VecDeque<String>,
    ignores_argfiles: bool,
}

impl Pending {
    /// Arguments in which `@` means nothing.
    pub fn literal(arguments: Vec<String>) -> Pending {
        Pending { literal: arguments.into(), ..Pending::default() }
    }

    /// Adds arguments that may name an `@argfile`.
    pub fn extend(&mut self, arguments: impl IntoIterator<Item = String>) {
        self.given.extend(arguments);
    }

    pub fn disable_argfiles(&mut self) {
        self.ignores_argfiles = true;
    }

    pub fn next(&mut self) -> Result<Option<String>> {
        while self.literal.is_empty() {
            let Some(argument) = self.given.pop_front() else { break };
            match argument.strip_prefix('@').filter(|rest| !rest.is_empty() && !self.ignores_argfiles) {
                Some(escaped) if escaped.starts_with('@') => return Ok(Some(escaped.to_owned())),
                Some(path) => self.literal = argfile::split(&argfile::read(path)?).into(),
                // A script's `#!` line gives all its options as one argument.
                None if argument.starts_with("--source") && argument.contains(' ') => {
                    for word in argument.split_whitespace().rev() {
                        self.given.push_front(word.to_owned());
                    }
                }
                None => return Ok(Some(argument)),
            }
        }
        Ok(self.literal.pop_front())
    }

    /// The value of an option: after `=` in a long one, or else the next argument.
    pub fn value_of(&mut self, option: &str) -> Result<String> {
        match option.split_once('=') {
            Some((_, value)) => Ok(value.to_owned()),
            None => self.next()?.ok_or_else(|| usage::wrong_call(format!("{option} needs a value"))),
        }
    }

    /// All that are left, as they stand.
    pub fn into_rest(self) -> Vec<String> {
        self.literal.into_iter().chain(self.given).collect()
    }
}
