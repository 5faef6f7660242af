//! The table of `crease compare`: a line for each pair, and a geometric mean for each engine.

use std::collections::{BTreeMap, BTreeSet};

use super::pair::Pair;
use crate::bench::report::document::{Column, Entry, Line, LineKind, Table};
use crate::bench::report::figures;
use crate::bench::summarise::ratio::Ratio;

pub fn of(pairs: &[Pair]) -> Table {
    let params: BTreeSet<&String> = pairs.iter().flat_map(|pair| pair.new.key.params.keys()).collect();
    let mut columns = vec![Column::names("Benchmark")];
    columns.extend(params.iter().map(|name| Column::names(format!("({name})"))));
    columns.extend(["Engine", "Mode", "Units"].map(Column::names));
    columns.extend(["old", "new", "new/old"].map(Column::figures));

    let names = figures::short_names(pairs.iter().map(|pair| pair.new.key.benchmark.as_str()));
    let mut lines = Vec::new();
    let mut ratios_by_engine = BTreeMap::<Option<&str>, Vec<Ratio>>::new();
    for (pair, name) in pairs.iter().zip(names) {
        lines.push(pair_line(pair, name, &params));
        ratios_by_engine.entry(pair.engine()).or_default().extend(pair.ratio());
    }
    for (engine, ratios) in ratios_by_engine {
        if ratios.len() > 1
            && let Some(mean) = Ratio::geometric_mean(&ratios)
        {
            let mut entries = vec![Entry::text("Geometric mean")];
            entries.extend(params.iter().map(|_| Entry::default()));
            entries.push(Entry::text(engine.unwrap_or_default()));
            // The mean goes in the last column.
            entries.resize(columns.len() - 1, Entry::default());
            entries.push(figures::ratio(mean));
            lines.push(Line { kind: LineKind::Footer, entries });
        }
    }
    Table::new(columns, lines)
}

fn pair_line(pair: &Pair, name: &str, params: &BTreeSet<&String>) -> Line {
    let Pair { old, new } = pair;
    let conversion = pair.conversion();
    let mut entries = vec![Entry::text(name)];
    entries.extend(params.iter().map(|&name| new.key.params.get(name).map(Entry::text).unwrap_or_default()));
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
