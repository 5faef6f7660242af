//! What a child's JIT writes about its work, read while the child runs.

use std::io::Read;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use crate::bench::engine::Engine;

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
        let whole = self.unread.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let lines: Vec<u8> = self.unread.drain(..whole).collect();
        Ok(String::from_utf8_lossy(&lines).lines().filter_map(parse).collect())
    }
}

fn parse(line: &str) -> Option<Event> {
    // A method's name may have spaces in it, as Kotlin allows.
    if let Some(compilation) = line.strip_prefix("compiled ") {
        let (method, passes) = compilation.rsplit_once(" by ")?;
        let is_of_interest = !method.starts_with(HARNESS) && !passes.is_empty();
        return is_of_interest.then(|| Event::Fired(passes.split(',').map(str::to_owned).collect()));
    }
    let words: Vec<&str> = line.split_whitespace().collect();
    let at = words.iter().position(|word| word.contains("::")).filter(|&at| !words[at].starts_with(HARNESS))?;
    let deoptimised = || Event::Deoptimised(words[at].to_owned());
    match words[at.checked_sub(1)?] {
        "deoptimised" => Some(deoptimised()),
        // HotSpot's tiers 2 and 3 gather profiles, and are thrown away as a matter of course.
        "1" | "4" => line.contains("made not entrant").then(deoptimised),
        _ => None,
    }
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
