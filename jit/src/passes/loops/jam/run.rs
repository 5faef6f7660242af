//! Emits one pass through the nest for a group of lanes. Each part of the nest is copied for the first lane, and then
//! its per-lane nodes for each of the others.

use crease_classfile::ops::BinaryOp;

use super::dry_run::LaneLoad;
use super::nest::{Nest, is_guard, is_store};
use crate::ir::{Block, Op, StateId, Trap, Value};
use crate::passes::loops::copy::Mapping;
use crate::passes::loops::gate::Gate;
use crate::passes::loops::tape::{Cell, Tape};

/// The lane whose copy of a shared node serves them all.
const FIRST_LANE: usize = 0;

enum Mode {
    /// Makes the checks and the stores, for a nest that needs no dry run.
    Whole,
    /// Makes the checks, and leaves out the stores.
    Dry,
    /// Makes the stores, and leaves out the checks. It has the lanes of the dry run.
    Real(Vec<Mapping>),
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Before,
    Body,
    After,
}

struct Run<'a, 'g> {
    nest: &'a Nest<'a>,
    gate: &'a mut Gate<'g>,
    mode: Mode,
    /// What stands for each of the nest's values in each lane.
    lanes: Vec<Mapping>,
    /// The state before the first lane.
    start: StateId,
    tape: Option<Tape>,
}

/// `counter` is the first lane's, and `start` the state before that lane. There is a tape if there is a dry run.
pub(super) fn emit(gate: &mut Gate, nest: &Nest, counter: Value, start: StateId, tape: Option<Tape>) {
    let mut run = |mode: Mode| {
        let mut lanes = Vec::new();
        for lane in 0..nest.lanes {
            let own_counter = gate.with_constant(BinaryOp::Add, counter, lane as i64);
            lanes.push(Mapping::of_params(gate.graph, nest.outer.header, &[own_counter]));
        }
        let mut run = Run { nest, gate, mode, lanes, start, tape };
        run.nest();
        run.lanes
    };
    if nest.dry_run.is_some() {
        let dry_lanes = run(Mode::Dry);
        run(Mode::Real(dry_lanes));
    } else {
        run(Mode::Whole);
    }
}

impl Run<'_, '_> {
    fn nest(&mut self) {
        let frequency = self.gate.graph.blocks[self.gate.block].frequency;
        self.first_lane(Part::Before);
        self.later_lanes(Part::Before, Some(self.start));

        let header = self.enter_inner_loop();
        let after = self.test_inner_loop(header, frequency);
        self.first_lane(Part::Body);
        let state = self.state_after_first_lane();
        self.later_lanes(Part::Body, state);
        self.jump_to_inner_loop(header, &self.nest.inner.nexts(self.gate.graph));

        // The lanes finish in their own order, so there each guard's own state is right.
        self.gate.block = after;
        self.first_lane(Part::After);
        self.later_lanes(Part::After, None);
    }

    /// Makes the inner loop's header, which has a copy of each per-lane parameter for each lane.
    fn enter_inner_loop(&mut self) -> Block {
        let inner = self.nest.inner;
        let header = self.gate.graph.new_block(self.gate.graph.blocks[inner.header].frequency);
        self.jump_to_inner_loop(header, &inner.firsts(self.gate.graph));
        let graph = &mut *self.gate.graph;
        for param in graph.blocks[inner.header].params.clone() {
            let mut copy = param;
            for (lane, mapping) in self.lanes.iter_mut().enumerate() {
                if lane < self.nest.copies_of(param) {
                    copy = graph.add_param(header, graph[param].ty);
                    graph.declared[copy] = graph.declared[param];
                }
                mapping.values.insert(param, copy);
            }
        }
        header
    }

    /// `args` are those of the original jump.
    fn jump_to_inner_loop(&mut self, header: Block, args: &[Value]) {
        let params = &self.gate.graph.blocks[self.nest.inner.header].params;
        let mut copies = Vec::new();
        for (&param, &arg) in params.iter().zip(args) {
            let lanes = &self.lanes[..self.nest.copies_of(param)];
            copies.extend(lanes.iter().map(|mapping| mapping.value(arg)));
        }
        self.gate.graph.terminate(self.gate.block, Op::Jump, &copies, &[header], self.gate.pos);
    }

    /// Fills the header with the poll and the exit test, and goes on in the body. Returns the block after the loop.
    fn test_inner_loop(&mut self, header: Block, frequency_after: f32) -> Block {
        let graph = &mut *self.gate.graph;
        let first_lane = &mut self.lanes[FIRST_LANE];
        // There may be no safepoint while the tape is in use.
        if self.tape.is_none() {
            let poll = graph.blocks[self.nest.inner.header].nodes[0];
            first_lane.copy(graph, poll, header);
        }
        let body = graph.new_block(graph.blocks[header].frequency);
        let after = graph.new_block(frequency_after);
        first_lane.copy(graph, self.nest.exit_test, header);
        let successors = if self.nest.stays_if { [body, after] } else { [after, body] };
        graph.blocks[header].successors = successors.into();
        self.gate.block = body;
        after
    }

