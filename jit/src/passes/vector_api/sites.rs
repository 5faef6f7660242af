//! Finds the latest place before a use at which an object can be made. That needs a frame state from which the
//! interpreter could go on, with no effect between it and that place.

use crate::ir::{Block, Flow, Graph, Op, Trap, Value};

#[derive(Clone, Copy)]
pub(super) struct Site {
    pub block: Block,
    /// The object is made just before this node.
    pub next: Value,
    /// The state is the one before this node.
    pub with_state: Value,
}

fn has_state_before(graph: &Graph, node: Value) -> bool {
    graph.resumes_before(node) && !matches!(graph[node].op, Op::Guard(_, Trap::Unreached))
}

/// `None` if there is none since `definition`, or since paths last met.
pub(super) fn before(
    graph: &Graph,
    flow: &Flow<Block>,
    definition: Value,
    user: Value,
    mut block: Block,
) -> Option<Site> {
    let mut site = Site { block, next: user, with_state: user };
    if has_state_before(graph, user) || matches!(graph[user].op, Op::Call(..)) {
        return Some(site);
    }
    let mut end = graph.blocks[block].nodes.iter().position(|&node| node == user)?;
    loop {
        for &node in graph.blocks[block].nodes[..end].iter().rev() {
            let op = graph[node].op;
            if node == definition {
                return None;
            } else if has_state_before(graph, node) {
                return Some(Site { with_state: node, ..site });
            } else if !op.is_removable() && !op.is_terminator() && !matches!(op, Op::Guard(..)) {
                site = Site { block, next: node, ..site };
            }
        }
        let is_its_own = graph.blocks[block].params.contains(&definition);
        let (&[only], false) = (flow.predecessors(block), is_its_own) else { return None };
        block = only;
        end = graph.blocks[block].nodes.len();
    }
}
