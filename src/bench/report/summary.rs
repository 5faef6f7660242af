//! The results as a document: the main table, its notes, the ranking of passes, and what was run.

use std::collections::HashSet;

use super::document::{Block, Column, Entry, Line, LineKind, Note, Table};
use super::{changes, figures, machine, table};
use crate::bench::plan::contrast::Contrast;
use crate::bench::plan::engine::Engine;
use crate::bench::summarise::ranking::{self, Worth};
use crate::bench::summarise::results::Results;
use crate::bench::summarise::row::Row;

pub fn of(results: &Results) -> Vec<Block> {
    let (main_table, mut notes) = match results.contrast {
        Some(contrast) => changes::with_notes(results, contrast),
        None => table::with_notes(results),
    };
    notes.extend(remarks(results).into_iter().map(Note::unlabelled));
    let mut blocks = vec![Block::Table(main_table), Block::Notes(notes)];

    if let Some(table) = results.contrast.and_then(|_| changes::clear_ones(results)) {
        blocks.extend([Block::Heading("Clear changes".to_owned()), Block::Table(table)]);
    }

    let ablations = results.engines.iter().filter(|engine| engine.ablation.is_some());
    if ablations.count() > 1 {
        let ranking = ranking::of(results);
        if !ranking.is_empty() {
            blocks.push(Block::Heading("What each pass is worth".to_owned()));
            blocks.push(Block::Table(ranking_table(results, &ranking)));
        }
        let idle = ranking::idle_passes(results);
        if !idle.is_empty() {
            blocks.push(Block::Notes(vec![Note::unlabelled(format!("Did not fire: {}.", idle.join(", ")))]));
        }
    }
    blocks.push(Block::Facts(facts(results)));
    blocks
}

/// What no cell of the table can say.
fn remarks(results: &Results) -> Vec<String> {
    let mut remarks = Vec::new();
    for refusal in &results.refusals {
        remarks.push(format!("{}: {}", refusal.heading(), refusal.reason));
    }
    remarks.extend_from_slice(results.caveats);
    for row in &results.rows {
        for (engine, cell) in results.engines.iter().zip(row.cells) {
            if engine.is_swept()
                && let Some(cause) = cell.cause_of_failure()
            {
                remarks.push(format!("{} on {} failed: {cause}", row.case.title(), engine.name));
            }
        }
    }
    if results.unfinished > 0 {
        let total = results.rows.len() + results.unfinished;
        remarks.push(format!("Interrupted after {} of {total} benchmarks.", results.rows.len()));
    }
    remarks.extend(results.excesses().into_iter().map(|excess| excess.note));
    remarks.push(match results.contrast {
        Some(_) => format!("{} {}", changes::tally(results), figures::LEGEND_OF_CHANGES),
        None => figures::LEGEND.to_owned(),
    });
    remarks
}

fn ranking_table(results: &Results, ranking: &[Worth]) -> Table {
    let columns = vec![
        Column::names("Pass"),
        Column::figures("Rows"),
        Column::figures("Without it, all rows"),
        Column::names("Worth most to"),
        Column::figures("Without it, that row"),
    ];
    let names = table::row_names(results);
    let line = |worth: &Worth| {
        let loss = &worth.greatest_loss;
        let entries = vec![
            Entry::text(worth.pass),
            Entry::text(worth.rows.to_string()),
            figures::ratio(worth.mean),
            Entry::text(results.rows[loss.row].case.title_with_name(names[loss.row])),
            figures::ratio(loss.ratio),
        ];
        Line { kind: LineKind::Main(None), entries }
    };
    Table::new(columns, ranking.iter().map(line).collect())
}

/// What was run, so that a pasted table stands alone.
fn facts(results: &Results) -> Vec<(String, String)> {
    let mut facts = vec![("machine".to_owned(), machine::describe())];
    if let (Some(Contrast::Revision(name)), Some(commit)) = (results.contrast, results.commit) {
        facts.push((name.clone(), commit.to_owned()));
    }
    let is_shown = |engine: &Engine| !engine.is_swept() && !engine.runs_counterpart();
    for (index, engine) in results.engines.iter().enumerate().filter(|(_, engine)| is_shown(engine)) {
        let trials = results.rows.iter().flat_map(|row| &row.cells[index].trials);
        // A JVM that failed to boot never gave its name.
        if let Some(vm) = trials.map(|trial| &trial.vm).find(|vm| !vm.name.is_empty()) {
            let mut words = vec![vm.name.clone(), vm.version.clone()];
            words.extend(engine.jvm_args(&[]));
            facts.push((engine.name.clone(), words.join(" ")));
        }
    }
    facts.push(("every engine".to_owned(), abridged(shared_flags(&results.rows))));
    facts
}

/// A large class path may have hundreds of `@CompilerControl`s.
fn abridged(mut flags: Vec<String>) -> String {
    const MOST_COMMANDS: usize = 16;
    let mut commands = 0;
    flags.retain(|flag| {
        let is_command = flag.starts_with("-XX:CompileCommand=");
        commands += usize::from(is_command);
        !is_command || commands <= MOST_COMMANDS
    });
    if commands > MOST_COMMANDS {
        flags.push(format!("and {} more compile commands", commands - MOST_COMMANDS));
    }
    flags.join(" ")
}

/// The flags that every engine got in every row.
fn shared_flags(rows: &[Row]) -> Vec<String> {
    let Some(first) = rows.first() else { return Vec::new() };
    let mut flags = first.case.jvm_args.clone();
    for row in rows {
        let own: HashSet<&String> = row.case.jvm_args.iter().collect();
        flags.retain(|flag| own.contains(flag));
        for cell in row.cells {
            flags.retain(|flag| !cell.unsupported.contains(flag));
        }
    }
    flags
}
