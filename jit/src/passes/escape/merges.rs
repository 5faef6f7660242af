//! Keeps a new object from meeting another value at a merge, where it would lose its name. Its edge gets a copy of the
//! code that uses the merged value.
//!
//! ```text
//! b1: v1 = new Light; jump b3(v1)        b1: v1 = new Light; v5 = load v1.weight; jump b4(v5)
//! b2: v2 = new Heavy; jump b3(v2)        b2: v2 = new Heavy; v6 = load v2.weight; jump b4(v6)
//! b3(v3): v4 = load v3.weight; …         b4(v4): …
//! ```
//!
//! Where the merge is a loop's header, and only the value before the loop is no new object, the copy is of the first turn.

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::{Link, Survey, liveness};
use crate::ir::{Block, Dispatch, Flow, Graph, Op, Place, Value};
use crate::passes::variables::{Originals, rename};
use crate::passes::{Context, PassId, loops};

/// For one edge.
const MAX_COPIED_NODES: usize = 80;
/// For a whole compilation.
const BUDGET: usize = 600;
/// How many merges one call examines closely, each at the cost of a scan of the graph.
const MAX_TRIES: usize = 6;
/// An object that is made less often, for each call of the method, is not worth more code.
const LEAST_FREQUENCY: f32 = 0.05;
/// The share of an object's runs in which it may escape, and still be worth keeping apart.
const RARE: f32 = 0.5;

/// What has been done so far in a compilation.
#[derive(Default)]
pub(in crate::passes) struct Splits {
    copied_nodes: usize,
    /// The parameters that are not to be tried again.
    tried: FxHashSet<Value>,
}

/// Splits one merge, and says whether it found one.
pub(super) fn split(graph: &mut Graph, context: &mut Context, flow: &Flow<Block>, survey: &Survey) -> bool {
    let promising = promising_links(graph, survey);
    let mut params: Vec<Value> = promising.iter().map(|link| link.param).collect();
    params.retain(|param| !context.splits.tried.contains(param));
    params.dedup();
    if params.is_empty() || context.splits.copied_nodes >= BUDGET {
        return false;
    }
    let live = liveness(graph, flow, |value| survey.names[value].is_some());
    let is_mixed = |&param: &Value| {
        let mut links = survey.links.iter().filter(|link| link.param == param);
        links.any(|link| {
            let escapes = || leaks_often(graph, survey, link.arg);
            survey.names[link.arg] != survey.names[param] || link.makes_alias(graph, &live) || escapes()
        })
    };
    params.retain(is_mixed);
    for param in params.into_iter().take(MAX_TRIES) {
        context.splits.tried.insert(param);
        let merge = survey.homes[param];
        let blocks: Vec<Block> =
            flow.order.iter().copied().filter(|&it| it == merge || live[it].contains(&param)).collect();
        let pos = graph[graph.blocks[merge].nodes[0]].pos;
        let edges: Vec<Block> = promising.iter().filter(|link| link.param == param).map(|link| link.block).collect();
        if !is_only_looked_at(graph, param, &blocks) {
            continue;
        }
        if flow.is_header(merge) {
            let mut latches = flow.predecessors(merge).iter().filter(|&&from| flow.loops(from).contains(&merge));
            if latches.all(|latch| edges.contains(latch)) && loops::peel::at(graph, merge) {
                context.done(PassId::SplitMerges, "first-turn", pos, || "later turns get only new objects".into());
                return true;
            }
        } else if let Some(region) = Region::around(graph, flow, param, blocks) {
            context.done(PassId::SplitMerges, "edge", pos, || {
                format!("the uses of {param} are copied for each new object")
            });
            context.splits.copied_nodes += region.size * edges.len();
            region.copy_for(graph, flow, &edges);
            return true;
        }
    }
    false
}

/// The edges that pass on an object which is often made, and seldom escapes otherwise.
fn promising_links(graph: &Graph, survey: &Survey) -> Vec<Link> {
    let is_promising = |link: &&Link| {
        let is_often_made = graph.blocks[link.block].frequency >= LEAST_FREQUENCY;
        graph[link.arg].op != Op::Param
            && survey.names[link.arg].is_some()
            && is_often_made
            && !leaks_often(graph, survey, link.arg)
    };
    survey.links.iter().filter(is_promising).copied().collect()
}

fn leaks_often(graph: &Graph, survey: &Survey, name: Value) -> bool {
    let often = RARE * graph.blocks[survey.homes[name]].frequency;
    survey.leaks.iter().any(|leak| leak.name == name && graph.blocks[leak.block].frequency >= often)
}

