//! Puts a fast copy before each counted inner loop. The copy runs the iterations in which the counter is known to pass
//! its bounds, so it has no range checks; it is vectorised or unrolled; and it polls only between strips of iterations.
//!
//! ```text
//! if the first iteration is in bounds and i < limit:
//!     do { poll; stop = min(limit, i + STRIP); do { several iterations } while (i < stop) } while (i < limit)
//! the original loop
//! ```

use crease_classfile::ops::BinaryOp;

use super::copy::{self, Mapping, Turn};
use super::counted::Counted;
use super::gate::Gate;
use super::{Loop, copy_loops, short, skip, vectorise};
use crate::ir::{Args, Facts, Graph, IntFacts, Op, Order, Place, Test, Trap, Value};
use crate::passes::linear::range_of;
use crate::passes::{Context, PassId};

/// The iterations between polls: some tens of microseconds at most.
pub(super) const STRIP: i64 = 4096;
/// Below this the tests before the copy cost more than it saves.
const MIN_TRIPS: f32 = 8.0;
const MAX_NODES: usize = 160;
/// The nodes that the unrolled iterations may have together.
const UNROLLED_NODES: usize = 72;
const MAX_UNROLLED: usize = 8;
/// For a loop that does nothing but count.
const MAX_UNROLLED_COUNTING: usize = 32;
/// How many nodes a safepoint counts for, with its slow path.
const SAFEPOINT_NODES: usize = 16;
/// An unrolled body should still run this often each time that its loop is entered.
const MIN_UNROLLED_TRIPS: usize = 4;
/// The shares of unrolled bodies, and of strips, that are taken to be followed by another.
const BODY_REPEATED: f32 = 0.9;
const STRIP_REPEATED: f32 = 0.01;

pub(in crate::passes) fn run(graph: &mut Graph, context: &mut Context) -> bool {
    copy_loops(
        graph,
        context,
        |found| found.inner.is_empty(),
        |graph, context, found, _| try_loop(graph, context, found),
    )
}

/// Says whether it made a fast copy.
fn try_loop(graph: &mut Graph, context: &mut Context, found: &Loop) -> bool {
    if found.state(graph).is_none() {
        return false;
    }
    if is_short(graph, found) && is_simple(graph, found).is_ok() && short::try_loop(graph, context, found) {
        return true;
    }
    let analysis = analyse(graph, context, found);
    report_range_checks(graph, context, found, &analysis);
    match analysis {
        Ok(counted) => {
            let is_done =
                skip::try_loop(graph, context, found, &counted) || vectorise::try_loop(graph, context, found, &counted);
            if !is_done {
                unroll(graph, context, found, &counted);
            }
            true
        }
        Err(reason) => {
            let remark = || format!("not unrolled or vectorised: {reason}");
            context.missed(PassId::CountedLoops, "fast-copy", found.pos(graph), remark);
            false
        }
    }
}

fn report_range_checks(graph: &Graph, context: &mut Context, found: &Loop, analysis: &Result<Counted, String>) {
    for check in found.nodes(graph).filter(|&node| is_range_check(graph, node)) {
        let pos = graph[check].pos;
        if analysis.as_ref().is_ok_and(|counted| counted.outcome(check).is_some()) {
            let remark = || format!("made once, before the loop: {}", graph.describe(check));
            context.note_fired(PassId::RangeChecks);
            context.done(PassId::RangeChecks, "bounded-turns", pos, remark);
        } else {
            let remark = || match analysis {
                Ok(_) => format!("range check kept: {}", why_unbounded(graph, found, check)),
                Err(reason) => format!("range check kept: {reason}"),
            };
            context.missed(PassId::RangeChecks, "bounded-turns", pos, remark);
        }
    }
}

fn is_range_check(graph: &Graph, node: Value) -> bool {
    matches!(graph[node].op, Op::Guard(cond, _) | Op::Branch(cond) if cond.test == Test::Below)
}

fn why_unbounded(graph: &Graph, found: &Loop, check: Value) -> &'static str {
    let is_always_made = found.spine.iter().any(|&block| graph.blocks[block].nodes.contains(&check));
    match graph[check].args[..] {
        _ if !is_always_made => "it is not made in every turn",
        [_, length] if found.values(graph).contains(&length) => "the array changes from turn to turn",
        [index, _] if range_of(graph, index).low < 0 => "index may be negative, and does not follow the counter",
        _ => "index does not follow the counter",
    }
}

/// By its profile, unless a bet on that has been lost.
fn is_short(graph: &Graph, found: &Loop) -> bool {
    found.trips(graph) < MIN_TRIPS && !graph.has_trapped(found.pos(graph), Trap::ShortLoop)
}

/// Whether its checks are a large enough part of its time to matter, or else why not.
fn is_simple(graph: &Graph, found: &Loop) -> Result<(), String> {
    if found.calls(graph) {
        return Err("the loop makes a call".into());
    }
    let size = found.nodes(graph).count();
    if size > MAX_NODES {
        return Err(format!("the loop has {size} nodes, limit {MAX_NODES}"));
    }
    Ok(())
}

