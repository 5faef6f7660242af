//! Packs stores to neighbouring elements, with what computes their values, into vector code.
//!
//! ```text
//! store a[i] = b[i] * 2; … store a[i + 3] = b[i + 3] * 5        store_lanes a[i] = load_lanes b[i] * [2, 3, 4, 5]
//! ```
//!
//! The vector code takes the place of the last store, so the other stores and the loads move down to there.

use crease_classfile::BasicType;

use crate::ir::{Block, Graph, LaneOp, Op, Order, Place, Value};
use crate::passes::lanes::{Lanes, NodeList};
use crate::passes::linear::Linear;
use crate::passes::packing::{self, Access, Body, Group, Packer};
use crate::passes::{Context, PassId, dead_code};
use crate::target::Vectors;

const MIN_STORES: usize = 4;
/// How far back from a store its fellows and their operands are looked for, which keeps the pass linear.
const WINDOW: usize = 160;

pub(in crate::passes) fn run(graph: &mut Graph, context: &mut Context) {
    let Some(vectors) = context.target.vectors else { return };
    let flow = graph.flow();
    let mut changed = false;
    for &block in &flow.order {
        let data = &graph.blocks[block];
        if data.is_cold() || data.nodes.iter().filter(|&&node| is_store(graph, node)).count() < MIN_STORES {
            continue;
        }
        let mut end = data.nodes.len();
        while let Some(last) = graph.blocks[block].nodes[..end].iter().rposition(|&node| is_store(graph, node)) {
            let run = Run::ending_at(graph, block, last, !flow.loops(block).is_empty());
            let packed = run.candidates(&vectors).find_map(|stores| run.pack(graph, context, stores));
            changed |= packed.is_some();
            end = packed.unwrap_or(last);
        }
    }
    if changed {
        dead_code::run(graph, context);
    }
}

fn is_store(graph: &Graph, node: Value) -> bool {
    let is_number = |element| !matches!(element, BasicType::Reference | BasicType::Boolean);
    matches!(graph[node].op, Op::Store(Place::Element(element), Order::Plain) if is_number(element))
}

/// The code that leads up to a store, as far back as it only computes, checks, and touches elements.
struct Run {
    block: Block,
    /// The index of that store in the block.
    last: usize,
    body: Body,
    /// Those to the same array, from the last back to the nearest guard or other store.
    stores: Vec<Value>,
    is_in_loop: bool,
}

impl Run {
    fn ending_at(graph: &Graph, block: Block, last: usize, is_in_loop: bool) -> Run {
        let mut run = Run { block, last, body: Body::default(), stores: Vec::new(), is_in_loop };
        let mut takes_stores = true;
        for position in (last.saturating_sub(WINDOW)..=last).rev() {
            let node = graph.blocks[block].nodes[position];
            match graph[node].op {
                Op::Load(Place::Element(element), Order::Plain) if element != BasicType::Reference => {
                    run.body.accesses.insert(node, access(graph, block, node, position));
                }
                _ if is_store(graph, node) => {
                    let store = access(graph, block, node, position);
                    let first = run.stores.first().map(|first| &run.body.accesses[first]);
                    if !takes_stores || first.is_some_and(|first| first.elements_to(&store).is_none()) {
                        break;
                    }
                    run.body.accesses.insert(node, store);
                    run.stores.push(node);
                }
                Op::Guard(..) => takes_stores = false,
                op if op.is_pure() || matches!(op, Op::Load(_, Order::Plain)) && !is_raw(op) => {}
                _ => break,
            }
            if graph[node].op.is_pure() || run.body.accesses.contains_key(&node) {
                run.body.varying.insert(node);
            }
        }
        run
    }

    /// The last stores, sorted by address, for each number of them that fills a vector without gaps. The most come first.
    fn candidates(&self, vectors: &Vectors) -> impl Iterator<Item = Vec<Value>> {
        let accesses = &self.body.accesses;
        let last = &accesses[&self.stores[0]];
        let sizes = Vectors::REGISTER_BYTES..=vectors.loop_bytes;
        let counts = (0..=self.stores.len().ilog2()).rev().map(|power| 1 << power);
        counts.filter(move |count| *count >= MIN_STORES && sizes.contains(&(count * last.size() as usize))).filter_map(
            |count| {
                let mut stores = self.stores[..count].to_vec();
                stores.sort_by_key(|store| last.elements_to(&accesses[store]));
                stores
                    .windows(2)
                    .all(|pair| accesses[&pair[0]].elements_to(&accesses[&pair[1]]) == Some(1))
                    .then_some(stores)
            },
        )
    }

