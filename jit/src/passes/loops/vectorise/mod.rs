//! Makes a counted loop's fast copy work on vectors. Each *group* of turns is done at once. A group in which the loop
//! would end, by a test or by an exception, is left to the original loop.
//!
//! ```text
//! for (; i < n; i++)              if (every index is in range, and the arrays do not overlap too closely)
//!     a[i] = b[i] + k;                for (; i + 8 <= n; i += 8) a[i..i + 8] = b[i..i + 8] + k;
//!                                 for (; i < n; i++) a[i] = b[i] + k;
//! ```
//!
//! | file | job |
//! |---|---|
//! | `survey` | finds a turn's stores, exits and totals |
//! | `group`, `totals` | write the code for one group, with [`crate::passes::packing`] |
//! | `overlap` | checks that a group's order of loads and stores gives what the turns' order does |
//! | `strip` | writes the loops around the groups |
//!
//! This file chooses how many turns a group has, by writing some on trial, and makes the tests before the copy.

mod group;
mod overlap;
mod strip;
mod survey;
mod totals;

use crease_classfile::ops::BinaryOp;

use super::counted::Counted;
use super::gate::Gate;
use super::{Loop, split};
use crate::ir::{Graph, Op, Property, Test, Type, Value};
use crate::passes::lanes::Built;
use crate::passes::packing::MAX_LANES;
use crate::passes::{Context, PassId};
use crate::target::{Target, Vectors};
use group::{Schedule, Trial};
use survey::Survey;

/// The turns between polls.
const STRIP: i64 = 16 * split::STRIP;
/// Fewer turns are quicker one by one than under a mask.
const MIN_MASKED_TURNS: usize = 4;
/// Where each group waits for the one before it, smaller groups do not pay.
const MIN_DEPENDENT_TURNS: usize = 4;

/// How a loop is to be vectorised.
struct Plan<'a> {
    found: &'a Loop,
    counted: &'a Counted,
    target: Target,
    survey: Survey,
    schedule: Schedule,
    /// Of a whole group.
    turns: usize,
    trial: Trial,
    /// Whether a group can do only some of its turns.
    can_mask: bool,
}

pub(super) fn is_possible(graph: &mut Graph, context: &Context, found: &Loop) -> bool {
    split::analyse(graph, context, found).is_ok_and(|counted| Plan::new(graph, context, found, &counted).is_ok())
}

/// Says whether it vectorised the loop.
pub(super) fn try_loop(graph: &mut Graph, context: &mut Context, found: &Loop, counted: &Counted) -> bool {
    let pos = found.pos(graph);
    match Plan::new(graph, context, found, counted) {
        Ok(plan) => {
            context.note_fired(PassId::Vectorise);
            context.done(PassId::Vectorise, "kernel", pos, || format!("vectorised in {} lanes", plan.lanes()));
            plan.emit(graph);
            true
        }
        Err(reason) => {
            context.missed(PassId::Vectorise, "kernel", pos, || format!("not vectorised: {reason}"));
            false
        }
    }
}

impl<'a> Plan<'a> {
    fn new(graph: &mut Graph, context: &Context, found: &'a Loop, counted: &'a Counted) -> Built<Plan<'a>> {
        let vectors = context.target.vectors.filter(|_| context.is_enabled(PassId::Vectorise));
        let vectors = vectors.ok_or("vectors are off, or the processor has none")?;
        let mut plan = Plan {
            found,
            counted,
            target: context.target,
            survey: Survey::of(graph, found, counted)?,
            schedule: Schedule::default(),
            turns: 2,
            trial: Trial::default(),
            can_mask: false,
        };
        plan.trial = plan.try_group(graph, false)?;
        plan.schedule.loads = plan.trial.loads(&plan.survey.body);
        plan.choose_turns(graph, &vectors)?;
        plan.can_mask = plan.turns > 1 && plan.try_group(graph, true).is_ok();

