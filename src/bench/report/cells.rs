//! What the tables of results have in common: a row's labels, scores, and the notes that they cite.

use std::collections::BTreeMap;

use super::document::{Entry, Note, Tone};
use super::figures;
use super::labels::{Labels, Subject};
use crate::bench::summarise::metric::{ALLOCATION, Metric};
use crate::bench::summarise::results::Results;
use crate::bench::summarise::row::Row;
use crate::bench::summarise::warnings;
use crate::bench::units::Mode;

/// Less than this is the harness's own, or a rare event.
const NOTABLE_BYTES: f64 = 0.5;

pub struct Cells<'a> {
    results: &'a Results<'a>,
    pub labels: Labels,
    /// The units tell the two usual modes apart, so a table of those on one thread has no such column.
    shows_modes: bool,
    /// The number of each note, by its text.
    notes: BTreeMap<String, usize>,
}

/// One of a row's secondary results.
pub struct Secondary {
    pub name: String,
    pub unit: String,
    /// One for each engine that was asked for.
    pub scores: Vec<Entry>,
}

impl<'a> Cells<'a> {
    pub fn new(results: &'a Results) -> Cells<'a> {
        let subject = |row: &Row<'a>| Subject {
            name: &row.case.benchmark.name,
            params: row.case.params.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect(),
        };
        let is_usual =
            |row: &Row| matches!(row.case.scale.mode, Mode::Throughput | Mode::AverageTime) && row.case.threads() == 1;
        Cells {
            results,
            labels: Labels::of(&results.rows.iter().map(subject).collect::<Vec<_>>()),
            shows_modes: !results.rows.iter().all(is_usual),
            notes: BTreeMap::new(),
        }
    }

    pub fn mode(&self, row: &Row) -> Entry {
        let mode = row.case.scale.mode.label();
        match row.case.threads() {
            _ if !self.shows_modes => Entry::default(),
            1 => Entry::text(mode),
            threads => Entry::text(format!("{mode}, {threads} threads")),
        }
    }

    /// An engine's score or its failure, with the labels of the notes about it.
    pub fn score(&mut self, row: &Row, engine: usize) -> Entry {
        let cell = &row.cells[engine];
        let mut entry = match cell.failure() {
            Some(_) => Entry { tone: Tone::Bad, ..Entry::text("failed") },
            None => Entry { tone: Tone::Warning, ..score(row.primary(engine).as_ref()) },
        };
        let cause = cell.cause_of_failure().map(str::to_owned);
        for text in cause.into_iter().chain(warnings::of(self.results, row, engine)) {
            let next = self.notes.len() + 1;
            entry.remark += &format!("[{}]", self.notes.entry(text).or_insert(next));
        }
        entry
    }

    /// The notes that the scores have cited.
    pub fn into_notes(self) -> Vec<Note> {
        let by_number: BTreeMap<usize, String> = self.notes.into_iter().map(|(text, number)| (number, text)).collect();
        by_number.into_iter().map(|(number, text)| Note { label: format!("[{number}]"), text }).collect()
    }
}

pub fn secondaries(row: &Row, engines: &[usize]) -> Vec<Secondary> {
    let by_engine: Vec<BTreeMap<String, Metric>> = engines.iter().map(|&engine| row.secondary(engine)).collect();
    let mut units = BTreeMap::new();
    for (label, metric) in by_engine.iter().flatten() {
        if label != ALLOCATION || metric.score >= NOTABLE_BYTES {
            units.insert(label, &metric.unit);
        }
    }

    let mut secondaries = Vec::new();
    for (label, unit) in units {
        let is_allocation = label == ALLOCATION;
        let entry = |metrics: &BTreeMap<String, Metric>| match metrics.get(label) {
            Some(bytes) if is_allocation => Entry::text(format!("{:.1}", bytes.score).trim_end_matches(".0")),
            metric => score(metric),
        };
        let name = if is_allocation { "allocated" } else { label };
        secondaries.push(Secondary {
            name: name.to_owned(),
            unit: unit.clone(),
            scores: by_engine.iter().map(entry).collect(),
        });
    }
    secondaries
}

pub fn score(metric: Option<&Metric>) -> Entry {
    metric.map(|metric| figures::score(metric.score, metric.error)).unwrap_or_default()
}