    /// Whether no load passes a store that it may meet. In a loop, one that overlaps a store of an earlier turn in part
    /// would have to wait for it.
    fn keeps_order(&self, stores: &[Value], moved_loads: &[Value]) -> bool {
        let accesses = &self.body.accesses;
        let loads = accesses.iter().filter(|(_, access)| access.stored.is_none());
        loads.into_iter().all(|(node, load)| {
            let meets = |store: &Access| store.place == load.place && store.distance_to(load).is_none_or(|it| it == 0);
            self.stores.iter().all(|member| {
                let store = &accesses[member];
                let is_passed = if stores.contains(member) {
                    store.position < load.position
                } else {
                    store.position > load.position && moved_loads.contains(node)
                };
                !(is_passed && meets(store))
            }) && !(self.is_in_loop && self.is_beside(stores, load))
        })
    }

    fn is_beside(&self, stores: &[Value], load: &Access) -> bool {
        let first = &self.body.accesses[&stores[0]];
        first.base == load.base && first.elements_to(load).is_none_or(|it| !(0..stores.len() as i64).contains(&it))
    }

    /// Gives the index at which the vector code starts, if it is right and pays.
    fn pack(&self, graph: &mut Graph, context: &mut Context, stores: Vec<Value>) -> Option<usize> {
        let pos = graph[self.stores[0]].pos;
        let is_zero = |store: &Value| graph.as_constant(graph[*store].args[2]) == Some(0);
        if matches!(graph[graph[stores[0]].args[0]].op, Op::NewArray(_)) && stores.iter().all(is_zero) {
            return None;
        }
        let lanes = Lanes::new(NodeList { graph, pos, nodes: Vec::new() }, context.target)?;
        let group = Group { turns: 1, counter: None, turns_before: 0, is_reversed: false, active: None };
        let mut packer = Packer::new(lanes, &self.body, group, &[]);
        packer.store(&stores).ok()?;
        let moved_loads = packer.report.accesses.concat();
        let code = packer.lanes.out.nodes;

        let moves_lanes = |&node: &Value| {
            let is_constant = graph.as_constant_lanes(node).is_some();
            matches!(graph[node].op, Op::Lanes(LaneOp::Pack | LaneOp::Blend | LaneOp::Concat)) && !is_constant
        };
        let is_masked = |&node: &Value| matches!(graph[node].op, Op::LoadLanes(_)) && graph[node].args.len() > 2;
        let cost: usize = code.iter().map(|&node| packing::cost(graph[node].op)).sum();
        let pays = !code.iter().any(|node| moves_lanes(node) || is_masked(node))
            && cost <= self.scalar_cost(graph, &stores) / 2;
        if !pays || !self.keeps_order(&stores, &moved_loads) {
            return None;
        }
        context
            .done(PassId::PackStores, "neighbours", pos, || format!("{} stores become one of a vector", stores.len()));
        let nodes = &mut graph.blocks[self.block].nodes;
        nodes.splice(self.last..self.last, code);
        nodes.retain(|node| !stores.contains(node));
        Some(self.last + 1 - stores.len())
    }

    /// The stores, and the nodes of the run that compute their values.
    fn scalar_cost(&self, graph: &Graph, stores: &[Value]) -> usize {
        let mut seen = stores.to_vec();
        let mut pending: Vec<Value> = stores.iter().map(|&store| graph[store].args[2]).collect();
        while let Some(value) = pending.pop() {
            if self.body.varying.contains(&value) && !seen.contains(&value) {
                seen.push(value);
                pending.extend(graph[value].args.iter().filter(|_| graph[value].op.is_pure()));
            }
        }
        seen.len()
    }
}

fn is_raw(op: Op) -> bool {
    matches!(op, Op::Load(Place::Raw(_), _))
}

fn access(graph: &Graph, block: Block, node: Value, position: usize) -> Access {
    let (Op::Load(place, _) | Op::Store(place, _)) = graph[node].op else { unreachable!("it is a load or a store") };
    let args = &graph[node].args;
    let (start, constant) = graph.as_sum(args[1]);
    let index = Linear { constant, ..start.map(Linear::of_term).unwrap_or_default() };
    Access { place, base: args[0], index, stride: 0, stored: args.get(2).copied(), block, position }
}
