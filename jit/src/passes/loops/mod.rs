//! The loop optimiser. This file finds the loops; each of the others is one analysis or one transformation.

mod carry;
mod closure;
mod copy;
mod counted;
pub(super) mod flatten;
mod gate;
pub(super) mod hoist;
pub(super) mod jam;
pub(super) mod lengths;
pub(super) mod lookups;
pub(super) mod peel;
pub(super) mod polls;
mod short;
mod skip;
pub(super) mod split;
mod tape;
mod vectorise;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::{Context, dead_code};
use crate::ir::{Args, Block, BranchProfile, Flow, Graph, Op, Pos, StateId, Value};

/// Each copy of a loop costs a scan of the graph, so this keeps compile time linear.
const MAX_COPIED_LOOPS: usize = 16;
/// Turns for each call of the method, below which a loop is not worth more code.
const HOT_FREQUENCY: f32 = 0.5;
/// What is assumed of a loop that has no profile.
const DEFAULT_TRIPS: f32 = 100.0;

struct Loop {
    header: Block,
    /// It ends in the one jump into the loop.
    preheader: Block,
    /// It ends in the one jump back.
    latch: Block,
    /// In order, with those of inner loops.
    blocks: Vec<Block>,
    /// The blocks that run in every complete turn.
    spine: Vec<Block>,
    /// The headers of the loops within, at any depth.
    inner: Vec<Block>,
}

/// Every loop, each before those around it.
fn find(graph: &mut Graph) -> Vec<Loop> {
    // Most methods have no loop, which this sees sooner than their flow would.
    if !graph.blocks.values().any(|data| data.nodes.first().is_some_and(|&first| graph[first].op == Op::Poll)) {
        return Vec::new();
    }
    let mut flow = graph.flow();
    let mut changed = false;
    for &block in &flow.order {
        changed |= join_latches(graph, &flow, block);
    }
    if changed {
        flow = graph.flow();
    }
    let mut members = SecondaryMap::<Block, Vec<Block>>::new();
    let mut positions = SecondaryMap::<Block, usize>::new();
    for (position, &block) in flow.order.iter().enumerate() {
        positions[block] = position;
        for &header in flow.loops(block) {
            members[header].push(block);
        }
    }
    let describe = |&header: &Block| {
        let blocks = std::mem::take(&mut members[header]);
        let from = |is_inside| {
            flow.predecessors(header).iter().copied().find(|&from| flow.loops(from).contains(&header) == is_inside)
        };
        let (preheader, latch) = from(false).zip(from(true))?;
        // A block is on every path to the latch if no edge passes over it.
        let mut spine = Vec::new();
        let mut furthest = 0;
        for &block in blocks.iter().take_while(|&&block| positions[block] <= positions[latch]) {
            let is_in_inner_loop = flow.loops(block).last() != Some(&header);
            if furthest <= positions[block] && !is_in_inner_loop {
                spine.push(block);
            }
            let within = graph.blocks[block].successors.iter().filter(|&&to| flow.loops(to).contains(&header));
            furthest = within.map(|&to| positions[to]).filter(|&to| to <= positions[latch]).fold(furthest, usize::max);
        }
        let inner = blocks[1..].iter().copied().filter(|&block| flow.is_header(block)).collect();
        Some(Loop { header, preheader, latch, blocks, spine, inner })
    };
    flow.order.iter().rev().filter(|&&block| flow.is_header(block)).filter_map(describe).collect()
}

fn join_latches(graph: &mut Graph, flow: &Flow<Block>, header: Block) -> bool {
    let latches = || flow.predecessors(header).iter().copied().filter(|&from| flow.loops(from).contains(&header));
    if latches().count() < 2 {
        return false;
    }
    let joined = relay(graph, header, latches().map(|latch| graph.blocks[latch].frequency).sum());
    for latch in latches() {
        graph.blocks[latch].successors[0] = joined;
    }
    true
}

/// A new block with parameters like `model`'s.
fn block_like(graph: &mut Graph, model: Block, frequency: f32) -> Block {
    let block = graph.new_block(frequency);
    for param in graph.blocks[model].params.clone() {
        let copy = graph.add_param(block, graph[param].ty);
        graph.declared[copy] = graph.declared[param];
    }
    block
}

