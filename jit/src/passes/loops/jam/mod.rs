//! Unroll-and-jam: runs several iterations of an outer loop in one pass of its inner loop, which then loads what they
//! share once, and has independent sums to work on.
//!
//! ```text
//! for (j = 0; j < n; j++) {               for (j = 0; j + 1 < n; j += 2) {
//!     sum = 0;                                sum0 = 0; sum1 = 0;
//!     for (k = 0; k < n; k++)                 for (k = 0; k < n; k++) {
//!         sum += row[k] * b[k][j];                sum0 += row[k] * b[k][j]; sum1 += row[k] * b[k][j + 1];
//!     out[j] = sum;                           }
//! }                                           out[j] = sum0; out[j + 1] = sum1;
//!                                         }
//! ```
//!
//! Each outer iteration, a *lane*, stores only at its own index, so the lanes' order cannot show in memory. It could
//! show in an exception. If the inner loop stores, a *dry run* therefore makes every check first, and the real run has
//! no check and no poll. Another thread could swap an array in between, so the real run does not load again what a
//! check depended on: it uses what the dry run saw, which the inner loop keeps on a [`Tape`](super::tape::Tape).
//!
//! `nest` decides whether a nest can be jammed, and `dry_run` what its dry run keeps. This file makes the new outer
//! loop, and `run` its body.

mod dry_run;
mod nest;
mod run;

use crease_classfile::ops::BinaryOp;

use super::copy::Mapping;
use super::gate::Gate;
use super::tape::Tape;
use super::{Loop, copy_loops, vectorise};
use crate::ir::{Graph, Test, Type, Value};
use crate::passes::{Context, PassId};
use nest::{Apart, Nest};

/// The share of groups of lanes that are taken to be followed by another.
const REPEATED: f32 = 0.9;

pub(in crate::passes) fn run(graph: &mut Graph, context: &mut Context) -> bool {
    copy_loops(graph, context, |found| found.inner.len() == 1, try_nest)
}

fn try_nest(graph: &mut Graph, context: &mut Context, outer: &Loop, loops: &[Loop]) -> bool {
    let inner = loops.iter().find(|found| outer.inner == [found.header]).expect("every loop is listed");
    let Some(nest) = Nest::of(graph, outer, inner) else { return false };
    if vectorise::is_possible(graph, context, inner) {
        return false;
    }
    let remark = || format!("{} turns share the inner loop", nest.lanes);
    context.done(PassId::UnrollAndJam, "lanes", outer.pos(graph), remark);
    jam(graph, &nest);
    true
}

/// Puts the jammed nest before the original, which runs whatever is left.
fn jam(graph: &mut Graph, nest: &Nest) {
    let outer = nest.outer;
    let poll = graph.blocks[outer.header].nodes[0];
    let mut gate = Gate::open(graph, outer);
    let limit = gate.limit(&nest.counted, nest.lanes as i64);
    let end = gate.counter(&nest.counted, limit);
    let mut tape = None;
    if let Some(dry_run) = &nest.dry_run {
        dry_run.require_room_on_tape(&mut gate);
        tape = Some(Tape::open(&mut gate, dry_run.taped.len()));
    }

    // From here on, a test that fails leaves for the original loop at the current group of lanes.
    let frequency = gate.graph.blocks[outer.header].frequency;
    gate.firsts = gate.enter_like(outer.header, &gate.firsts.clone(), frequency);
    let header = gate.block;
    let counter = gate.firsts[nest.counted.position];
    let poll = Mapping::of_params(gate.graph, outer.header, &[counter]).copy(gate.graph, poll, header);
    let start = gate.graph[poll].state.expect("a poll has a state");
    for apart in &nest.apart {
        require_apart(&mut gate, apart, counter, nest.lanes);
    }

    run::emit(&mut gate, nest, counter, start, tape);
    let next = gate.with_constant(BinaryOp::Add, counter, nest.lanes as i64);
    gate.repeat_until(&nest.counted, end, REPEATED, header, &[next]);
    gate.finish(outer, &[next]);
}

/// `counter` is the first lane's.
fn require_apart(gate: &mut Gate, apart: &Apart, counter: Value, lanes: usize) {
    match apart {
        Apart::Arrays(accessed, stored) => gate.require(Test::Equal.fails(), *accessed, *stored),
        Apart::Index { fixed, stored } => {
            let offset = gate.offset(stored);
            let first_stored = gate.binary(BinaryOp::Add, counter, offset);
            let distance = gate.binary(BinaryOp::Sub, *fixed, first_stored);
            let lanes = gate.graph.constant(Type::Int, lanes as i64);
            gate.require(Test::Below.fails(), distance, lanes);
        }
    }
}
