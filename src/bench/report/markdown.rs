//! A document in GitHub's Markdown.

use super::document::{Block, Column, Entry, Line, LineKind, Table, Tone};
use super::printable;

pub fn markdown(document: &[Block]) -> String {
    let block = |block: &Block| match block {
        Block::Heading(heading) => format!("### {heading}\n"),
        Block::Table(it) => table(it),
        Block::Notes(notes) => {
            notes.iter().map(|(label, note)| format!("- {}\n", prose(format!("{label} {note}").trim_start()))).collect()
        }
        Block::Facts(facts) => {
            let facts: String =
                facts.iter().map(|(name, value)| format!("- {}: {}\n", prose(name), code(value))).collect();
            format!("<details><summary>Machine and flags</summary>\n\n{facts}\n</details>\n")
        }
    };
    document.iter().map(block).collect::<Vec<_>>().join("\n")
}

fn table(table: &Table) -> String {
    let row = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule = |column: &Column| if column.holds_figures { "--:" } else { ":--" }.to_owned();
    let line = |line: &Line| {
        let cell = |(index, (column, entry)): (usize, (&Column, &Entry))| match line.kind {
            _ if column.holds_figures => figure(entry),
            _ if entry.main.is_empty() => String::new(),
            LineKind::Footer if index == 0 => format!("**{}**", entry.main),
            LineKind::Secondary if index == 0 => format!("&emsp;{}", prose(&entry.main)),
            // A table is cut into cells before its code spans are read.
            _ => code(&entry.main).replace('|', "\\|"),
        };
        row(table.columns.iter().zip(&line.entries).enumerate().map(cell).collect())
    };
    row(table.columns.iter().map(|column| prose(&column.heading)).collect())
        + &row(table.columns.iter().map(rule).collect())
        + &table.lines.iter().map(line).collect::<String>()
}

fn figure(Entry { main, range, remark, tone }: &Entry) -> String {
    let is_loud = matches!(tone, Tone::Good | Tone::Bad) && !remark.is_empty();
    let remark = if is_loud { format!("**{}**", prose(remark)) } else { prose(remark) };
    [main.as_str(), range, &remark].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A code span, in which nothing is markup, a link or a mention.
fn code(text: &str) -> String {
    let fence = "`".repeat(text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0) + 1);
    let gap = if text.contains('`') { " " } else { "" };
    format!("{fence}{gap}{}{gap}{fence}", printable(text))
}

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
