//! The figures that the text and the page both show.
#![expect(clippy::mutable_key_type, reason = "a method is hashed by its address")]

use std::cmp::Reverse;
use std::hash::Hash;

use crease_jit::profile::{CallTree, Journal, Label, Visit, Way};
use crease_jit::watch::Remark;
use crease_vm::class::Method;
use crease_vm::code::Pc;
use crease_vm::profiler::Activity;
use rustc_hash::FxHashMap;

use super::findings::{AllocationSite, Findings};
use super::names;

pub struct Summary<'a> {
    pub tree: &'a CallTree,
    pub journal: &'a Journal,
    pub samples: u32,
    /// Each call's callees, and last the outermost calls. Those with most samples come first.
    callees: Vec<Vec<usize>>,
    pub activities: Vec<(Activity, u32)>,
    /// Most samples of its own first.
    pub methods: Vec<HotMethod<'a>>,
    /// Most bytes first.
    pub allocations: Vec<(&'a AllocationSite, u64)>,
    pub allocated: u64,
    /// The methods that lost their code more than once, most often first.
    pub losses: Vec<Losses>,
}

pub struct HotMethod<'a> {
    pub method: Label,
    pub own: u32,
    /// With its callees. A stack that has it twice counts once.
    pub total: u32,
    pub visits: Vec<&'a Visit>,
}

pub struct Losses {
    pub method: &'static Method,
    pub count: u32,
    /// The commonest.
    pub cause: Remark,
}

impl<'a> Summary<'a> {
    pub fn new(findings: &'a Findings, journal: &'a Journal) -> Summary<'a> {
        let tree = &findings.tree;
        let mut activities: Vec<(Activity, u32)> =
            tree.activities.iter().map(|(&it, &samples)| (it, samples)).collect();
        activities.sort_by_key(|&(activity, samples)| (Reverse(samples), activity));
        let mut allocations: Vec<_> = findings.allocations.iter().map(|(site, &bytes)| (site, bytes)).collect();
        allocations.sort_by_key(|&(_, bytes)| Reverse(bytes));
        let mut summary = Summary {
            tree,
            journal,
            samples: tree.samples(),
            callees: callees(tree),
            activities,
            methods: Vec::new(),
            allocated: findings.allocations.values().sum(),
            allocations,
            losses: losses(journal),
        };
        summary.methods = summary.hot_methods();
        summary
    }

    pub fn percent(&self, samples: u32) -> f64 {
        100.0 * f64::from(samples) / f64::from(self.samples.max(1))
    }

    /// With `None`, the outermost calls.
    pub fn callees(&self, call: Option<usize>) -> &[usize] {
        &self.callees[call.unwrap_or(self.tree.calls.len())]
    }

    /// Each call with its depth, before its callees.
    pub fn depth_first(&self) -> impl Iterator<Item = (usize, usize)> {
        let mut pending: Vec<(usize, usize)> = self.callees(None).iter().rev().map(|&call| (call, 0)).collect();
        std::iter::from_fn(move || {
            let (call, depth) = pending.pop()?;
            pending.extend(self.callees(Some(call)).iter().rev().map(|&callee| (callee, depth + 1)));
            Some((call, depth))
        })
    }

    fn hot_methods(&self) -> Vec<HotMethod<'a>> {
        let mut methods: Vec<HotMethod> = Vec::new();
        let mut indices: FxHashMap<Label, usize> = FxHashMap::default();
        // The methods of the calls that lead to the present one, and how often each is among them.
        let mut path: Vec<Option<usize>> = Vec::new();
        let mut times_on_path: Vec<u32> = Vec::new();
        for (call, depth) in self.depth_first() {
            for left in path.drain(depth..).flatten() {
                times_on_path[left] -= 1;
            }
            let call = &self.tree.calls[call];
            let method @ (Label::Method(_) | Label::Unloaded(_)) = call.label else {
                path.push(None);
                continue;
            };
            let index = *indices.entry(method).or_insert(methods.len());
            if index == methods.len() {
                methods.push(HotMethod { method, own: 0, total: 0, visits: Vec::new() });
                times_on_path.push(0);
            }
            let hot = &mut methods[index];
            hot.own += call.own();
            hot.total += if times_on_path[index] == 0 { call.samples } else { 0 };
            hot.visits.extend(&call.visits);
            times_on_path[index] += 1;
            path.push(Some(index));
        }
        methods.sort_by_key(|method| Reverse((method.own, method.total)));
        methods
    }
}

impl HotMethod<'_> {
    /// How it mostly ran.
    pub fn way(&self) -> Option<Way> {
        commonest(self.visits.iter().map(|visit| (visit.way, self.weight(visit))))
    }

    /// Its hottest instruction in compiled code.
    pub fn pc(&self) -> Option<Pc> {
        commonest(self.visits.iter().filter_map(|visit| Some((visit.pc?, self.weight(visit)))))
    }

    /// The part of its time that it was interpreted, from 0 to 1.
    pub fn interpreted_part(&self) -> f64 {
        let weight = |visit: &&Visit| f64::from(self.weight(visit));
        let interpreted: f64 = self.visits.iter().filter(|visit| visit.way == Way::Interpreted).map(weight).sum();
        interpreted / self.visits.iter().map(weight).sum::<f64>().max(1.0)
    }

    /// Whether its own time is too little to say anything of it.
    pub fn mostly_calls(&self) -> bool {
        self.own < self.total / 10
    }

    fn weight(&self, visit: &Visit) -> u32 {
        if self.own > 0 && !self.mostly_calls() { visit.own } else { visit.samples }
    }
}

/// The one whose counts add up to most, and of several the first.
pub fn commonest<T: Clone + Eq + Hash>(counts: impl Iterator<Item = (T, u32)>) -> Option<T> {
    let mut sums: FxHashMap<T, u32> = FxHashMap::default();
    let mut best = None;
    let mut most = 0;
    for (item, count) in counts {
        let sum = sums.entry(item.clone()).or_default();
        *sum += count;
        if *sum > most {
            most = *sum;
            best = Some(item);
        }
    }
    best
}

fn callees(tree: &CallTree) -> Vec<Vec<usize>> {
    let mut callees = vec![Vec::new(); tree.calls.len() + 1];
    for (index, call) in tree.calls.iter().enumerate() {
        callees[call.caller.unwrap_or(tree.calls.len())].push(index);
    }
    for list in &mut callees {
        list.sort_by_key(|&call| Reverse(tree.calls[call].samples));
    }
    callees
}

fn losses(journal: &Journal) -> Vec<Losses> {
    let mut by_method: FxHashMap<&'static Method, Vec<Remark>> = FxHashMap::default();
    for loss in journal.losses() {
        by_method.entry(loss.method).or_default().push(loss.remark);
    }
    let mut losses = Vec::new();
    for (method, remarks) in by_method.into_iter().filter(|(_, remarks)| remarks.len() > 1) {
        let rule = commonest(remarks.iter().map(|remark| (&remark.rule, 1)));
        let cause = remarks.iter().rfind(|remark| Some(&remark.rule) == rule).expect("one of them is commonest");
        losses.push(Losses { method, count: remarks.len() as u32, cause: cause.clone() });
    }
    losses.sort_by_cached_key(|losses| (Reverse(losses.count), names::full(Label::Method(losses.method))));
    losses
}
