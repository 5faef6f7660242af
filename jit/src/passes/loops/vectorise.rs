//! Makes a counted loop's fast copy a call of a vector kernel. It takes element-wise loops, integer reductions, and
//! searches: a group of lanes in which the loop would end is left to the original loop.
//!
//! ```text
//! for (; i < n; i++)              if (every index is in range, and the arrays do not overlap too closely)
//!     a[i] = b[i] + k;                i = kernel(a, b, k, i, n);
//!                                 for (; i < n; i++) a[i] = b[i] + k;
//! ```
//!
//! `lanes` writes the kernel's program, and the target says whether it can run it. This file makes the tests before
//! the call, and the call.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;

use super::copy::Mapping;
use super::counted::{Counted, Linear};
use super::gate::Gate;
use super::lanes::{self, Access, Plan};
use super::{Loop, split};
use crate::ir::kernel::{Kernel, LaneOp};
use crate::ir::{Args, Graph, Intrinsic, KernelId, Op, Order, Place, Property, Test, Type, Value};
use crate::passes::{Context, PassId};
use crate::target::Vectors;

/// The iterations between polls: a multiple of every number of lanes.
const STRIP: i64 = 16 * split::STRIP;
/// Fewer iterations are quicker than the call.
const MIN_MASKED_ITERATIONS: i64 = 4;
/// So many groups' stores are taken to be still on their way.
const RECENT_GROUPS: i64 = 4;
/// The share of calls that are taken to stop short of their strip's end.
const STOPPED_SHORT: f32 = 0.5;

pub(super) fn is_possible(graph: &Graph, context: &Context, found: &Loop) -> bool {
    split::analyse(graph, context, found).is_ok_and(|counted| prepare(graph, context, found, &counted).is_ok())
}

/// Says whether it vectorised the loop.
pub(super) fn try_loop(graph: &mut Graph, context: &mut Context, found: &Loop, counted: &Counted) -> bool {
    let pos = found.pos(graph);
    match prepare(graph, context, found, counted) {
        Ok((plan, kernel)) => {
            context.note_fired(PassId::Vectorise);
            context.done(PassId::Vectorise, "kernel", pos, || format!("vectorised in {} lanes", kernel.lanes));
            let lanes = kernel.lanes as i64;
            let has_masks = kernel.has_masks;
            let kernel = graph.kernels.push(kernel);
            Vectorised { found, counted, plan, kernel, lanes, has_masks }.emit(graph);
            true
        }
        Err(reason) => {
            context.missed(PassId::Vectorise, "kernel", pos, || format!("not vectorised: {reason}"));
            false
        }
    }
}

/// Tries the narrowest lanes for ints first, since a vector has most of those.
fn prepare(graph: &Graph, context: &Context, found: &Loop, counted: &Counted) -> Result<(Plan, Kernel), String> {
    let vectors = context.target.vectors.filter(|_| context.is_enabled(PassId::Vectorise));
    let vectors = vectors.ok_or("vectors are off, or the processor has none")?;
    let trips = found.trips(graph);
    let attempt = |int_lane| {
        let (plan, program) = lanes::plan(graph, found, counted, &vectors, int_lane)?;
        let mut kernel = vectors.fit(program.clone())?;
        // Without masks, what does not fill a vector is left to the original loop.
        if !kernel.has_masks && trips < 2.0 * kernel.lanes as f32 {
            kernel = Vectors { bytes: vectors.min_bytes, ..vectors }.fit(program).unwrap_or(kernel);
            if trips < kernel.lanes as f32 {
                return Err(format!("the loop turns {trips:.0} times, too few for {} lanes", kernel.lanes));
            }
        }
        // A load that overlaps a recent store in part must wait for that to reach the cache.
        let lanes = RECENT_GROUPS * kernel.lanes as i64;
        let is_reordered = |pair: &Conflict| pair.first.array == pair.second.array && pair.is_near(counted, lanes);
        if conflicts(&plan).iter().any(is_reordered) {
            return Err("a turn needs an element that a turn just before it writes".to_owned());
        }
        Ok((plan, kernel))
    };
    attempt(BasicType::Byte).or_else(|_| attempt(BasicType::Short)).or_else(|_| attempt(BasicType::Int))
}

/// Two accesses of one iteration, in order, that could meet in one array. At least one is a store.
struct Conflict<'a> {
    first: &'a Access,
    second: &'a Access,
}

fn conflicts(plan: &Plan) -> Vec<Conflict<'_>> {
    let mut conflicts = Vec::new();
    for (position, first) in plan.accesses.iter().enumerate() {
        for second in &plan.accesses[position + 1..] {
            if first.element == second.element && (first.is_store || second.is_store) {
                conflicts.push(Conflict { first, second });
            }
        }
    }
    conflicts
}

