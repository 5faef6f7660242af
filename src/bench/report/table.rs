//! The main table: a line for each row of the results, and a column for each engine and each ratio.

use std::collections::{BTreeMap, BTreeSet};

use super::document::{Column, Entry, Line, LineKind, Note, Table, Tone};
use super::figures;
use crate::bench::plan::lineup::{self, Comparison};
use crate::bench::summarise::metric::{ALLOCATION, Metric};
use crate::bench::summarise::results::Results;
use crate::bench::summarise::row::Row;
use crate::bench::summarise::warnings;
use crate::bench::units::Mode;

/// Less than this is the harness's own, or a rare event.
const NOTABLE_BYTES: f64 = 0.5;

/// The table, and the notes that its cells cite.
pub fn with_notes(results: &Results) -> (Table, Vec<Note>) {
    let layout = Layout::new(results);
    let mut notes = Vec::new();
    let mut lines = Vec::new();
    for (index, (row, name)) in results.rows.iter().zip(row_names(results)).enumerate() {
        lines.push(Line { kind: LineKind::Main(Some(index)), entries: layout.main_entries(row, name, &mut notes) });
        lines.extend(layout.secondary_lines(row));
    }
    lines.extend(layout.mean_line());
    lines.extend(layout.floor_line());
    (Table::new(layout.columns(), lines), notes)
}

/// What to call the benchmark of each row.
pub fn row_names<'a>(results: &'a Results) -> Vec<&'a str> {
    figures::short_names(results.rows.iter().map(|row| row.case.benchmark.name.as_str()))
}

/// The parameters, engines and ratios that have a column.
struct Layout<'a> {
    results: &'a Results<'a>,
    params: BTreeSet<&'a str>,
    engines: Vec<usize>,
    comparisons: Vec<Comparison>,
}

impl<'a> Layout<'a> {
    fn new(results: &'a Results) -> Layout<'a> {
        let is_shown = |engine: usize| !results.engines[engine].is_swept();
        let mut comparisons = lineup::comparisons(results.engines);
        comparisons.retain(|comparison| is_shown(comparison.numerator));
        Layout {
            results,
            params: results.rows.iter().flat_map(|row| &row.case.params).map(|(name, _)| name.as_str()).collect(),
            engines: (0..results.engines.len()).filter(|&engine| is_shown(engine)).collect(),
            comparisons,
        }
    }

    fn columns(&self) -> Vec<Column> {
        let name = |engine: usize| self.results.engines[engine].name.as_str();
        let mut columns = vec![Column::names("Benchmark")];
        columns.extend(self.params.iter().map(|name| Column::names(format!("({name})"))));
        columns.extend([Column::names("Mode"), Column::names("Units")]);
        columns.extend(self.engines.iter().map(|&engine| Column::figures(name(engine))));
        for &Comparison { numerator, denominator } in &self.comparisons {
            columns.push(Column::figures(format!("{}/{}", name(numerator), name(denominator))));
        }
        columns
    }

    fn main_entries(&self, row: &Row, name: &str, notes: &mut Vec<Note>) -> Vec<Entry> {
        let mut entries = vec![Entry::text(name)];
        entries.extend(self.params.iter().map(|name| Entry::text(row.case.param(name).unwrap_or_default())));
        entries.extend([Entry::text(self.mode(row)), Entry::text(row.case.scale.label())]);
        for &engine in &self.engines {
            entries.push(self.engine_entry(row, engine, notes));
        }
        entries.extend(self.comparisons.iter().map(|&comparison| ratio(row, comparison)));
        entries
    }

    /// An engine's score or its failure, with the labels of the notes about it.
    fn engine_entry(&self, row: &Row, engine: usize, notes: &mut Vec<Note>) -> Entry {
        let cell = &row.cells[engine];
        let mut entry = match cell.failure() {
            Some(_) => Entry { tone: Tone::Bad, ..Entry::text("failed") },
            None => Entry { tone: Tone::Warning, ..score(row.primary(engine).as_ref()) },
        };
        if let Some(cause) = cell.cause_of_failure() {
            entry.remark += &cite(cause, notes);
        }
        for warning in warnings::of(self.results, row, engine) {
            entry.remark += &cite(&warning, notes);
        }
        entry
    }

    /// The units tell the two usual modes apart, so a table of those on one thread has no such column.
    fn mode(&self, row: &Row) -> String {
        let is_usual =
            |row: &Row| matches!(row.case.scale.mode, Mode::Throughput | Mode::AverageTime) && row.case.threads() == 1;
        if self.results.rows.iter().all(is_usual) {
            return String::new();
        }
        let mode = row.case.scale.mode.label();
        match row.case.threads() {
            1 => mode.to_owned(),
            threads => format!("{mode}, {threads} threads"),
        }
    }

    fn secondary_lines(&self, row: &Row) -> Vec<Line> {
        let by_engine: Vec<BTreeMap<String, Metric>> =
            self.engines.iter().map(|&engine| row.secondary(engine)).collect();
        let mut units = BTreeMap::new();
        for (label, metric) in by_engine.iter().flatten() {
            if label != ALLOCATION || metric.score >= NOTABLE_BYTES {
                units.insert(label, &metric.unit);
            }
        }

        let mut lines = Vec::new();
        for (label, unit) in units {
            let is_allocation = label == ALLOCATION;
            let mut entries = self.leading_entries(if is_allocation { "allocated" } else { label }, unit);
            for metrics in &by_engine {
                entries.push(match metrics.get(label) {
                    Some(bytes) if is_allocation => Entry::text(format!("{:.1}", bytes.score).trim_end_matches(".0")),
                    metric => score(metric),
                });
            }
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
        entries.extend(self.engines.iter().map(|&engine| score(floor.primary(engine).as_ref())));
        Some(Line { kind: LineKind::Footer, entries })
    }

    /// The entries before the scores, for a line with no parameters and no mode.
    fn leading_entries(&self, name: &str, unit: &str) -> Vec<Entry> {
        let mut entries = vec![Entry::text(name)];
        entries.extend(self.params.iter().map(|_| Entry::default()));
        entries.extend([Entry::default(), Entry::text(unit)]);
        entries
    }
}

/// The label of the note with this text, which is added if it is new.
fn cite(text: &str, notes: &mut Vec<Note>) -> String {
    if let Some(known) = notes.iter().find(|note| note.text == text) {
        return known.label.clone();
    }
    let label = format!("[{}]", notes.len() + 1);
    notes.push(Note { label: label.clone(), text: text.to_owned() });
    label
}

fn score(metric: Option<&Metric>) -> Entry {
    metric.map(|metric| figures::score(metric.score, metric.error)).unwrap_or_default()
}

fn ratio(row: &Row, comparison: Comparison) -> Entry {
    if !row.is_comparable(comparison) {
        return figures::no_ratio();
    }
    row.ratio(comparison).map(figures::ratio).unwrap_or_default()
}
