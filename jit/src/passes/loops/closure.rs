//! Closes a loop: whatever it defines for later code then leaves as the argument of a jump, in an exit block that
//! does nothing else. A copy of the loop need only copy those blocks to have its own results used.

use rustc_hash::FxHashMap;

use super::Loop;
use super::copy::Mapping;
use crate::ir::{Block, Flow, Graph, Op, Value};

pub(super) fn close(graph: &mut Graph, closed: &Loop) {
    let flow = graph.flow();
    let defined = closed.values(graph);
    let mut closer = Closer { flow: &flow, exits: FxHashMap::default(), known: FxHashMap::default() };
    for &block in &closed.blocks {
        for index in 0..graph.blocks[block].successors.len() {
            let target = graph.blocks[block].successors[index];
            if !flow.loops(target).contains(&closed.header) {
                let exit = graph.new_block(graph.blocks[target].frequency);
                graph.terminate(exit, Op::Jump, &[], &[target], graph[graph.terminator(block)].pos);
                graph.blocks[block].successors[index] = exit;
                closer.exits.insert(target, exit);
            }
        }
    }
    for &block in flow.order.iter().filter(|&&block| !flow.loops(block).contains(&closed.header)) {
        let mut mapping = Mapping::default();
        for node in graph.blocks[block].nodes.clone() {
            let operands = graph[node].args.iter().copied().chain(graph.state_values(node));
            let used: Vec<Value> = operands.filter(|value| defined.contains(value)).collect();
            for &value in &used {
                mapping.values.insert(value, closer.reach(graph, value, block));
            }
            if !used.is_empty() {
                graph.nodes[node] = mapping.rewritten(graph, node);
            }
        }
    }
}

struct Closer<'a> {
    flow: &'a Flow<Block>,
    /// The new exit before each block that the loop led to.
    exits: FxHashMap<Block, Block>,
    known: FxHashMap<(Value, Block), Value>,
}

impl Closer<'_> {
    /// What stands for `value` in `block`. Parameters that turn out to have one value go with the dead code.
    fn reach(&mut self, graph: &mut Graph, value: Value, mut block: Block) -> Value {
        while let &[only] = self.flow.predecessors(block)
            && !self.exits.contains_key(&block)
        {
            block = only;
        }
        if let Some(&known) = self.known.get(&(value, block)) {
            return known;
        }
        let position = graph.blocks[block].params.len();
        let param = graph.add_param(block, graph[value].ty);
        graph.declared[param] = graph.declared[value];
        self.known.insert((value, block), param);
        let exit = self.exits.get(&block).copied();
        for &from in exit.as_ref().map_or(self.flow.predecessors(block), std::slice::from_ref) {
            let arg = if exit.is_some() { value } else { self.reach(graph, value, from) };
            let jump = graph.terminator(from);
            graph.nodes[jump].args.insert(position, arg);
        }
        param
    }
}
