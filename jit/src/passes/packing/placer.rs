//! Puts new nodes in a loop, or before it if they are the same in every turn.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Args, Block, Cond, Graph, Op, Pos, Type, Value};
use crate::passes::lanes::Emit;

pub(in crate::passes) struct Placer<'a> {
    pub graph: &'a mut Graph,
    /// It has no terminator yet.
    pub block: Block,
    pub pos: Pos,
    /// It comes before the loop, and ends in a jump.
    setup: Block,
    /// The values that are not known there.
    varying: FxHashSet<Value>,
    known: FxHashMap<(Op, Type, Args), Value>,
    /// How many instructions have gone into the loop.
    pub cost: usize,
}

impl<'a> Placer<'a> {
    /// Ends `setup`, and goes on in a new block.
    pub fn after(graph: &'a mut Graph, setup: Block, pos: Pos) -> Placer<'a> {
        let block = graph.new_block(graph.blocks[setup].frequency);
        graph.terminate(setup, Op::Jump, &[], &[block], pos);
        Placer { graph, block, pos, setup, varying: FxHashSet::default(), known: FxHashMap::default(), cost: 0 }
    }

    pub fn note_varying(&mut self, value: Value) {
        if !self.graph[value].op.is_constant() {
            self.varying.insert(value);
        }
    }

    /// A block with parameters of the types of `values`.
    pub fn block_for(&mut self, values: &[Value], frequency: f32) -> Block {
        let block = self.graph.new_block(frequency);
        for &value in values {
            let param = self.graph.add_param(block, self.graph[value].ty);
            self.varying.insert(param);
        }
        block
    }

    /// Jumps to `block` and goes on there. Gives its parameters.
    pub fn enter(&mut self, block: Block, args: &[Value]) -> Args {
        self.graph.terminate(self.block, Op::Jump, args, &[block], self.pos);
        self.block = block;
        self.graph.blocks[block].params[..].into()
    }

    /// Goes on where `cond` holds. Gives the empty block for the other case, which has this share of the runs.
    pub fn fork(&mut self, cond: Cond, operands: [Value; 2], share: f32) -> Block {
        let frequency = self.graph.blocks[self.block].frequency;
        let arms = [1.0 - share, share].map(|share| self.graph.new_block(frequency * share));
        self.graph.terminate(self.block, Op::Branch(cond), &operands, &arms, self.pos);
        self.block = arms[0];
        arms[1]
    }

    /// The same, where the other case jumps to `target`.
    pub fn leave_unless(&mut self, cond: Cond, operands: [Value; 2], share: f32, target: Block, args: &[Value]) {
        let leaving = self.fork(cond, operands, share);
        self.graph.terminate(leaving, Op::Jump, args, &[target], self.pos);
    }
}

impl Emit for &mut Placer<'_> {
    fn graph(&self) -> &Graph {
        self.graph
    }

    fn graph_mut(&mut self) -> &mut Graph {
        self.graph
    }

    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        if !op.is_pure() || args.iter().any(|arg| self.varying.contains(arg)) {
            let node = self.graph.append(self.block, op, ty, args, self.pos);
            self.varying.insert(node);
            self.cost += super::cost(op);
            return node;
        }
        *self.known.entry((op, ty, args.into())).or_insert_with(|| {
            let node = self.graph.new_node(op, ty, args, self.pos);
            let nodes = &mut self.graph.blocks[self.setup].nodes;
            nodes.insert(nodes.len() - 1, node);
            node
        })
    }
}
