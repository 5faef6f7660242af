//! Unroll-and-jam: runs several turns of an outer loop in one pass of its inner loop, which then loads what they
//! share once, and has independent sums to work on.
//!
//! Each turn, a *lane*, stores only at its own index, so the lanes' order cannot show in memory. It could show in an
//! exception. If the inner loop stores, a *dry run* therefore makes every check first, and the real run has no check
//! and no poll. Another thread could swap an array in between, so the real run does not load again what a check
//! depended on: it uses what the dry run saw, which the inner loop keeps on a [`Tape`].

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;
use crease_vm::compiler::Trap;
use rustc_hash::FxHashSet;

use super::copy::Mapping;
use super::counted::{Bounded, Counted, Limit, Linear};
use super::gate::Gate;
use super::split::STRIP;
use super::tape::Tape;
use super::{Loop, copy_loops, vectorise};
use crate::ir::{Args, Graph, Op, Place, Property, StateId, Test, Type, Value};
use crate::passes::Context;

const MIN_TRIPS: f32 = 16.0;
/// The nodes that differ between lanes, for all lanes together.
const JAMMED_NODES: usize = 64;
const MAX_LANES: usize = 8;

pub(in crate::passes) fn run(graph: &mut Graph, context: &mut Context) {
    copy_loops(
        graph,
        context,
        |found| found.inner.len() == 1,
        |graph, context, outer, loops| {
            let inner = loops.iter().find(|found| found.header == outer.inner[0]).expect("every loop is listed");
            let nest = Nest::of(graph, outer, inner).filter(|_| !vectorise::is_possible(graph, context, inner));
            let Some(nest) = nest else { return false };
            context.done("unroll-and-jam", "lanes", graph, outer.pos(graph), || {
                format!("{} turns share the inner loop", nest.lanes)
            });
            nest.jam(graph);
            true
        },
    );
}

/// What must be tested before each group of lanes.
enum Apart {
    /// This index is no lane's.
    Index(Value, Linear),
    Arrays(Value, Value),
}

struct Nest<'a> {
    outer: &'a Loop,
    inner: &'a Loop,
    counted: Counted,
    /// The nodes before, in and after the inner loop, without polls and terminators.
    parts: [Vec<Value>; 3],
    /// The inner loop's one exit, which comes before any work, and its outcome that stays.
    exit: (Value, bool),
    /// The values that differ between lanes.
    own: FxHashSet<Value>,
    apart: Vec<Apart>,
    /// Present if the inner loop stores.
    dry_run: Option<DryRun>,
    lanes: usize,
}

struct DryRun {
    /// The inner loop's counter, its first value and its limit.
    counter: Value,
    first: Value,
    end: Value,
    /// The loads that a check depends on.
    checked: FxHashSet<Value>,
    /// Those of the inner loop, with a lane, in the order of the tape's cells.
    taped: Vec<(Value, usize)>,
}

