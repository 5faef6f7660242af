//! Names and numbers as every table writes them.

use std::collections::BTreeSet;

use super::document::{Entry, Tone};
use crate::bench::summarise::ratio::{Ratio, Verdict};

pub const LEGEND: &str = "Scores are means ± 99.9% error. Ratios divide times, with a 95% interval; \
    \"no diff\" is no difference shown.";

pub const LEGEND_OF_CHANGES: &str = "Scores are means ± 99.9% error. Ratios divide times, with a 99% interval.";

/// Four digits of the score. A very large or small one shares a power of a thousand with its error.
pub fn score(score: f64, error: f64) -> Entry {
    let is_extreme = score.is_normal() && !(1e-4..1e6).contains(&score.abs());
    let power = if is_extreme { 3 * (score.abs().log10() / 3.0).floor() as i32 } else { 0 };
    let scale = 10f64.powi(power);
    let suffix = if is_extreme { format!("e{power}") } else { String::new() };
    let decimals = decimals(score / scale, 4);
    let write = |number: f64| format!("{:.decimals$}{suffix}", number / scale);
    let range = if error.is_finite() { format!("± {}", write(error)) } else { String::new() };
    Entry { range, ..Entry::text(write(score)) }
}

pub fn ratio(ratio: Ratio) -> Entry {
    let digits = if ratio.value < 1.0 { 2 } else { 3 };
    let decimals = decimals(ratio.value, digits);
    let range = ratio.interval().map(|(low, high)| format!("({low:.decimals$}–{high:.decimals$})"));
    let (verdict, tone) = match ratio.verdict() {
        Verdict::Faster => ("faster", Tone::Good),
        Verdict::Slower => ("slower", Tone::Bad),
        Verdict::NoDifferenceShown if range.is_none() => ("no interval", Tone::Plain),
        Verdict::NoDifferenceShown => ("no diff", Tone::Plain),
    };
    let main = format!("{:.decimals$}", ratio.value);
    Entry { main, range: range.unwrap_or_default(), remark: verdict.to_owned(), tone }
}

/// The ratio of two sides of a contrast.
pub fn change(change: Ratio) -> Entry {
    let entry = ratio(change);
    if change.verdict() == Verdict::NoDifferenceShown {
        Entry { remark: "no clear change".to_owned(), ..entry }
    } else {
        entry
    }
}

/// In place of the ratio of two scores that are not of the same work.
pub fn no_ratio() -> Entry {
    Entry { remark: "no ratio".to_owned(), tone: Tone::Warning, ..Entry::default() }
}

/// How many decimals show `digits` significant digits of a value.
pub fn decimals(value: f64, digits: i32) -> usize {
    if !value.is_normal() {
        return 0;
    }
    let exponent = value.abs().log10().floor() as i32;
    (digits - 1 - exponent).clamp(0, 15) as usize
}

/// The names without their packages, unless two benchmarks differ in nothing else.
pub fn short_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let full: Vec<&str> = names.into_iter().collect();
    let short: Vec<&str> = full.iter().map(|name| without_package(name)).collect();
    let distinct = |names: &[&str]| BTreeSet::from_iter(names).len();
    if distinct(&short) == distinct(&full) { short } else { full }
}

/// The class starts at the first part with a capital, or else at the part before the method.
fn without_package(name: &str) -> &str {
    let mut rest = name;
    while let Some((first, after)) = rest.split_once('.') {
        if first.starts_with(char::is_uppercase) || !after.contains('.') {
            break;
        }
        rest = after;
    }
    rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_keep_four_digits_at_any_size() {
        for (value, error, written) in [
            (2.0144, 0.342, "2.014 ± 0.342"),
            (83_595_308.0, 1_621_027.0, "83.60e6 ± 1.62e6"),
            (3.805e-7, 6.13e-8, "380.5e-9 ± 61.3e-9"),
            (0.0, f64::NAN, "0 "),
        ] {
            let Entry { main, range, .. } = score(value, error);
            assert_eq!(format!("{main} {range}"), written);
        }
    }

    #[test]
    fn packages_are_dropped_unless_they_tell_benchmarks_apart() {
        assert_eq!(short_names(["a.b.C.D.run", "lower.run"]), ["C.D.run", "lower.run"]);
        assert_eq!(short_names(["a.C.run", "b.C.run"]), ["a.C.run", "b.C.run"]);
    }
}
