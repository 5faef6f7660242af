//! Makes a counted loop's fast copy a call of a vector kernel. It takes element-wise loops, integer reductions, and
//! searches: a group of lanes in which the loop would end is left to the original loop.

use crease_classfile::BasicType;
use crease_vm::code::ops::BinaryOp;

use super::counted::{Counted, Linear};
use super::gate::Gate;
use super::lanes::{self, Access, Plan};
use super::{Loop, split};
use crate::backend::vector;
use crate::ir::kernel::{Kernel, LaneOp};
use crate::ir::{Args, Graph, Intrinsic, Op, Test, Type, Value};
use crate::passes::Context;

/// A multiple of every number of lanes.
const STRIP: i64 = 16 * split::STRIP;
/// Fewer turns are quicker than the call.
const MIN_MASKED_TURNS: usize = 4;

pub(super) fn is_possible(graph: &Graph, context: &Context, found: &Loop) -> bool {
    split::analyse(graph, context, found).is_ok_and(|counted| prepare(graph, context, found, &counted).is_ok())
}

fn prepare(graph: &Graph, context: &Context, found: &Loop, counted: &Counted) -> Result<(Plan, Kernel), String> {
    let width = context
        .vector_width
        .filter(|_| context.is_enabled("vectorise"))
        .ok_or("vectors are off, or the processor lacks AVX2")?;
    let attempt = |int| {
        let plan = lanes::plan(graph, found, counted, int)?;
        let kernel = vector::assemble(&plan.program, width)?;
        let is_too_near = |(first, second): (&Access, &Access)| {
            let distance = second.index.constant.wrapping_sub(first.index.constant) as i32;
            first.array == second.array
                && first.index.terms == second.index.terms
                && (1..kernel.lanes as i32).contains(&distance)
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
    let op = Op::Vector(graph.kernels.push(kernel));

    let mut gate = Gate::open(graph, found);
    let limit = gate.limit(counted, fewest);
    let limit = gate.with_constant(BinaryOp::Add, limit, fewest - 1);
    conflicts(&plan).for_each(|(first, second)| require_apart(&mut gate, first, second, lanes));
    let streams = plan.streams.iter().flat_map(|(array, index)| [*array, stream_offset(&mut gate, counted, index)]);
    let operands: Vec<Value> = streams.chain(plan.inputs.iter().copied()).collect();
    split::in_strips(gate, found, counted, limit, STRIP, |gate, firsts, stop| {
        let end = gate.emit(op, Type::Int, &[&[firsts[counted.position], stop], &operands[..]].concat());
        let nexts = results(gate, found, counted, &plan, firsts, end);
        gate.leave_unless(Test::Equal.holds(), [end, stop], 0.5, gate.original, &nexts);
        nexts
    });
    true
}

/// The kernel adds it to the counter in 64 bits, so an index must not be in bounds only by wrapping.
fn stream_offset(gate: &mut Gate, counted: &Counted, index: &Linear) -> Value {
    let offset = gate.offset(index);
    let [start, long] = [gate.firsts[counted.position], offset].map(|int| gate.convert(int, Type::Long));
    let (first, zero) = (gate.binary(BinaryOp::Add, start, long), gate.long(0));
    gate.require(Test::Less.fails(), first, zero);
    offset
}

fn require_apart(gate: &mut Gate, first: &Access, second: &Access, lanes: i64) {
    let constant = second.index.constant.wrapping_sub(first.index.constant) as i32;
    if first.index.terms == second.index.terms && !(1..lanes).contains(&constant.into()) {
        return;
    }
    let (from, to) = (gate.offset(&first.index), gate.offset(&second.index));
    let distance = gate.binary(BinaryOp::Sub, to, from);
    let (gap, enough) = (gate.with_constant(BinaryOp::Sub, distance, 1), gate.graph.constant(Type::Int, lanes - 1));
    let gap = gate.emit(Op::Select(Test::Equal.holds()), Type::Int, &[first.array, second.array, gap, enough]);
    gate.require(Test::Below.fails(), gap, enough);
}

/// The header's arguments once the kernel has ended with the counter at `end`.
fn results(gate: &mut Gate, found: &Loop, counted: &Counted, plan: &Plan, firsts: &[Value], end: Value) -> Args {
    let mut nexts = Args::from(firsts);
    for (slot, &(position, operator)) in plan.reductions.iter().enumerate() {
        let ty = gate.graph[firsts[position]].ty;
        let total = gate.emit(Op::VectorTotal(slot as u8), ty, &[end]);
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
