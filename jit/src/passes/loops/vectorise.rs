//! Makes a counted loop's fast copy a call of a vector kernel. It takes element-wise loops, integer reductions, and
//! searches: a group of lanes in which the loop would end is left to the original loop.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;

use super::copy::Mapping;
use super::counted::{Counted, Linear};
use super::gate::Gate;
use super::lanes::{self, Access, Plan};
use super::{Loop, split};
use crate::ir::kernel::{Kernel, LaneOp};
use crate::ir::{Args, Graph, Intrinsic, Op, Place, Property, Test, Type, Value};
use crate::passes::Context;

/// A multiple of every number of lanes.
const STRIP: i64 = 16 * split::STRIP;
/// Fewer turns are quicker than the call.
const MIN_MASKED_TURNS: usize = 4;

pub(super) fn is_possible(graph: &Graph, context: &Context, found: &Loop) -> bool {
    split::analyse(graph, context, found).is_ok_and(|counted| prepare(graph, context, found, &counted).is_ok())
}

fn prepare(graph: &Graph, context: &Context, found: &Loop, counted: &Counted) -> Result<(Plan, Kernel), String> {
    let vectors = context.target.vectors.filter(|_| context.is_enabled("vectorise"));
    let vectors = vectors.ok_or("vectors are off, or the processor has none")?;
    let attempt = |int| {
        let (plan, program) = lanes::plan(graph, found, counted, int)?;
        let kernel = vectors.fit(program)?;
        let is_too_near = |(first, second): (&Access, &Access)| {
            let distance = second.index.constant.wrapping_sub(first.index.constant) as i32;
            let is_near = if counted.is_rising { (1..kernel.lanes as i32).contains(&distance) } else { distance != 0 };
            first.array == second.array && first.index.terms == second.index.terms && is_near
        };
        if conflicts(&plan).any(is_too_near) {
            Err("a turn needs an element that a turn just before it writes".to_owned())
        } else {
            Ok((plan, kernel))
        }
    };
    attempt(BasicType::Byte).or_else(|_| attempt(BasicType::Short)).or_else(|_| attempt(BasicType::Int))
}

/// The pairs of accesses, in order, that could meet in one array. They are in the wrong order if the second is ahead
/// of the first by less than a group.
fn conflicts(plan: &Plan) -> impl Iterator<Item = (&Access, &Access)> {
    let pairs = plan
        .accesses
        .iter()
        .enumerate()
        .flat_map(|(index, first)| plan.accesses[index + 1..].iter().map(move |second| (first, second)));
    pairs.filter(|(first, second)| first.element == second.element && (first.is_store || second.is_store))
}

pub(super) fn try_loop(graph: &mut Graph, context: &mut Context, found: &Loop, counted: &Counted) -> bool {
    let pos = found.pos(graph);
    let (plan, kernel) = match prepare(graph, context, found, counted) {
        Ok(prepared) => prepared,
        Err(reason) => {
            context.missed("vectorise", "kernel", graph, pos, || format!("not vectorised: {reason}"));
            return false;
        }
    };
    context.note_fired("vectorise");
    context.done("vectorise", "kernel", graph, pos, || format!("vectorised in {} lanes", kernel.lanes));
    let (lanes, fewest) = (kernel.lanes as i64, if kernel.has_masks { MIN_MASKED_TURNS } else { kernel.lanes } as i64);
    let (is_exact, op) = (kernel.has_masks, Op::Vector(graph.kernels.push(kernel)));

    let mut gate = Gate::open(graph, found);
    let limit = gate.limit(counted, fewest);
    let limit = gate.with_constant(BinaryOp::Add, limit, fewest - 1);
    conflicts(&plan).for_each(|(first, second)| require_apart(&mut gate, counted, first, second, lanes));
    // The lowest counter, and how many follow it.
    let start = gate.progress(counted, gate.firsts[counted.position]);
    let count = gate.binary(BinaryOp::Sub, limit, start);
    let last = gate.with_constant(BinaryOp::Sub, limit, 1);
    let lowest = if counted.is_rising { gate.firsts[counted.position] } else { gate.counter(counted, last) };
    let loaded: Vec<Value> =
        plan.fixed_loads.iter().map(|&load| load_ahead(&mut gate, &plan, load, lowest, count)).collect();
    let streams = plan.streams.iter().flat_map(|(array, index)| [*array, stream_offset(&mut gate, lowest, index)]);
    let streams: Vec<Value> = streams.collect();
    split::in_strips(gate, found, counted, limit, STRIP, |gate, firsts, stop| {
        let mut mapping = Mapping::of_params(gate.graph, found.header, firsts);
        mapping.values.extend(plan.fixed_loads.iter().copied().zip(loaded));
        let first = firsts[counted.position];
        let (span, end) = if counted.is_rising {
            ([first, stop], None)
        } else {
            upward(gate, first, stop, if is_exact { 1 } else { lanes })
        };
        let ran = gate.emit(op, Type::Int, &[&span[..], &streams, &mapping.all(&plan.inputs)].concat());
        let nexts = results(gate, found, counted, &plan, firsts, ran, end.unwrap_or(ran));
        for &(store, position) in &plan.last_stores {
            mapping.values.insert(found.nexts(gate.graph)[position], nexts[position]);
            mapping.copy(gate.graph, store, gate.block);
        }
        gate.leave_unless(Test::Equal.holds(), [nexts[counted.position], stop], 0.5, gate.original, &nexts);
        nexts
    });
    true
}

