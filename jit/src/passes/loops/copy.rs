//! Copying nodes, frame states and whole turns of a loop.

use rustc_hash::FxHashMap;

use super::Loop;
use crate::ir::{Args, Block, BlockData, Graph, Node, Op, StateId, Value};

/// What stands for each original value in a copy. Any other value stands for itself.
#[derive(Default)]
pub(super) struct Mapping {
    pub values: FxHashMap<Value, Value>,
    states: FxHashMap<StateId, StateId>,
}

impl Mapping {
    /// Has `args` stand for a block's parameters.
    pub fn of_params(graph: &Graph, block: Block, args: &[Value]) -> Mapping {
        Mapping {
            values: graph.blocks[block].params.iter().copied().zip(args.iter().copied()).collect(),
            ..Mapping::default()
        }
    }

    pub fn value(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    pub fn all(&self, values: &[Value]) -> Args {
        values.iter().map(|&value| self.value(value)).collect()
    }

    pub fn state(&mut self, graph: &mut Graph, id: StateId) -> StateId {
        if let Some(&known) = self.states.get(&id) {
            return known;
        }
        let caller = graph.states[id].caller.map(|caller| self.state(graph, caller));
        let old = &graph.states[id];
        let is_unchanged = caller == old.caller && old.values().all(|value| self.value(value) == value);
        let new = if is_unchanged {
            id
        } else {
            let mut copy = old.clone();
            copy.caller = caller;
            copy.map_values(|value| self.value(value));
            graph.states.push(copy)
        };
        self.states.insert(id, new);
        new
    }

    /// The node with its operands and its state mapped.
    pub fn rewritten(&mut self, graph: &mut Graph, node: Value) -> Node {
        let state = graph[node].state.map(|state| self.state(graph, state));
        Node { args: self.all(&graph[node].args), state, ..graph[node] }
    }

    /// Appends a copy of `node` to `block`.
    pub fn copy(&mut self, graph: &mut Graph, node: Value, block: Block) -> Value {
        let data = self.rewritten(graph, node);
        let copy = graph.nodes.push(data);
        graph.declared[copy] = graph.declared[node];
        graph.blocks[block].nodes.push(copy);
        self.values.insert(node, copy);
        copy
    }
}

/// The end of a copied turn: a block with no terminator, and the header's arguments for the next turn.
pub(super) struct Turn {
    pub block: Block,
    pub nexts: Args,
}

/// Copies one turn of a closed loop, from `turn` on. `outcome` knows of some guards that they pass, of some branches
/// whether they hold, and gives an outcome for a poll that is to be left out. Frequencies are multiplied by `scale`.
pub(super) fn turn(
    graph: &mut Graph,
    source: &Loop,
    turn: &Turn,
    scale: f32,
    outcome: &dyn Fn(Value) -> Option<bool>,
) -> Turn {
    let mut mapping = Mapping::of_params(graph, source.header, &turn.nexts);
    let mut blocks = FxHashMap::from_iter([(source.header, turn.block)]);
    let mut end = None;
    for &original in &source.blocks {
        // A settled branch may have cut it off. Its copy is still made, so that the latch has one.
        let block = copy_of(graph, &mut mapping, &mut blocks, original, scale);
        let BlockData { nodes, successors, .. } = graph.blocks[original].clone();
        let (&last, body) = nodes.split_last().expect("a block has a terminator");
        for &node in body.iter().filter(|&&node| outcome(node).is_none()) {
            mapping.copy(graph, node, block);
        }
        if original == source.latch {
            end = Some(Turn { block, nexts: mapping.all(&graph[last].args) });
            continue;
        }
        let kept = match outcome(last) {
            Some(holds) => {
                graph.append(block, Op::Jump, graph[last].ty, &[], graph[last].pos);
                &successors[usize::from(!holds)..][..1]
            }
            None => {
                mapping.copy(graph, last, block);
                &successors[..]
            }
        };
        for &to in kept {
            let copy = copy_of(graph, &mut mapping, &mut blocks, to, scale);
            if !source.blocks.contains(&to) {
                // An exit only passes the loop's results on.
                mapping.copy(graph, graph.terminator(to), copy);
                graph.blocks[copy].successors = graph.blocks[to].successors.clone();
            }
            graph.blocks[block].successors.push(copy);
        }
    }
    end.expect("a loop has its latch")
}

fn copy_of(
    graph: &mut Graph,
    mapping: &mut Mapping,
    blocks: &mut FxHashMap<Block, Block>,
    original: Block,
    scale: f32,
) -> Block {
    *blocks.entry(original).or_insert_with(|| {
        let copy = super::block_like(graph, original, graph.blocks[original].frequency * scale);
        mapping
            .values
            .extend(graph.blocks[original].params.iter().copied().zip(graph.blocks[copy].params.iter().copied()));
        copy
    })
}
