//! Runs the first turn of a search on its own, if it starts at a known place in a constant table. That turn then folds,
//! and often ends the search. So `Map.of("x", a).get("x")`, on a constant map, becomes `a`.
//!
//! ```text
//! jump b1(8)                                 v2 = load ref <table>[8]; if v2 == "x" then b2 else b1(10)
//! b1(v1): v2 = load ref <table>[v1]; …       b1(v1): …
//! ```
//!
//! Likewise for a walk along a list that starts at a new object, such as the stages of a stream.

use super::{Loop, peel};
use crate::ir::{Graph, Op, Place, Type, Value};
use crate::passes::{Context, PassId};

/// A loop that usually turns more often is no search that ends soon.
const MAX_TRIPS: f32 = 4.0;

/// Says whether it peeled a loop.
pub(in crate::passes) fn peel(graph: &mut Graph, context: &mut Context) -> bool {
    if context.stable_arrays.is_empty() && !passes_known_link_to_loop(graph) {
        return false;
    }
    let loops = super::find(graph);
    let rule = |found: &Loop| match found {
        _ if is_search(graph, context, found) => Some(("first-probe", "the first turn reads a known element")),
        _ if is_walk(graph, found) && !graph.blocks[found.header].is_cold() => {
            Some(("first-link", "the first turn reads a new object"))
        }
        _ => None,
    };
    let mut chosen = loops.iter().filter_map(|found| Some((found, rule(found)?)));
    let Some((found, (rule, remark))) = chosen.find(|(found, _)| peel::is_worth_a_copy(graph, found)) else {
        return false;
    };
    context.done(PassId::Lookups, rule, found.pos(graph), || remark.into());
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
    header.nodes.iter().any(reads_known_element) && turns <= MAX_TRIPS
}

/// Whether a parameter starts as a new object or null, and goes on as one of its own fields.
fn is_walk(graph: &Graph, found: &Loop) -> bool {
    let mut turns = graph.blocks[found.header].params.iter().zip(found.firsts(graph)).zip(found.nexts(graph));
    turns.any(|((&param, first), next)| {
        let follows_field = matches!(graph[next].op, Op::Load(Place::Field(_), _)) && graph[next].args[..] == [param];
        is_known_link(graph, first) && follows_field
    })
}

fn is_known_link(graph: &Graph, value: Value) -> bool {
    matches!((graph[value].op, graph[value].ty), (Op::New(_) | Op::Const(0), Type::Ref))
}

/// A quick test, which spares most methods the search for their loops.
fn passes_known_link_to_loop(graph: &Graph) -> bool {
    graph.blocks.values().any(|block| {
        let (Some(&jump), &[next]) = (block.nodes.last(), &block.successors[..]) else { return false };
        let is_header = graph.blocks[next].nodes.first().is_some_and(|&first| graph[first].op == Op::Poll);
        is_header && graph[jump].args.iter().any(|&arg| is_known_link(graph, arg))
    })
}