/// A new block that passes its parameters on to `target`.
fn relay(graph: &mut Graph, target: Block, frequency: f32) -> Block {
    let block = block_like(graph, target, frequency);
    let params = graph.blocks[block].params.clone();
    let pos = graph[graph.blocks[target].nodes[0]].pos;
    graph.terminate(block, Op::Jump, &params, &[target], pos);
    block
}

/// Offers the hot loops that `wanted` chooses to `transform`, the hottest first, and says whether any
/// changed. Those that it makes are not offered.
fn copy_loops(
    graph: &mut Graph,
    context: &mut Context,
    wanted: impl Fn(&Loop) -> bool,
    transform: impl Fn(&mut Graph, &mut Context, &Loop, &[Loop]) -> bool,
) -> bool {
    let mut loops = find(graph);
    let frequency = |header: &Block| graph.blocks[*header].frequency;
    let mut headers: Vec<Block> = loops.iter().filter(|found| wanted(found)).map(|found| found.header).collect();
    headers.retain(|header| frequency(header) >= HOT_FREQUENCY);
    headers.sort_by(|a, b| frequency(b).total_cmp(&frequency(a)));
    let mut copied = 0;
    for header in headers {
        let found = loops.iter().find(|found| found.header == header).filter(|_| copied < MAX_COPIED_LOOPS);
        if found.is_some_and(|found| transform(graph, context, found, &loops)) {
            copied += 1;
            dead_code::run(graph, context);
            loops = find(graph);
        }
    }
    copied > 0
}

impl Loop {
    fn nodes<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|&block| graph.blocks[block].nodes.iter().copied())
    }

    /// The values that it defines.
    fn values(&self, graph: &Graph) -> FxHashSet<Value> {
        self.blocks
            .iter()
            .flat_map(|&block| graph.blocks[block].params.iter().copied())
            .chain(self.nodes(graph))
            .collect()
    }

    fn pos(&self, graph: &Graph) -> Pos {
        graph[graph.blocks[self.header].nodes[0]].pos
    }

    /// The interpreter's state at the start of a turn. A loop that the optimiser has bounded has none.
    fn state(&self, graph: &Graph) -> Option<StateId> {
        Some(&graph[graph.blocks[self.header].nodes[0]]).filter(|first| first.op == Op::Poll)?.state
    }

    /// The header's arguments for the first turn.
    fn firsts(&self, graph: &Graph) -> Args {
        graph[graph.terminator(self.preheader)].args.clone()
    }

    /// Those for each later turn.
    fn nexts(&self, graph: &Graph) -> Args {
        graph[graph.terminator(self.latch)].args.clone()
    }

    /// Whether a call is a usual part of a turn, beside which the loop's own costs are small.
    fn calls(&self, graph: &Graph) -> bool {
        let blocks = self.blocks.iter().map(|&block| &graph.blocks[block]);
        let mut usual = blocks.filter(|data| data.frequency > 0.1 * graph.blocks[self.header].frequency);
        usual.any(|data| data.nodes.iter().any(|&node| graph[node].op.is_call()))
    }

    /// For a block that ends in a branch out of the loop, the index of the successor that stays.
    fn staying_side(&self, graph: &Graph, block: Block) -> Option<usize> {
        let &[a, b] = &graph.blocks[block].successors[..] else { return None };
        let stays = [a, b].map(|to| self.blocks.contains(&to));
        (matches!(graph[graph.terminator(block)].op, Op::Branch(_)) && stays[0] != stays[1])
            .then_some(usize::from(stays[1]))
    }

    /// How often it turns each time that it is entered, by the profiles of its exits.
    fn trips(&self, graph: &Graph) -> f32 {
        let leaves = |&block: &Block| {
            let pos = self.staying_side(graph, block).map(|_| graph[graph.terminator(block)].pos)?;
            let BranchProfile { taken, not_taken } = graph.view.branch_profile(graph.site(pos));
            let runs = taken + not_taken;
            (runs > 0).then(|| taken.min(not_taken).max(1) as f32 / runs as f32)
        };
        self.spine.iter().filter_map(leaves).reduce(|a, b| a + b).map_or(DEFAULT_TRIPS, f32::recip)
    }
}
