//! `crease compare`: two result files side by side, and a gate for CI.

mod read;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;

use self::read::Measured;
use super::report::document::{Block, Column, Entry, Line, LineKind, Table};
use super::report::{self, figures};
use super::results::{Ratio, Verdict};
use super::units::parse_percent;
use crate::output;

#[derive(Args)]
pub struct CompareOptions {
    /// Results in JMH's JSON format, from Crease or from JMH
    old: PathBuf,
    /// The results to judge against them
    new: PathBuf,
    /// Exit with status 1 if a benchmark is shown to be slower, and takes over this much more time
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    fail_over: Option<f64>,
    /// Also write the table in Markdown, for a pull request
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

struct Pair<'a> {
    old: &'a Measured,
    new: &'a Measured,
    /// What turns the old score into the new one's unit.
    conversion: f64,
    /// The new time over the old. None if they are not of the same work.
    ratio: Option<Ratio>,
}

pub fn run(options: &CompareOptions) -> Result<ExitCode> {
    let (old, new) = (read::results(&options.old)?, read::results(&options.new)?);
    let pairs: Vec<Pair> = new.iter().flat_map(|new| old.iter().filter_map(move |old| Pair::of(old, new))).collect();
    ensure!(!pairs.is_empty(), "the two files have no benchmark in common, with the same mode, parameters and engine");

    let mut notes = Vec::new();
    for (path, results) in [(&options.old, &old), (&options.new, &new)] {
        let is_paired =
            |it: &Measured| pairs.iter().any(|pair| std::ptr::eq(pair.old, it) || std::ptr::eq(pair.new, it));
        let alone = results.iter().filter(|it| !is_paired(it));
        notes.extend(alone.map(|it| format!("Only in {}: {}", path.display(), title(it, it.engine.as_deref()))));
    }
    let mut failed = false;
    for pair in &pairs {
        let Some(ratio) = pair.ratio else {
            let flags: Vec<&str> =
                pair.old.unsupported.symmetric_difference(&pair.new.unsupported).map(String::as_str).collect();
            let title = title(pair.new, pair.engine());
            notes.push(format!("No ratio for {title}: only one of the two ran without {}", flags.join(" ")));
            continue;
        };
        if let Some(limit) = options.fail_over.filter(|limit| ratio.value > 1.0 + limit) {
            // Without an interval, the scores are all that there is to go by.
            let is_shown = ratio.verdict() == Verdict::Slower || ratio.interval().is_none();
            notes.push(format!(
                "{} the limit of {}%: {} takes {:.1}% longer",
                if is_shown { "Over" } else { "Too noisy to hold to" },
                (limit * 100.0) as f32,
                title(pair.new, pair.engine()),
                (ratio.value - 1.0) * 100.0
            ));
            failed |= is_shown;
        }
    }
    notes.push(figures::LEGEND.to_owned());

    let document =
        [Block::Table(table(&pairs)), Block::Notes(notes.into_iter().map(|it| (String::new(), it)).collect())];
    output::print(&report::text(&document))?;
    if let Some(path) = &options.markdown {
        output::write_file(path, &report::markdown(&document))?;
    }
    Ok(ExitCode::from(u8::from(failed)))
}

impl<'a> Pair<'a> {
    /// A result of JMH's own stands against every engine.
    fn of(old: &'a Measured, new: &'a Measured) -> Option<Pair<'a>> {
        let engines_match = old.engine == new.engine || old.engine.is_none() || new.engine.is_none();
        (old.key == new.key && engines_match && old.scale.is_rate() == new.scale.is_rate()).then(|| {
            let conversion = new.scale.score(old.scale.nanos_per_call(1.0));
            let raw = Ratio::independent(&new.estimate, &old.estimate);
            let ratio = Ratio { value: raw.value / conversion, ..raw };
            let ratio = if new.scale.is_rate() { ratio.inverse() } else { ratio };
            Pair { old, new, conversion, ratio: (old.unsupported == new.unsupported).then_some(ratio) }
        })
    }

    fn engine(&self) -> Option<&'a str> {
        self.new.engine.as_deref().or(self.old.engine.as_deref())
    }
}

fn title(result: &Measured, engine: Option<&str>) -> String {
    let params: String = result.key.params.iter().map(|(name, value)| format!(" {name}={value}")).collect();
    let engine = engine.map(|engine| format!(" on {engine}")).unwrap_or_default();
    format!("{}{params} ({}){engine}", result.key.benchmark, result.key.mode)
}

fn table(pairs: &[Pair]) -> Table {
    let names = figures::short_names(&pairs.iter().map(|pair| pair.new.key.benchmark.as_str()).collect::<Vec<_>>());
    let params: BTreeSet<&String> = pairs.iter().flat_map(|pair| pair.new.key.params.keys()).collect();
    let mut columns = vec![Column::names("Benchmark")];
    columns.extend(params.iter().map(|name| Column::names(format!("({name})"))));
    columns.extend(["Engine", "Mode", "Units"].map(Column::names));
    columns.extend(["old", "new", "new/old"].map(Column::figures));

    let mut lines = Vec::new();
    for (pair @ Pair { old, new, conversion, ratio }, name) in pairs.iter().zip(names) {
        let mut entries = vec![Entry::text(name)];
        entries.extend(params.iter().map(|&name| new.key.params.get(name).map(Entry::text).unwrap_or_default()));
        entries.extend([pair.engine().unwrap_or_default(), &new.key.mode, &new.scale.label()].map(Entry::text));
        entries.push(figures::score(old.estimate.score * conversion, old.error * conversion));
        entries.extend([
            figures::score(new.estimate.score, new.error),
            ratio.map_or_else(figures::no_ratio, figures::ratio),
        ]);
        lines.push(Line { kind: LineKind::Main(None), entries });
    }
    for engine in pairs.iter().map(Pair::engine).collect::<BTreeSet<_>>() {
        let ratios: Vec<Ratio> =
            pairs.iter().filter(|pair| pair.engine() == engine).filter_map(|pair| pair.ratio).collect();
        if let Some(mean) = Ratio::geometric_mean(&ratios).filter(|_| ratios.len() > 1) {
            let mut entries = vec![Entry::default(); columns.len()];
            entries[0] = Entry::text("Geometric mean");
            entries[params.len() + 1] = Entry::text(engine.unwrap_or_default());
            entries[columns.len() - 1] = figures::ratio(mean);
            lines.push(Line { kind: LineKind::Footer, entries });
        }
    }
    Table::new(columns, lines)
}
