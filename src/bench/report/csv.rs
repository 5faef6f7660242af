//! JMH's CSV result format, with the engine as one more parameter.

use std::collections::BTreeSet;

use super::{figures, params};
use crate::bench::plan::case::Case;
use crate::bench::summarise::metric::Metric;
use crate::bench::summarise::results::Results;
use crate::bench::summarise::warnings;

const HEADINGS: [&str; 7] = ["Benchmark", "Mode", "Threads", "Samples", "Score", "Score Error (99.9%)", "Unit"];

pub fn render(results: &Results) -> String {
    let mut param_names = BTreeSet::new();
    for row in &results.rows {
        for engine in results.engines {
            param_names.extend(params::with_engine(row.case, engine).into_keys());
        }
    }
    // JMH has no such column, so it is there only when it is needed.
    let has_notes = results.rows.iter().flat_map(|row| row.cells).any(|cell| !cell.unsupported.is_empty());

    let mut headings = HEADINGS.map(quoted).to_vec();
    headings.extend(param_names.iter().map(|name| quoted(&format!("Param: {name}"))));
    if has_notes {
        headings.push(quoted("Note"));
    }
    let mut csv = line(&headings);
    for row in &results.rows {
        for (index, engine) in results.stored_engines() {
            let Some(primary) = row.primary(index) else { continue };
            let params = params::with_engine(row.case, engine);
            let param = |name| params.get(name).map(|text| value(text)).unwrap_or_default();
            let mut last_fields: Vec<String> = param_names.iter().map(param).collect();
            if has_notes {
                last_fields.push(quoted(&warnings::unsupported_flags(row, index).unwrap_or_default()));
            }

            let name = &row.case.benchmark.name;
            csv += &metric_line(name, row.case_of(index), &primary, &last_fields);
            for (label, metric) in row.secondary(index) {
                csv += &metric_line(&format!("{name}:{label}"), row.case_of(index), &metric, &last_fields);
            }
        }
    }
    csv
}

fn metric_line(name: &str, case: &Case, metric: &Metric, last_fields: &[String]) -> String {
    let mut fields = vec![
        quoted(&inert(name)),
        quoted(case.scale.mode.label()),
        case.threads().to_string(),
        metric.all.count().to_string(),
        number(metric.score),
        number(metric.error),
        quoted(&metric.unit),
    ];
    fields.extend_from_slice(last_fields);
    line(&fields)
}

fn line(fields: &[String]) -> String {
    fields.join(",") + "\r\n"
}

/// Six decimals, as JMH writes, or more where those would lose the score.
fn number(number: f64) -> String {
    let decimals = figures::decimals(number, 3).max(6);
    format!("{number:.decimals$}").replace("inf", "Infinity")
}

/// JMH always quotes names, and quotes a parameter's value only where it must.
fn value(text: &str) -> String {
    if text.contains([',', ' ', '"', '\n', '\r']) { quoted(&inert(text)) } else { inert(text) }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// A spreadsheet would run what starts like a formula, whether or not it is quoted. An apostrophe keeps it text.
fn inert(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}
