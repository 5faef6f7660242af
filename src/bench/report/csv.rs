//! JMH's CSV result format, with the engine as one more parameter.

use std::collections::BTreeSet;

use super::params_with_engine;
use crate::bench::results::{Results, warnings};

const HEADINGS: [&str; 7] = ["Benchmark", "Mode", "Threads", "Samples", "Score", "Score Error (99.9%)", "Unit"];

pub fn csv(results: &Results) -> String {
    let params: BTreeSet<&str> =
        results.rows.iter().flat_map(|row| params_with_engine(row, &results.engines[0]).into_keys()).collect();
    let headings = HEADINGS.map(quoted).into_iter().chain(params.iter().map(|name| quoted(&format!("Param: {name}"))));
    // JMH has no such column, so it is there only when it is needed.
    let has_notes = results.rows.iter().flat_map(|row| &row.cells).any(|cell| !cell.unsupported.is_empty());
    let mut lines: Vec<Vec<String>> = vec![headings.chain(has_notes.then(|| quoted("Note"))).collect()];
    for row in &results.rows {
        for (index, engine) in results.engines.iter().enumerate() {
            let (name, values) = (&row.case.benchmark.name, params_with_engine(row, engine));
            let secondary = row.secondary(index).into_iter().map(|(label, it)| (format!("{name}:{label}"), it));
            for (name, metric) in row.primary(index).map(|it| (name.clone(), it)).into_iter().chain(secondary) {
                let line = lines.push_mut(vec![
                    quoted(&inert(&name)),
                    quoted(row.case.scale.mode.label()),
                    row.case.threads().to_string(),
                    metric.all.count().to_string(),
                    number(metric.score),
                    number(metric.error),
                    quoted(&metric.unit),
                ]);
                line.extend(params.iter().map(|name| values.get(name).map(|it| value(it)).unwrap_or_default()));
                if has_notes {
                    line.push(quoted(&warnings::unsupported_flags(row, index).unwrap_or_default()));
                }
            }
        }
    }
    lines.iter().map(|line| line.join(",") + "\r\n").collect()
}

/// Six decimals, as JMH writes, or more where those would lose the score.
fn number(number: f64) -> String {
    format!("{number:.*}", super::figures::decimals(number, 3).max(6)).replace("inf", "Infinity")
}

fn value(text: &str) -> String {
    if text.contains([',', ' ', '"', '\n', '\r']) { quoted(&inert(text)) } else { inert(text) }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// A spreadsheet would run what starts like a formula, whether or not it is quoted. An apostrophe keeps it text.
fn inert(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite);
    format!("{}{text}", if is_formula { "'" } else { "" })
}