impl<'a> Nest<'a> {
    fn of(graph: &Graph, outer: &'a Loop, inner: &'a Loop) -> Option<Nest<'a>> {
        let may_assume = |found: &Loop| {
            found.state(graph).is_some()
                && !graph.has_trapped(found.pos(graph), Trap::LoopPredicate)
                && found.trips(graph) >= MIN_TRIPS
        };
        let is_straight = outer.spine.len() + inner.spine.len() == outer.blocks.len()
            && outer.blocks[1..].iter().all(|&block| block == inner.header || graph.blocks[block].params.is_empty());
        let counted = Counted::of(graph, outer).filter(|counted| graph.as_constant(counted.step) == Some(1))?;
        let test = graph.terminator(inner.header);
        let exit = (test, inner.staying_side(graph, inner.header)? == 0);
        if !(may_assume(outer)
            && may_assume(inner)
            && is_straight
            && graph.blocks[outer.header].params.len() == 1
            && graph.blocks[inner.header].nodes.len() == 2)
        {
            return None;
        }
        let (before, after) = outer.spine.split_at(outer.spine.iter().position(|&block| block == inner.preheader)? + 1);
        let parts = [before, &inner.spine, after].map(|blocks| {
            let nodes = blocks.iter().flat_map(|&block| graph.blocks[block].nodes.iter().copied());
            nodes
                .filter(|&node| {
                    node != test && counted.outcome(node).is_none() && !matches!(graph[node].op, Op::Poll | Op::Jump)
                })
                .collect::<Vec<_>>()
        });
        let mut nest = Nest {
            outer,
            inner,
            own: FxHashSet::from_iter([counted.counter]),
            counted,
            parts,
            exit,
            apart: Vec::new(),
            dry_run: None,
            lanes: 0,
        };
        nest.own = nest.spread(graph, |node| node == nest.counted.counter || matches!(graph[node].op, Op::Store(_)));
        let is_load = |node: &Value| matches!(graph[*node].op, Op::Load(_));
        let own_nodes = nest.parts[1].iter().filter(|node| nest.own.contains(node)).count();
        nest.lanes = 1 << (JAMMED_NODES / own_nodes.max(1)).clamp(1, MAX_LANES).ilog2();
        let shares_load = nest.parts[1].iter().any(|node| is_load(node) && !nest.own.contains(node));
        if !shares_load || nest.lanes < 2 || graph[test].args.iter().any(|arg| nest.own.contains(arg)) {
            return None;
        }
        nest.apart = nest.dependences(graph)?;
        if nest.parts[1].iter().any(|&node| matches!(graph[node].op, Op::Store(_))) {
            nest.dry_run = Some(nest.plan_dry_run(graph)?);
        }
        Some(nest)
    }

    fn nodes(&self) -> impl Iterator<Item = Value> {
        self.parts.iter().flatten().copied()
    }

    /// The values that `is_source` chooses, and all that are computed from them.
    fn spread(&self, graph: &Graph, is_source: impl Fn(Value) -> bool) -> FxHashSet<Value> {
        let mut set: FxHashSet<Value> =
            self.nodes().chain([self.counted.counter]).filter(|&node| is_source(node)).collect();
        let params =
            graph.blocks[self.inner.header].params.iter().zip(self.inner.firsts(graph)).zip(self.inner.nexts(graph));
        let flows: Vec<(Value, Args)> = params
            .map(|((&param, first), next)| (param, [first, next][..].into()))
            .chain(self.nodes().map(|node| (node, graph[node].args.clone())))
            .collect();
        while flows
            .iter()
            .fold(false, |grew, (value, from)| from.iter().any(|arg| set.contains(arg)) && set.insert(*value) || grew)
        {
        }
        set
    }

    fn dependences(&self, graph: &Graph) -> Option<Vec<Apart>> {
        let is_fixed = |value: &Value| !self.counted.variant.contains(value);
        let mut apart = Vec::new();
        for node in self.nodes() {
            let ty = match graph[node].op {
                Op::Store(Place::Element(ty))
                    if !matches!(ty, BasicType::Reference | BasicType::Boolean) && !self.parts[0].contains(&node) =>
                {
                    ty
                }
                Op::Load(Place::Element(_)) | Op::Guard(..) => continue,
                Op::Load(Place::Field(field)) if !field.is_volatile() => continue,
                op if op.is_pure() => continue,
                _ => return None,
            };
            let stored = self.counted.linear(graph, graph[node].args[1]).filter(|index| index.scale == 1)?;
            for other in self.nodes().filter(
                |&other| matches!(graph[other].op, Op::Load(place) | Op::Store(place) if place == Place::Element(ty)),
            ) {
                let ([array, index], own_array) =
                    ([0, 1].map(|position| graph[other].args[position]), graph[node].args[0]);
                match self.counted.linear(graph, index) {
                    Some(index) if index == stored => {}
                    _ if is_fixed(&index) => apart.push(Apart::Index(index, stored.clone())),
                    _ if is_fixed(&array) && is_fixed(&own_array) && array != own_array => {
                        apart.push(Apart::Arrays(array, own_array))
                    }
                    _ => return None,
                }
            }
        }
        Some(apart)
    }

    /// A dry run must see what the real one will, so no test may depend on what the nest stores.
    fn plan_dry_run(&self, graph: &Graph) -> Option<DryRun> {
        let is_stored = |node: Value| matches!(graph[node].op, Op::Load(place) if self.nodes().any(|other| graph[other].op == Op::Store(place)));
        let reaches_check =
            |values: FxHashSet<Value>| values.iter().any(|&node| matches!(graph[node].op, Op::Guard(..)));
        if reaches_check(self.spread(graph, is_stored)) {
            return None;
        }
        let loads = self.nodes().filter(|&node| matches!(graph[node].op, Op::Load(_)));
        let checked: FxHashSet<_> =
            loads.filter(|&load| reaches_check(self.spread(graph, |node| node == load))).collect();
        let mut taped = Vec::new();
        for load in self.parts[1].iter().filter(|load| checked.contains(load)) {
            let lanes = if self.own.contains(load) { self.lanes } else { 1 };
            taped.extend((0..lanes).map(|lane| (*load, lane)));
        }
        let counted = Counted::of(graph, self.inner).filter(|counted| graph.as_constant(counted.step) == Some(1))?;
        let bound = counted.bounds.iter().find(|bound| bound.node == self.exit.0)?;
        let (Bounded::Linear(Linear { scale: 1, constant: 0, terms }), Some(Limit::At(end) | Limit::Past(end))) =
            (&bound.value, bound.high)
        else {
            return None;
        };
        let first = self.inner.firsts(graph)[counted.position];
        let is_fixed_int = |value: Value| !self.counted.variant.contains(&value) && graph[value].ty == Type::Int;
        let is_possible =
            terms.is_empty() && is_fixed_int(first) && is_fixed_int(end) && taped.len() <= Tape::MAX_CELLS;
        is_possible.then_some(DryRun { counter: counted.counter, first, end, checked, taped })
    }

    fn jam(&self, graph: &mut Graph) {
        let mut gate = Gate::open(graph, self.outer);
        let limit = gate.limit(&self.counted, self.lanes as i64);
        let end = gate.counter(&self.counted, limit);
        if let Some(dry_run) = &self.dry_run {
            let [first, last] = [dry_run.first, dry_run.end].map(|int| gate.convert(int, Type::Long));
            let (turns, most, largest) =
                (gate.binary(BinaryOp::Sub, last, first), gate.long(STRIP), gate.long(i32::MAX.into()));
            gate.require(Test::Below.holds(), turns, most);
            gate.require(Test::Less.holds(), last, largest);
        }
        let tape = self.dry_run.as_ref().map(|dry_run| Tape::open(&mut gate, dry_run.taped.len()));
        let (firsts, frequency) = (gate.firsts.clone(), gate.graph.blocks[self.outer.header].frequency);
        gate.firsts = gate.enter_like(self.outer.header, &firsts, frequency);
        let (header, counter, poll) = (gate.block, gate.firsts[0], gate.graph.blocks[self.outer.header].nodes[0]);
        let poll = Mapping::of_params(gate.graph, self.outer.header, &[counter]).copy(gate.graph, poll, header);
        let start = gate.graph[poll].state.expect("a poll has a state");
        for apart in &self.apart {
            match apart {
                Apart::Arrays(a, b) => gate.require(Test::Equal.fails(), *a, *b),
                Apart::Index(index, stored) => {
                    let offset = gate.offset(stored);
                    let first = gate.binary(BinaryOp::Add, counter, offset);
                    let (distance, lanes) =
                        (gate.binary(BinaryOp::Sub, *index, first), gate.graph.constant(Type::Int, self.lanes as i64));
                    gate.require(Test::Below.fails(), distance, lanes);
                }
            }
        }
        let mut seen = Vec::new();
        for is_dry in [true, false].into_iter().filter(|&is_dry| !is_dry || self.dry_run.is_some()) {
            let lane = |lane: usize| {
                let counter = gate.with_constant(BinaryOp::Add, counter, lane as i64);
                Mapping::of_params(gate.graph, self.outer.header, &[counter])
            };
            let lanes = (0..self.lanes).map(lane).collect();
            let mut run = Run { nest: self, gate: &mut gate, lanes, is_dry, start, tape, seen };
            run.emit();
            seen = run.lanes;
        }
        let next = gate.with_constant(BinaryOp::Add, counter, self.lanes as i64);
        gate.repeat_until(&self.counted, end, 0.9, header, &[next]);
        gate.finish(self.outer, &[next]);
    }
}

