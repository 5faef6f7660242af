//! Runs the first turn of a search on its own, if it starts at a known place in a constant table. That turn then folds,
//! and often ends the search. So `Map.of("x", a).get("x")`, on a constant map, becomes `a`.
//!
//! ```text
//! jump b1(8)                                 v2 = load ref <table>[8]; if v2 == "x" then b2 else b1(10)
//! b1(v1): v2 = load ref <table>[v1]; …       b1(v1): …
//! ```

use super::{Loop, peel};
use crate::ir::{Graph, Op, Place};
use crate::passes::{Context, PassId};

/// A loop that usually turns more often is no search that ends soon.
const MAX_TRIPS: f32 = 4.0;

/// Says whether it peeled a loop.
pub(in crate::passes) fn peel(graph: &mut Graph, context: &mut Context) -> bool {
    if context.stable_arrays.is_empty() {
        return false;
    }
    let loops = super::find(graph);
    let Some(found) = loops.iter().find(|found| is_search(graph, context, found)) else { return false };
    context.note_fired(PassId::Lookups);
    context.done(PassId::Lookups, "first-probe", found.pos(graph), || "the first turn reads a known element".into());
    peel::copy_first_turn(graph, found);
    context.inlined.refund();
    true
}

fn is_search(graph: &Graph, context: &Context, found: &Loop) -> bool {
    let header = &graph.blocks[found.header];
    let firsts = found.firsts(graph);
    let reads_known_element = |&node| match (graph[node].op, &graph[node].args[..]) {
        (Op::Load(Place::Element(_), _), [array, index]) if context.stable_arrays.contains_key(array) => {
            let position = header.params.iter().position(|param| param == index);
            position.is_some_and(|position| graph[firsts[position]].op.is_constant())
        }
        _ => false,
    };
    let turns = header.frequency / graph.blocks[found.preheader].frequency;
    header.nodes.iter().any(reads_known_element) && turns <= MAX_TRIPS && peel::is_worth_a_copy(graph, found)
}