        let scalar_cost = plan.survey.cost * plan.turns;
        if 3 * plan.trial.cost > 2 * scalar_cost {
            return Err(format!("a group would take {} instructions, for {scalar_cost}", plan.trial.cost));
        }
        Ok(plan)
    }

    /// The most that fill a vector, that the loop usually has, and that do not depend on one another.
    fn choose_turns(&mut self, graph: &mut Graph, vectors: &Vectors) -> Built<()> {
        let turn_bytes = self.trial.report.widest / self.turns;
        let trips = self.found.trips(graph) as usize;
        self.turns = (vectors.loop_bytes / turn_bytes).clamp(1, MAX_LANES);
        let usual = if vectors.has_cheap_masks { trips.next_power_of_two() } else { trips / 2 };
        while self.turns > usual && self.turns * turn_bytes > Vectors::REGISTER_BYTES && self.turns > 1 {
            self.turns /= 2;
        }
        if self.turns > trips && !vectors.has_cheap_masks {
            return Err(format!("the loop turns {trips} times, too few for {} lanes", self.lanes()));
        }
        loop {
            match self.choose_order(graph) {
                Err(_) if self.turns > 1 && self.lanes() > MIN_DEPENDENT_TURNS => self.turns /= 2,
                outcome => return outcome,
            }
        }
    }

    fn choose_order(&mut self, graph: &mut Graph) -> Built<()> {
        let mut outcome = Ok(());
        for (loads_first, reverses_stores) in [(false, false), (true, false), (true, true)] {
            if reverses_stores && self.survey.stores.len() < 2 {
                break;
            }
            self.schedule.loads_first = loads_first;
            self.schedule.reverses_stores = reverses_stores;
            self.trial = self.try_group(graph, false)?;
            outcome = self.check_overlaps(graph);
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    /// Of the bundle with most members.
    fn lanes(&self) -> usize {
        self.turns * self.trial.report.accesses.iter().map(|bundle| bundle.len()).max().unwrap_or(1)
    }

    fn masks_last_group(&self) -> bool {
        self.can_mask && self.target.vectors.is_some_and(|vectors| vectors.has_cheap_masks)
    }

    fn emit(&self, graph: &mut Graph) {
        let counted = self.counted;
        let trips = self.found.trips(graph);
        let mut gate = Gate::open(graph, self.found);
        let fewest = if self.masks_last_group() { MIN_MASKED_TURNS.min(self.turns) } else { self.turns } as i64;
        let spare = i64::from(self.trial.report.reads_ahead);
        let last_start = gate.limit_with(counted, fewest + spare, &self.survey.addresses());
        let stride = self.survey.body.step.abs();
        let last = gate.with_constant(BinaryOp::Add, last_start, (fewest - 1) * stride - 1);
        let last_counter = gate.counter(counted, last);
        self.require_apart(&mut gate, last_counter);
        let loaded: Vec<_> = self.survey.fixed_loads.iter().map(|&load| (load, load_ahead(&mut gate, load))).collect();

        split::in_strips(gate, self.found, counted, last_start, STRIP, |gate, firsts, stop| {
            let start = gate.progress(counted, firsts[counted.position]);
            let stop = gate.progress(counted, stop);
            let distance = gate.binary(BinaryOp::Sub, stop, start);
            let distance = gate.convert(distance, Type::Int);
            // The strip starts every group that it can before `stop`.
            let distance = gate.with_constant(BinaryOp::Add, distance, fewest * stride - 1);
            let turns = match stride.count_ones() {
                1 => gate.with_constant(BinaryOp::Ushr, distance, stride.trailing_zeros().into()),
                _ => gate.with_constant(BinaryOp::Div, distance, stride),
            };
            self.emit_strip(gate, firsts, turns, trips, &loaded)
        });
    }
}

/// Loads an element before the loop. No turn stores it.
fn load_ahead(gate: &mut Gate, load: Value) -> Value {
    let [array, index] = gate.graph[load].args[..] else { unreachable!("an element has an array and an index") };
    let length = gate.emit(Op::Property(Property::Length), Type::Int, &[array]);
    gate.require(Test::Below.holds(), index, length);
    gate.emit(gate.graph[load].op, gate.graph[load].ty, &[array, index])
}
