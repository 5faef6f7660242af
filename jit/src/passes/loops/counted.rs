//! Recognises a loop's counter, the values that are linear in it, and the tests that only bound it.
//!
//! A loop's exit test and its range checks are the same kind of thing here: each holds for one stretch of the
//! counter's values. In `for (i = 0; i < n; i++) a[2 * i + k] = 0` there are two such bounds:
//!
//! ```text
//! i < n
//! 0 <= 2 * i + k < a.length
//! ```

use crease_classfile::ops::{BinaryOp, Kind, UnaryOp};
use rustc_hash::FxHashSet;

use super::Loop;
use crate::ir::{Cond, Graph, Op, Test, Type, Value};
use crate::passes::linear::{Linear, MAX_FACTOR, range_of};

/// How far back through its operands a value is followed.
const MAX_DEPTH: u32 = 10;

/// A guard or a branch that stays in the loop while `low <= value < high`.
pub(super) struct Bound {
    pub node: Value,
    /// The outcome of the node's condition that stays.
    pub holds: bool,
    pub value: Bounded,
    /// `None` is the end of the type's range.
    pub low: Option<Limit>,
    pub high: Option<Limit>,
}

#[derive(Clone, Copy)]
pub(super) enum Limit {
    Zero,
    At(Value),
    /// One more than the value.
    Past(Value),
}

pub(super) enum Bounded {
    Linear(Linear),
    /// Anything from 0 to this, such as `i & 1023`.
    AtMost(i64),
    /// The test is that it has none of these low bits, which no step changes.
    Aligned(Linear, i64),
}

pub(super) struct Counted {
    pub counter: Value,
    /// Its position among the header's parameters.
    pub position: usize,
    /// Unless it is a constant, only a positive one will do.
    pub step: Value,
    pub is_rising: bool,
    pub bounds: Vec<Bound>,
    /// The values that the loop defines.
    variant: FxHashSet<Value>,
    /// The other parameters that step with the counter.
    followers: Vec<Follower>,
}

struct Follower {
    param: Value,
    value: Linear,
}

/// A parameter to which each iteration adds the same step.
struct Induction {
    param: Value,
    /// Among the header's parameters.
    position: usize,
    first: Value,
    step: Value,
}

impl Induction {
    fn find_all(graph: &Graph, found: &Loop, variant: &FxHashSet<Value>) -> Vec<Induction> {
        let firsts = found.firsts(graph);
        let nexts = found.nexts(graph);
        let mut inductions = Vec::new();
        for (position, &param) in graph.blocks[found.header].params.iter().enumerate() {
            if let Some(step) = step_of(graph, param, nexts[position]).filter(|step| !variant.contains(step)) {
                inductions.push(Induction { param, position, first: firsts[position], step });
            }
        }
        inductions
    }

    /// It follows another whose step divides its own: `self = self.first + scale * (counter - counter.first)`.
    fn following(&self, graph: &Graph, counter: &Induction) -> Option<Follower> {
        let own_step = graph.as_constant(self.step)?;
        let counter_step = graph.as_constant(counter.step)?;
        if self.param == counter.param || own_step % counter_step != 0 {
            return None;
        }
        let scale = own_step / counter_step;
        let terms = vec![(self.first, 1), (counter.first, -scale)];
        Some(Follower { param: self.param, value: Linear { scale, terms, ..Linear::default() } })
    }
}

impl Counted {
    /// Takes for the counter the parameter that settles most tests, and the first of those that settle as many.
    pub fn of(graph: &Graph, found: &Loop) -> Option<Counted> {
        let variant = found.values(graph);
        let inductions = Induction::find_all(graph, found, &variant);
        let mut best: Option<Counted> = None;
        for counter in &inductions {
            let mut counted = Counted {
                counter: counter.param,
                position: counter.position,
                step: counter.step,
                is_rising: graph.as_constant(counter.step).is_none_or(|step| step > 0),
                bounds: Vec::new(),
                variant: variant.clone(),
                followers: inductions.iter().filter_map(|other| other.following(graph, counter)).collect(),
            };
            counted.bounds = counted.find_bounds(graph, found);
            let is_bounded = counted.bounds.iter().any(|bound| counted.ends_loop(bound));
            if is_bounded && best.as_ref().is_none_or(|best| counted.bounds.len() > best.bounds.len()) {
                best = Some(counted);
            }
        }
        best
    }

