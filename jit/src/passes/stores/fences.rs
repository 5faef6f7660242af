//! A volatile store's full fence keeps it ahead of later volatile loads. If another full fence comes before any such
//! load can, one is enough.
//!
//! ```text
//! store volatile v0.state = 1        store release v0.state = 1
//! store volatile v0.owner = v1       store volatile v0.owner = v1
//! ```

use crate::ir::{Fence, Graph, Op, Order};
use crate::passes::{Context, PassId};

pub(in crate::passes) fn run(graph: &mut Graph, context: &mut Context) {
    for block in graph.flow().order {
        let mut is_fence_ahead = false;
        for index in (0..graph.blocks[block].nodes.len()).rev() {
            let node = graph.blocks[block].nodes[index];
            match graph[node].op {
                Op::Store(place, Order::Volatile) if is_fence_ahead => {
                    let remark = || format!("{} shares a later fence", graph.describe(node));
                    context.done(PassId::Fences, "later-fence", graph[node].pos, remark);
                    graph.nodes[node].op = Op::Store(place, Order::Release);
                }
                Op::Store(_, Order::Volatile) | Op::Fence(Fence::Full) => is_fence_ahead = true,
                op if op.is_atomic_update() => is_fence_ahead = true,
                Op::Store(..) | Op::Load(_, Order::Plain) => {}
                op => is_fence_ahead &= op.is_pure(),
            }
        }
    }
}