/// One pass through the nest, for all lanes.
struct Run<'a, 'g> {
    nest: &'a Nest<'a>,
    gate: &'a mut Gate<'g>,
    lanes: Vec<Mapping>,
    is_dry: bool,
    /// The state before the first lane.
    start: StateId,
    tape: Option<Tape>,
    /// The lanes of the dry run, once that is over.
    seen: Vec<Mapping>,
}

impl Run<'_, '_> {
    fn emit(&mut self) {
        let (inner, frequency) = (self.nest.inner, self.gate.graph.blocks[self.gate.block].frequency);
        let (params, firsts, nexts) = (
            self.gate.graph.blocks[inner.header].params.clone(),
            inner.firsts(self.gate.graph),
            inner.nexts(self.gate.graph),
        );
        let start = self.start;
        self.part(0, |_| Some(start));

        let header = self.gate.graph.new_block(self.gate.graph.blocks[inner.header].frequency);
        let args = self.arguments(&params, &firsts);
        self.gate.graph.terminate(self.gate.block, Op::Jump, &args, &[header], self.gate.pos);
        for &param in &params {
            let (graph, mut copy) = (&mut *self.gate.graph, param);
            for (index, lane) in self.lanes.iter_mut().enumerate() {
                if index == 0 || self.nest.own.contains(&param) {
                    copy = graph.add_param(header, graph[param].ty);
                    graph.declared[copy] = graph.declared[param];
                }
                lane.values.insert(param, copy);
            }
        }
        let graph = &mut *self.gate.graph;
        if self.nest.dry_run.is_none() {
            self.lanes[0].copy(graph, graph.blocks[inner.header].nodes[0], header);
        }
        let (test, stays) = self.nest.exit;
        let [body, after] = [graph.blocks[header].frequency, frequency].map(|frequency| graph.new_block(frequency));
        self.lanes[0].copy(graph, test, header);
        graph.blocks[header].successors = if stays { [body, after] } else { [after, body] }.into();

        self.gate.block = body;
        self.part(1, |run| {
            // The first lane has finished its turn, and the others are forgotten.
            let mut mapping = Mapping::of_params(run.gate.graph, inner.header, &run.lanes[0].all(&nexts));
            run.lanes[0].values.iter().for_each(|(&from, &to)| _ = mapping.values.entry(from).or_insert(to));
            inner.state(run.gate.graph).map(|state| mapping.state(run.gate.graph, state))
        });
        let args = self.arguments(&params, &nexts);
        self.gate.graph.terminate(self.gate.block, Op::Jump, &args, &[header], self.gate.pos);
        self.gate.block = after;
        self.part(2, |_| None);
    }

