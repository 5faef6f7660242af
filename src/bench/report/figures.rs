//! Names and numbers as every table writes them.

use std::collections::BTreeSet;

use super::document::{Entry, Tone};
use crate::bench::results::{Ratio, Verdict};

pub const LEGEND: &str = "Scores are means ± 99.9% error. Ratios divide times, with a 95% interval; \
    \"no diff\" is no difference shown.";

pub fn score(score: f64, error: f64) -> Entry {
    let decimals = decimals(score, 4);
    let range = if error.is_finite() { format!("± {error:.decimals$}") } else { String::new() };
    Entry { range, ..Entry::text(format!("{score:.decimals$}")) }
}

pub fn ratio(ratio: Ratio) -> Entry {
    let decimals = decimals(ratio.value, if ratio.value < 1.0 { 2 } else { 3 });
    let range = ratio.interval().map(|(low, high)| format!("({low:.decimals$}–{high:.decimals$})"));
    let (verdict, tone) = match ratio.verdict() {
        Verdict::Faster => ("faster", Tone::Good),
        Verdict::Slower => ("slower", Tone::Bad),
        Verdict::NoDifferenceShown => ("no diff", Tone::Plain),
    };
    let main = format!("{:.decimals$}", ratio.value);
    Entry { main, range: range.unwrap_or_default(), remark: verdict.to_owned(), tone }
}

/// How many decimals show `digits` significant digits of a value.
pub fn decimals(value: f64, digits: i32) -> usize {
    if value.is_normal() { (f64::from(digits - 1) - value.abs().log10().floor()).clamp(0.0, 15.0) as usize } else { 0 }
}

/// The names without their packages, unless two benchmarks differ in nothing else.
pub fn short_names<'a>(names: &[&'a str]) -> Vec<&'a str> {
    let short = |name: &&'a str| {
        let mut rest = *name;
        while let Some((first, after)) = rest.split_once('.') {
            if first.starts_with(char::is_uppercase) || !after.contains('.') {
                break;
            }
            rest = after;
        }
        rest
    };
    let shorts: Vec<&str> = names.iter().map(short).collect();
    if BTreeSet::from_iter(&shorts).len() == BTreeSet::from_iter(names).len() { shorts } else { names.to_vec() }
}
