//! The tests before a fast copy of a loop. Whatever they turn away goes to the original loop, and so do the iterations
//! that the copy leaves, so every exit and every exception still comes at its own iteration.
//!
//! Bounds are worked out in longs, on the counter's *progress*: its value if it rises, and its negation if it falls.

use crease_classfile::ops::{BinaryOp, UnaryOp};

use super::counted::{Bound, Bounded, Counted, Limit};
use super::{Loop, closure, peel, relay};
use crate::ir::{Args, Block, Cond, Graph, Intrinsic, Op, Pos, Test, Type, Value};
use crate::passes::linear::{Linear, MAX_FACTOR};

/// A long counter beyond this stays in the original loop.
const MAX_LONG: i64 = 1 << 46;
/// So does a long that is linear in the counter, if its offset is beyond this. Any address is within it.
const MAX_OFFSET: i64 = 1 << 57;
/// No such long comes near this.
const FAR: i64 = 1 << 62;
/// One more than the largest int.
const INT_END: i64 = 1 << 31;
/// The share of entries that a test is taken to turn away.
const REFUSED: f32 = 0.01;
/// How much less the original loop runs once it has a fast copy.
const LEFT_OVER: f32 = 0.2;

pub(super) struct Gate<'a> {
    pub graph: &'a mut Graph,
    /// Where new nodes go. It has no terminator yet.
    pub block: Block,
    /// The arguments with which a test that fails enters the original loop.
    pub firsts: Args,
    /// Leads to the original loop, with the header's parameters.
    pub original: Block,
    pub pos: Pos,
}

