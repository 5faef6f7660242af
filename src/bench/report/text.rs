//! A document for the terminal.

use console::{Alignment, measure_text_width, pad_str, style};

use super::document::{Block, Entry, LineKind, Table, Tone};
use crate::output::printable;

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
    let columns: Vec<Vec<String>> = (0..table.columns.len()).map(|index| column(table, index)).collect();
    let line = |index: usize| {
        let cells: Vec<&str> = columns.iter().map(|column| column[index].as_str()).collect();
        cells.join("  ").trim_end().to_owned()
    };
    let mut text = format!("{}\n", style(line(0)).bold());
    for index in 1..=table.lines.len() {
        text += &format!("{}\n", line(index));
    }
    text
}

/// The heading and then the cells, all of one width. Within the cells, each of the three parts lines up too.
fn column(table: &Table, index: usize) -> Vec<String> {
    let mut mains = Vec::new();
    let mut ranges = Vec::new();
    let mut remarks = Vec::new();
    for line in &table.lines {
        let entry = &line.entries[index];
        let indent = if index == 0 && line.kind == LineKind::Secondary { "  " } else { "" };
        mains.push(format!("{indent}{}", printable(&entry.main)));
        ranges.push(entry.range.clone());
        remarks.push(remark(entry));
    }
    let column = &table.columns[index];
    let alignment = if column.holds_figures { Alignment::Right } else { Alignment::Left };
    let mains = padded(mains, alignment);
    let ranges = padded(ranges, Alignment::Left);
    let remarks = padded(remarks, Alignment::Left);

    let mut cells = vec![printable(&column.heading)];
    for line in 0..table.lines.len() {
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
