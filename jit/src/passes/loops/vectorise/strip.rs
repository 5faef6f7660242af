//! Writes the code for the turns between two polls:
//!
//! ```text
//! a masked group that aligns the stores, in a long loop
//! several whole groups at once, while they fit
//! one whole group, while another fits
//! a masked group for what is left; or, where masks are slow, half a group
//! ```

use crease_classfile::ops::BinaryOp;

use super::group::Surroundings;
use super::{Plan, overlap};
use crate::ir::{Args, Block, LaneOp, Op, Test, Type, Value};
use crate::passes::lanes::{Emit, Lanes};
use crate::passes::loops::copy::Mapping;
use crate::passes::loops::gate::Gate;
use crate::passes::packing::{Group, Placer};
use crate::target::Vectors;

/// Aligning is worth a masked group from so many whole ones on: where masks are cheap, and where they are not.
const ALIGNED_GROUPS: [usize; 2] = [16, 64];
/// A small group takes less time than the jump back, so several share one.
const GROUPS_TOGETHER: usize = 4;
const MAX_REPEATED_COST: usize = 24;
/// The share of rounds that are taken to be followed by another.
const REPEATED: f32 = 0.9;
const TRIED: &str = "such a group has been written on trial";

struct Strip<'a, 'g> {
    plan: &'a Plan<'a>,
    placer: Placer<'g>,
    around: Surroundings<'a>,
    /// The counter, and then the accumulators.
    state: Args,
    /// Of the blocks that run once for each strip.
    frequency: f32,
}

impl Plan<'_> {
    /// Runs at most `turns` turns, from the header's arguments `firsts`, and gives the arguments after them.
    pub(super) fn emit_strip(
        &self,
        gate: &mut Gate,
        firsts: &[Value],
        turns: Value,
        trips: f32,
        loaded: &[(Value, Value)],
    ) -> Args {
        let first = firsts[self.counted.position];
        let head = self.aligning_turns(gate, first, trips);
        let half_is_possible = self.can_do_half(gate);
        let frequency = gate.graph.blocks[gate.block].frequency;
        let mut placer = Placer::after(gate.graph, gate.block, gate.pos);
        placer.note_varying(first);
        let mut state = Args::from_iter([first]);
        for total in &self.survey.totals {
            state.push(total.start(&mut self.lanes_at(&mut placer), self.turns, firsts[total.position]));
        }
        let exit = placer.block_for(&state, frequency / 2.0);
        let mut strip = Strip { plan: self, placer, around: Surroundings { exit, loaded }, state, frequency };

        let turns = head.map_or(turns, |head| strip.align(head, turns));
        let start = strip.state[0];
        let groups = trips / self.turns as f32;
        if self.trial.cost <= MAX_REPEATED_COST && groups >= GROUPS_TOGETHER as f32 {
            strip.rounds(GROUPS_TOGETHER, start, turns, groups);
            strip.rounds(1, start, turns, 2.0);
        } else {
            strip.rounds(1, start, turns, groups);
        }
        if self.masks_last_group() {
            let rest = strip.lanes().scalar_with(BinaryOp::And, turns, self.turns as i64 - 1);
            strip.partial_group(rest);
        } else if half_is_possible {
            strip.half_group(turns);
        }

        let (done, state) = (strip.placer.block, strip.state);
        if !self.survey.exits.is_empty() {
            gate.block = exit;
            let params = gate.graph.blocks[exit].params.clone();
            let nexts = self.results(gate, firsts, &params);
            gate.graph.terminate(gate.block, Op::Jump, &nexts, &[gate.original], gate.pos);
        }
        gate.block = done;
        self.results(gate, firsts, &state)
    }

    fn can_do_half(&self, gate: &mut Gate) -> bool {
        let is_worth_it = self.trial.report.widest > Vectors::REGISTER_BYTES && self.turns >= 4;
        let is_plain = !self.masks_last_group() && self.survey.totals.is_empty();
        is_worth_it
            && is_plain
            && self
                .try_with_turns(gate.graph, self.turns / 2, false)
                .is_ok_and(|trial| self.trial.report.reads_ahead || !trial.report.reads_ahead)
    }

    fn fewest_aligned_turns(&self) -> usize {
        let [cheap, slow] = ALIGNED_GROUPS;
        self.turns * if self.masks_last_group() { cheap } else { slow }
    }

    /// The turns that bring the first store, or else the first load, to a whole vector.
    fn aligning_turns(&self, gate: &mut Gate, counter: Value, trips: f32) -> Option<Value> {
        let survey = &self.survey;
        let bundle = survey.stores.first().or(self.trial.report.accesses.first())?;
        let access = &survey.body.accesses[&bundle[0]];
        // A search mostly ends too soon to gain.
        let is_worth_it = self.can_mask && survey.exits.is_empty() && 2.0 * trips >= self.fewest_aligned_turns() as f32;
        if !is_worth_it || access.stride.count_ones() != 1 || access.stride * self.turns as i64 <= 16 {
            return None;
        }
        let base = gate.emit(Op::Address, Type::Long, &[access.base]);
        let offset = overlap::offset(gate, access, counter);
        let address = gate.binary(BinaryOp::Add, base, offset);
        let address = gate.convert(address, Type::Int);
        let zero = gate.graph.constant(Type::Int, 0);
        let to_boundary = gate.binary(BinaryOp::Sub, zero, address);
        let head = gate.with_constant(BinaryOp::Ushr, to_boundary, access.stride.trailing_zeros().into());
        Some(gate.with_constant(BinaryOp::And, head, self.turns as i64 - 1))
    }

    /// The header's arguments where the counter and the accumulators are `state`.
    fn results(&self, gate: &mut Gate, firsts: &[Value], state: &[Value]) -> Args {
        let (&counter, accumulators) = state.split_first().expect("it has the counter");
        let mut nexts = Args::from(firsts);
        let mut placer = Placer::after(gate.graph, gate.block, gate.pos);
        for (total, &accumulator) in self.survey.totals.iter().zip(accumulators) {
            let first = firsts[total.position];
            nexts[total.position] = total.finish(&mut self.lanes_at(&mut placer), first, accumulator).expect(TRIED);
        }
        gate.block = placer.block;
        let params = gate.graph.blocks[self.found.header].params.clone();
        for (next, param) in nexts.iter_mut().zip(params) {
            if let Some(linear) = self.counted.linear(gate.graph, param) {
                *next = gate.evaluate(&linear, gate.graph[param].ty, counter);
            }
        }
        for last in &self.survey.last_stores {
            let mut mapping = Mapping::default();
            mapping.values.insert(self.found.nexts(gate.graph)[last.position], nexts[last.position]);
            mapping.copy(gate.graph, last.store, gate.block);
        }
        nexts
    }
}