impl Conflict<'_> {
    /// How far the second's index is ahead of the first's, if that is a constant.
    fn distance(&self) -> Option<u32> {
        let (first, second) = (&self.first.index, &self.second.index);
        (first.terms == second.terms).then(|| second.constant.wrapping_sub(first.constant) as u32)
    }

    /// Whether their distance is known, and one at which a kernel would reorder them in one array.
    fn is_near(&self, counted: &Counted, lanes: i64) -> bool {
        let reordered = 1..=furthest_reordered(counted, lanes);
        self.distance().is_some_and(|distance| reordered.contains(&distance.into()))
    }
}

/// A kernel reorders two accesses if the second is ahead of the first by less than a group. A falling loop is run
/// upward, so there they may meet only in the same iteration.
fn furthest_reordered(counted: &Counted, lanes: i64) -> i64 {
    if counted.is_rising { lanes - 1 } else { u32::MAX.into() }
}

struct Vectorised<'a> {
    found: &'a Loop,
    counted: &'a Counted,
    plan: Plan,
    kernel: KernelId,
    lanes: i64,
    /// Whether the kernel also does a last group that is not full.
    has_masks: bool,
}

impl Vectorised<'_> {
    fn emit(&self, graph: &mut Graph) {
        let counted = self.counted;
        let mut gate = Gate::open(graph, self.found);
        let fewest = if self.has_masks { MIN_MASKED_ITERATIONS } else { self.lanes };
        let last_start = gate.limit(counted, fewest);
        let limit = gate.with_constant(BinaryOp::Add, last_start, fewest - 1);
        for conflict in conflicts(&self.plan) {
            self.require_apart(&mut gate, &conflict);
        }

        // The fast copy takes the counter through `count` values, of which `lowest` is the least.
        let first = gate.firsts[counted.position];
        let start = gate.progress(counted, first);
        let count = gate.binary(BinaryOp::Sub, limit, start);
        let last = gate.with_constant(BinaryOp::Sub, limit, 1);
        let lowest = if counted.is_rising { first } else { gate.counter(counted, last) };

        let mut loaded = Vec::new();
        for &load in &self.plan.fixed_loads {
            loaded.push(self.load_ahead(&mut gate, load, lowest, count));
        }
        let mut streams = Vec::new();
        for stream in &self.plan.streams {
            streams.push(stream.array);
            streams.push(stream_offset(&mut gate, lowest, &stream.start));
        }
        let strip = |gate: &mut Gate, firsts: &[Value], stop| self.call(gate, firsts, stop, &streams, &loaded);
        split::in_strips(gate, self.found, counted, limit, STRIP, strip);
    }

    fn require_apart(&self, gate: &mut Gate, conflict: &Conflict) {
        let is_known_apart = conflict.distance().is_some() && !conflict.is_near(self.counted, self.lanes);
        if is_known_apart {
            return;
        }
        let Conflict { first, second } = conflict;
        let first_offset = gate.offset(&first.index);
        let second_offset = gate.offset(&second.index);
        let distance = gate.binary(BinaryOp::Sub, second_offset, first_offset);
        let gap = gate.with_constant(BinaryOp::Sub, distance, 1);
        let enough = gate.graph.constant(Type::Int, furthest_reordered(self.counted, self.lanes));
        require_clear(gate, [first.array, second.array], gap, enough);
    }

    /// Loads an element before the loop, once it is known that none of `count` iterations from `lowest` on stores it.
    fn load_ahead(&self, gate: &mut Gate, load: Value, lowest: Value, count: Value) -> Value {
        let op = gate.graph[load].op;
        let [array, index] = gate.graph[load].args[..] else { unreachable!("an element has an array and an index") };
        let may_overwrite =
            |access: &&Access| access.is_store && op == Op::Load(Place::Element(access.element), Order::Plain);
        for store in self.plan.accesses.iter().filter(may_overwrite) {
            let offset = gate.offset(&store.index);
            let first_stored = gate.binary(BinaryOp::Add, lowest, offset);
            let distance = gate.binary(BinaryOp::Sub, index, first_stored);
            let count = gate.convert(count, Type::Int);
            require_clear(gate, [array, store.array], distance, count);
        }
        let length = gate.emit(Op::Property(Property::Length), Type::Int, &[array]);
        gate.require(Test::Below.holds(), index, length);
        gate.emit(op, gate.graph[load].ty, &[array, index])
    }

    /// Runs one strip, from the header's arguments `firsts` to the counter `stop`, and gives the arguments there.
    /// `streams` has each stream's array and offset, and `loaded` the value of each of the plan's fixed loads.
    fn call(&self, gate: &mut Gate, firsts: &[Value], stop: Value, streams: &[Value], loaded: &[Value]) -> Args {
        let mut mapping = Mapping::of_params(gate.graph, self.found.header, firsts);
        mapping.values.extend(self.plan.fixed_loads.iter().copied().zip(loaded.iter().copied()));
        let inputs = mapping.all(&self.plan.inputs);
        let call_kernel = |gate: &mut Gate, from: Value, to: Value| {
            gate.emit(Op::Vector(self.kernel), Type::Int, &[&[from, to], streams, &inputs].concat())
        };

        let first = firsts[self.counted.position];
        let nexts = if self.counted.is_rising {
            let call = call_kernel(gate, first, stop);
            self.results(gate, firsts, call, call)
        } else {
            // A kernel's counter rises, so it runs the same iterations from the other end.
            let end = self.falling_end(gate, first, stop);
            let from = gate.with_constant(BinaryOp::Add, end, 1);
            let to = gate.with_constant(BinaryOp::Add, first, 1);
            let call = call_kernel(gate, from, to);
            self.results(gate, firsts, call, end)
        };

        for last in &self.plan.last_stores {
            let stored = self.found.nexts(gate.graph)[last.position];
            mapping.values.insert(stored, nexts[last.position]);
            mapping.copy(gate.graph, last.store, gate.block);
        }
        let reached = nexts[self.counted.position];
        gate.leave_unless(Test::Equal.holds(), [reached, stop], STOPPED_SHORT, gate.original, &nexts);
        nexts
    }

    /// The counter of a falling loop, after as many of the iterations from `first` to `stop` as the kernel will do.
    fn falling_end(&self, gate: &mut Gate, first: Value, stop: Value) -> Value {
        let group = if self.has_masks { 1 } else { self.lanes };
        let iterations = gate.binary(BinaryOp::Sub, first, stop);
        let in_whole_groups = gate.with_constant(BinaryOp::And, iterations, -group);
        gate.binary(BinaryOp::Sub, first, in_whole_groups)
    }

    /// The header's arguments once `call` has brought the counter to `end`.
    fn results(&self, gate: &mut Gate, firsts: &[Value], call: Value, end: Value) -> Args {
        let mut nexts = Args::from(firsts);
        for (slot, reduction) in self.plan.reductions.iter().enumerate() {
            let first = firsts[reduction.position];
            let ty = gate.graph[first].ty;
            let total = gate.emit(Op::VectorTotal(slot as u8), ty, &[call]);
            nexts[reduction.position] = match reduction.joined_by {
                Some(operator) => gate.emit(scalar_op(operator), ty, &[first, total]),
                None => total,
            };
        }
        let params = gate.graph.blocks[self.found.header].params.clone();
        for (next, param) in nexts.iter_mut().zip(params) {
            if let Some(linear) = self.counted.linear(gate.graph, param) {
                let scaled = gate.with_constant(BinaryOp::Mul, end, linear.scale);
                let offset = gate.offset(&linear);
                *next = gate.binary(BinaryOp::Add, scaled, offset);
            }
        }
        nexts
    }
}

