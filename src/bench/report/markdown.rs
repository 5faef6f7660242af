//! A document in GitHub's Markdown.

use super::document::{Block, Entry, LineKind, Table, Tone};
use crate::output::printable;

pub fn render(document: &[Block]) -> String {
    document.iter().map(block).collect::<Vec<_>>().join("\n")
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(heading) => format!("### {heading}\n"),
        Block::Table(content) => table(content),
        Block::Notes(notes) => notes.iter().map(|note| format!("- {}\n", prose(&note.to_line()))).collect(),
        Block::Facts(facts) => {
            let items = facts.iter().map(|(name, value)| format!("- {}: {}\n", prose(name), code(value)));
            let list: String = items.collect();
            format!("<details><summary>Machine and flags</summary>\n\n{list}\n</details>\n")
        }
    }
}

fn table(table: &Table) -> String {
    let headings = table.columns.iter().map(|column| prose(&column.heading));
    let alignments = table.columns.iter().map(|column| if column.holds_figures { "--:" } else { ":--" });
    let mut text = row(headings) + &row(alignments.map(str::to_owned));
    for line in &table.lines {
        let cells = table.columns.iter().zip(&line.entries).enumerate().map(|(index, (column, entry))| {
            let is_first = index == 0;
            match line.kind {
                _ if column.holds_figures => figure(entry),
                _ if entry.main.is_empty() => String::new(),
                LineKind::Group => format!("**{}**", in_cell(&entry.main)),
                LineKind::Footer if is_first => format!("**{}**", entry.main),
                LineKind::Secondary if is_first => format!("&emsp;{}", prose(&entry.main)),
                _ => in_cell(&entry.main),
            }
        });
        text += &row(cells);
    }
    text
}

/// A table is cut into cells before its code spans are read.
fn in_cell(text: &str) -> String {
    code(text).replace('|', "\\|")
}

fn row(cells: impl Iterator<Item = String>) -> String {
    format!("| {} |\n", cells.collect::<Vec<_>>().join(" | "))
}

fn figure(Entry { main, range, remark, tone }: &Entry) -> String {
    let is_bold = matches!(tone, Tone::Good | Tone::Bad) && !remark.is_empty();
    let remark = if is_bold { format!("**{}**", prose(remark)) } else { prose(remark) };
    let mut parts = vec![main.as_str(), range, &remark];
    parts.retain(|part| !part.is_empty());
    parts.join(" ")
}

/// A code span, in which nothing is markup, a link or a mention.
fn code(text: &str) -> String {
    let longest_run_of_backticks = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run_of_backticks + 1);
    let gap = if text.contains('`') { " " } else { "" };
    format!("{fence}{gap}{}{gap}{fence}", printable(text))
}

/// Text with its markup escaped.
fn prose(text: &str) -> String {
    let escape = |letter: char| match letter {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        // A word joiner keeps `@Param` from calling a user of that name, and `#1` from linking to an issue.
        '@' | '#' => format!("\\{letter}&#8288;"),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    printable(text).chars().map(escape).collect()
}