    fn arguments(&self, params: &[Value], args: &[Value]) -> Vec<Value> {
        let count = |param| if self.nest.own.contains(param) { self.lanes.len() } else { 1 };
        params
            .iter()
            .zip(args)
            .flat_map(|(param, &arg)| self.lanes[..count(param)].iter().map(move |lane| lane.value(arg)))
            .collect()
    }

    /// Copies a part for each lane in turn. `later` gives the state for the guards of all but the first, unless their
    /// own states are right.
    fn part(&mut self, part: usize, later: impl FnOnce(&mut Self) -> Option<StateId>) {
        self.lane(part, 0, None);
        let state = later(self);
        (1..self.lanes.len()).for_each(|lane| self.lane(part, lane, state));
    }

    fn lane(&mut self, part: usize, lane: usize, state: Option<StateId>) {
        for &node in &self.nest.parts[part] {
            let graph = &mut *self.gate.graph;
            if lane > 0 && !self.nest.own.contains(&node) {
                let shared = self.lanes[0].value(node);
                self.lanes[lane].values.insert(node, shared);
                continue;
            }
            let is_spanned = lane > 0 && part == 1 && self.nest.is_consecutive_check(graph, node);
            if self.is_dry && matches!(graph[node].op, Op::Store(_)) || is_spanned && lane > 1 {
                continue;
            }
            if !self.is_dry && self.replay(node, lane) {
                continue;
            }
            let copy = self.lanes[lane].copy(self.gate.graph, node, self.gate.block);
            if let Some((tape, place)) = self.place_on_tape(node, lane) {
                tape.write(self.gate, place, copy);
            }
            let graph = &mut *self.gate.graph;
            let Op::Guard(cond, _) = graph[copy].op else { continue };
            let data = &mut graph.nodes[copy];
            match state {
                _ if self.is_dry => (data.op, data.state) = (Op::Guard(cond, Trap::LoopPredicate), Some(self.start)),
                Some(state) => (data.op, data.state) = (Op::Guard(cond, Trap::LoopPredicate), Some(state)),
                None => {}
            }
            if is_spanned {
                // The second lane checks the last one's index, and the first has checked its own.
                let (index, _) = (graph[copy].args[0], graph.blocks[self.gate.block].nodes.pop());
                self.gate.graph.nodes[copy].args[0] =
                    self.gate.with_constant(BinaryOp::Add, index, self.lanes.len() as i64 - 2);
                self.gate.graph.blocks[self.gate.block].nodes.push(copy);
            }
        }
    }

