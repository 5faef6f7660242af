//! A document for the terminal.

use console::{Alignment, measure_text_width, pad_str, style};

use super::document::{Block, Column, Entry, Line, LineKind, Table, Tone};
use crate::output::printable;

const WIDEST_LABEL: usize = 48;
/// After this many lines, the next group repeats the columns' headings.
const LINES_OF_SCREEN: usize = 40;

pub fn render(document: &[Block]) -> String {
    document.iter().map(block).collect::<Vec<_>>().join("\n")
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(heading) => format!("{}\n", style(heading).bold().underlined()),
        Block::Table(content) => table(content),
        Block::Notes(notes) => notes.iter().map(|note| note.to_line() + "\n").collect(),
        Block::Facts(facts) => {
            facts.iter().map(|(name, value)| printable(&format!("{name}: {value}")) + "\n").collect()
        }
    }
}

fn table(table: &Table) -> String {
    let is_grouped = table.lines.iter().any(|line| line.kind == LineKind::Group);
    let lines: Vec<Line> =
        if is_grouped { table.lines.iter().flat_map(wrapped).collect() } else { table.lines.clone() };
    let columns: Vec<Vec<String>> =
        table.columns.iter().zip(0..).map(|(it, index)| column(it, index, &lines)).collect();
    let across = |index: usize| {
        let cells: Vec<&str> = columns.iter().map(|column| column[index].as_str()).collect();
        cells.join("  ").trim_end().to_owned()
    };
    let headings = format!("{}\n", style(across(0)).bold());
    let mut text = headings.clone();
    let mut last_headings = 0;
    for (index, line) in lines.iter().enumerate() {
        if line.kind != LineKind::Group {
            text += &format!("{}\n", across(index + 1));
            continue;
        }
        if index >= last_headings + LINES_OF_SCREEN {
            text += &format!("\n{headings}");
            last_headings = index;
        }
        text += &format!("{}\n", style(printable(&line.entries[0].main)).bold());
    }
    text
}

/// A line indented under its group, with more lines for what does not fit in its first column.
fn wrapped(line: &Line) -> Vec<Line> {
    if matches!(line.kind, LineKind::Group | LineKind::Footer) {
        return vec![line.clone()];
    }
    let options = textwrap::Options::new(WIDEST_LABEL).initial_indent("  ").subsequent_indent("      ");
    let label = printable(&line.entries[0].main);
    let mut lines = Vec::new();
    for part in textwrap::wrap(&label, options) {
        let mut entries =
            if lines.is_empty() { line.entries.clone() } else { vec![Entry::default(); line.entries.len()] };
        entries[0] = Entry::text(part);
        lines.push(Line { kind: line.kind, entries });
    }
    lines
}

/// The heading and then the cells, all of one width. Within the cells, each of the three parts lines up too.
fn column(column: &Column, index: usize, lines: &[Line]) -> Vec<String> {
    let mut mains = Vec::new();
    let mut ranges = Vec::new();
    let mut remarks = Vec::new();
    let blank = Entry::default();
    for line in lines {
        // A group's heading runs across the columns, and does not widen the first.
        let entry = if line.kind == LineKind::Group { &blank } else { &line.entries[index] };
        let indent = if index == 0 && line.kind == LineKind::Secondary { "  " } else { "" };
        mains.push(format!("{indent}{}", printable(&entry.main)));
        ranges.push(entry.range.clone());
        remarks.push(remark(entry));
    }
    let alignment = if column.holds_figures { Alignment::Right } else { Alignment::Left };
    let mains = padded(mains, alignment);
    let ranges = padded(ranges, Alignment::Left);
    let remarks = padded(remarks, Alignment::Left);

    let mut cells = vec![printable(&column.heading)];
    for line in 0..lines.len() {
        let mut parts = vec![mains[line].as_str(), &ranges[line], &remarks[line]];
        parts.retain(|part| !part.is_empty());
        cells.push(parts.join(" "));
    }
    padded(cells, alignment)
}

fn remark(entry: &Entry) -> String {
    let remark = style(&entry.remark);
    match entry.tone {
        _ if entry.remark.is_empty() => String::new(),
        Tone::Plain => remark.dim().to_string(),
        Tone::Good => remark.green().to_string(),
        Tone::Bad => remark.red().to_string(),
        Tone::Warning => remark.yellow().to_string(),
    }
}

fn padded(texts: Vec<String>, alignment: Alignment) -> Vec<String> {
    let width = texts.iter().map(|text| measure_text_width(text)).max().unwrap_or(0);
    texts.iter().map(|text| pad_str(text, width, alignment, None).into_owned()).collect()
}