    /// The same, if that counter rises by 1.
    pub fn with_unit_step(graph: &Graph, found: &Loop) -> Option<Counted> {
        Counted::of(graph, found).filter(|counted| graph.as_constant(counted.step) == Some(1))
    }

    /// The `end` of a loop that starts with `counter < end`, where the counter is an int that rises by 1.
    pub fn exact_end(&self, graph: &Graph, found: &Loop) -> Option<Value> {
        let test = graph.terminator(found.header);
        let bound = self.bounds.iter().find(|bound| bound.node == test)?;
        let (Some(Limit::At(end)), Op::Branch(cond)) = (bound.high, graph[test].op) else { return None };
        let is_exact = cond.test == Test::Less
            && graph[test].args[0] == self.counter
            && graph[end].ty == Type::Int
            && graph.as_constant(self.step) == Some(1);
        is_exact.then_some(end)
    }

    /// Whether `value` is the same in every iteration.
    pub fn is_invariant(&self, value: Value) -> bool {
        !self.variant.contains(&value)
    }

    /// Whether `linear` grows from one iteration to the next.
    fn grows(&self, linear: &Linear) -> bool {
        (linear.scale > 0) == self.is_rising
    }

    fn ends_loop(&self, bound: &Bound) -> bool {
        let Bounded::Linear(linear) = &bound.value else { return false };
        if self.grows(linear) { bound.high.is_some() } else { bound.low.is_some() }
    }

    /// If `node` is a bound, the outcome of its condition in a fast copy.
    pub fn outcome(&self, node: Value) -> Option<bool> {
        self.bounds.iter().find(|bound| bound.node == node).map(|bound| bound.holds)
    }

    /// Whether a fast copy has to do `node` in each iteration. Bounds, polls and jumps fall away.
    pub fn is_work(&self, graph: &Graph, node: Value) -> bool {
        self.outcome(node).is_none() && !matches!(graph[node].op, Op::Poll | Op::Jump)
    }

    pub fn is_follower(&self, param: Value) -> bool {
        self.follower(param).is_some()
    }

    fn follower(&self, param: Value) -> Option<&Follower> {
        self.followers.iter().find(|follower| follower.param == param)
    }

    fn find_bounds(&self, graph: &Graph, found: &Loop) -> Vec<Bound> {
        let mut bounds = Vec::new();
        for &block in &found.spine {
            for &node in &graph.blocks[block].nodes {
                match graph[node].op {
                    Op::Guard(cond, _) => bounds.extend(self.bound(graph, node, cond, true)),
                    Op::Branch(cond) if let Some(side) = found.staying_side(graph, block) => {
                        bounds.extend(self.bound(graph, node, cond, side == 0));
                    }
                    _ => {}
                }
            }
        }
        bounds
    }

    /// `node` stays in the loop if the outcome of `cond` is `holds`.
    fn bound(&self, graph: &Graph, node: Value, cond: Cond, holds: bool) -> Option<Bound> {
        let [left, right, ..] = graph[node].args[..] else { return None };
        let left_moves = !self.is_invariant(left);
        let (moving, fixed) = if left_moves { (left, right) } else { (right, left) };
        if !graph[left].ty.is_integer() || !self.is_invariant(fixed) {
            return None;
        }
        let test_holds = holds != cond.negated;
        if cond.test == Test::Equal && test_holds && graph.as_constant(fixed) == Some(0) {
            return Some(Bound { node, holds, value: self.alignment(graph, moving)?, low: None, high: None });
        }
        let linear = self.linear(graph, moving).filter(|linear| linear.scale != 0);
        let grows = linear.as_ref().is_some_and(|linear| self.grows(linear));

        let below_fixed = (None, Some(Limit::At(fixed)));
        let at_most_fixed = (None, Some(Limit::Past(fixed)));
        let at_least_fixed = (Some(Limit::At(fixed)), None);
        let above_fixed = (Some(Limit::Past(fixed)), None);
        let (low, high) = match cond.test {
            Test::Below if test_holds && left_moves => (Some(Limit::Zero), Some(Limit::At(fixed))),
            Test::Less if test_holds && left_moves => below_fixed,
            Test::Less if test_holds => above_fixed,
            Test::Less if left_moves => at_least_fixed,
            Test::Less => at_most_fixed,
            // Short of a value is unequal to it. A guard, though, may be there for a value that is already behind.
            Test::Equal if test_holds || !graph[node].op.is_terminator() => return None,
            Test::Equal if grows => below_fixed,
            Test::Equal => above_fixed,
            _ => return None,
        };
        let value = match linear {
            Some(linear) => Bounded::Linear(linear),
            None if cond.test == Test::Below => Bounded::AtMost(largest_masked(graph, moving)?),
            None => return None,
        };
        Some(Bound { node, holds, value, low, high })
    }

