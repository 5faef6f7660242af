//! Writes the blocks that replace a call. The walk folds them when it gets there.

use crease_classfile::ops::BinaryOp;

use super::{Rewrite, Subgraph, Walk};
use crate::ir::{Block, ClassId, Cond, Exit, Graph, Node, Op, Pos, Property, StateId, Test, Trap, Type, Value};

pub(crate) struct Expansion<'w, 'g> {
    walk: &'w mut Walk<'g>,
    call: Value,
    entry: Block,
    block: Block,
    results: Vec<Exit>,
    /// The unfinished blocks from which the call itself is made after all.
    declined: Vec<Block>,
    before: Option<StateId>,
    /// Known once a copy of the call has been made.
    handler: Option<Option<Block>>,
}

impl<'w, 'g> Expansion<'w, 'g> {
    /// A call in a cold block stays as it is, so the one that an expansion falls back on is not expanded again.
    pub fn of(walk: &'w mut Walk<'g>, call: Value) -> Option<Expansion<'w, 'g>> {
        let frequency = Some(walk.frequency()).filter(|&frequency| frequency > 0.0)?;
        let entry = walk.graph.new_block(frequency);
        Some(Expansion {
            walk,
            call,
            entry,
            block: entry,
            results: Vec::new(),
            declined: Vec::new(),
            before: None,
            handler: None,
        })
    }

    pub fn graph(&mut self) -> &mut Graph {
        self.walk.graph
    }

