//! Drops the poll of a small inner loop that cannot turn often, and moves every other to the end of the turn, so that
//! entering a loop costs nothing. No pass can follow, since the others find a loop's state in its header.
//!
//! ```text
//! b1: poll; A; jump b1        b1: A; poll; jump b1
//! ```

use super::copy::Mapping;
use super::counted::Counted;
use super::split::STRIP;
use crate::ir::Graph;
use crate::passes::linear::range_of;
use crate::passes::{Context, PassId};

pub(in crate::passes) fn run(graph: &mut Graph, context: &mut Context) {
    for found in super::find(graph) {
        if found.state(graph).is_none() {
            continue;
        }
        let is_short = |counted: Counted| {
            let range = range_of(graph, counted.counter);
            graph.as_constant(counted.step).is_some() && range.high.saturating_sub(range.low) <= STRIP
        };
        let is_bounded =
            found.inner.is_empty() && !found.calls(graph) && Counted::of(graph, &found).is_some_and(is_short);
        let pos = found.pos(graph);
        let mut mapping = Mapping::of_params(graph, found.header, &found.nexts(graph));
        let poll = graph.blocks[found.header].nodes.remove(0);
        if is_bounded {
            context.done(PassId::Polls, "short-loop", pos, || format!("no poll: the loop turns at most {STRIP} times"));
            continue;
        }
        graph.nodes[poll] = mapping.rewritten(graph, poll);
        let nodes = &mut graph.blocks[found.latch].nodes;
        nodes.insert(nodes.len() - 1, poll);
    }
}
