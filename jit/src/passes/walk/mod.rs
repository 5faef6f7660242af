//! The engine of every local rewrite. It visits the blocks in order, and offers each node to some folds, with all
//! that the nodes above it have established. A fold only says what the node should become; the walk changes the
//! graph and writes the remark.
//!
//! A changed node is offered again, and so is each node that a fold emits, so a fold owes it to move toward simpler
//! code. Blocks that lose their last edge are never visited, so nothing is inlined into them.

mod expansion;
mod knowledge;
mod memory;
mod scoped;

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};

use super::{Context, PassId};
use crate::ir::{Args, Block, Cond, Exit, Facts, Graph, Op, Pos, StateId, Trap, Type, Value, View};
use crate::watch::{RemarkKind, Subject};
pub(super) use expansion::Expansion;
pub(super) use knowledge::Knowledge;
pub(super) use memory::Memory;
pub(super) use memory::{Writes, loop_writes};
use scoped::Scoped;

pub(super) type Fold = fn(&mut Walk, Value) -> Option<Rewrite>;

pub(super) struct Rewrite {
    rule: &'static str,
    change: Change,
    /// The operands that the rule looked inside, for its remark.
    matched: Args,
}

enum Change {
    Use(Value),
    Remove,
    Become(Op, Args),
    Take(usize),
    Splice(Subgraph),
}

/// New blocks that do a node's work.
pub(super) struct Subgraph {
    /// The indices of its blocks, which are in order. The first is its entry, and the last is empty: there the
    /// rest of the node's block goes on, with the node's result as its parameter.
    blocks: Range<usize>,
    summary: String,
}

impl Subgraph {
    /// Takes the blocks from `entry` on, and joins those in which `node`'s work is done.
    pub fn new(
        graph: &mut Graph,
        entry: Block,
        node: Value,
        frequency: f32,
        results: Vec<Exit>,
        summary: String,
    ) -> Subgraph {
        let rest = graph.new_block(frequency);
        if graph[node].ty != Type::Void {
            graph.add_param(rest, graph[node].ty);
        }
        for result in results {
            graph.terminate(result.block, Op::Jump, result.value.as_slice(), &[rest], result.pos);
        }
        Subgraph { blocks: entry.index()..graph.blocks.len(), summary }
    }
}

impl Rewrite {
    fn new(rule: &'static str, change: Change) -> Option<Rewrite> {
        Some(Rewrite { rule, change, matched: Args::new() })
    }

    pub fn use_value(rule: &'static str, value: Value) -> Option<Rewrite> {
        Rewrite::new(rule, Change::Use(value))
    }

    pub fn remove(rule: &'static str) -> Option<Rewrite> {
        Rewrite::new(rule, Change::Remove)
    }

    /// The node keeps its type, and its state if it still needs one.
    pub fn turn_into(rule: &'static str, op: Op, args: &[Value]) -> Option<Rewrite> {
        Rewrite::new(rule, Change::Become(op, args.into()))
    }

    /// A terminator always goes to this successor.
    pub fn take(rule: &'static str, successor: usize) -> Option<Rewrite> {
        Rewrite::new(rule, Change::Take(successor))
    }

    pub fn splice(rule: &'static str, subgraph: Subgraph) -> Option<Rewrite> {
        Rewrite::new(rule, Change::Splice(subgraph))
    }

    pub fn matching(self, matched: &[Value]) -> Rewrite {
        Rewrite { matched: matched.into(), ..self }
    }
}

/// What is known along one edge into a block that has not been visited.
#[derive(Clone)]
struct Arrival {
    from: Block,
    args: Vec<(Value, Facts)>,
    memory: Memory,
}

pub(super) struct Walk<'a> {
    pub graph: &'a mut Graph,
    pub context: &'a mut Context,
    pub known: Knowledge,
    pub memory: Memory,
    /// The pure nodes seen so far.
    pub numbers: Scoped<(Op, Type, Args), Value>,
    folds: &'a [(PassId, Fold)],
    /// The blocks yet to visit, last first.
    blocks: Vec<Block>,
    /// The current block's nodes yet to visit, last first.
    nodes: Vec<Value>,
    arrivals: SecondaryMap<Block, Vec<Arrival>>,
    /// What each loop may write, by header.
    loops: SecondaryMap<Block, Option<Writes>>,
    visited: SecondaryMap<Block, bool>,
    pos: Pos,
    /// Whether a fold is emitting the current node.
    emitting: bool,
}

pub(super) fn run(graph: &mut Graph, context: &mut Context, folds: &[(PassId, Fold)]) {
    let flow = graph.flow();
    let mut walk = Walk {
        loops: memory::loop_writes(graph, &flow),
        known: Knowledge::new(graph),
        memory: Memory::default(),
        numbers: Scoped::new(graph),
        arrivals: SecondaryMap::with_capacity(graph.blocks.len()),
        visited: SecondaryMap::with_capacity(graph.blocks.len()),
        graph,
        context,
        folds,
        blocks: flow.order.into_iter().rev().collect(),
        nodes: Vec::new(),
        pos: Pos::default(),
        emitting: false,
    };
    while let Some(block) = walk.blocks.pop() {
        if block == Graph::ENTRY || !walk.arrivals[block].is_empty() {
            walk.visit_block(block);
        }
    }
    walk.known.finish(walk.graph);
    walk.graph.apply_replacements();
}

