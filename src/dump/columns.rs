//! Several compilers' machine code, side by side.

use console::{Alignment, Term, measure_text_width, pad_str, style, truncate_str};
use crease_jit::syntax;
use crease_jit::watch::Compilation;

use super::history;
use super::sources::Sources;
use super::text::{self, AssemblyRow};

const GUTTER: &str = " │ ";
/// A column's width where there is no terminal to ask, and the most that it takes of one.
const USUAL_WIDTH: usize = 78;
const GREATEST_WIDTH: usize = 110;
/// With less than this for each, the listings come one after another.
const LEAST_WIDTH: usize = 48;
/// Of the rest of a line that is too long.
const HANGING_INDENT: &str = "            ";

pub fn render(compilations: &[Compilation], sources: &Sources) -> String {
    let Some(width) = column_width(compilations.len()) else {
        return compilations.iter().map(|compilation| alone(compilation, sources)).collect();
    };
    let heads: Vec<_> = compilations.iter().map(|compilation| head(compilation, width)).collect();
    let rules = vec![vec![style("─".repeat(width)).dim().to_string()]; compilations.len()];
    let bodies: Vec<_> = compilations.iter().map(|compilation| body(compilation, sources, width)).collect();
    format!("\n{}", [heads, rules, bodies].map(|columns| beside(&columns, width)).concat())
}

/// `None` if they do not fit.
fn column_width(columns: usize) -> Option<usize> {
    let stated = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let terminal = Some(Term::stdout()).filter(Term::is_term).and_then(|terminal| terminal.size_checked());
    let width = match stated.or(terminal.map(|(_, columns)| usize::from(columns))) {
        Some(total) => total.saturating_sub(measure_text_width(GUTTER) * (columns - 1)) / columns,
        None => USUAL_WIDTH,
    };
    (columns > 1 && width >= LEAST_WIDTH).then_some(width.min(GREATEST_WIDTH))
}

pub fn instruction_count(compilation: &Compilation) -> usize {
    compilation.asm.iter().filter(|line| syntax::is_instruction(&line.text)).count()
}

fn title(compilation: &Compilation) -> String {
    format!("{}: {} instructions", compilation.compiler, instruction_count(compilation))
}

fn alone(compilation: &Compilation, sources: &Sources) -> String {
    let history = history::describe(compilation).join("\n");
    text::section(&title(compilation), &format!("{history}\n\n{}", text::assembly(compilation, sources)))
}

fn head(compilation: &Compilation, width: usize) -> Vec<String> {
    let mut rows = vec![style(title(compilation)).bold().to_string()];
    rows.extend(history::describe(compilation).iter().flat_map(|line| wrap(line, width, "  ")));
    rows
}

/// Only a source line is cut short.
fn body(compilation: &Compilation, sources: &Sources, width: usize) -> Vec<String> {
    let mut rows = Vec::new();
    for AssemblyRow { mut margin, text, is_source } in text::assembly_rows(compilation, sources) {
        let margin_width = measure_text_width(&margin);
        let room = width - margin_width;
        if is_source {
            rows.push(format!("{margin}{}", style(truncate_str(&text, room, "…")).dim()));
            continue;
        }
        let text = if measure_text_width(&text) > room { syntax::compact(&text) } else { text };
        for part in wrap(&text, room, HANGING_INDENT) {
            rows.push(format!("{margin}{part}"));
            margin = " ".repeat(margin_width);
        }
    }
    rows
}

fn wrap(line: &str, width: usize, indent: &str) -> Vec<String> {
    let options = textwrap::Options::new(width).subsequent_indent(indent);
    textwrap::wrap(line, options).into_iter().map(String::from).collect()
}

fn beside(columns: &[Vec<String>], width: usize) -> String {
    let mut text = String::new();
    for index in 0..columns.iter().map(Vec::len).max().unwrap_or(0) {
        let cells = columns.iter().map(|column| column.get(index).map_or("", String::as_str));
        let cells: Vec<_> = cells.map(|cell| pad_str(cell, width, Alignment::Left, None)).collect();
        text += cells.join(GUTTER).trim_end();
        text.push('\n');
    }
    text
}