    fn alignment(&self, graph: &Graph, low_bits: Value) -> Option<Bounded> {
        let (Op::Binary(BinaryOp::And), &[value, mask]) = (graph[low_bits].op, &graph[low_bits].args[..]) else {
            return None;
        };
        let mask = graph.as_constant(mask).filter(|&mask| (0..MAX_FACTOR).contains(&mask) && mask & (mask + 1) == 0)?;
        let linear = self.linear(graph, value)?;
        ((linear.scale * graph.as_constant(self.step)?) & mask == 0).then_some(Bounded::Aligned(linear, mask))
    }

    /// `value` in terms of the counter.
    pub fn linear(&self, graph: &Graph, value: Value) -> Option<Linear> {
        self.linear_within(graph, value, MAX_DEPTH)
    }

    fn linear_within(&self, graph: &Graph, value: Value, depth: u32) -> Option<Linear> {
        let node = &graph[value];
        let operand = |index: usize| self.linear_within(graph, node.args[index], depth.checked_sub(1)?);
        let left = || operand(0);
        let right = || operand(1);
        let constant_right = node.args.get(1).and_then(|&right| graph.as_constant(right));
        match node.op {
            _ if !node.ty.is_integer() => None,
            _ if value == self.counter => Some(Linear::COUNTER),
            Op::Const(constant) => Some(Linear { constant, ..Linear::default() }),
            _ if self.is_invariant(value) => Some(Linear::of_term(value)),
            Op::Param => self.follower(value).map(|follower| follower.value.clone()),
            Op::Binary(BinaryOp::Add) => left()?.plus(&right()?, 1),
            Op::Binary(BinaryOp::Sub) => left()?.plus(&right()?, -1),
            Op::Binary(BinaryOp::Mul) => Linear::default().plus(&left()?, constant_right?),
            Op::Binary(BinaryOp::Shl) => {
                Linear::default().plus(&left()?, 1 << (constant_right? & i64::from(node.ty.bits() - 1)))
            }
            Op::Unary(UnaryOp::Convert(Kind::Int)) => Some(Linear { widened: Vec::new(), ..left()? }),
            // The counter itself never wraps.
            Op::Unary(UnaryOp::Convert(Kind::Long)) if node.args[0] == self.counter => left(),
            Op::Unary(UnaryOp::Convert(Kind::Long)) => left().map(|int| Linear { widened: vec![int.clone()], ..int }),
            _ => None,
        }
    }
}

/// The `step` of `next = param + step`, unless it is a constant that is 0 or too large.
fn step_of(graph: &Graph, param: Value, next: Value) -> Option<Value> {
    if graph[next].op != Op::Binary(BinaryOp::Add) || !graph[next].ty.is_integer() {
        return None;
    }
    let step = match graph[next].args[..] {
        [left, step] if left == param => step,
        [step, right] if right == param => step,
        _ => return None,
    };
    let is_usable = |constant: i64| constant != 0 && (-MAX_FACTOR..=MAX_FACTOR).contains(&constant);
    graph.as_constant(step).is_none_or(is_usable).then_some(step)
}

/// The largest value of an index that arithmetic keeps small and not negative, such as `i & 1023`.
fn largest_masked(graph: &Graph, index: Value) -> Option<i64> {
    // A narrow type alone says little of the values that really come.
    if matches!(graph[index].op, Op::Unary(UnaryOp::ToChar) | Op::Load(..)) {
        return None;
    }
    let range = range_of(graph, index);
    (range.low >= 0 && range.high < MAX_FACTOR * 2).then_some(range.high)
}
