//! A dump for the terminal.

use std::fmt::Display;

use console::style;
use crease_jit::watch::{Compilation, Line, Position, Remark, RemarkKind};
use similar::ChangeTag;

use super::heat::Heats;
use super::profile::Shares;
use super::sources::Sources;
use super::view::{self, Stage, View};
use super::{Dumped, columns, diff, history};

/// The column at which an IR line's location starts.
const LOCATION_COLUMN: usize = 56;
/// Unchanged lines on either side of a change.
const DIFF_CONTEXT: usize = 2;

pub fn heading(method: &impl Display) -> String {
    format!("{}\n", style(format!("== {method}")).bold())
}

fn opening(dump: &Dumped) -> String {
    format!("{}{}\n", heading(&dump.name), history::describe(dump.compilation).join("\n"))
}

/// Nothing if the body is empty.
pub fn section(title: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("\n{}\n{body}", style(format!("-- {title}")).bold()) }
}

pub fn render(dump: &Dumped, view: Option<View>) -> String {
    let shares = Shares::of(dump.compilation);
    let show = |view: View| match view {
        View::Stage(Stage::Remarks) => remarks(dump.compilation.remarks.iter()),
        View::Stage(Stage::Asm) => assembly(dump.compilation, dump.sources),
        View::Stage(Stage::Inlining) => {
            view.lines(dump.compilation).iter().map(|it| format!("{}\n", it.text)).collect()
        }
        _ => ir(view.lines(dump.compilation).iter().map(|line| (None, line, dump.compilation))),
    };
    let stage = |title, stage| section(title, &show(View::Stage(stage)));
    let source = || section("source", &source(dump, shares.as_ref()));
    let body = match (view, &shares) {
        (Some(View::Stage(Stage::Asm)), Some(shares)) => summary(shares) + &stage("asm", Stage::Asm),
        (Some(view), _) => format!("\n{}", show(view)),
        (None, Some(shares)) => summary(shares) + &source() + &stage("asm", Stage::Asm),
        (None, None) => {
            source() + &stage("ir", Stage::Ir) + &stage("folded", Stage::Folded) + &stage("remarks", Stage::Remarks)
        }
    };
    opening(dump) + &body
}

/// The machine code of each.
pub fn side_by_side(name: &str, compilations: &[Compilation], sources: &Sources) -> String {
    let profile = Shares::of(&compilations[0]).as_ref().map(summary).unwrap_or_default();
    heading(&name) + &profile + &columns::render(compilations, sources)
}

/// Each remark after its heat. They are all of one kind, and in order.
pub fn hottest_remarks(dump: &Dumped, kind: RemarkKind) -> String {
    let compilation = dump.compilation;
    let shares = Shares::of(compilation);
    let heats = Heats::of(compilation);
    let heat = |remark: &Remark| {
        let heat = heats.of_remark(compilation, remark);
        let decimals = if heat.frequency < 10.0 { 2 } else { 0 };
        format!("{}{:>9.decimals$}×  ", margin(shares.as_ref(), |shares| shares.percent(heat.samples)), heat.frequency)
    };
    let body = match kind {
        _ if !compilation.remarks.is_empty() => remark_rows(&Vec::from_iter(&compilation.remarks), heat),
        RemarkKind::Done => "nothing was rewritten\n".to_owned(),
        RemarkKind::Missed => "nothing was missed\n".to_owned(),
        RemarkKind::Deoptimised => "nothing was deoptimised\n".to_owned(),
    };
    format!("{}\n{body}", opening(dump))
}

/// What each pass changed, or what one did.
pub fn changes(dump: &Dumped, only: Option<&str>) -> String {
    let compilation = dump.compilation;
    let mut body = String::new();
    for change in diff::changes(compilation).filter(|change| only.is_none_or(|pass| pass == change.step.name)) {
        let is_reason = |remark: &&Remark| remark.step == change.index && remark.kind == RemarkKind::Done;
        let reasons = compilation.remarks.iter().filter(is_reason);
        let reasons = if reasons.clone().next().is_some() { remarks(reasons) } else { String::new() };
        body += &section(&change.step.name, &(reasons + &hunks(&change.lines, compilation, compilation)));
    }
    if body.is_empty() {
        body = format!("\n{} left the IR as it was\n", only.unwrap_or("the passes"));
    }
    opening(dump) + &body
}

/// The changed lines, and a few around them. Those that were removed are of `old`, and the others of `new`.
pub fn hunks(lines: &[(ChangeTag, &Line)], old: &Compilation, new: &Compilation) -> String {
    let is_near_change = |&index: &usize| {
        let near = index.saturating_sub(DIFF_CONTEXT)..lines.len().min(index + DIFF_CONTEXT + 1);
        lines[near].iter().any(|(tag, _)| *tag != ChangeTag::Equal)
    };
    let shown: Vec<usize> = (0..lines.len()).filter(is_near_change).collect();
    let row = |&index: &usize| {
        let (tag, line) = lines[index];
        (Some(tag), line, if tag == ChangeTag::Delete { old } else { new })
    };
    let hunks: Vec<_> = shown.chunk_by(|a, b| a + 1 == *b).map(|hunk| ir(hunk.iter().map(row))).collect();
    hunks.join("   ⋮\n")
}

