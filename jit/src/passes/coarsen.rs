//! Keeps a lock that is taken again straight after it is left. What little lies between moves inside.
//!
//! ```text
//! monitor_exit v0
//! v1 = load v0.count        v1 = load v0.count
//! monitor_enter v0
//! ```

use super::{Context, PassId};
use crate::ir::{Graph, Op, Value};

pub(super) fn run(graph: &mut Graph, context: &mut Context) {
    for block in graph.flow().order {
        let nodes = std::mem::take(&mut graph.blocks[block].nodes);
        let mut kept = Vec::<Value>::with_capacity(nodes.len());
        // The position of an exit, while nothing since could tell whether the lock is held.
        let mut exit = None;
        for (index, &node) in nodes.iter().enumerate() {
            match graph[node].op {
                Op::MonitorEnter
                    if let Some(position) = exit.take()
                        && graph[kept[position]].args == graph[node].args
                        && graph[nodes[index + 1]].op != Op::Catch =>
                {
                    let remark = || format!("the lock is kept: {}", graph.describe(node));
                    context.done(PassId::CoarsenLocks, "taken-again", graph[node].pos, remark);
                    kept.remove(position);
                    continue;
                }
                Op::MonitorExit => exit = Some(kept.len()),
                Op::Load(_, order) | Op::Store(_, order) if order.is_plain() => {}
                op => exit = exit.filter(|_| op.is_pure()),
            }
            kept.push(node);
        }
        graph.blocks[block].nodes = kept;
    }
}
