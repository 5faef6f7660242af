//! Puts a fast copy before each counted inner loop. The copy runs the turns in which the counter is known to pass its
//! bounds, so it has no range checks; it is vectorised or unrolled; and it polls only between strips of turns.
//!
//! ```text
//! if the first turn is in bounds and i < limit:
//!     do { poll; stop = min(limit, i + STRIP); do { several turns } while (i < stop) } while (i < limit)
//! the original loop
//! ```

use crease_classfile::ops::BinaryOp;

use super::copy::{self, Mapping, Turn};
use super::counted::{Counted, range_of};
use super::gate::Gate;
use super::{Loop, copy_loops, vectorise};
use crate::ir::{Args, Facts, Graph, IntFacts, Op, Test, Type, Value};
use crate::passes::Context;

/// The turns between polls: some tens of microseconds at most.
pub(super) const STRIP: i64 = 4096;
/// Below this the tests before the copy cost more than it saves.
const MIN_TRIPS: f32 = 8.0;
const MAX_NODES: usize = 160;
/// The nodes that the unrolled turns may have together.
const UNROLLED_NODES: usize = 72;
const MAX_TURNS: usize = 8;

pub(in crate::passes) fn run(graph: &mut Graph, context: &mut Context) {
    copy_loops(
        graph,
        context,
        |found| found.inner.is_empty(),
        |graph, context, found, _| {
            let counted = found.state(graph).is_some().then(|| analyse(graph, context, found));
            let Some(counted) = counted else { return false };
            let kept = |reason: &str| format!("range check kept: {reason}");
            for node in found.nodes(graph).filter(|&node| is_range_check(graph, node)) {
                let (pos, check) = (graph[node].pos, || graph.describe(node));
                match &counted {
                    Ok(counted) if counted.outcome(node).is_some() => {
                        context.note_fired("range-checks");
                        context.done("range-checks", "bounded-turns", graph, pos, || {
                            format!("made once, before the loop: {}", check())
                        });
                    }
                    Ok(_) => context.missed("range-checks", "bounded-turns", graph, pos, || {
                        kept(why_unbounded(graph, found, node))
                    }),
                    Err(reason) => context.missed("range-checks", "bounded-turns", graph, pos, || kept(reason)),
                }
            }
            match counted {
                Ok(counted) if vectorise::try_loop(graph, context, found, &counted) => {}
                Ok(counted) => unroll(graph, context, found, &counted),
                Err(reason) => {
                    context.missed("counted-loops", "fast-copy", graph, found.pos(graph), || {
                        format!("not unrolled or vectorised: {reason}")
                    });
                    return false;
                }
            }
            true
        },
    );
}

fn is_range_check(graph: &Graph, node: Value) -> bool {
    matches!(graph[node].op, Op::Guard(cond, _) | Op::Branch(cond) if cond.test == Test::Below)
}

fn why_unbounded(graph: &Graph, found: &Loop, check: Value) -> &'static str {
    match graph[check].args[..] {
        _ if !found.spine.iter().any(|&block| graph.blocks[block].nodes.contains(&check)) => {
            "it is not made in every turn"
        }
        [_, length] if found.values(graph).contains(&length) => "the array changes from turn to turn",
        [index, _] if range_of(graph, index).low < 0 => "index may be negative, and does not follow the counter",
        _ => "index does not follow the counter",
    }
}

pub(super) fn analyse(graph: &Graph, context: &Context, found: &Loop) -> Result<Counted, String> {
    let (size, trips) = (found.nodes(graph).count(), found.trips(graph));
    match Counted::of(graph, found) {
        _ if found.calls(graph) => Err("the loop makes a call".into()),
        _ if size > MAX_NODES => Err(format!("the loop has {size} nodes, limit {MAX_NODES}")),
        _ if trips < MIN_TRIPS => Err(format!("the loop turns {trips:.0} times, minimum {MIN_TRIPS}")),
        None => Err("no counter with a fixed step ends the loop".into()),
        Some(mut counted) => {
            counted.bounds.retain(|bound| context.is_enabled("range-checks") || !is_range_check(graph, bound.node));
            Ok(counted)
        }
    }
}