/// A kernel's counter rises. This gives its span for whole groups of a falling loop's turns, and the counter after them.
fn upward(gate: &mut Gate, first: Value, stop: Value, group: i64) -> ([Value; 2], Option<Value>) {
    let turns = gate.binary(BinaryOp::Sub, first, stop);
    let turns = gate.with_constant(BinaryOp::And, turns, -group);
    let end = gate.binary(BinaryOp::Sub, first, turns);
    ([end, first].map(|counter| gate.with_constant(BinaryOp::Add, counter, 1)), Some(end))
}

/// Loads an element before the loop, once it is known that none of the `count` turns from `lowest` on stores it.
fn load_ahead(gate: &mut Gate, plan: &Plan, load: Value, lowest: Value, count: Value) -> Value {
    let (op, ty, [array, index]) =
        (gate.graph[load].op, gate.graph[load].ty, [0, 1].map(|position| gate.graph[load].args[position]));
    for store in plan.accesses.iter().filter(|access| access.is_store && op == Op::Load(Place::Element(access.element)))
    {
        let offset = gate.offset(&store.index);
        let first = gate.binary(BinaryOp::Add, lowest, offset);
        let (distance, count) = (gate.binary(BinaryOp::Sub, index, first), gate.convert(count, Type::Int));
        let distance = gate.emit(Op::Select(Test::Equal.holds()), Type::Int, &[array, store.array, distance, count]);
        gate.require(Test::Below.fails(), distance, count);
    }
    let length = gate.emit(Op::Property(Property::Length), Type::Int, &[array]);
    gate.require(Test::Below.holds(), index, length);
    gate.emit(op, ty, &[array, index])
}

/// The kernel adds it to the counter in 64 bits, so an index must not be in bounds only by wrapping.
fn stream_offset(gate: &mut Gate, lowest: Value, index: &Linear) -> Value {
    let offset = gate.offset(index);
    let [start, long] = [lowest, offset].map(|int| gate.convert(int, Type::Long));
    let (first, zero) = (gate.binary(BinaryOp::Add, start, long), gate.long(0));
    gate.require(Test::Less.fails(), first, zero);
    offset
}

/// A falling loop is run upward, so there two accesses may meet only in the same turn.
fn require_apart(gate: &mut Gate, counted: &Counted, first: &Access, second: &Access, lanes: i64) {
    let near = if counted.is_rising { lanes - 1 } else { u32::MAX.into() };
    let constant = second.index.constant.wrapping_sub(first.index.constant) as u32;
    if first.index.terms == second.index.terms && !(1..=near).contains(&constant.into()) {
        return;
    }
    let (from, to) = (gate.offset(&first.index), gate.offset(&second.index));
    let distance = gate.binary(BinaryOp::Sub, to, from);
    let (gap, enough) = (gate.with_constant(BinaryOp::Sub, distance, 1), gate.graph.constant(Type::Int, near));
    let gap = gate.emit(Op::Select(Test::Equal.holds()), Type::Int, &[first.array, second.array, gap, enough]);
    gate.require(Test::Below.fails(), gap, enough);
}

/// The header's arguments once the kernel call `ran` has brought the counter to `end`.
fn results(
    gate: &mut Gate,
    found: &Loop,
    counted: &Counted,
    plan: &Plan,
    firsts: &[Value],
    ran: Value,
    end: Value,
) -> Args {
    let mut nexts = Args::from(firsts);
    for (slot, &(position, operator)) in plan.reductions.iter().enumerate() {
        let ty = gate.graph[firsts[position]].ty;
        let total = gate.emit(Op::VectorTotal(slot as u8), ty, &[ran]);
        let Some(operator) = operator else {
            nexts[position] = total;
            continue;
        };
        let op = match operator {
            LaneOp::And => Op::Binary(BinaryOp::And),
            LaneOp::Or => Op::Binary(BinaryOp::Or),
            LaneOp::Xor => Op::Binary(BinaryOp::Xor),
            LaneOp::Min => Op::Intrinsic(Intrinsic::Min),
            LaneOp::Max => Op::Intrinsic(Intrinsic::Max),
            _ => Op::Binary(BinaryOp::Add),
        };
        nexts[position] = gate.emit(op, ty, &[firsts[position], total]);
    }
    for (position, param) in gate.graph.blocks[found.header].params.clone().into_iter().enumerate() {
        if let Some(linear) = counted.linear(gate.graph, param) {
            let (scaled, offset) = (gate.with_constant(BinaryOp::Mul, end, linear.scale), gate.offset(&linear));
            nexts[position] = gate.binary(BinaryOp::Add, scaled, offset);
        }
    }
    nexts
}