    /// The state in which the first lane has finished this inner iteration, and the others have not begun at all.
    fn state_after_first_lane(&mut self) -> Option<StateId> {
        let inner = self.nest.inner;
        let graph = &mut *self.gate.graph;
        let first_lane = &self.lanes[FIRST_LANE];
        let nexts = first_lane.all(&inner.nexts(graph));
        let mut mapping = Mapping::of_params(graph, inner.header, &nexts);
        for (&original, &copy) in &first_lane.values {
            mapping.values.entry(original).or_insert(copy);
        }
        let state = inner.state(graph)?;
        Some(mapping.state(graph, state))
    }

    fn first_lane(&mut self, part: Part) {
        self.lane(part, FIRST_LANE, None);
    }

    /// Their guards leave in `state`, or in their own if there is none.
    fn later_lanes(&mut self, part: Part, state: Option<StateId>) {
        for lane in FIRST_LANE + 1..self.lanes.len() {
            self.lane(part, lane, state);
        }
    }

    fn lane(&mut self, part: Part, lane: usize, state: Option<StateId>) {
        let nodes = match part {
            Part::Before => &self.nest.before,
            Part::Body => &self.nest.body,
            Part::After => &self.nest.after,
        };
        // A dry run has done nothing that shows, so it can always start again.
        let state = if matches!(self.mode, Mode::Dry) { Some(self.start) } else { state };
        for &node in nodes {
            if lane >= self.nest.copies_of(node) {
                let shared = self.lanes[FIRST_LANE].value(node);
                self.lanes[lane].values.insert(node, shared);
            } else if is_guard(self.gate.graph, node) {
                self.guard(node, part, lane, state);
            } else {
                self.node(node, lane);
            }
        }
    }

    fn guard(&mut self, guard: Value, part: Part, lane: usize, state: Option<StateId>) {
        // If the first and the last of some neighbours are in range, all are. The second lane checks the last.
        let checks_last =
            lane > FIRST_LANE && part == Part::Body && self.nest.checks_neighbours(self.gate.graph, guard);
        if matches!(self.mode, Mode::Real(_)) || (checks_last && lane > FIRST_LANE + 1) {
            return;
        }
        let block = self.gate.block;
        let copy = self.lanes[lane].copy(self.gate.graph, guard, block);
        let node = &mut self.gate.graph.nodes[copy];
        if let Op::Guard(cond, _) = node.op
            && state.is_some()
        {
            node.op = Op::Guard(cond, Trap::LoopPredicate);
            node.state = state;
        }
        if checks_last {
            let own_index = node.args[0];
            let lanes_to_last = self.lanes.len() - 1 - lane;
            // The new index must come before the guard.
            self.gate.graph.blocks[block].nodes.pop();
            let last_index = self.gate.with_constant(BinaryOp::Add, own_index, lanes_to_last as i64);
            self.gate.graph.nodes[copy].args[0] = last_index;
            self.gate.graph.blocks[block].nodes.push(copy);
        }
    }

    /// Emits one lane's copy of a node that is no guard.
    fn node(&mut self, node: Value, lane: usize) {
        let is_checked = self.nest.dry_run.as_ref().is_some_and(|dry_run| dry_run.checked.contains(&node));
        match &self.mode {
            Mode::Dry if is_store(self.gate.graph, node) => {}
            Mode::Real(dry_lanes) if is_checked => {
                let dry_copy = dry_lanes[lane].value(node);
                let seen = match self.cell_on_tape(node, lane) {
                    Some(cell) => cell.read(self.gate, self.gate.graph[node].ty),
                    None => dry_copy,
                };
                self.lanes[lane].values.insert(node, seen);
            }
            _ => {
                let copy = self.lanes[lane].copy(self.gate.graph, node, self.gate.block);
                if let Some(cell) = self.cell_on_tape(node, lane) {
                    cell.write(self.gate, copy);
                }
            }
        }
    }

    /// Where a load of the inner loop is kept for the current iteration, if it is.
    fn cell_on_tape(&mut self, load: Value, lane: usize) -> Option<Cell> {
        let dry_run = self.nest.dry_run.as_ref()?;
        let column = dry_run.taped.iter().position(|taped| *taped == LaneLoad { load, lane })?;
        let counter = self.lanes[FIRST_LANE].value(dry_run.counter);
        let row = self.gate.binary(BinaryOp::Sub, counter, dry_run.first);
        Some(self.tape?.cell(self.gate, row, column))
    }
}
