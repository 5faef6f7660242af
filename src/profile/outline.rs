//! The call tree, cut down to what a terminal can show.

use crease_jit::profile::Label;

use super::names;
use super::summary::Summary;

const MOST_LINES: usize = 24;
/// The share of all samples that a call needs, unless that gives too many lines.
const LEAST_PERCENT: f64 = 2.0;
/// A callee with this much of its caller's time shares its line.
const NEARLY_ALL: f64 = 0.9;

pub struct Line {
    pub depth: usize,
    pub samples: u32,
    pub text: String,
}

pub fn lines(summary: &Summary) -> Vec<Line> {
    let mut least = LEAST_PERCENT;
    loop {
        let lines = lines_above(summary, least);
        if lines.len() <= MOST_LINES {
            return lines;
        }
        least *= 1.2;
    }
}

fn lines_above(summary: &Summary, least: f64) -> Vec<Line> {
    let calls = &summary.tree.calls;
    let shown_callees = |caller: Option<usize>| {
        let is_shown = |&call: &usize| summary.percent(calls[call].samples) >= least;
        summary.callees(caller).iter().copied().take_while(is_shown).collect::<Vec<_>>()
    };
    let mut lines = Vec::new();
    let mut pending: Vec<(usize, usize)> = shown_callees(None).into_iter().rev().map(|call| (call, 0)).collect();
    while let Some((first, depth)) = pending.pop() {
        let samples = calls[first].samples;
        let mut chain = vec![calls[first].label];
        let mut callees = shown_callees(Some(first));
        while let [only] = callees[..]
            && f64::from(calls[only].samples) >= NEARLY_ALL * f64::from(samples)
        {
            chain.push(calls[only].label);
            callees = shown_callees(Some(only));
        }
        lines.push(Line { depth, samples, text: chain_text(&chain) });
        pending.extend(callees.into_iter().rev().map(|call| (call, depth + 1)));
    }
    lines
}

fn chain_text(chain: &[Label]) -> String {
    let name = |label: &Label| names::short(*label);
    let names: Vec<String> = match chain {
        [first, _, _, .., before, last] => vec![name(first), "…".to_owned(), name(before), name(last)],
        _ => chain.iter().map(name).collect(),
    };
    names.join(" → ")
}
