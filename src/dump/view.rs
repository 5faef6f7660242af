//! The listings that a compilation can be seen as.

use std::borrow::Cow;

use anyhow::Result;
use clap::ValueEnum;
use crease_jit::watch::{Compilation, Line, Origin, Position, Remark};

use super::inlining;
use crate::{cli, usage};

/// The method of a benchmark's driver that calls the benchmark.
pub const MEASURING_LOOP: &str = "$noinline$loop";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Stage {
    /// The class file's code
    Bytecode,
    /// The SSA form as built
    Ir,
    /// The same after the folds
    Folded,
    /// After every pass
    Final,
    /// What Cranelift is given
    Clif,
    /// The machine code, with source lines
    Asm,
    /// What each pass did, and what it did not do
    Remarks,
    /// The tree of calls that were inlined, and why the others were not
    Inlining,
    /// How long each pass and phase of the compilation took
    Times,
    /// What the code assumes of the loaded classes, and what it embeds
    Dependencies,
}

#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Stage(Stage),
    /// The IR before the first run of a pass.
    Before(&'static str),
    /// The IR after its last.
    After(&'static str),
}

impl View {
    pub fn lines(self, compilation: &Compilation) -> Cow<'_, [Line]> {
        let steps = || compilation.steps.iter();
        let step = match self {
            View::Stage(Stage::Bytecode) => return bytecode(compilation, 0).into(),
            View::Stage(Stage::Clif) => return compilation.clif[..].into(),
            View::Stage(Stage::Asm) => return compilation.asm[..].into(),
            View::Stage(Stage::Remarks) => return compilation.remarks.iter().map(remark_line).collect(),
            View::Stage(Stage::Inlining) => return inlining::tree(compilation).into(),
            View::Stage(Stage::Times) => return times(compilation).into(),
            View::Stage(Stage::Dependencies) => {
                return compilation.dependencies.iter().cloned().map(Line::plain).collect();
            }
            View::Stage(Stage::Ir) => Some(0),
            View::Stage(Stage::Folded) => Some(compilation.folded),
            View::Stage(Stage::Final) => Some(steps().len() - 1),
            View::Before(pass) => steps().position(|step| step.name == pass).map(|index| index - 1),
            View::After(pass) => steps().rposition(|step| step.name == pass),
        };
        compilation.graph_after(step.expect("each pass has a step")).lines[..].into()
    }
}

/// A pass that has a graph before it, and one after.
pub fn separate_pass(name: &str) -> Result<&'static str> {
    let pass = cli::find_pass(name)?;
    let refusal =
        || usage::wrong_call(format!("`{name}` works within another pass or the back end, and has no IR of its own"));
    pass.has_own_ir().then_some(pass.name).ok_or_else(refusal)
}

fn remark_line(Remark { location, pass, rule, message, .. }: &Remark) -> Line {
    Line::plain(format!("{location}  {pass}:{rule}  {message}"))
}

/// A line for each pass and phase, and one for their sum.
fn times(compilation: &Compilation) -> Vec<Line> {
    let rows = compilation.times.iter().map(|timing| (timing.name.as_str(), timing.microseconds));
    let total: u64 = rows.clone().map(|(_, microseconds)| microseconds).sum();
    let line = |(name, microseconds): (&str, u64)| {
        let percent = 100.0 * microseconds as f64 / total.max(1) as f64;
        Line::plain(format!("{name:16}{microseconds:>8} µs {percent:>5.1}%"))
    };
    rows.chain([("total", total)]).map(line).collect()
}

/// The bytecode of a scope's method, with a position on each instruction.
pub fn bytecode(compilation: &Compilation, scope: usize) -> Vec<Line> {
    let (mut lines, mut line) = (Vec::new(), None);
    for text in compilation.methods[compilation.scopes[scope].method].bytecode.lines() {
        if let Some(number) = text.strip_prefix("line ") {
            line = number.parse().ok();
            continue;
        }
        // A switch's cases are indented further than any offset.
        let offset = text.get(..6).and_then(|offset| offset.trim().parse().ok());
        lines.push(Line::plain(text.to_owned()).at(Position { scope, offset, line }));
    }
    lines
}

pub fn origin(compilation: &Compilation) -> &'static str {
    match compilation.origin {
        Origin::Hot => "compiled when it grew hot",
        Origin::Osr => "compiled for entry at a hot loop",
        Origin::Warm => "compiled from its profile, after the warm-up",
        Origin::Cold => "compiled cold: nothing ran it, so there is no profile",
        Origin::Interpreted => "it ran in the interpreter",
    }
}

/// `File.java:line`, and for inlined code the method and the calls that led there.
pub fn provenance(compilation: &Compilation, at: Position) -> String {
    let Some((_, name)) = compilation.method_at(at).name.split_once('.').filter(|_| at.scope != 0) else {
        return compilation.location(at);
    };
    let mut text = format!("{} in {name}", compilation.location(at));
    for (callee, call) in compilation.call_chain(at).zip(compilation.call_chain(at).skip(1)) {
        let is_same_file = compilation.method_at(callee).file == compilation.method_at(call).file;
        text += &match call.line.filter(|_| is_same_file) {
            Some(line) => format!(" ← line {line}"),
            None => format!(" ← {}", compilation.location(call)),
        };
    }
    text
}
