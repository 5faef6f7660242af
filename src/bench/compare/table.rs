//! The table of `crease compare`: a line for each pair, and a geometric mean for each engine.

use std::collections::BTreeMap;

use super::pair::Pair;
use crate::bench::report::document::{Column, Entry, Line, LineKind, Table};
use crate::bench::report::figures;
use crate::bench::report::labels::{Labels, Subject};
use crate::bench::summarise::ratio::Ratio;

pub fn of(pairs: &[Pair]) -> Table {
    let labels = Labels::of(&pairs.iter().map(subject).collect::<Vec<_>>());
    let mut columns = labels.columns();
    columns.extend(["Engine", "Mode", "Units"].map(Column::names));
    columns.extend(["old", "new", "new/old"].map(Column::figures));

    let mut lines = Vec::new();
    let mut ratios_by_engine = BTreeMap::<Option<&str>, Vec<Ratio>>::new();
    for (index, pair) in pairs.iter().enumerate() {
        lines.extend(labels.heading(index));
        lines.push(pair_line(pair, labels.entries(index)));
        ratios_by_engine.entry(pair.engine()).or_default().extend(pair.ratio());
    }
    for (engine, ratios) in ratios_by_engine {
        if ratios.len() > 1
            && let Some(mean) = Ratio::geometric_mean(&ratios)
        {
            let mut entries = labels.other("Geometric mean");
            entries.push(Entry::text(engine.unwrap_or_default()));
            // The mean goes in the last column.
            entries.resize(columns.len() - 1, Entry::default());
            entries.push(figures::ratio(mean));
            lines.push(Line { kind: LineKind::Footer, entries });
        }
    }
    Table::new(columns, lines)
}

fn subject<'a>(pair: &Pair<'a>) -> Subject<'a> {
    let key = &pair.new.key;
    let params = key.params.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    Subject { name: &key.benchmark, params: params.collect() }
}

/// `entries` are its labels.
fn pair_line(pair: &Pair, mut entries: Vec<Entry>) -> Line {
    let Pair { old, new } = pair;
    let conversion = pair.conversion();
    entries.extend([
        Entry::text(pair.engine().unwrap_or_default()),
        Entry::text(&new.key.mode),
        Entry::text(new.scale.label()),
        figures::score(old.estimate.score * conversion, old.error * conversion),
        figures::score(new.estimate.score, new.error),
        pair.ratio().map_or_else(figures::no_ratio, figures::ratio),
    ]);
    Line { kind: LineKind::Main(None), entries }
}
