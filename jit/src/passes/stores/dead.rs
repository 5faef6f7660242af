//! Drops a store that a later one in its block overwrites, with nothing between that could read it or leave the code.
//!
//! ```text
//! store v0.count = v1
//! store v0.count = v2        store v0.count = v2
//! ```

use crate::ir::{Graph, Op, Order, Place, Value};
use crate::passes::{Context, PassId};

/// Forgetting the oldest keeps the pass linear.
const CAPACITY: usize = 16;

pub(in crate::passes) fn run(graph: &mut Graph, context: &mut Context) {
    for block in graph.flow().order {
        let mut nodes = std::mem::take(&mut graph.blocks[block].nodes);
        // The later stores that nothing reads before.
        let mut later = Vec::<Value>::new();
        let mut dead = Vec::new();
        for &node in nodes.iter().rev() {
            match graph[node].op {
                Op::Store(Place::Raw(_), _) | Op::Load(Place::Raw(_), _) => later.clear(),
                Op::Store(_, Order::Plain) if later.iter().any(|&other| overwrites(graph, other, node)) => {
                    let remark = || format!("{} → nothing", graph.describe(node));
                    context.done(PassId::DeadStores, "overwritten", graph[node].pos, remark);
                    dead.push(node);
                }
                Op::Store(_, Order::Plain) => {
                    later.truncate(CAPACITY);
                    later.insert(0, node);
                }
                Op::Load(Place::Element(_), Order::Plain) => {
                    later.retain(|&store| !matches!(graph[store].op, Op::Store(Place::Element(_), _)));
                }
                Op::Load(place, Order::Plain) => {
                    later.retain(|&store| graph[store].op != Op::Store(place, Order::Plain))
                }
                op if op.is_pure() || op == Op::Blackhole => {}
                _ => later.clear(),
            }
        }
        dead.sort_unstable();
        nodes.retain(|node| dead.binary_search(node).is_err());
        graph.blocks[block].nodes = nodes;
    }
}

fn overwrites(graph: &Graph, later: Value, earlier: Value) -> bool {
    let address = |store: Value| graph[store].args.split_last().map(|(_, address)| address);
    graph[later].op == graph[earlier].op && address(later) == address(earlier)
}
