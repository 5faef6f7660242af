//! How often paths run, from the profile's counts.

use cranelift_entity::SecondaryMap;
use crease_vm::code::{Code, Inst, Pc};
use rustc_hash::FxHashMap;

use super::regions::{Region, Regions};
use crate::ir::BranchProfile;
use crate::window::Profile;

/// How often a loop is taken to turn when there are no counts.
const UNKNOWN_TURNS: f32 = 10.0;
const MAX_TURNS: f32 = 100_000.0;

/// The share of a branch's runs that go the way that has `count`, when the other has `other`.
pub(super) fn share(count: u32, other: u32) -> f32 {
    (count as f32 + 0.5) / ((count + other) as f32 + 1.0)
}

/// The share of the runs of the instruction at `pc` that go to each of `targets`, which are all that it has.
pub(super) fn target_shares(code: &Code, profile: Option<&Profile>, pc: Pc, targets: &[Pc]) -> Vec<f32> {
    let mut counts = FxHashMap::<Pc, f32>::default();
    if let (Inst::Switch { cases, default, .. }, Some(profile)) = (code.inst(pc), profile) {
        let all_targets = cases.iter().map(|&(_, target)| target).chain([*default]);
        for (target, &count) in all_targets.zip(profile.cases(pc).iter()) {
            *counts.entry(target).or_default() += count as f32;
        }
    }
    let weight = |target: &Pc| match counts.get(target) {
        Some(&count) if count > 0.0 => count,
        None if profile.is_none_or(|profile| profile.was_reached(*target)) => 1.0,
        _ => 1.0 / MAX_TURNS,
    };
    let total: f32 = targets.iter().map(weight).sum();
    targets.iter().map(|target| weight(target) / total).collect()
}

/// For each loop header, how often it runs each time that its loop is entered. That follows from the share of its
/// runs that come back to it, which inner loops are worked out first for (Wu and Larus, 1994).
pub(super) fn loop_turns(code: &Code, profile: Option<&Profile>, regions: &Regions) -> SecondaryMap<Region, f32> {
    let flow = &regions.flow;
    let mut turns = SecondaryMap::with_default(UNKNOWN_TURNS);
    let Some(profile) = profile else { return turns };
    let mut bodies = SecondaryMap::<Region, Vec<Region>>::new();
    for &region in &flow.order {
        for &header in flow.loops(region) {
            bodies[header].push(region);
        }
    }
    let mut runs = SecondaryMap::<Region, f32>::new();
    for &header in flow.order.iter().rev().filter(|&&region| flow.is_header(region)) {
        for &region in &bodies[header] {
            runs[region] = 0.0;
        }
        for &region in &bodies[header] {
            let here = match region {
                _ if region == header => 1.0,
                _ if flow.is_header(region) => runs[region] * turns[region],
                _ => runs[region],
            };
            for (target, share) in ways_out(code, profile, regions.data[region].end - 1) {
                runs[regions.successor(region, target)] += here * share;
            }
        }
        turns[header] = 1.0 / (1.0 - runs[header]).max(1.0 / MAX_TURNS);
    }
    turns
}

fn ways_out(code: &Code, profile: &Profile, last: Pc) -> Vec<(Pc, f32)> {
    match *code.inst(last) {
        Inst::Branch { target, .. } => match profile.branch(last) {
            BranchProfile { taken: 0, not_taken: 1.. } => vec![(last + 1, 1.0)],
            BranchProfile { taken: 1.., not_taken: 0 } => vec![(target, 1.0)],
            BranchProfile { taken, not_taken } => {
                vec![(target, share(taken, not_taken)), (last + 1, share(not_taken, taken))]
            }
        },
        ref inst => {
            let mut targets = Vec::from_iter(inst.falls_through().then_some(last + 1));
            inst.for_each_target(|target| targets.push(target));
            targets.sort_unstable();
            targets.dedup();
            targets.iter().copied().zip(target_shares(code, Some(profile), last, &targets)).collect()
        }
    }
}