fn unroll(graph: &mut Graph, context: &mut Context, found: &Loop, counted: &Counted) {
    let is_work = |&node: &Value| counted.outcome(node).is_none() && !matches!(graph[node].op, Op::Poll | Op::Jump);
    let size = found
        .nodes(graph)
        .filter(is_work)
        .map(|node| if graph[node].op.is_safepoint() { 16 } else { 1 })
        .sum::<usize>();
    let most = (UNROLLED_NODES / size.max(1)).min(found.trips(graph) as usize / 4).clamp(1, MAX_TURNS);
    let turns = if context.is_enabled("unroll") { 1 << most.ilog2() } else { 1 };
    if turns > 1 {
        context.note_fired("unroll");
        context.done("unroll", "turns", graph, found.pos(graph), || format!("unrolled {turns} times"));
    }
    let (poll, frequency) = (graph.blocks[found.header].nodes[0], graph.blocks[found.header].frequency);
    let mut gate = Gate::open(graph, found);
    let limit = gate.limit(counted, turns);
    in_strips(gate, found, counted, limit, STRIP, |gate, firsts, stop| {
        let entered = gate.graph.blocks[gate.block].frequency;
        let nexts = gate.enter_like(found.header, firsts, frequency);
        let mut turn = Turn { block: gate.block, nexts };
        declare_low_bits(gate, counted, turn.nexts[counted.position], turns);
        for _ in 0..turns {
            turn = copy::turn(gate.graph, found, &turn, 1.0, &|node| {
                counted.outcome(node).or((node == poll).then_some(true))
            });
        }
        let header = std::mem::replace(&mut gate.block, turn.block);
        gate.repeat_until(counted, stop, 0.9, header, &turn.nexts);
        gate.graph.blocks[gate.block].frequency = entered;
        turn.nexts
    });
}

/// A counter that starts at a constant and moves by several steps at once keeps its lowest bits.
fn declare_low_bits(gate: &mut Gate, counted: &Counted, counter: Value, turns: i64) {
    let graph = &mut *gate.graph;
    if let Some((first, step)) = graph.as_constant(gate.firsts[counted.position]).zip(graph.as_constant(counted.step)) {
        let low = (1 << (step * turns).trailing_zeros()) - 1;
        let bits = IntFacts { maybe: first | !low, sure: first & low, ..IntFacts::any(graph[counter].ty) };
        graph.declared[counter] = graph.declared[counter].meet(Facts::Int(bits));
    }
}

/// Runs `strip` until the counter reaches the progress `limit`, with a poll before each. It gets the header's
/// arguments and the counter to stop at, which is ahead, and gives the arguments there.
pub(super) fn in_strips(
    mut gate: Gate,
    found: &Loop,
    counted: &Counted,
    limit: Value,
    turns: i64,
    strip: impl FnOnce(&mut Gate, &[Value], Value) -> Args,
) {
    let (firsts, end) = (gate.firsts.clone(), gate.counter(counted, limit));
    let range = range_of(gate.graph, counted.counter);
    if range.high.saturating_sub(range.low) <= turns {
        let nexts = strip(&mut gate, &firsts, end);
        return gate.finish(found, &nexts);
    }
    let params = gate.enter_like(found.header, &firsts, gate.graph.blocks[gate.block].frequency);
    let (header, poll) = (gate.block, gate.graph.blocks[found.header].nodes[0]);
    Mapping::of_params(gate.graph, found.header, &params).copy(gate.graph, poll, header);
    let (start, stride) = (gate.progress(counted, params[counted.position]), gate.progress(counted, counted.step));
    let length = gate.with_constant(BinaryOp::Mul, stride, turns);
    let ahead = gate.emit(Op::Binary(BinaryOp::Add), Type::Long, &[start, length]);
    let stop = gate.least(ahead, limit);
    let stop = gate.counter(counted, stop);
    let nexts = strip(&mut gate, &params, stop);
    gate.repeat_until(counted, end, 0.01, header, &nexts);
    gate.finish(found, &nexts);
}
