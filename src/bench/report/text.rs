//! A document for the terminal.

use console::{Alignment, Style, measure_text_width, pad_str, style};

use super::document::{Block, Entry, Line, LineKind, Table, Tone};

pub fn text(document: &[Block]) -> String {
    let block = |block: &Block| match block {
        Block::Heading(heading) => format!("{}\n", style(heading).bold().underlined()),
        Block::Table(it) => table(it),
        Block::Notes(notes) => notes
            .iter()
            .map(|(label, note)| format!("{}\n", printable(&format!("{label} {note}")).trim_start()))
            .collect(),
        Block::Facts(facts) => {
            facts.iter().map(|(name, value)| printable(&format!("{name}: {value}")) + "\n").collect()
        }
    };
    document.iter().map(block).collect::<Vec<_>>().join("\n")
}

/// Keeps a user's text on its line, and from commanding the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn table(table: &Table) -> String {
    let columns: Vec<Vec<String>> = (0..table.columns.len()).map(|index| column(table, index)).collect();
    let line = |index: usize| {
        let line = columns.iter().map(|column| column[index].as_str()).collect::<Vec<_>>().join("  ");
        let look = if index == 0 { Style::new().bold() } else { Style::new() };
        format!("{}\n", look.apply_to(line.trim_end()))
    };
    (0..=table.lines.len()).map(line).collect()
}

/// The heading and then the cells, all of one width.
fn column(table: &Table, index: usize) -> Vec<String> {
    let column = &table.columns[index];
    let alignment = if column.holds_figures { Alignment::Right } else { Alignment::Left };
    let part = |alignment, text: &dyn Fn(&Line, &Entry) -> String| {
        padded(table.lines.iter().map(|line| text(line, &line.entries[index])).collect(), alignment)
    };
    let indent = |line: &Line| if index == 0 && line.kind == LineKind::Secondary { "  " } else { "" };
    let parts = [
        part(alignment, &|line, entry| format!("{}{}", indent(line), printable(&entry.main))),
        part(Alignment::Left, &|_, entry| entry.range.clone()),
        part(Alignment::Left, &|_, entry| remark(entry)),
    ];
    let cell = |line: usize| {
        parts.iter().map(|part| part[line].as_str()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    };
    padded([printable(&column.heading)].into_iter().chain((0..table.lines.len()).map(cell)).collect(), alignment)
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
