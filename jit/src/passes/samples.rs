//! Has the VM watch the receivers of each call that is still dispatched. If one or two classes turn out to dominate at
//! this copy of the call, the method is compiled again, and `devirtualise` tests for those.
//!
//! ```text
//! v1 = call_interface Shape.area(v0)        sample v0
//!                                           v1 = call_interface Shape.area(v0)
//! ```

use super::{Context, PassId};
use crate::ir::{Dispatch, Graph, Op, Type};

/// A call that is rarer than this, for each call of the method, would not be inlined whatever it went to.
const LEAST_FREQUENCY: f32 = 0.01;

pub(super) fn run(graph: &mut Graph, context: &mut Context) {
    if !context.speculate || !context.is_enabled(PassId::Devirtualise) {
        return;
    }
    let flow = graph.flow();
    for &block in &flow.order {
        let data = &graph.blocks[block];
        // The profile that made a fallback look rare is the one in doubt, so the frequency before its tests counts.
        let before_tests = |&from| graph.blocks[from].frequency;
        let frequency = flow.predecessors(block).iter().map(before_tests).fold(data.frequency, f32::max);
        if data.is_cold() || frequency < LEAST_FREQUENCY {
            continue;
        }
        for node in std::mem::take(&mut graph.blocks[block].nodes) {
            let pos = graph[node].pos;
            let is_dispatched = matches!(graph[node].op, Op::Call(_, Dispatch::Virtual | Dispatch::Interface));
            if is_dispatched && graph.view.wants_samples(&graph.sites(pos)) {
                let remark = || format!("its receivers are sampled: {}", graph.describe(node));
                context.done(PassId::SampleReceivers, "dispatched", pos, remark);
                let receiver = graph[node].args[0];
                graph.append(block, Op::Sample, Type::Void, &[receiver], pos);
            }
            graph.blocks[block].nodes.push(node);
        }
    }
}
