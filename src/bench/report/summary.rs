//! The results as one table, a row for each benchmark and a column for each engine, with the notes that go under it.

use std::collections::{BTreeMap, BTreeSet};

use super::document::{Block, Column, Entry, Line, LineKind, Table, Tone};
use super::{figures, machine};
use crate::bench::engine::{self, Engine};
use crate::bench::results::{ALLOCATION, Metric, Results, Row, ranking, warnings};
use crate::bench::units::Mode;

/// Less than this is the harness's own, or a rare event.
const NOTABLE_BYTES: f64 = 0.5;

pub fn of(results: &Results) -> Vec<Block> {
    let mut layout = Layout::new(results);
    let mut blocks = vec![Block::Table(layout.table())];
    let numbered = layout.notes.into_iter().enumerate().map(|(index, note)| (label(index), note));
    blocks.push(Block::Notes(numbered.chain(remarks(results).into_iter().map(|it| (String::new(), it))).collect()));
    let ablations = results.engines.iter().filter(|engine| engine.ablation.is_some());
    if ablations.count() > 1 {
        blocks.extend(ranking(results));
    }
    blocks.push(Block::Facts(facts(results)));
    blocks
}

struct Layout<'a> {
    results: &'a Results<'a>,
    params: BTreeSet<&'a str>,
    /// Those with a column.
    engines: Vec<usize>,
    pairs: Vec<(usize, usize)>,
    notes: Vec<String>,
}

impl<'a> Layout<'a> {
    fn new(results: &'a Results) -> Layout<'a> {
        let is_shown = |&engine: &usize| !results.engines[engine].is_swept();
        Layout {
            results,
            params: results.rows.iter().flat_map(|row| &row.case.params).map(|(name, _)| name.as_str()).collect(),
            engines: (0..results.engines.len()).filter(is_shown).collect(),
            pairs: engine::comparisons(results.engines).filter(|(above, _)| is_shown(above)).collect(),
            notes: Vec::new(),
        }
    }

    fn table(&mut self) -> Table {
        let results = self.results;
        let name = |engine: usize| results.engines[engine].name.as_str();
        let mut columns = vec![Column::names("Benchmark")];
        columns.extend(self.params.iter().map(|name| Column::names(format!("({name})"))));
        columns.extend([Column::names("Mode"), Column::names("Units")]);
        columns.extend(self.engines.iter().map(|&engine| Column::figures(name(engine))));
        columns.extend(self.pairs.iter().map(|&(a, b)| Column::figures(format!("{}/{}", name(a), name(b)))));

        let mut lines = Vec::new();
        for (index, (row, name)) in results.rows.iter().zip(names(results)).enumerate() {
            lines.push(Line { kind: LineKind::Main(Some(index)), entries: self.main_entries(row, name) });
            lines.extend(self.secondary_lines(row));
        }
        if !self.pairs.is_empty() && results.rows.len() > 1 {
            let mut entries = self.lead("Geometric mean", "");
            entries.extend(self.engines.iter().map(|_| Entry::default()));
            entries.extend(self.pairs.iter().map(|&it| results.mean_ratio(it).map(figures::ratio).unwrap_or_default()));
            lines.push(Line { kind: LineKind::Footer, entries });
        }
        if let Some(floor) = &results.floor {
            let mut entries = self.lead("Floor (empty benchmark)", &floor.case.scale.label());
            entries.extend(self.engines.iter().map(|&engine| score(floor.primary(engine).as_ref())));
            lines.push(Line { kind: LineKind::Footer, entries });
        }
        Table::new(columns, lines)
    }

    /// The entries before the scores, for a line with no parameters.
    fn lead(&self, name: &str, unit: &str) -> Vec<Entry> {
        let blanks = vec![Entry::default(); self.params.len() + 1];
        [vec![Entry::text(name)], blanks, vec![Entry::text(unit)]].concat()
    }

    fn main_entries(&mut self, row: &Row, name: &str) -> Vec<Entry> {
        let value = |name: &&str| row.case.params.iter().find(|(other, _)| other == name).map(|(_, value)| value);
        let mut entries = vec![Entry::text(name)];
        entries.extend(self.params.iter().map(|name| value(name).map(Entry::text).unwrap_or_default()));
        entries.extend([Entry::text(self.mode(row)), Entry::text(row.case.scale.label())]);
        for engine in self.engines.clone() {
            let failure = row.cells[engine].failure();
            let (entry, tone) = match failure {
                Some(_) => (Entry::text("failed"), Tone::Bad),
                None => (score(row.primary(engine).as_ref()), Tone::Warning),
            };
            let cause = failure.and_then(|failure| failure.lines().next()).map(str::to_owned);
            let notes = cause.into_iter().chain(warnings::of(self.results, row, engine));
            entries.push(Entry { remark: notes.map(|note| self.cite(note)).collect(), tone, ..entry });
        }
        entries.extend(self.pairs.iter().map(|&pair| ratio(row, pair)));
        entries
    }

    /// The units tell the two usual modes apart, so a table of those on one thread has no such column.
    fn mode(&self, row: &Row) -> String {
        let is_usual =
            |row: &Row| matches!(row.case.scale.mode, Mode::Throughput | Mode::AverageTime) && row.case.threads() == 1;
        match (row.case.scale.mode.label(), row.case.threads()) {
            _ if self.results.rows.iter().all(is_usual) => String::new(),
            (mode, 1) => mode.to_owned(),
            (mode, threads) => format!("{mode}, {threads} threads"),
        }
    }

    fn secondary_lines(&self, row: &Row) -> Vec<Line> {
        let metrics: Vec<BTreeMap<String, Metric>> = self.engines.iter().map(|&engine| row.secondary(engine)).collect();
        let is_notable = |(label, metric): &(&String, &Metric)| *label != ALLOCATION || metric.score >= NOTABLE_BYTES;
        let units: BTreeMap<&String, &str> =
            metrics.iter().flatten().filter(is_notable).map(|(label, metric)| (label, metric.unit.as_str())).collect();
        let line = |(label, unit): (&String, &str)| {
            let is_bytes = label == ALLOCATION;
            let entry = |metrics: &BTreeMap<String, Metric>| match metrics.get(label) {
                Some(bytes) if is_bytes => Entry::text(format!("{:.1}", bytes.score).trim_end_matches(".0")),
                metric => score(metric),
            };
            let mut entries = self.lead(if is_bytes { "allocated" } else { label }, unit);
            entries.extend(metrics.iter().map(entry));
            Line { kind: LineKind::Secondary, entries }
        };
        units.into_iter().map(line).collect()
    }

    fn cite(&mut self, note: String) -> String {
        if !self.notes.contains(&note) {
            self.notes.push(note.clone());
        }
        label(self.notes.iter().take_while(|&other| *other != note).count())
    }
}

fn label(note: usize) -> String {
    format!("[{}]", note + 1)
}

fn score(metric: Option<&Metric>) -> Entry {
    metric.map(|metric| figures::score(metric.score, metric.error)).unwrap_or_default()
}

fn ratio(row: &Row, (above, below): (usize, usize)) -> Entry {
    if row.is_as_asked(above) && row.is_as_asked(below) {
        row.ratio((above, below)).map(figures::ratio).unwrap_or_default()
    } else {
        figures::no_ratio()
    }
}

/// One for each row.
pub fn names<'a>(results: &'a Results) -> Vec<&'a str> {
    figures::short_names(&results.rows.iter().map(|row| row.case.benchmark.name.as_str()).collect::<Vec<_>>())
}