    fn pos(&self) -> Pos {
        self.walk.graph[self.call].pos
    }

    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.walk.graph.append(self.block, op, ty, args, self.pos())
    }

    pub fn int(&mut self, value: i32) -> Value {
        self.walk.graph.constant(Type::Int, value.into())
    }

    pub fn long(&mut self, value: i64) -> Value {
        self.walk.graph.constant(Type::Long, value)
    }

    pub fn null(&mut self) -> Value {
        self.walk.graph.constant(Type::Ref, 0)
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.emit(Op::Binary(op), self.walk.graph[a].ty, &[a, b])
    }

    pub fn length(&mut self, array: Value) -> Value {
        self.require_object(array);
        self.emit(Op::Property(Property::Length), Type::Int, &[array])
    }

    /// Goes on where `cond` holds, as it does in `share` of the cases. Gives the block for the others.
    fn fork(&mut self, cond: Cond, args: &[Value], share: f32) -> Block {
        let pos = self.pos();
        let graph = &mut *self.walk.graph;
        let frequency = graph.blocks[self.block].frequency;
        let arms = [share, 1.0 - share].map(|share| graph.new_block(frequency * share));
        graph.terminate(self.block, Op::Branch(cond), args, &arms, pos);
        self.block = arms[0];
        arms[1]
    }

    /// Where `cond` holds, the result is what `make` emits.
    pub fn result_if(&mut self, cond: Cond, args: &[Value], share: f32, make: impl FnOnce(&mut Self) -> Value) {
        let otherwise = self.fork(cond, args, share);
        let value = make(self);
        self.give(value);
        self.block = otherwise;
    }

    /// Unless `cond` holds, the call is made after all.
    pub fn call_unless(&mut self, cond: Cond, args: &[Value]) {
        let failed = self.fork(cond, args, 1.0);
        self.declined.push(failed);
    }

    /// The same where failing is an exception. Until that has happened, the interpreter makes the call.
    pub fn require(&mut self, cond: Cond, args: &[Value]) {
        if self.walk.graph.has_trapped(self.pos(), Trap::Exception) {
            return self.call_unless(cond, args);
        }
        self.emit_exit(Op::Guard(cond, Trap::Exception), args);
    }

    /// As [`Expansion::require`], where the call would throw an exception of this class and do nothing else.
    pub fn throw_unless(&mut self, cond: Cond, args: &[Value], exception: ClassId) {
        let Some(handler) = *self.handler.get_or_insert_with(|| self.walk.open_handler()) else {
            return self.require(cond, args);
        };
        let pos = self.pos();
        let share = (self.walk.graph.blocks[handler].frequency / self.walk.frequency()).min(0.5);
        let failed = self.fork(cond, args, 1.0 - share);
        let graph = &mut *self.walk.graph;
        let failure = graph.nodes.push(Node { op: Op::Failure(exception), ty: Type::Ref, ..graph[self.call].clone() });
        graph.blocks[failed].nodes.push(failure);
        graph.terminate(failed, Op::Jump, &[failure], &[handler], pos);
    }

    pub fn require_object(&mut self, object: Value) {
        let null = self.null();
        self.require(Test::Equal.fails(), &[object, null]);
    }

    /// As [`Expansion::require`], after an effect that happens only if `cond` holds. A guard would not do, since it may
    /// fail when it need not.
    pub fn confirm(&mut self, cond: Cond, args: &[Value]) {
        if self.walk.graph.has_trapped(self.pos(), Trap::Exception) {
            return self.call_unless(cond, args);
        }
        let failed = self.fork(cond, args, 1.0);
        let passed = std::mem::replace(&mut self.block, failed);
        self.emit_exit(Op::Deopt(Trap::Exception), &[]);
        self.block = passed;
    }

    fn emit_exit(&mut self, op: Op, args: &[Value]) {
        self.emit_before(op, Type::Void, args);
    }

    /// Starts a block with the state before the call, if a new object may be among the arguments.
    pub fn anchor(&mut self) {
        let graph = &*self.walk.graph;
        let may_be_new = |&arg: &Value| graph.is_allocation(arg);
        if graph.keeps_anchors && graph[self.call].args.iter().any(may_be_new) {
            self.emit_exit(Op::Anchor, &[]);
        }
    }

    /// If it fails, the interpreter makes the call. So nothing before it may have had an effect.
    pub fn allocate(&mut self, op: Op, args: &[Value]) -> Value {
        self.emit_before(op, Type::Ref, args)
    }

    fn emit_before(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let before = *self.before.get_or_insert_with(|| self.walk.graph.state_before(self.call));
        let node = self.emit(op, ty, args);
        self.walk.graph.nodes[node].state = Some(before);
        node
    }

    /// A copy of the call with another target.
    pub fn call(&mut self, op: Op) -> Value {
        let pos = self.pos();
        let handler = *self.handler.get_or_insert_with(|| self.walk.open_handler());
        let graph = &mut *self.walk.graph;
        let copy = graph.nodes.push(Node { op, ..graph[self.call].clone() });
        graph.declared[copy] = graph.declared[self.call];
        graph.blocks[self.block].nodes.push(copy);
        if let Some(handler) = handler {
            let frequency = graph.blocks[self.block].frequency;
            let frequencies = [frequency, graph.blocks[handler].frequency.min(frequency)];
            let [completed, threw] = frequencies.map(|frequency| graph.new_block(frequency));
            graph.terminate(self.block, Op::Catch, &[], &[completed, threw], pos);
            let exception = graph.append(threw, Op::TakeException, Type::Ref, &[], pos);
            graph.terminate(threw, Op::Jump, &[exception], &[handler], pos);
            self.block = completed;
        }
        copy
    }

    fn give(&mut self, value: Value) {
        let value = Some(value).filter(|_| self.walk.graph[self.call].ty != Type::Void);
        self.results.push(Exit { block: self.block, value, pos: self.pos() });
    }

    /// `result` is ignored if the call has none.
    pub fn finish(
        mut self,
        rule: &'static str,
        result: Value,
        summary: impl FnOnce(&Graph) -> String,
    ) -> Option<Rewrite> {
        self.give(result);
        if !self.declined.is_empty() {
            self.block = self.walk.graph.new_block(0.0);
            for from in std::mem::take(&mut self.declined) {
                self.walk.graph.terminate(from, Op::Jump, &[], &[self.block], self.pos());
            }
            let slow = self.call(self.walk.graph[self.call].op);
            self.give(slow);
        }
        let summary = if self.walk.context.wants_remarks() { summary(self.walk.graph) } else { String::new() };
        let frequency = self.walk.frequency();
        Rewrite::splice(rule, Subgraph::new(self.walk.graph, self.entry, self.call, frequency, self.results, summary))
    }

    /// As [`Expansion::finish`], described by the result.
    pub fn finish_with(self, rule: &'static str, result: Value) -> Option<Rewrite> {
        self.finish(rule, result, |graph| graph.describe(result))
    }
}