impl<'a> Gate<'a> {
    pub fn open(graph: &'a mut Graph, found: &Loop) -> Gate<'a> {
        closure::close(graph, found);
        let firsts = found.firsts(graph);
        let pos = found.pos(graph);
        let original = relay(graph, found.header, graph.blocks[found.preheader].frequency);
        peel::open_end(graph, found);
        Gate { graph, block: found.preheader, firsts, original, pos }
    }

    /// Ends the fast path with a jump to the original loop.
    pub fn finish(self, found: &Loop, args: &[Value]) {
        self.graph.terminate(self.block, Op::Jump, args, &[self.original], self.pos);
        for &block in &found.blocks {
            self.graph.blocks[block].frequency *= LEFT_OVER;
        }
    }

    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.graph.append(self.block, op, ty, args, self.pos)
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op), self.graph[left].ty, &[left, right])
    }

    pub fn with_constant(&mut self, op: BinaryOp, left: Value, constant: i64) -> Value {
        if constant == 0 && matches!(op, BinaryOp::Add | BinaryOp::Shr | BinaryOp::Ushr) {
            return left;
        }
        let ty = Op::Binary(op).second_operand_type(self.graph[left].ty);
        let right = self.graph.constant(ty, constant);
        self.binary(op, left, right)
    }

    pub fn long(&mut self, constant: i64) -> Value {
        self.graph.constant(Type::Long, constant)
    }

    pub fn convert(&mut self, value: Value, to: Type) -> Value {
        if self.graph[value].ty == to { value } else { self.emit(Op::Unary(UnaryOp::Convert(to.kind())), to, &[value]) }
    }

    pub fn least(&mut self, left: Value, right: Value) -> Value {
        self.emit(Op::Intrinsic(Intrinsic::Min), self.graph[left].ty, &[left, right])
    }

    /// Goes on where `cond` holds. Where it does not, in this share of the runs, it jumps to `target`.
    pub fn leave_unless(&mut self, cond: Cond, operands: [Value; 2], share: f32, target: Block, args: &[Value]) {
        let frequency = self.graph.blocks[self.block].frequency;
        let staying = self.graph.new_block(frequency * (1.0 - share));
        let leaving = self.graph.new_block(frequency * share);
        self.graph.terminate(self.block, Op::Branch(cond), &operands, &[staying, leaving], self.pos);
        self.graph.terminate(leaving, Op::Jump, args, &[target], self.pos);
        self.block = staying;
    }

    /// Goes on where `cond` holds, and else to the original loop.
    pub fn require(&mut self, cond: Cond, left: Value, right: Value) {
        self.leave_unless(cond, [left, right], REFUSED, self.original, &self.firsts.clone());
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
        let operands = if counted.is_rising { [counter, stop] } else { [stop, counter] };
        self.leave_unless(Test::Less.fails(), operands, share, header, nexts);
    }

    /// The part of an int's form that does not change.
    pub fn offset(&mut self, linear: &Linear) -> Value {
        linear.offset(self.graph, Type::Int, self.block, self.pos)
    }

    /// The value of a form at some value of the counter.
    pub fn evaluate(&mut self, linear: &Linear, ty: Type, counter: Value) -> Value {
        let counter = self.convert(counter, ty);
        let scaled = self.with_constant(BinaryOp::Mul, counter, linear.scale);
        let offset = linear.offset(self.graph, ty, self.block, self.pos);
        self.binary(BinaryOp::Add, scaled, offset)
    }

    /// The progress at a value of the counter.
    pub fn progress(&mut self, counted: &Counted, counter: Value) -> Value {
        let long = self.convert(counter, Type::Long);
        self.directed(counted, long)
    }

    /// The counter at some progress.
    pub fn counter(&mut self, counted: &Counted, progress: Value) -> Value {
        let long = self.directed(counted, progress);
        self.convert(long, self.graph[counted.counter].ty)
    }

    fn directed(&mut self, counted: &Counted, long: Value) -> Value {
        let zero = self.long(0);
        if counted.is_rising { long } else { self.binary(BinaryOp::Sub, zero, long) }
    }

    /// The progress before which so many more `iterations` all pass the counter's bounds. It is beyond the first
    /// iteration's, and the counter cannot wrap on the way there.
    pub fn limit(&mut self, counted: &Counted, iterations: i64) -> Value {
        self.limit_with(counted, iterations, &[])
    }

    /// The same, and these `longs` too are equal to their forms until then.
    pub fn limit_with(&mut self, counted: &Counted, iterations: i64, longs: &[&Linear]) -> Value {
        let first = self.firsts[counted.position];
        let is_long = self.graph[counted.counter].ty == Type::Long;
        let stride = self.progress(counted, counted.step);
        if self.graph.as_constant(counted.step).is_none() {
            self.require_within(stride, 1, MAX_FACTOR);
        }
        if is_long {
            self.require_within(first, -MAX_LONG, MAX_LONG);
        }
        let start = self.progress(counted, first);
        let type_end = self.long(if is_long { MAX_LONG } else { INT_END });
        let mut end = self.binary(BinaryOp::Sub, type_end, stride);
        for bound in &counted.bounds {
            if let Some(bound_end) = self.end_of_bound(counted, bound, start) {
                end = self.least(bound_end, end);
            }
        }
        let bounded = counted.bounds.iter().filter_map(|bound| match &bound.value {
            Bounded::Linear(linear) => Some(linear),
            _ => None,
        });
        for int in bounded.chain(longs.iter().copied()).flat_map(|long| &long.widened) {
            let [low, high] = [-INT_END, INT_END].map(|end| Some(self.long(end)));
            if let Some(wraps) = self.end_of_linear(counted, int, Type::Long, start, [low, high]) {
                end = self.least(wraps, end);
            }
        }
        let later_strides = self.with_constant(BinaryOp::Mul, stride, iterations - 1);
        let limit = self.binary(BinaryOp::Sub, end, later_strides);
        self.require(Test::Less.holds(), start, limit);
        limit
    }

    /// Tests that `bound` holds at the progress `start`, and gives the progress at which it stops holding, if any.
    fn end_of_bound(&mut self, counted: &Counted, bound: &Bound, start: Value) -> Option<Value> {
        let mut low = bound.low.map(|limit| self.value_of(limit));
        let mut high = bound.high.map(|limit| self.value_of(limit));
        match &bound.value {
            Bounded::AtMost(most) => {
                let most = self.long(*most);
                self.require(Test::Less.holds(), most, high.expect("it is a range check"));
                None
            }
            Bounded::Aligned(linear, mask) => {
                let first = self.evaluate(linear, Type::Int, self.firsts[counted.position]);
                let low_bits = self.with_constant(BinaryOp::And, first, *mask);
                let zero = self.graph.constant(Type::Int, 0);
                self.require(Test::Equal.holds(), low_bits, zero);
                None
            }
            Bounded::Linear(linear) => {
                // Any int but the counter itself must also keep from wrapping.
                let tested = &self.graph[bound.node].args;
                let ty = self.graph[tested[0]].ty;
                if ty == Type::Int && !tested.contains(&counted.counter) {
                    let int_start = self.long(i32::MIN.into());
                    let int_end = self.long(INT_END);
                    low = low.or(Some(int_start));
                    high = high.or(Some(int_end));
                }
                self.end_of_linear(counted, linear, ty, start, [low, high])
            }
        }
    }

    /// Tests the side of `low <= linear < high` that is hardest at the start, and gives where the other side fails.
    fn end_of_linear(
        &mut self,
        counted: &Counted,
        linear: &Linear,
        ty: Type,
        start: Value,
        [low, high]: [Option<Value>; 2],
    ) -> Option<Value> {
        let rate = if counted.is_rising { linear.scale } else { -linear.scale };
        let offset = linear.offset(self.graph, ty, self.block, self.pos);
        if ty == Type::Long {
            self.require_within(offset, -MAX_OFFSET, MAX_OFFSET);
        }
        let offset = self.convert(offset, Type::Long);
        let scaled = self.with_constant(BinaryOp::Mul, start, rate);
        let at_start = self.binary(BinaryOp::Add, scaled, offset);
        if rate == 0 {
            self.require_within(at_start, -INT_END, INT_END - 1);
            return None;
        }
        let room = if rate > 0 {
            if let Some(low) = low {
                self.require(Test::Less.fails(), at_start, low);
            }
            self.binary(BinaryOp::Sub, high?, offset)
        } else {
            if let Some(high) = high {
                self.require(Test::Less.holds(), at_start, high);
            }
            let above_low = self.binary(BinaryOp::Sub, offset, low?);
            self.with_constant(BinaryOp::Add, above_low, 1)
        };
        // Rounding up makes it exact.
        let rate = rate.abs();
        if rate.count_ones() == 1 {
            let rounded = self.with_constant(BinaryOp::Add, room, rate - 1);
            return Some(self.with_constant(BinaryOp::Shr, rounded, rate.trailing_zeros().into()));
        }
        // Rounding toward zero can only end the copy early.
        Some(self.with_constant(BinaryOp::Div, room, rate))
    }

    /// Tests that `low <= long <= high`.
    fn require_within(&mut self, long: Value, low: i64, high: i64) {
        let above_low = self.with_constant(BinaryOp::Sub, long, low);
        let span = self.long(high - low + 1);
        self.require(Test::Below.holds(), above_low, span);
    }

    /// As a long.
    fn value_of(&mut self, limit: Limit) -> Value {
        let (value, addend) = match limit {
            Limit::Zero => return self.long(0),
            Limit::At(value) => (value, 0),
            Limit::Past(value) => (value, 1),
        };
        let long = if self.graph[value].ty == Type::Long { self.clamp(value) } else { self.convert(value, Type::Long) };
        self.with_constant(BinaryOp::Add, long, addend)
    }

    /// Brings a long to where it cannot overflow, which is still beyond any value that a form takes in the copy.
    fn clamp(&mut self, long: Value) -> Value {
        let low = self.long(-FAR);
        let high = self.long(FAR);
        let capped = self.least(long, high);
        self.emit(Op::Intrinsic(Intrinsic::Max), Type::Long, &[capped, low])
    }
}