/// Finds the counter of a loop that is worth a fast copy, or says why there will be none.
pub(super) fn analyse(graph: &Graph, context: &Context, found: &Loop) -> Result<Counted, String> {
    is_simple(graph, found)?;
    if is_short(graph, found) {
        return Err(format!("the loop turns {:.0} times, minimum {MIN_TRIPS}", found.trips(graph)));
    }
    let mut counted = Counted::of(graph, found).ok_or("no counter with a fixed step ends the loop")?;
    if !context.is_enabled(PassId::RangeChecks) {
        counted.bounds.retain(|bound| !is_range_check(graph, bound.node));
    }
    Ok(counted)
}

/// How many iterations the fast copy should do at once. It is a power of two.
fn unroll_factor(graph: &Graph, found: &Loop, counted: &Counted) -> i64 {
    let is_fixed = |node: Value| graph[node].args.iter().all(|&arg| counted.is_invariant(arg));
    let weight = |node: Value| match graph[node].op {
        Op::Blackhole => graph[node].args.len(),
        op if op.is_safepoint() => SAFEPOINT_NODES,
        // Only one of the copies stays.
        Op::Branch(_) | Op::Store(Place::Field(_), Order::Plain) if is_fixed(node) => 0,
        Op::Binary(BinaryOp::Add) if graph[node].args[..] == [counted.counter, counted.step] => 0,
        _ => 1,
    };
    let size: usize = found.nodes(graph).filter(|&node| counted.is_work(graph, node)).map(weight).sum();
    if size == 0 {
        // The turns that are left over then cost as much as the unrolled ones together.
        return 1 << (found.trips(graph).sqrt() as usize).clamp(1, MAX_UNROLLED_COUNTING).ilog2();
    }
    let most_by_size = UNROLLED_NODES / (size + 1);
    let most_by_trips = found.trips(graph) as usize / MIN_UNROLLED_TRIPS;
    let most = most_by_size.min(most_by_trips).clamp(1, MAX_UNROLLED);
    1 << most.ilog2()
}

fn unroll(graph: &mut Graph, context: &mut Context, found: &Loop, counted: &Counted) {
    let factor = if context.is_enabled(PassId::Unroll) { unroll_factor(graph, found, counted) } else { 1 };
    if factor > 1 {
        context.note_fired(PassId::Unroll);
        context.done(PassId::Unroll, "turns", found.pos(graph), || format!("unrolled {factor} times"));
    }
    let poll = graph.blocks[found.header].nodes[0];
    let outcome = |node: Value| if node == poll { Some(true) } else { counted.outcome(node) };
    let loop_frequency = graph.blocks[found.header].frequency;
    let mut gate = Gate::open(graph, found);
    let limit = gate.limit(counted, factor);
    in_strips(gate, found, counted, limit, STRIP, |gate, firsts, stop| {
        let entry_frequency = gate.graph.blocks[gate.block].frequency;
        let params = gate.enter_like(found.header, firsts, loop_frequency);
        let header = gate.block;
        declare_low_bits(gate, counted, params[counted.position], factor);
        let mut turn = Turn { block: header, nexts: params };
        for _ in 0..factor {
            turn = copy::turn(gate.graph, found, &turn, 1.0, &outcome);
        }
        gate.block = turn.block;
        gate.repeat_until(counted, stop, BODY_REPEATED, header, &turn.nexts);
        gate.graph.blocks[gate.block].frequency = entry_frequency;
        turn.nexts
    });
}

/// A counter that starts at a constant and moves by `factor` steps at once keeps its lowest bits.
fn declare_low_bits(gate: &mut Gate, counted: &Counted, counter: Value, factor: i64) {
    let graph = &mut *gate.graph;
    let Some(first) = graph.as_constant(gate.firsts[counted.position]) else { return };
    let Some(step) = graph.as_constant(counted.step) else { return };
    let low_bits = (1 << (step * factor).trailing_zeros()) - 1;
    let known = IntFacts { maybe: first | !low_bits, sure: first & low_bits, ..IntFacts::any(graph[counter].ty) };
    graph.declare(counter, Facts::Int(known));
}

/// Runs strips of at most `length` iterations until the counter reaches the progress `limit`, with a poll before each.
/// `strip` emits one. It gets the header's arguments and the counter to stop at, which is ahead, and gives the
/// arguments there.
pub(super) fn in_strips(
    mut gate: Gate,
    found: &Loop,
    counted: &Counted,
    limit: Value,
    length: i64,
    strip: impl FnOnce(&mut Gate, &[Value], Value) -> Args,
) {
    let firsts = gate.firsts.clone();
    let end = gate.counter(counted, limit);
    let range = range_of(gate.graph, counted.counter);
    let is_one_strip = range.high.saturating_sub(range.low) <= length;
    if is_one_strip {
        let nexts = strip(&mut gate, &firsts, end);
        return gate.finish(found, &nexts);
    }

    let params = gate.enter_like(found.header, &firsts, gate.graph.blocks[gate.block].frequency);
    let header = gate.block;
    let poll = gate.graph.blocks[found.header].nodes[0];
    Mapping::of_params(gate.graph, found.header, &params).copy(gate.graph, poll, header);

    let start = gate.progress(counted, params[counted.position]);
    let stride = gate.progress(counted, counted.step);
    let whole_strip = gate.with_constant(BinaryOp::Mul, stride, length);
    let strip_end = gate.binary(BinaryOp::Add, start, whole_strip);
    let stop = gate.least(strip_end, limit);
    let stop = gate.counter(counted, stop);
    let nexts = strip(&mut gate, &params, stop);
    gate.repeat_until(counted, end, STRIP_REPEATED, header, &nexts);
    gate.finish(found, &nexts);
}
