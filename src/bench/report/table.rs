//! The table of engines: a line for each row of the results, and a column for each engine and each ratio.

use super::cells::{self, Cells};
use super::document::{Column, Entry, Line, LineKind, Note, Table};
use super::figures;
use crate::bench::plan::lineup::{self, Comparison};
use crate::bench::summarise::results::Results;
use crate::bench::summarise::row::Row;

/// The table, and the notes that its cells cite.
pub fn with_notes(results: &Results) -> (Table, Vec<Note>) {
    let mut layout = Layout::new(results);
    let mut lines = Vec::new();
    for (index, row) in results.rows.iter().enumerate() {
        lines.extend(layout.cells.labels.heading(index));
        lines.push(layout.main_line(index, row));
        lines.extend(layout.secondary_lines(row));
    }
    lines.extend(layout.mean_line());
    lines.extend(layout.floor_line());
    (Table::new(layout.columns(), lines), layout.cells.into_notes())
}

/// What to call the benchmark of each row.
pub fn row_names<'a>(results: &'a Results) -> Vec<&'a str> {
    figures::short_names(results.rows.iter().map(|row| row.case.benchmark.name.as_str()))
}

/// The engines and ratios that have a column.
struct Layout<'a> {
    results: &'a Results<'a>,
    cells: Cells<'a>,
    engines: Vec<usize>,
    comparisons: Vec<Comparison>,
}

impl<'a> Layout<'a> {
    fn new(results: &'a Results) -> Layout<'a> {
        let is_shown = |engine: usize| !results.engines[engine].is_swept();
        let mut comparisons = lineup::comparisons(results.engines);
        comparisons.retain(|comparison| is_shown(comparison.numerator));
        let engines = (0..results.engines.len()).filter(|&engine| is_shown(engine)).collect();
        Layout { results, cells: Cells::new(results), engines, comparisons }
    }

    fn columns(&self) -> Vec<Column> {
        let name = |engine: usize| self.results.engines[engine].name.as_str();
        let mut columns = self.cells.labels.columns();
        columns.extend([Column::names("Mode"), Column::names("Units")]);
        columns.extend(self.engines.iter().map(|&engine| Column::figures(name(engine))));
        for &Comparison { numerator, denominator } in &self.comparisons {
            columns.push(Column::figures(format!("{}/{}", name(numerator), name(denominator))));
        }
        columns
    }

    fn main_line(&mut self, index: usize, row: &Row) -> Line {
        let mut entries = self.cells.labels.entries(index);
        entries.extend([self.cells.mode(row), Entry::text(row.case.scale.label())]);
        for &engine in &self.engines {
            entries.push(self.cells.score(row, engine));
        }
        entries.extend(self.comparisons.iter().map(|&comparison| ratio(row, comparison)));
        Line { kind: LineKind::Main(Some(index)), entries }
    }

    fn secondary_lines(&self, row: &Row) -> Vec<Line> {
        let mut lines = Vec::new();
        for secondary in cells::secondaries(row, &self.engines) {
            let mut entries = self.leading_entries(&secondary.name, &secondary.unit);
            entries.extend(secondary.scores);
            lines.push(Line { kind: LineKind::Secondary, entries });
        }
        lines
    }

    fn mean_line(&self) -> Option<Line> {
        if self.comparisons.is_empty() || self.results.rows.len() < 2 {
            return None;
        }
        let mut entries = self.leading_entries("Geometric mean", "");
        entries.extend(self.engines.iter().map(|_| Entry::default()));
        for &comparison in &self.comparisons {
            entries.push(self.results.mean_ratio(comparison).map(figures::ratio).unwrap_or_default());
        }
        Some(Line { kind: LineKind::Footer, entries })
    }

    fn floor_line(&self) -> Option<Line> {
        let floor = self.results.floor.as_ref()?;
        let mut entries = self.leading_entries("Floor (empty benchmark)", &floor.case.scale.label());
        entries.extend(self.engines.iter().map(|&engine| cells::score(floor.primary(engine).as_ref())));
        Some(Line { kind: LineKind::Footer, entries })
    }

    /// The entries before the scores, for a line with no parameters and no mode.
    fn leading_entries(&self, name: &str, unit: &str) -> Vec<Entry> {
        let mut entries = self.cells.labels.other(name);
        entries.extend([Entry::default(), Entry::text(unit)]);
        entries
    }
}

fn ratio(row: &Row, comparison: Comparison) -> Entry {
    if !row.is_comparable(comparison) {
        return figures::no_ratio();
    }
    row.ratio(comparison).map(figures::ratio).unwrap_or_default()
}
