//! What a child's JIT writes about its work, read while the child runs.

use std::io::Read;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use crate::bench::plan::engine::Engine;

/// How the names of the harness's own methods begin.
const HARNESS: &str = "crease.";

pub struct JitLog {
    file: NamedTempFile,
    /// The start of a line that is still being written.
    unread: Vec<u8>,
}

#[derive(Debug, PartialEq)]
pub enum Event {
    /// Crease compiled a method, and these passes changed it.
    Fired(Vec<String>),
    /// Optimised code of this method was thrown away.
    Deoptimised(String),
}

impl JitLog {
    pub fn new() -> Result<JitLog> {
        let file = NamedTempFile::with_prefix("crease-jit-log-").context("cannot make a temporary file")?;
        Ok(JitLog { file, unread: Vec::new() })
    }

    /// The flag that makes the engine write it.
    pub fn flag(&self, engine: &Engine) -> String {
        let path = self.file.path().display();
        if engine.is_hotspot {
            format!("-Xlog:jit+compilation=debug:file=\"{path}\":none:filecount=0")
        } else {
            format!("-Xjitlog={path}")
        }
    }

    /// What has happened since the last call, outside the harness's own methods.
    pub fn events(&mut self) -> Result<Vec<Event>> {
        self.file.read_to_end(&mut self.unread)?;
        let Some(last_newline) = self.unread.iter().rposition(|&byte| byte == b'\n') else { return Ok(Vec::new()) };
        let lines: Vec<u8> = self.unread.drain(..=last_newline).collect();
        Ok(String::from_utf8_lossy(&lines).lines().filter_map(parse).collect())
    }
}

fn parse(line: &str) -> Option<Event> {
    match line.strip_prefix("compiled ") {
        Some(compilation) => parse_compilation(compilation),
        None => parse_deoptimisation(line),
    }
}

/// Crease writes `compiled METHOD by PASS,PASS`.
fn parse_compilation(text: &str) -> Option<Event> {
    // A method's name may have spaces in it, as Kotlin allows.
    let (method, passes) = text.rsplit_once(" by ")?;
    let is_of_interest = !method.starts_with(HARNESS) && !passes.is_empty();
    is_of_interest.then(|| Event::Fired(passes.split(',').map(str::to_owned).collect()))
}

/// Crease writes `deoptimised METHOD`. HotSpot writes `… TIER METHOD … made not entrant`.
fn parse_deoptimisation(line: &str) -> Option<Event> {
    let words = line.split_whitespace();
    let mut neighbours = words.clone().zip(words.skip(1));
    let (word_before, method) = neighbours.find(|(_, word)| word.contains("::"))?;
    let is_deoptimisation = match word_before {
        "deoptimised" => true,
        // HotSpot's tiers 2 and 3 gather profiles, and are thrown away as a matter of course.
        "1" | "4" => line.contains("made not entrant"),
        _ => false,
    };
    (is_deoptimisation && !method.starts_with(HARNESS)).then(|| Event::Deoptimised(method.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_lines_of_both_vms() {
        let deoptimised = Some(Event::Deoptimised("a.B::c".to_owned()));
        assert_eq!(parse("deoptimised a.B::c"), deoptimised);
        assert_eq!(parse("  47 %     4       a.B::c @ 7 (60 bytes)   made not entrant: uncommon trap"), deoptimised);
        assert_eq!(parse("compiled a.B::c by gvn,shifts"), Some(Event::Fired(vec!["gvn".into(), "shifts".into()])));
        assert_eq!(parse("compiled a.B::sort by select by gvn"), Some(Event::Fired(vec!["gvn".into()])));
        for routine in [
            "   4       3       a.B::c (60 bytes)   made not entrant",
            "   5       4       a.B::c (60 bytes)",
            "deoptimised crease.Stopwatch::time",
            "compiled a.B::c by ",
            "compiled crease.Stopwatch::time by gvn",
        ] {
            assert_eq!(parse(routine), None, "{routine}");
        }
    }
}
