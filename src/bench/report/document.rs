//! Tables and notes, apart from how the terminal, Markdown and HTML show them.

use crate::output::printable;

pub enum Block {
    Heading(String),
    Table(Table),
    Notes(Vec<Note>),
    /// What was run, and where: names and their values.
    Facts(Vec<(String, String)>),
}

pub struct Note {
    /// What a cell cites it by, such as `[1]`. It is empty for a note about the whole table.
    pub label: String,
    pub text: String,
}

pub struct Table {
    pub columns: Vec<Column>,
    pub lines: Vec<Line>,
}

pub struct Column {
    pub heading: String,
    pub holds_figures: bool,
}

#[derive(Clone)]
pub struct Line {
    pub kind: LineKind,
    /// As many as there are columns.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LineKind {
    /// A heading for the lines under it, in its first entry.
    Group,
    /// With the index of its row in the results, if it has one.
    Main(Option<usize>),
    /// More about the line above.
    Secondary,
    Footer,
}

/// A cell, in three parts that line up down a column.
#[derive(Clone, Default)]
pub struct Entry {
    pub main: String,
    /// An error or an interval.
    pub range: String,
    /// A verdict, or the labels of notes.
    pub remark: String,
    pub tone: Tone,
}

/// How a remark is coloured.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tone {
    #[default]
    Plain,
    Good,
    Bad,
    Warning,
}

impl Note {
    pub fn unlabelled(text: impl Into<String>) -> Note {
        Note { label: String::new(), text: text.into() }
    }

    /// The label and the text, on one line.
    pub fn to_line(&self) -> String {
        printable(&format!("{} {}", self.label, self.text)).trim_start().to_owned()
    }
}

impl Table {
    /// Pads the short lines, and leaves out the columns in which no line has anything.
    pub fn new(columns: Vec<Column>, mut lines: Vec<Line>) -> Table {
        for line in &mut lines {
            line.entries.resize(columns.len(), Entry::default());
        }
        let is_used = |column: usize| lines.iter().any(|line| !line.entries[column].is_empty());
        let used: Vec<bool> = (0..columns.len()).map(is_used).collect();
        let lines = lines.into_iter().map(|line| Line { entries: chosen(line.entries, &used), ..line }).collect();
        Table { columns: chosen(columns, &used), lines }
    }
}

impl Column {
    pub fn names(heading: impl Into<String>) -> Column {
        Column { heading: heading.into(), holds_figures: false }
    }

    pub fn figures(heading: impl Into<String>) -> Column {
        Column { heading: heading.into(), holds_figures: true }
    }
}

impl Entry {
    pub fn text(text: impl Into<String>) -> Entry {
        Entry { main: text.into(), ..Entry::default() }
    }

    fn is_empty(&self) -> bool {
        self.main.is_empty() && self.remark.is_empty()
    }
}

fn chosen<T>(items: Vec<T>, wanted: &[bool]) -> Vec<T> {
    items.into_iter().zip(wanted).filter_map(|(item, wanted)| wanted.then_some(item)).collect()
}