/// Whether the frequent uses of `param` could do without the object, once they know which it is. `blocks` starts with
/// the parameter's own.
fn is_only_looked_at(graph: &Graph, param: Value, blocks: &[Block]) -> bool {
    let often = RARE * graph.blocks[blocks[0]].frequency;
    let only_looks = |&node: &Value| {
        let Some(position) = graph[node].args.iter().rposition(|&arg| arg == param) else { return true };
        match graph[node].op {
            Op::Load(Place::Raw(_), _) | Op::Store(Place::Raw(_), _) => false,
            Op::Load(..) => true,
            Op::Store(..) => position + 1 < graph[node].args.len(),
            Op::Call(_, Dispatch::Virtual | Dispatch::Interface) => position == 0,
            Op::Property(_) | Op::MonitorEnter | Op::MonitorExit | Op::KeepAlive | Op::Jump => true,
            op => op.cond().is_some(),
        }
    };
    let mut frequent = blocks.iter().map(|&block| &graph.blocks[block]).filter(|data| data.frequency >= often);
    frequent.all(|data| data.nodes.iter().all(only_looks))
}

/// The code in which a merged value is live.
struct Region {
    /// In order, the merge first. Each with the number of its nodes that belong, unless all do.
    blocks: Vec<(Block, Option<usize>)>,
    size: usize,
}

impl Region {
    /// `None` if it is large, or reaches into a loop.
    fn around(graph: &Graph, flow: &Flow<Block>, param: Value, live_in: Vec<Block>) -> Option<Region> {
        let uses = |node: Value| graph[node].args.contains(&param) || graph.state_values(node).any(|it| it == param);
        let mut region = Region { blocks: Vec::new(), size: 0 };
        for &block in &live_in {
            let data = &graph.blocks[block];
            let is_live_after = data.successors.iter().any(|next| live_in[1..].contains(next));
            let mut end = data.nodes.iter().rposition(|&node| uses(node)).map_or(0, |last| last + 1);
            if is_live_after || data.nodes.get(end).is_some_and(|&next| graph[next].op == Op::Catch) {
                end = data.nodes.len();
            }
            let is_whole = end == data.nodes.len();
            let enters_loop = |&next: &Block| flow.is_header(next) && !flow.loops(block).contains(&next);
            region.size += end;
            if region.size > MAX_COPIED_NODES
                || flow.is_header(block)
                || is_whole && data.successors.iter().any(enters_loop)
            {
                return None;
            }
            region.blocks.push((block, (!is_whole).then_some(end)));
        }
        Some(region)
    }

    /// `edges` are predecessors of the merge.
    fn copy_for(self, graph: &mut Graph, flow: &Flow<Block>, edges: &[Block]) {
        let merge = self.blocks[0].0;
        let blocks = self.cut_out(graph);
        // The original serves one edge, if no other needs it.
        let spared = usize::from(edges.len() == flow.predecessors(merge).len());
        let mut originals = Originals::new();
        for &from in &edges[spared..] {
            let share = (graph.blocks[from].frequency / graph.blocks[merge].frequency).clamp(0.01, 0.99);
            let copies: FxHashMap<Block, Block> =
                blocks.iter().map(|&block| (block, copy_block(graph, block, share, &mut originals))).collect();
            for &block in copies.values().chain([&from]) {
                for next in &mut graph.blocks[block].successors {
                    *next = copies.get(next).copied().unwrap_or(*next);
                }
            }
        }
        rename(graph, &originals);
    }

    /// Splits blocks until the region consists of whole ones, and is left only by jumps.
    fn cut_out(&self, graph: &mut Graph) -> Vec<Block> {
        let mut blocks: Vec<Block> = self.blocks.iter().map(|&(block, _)| block).collect();
        for &(block, end) in &self.blocks {
            if let Some(end) = end {
                graph.split_block(block, end);
            } else if graph[graph.terminator(block)].op != Op::Jump {
                for arm in graph.blocks[block].successors.clone() {
                    if !blocks.contains(&arm) {
                        let first = graph[graph.blocks[arm].nodes[0]].op;
                        graph.split_block(arm, usize::from(matches!(first, Op::Anchor | Op::TakeException)));
                        blocks.push(arm);
                    }
                }
            }
        }
        blocks
    }
}

/// The copy takes this share of the block's runs. Its nodes keep their operands.
fn copy_block(graph: &mut Graph, block: Block, share: f32, originals: &mut Originals) -> Block {
    let mut data = graph.blocks[block].clone();
    data.frequency *= share;
    graph.blocks[block].frequency *= 1.0 - share;
    for value in data.params.iter_mut().chain(&mut data.nodes) {
        let original = *value;
        *value = graph.nodes.push(graph[original].clone());
        graph.declared[*value] = graph.declared[original];
        originals[*value] = Some(original);
        originals[original] = Some(original);
    }
    graph.blocks.push(data)
}
