//! The tests before a fast copy of a loop. Whatever they turn away goes to the original loop, and so do the turns that
//! the copy leaves, so every exit and every exception still comes at its own turn.
//!
//! Bounds are worked out in longs, on the counter's *progress*: its value if it rises, and its negation if it falls.

use crease_classfile::ops::Kind;
use crease_classfile::ops::{BinaryOp, UnaryOp};

use super::counted::{Bounded, Counted, Limit, Linear, MAX_FACTOR};
use super::{Loop, closure, peel, relay};
use crate::ir::{Args, Block, Cond, Graph, Intrinsic, Op, Pos, Test, Type, Value};

/// A long counter beyond this stays in the original loop.
const MAX_LONG: i64 = 1 << 46;
/// The share of entries that a test is taken to turn away.
const REFUSED: f32 = 0.01;
/// How much less the original loop runs once it has a fast copy.
const LEFT_OVER: f32 = 0.2;

pub(super) struct Gate<'a> {
    pub graph: &'a mut Graph,
    /// It has no terminator yet.
    pub block: Block,
    pub firsts: Args,
    /// Leads to the original loop, with the header's parameters.
    pub original: Block,
    pub pos: Pos,
}

impl<'a> Gate<'a> {
    pub fn open(graph: &'a mut Graph, found: &Loop) -> Gate<'a> {
        closure::close(graph, found);
        let (firsts, pos) = (found.firsts(graph), found.pos(graph));
        let original = relay(graph, found.header, graph.blocks[found.preheader].frequency);
        peel::open_end(graph, found);
        Gate { graph, block: found.preheader, firsts, original, pos }
    }

    /// Ends the fast path with a jump to the original loop.
    pub fn finish(self, found: &Loop, args: &[Value]) {
        self.graph.terminate(self.block, Op::Jump, args, &[self.original], self.pos);
        found.blocks.iter().for_each(|&block| self.graph.blocks[block].frequency *= LEFT_OVER);
    }

    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.graph.append(self.block, op, ty, args, self.pos)
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.emit(Op::Binary(op), self.graph[a].ty, &[a, b])
    }

    pub fn with_constant(&mut self, op: BinaryOp, a: Value, constant: i64) -> Value {
        let constant = self.graph.constant(Op::Binary(op).second_operand_type(self.graph[a].ty), constant);
        self.binary(op, a, constant)
    }

    pub fn long(&mut self, constant: i64) -> Value {
        self.graph.constant(Type::Long, constant)
    }

    pub fn convert(&mut self, value: Value, to: Type) -> Value {
        if self.graph[value].ty == to { value } else { self.emit(Op::Unary(UnaryOp::Convert(to.kind())), to, &[value]) }
    }

    pub fn least(&mut self, a: Value, b: Value) -> Value {
        self.emit(Op::Intrinsic(Intrinsic::Min), self.graph[a].ty, &[a, b])
    }

    /// Goes on where `cond` holds. Where it does not, in this share of the runs, it jumps to `target`.
    pub fn leave_unless(&mut self, cond: Cond, operands: [Value; 2], share: f32, target: Block, args: &[Value]) {
        let frequency = self.graph.blocks[self.block].frequency;
        let [on, off] = [1.0 - share, share].map(|share| self.graph.new_block(frequency * share));
        self.graph.terminate(self.block, Op::Branch(cond), &operands, &[on, off], self.pos);
        self.graph.terminate(off, Op::Jump, args, &[target], self.pos);
        self.block = on;
    }

    pub fn require(&mut self, cond: Cond, a: Value, b: Value) {
        self.leave_unless(cond, [a, b], REFUSED, self.original, &self.firsts.clone());
    }

    /// Starts a block that takes `args` as parameters like `model`'s, and gives those.
    pub fn enter_like(&mut self, model: Block, args: &[Value], frequency: f32) -> Args {
        let block = super::block_like(self.graph, model, frequency);
        self.graph.terminate(self.block, Op::Jump, args, &[block], self.pos);
        self.block = block;
        self.graph.blocks[block].params[..].into()
    }

    /// Jumps back to `header` while the counter among `nexts` is short of `stop`.
    pub fn repeat_until(&mut self, counted: &Counted, stop: Value, share: f32, header: Block, nexts: &[Value]) {
        let counter = nexts[counted.position];
        self.leave_unless(
            Test::Less.fails(),
            if counted.is_rising { [counter, stop] } else { [stop, counter] },
            share,
            header,
            nexts,
        );
    }

    /// The part of a linear value that does not change, as an int.
    pub fn offset(&mut self, linear: &Linear) -> Value {
        let constant = self.graph.constant(Type::Int, linear.constant);
        linear.terms.iter().fold(constant, |sum, &(value, times)| {
            let term = self.with_constant(BinaryOp::Mul, value, times.wrapping_abs());
            self.binary(if times < 0 { BinaryOp::Sub } else { BinaryOp::Add }, sum, term)
        })
    }