    /// In the real run: says whether the dry run has done this node's work, and if so takes over its value.
    fn replay(&mut self, node: Value, lane: usize) -> bool {
        let Some(dry_run) = &self.nest.dry_run else { return false };
        if !dry_run.checked.contains(&node) {
            return matches!(self.gate.graph[node].op, Op::Guard(..));
        }
        let value = match self.place_on_tape(node, lane) {
            Some((tape, place)) => tape.read(self.gate, place, self.gate.graph[node].ty),
            None => self.seen[lane].value(node),
        };
        self.lanes[lane].values.insert(node, value);
        true
    }

    /// The turn and the cell for a load of the inner loop, if it is taped.
    fn place_on_tape(&mut self, node: Value, lane: usize) -> Option<(Tape, (Value, usize))> {
        let dry_run = self.nest.dry_run.as_ref()?;
        let cell = dry_run.taped.iter().position(|&taped| taped == (node, lane))?;
        let turn = self.gate.binary(BinaryOp::Sub, self.lanes[0].value(dry_run.counter), dry_run.first);
        Some((self.tape?, (turn, cell)))
    }
}

impl Nest<'_> {
    /// Whether it is a range check of neighbouring elements of one array in the lanes.
    fn is_consecutive_check(&self, graph: &Graph, node: Value) -> bool {
        let (Op::Guard(cond, _), &[index, length]) = (graph[node].op, &graph[node].args[..]) else { return false };
        let is_shared_length = !self.own.contains(&length) && graph.owner(length, Property::Length).is_some();
        cond == Test::Below.holds()
            && is_shared_length
            && self.counted.linear(graph, index).is_some_and(|index| index.scale == 1)
    }
}