/// Whether a line starts the code of another source line than `last`, which it then becomes.
fn moves_on(line: &Line, last: &mut Option<(usize, Option<u16>)>) -> Option<Position> {
    line.at.filter(|at| last.replace((at.scope, at.line)) != Some((at.scope, at.line)))
}

fn ir<'a>(lines: impl Iterator<Item = (Option<ChangeTag>, &'a Line, &'a Compilation)>) -> String {
    let (mut text, mut last) = (String::new(), None);
    for (tag, line, compilation) in lines {
        text += &match tag {
            Some(ChangeTag::Insert) => style(format!("+{}", line.text)).green().to_string(),
            Some(ChangeTag::Delete) => style(format!("-{}", line.text)).red().to_string(),
            Some(ChangeTag::Equal) => format!(" {}", line.text),
            None => line.text.clone(),
        };
        if let Some(at) = moves_on(line, &mut last) {
            let gap = LOCATION_COLUMN.saturating_sub(line.text.chars().count());
            text += &format!("{:gap$} {}", "", style(format!("// {}", view::provenance(compilation, at))).dim());
        }
        text.push('\n');
    }
    text
}

pub struct AssemblyRow {
    /// Its share of the time, if there is a profile.
    pub margin: String,
    pub text: String,
    /// It names the source line of the instructions that follow.
    pub is_source: bool,
}

pub fn assembly_rows(compilation: &Compilation, sources: &Sources) -> Vec<AssemblyRow> {
    let shares = Shares::of(compilation);
    let (mut rows, mut last) = (Vec::new(), None);
    for line in &compilation.asm {
        if let Some(at) = moves_on(line, &mut last) {
            let source = at.line.and_then(|number| sources.line(compilation.method_at(at), number));
            let comment = format!("; {}  {}", view::provenance(compilation, at), source.unwrap_or("").trim());
            let margin = margin(shares.as_ref(), |_| None);
            rows.push(AssemblyRow { margin, text: comment.trim_end().to_owned(), is_source: true });
        }
        let margin = margin(shares.as_ref(), |shares| shares.percent(line.samples));
        rows.push(AssemblyRow { margin, text: line.text.clone(), is_source: false });
    }
    rows
}

pub fn assembly(compilation: &Compilation, sources: &Sources) -> String {
    let line = |AssemblyRow { margin, text, is_source }| {
        format!("{margin}{}\n", if is_source { style(text).dim() } else { style(text) })
    };
    assembly_rows(compilation, sources).into_iter().map(line).collect()
}

fn source(dump: &Dumped, shares: Option<&Shares>) -> String {
    let lines = dump.sources.of_method(&dump.compilation.methods[0]);
    if shares.is_none() && lines.iter().all(|(_, text)| text.is_empty()) {
        return String::new();
    }
    let show = |&(number, text): &(u16, &str)| {
        let margin = margin(shares, |shares| shares.of_line(0, number));
        format!("{margin}{}  {text}", style(format!("{number:4}")).dim()).trim_end().to_owned() + "\n"
    };
    lines.iter().map(show).collect()
}

/// The column of percentages, if there is a profile.
fn margin(shares: Option<&Shares>, percent: impl FnOnce(&Shares) -> Option<f64>) -> String {
    match shares.map(percent) {
        None => String::new(),
        Some(None) => " ".repeat(7),
        Some(Some(percent)) => style(format!("{percent:5.1}% ")).yellow().to_string(),
    }
}

fn summary(shares: &Shares) -> String {
    let row = |(name, percent)| format!("{}{name}\n", margin(Some(shares), |_| Some(percent)));
    section(&format!("profile: {} samples", shares.samples), &shares.summary().into_iter().map(row).collect::<String>())
}

/// What was done, in order, then what was not.
fn remarks<'a>(remarks: impl Iterator<Item = &'a Remark>) -> String {
    let mut remarks: Vec<_> = remarks.collect();
    if remarks.is_empty() {
        return "nothing was rewritten\n".to_owned();
    }
    remarks.sort_by_key(|remark| remark.kind);
    remark_rows(&remarks, |_| String::new())
}

/// A run of equal remarks is one line.
fn remark_rows(remarks: &[&Remark], margin: impl Fn(&Remark) -> String) -> String {
    let rule = |remark: &Remark| format!("{}:{}", remark.pass, remark.rule);
    let location_width = remarks.iter().map(|remark| remark.location.chars().count()).max().unwrap_or(0);
    let rule_width = remarks.iter().map(|remark| rule(remark).len()).max().unwrap_or(0);
    let line = |remark: &&Remark| {
        let message = match remark.kind {
            RemarkKind::Done => style(&remark.message),
            RemarkKind::Missed => style(&remark.message).yellow(),
            RemarkKind::Deoptimised => style(&remark.message).red(),
        };
        let rule = style(format!("{:rule_width$}", rule(remark))).cyan();
        format!("{}{:location_width$}  {rule}  {message}", margin(remark), remark.location)
    };
    let lines: Vec<_> = remarks.iter().map(line).collect();
    let run = |run: &[String]| {
        if run.len() > 1 { format!("{} (×{})\n", run[0], run.len()) } else { format!("{}\n", run[0]) }
    };
    lines.chunk_by(|a, b| a == b).map(run).collect()
}