    pub fn progress(&mut self, counted: &Counted, counter: Value) -> Value {
        let long = self.convert(counter, Type::Long);
        self.directed(counted, long)
    }

    pub fn counter(&mut self, counted: &Counted, progress: Value) -> Value {
        let long = self.directed(counted, progress);
        self.convert(long, self.graph[counted.counter].ty)
    }

    fn directed(&mut self, counted: &Counted, long: Value) -> Value {
        let zero = self.long(0);
        if counted.is_rising { long } else { self.binary(BinaryOp::Sub, zero, long) }
    }

    /// The progress before which `turns` more turns all pass the counter's bounds. It is beyond the first turn's,
    /// and the counter cannot wrap on the way there.
    pub fn limit(&mut self, counted: &Counted, turns: i64) -> Value {
        let (first, is_long) = (self.firsts[counted.position], self.graph[counted.counter].ty == Type::Long);
        let stride = self.progress(counted, counted.step);
        if self.graph.as_constant(counted.step).is_none() {
            self.require_within(stride, 1, MAX_FACTOR);
        }
        if is_long {
            self.require_within(first, -MAX_LONG, MAX_LONG);
        }
        let start = self.progress(counted, first);
        let most = self.long(if is_long { MAX_LONG } else { 1 << 31 });
        let mut end = self.binary(BinaryOp::Sub, most, stride);
        for bound in &counted.bounds {
            let [low, high] = [bound.low, bound.high].map(|limit| limit.map(|limit| self.value_of(limit)));
            match &bound.value {
                Bounded::AtMost(most) => {
                    let most = self.long(*most);
                    self.require(Test::Less.holds(), most, high.expect("it is a range check"));
                }
                Bounded::Linear(linear) => {
                    // Anything but the counter itself must also keep from wrapping.
                    let is_counter = self.graph[bound.node].args.contains(&counted.counter);
                    let ends = [i32::MIN.into(), 1 << 31].map(|end| (!is_counter).then(|| self.long(end)));
                    let own = self.end_of(counted, linear, start, low.or(ends[0]), high.or(ends[1]));
                    end = own.map_or(end, |own| self.least(own, end));
                }
            }
        }
        let spare = self.with_constant(BinaryOp::Mul, stride, turns - 1);
        let limit = self.binary(BinaryOp::Sub, end, spare);
        self.require(Test::Less.holds(), start, limit);
        limit
    }

    /// Tests the side of `low <= linear < high` that is hardest at the start, and gives where the other side fails.
    fn end_of(
        &mut self,
        counted: &Counted,
        linear: &Linear,
        start: Value,
        low: Option<Value>,
        high: Option<Value>,
    ) -> Option<Value> {
        let rate = if counted.is_rising { linear.scale } else { -linear.scale };
        let offset = self.offset(linear);
        let offset = self.emit(Op::Unary(UnaryOp::Convert(Kind::Long)), Type::Long, &[offset]);
        let scaled = self.with_constant(BinaryOp::Mul, start, rate);
        let first = self.binary(BinaryOp::Add, scaled, offset);
        let room = if rate > 0 {
            low.inspect(|&low| self.require(Test::Less.fails(), first, low));
            self.binary(BinaryOp::Sub, high?, offset)
        } else {
            high.inspect(|&high| self.require(Test::Less.holds(), first, high));
            let above = self.binary(BinaryOp::Sub, offset, low?);
            self.with_constant(BinaryOp::Add, above, 1)
        };
        // Rounding toward zero can only end the copy early.
        Some(self.with_constant(BinaryOp::Div, room, rate.abs()))
    }

    fn require_within(&mut self, long: Value, low: i64, high: i64) {
        let (above, span) = (self.with_constant(BinaryOp::Sub, long, low), self.long(high - low + 1));
        self.require(Test::Below.holds(), above, span);
    }

    fn value_of(&mut self, limit: Limit) -> Value {
        let (Limit::At(value) | Limit::Past(value)) = limit else { return self.long(0) };
        let long = if self.graph[value].ty == Type::Long {
            // Beyond any progress that the copy makes, and short of overflow.
            let [low, high] = [-2 * MAX_LONG, 2 * MAX_LONG].map(|end| self.long(end));
            let capped = self.least(value, high);
            self.emit(Op::Intrinsic(Intrinsic::Max), Type::Long, &[capped, low])
        } else {
            self.convert(value, Type::Long)
        };
        self.with_constant(BinaryOp::Add, long, matches!(limit, Limit::Past(_)).into())
    }
}
