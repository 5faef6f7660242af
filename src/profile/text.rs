//! A profile for the terminal.

use crease_jit::profile::{Label, Way};
use crease_vm::class::Hints;
use crease_vm::compiler::Scope;

use super::findings::{AllocationSite, Place};
use super::summary::{HotMethod, Losses, Summary};
use super::{names, outline};
use crate::output::printable;

const MOST_ALLOCATIONS: usize = 10;
const SMALLEST_PART: u64 = 1000;
const NEARLY_ALL: f64 = 0.85;
const MOST_LOSSES: usize = 10;
/// With this many samples, a share is within 3 points in 19 runs of 20.
const ENOUGH_SAMPLES: u32 = 1000;

pub fn render(summary: &Summary, top: usize) -> String {
    let mut text = format!("== profile: {} samples of processor time\n", summary.samples);
    if summary.samples < ENOUGH_SAMPLES {
        let error = (100.0 / f64::from(summary.samples.max(1)).sqrt()).round();
        text += &format!("That is few: a share may be off by {error} points. A longer run would be more exact.\n");
    }
    for &(activity, samples) in &summary.activities {
        text += &format!("{}  {}\n", share(summary.percent(samples)), names::activity(activity));
    }

    let methods = summary.methods.iter().take_while(|method| method.own > 0).take(top);
    text += &section("methods\n  self   total", methods.map(|method| method_line(summary, method)));

    let call = |line: outline::Line| {
        format!("{}  {}{}", share(summary.percent(line.samples)), "  ".repeat(line.depth), line.text)
    };
    text += &section("calls", outline::lines(summary).into_iter().map(call));

    let allocations = summary
        .allocations
        .iter()
        .take_while(|&&(_, bytes)| bytes >= summary.allocated / SMALLEST_PART)
        .take(MOST_ALLOCATIONS);
    let title = format!("allocations: about {} MiB", summary.allocated.div_ceil(1 << 20));
    text += &section(&title, allocations.map(|&(site, bytes)| allocation_line(summary, site, bytes)));

    text + &section("repeated deoptimisations", summary.losses.iter().take(MOST_LOSSES).map(losses_line))
}

/// Nothing if there are no lines.
fn section(title: &str, lines: impl Iterator<Item = String>) -> String {
    let body: String = lines.map(|line| line + "\n").collect();
    if body.is_empty() { body } else { format!("\n-- {title}\n{body}") }
}

fn share(percent: f64) -> String {
    format!("{percent:5.1}%")
}

fn method_line(summary: &Summary, hot: &HotMethod) -> String {
    let shares = [hot.own, hot.total].map(|samples| share(summary.percent(samples))).join("  ");
    let mut notes = Vec::new();
    let interpreted = hot.interpreted_part();
    if let Some((method, pc)) = hot.method.method().zip(hot.pc())
        && interpreted < NEARLY_ALL
    {
        notes.push(names::location(Scope { method, pc }));
    }
    match hot.way() {
        // A lambda's class is compiled with its body inlined, but is hidden in every stack.
        Some(Way::Inlined(code)) if !summary.journal.method(code).hints().contains(Hints::HIDDEN) => {
            notes.push(format!("inlined in {}", names::short(Label::Method(summary.journal.method(code)))));
        }
        Some(Way::Native) => notes.push("native".to_owned()),
        _ => {}
    }
    if interpreted >= NEARLY_ALL {
        notes.push("interpreted".to_owned());
    } else if interpreted > 1.0 - NEARLY_ALL {
        notes.push(format!("{:.0}% interpreted", 100.0 * interpreted));
    }
    if matches!(hot.method, Label::Unloaded(_)) {
        notes.push("unloaded".to_owned());
    }
    let notes = if notes.is_empty() { String::new() } else { format!("  ({})", notes.join(", ")) };
    format!("{shares}  {}{notes}", names::short(hot.method))
}

fn allocation_line(summary: &Summary, site: &AllocationSite, bytes: u64) -> String {
    let place = |place: &Place| format!("{} ({})", names::short(place.method), place.location);
    let places: Vec<String> = site.places.iter().map(place).collect();
    let percent = 100.0 * bytes as f64 / summary.allocated as f64;
    format!("{}  {} in {}", share(percent), site.class, places.join(" ← "))
}

fn losses_line(losses: &Losses) -> String {
    let method = names::short(Label::Method(losses.method));
    format!("{:5}×  {method}  ({}: {})", losses.count, printable(&losses.cause.location), losses.cause.reason())
}
