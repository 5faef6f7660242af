//! The text table: a row for each benchmark, a column for each engine, and the ratios of their times.

use std::collections::BTreeSet;

use console::{Alignment, measure_text_width, pad_str, style};
use statrs::statistics::Statistics;

use super::Row;
use crate::bench::engine::Engine;
use crate::bench::statistics::{Summary, paired_ratio, summarise};

struct Column {
    heading: String,
    cells: Vec<String>,
    footer: String,
    alignment: Alignment,
}

impl Column {
    fn new(heading: &str, alignment: Alignment, cells: impl Iterator<Item = String>) -> Column {
        Column { heading: heading.to_owned(), cells: cells.collect(), footer: String::new(), alignment }
    }

    fn lines(&self) -> Vec<String> {
        let texts = || [&self.heading].into_iter().chain(&self.cells).chain([&self.footer]);
        let width = widest(texts());
        texts().map(|text| pad_str(text, width, self.alignment, None).into_owned()).collect()
    }
}

pub fn table(rows: &[Row], engines: &[Engine]) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let mut columns = vec![names(rows)];
    if engines.len() > 1 {
        columns[0].footer = "Geometric mean".to_owned();
    }
    let params: BTreeSet<&String> = rows.iter().flat_map(|row| &row.case.params).map(|(name, _)| name).collect();
    columns.extend(params.into_iter().map(|name| param_values(rows, name)));
    columns.push(Column::new("Units", Alignment::Left, rows.iter().map(|row| row.case.scale.label())));
    columns.extend(engines.iter().enumerate().map(|(index, engine)| scores(rows, index, &engine.name)));
    columns.extend(comparisons(engines).map(|pair| ratios(rows, engines, pair)));

    let columns: Vec<Vec<String>> = columns.iter().map(Column::lines).collect();
    let line = |index: usize| columns.iter().map(|column| column[index].as_str()).collect::<Vec<_>>().join("  ");
    let mut text = format!("{}\n", style(line(0)).bold());
    for line in (1..rows.len() + 2).map(line).filter(|line| !line.trim().is_empty()) {
        text += &format!("{}\n", line.trim_end());
    }
    text + &legend(rows, engines)
}

/// Packages are left out, unless two benchmarks differ in nothing else.
fn names(rows: &[Row]) -> Column {
    let full = |row: &Row| row.case.benchmark.name.clone();
    let short = |row: &Row| full(row).split_off(row.case.benchmark.class.rfind('/').map_or(0, |slash| slash + 1));
    let distinct = |name: &dyn Fn(&Row) -> String| rows.iter().map(name).collect::<BTreeSet<_>>().len();
    let name: &dyn Fn(&Row) -> String = if distinct(&short) == distinct(&full) { &short } else { &full };
    Column::new("Benchmark", Alignment::Left, rows.iter().map(name))
}

fn param_values(rows: &[Row], name: &str) -> Column {
    let value = |row: &Row| {
        let param = row.case.params.iter().find(|(other, _)| other == name);
        param.map(|(_, value)| value.replace(char::is_control, " ")).unwrap_or_default()
    };
    Column::new(&format!("({name})"), Alignment::Right, rows.iter().map(value))
}

/// The errors are padded to one width, which lines up the signs.
fn scores(rows: &[Row], engine: usize, heading: &str) -> Column {
    let figures = |row: &Row| match row.cells[engine].scores(row.case.scale).as_deref().map(summarise) {
        None => (style("failed").red().to_string(), String::new()),
        Some(Summary { mean, error }) => {
            let decimals = decimals(mean, 4);
            let error = if error.is_nan() { String::new() } else { format!(" ± {error:.decimals$}") };
            (format!("{mean:.decimals$}"), error)
        }
    };
    let figures: Vec<(String, String)> = rows.iter().map(figures).collect();
    let width = widest(figures.iter().map(|(_, error)| error));
    Column::new(heading, Alignment::Right, figures.iter().map(|(score, error)| format!("{score}{error:width$}")))
}

/// Pairs of engines whose times are divided. The reference is `jit`, or else the first engine. Crease's other engines
/// are measured against it, and it is measured against HotSpot's.
fn comparisons(engines: &[Engine]) -> impl Iterator<Item = (usize, usize)> {
    let reference = engines.iter().position(|engine| engine.name == "jit").unwrap_or(0);
    let others = (0..engines.len()).filter(move |&other| other != reference);
    others.map(move |other| {
        if engines[other].is_hotspot && !engines[reference].is_hotspot {
            (reference, other)
        } else {
            (other, reference)
        }
    })
}

fn ratios(rows: &[Row], engines: &[Engine], (above, below): (usize, usize)) -> Column {
    let ratio = |row: &Row| Some(paired_ratio(&row.cells[above].times()?, &row.cells[below].times()?));
    let ratios: Vec<Option<f64>> = rows.iter().map(ratio).collect();
    let mean = Some(ratios.iter().flatten().geometric_mean()).filter(|mean| !mean.is_nan());
    let format =
        |ratio: Option<f64>| ratio.map(|ratio| format!("{ratio:.*}", decimals(ratio, 2).max(2))).unwrap_or_default();
    let heading = format!("{}/{}", engines[above].name, engines[below].name);
    Column { footer: format(mean), ..Column::new(&heading, Alignment::Right, ratios.into_iter().map(format)) }
}

/// What was run, so that a pasted table stands alone.
fn legend(rows: &[Row], engines: &[Engine]) -> String {
    let mut text = "\nErrors are 99.9% confidence intervals. Ratios divide times.\n".to_owned();
    for (index, engine) in engines.iter().enumerate() {
        let mut vms = rows.iter().flat_map(|row| &row.cells[index].trials).map(|trial| &trial.vm);
        if let Some(vm) = vms.find(|vm| !vm.name.is_empty()) {
            let flags: String = engine.flags.iter().map(|flag| format!(" {flag}")).collect();
            text += &format!("{}: {} {}{flags}\n", engine.name, vm.name, vm.version);
        }
    }
    let shared = rows[0].jvm_args.iter().filter(|flag| rows.iter().all(|row| row.jvm_args.contains(flag)));
    text + "every engine:" + &shared.map(|flag| format!(" {flag}")).collect::<String>() + "\n"
}

/// How many decimals show `digits` significant digits of a value.
fn decimals(value: f64, digits: i32) -> usize {
    (f64::from(digits - 1) - value.log10().floor()).clamp(0.0, 15.0) as usize
}

fn widest<'a>(texts: impl Iterator<Item = &'a String>) -> usize {
    texts.map(|text| measure_text_width(text)).max().unwrap_or(0)
}