impl<'g> Strip<'_, 'g> {
    fn lanes(&mut self) -> Lanes<&mut Placer<'g>> {
        self.plan.lanes_at(&mut self.placer)
    }

    fn group(&mut self, group: Group) {
        self.plan.emit_group(&mut self.placer, group, &mut self.state[1..], &self.around).expect(TRIED);
    }

    fn advance(&mut self, turns: Value) {
        let (plan, counter) = (self.plan, self.state[0]);
        self.state[0] = plan.advanced(&mut self.lanes(), counter, turns);
    }

    /// Goes on unless the two are equal, and gives the block in which both cases are to meet.
    fn skip_if_equal(&mut self, operands: [Value; 2], share: f32) -> Block {
        let after = self.placer.block_for(&self.state, self.frequency);
        self.placer.leave_unless(Test::Equal.fails(), operands, share, after, &self.state);
        after
    }

    fn enter(&mut self, block: Block) {
        self.state = self.placer.enter(block, &self.state);
    }

    /// A loop that does so many groups at once, while they are among the `turns` from the counter `start` on.
    fn rounds(&mut self, together: usize, start: Value, turns: Value, usual_groups: f32) {
        let plan = self.plan;
        let round_turns = (together * plan.turns) as i64;
        let covered = self.lanes().scalar_with(BinaryOp::And, turns, -round_turns);
        let end = plan.advanced(&mut self.lanes(), start, covered);
        let after = self.skip_if_equal([self.state[0], end], 1.0 - REPEATED);
        let header = self.placer.block_for(&self.state, self.frequency * (usual_groups / together as f32).max(1.0));
        self.enter(header);
        let set_aside = if plan.survey.exits.is_empty() { self.restart_slow_totals() } else { Vec::new() };
        for number in 0..together {
            self.group(Group { turns_before: number * plan.turns, ..plan.whole_group(self.state[0]) });
        }
        for (position, op, earlier) in set_aside {
            let latest = self.state[position];
            self.state[position] = self.lanes().binary(op, earlier, latest).expect(TRIED);
        }
        let round_turns = self.lanes().number(Type::Int, round_turns);
        self.advance(round_turns);
        self.placer.leave_unless(Test::Equal.holds(), [self.state[0], end], REPEATED, header, &self.state);
        self.enter(after);
    }

    /// Has a round work out its own part of each slow total. Gives the place in the state, the operator and the
    /// accumulator to join that to.
    fn restart_slow_totals(&mut self) -> Vec<(usize, LaneOp, Value)> {
        let mut set_aside = Vec::new();
        for (position, total) in (1..).zip(&self.plan.survey.totals).filter(|(_, total)| total.is_slow()) {
            let op = total.lane_operator();
            let shape = self.placer.graph.shape(self.state[position]);
            let identity = self.lanes().identity(op, shape);
            set_aside.push((position, op, std::mem::replace(&mut self.state[position], identity)));
        }
        set_aside
    }

    /// Does the `head` if the strip is long, and gives the turns that are left. A branch decides that, so that no
    /// address has to wait for the arrays' lengths to be loaded.
    fn align(&mut self, head: Value, turns: Value) -> Value {
        let fewest = self.plan.fewest_aligned_turns() as i64;
        let [fewest, zero] = [fewest, 0].map(|number| self.lanes().number(Type::Int, number));
        let done = self.lanes().out.emit(Op::Select(Test::Less.holds()), Type::Int, &[turns, fewest, zero, head]);
        let left = self.lanes().scalar(BinaryOp::Sub, turns, done);
        let after = self.placer.block_for(&self.state, self.frequency);
        self.placer.leave_unless(Test::Less.fails(), [turns, fewest], 1.0 - REPEATED, after, &self.state);
        self.partial_group(head);
        self.enter(after);
        left
    }

    /// Does fewer turns than a group has, which may be none.
    fn partial_group(&mut self, turns: Value) {
        self.placer.note_varying(turns);
        let zero = self.lanes().number(Type::Int, 0);
        let after = self.skip_if_equal([turns, zero], 0.5);
        self.group(Group { active: Some(turns), ..self.plan.whole_group(self.state[0]) });
        self.advance(turns);
        self.enter(after);
    }

    fn half_group(&mut self, turns: Value) {
        let half = self.plan.turns / 2;
        let present = self.lanes().scalar_with(BinaryOp::And, turns, half as i64);
        let zero = self.lanes().number(Type::Int, 0);
        let after = self.skip_if_equal([present, zero], 0.5);
        self.group(Group { turns: half, ..self.plan.whole_group(self.state[0]) });
        self.advance(present);
        self.enter(after);
    }
}
