//! Finds the vector nodes that are better lowered where they are used than where they stand.

use cranelift_entity::SecondaryMap;

use super::LEAST_MOVE;
use crate::backend::vector::InstructionSet;
use crate::ir::{Block, Flow, Graph, LaneOp, Op, Value};

/// A mask that is made by more levels of logic than this could need more opmasks at once than there are.
const MAX_DEPTH: u32 = 2;

#[derive(Default)]
pub(in crate::backend::lower) struct Plan {
    /// The masks that are only ever used as opmasks, and so are never made as lanes.
    pub is_opmask: SecondaryMap<Value, bool>,
    /// The loads that their one user may do itself.
    pub is_fused: SecondaryMap<Value, bool>,
}

/// The operand that a node takes as an opmask.
fn mask_position(op: Op) -> Option<usize> {
    match op {
        Op::Lanes(LaneOp::Blend | LaneOp::Compress | LaneOp::Expand | LaneOp::MaskBits) => Some(0),
        Op::LoadLanes(_) => Some(2),
        Op::StoreLanes(_) => Some(3),
        _ => None,
    }
}

/// The masks from which this one is made.
pub(super) fn opmask_operands(graph: &Graph, mask: Value) -> &[Value] {
    let node = &graph[mask];
    match node.op {
        Op::Lanes(LaneOp::And | LaneOp::Or | LaneOp::Xor) => &node.args,
        Op::Lanes(LaneOp::Convert) if !graph.shape(node.args[0]).is_float() => &node.args,
        _ => &[],
    }
}

fn is_first_mask(op: Op) -> bool {
    matches!(op, Op::Lanes(LaneOp::Compare(_) | LaneOp::MaskFromBits))
}

impl Plan {
    pub fn new(graph: &Graph, flow: &Flow<Block>, set: InstructionSet) -> Plan {
        let mut plan = Plan::default();
        let nodes = || flow.order.iter().flat_map(|&block| &graph.blocks[block].nodes).copied();
        if set == InstructionSet::Portable || nodes().all(|node| graph[node].ty.shape().is_none()) {
            return plan;
        }
        let mut uses = SecondaryMap::<Value, u32>::new();
        for node in nodes() {
            for used in graph[node].args.iter().copied().chain(graph.state_values(node)) {
                uses[used] += 1;
            }
        }
        if set.has_opmasks() {
            plan.find_opmasks(graph, flow, &uses);
        }
        for &block in &flow.order {
            plan.find_fused_loads(graph, block, &uses);
        }
        plan
    }

    pub fn is_deferred(&self, node: Value) -> bool {
        self.is_opmask[node] || self.is_fused[node]
    }

    /// Goes backward, so that it has seen a node's users. Logic on masks is done again for each use, so it must not
    /// move to a block that runs more often.
    fn find_opmasks(&mut self, graph: &Graph, flow: &Flow<Block>, uses: &SecondaryMap<Value, u32>) {
        #[derive(Clone, Default)]
        struct AsOpmask {
            uses: u32,
            depth: u32,
            loops: usize,
        }
        let mut found = SecondaryMap::<Value, AsOpmask>::new();
        for &block in flow.order.iter().rev() {
            let loops = flow.loops(block).len();
            for &node in graph.blocks[block].nodes.iter().rev() {
                let own = found[node].clone();
                let sources = opmask_operands(graph, node);
                let is_logic = !sources.is_empty() && own.depth < MAX_DEPTH;
                let can_wait = (is_logic || is_first_mask(graph[node].op)) && own.loops <= loops;
                self.is_opmask[node] = can_wait && own.uses > 0 && own.uses == uses[node];

                let mut note = |mask: Value, depth: u32, loops: usize| {
                    let entry = &mut found[mask];
                    *entry =
                        AsOpmask { uses: entry.uses + 1, depth: entry.depth.max(depth), loops: entry.loops.max(loops) };
                };
                if self.is_opmask[node] {
                    let depth = own.depth + u32::from(sources.len() > 1);
                    sources.iter().for_each(|&source| note(source, depth, own.loops));
                }
                if let Some(&mask) = mask_position(graph[node].op).and_then(|position| graph[node].args.get(position)) {
                    note(mask, 0, loops);
                }
            }
        }
    }

    /// A load can wait for its user while nothing between them writes memory or moves objects.
    fn find_fused_loads(&mut self, graph: &Graph, block: Block, uses: &SecondaryMap<Value, u32>) {
        let mut waiting = Vec::new();
        for &node in &graph.blocks[block].nodes {
            let args = &graph[node].args;
            match graph[node].op {
                Op::LoadLanes(_) if args.len() == 2 && uses[node] == 1 && graph.shape(node).bytes() >= LEAST_MOVE => {
                    waiting.push(node)
                }
                Op::Lanes(op)
                    if !self.is_opmask[node]
                        && let Some(positions) = memory_positions(graph, node, op) =>
                {
                    if let Some(load) =
                        positions.iter().map(|&position| args[position]).find(|arg| waiting.contains(arg))
                    {
                        self.is_fused[load] = true;
                    }
                }
                op if op.is_removable() && !op.is_safepoint() || matches!(op, Op::Guard(..)) => {}
                _ => waiting.clear(),
            }
        }
    }
}

/// The operands of which one may be in memory, for an operation that is one instruction.
fn memory_positions(graph: &Graph, node: Value, op: LaneOp) -> Option<&'static [usize]> {
    use LaneOp::*;
    match op {
        Min | Max if graph.shape(node).is_float() => None,
        _ if op.is_commutative() => Some(&[1, 0]),
        Sub | Div | Fma => Some(&[1]),
        Convert
            if graph.shape(node).is_float() || graph.shape(node).bytes() > graph.shape(graph[node].args[0]).bytes() =>
        {
            Some(&[0])
        }
        ZeroExtend | HalfToFloat | Abs | Sqrt | BitCount | LeadingZeros => Some(&[0]),
        _ => None,
    }
}
