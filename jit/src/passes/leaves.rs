//! A small method with no call and no loop needs no stack check: it fits in the space below the limit, and returns
//! to code that polls.
//!
//! ```text
//! check_stack; return v0        return v0
//! ```

use super::{Context, PassId};
use crate::ir::{Graph, Op, Pos};

/// Its frame then takes a few kilobytes at most.
const MAX_NODES: usize = 200;

pub(super) fn run(graph: &mut Graph, context: &mut Context) {
    let order = graph.flow().order;
    let ops = || order.iter().flat_map(|&block| &graph.blocks[block].nodes).map(|&node| graph[node].op);
    if ops().count() <= MAX_NODES && !ops().any(|op| op.is_call() || op == Op::Poll) {
        graph.blocks[Graph::ENTRY].nodes.retain(|&node| graph.nodes[node].op != Op::CheckStack);
        context.done(PassId::Leaves, "no-stack-check", Pos::default(), || "a leaf needs no stack check".to_owned());
    }
}
