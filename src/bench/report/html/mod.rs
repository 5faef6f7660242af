//! One page that needs no other file and no script: the table, each benchmark's plots, and its IR.

mod plots;

use std::collections::BTreeMap;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::document::{Block, Entry, Line, LineKind, Note, Table, Tone};
use super::listing;
use super::table::row_names;
use crate::bench::options::BenchOptions;
use crate::bench::summarise::results::Results;
use crate::bench::summarise::row::Row;
use crate::bench::summarise::warnings;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

/// The IR on the page. Rows that differ only in their mode run the same code, and share the listing of the first.
struct Ir {
    /// By the index of the row that each was made for.
    listings: BTreeMap<usize, String>,
    /// For each row, the key of its listing.
    links: Vec<Option<usize>>,
}

impl Ir {
    fn of(results: &Results, options: &BenchOptions) -> Ir {
        let mut ir = Ir { listings: BTreeMap::new(), links: Vec::new() };
        let mut first_rows = BTreeMap::new();
        for (index, row) in results.rows.iter().enumerate() {
            let code = (&row.case.benchmark.name, &row.case.params);
            if !first_rows.contains_key(&code)
                && let Some(listing) = listing::of(results, row, options)
            {
                first_rows.insert(code, index);
                ir.listings.insert(index, listing);
            }
            ir.links.push(first_rows.get(&code).copied());
        }
        ir
    }
}

pub fn render(results: &Results, document: &[Block], options: &BenchOptions) -> String {
    let names = row_names(results);
    let Ir { listings, links } = Ir::of(results, options);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "Benchmark results" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { "Benchmark results" }
                @for part in document { (block(part)) }
                h2 { "Benchmarks" }
                p.hint {
                    "Each bar is a score, with its 99.9% interval and a tick for each sample. Each curve is the first "
                    "fork, from its first iteration: thin while warming up, thick while measured."
                }
                .cards {
                    @for (index, row) in results.rows.iter().enumerate() {
                        (card(results, row, index, names[index], links[index]))
                    }
                }
                @if !listings.is_empty() { h2 { "What the JIT compiled" } }
                @for (&index, listing) in &listings {
                    // A link to something inside a closed `details` opens it.
                    details.ir {
                        summary {
                            (names[index])
                            @for (name, value) in &results.rows[index].case.params { " · " (name) " = " (value) }
                        }
                        pre #{ "ir-" (index) } tabindex="0" { (listing) }
                    }
                }
            }
        }
    };
    page.into_string() + "\n"
}

fn block(block: &Block) -> Markup {
    html! {
        @match block {
            Block::Heading(heading) => h2 { (heading) },
            Block::Table(content) => .scroll tabindex="0" { (table(content)) },
            Block::Notes(notes) => ul.notes {
                @for Note { label, text } in notes {
                    li.hint[label.is_empty()] { span.warning { (label) } " " (text) }
                }
            },
            Block::Facts(facts) => {
                h2 { "Machine and flags" }
                dl {
                    @for (name, value) in facts {
                        dt { (name) }
                        dd { @for word in value.split(' ') { span { (word) } " " } }
                    }
                }
            },
        }
    }
}

fn table(table: &Table) -> Markup {
    html! {
        table {
            thead { tr { @for column in &table.columns { th.figure[column.holds_figures] { (column.heading) } } } }
            tbody {
                @for line in &table.lines {
                    @if line.kind == LineKind::Group {
                        tr.group { th colspan=(table.columns.len()) { (line.entries[0].main) } }
                    } @else { (table_row(table, line)) }
                }
            }
        }
    }
}

fn table_row(table: &Table, line: &Line) -> Markup {
    html! {
        tr.secondary[line.kind == LineKind::Secondary].footer[line.kind == LineKind::Footer] {
            @for (index, (column, cell)) in table.columns.iter().zip(&line.entries).enumerate() {
                td.figure[column.holds_figures] {
                    @match (index, line.kind) {
                        (0, LineKind::Main(Some(row))) if !cell.main.is_empty() => {
                            a href={ "#row-" (row) } { (breakable(&cell.main)) }
                        },
                        _ => (entry(cell)),
                    }
                }
            }
        }
    }
}

fn entry(Entry { main, range, remark, tone }: &Entry) -> Markup {
    html! {
        (main)
        @if !remark.is_empty() {
            " " span.good[*tone == Tone::Good].bad[*tone == Tone::Bad].warning[*tone == Tone::Warning] { (remark) }
        }
        @if !range.is_empty() { " " span.range { (range) } }
    }
}

/// A name that may wrap after a dot.
fn breakable(name: &str) -> Markup {
    html! { @for part in name.split_inclusive('.') { (part) wbr; } }
}

fn card(results: &Results, row: &Row, index: usize, name: &str, listing: Option<usize>) -> Markup {
    let case = row.case;
    html! {
        section.card #{ "row-" (index) } {
            h3 { (breakable(name)) }
            p.hint {
                @for (name, value) in &case.params { code { (name) " = " (value) } " · " }
                (case.scale.mode.label()) " in " (case.scale.label()) ", "
                @if case.scale.is_rate() { "more" } @else { "less" } " is better"
                @if case.threads() > 1 { " · " (case.threads()) " threads" }
                @if let Some(listing) = listing { " · " a href={ "#ir-" (listing) } { "IR" } }
            }
            (plots::intervals(results.engines, row))
            (plots::warm_up(results.engines, row))
            @for (failure, engines) in by_text(results, |engine| row.cells[engine].failure().map(str::to_owned)) {
                p.bad { "Failed on " (engines.join(", ")) }
                pre tabindex="0" { (failure) }
            }
            @for (warning, engines) in by_text(results, |engine| warnings::of(results, row, engine)) {
                p.warning { (engines.join(", ")) ": " (warning) }
            }
        }
    }
}

/// Each text once, with the names of the engines that have it.
fn by_text<'a, Texts: IntoIterator<Item = String>>(
    results: &'a Results,
    texts: impl Fn(usize) -> Texts,
) -> BTreeMap<String, Vec<&'a str>> {
    let mut engines = BTreeMap::<_, Vec<_>>::new();
    for (index, engine) in results.engines.iter().enumerate() {
        for text in texts(index) {
            engines.entry(text).or_default().push(engine.name.as_str());
        }
    }
    engines
}