impl Walk<'_> {
    pub fn view(&self) -> &dyn View {
        self.graph.view()
    }

    pub fn block(&self) -> Block {
        self.known.dominators.current()
    }

    pub fn frequency(&self) -> f32 {
        self.graph.blocks[self.block()].frequency
    }

    /// The nodes of the current block that come after the one being folded.
    pub fn upcoming(&self) -> impl Iterator<Item = Value> {
        self.nodes.iter().rev().copied()
    }

    pub fn in_loop_header(&self) -> bool {
        self.loops[self.block()].is_some()
    }

    /// If a `Catch` watches over the node that is about to be spliced out, makes its landing block one that can be
    /// jumped to, with the exception. The `Catch` then finds nothing before it, and goes.
    pub fn open_handler(&mut self) -> Option<Block> {
        let is_caught = matches!(self.nodes[..], [last] if self.graph[last].op == Op::Catch);
        let handler = is_caught.then(|| self.graph.blocks[self.block()].successors[1])?;
        let exception = self.graph.blocks[handler].nodes.remove(0);
        self.graph.nodes[exception].op = Op::Param;
        self.graph.blocks[handler].params.push(exception);
        Some(handler)
    }

    /// Adds a node before the one being folded, and gives what it folds to.
    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.emit_with_state(op, ty, args, None)
    }

    pub fn emit_guard(&mut self, cond: Cond, args: &[Value], trap: Trap, state: StateId) {
        self.emit_with_state(Op::Guard(cond, trap), Type::Void, args, Some(state));
    }

    pub fn emit_with_state(&mut self, op: Op, ty: Type, args: &[Value], state: Option<StateId>) -> Value {
        let node = self.graph.new_node(op, ty, args, self.pos);
        self.graph.nodes[node].state = state;
        let outer = std::mem::replace(&mut self.emitting, true);
        self.visit(node);
        self.emitting = outer;
        self.graph.resolve(node)
    }

    /// The rewrite for a test, guard or branch whose condition is known to hold, or not to.
    pub fn settle(&mut self, rule: &'static str, node: Value, holds: bool) -> Option<Rewrite> {
        match self.graph[node].op {
            Op::Guard(..) if holds => Rewrite::remove(rule),
            Op::Guard(..) if self.emitting => None,
            Op::Guard(_, trap) => Rewrite::turn_into(rule, Op::Deopt(trap), &[]),
            Op::Branch(_) => Rewrite::take(rule, usize::from(!holds)),
            _ => Rewrite::use_value(rule, self.graph.constant(Type::Int, holds.into())),
        }
    }

    fn visit_block(&mut self, block: Block) {
        let arrivals = std::mem::take(&mut self.arrivals[block]);
        self.visited[block] = true;
        self.known.dominators.enter(block, arrivals.iter().map(|arrival| arrival.from));
        if let [only] = &arrivals[..] {
            self.known.follow_edge(self.graph, only.from);
        }
        for (index, param) in self.graph.blocks[block].params.clone().into_iter().enumerate() {
            let args = || arrivals.iter().map(|arrival| arrival.args[index]);
            let Some((first, first_facts)) = args().next() else { continue };
            let same = args().all(|(arg, _)| arg == first);
            let facts = args().skip(1).fold(first_facts, |all, (_, facts)| all.join(facts, self.view()));
            if self.in_loop_header() {
                self.known.enter_loop(param, facts);
            } else if same {
                // The parameter stays, unused, until dead code is removed.
                self.graph.replace(param, first);
                self.known.refine(self.graph, first, facts.meet(self.graph.declared[param], self.graph.view()));
            } else {
                self.known.define(param, facts);
                // The passes that remove objects have no walk's knowledge.
                if matches!(facts, Facts::Ref(facts) if facts.exact && facts.non_null) {
                    self.graph.declare(param, facts);
                }
            }
        }
        self.memory = arrivals.into_iter().map(|arrival| arrival.memory).reduce(Memory::join).unwrap_or_default();
        if let Some(writes) = &self.loops[block] {
            self.memory.forget(writes);
        }
        self.nodes = std::mem::take(&mut self.graph.blocks[block].nodes);
        self.nodes.reverse();
        while let Some(node) = self.nodes.pop() {
            self.pos = self.graph[node].pos;
            self.visit(node);
        }
        self.leave_block(block);
    }

    fn leave_block(&mut self, block: Block) {
        let last = &self.graph[self.graph.terminator(block)];
        let args = if last.op == Op::Jump { &last.args[..] } else { &[] };
        for &successor in &self.graph.blocks[block].successors {
            if self.visited[successor] {
                self.known.repeat_loop(self.graph, &self.graph.blocks[successor].params, args);
            } else {
                let args = args.iter().map(|&arg| (arg, self.known.facts(self.graph, arg))).collect();
                self.arrivals[successor].push(Arrival { from: block, args, memory: self.memory.clone() });
            }
        }
    }

    fn visit(&mut self, node: Value) {
        for index in 0..self.graph[node].args.len() {
            self.graph.nodes[node].args[index] = self.graph.resolve(self.graph[node].args[index]);
        }
        let block = self.block();
        if self.graph[node].op == Op::Catch {
            let thrower = self.graph.blocks[block].nodes.last().map(|&before| &self.graph[before]);
            if !thrower.is_some_and(|thrower| thrower.op.can_throw() && thrower.pos == self.pos) {
                self.apply(node, Change::Take(0));
            }
        }
        while self.fold_once(node) {}
    }

    /// The first fold that has a rewrite for the node.
    fn offer(&mut self, node: Value) -> Option<(PassId, Rewrite)> {
        for &(pass, fold) in self.folds {
            let outer = self.context.count_time_for(Some(pass));
            let rewrite = fold(self, node);
            self.context.count_time_for(outer);
            if let Some(rewrite) = rewrite
                && self.context.allows(pass, rewrite.rule)
            {
                return Some((pass, rewrite));
            }
        }
        None
    }

    /// Applies one rewrite, and says whether the node is to be offered again. With none, the node takes its place in
    /// the block.
    fn fold_once(&mut self, node: Value) -> bool {
        let first_new = self.graph.nodes.next_key();
        let Some((pass, rewrite)) = self.offer(node) else {
            let block = self.block();
            self.graph.blocks[block].nodes.push(node);
            self.known.learn(self.graph, node);
            return false;
        };
        self.context.note_fired(pass);
        if self.emitting || !self.context.wants_remarks() {
            return self.apply(node, rewrite.change);
        }
        let before = self.graph.expression(node, &|operand| rewrite.matched.contains(&operand));
        let is_new = |value| value >= first_new;
        let mut emitted = self.describe_effects(first_new);
        let after = match &rewrite.change {
            Change::Use(value) => Some(self.graph.operand(*value, &is_new)),
            Change::Remove => Some(emitted.pop().unwrap_or_else(|| "nothing".to_owned())),
            Change::Take(index) => Some(format!("jump {}", self.graph.blocks[self.block()].successors[*index])),
            Change::Splice(subgraph) => Some(subgraph.summary.clone()),
            Change::Become(..) => None,
        };
        let stays = self.apply(node, rewrite.change);
        emitted.push(after.unwrap_or_else(|| self.graph.expression(node, &is_new)));
        let subject = Subject::Node(node, self.pos);
        self.context
            .note(RemarkKind::Done, pass, rewrite.rule, subject, || format!("{before} → {}", emitted.join("; ")));
        stays
    }

    /// The guards, stores and the like that a fold has emitted.
    fn describe_effects(&self, first_new: Value) -> Vec<String> {
        let nodes = self.graph.blocks[self.block()].nodes.iter();
        let effects = nodes.filter(|&&node| node >= first_new && self.graph[node].ty == Type::Void);
        effects.map(|&node| self.graph.expression(node, &|operand| operand >= first_new)).collect()
    }

    fn apply(&mut self, node: Value, change: Change) -> bool {
        let block = self.block();
        match change {
            Change::Use(value) => self.graph.replace(node, value),
            Change::Remove => {}
            Change::Become(op, args) => {
                let data = &mut self.graph.nodes[node];
                if op.is_terminator() && !data.op.is_terminator() {
                    self.nodes.clear();
                    self.graph.blocks[block].successors.clear();
                }
                data.op = op;
                data.args = args;
                data.state = op.resume().and(data.state);
                return true;
            }
            Change::Take(index) => {
                let successors = &mut self.graph.blocks[block].successors;
                *successors = [successors[index]][..].into();
                return self.apply(node, Change::Become(Op::Jump, Args::new()));
            }
            Change::Splice(subgraph) => self.splice(node, subgraph.blocks),
        }
        false
    }

    fn splice(&mut self, node: Value, blocks: Range<usize>) {
        let block = self.block();
        let rest = Block::new(blocks.end - 1);
        if let Some(&result) = self.graph.blocks[rest].params.first() {
            self.graph.declared[result] = self.graph.declared[node];
            self.graph.replace(node, result);
        }
        self.graph.blocks[rest].nodes = self.nodes.drain(..).rev().collect();
        self.graph.blocks[rest].successors = self.graph.blocks[block].successors.clone();
        self.graph.terminate(block, Op::Jump, &[], &[Block::new(blocks.start)], self.pos);
        for from in (blocks.start..blocks.end - 1).map(Block::new) {
            // The blocks are in order, so an edge that goes back leads to a loop's header.
            let goes_back = |to: &&Block| (blocks.start..=from.index()).contains(&to.index());
            for &to in self.graph.blocks[from].successors.iter().filter(goes_back) {
                self.loops[to] = Some(Writes::Anything);
            }
        }
        self.blocks.extend(blocks.rev().map(Block::new));
    }
}
