//! A dump for the terminal.

use std::fmt::Display;

use console::style;
use crease_jit::watch::{Compilation, Line, Position, Remark, RemarkKind};
use similar::ChangeTag;

use super::profile::Shares;
use super::view::{self, Stage, View};
use super::{Dumped, diff};

/// The column at which an IR line's location starts.
const LOCATION_COLUMN: usize = 56;
/// Unchanged lines on either side of a change.
const DIFF_CONTEXT: usize = 2;

pub fn heading(method: &impl Display) -> String {
    format!("{}\n", style(format!("== {method}")).bold())
}

fn opening(dump: &Dumped) -> String {
    format!("{}{}\n", heading(&dump.name), view::origin(dump.compilation))
}

/// Nothing if the body is empty.
fn section(title: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("\n{}\n{body}", style(format!("-- {title}")).bold()) }
}

pub fn render(dump: &Dumped, view: Option<View>) -> String {
    let shares = Shares::of(dump.compilation);
    let show = |view: View| match view {
        View::Stage(Stage::Remarks) => remarks(dump.compilation.remarks.iter()),
        View::Stage(Stage::Asm) => assembly(dump, shares.as_ref()),
        _ => ir(dump.compilation, view.lines(dump.compilation).iter().map(|line| (None, line))),
    };
    let stage = |title, stage| section(title, &show(View::Stage(stage)));
    let source = || section("source", &source(dump, shares.as_ref()));
    let body = match (view, &shares) {
        (Some(view), _) => format!("\n{}", show(view)),
        (None, Some(shares)) => summary(shares) + &source() + &stage("asm", Stage::Asm),
        (None, None) => {
            source() + &stage("ir", Stage::Ir) + &stage("folded", Stage::Folded) + &stage("remarks", Stage::Remarks)
        }
    };
    opening(dump) + &body
}

/// What each pass changed, or what one did.
pub fn changes(dump: &Dumped, only: Option<&str>) -> String {
    let compilation = dump.compilation;
    let mut body = String::new();
    for change in diff::changes(compilation).filter(|change| only.is_none_or(|pass| pass == change.step.name)) {
        let lines = &change.lines;
        let is_near_change = |&index: &usize| {
            let near = index.saturating_sub(DIFF_CONTEXT)..lines.len().min(index + DIFF_CONTEXT + 1);
            lines[near].iter().any(|(tag, _)| *tag != ChangeTag::Equal)
        };
        let shown: Vec<usize> = (0..lines.len()).filter(is_near_change).collect();
        let hunk = |hunk: &[usize]| ir(compilation, hunk.iter().map(|&index| (Some(lines[index].0), lines[index].1)));
        let hunks: Vec<_> = shown.chunk_by(|a, b| a + 1 == *b).map(hunk).collect();
        let is_reason = |remark: &&Remark| remark.step == change.index && remark.kind == RemarkKind::Done;
        let reasons = compilation.remarks.iter().filter(is_reason);
        let reasons = if reasons.clone().next().is_some() { remarks(reasons) } else { String::new() };
        body += &section(&change.step.name, &(reasons + &hunks.join("   ⋮\n")));
    }
    if body.is_empty() {
        body = format!("\n{} left the IR as it was\n", only.unwrap_or("the passes"));
    }
    opening(dump) + &body
}

/// Whether a line starts the code of another source line than `last`, which it then becomes.
fn moves_on(line: &Line, last: &mut Option<(usize, Option<u16>)>) -> Option<Position> {
    line.at.filter(|at| last.replace((at.scope, at.line)) != Some((at.scope, at.line)))
}

fn ir<'a>(compilation: &Compilation, lines: impl Iterator<Item = (Option<ChangeTag>, &'a Line)>) -> String {
    let (mut text, mut last) = (String::new(), None);
    for (tag, line) in lines {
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

fn assembly(dump: &Dumped, shares: Option<&Shares>) -> String {
    let (mut text, mut last) = (String::new(), None);
    for line in &dump.compilation.asm {
        if let Some(at) = moves_on(line, &mut last) {
            let source = at.line.and_then(|number| dump.sources.line(dump.compilation.method_at(at), number));
            let comment = format!("; {}  {}", view::provenance(dump.compilation, at), source.unwrap_or("").trim());
            text += &format!("{}{}\n", margin(shares, |_| None), style(comment.trim_end()).dim());
        }
        text += &format!("{}{}\n", margin(shares, |shares| shares.percent(line.samples)), line.text);
    }
    text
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

/// What was done, in order, then what was not. A run of equal remarks is one line.
fn remarks<'a>(remarks: impl Iterator<Item = &'a Remark>) -> String {
    let mut remarks: Vec<_> = remarks.collect();
    if remarks.is_empty() {
        return "nothing was rewritten\n".to_owned();
    }
    remarks.sort_by_key(|remark| remark.kind);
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
        format!("{:location_width$}  {rule}  {message}", remark.location)
    };
    let lines: Vec<_> = remarks.iter().map(line).collect();
    let run = |run: &[String]| {
        if run.len() > 1 { format!("{} (×{})\n", run[0], run.len()) } else { format!("{}\n", run[0]) }
    };
    lines.chunk_by(|a, b| a == b).map(run).collect()
}