/// Tests that the two arrays differ, or else that `distance` is at least `enough`, unsigned.
fn require_clear(gate: &mut Gate, [one, other]: [Value; 2], distance: Value, enough: Value) {
    let distance = gate.emit(Op::Select(Test::Equal.holds()), Type::Int, &[one, other, distance, enough]);
    gate.require(Test::Below.fails(), distance, enough);
}

/// The kernel adds it to the counter in 64 bits, so an index must not be in bounds only by wrapping.
fn stream_offset(gate: &mut Gate, lowest: Value, index: &Linear) -> Value {
    let offset = gate.offset(index);
    let long_lowest = gate.convert(lowest, Type::Long);
    let long_offset = gate.convert(offset, Type::Long);
    let first_index = gate.binary(BinaryOp::Add, long_lowest, long_offset);
    let zero = gate.long(0);
    gate.require(Test::Less.fails(), first_index, zero);
    offset
}

/// The same operator as a reduction's, for one value.
fn scalar_op(operator: LaneOp) -> Op {
    match operator {
        LaneOp::And => Op::Binary(BinaryOp::And),
        LaneOp::Or => Op::Binary(BinaryOp::Or),
        LaneOp::Xor => Op::Binary(BinaryOp::Xor),
        LaneOp::Min => Op::Intrinsic(Intrinsic::Min),
        LaneOp::Max => Op::Intrinsic(Intrinsic::Max),
        _ => Op::Binary(BinaryOp::Add),
    }
}
