//! The table of a contrast: a line for each row and engine, and a column for each side and each ratio.

use super::cells::{self, Cells};
use super::document::{Column, Entry, Line, LineKind, Note, Table};
use super::{figures, labels};
use crate::bench::plan::case::Counterpart;
use crate::bench::plan::contrast::Contrast;
use crate::bench::plan::lineup::{self, Comparison};
use crate::bench::summarise::ratio::Verdict;
use crate::bench::summarise::results::{Finding, Results};
use crate::bench::summarise::row::Row;

/// The table, and the notes that its cells cite.
pub fn with_notes(results: &Results, contrast: &Contrast) -> (Table, Vec<Note>) {
    let mut layout = Layout { results, contrast, cells: Cells::new(results), heats: lineup::heats(results.engines) };
    let mut lines = Vec::new();
    for (index, row) in results.rows.iter().enumerate() {
        lines.extend(layout.cells.labels.heading(index));
        for heat in 0..layout.heats.len() {
            lines.push(layout.main_line(index, row, heat));
            lines.extend(layout.secondary_lines(row, heat));
        }
    }
    // The rows of one class have no mean worth knowing.
    if results.rows.len() > 1 && !matches!(contrast, Contrast::Baseline(_)) {
        lines.extend((0..layout.heats.len()).map(|heat| layout.mean_line(heat)));
    }
    (Table::new(layout.columns(), lines), layout.cells.into_notes())
}

/// How many ratios have each verdict.
pub fn tally(results: &Results) -> String {
    let verdicts: Vec<Verdict> = results.findings().iter().map(|found| found.ratio.verdict()).collect();
    let count = |wanted: Verdict| verdicts.iter().filter(|&&verdict| verdict == wanted).count();
    let unclear = count(Verdict::NoDifferenceShown);
    format!("{} faster, {} slower, {unclear} with no clear change.", count(Verdict::Faster), count(Verdict::Slower))
}

/// The ratios that are clearly faster or slower, the slowest first. A short table shows them well enough by itself.
pub fn clear_ones(results: &Results) -> Option<Table> {
    const MOST_ROWS_AT_A_GLANCE: usize = 20;
    let mut findings = results.findings();
    findings.retain(|found| found.ratio.verdict() != Verdict::NoDifferenceShown);
    if results.rows.len() <= MOST_ROWS_AT_A_GLANCE || findings.is_empty() {
        return None;
    }
    findings.sort_by(|first, second| second.ratio.value.total_cmp(&first.ratio.value));
    let names = figures::short_names(findings.iter().map(|found| found.row.case.benchmark.name.as_str()));
    let line = |(found, name): (&Finding, &str)| {
        let case = found.row.case;
        // The title comes last, so that a long one pushes nothing aside.
        let entries = vec![
            figures::change(found.ratio),
            Entry::text(&results.engines[found.comparison.numerator].name),
            Entry::text(case.scale.mode.label()),
            Entry::text(labels::with_params(
                name,
                case.params.iter().map(|(name, value)| (name.as_str(), value.as_str())),
            )),
        ];
        Line { kind: LineKind::Main(None), entries }
    };
    let columns =
        vec![Column::figures("Ratio"), Column::names("Engine"), Column::names("Mode"), Column::names("Benchmark")];
    Some(Table::new(columns, findings.iter().zip(names).map(line).collect()))
}

struct Layout<'a> {
    results: &'a Results<'a>,
    contrast: &'a Contrast,
    cells: Cells<'a>,
    /// For each engine that the user named, its sides. The first is the reference.
    heats: Vec<Vec<usize>>,
}

impl Layout<'_> {
    fn columns(&self) -> Vec<Column> {
        let mut columns = self.cells.labels.columns();
        columns.extend(["Engine", "Mode", "Units"].map(Column::names));
        let sides = self.contrast.sides();
        columns.extend(sides.iter().map(Column::figures));
        columns.extend(sides[1..].iter().map(|side| Column::figures(format!("{side}/{}", sides[0]))));
        columns
    }

    fn main_line(&mut self, index: usize, row: &Row, heat: usize) -> Line {
        let mut entries = if heat == 0 { self.cells.labels.entries(index) } else { self.cells.labels.other("") };
        entries.extend([self.engine(heat), self.cells.mode(row), Entry::text(row.case.scale.label())]);
        for &engine in &self.heats[heat] {
            entries.push(self.cells.score(row, engine));
        }
        entries.extend(self.comparisons(heat).map(|comparison| self.change(row, comparison)));
        Line { kind: LineKind::Main(Some(index)), entries }
    }

    fn secondary_lines(&self, row: &Row, heat: usize) -> Vec<Line> {
        let mut lines = Vec::new();
        for secondary in cells::secondaries(row, &self.heats[heat]) {
            let mut entries = self.cells.labels.other(&secondary.name);
            entries.extend([Entry::default(), Entry::default(), Entry::text(secondary.unit)]);
            entries.extend(secondary.scores);
            lines.push(Line { kind: LineKind::Secondary, entries });
        }
        lines
    }

    fn mean_line(&self, heat: usize) -> Line {
        let mut entries = self.cells.labels.other(if heat == 0 { "Geometric mean" } else { "" });
        entries.extend([self.engine(heat), Entry::default(), Entry::default()]);
        entries.extend(self.heats[heat].iter().map(|_| Entry::default()));
        for comparison in self.comparisons(heat) {
            entries.push(self.results.mean_ratio(comparison).map(figures::change).unwrap_or_default());
        }
        Line { kind: LineKind::Footer, entries }
    }

    /// One engine needs no column.
    fn engine(&self, heat: usize) -> Entry {
        let side = self.results.engines[self.heats[heat][0]].side.as_ref().filter(|_| self.heats.len() > 1);
        side.map(|side| Entry::text(&side.of)).unwrap_or_default()
    }

    fn comparisons(&self, heat: usize) -> impl Iterator<Item = Comparison> {
        let sides = &self.heats[heat];
        sides[1..].iter().map(|&numerator| Comparison { numerator, denominator: sides[0] })
    }

    fn change(&self, row: &Row, comparison: Comparison) -> Entry {
        let remark = match (&row.case.counterpart, self.contrast) {
            (Counterpart::Missing, Contrast::Baseline(_)) => "no baseline",
            (Counterpart::Missing, Contrast::Revision(_)) => "only in work tree",
            (Counterpart::Gone, _) => "not in work tree",
            (Counterpart::Itself, _) => "baseline",
            _ if !row.is_comparable(comparison) => return figures::no_ratio(),
            _ => return row.ratio(comparison).map(figures::change).unwrap_or_default(),
        };
        Entry { remark: remark.to_owned(), ..Entry::default() }
    }
}