fn remarks(results: &Results) -> Vec<String> {
    let mut remarks: Vec<String> =
        results.refusals.iter().map(|(benchmark, refusal)| format!("{benchmark} cannot run: {refusal}")).collect();
    for row in &results.rows {
        for (engine, cell) in results.engines.iter().zip(&row.cells).filter(|(engine, _)| engine.is_swept()) {
            let failure = cell.failure().and_then(|failure| failure.lines().next());
            remarks.extend(failure.map(|failure| format!("{} on {} failed: {failure}", row.case.title(), engine.name)));
        }
    }
    if results.unfinished > 0 {
        let total = results.rows.len() + results.unfinished;
        remarks.push(format!("Interrupted after {} of {total} benchmarks.", results.rows.len()));
    }
    remarks.push(figures::LEGEND.to_owned());
    remarks
}

fn ranking(results: &Results) -> Vec<Block> {
    let (ranking, names) = (ranking::of(results), names(results));
    let line = |worth: &ranking::Worth| {
        let (most, ratio) = (&results.rows[worth.most.0], worth.most.1);
        let entries = vec![
            Entry::text(worth.pass),
            Entry::text(worth.rows.to_string()),
            figures::ratio(worth.mean),
            Entry::text(most.case.title().replacen(&most.case.benchmark.name, names[worth.most.0], 1)),
            figures::ratio(ratio),
        ];
        Line { kind: LineKind::Main(None), entries }
    };
    let columns = vec![
        Column::names("Pass"),
        Column::figures("Rows"),
        Column::figures("Without it, all rows"),
        Column::names("Worth most to"),
        Column::figures("Without it, that row"),
    ];
    let mut blocks = Vec::new();
    if !ranking.is_empty() {
        blocks.push(Block::Heading("What each pass is worth".to_owned()));
        blocks.push(Block::Table(Table::new(columns, ranking.iter().map(line).collect())));
    }
    let never_ran = |&(index, _): &(usize, &Engine)| results.rows.iter().all(|row| row.cells[index].trials.is_empty());
    let idle = results.engines.iter().enumerate().filter(never_ran).filter_map(|(_, engine)| engine.ablation.as_ref());
    let idle: Vec<&str> = idle.map(|ablation| ablation.name.as_str()).collect();
    // A benchmark that failed has not shown what fires in it.
    let jit = engine::reference(results.engines);
    if !idle.is_empty() && results.rows.iter().any(|row| row.primary(jit).is_some()) {
        blocks.push(Block::Notes(vec![(String::new(), format!("Did not fire: {}.", idle.join(", ")))]));
    }
    blocks
}

/// What was run, so that a pasted table stands alone.
fn facts(results: &Results) -> Vec<(String, String)> {
    let mut facts = vec![("machine".to_owned(), machine::describe())];
    for (index, engine) in results.engines.iter().enumerate().filter(|(_, engine)| !engine.is_swept()) {
        let mut vms = results.rows.iter().flat_map(|row| &row.cells[index].trials).map(|trial| &trial.vm);
        if let Some(vm) = vms.find(|vm| !vm.name.is_empty()) {
            let words = [&vm.name, &vm.version].into_iter().chain(&engine.flags).map(String::as_str);
            facts.push((engine.name.clone(), words.collect::<Vec<_>>().join(" ")));
        }
    }
    let reaches_all = |flag: &String, row: &Row| {
        row.case.jvm_args.contains(flag) && row.cells.iter().all(|cell| !cell.unsupported.contains(flag))
    };
    let is_shared = |flag: &&String| results.rows.iter().all(|row| reaches_all(flag, row));
    let shared = results.rows.iter().take(1).flat_map(|row| &row.case.jvm_args).filter(is_shared);
    facts.push(("every engine".to_owned(), shared.map(String::as_str).collect::<Vec<_>>().join(" ")));
    facts
}
