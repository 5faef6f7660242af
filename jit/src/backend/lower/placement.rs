//! What is kept off the hot path: rare blocks, and sums that only an address or an exit needs.

use cranelift_entity::SecondaryMap;
use crease_classfile::ops::BinaryOp;

use crate::ir::{Block, Flow, Graph, Op, Place, Value};

/// The share of a branch below which its arm goes out of line.
const RARE: f32 = 0.1;
/// The largest constant that is added to an index in the address.
const MAX_DISPLACEMENT: u64 = 1 << 16;

pub(super) fn out_of_line(graph: &Graph, flow: &Flow<Block>) -> SecondaryMap<Block, bool> {
    let mut out = SecondaryMap::new();
    for &block in &flow.order[1..] {
        let data = &graph.blocks[block];
        let is_rare_from = |&from: &Block| {
            let is_arm =
                matches!(graph[graph.terminator(from)].op, Op::Branch(_)) && flow.loops(from) == flow.loops(block);
            out[from] || is_arm && data.frequency < RARE * graph.blocks[from].frequency
        };
        let mut entries = flow.predecessors(block).iter().filter(|&&from| !flow.loops(from).contains(&block));
        // A loop is worth its place wherever it is.
        out[block] = data.is_cold() || !flow.is_header(block) && entries.all(is_rare_from);
    }
    out
}

/// An integer as `base + constant`.
pub(super) fn displaced(graph: &Graph, value: Value) -> Option<(Value, i64)> {
    let node = Some(&graph[value]).filter(|node| node.op == Op::Binary(BinaryOp::Add) && node.ty.is_integer())?;
    graph
        .as_constant(node.args[1])
        .filter(|constant| constant.unsigned_abs() < MAX_DISPLACEMENT)
        .map(|constant| (node.args[0], constant))
}

/// The sums that no instruction takes as an operand. An exit that needs one computes it.
pub(super) fn late_sums(graph: &Graph, flow: &Flow<Block>) -> SecondaryMap<Value, bool> {
    let mut is_late = SecondaryMap::new();
    for &node in flow.order.iter().flat_map(|&block| &graph.blocks[block].nodes) {
        is_late[node] = displaced(graph, node).is_some();
        let has_index = match graph[node].op {
            Op::Load(place, _) | Op::Store(place, _) => !matches!(place, Place::Field(_)),
            op => matches!(op, Op::LoadLanes(_) | Op::StoreLanes(_)),
        };
        for (position, &arg) in graph[node].args.iter().enumerate() {
            is_late[arg] &= has_index && position == 1;
        }
    }
    is_late
}
