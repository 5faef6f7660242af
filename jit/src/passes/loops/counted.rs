//! Recognises a loop's counter, the values that are linear in it, and the tests that only bound it.
//!
//! A loop's exit test and its range checks are the same kind of thing here: each holds for one stretch of the
//! counter's values.

use crease_classfile::ops::Kind;
use crease_classfile::ops::{BinaryOp, UnaryOp};
use rustc_hash::FxHashSet;

use super::Loop;
use crate::ir::{Cond, Facts, Graph, IntFacts, Op, Property, Test, Type, Value};

/// The largest step and scale. They keep the arithmetic on bounds far from overflowing a long.
pub(super) const MAX_FACTOR: i64 = 1 << 15;
const MAX_DEPTH: u32 = 8;

/// `scale * counter + constant + the sum of terms`, where each term is a multiple of a value that the loop does not
/// change. It is equal to the int that it stands for in the low 32 bits, and so in all if it is in an int's range.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Linear {
    pub scale: i64,
    pub constant: i64,
    pub terms: Vec<(Value, i64)>,
}

impl Linear {
    fn plus(mut self, other: &Linear, factor: i64) -> Option<Linear> {
        self.scale = self.scale.checked_add(other.scale.checked_mul(factor)?)?;
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        self.terms.extend(other.terms.iter().map(|&(value, times)| (value, times.wrapping_mul(factor))));
        self.terms.sort_unstable();
        (self.scale.abs() <= MAX_FACTOR).then_some(self)
    }
}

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
}

pub(super) struct Counted {
    pub counter: Value,
    /// Its position among the header's parameters.
    pub position: usize,
    /// Unless it is a constant, only a positive one will do.
    pub step: Value,
    pub is_rising: bool,
    pub bounds: Vec<Bound>,
    pub variant: FxHashSet<Value>,
    /// The other parameters that step with the counter.
    followers: Vec<(Value, Linear)>,
}

impl Counted {
    /// Takes the parameter that settles most tests for the counter.
    pub fn of(graph: &Graph, found: &Loop) -> Option<Counted> {
        let (variant, firsts, nexts) = (found.values(graph), found.firsts(graph), found.nexts(graph));
        let params = &graph.blocks[found.header].params;
        let steps: Vec<_> =
            params.iter().zip(&nexts).map(|(&param, &next)| step_of(graph, param, next, &variant)).collect();
        let candidate = |position: usize| {
            let (step, constant) = steps[position].map(|step| (step, graph.as_constant(step)))?;
            let follows = |other: usize| {
                let (own, step) = (graph.as_constant(steps[other]?)?, constant?);
                let are_ints = [other, position].iter().all(|&index| graph[params[index]].ty == Type::Int);
                let terms = vec![(firsts[other], 1), (firsts[position], -own / step)];
                (other != position && are_ints && own % step == 0)
                    .then_some((params[other], Linear { scale: own / step, constant: 0, terms }))
            };
            let (is_rising, followers) =
                (constant.is_none_or(|step| step > 0), (0..params.len()).filter_map(follows).collect());
            let mut counted = Counted {
                counter: params[position],
                position,
                step,
                is_rising,
                bounds: Vec::new(),
                variant: variant.clone(),
                followers,
            };
            counted.bounds = counted.find_bounds(graph, found);
            counted.bounds.iter().any(|bound| counted.ends_loop(bound)).then_some(counted)
        };
        (0..params.len()).rev().filter_map(candidate).max_by_key(|counted| counted.bounds.len())
    }

    fn ends_loop(&self, bound: &Bound) -> bool {
        let Bounded::Linear(linear) = &bound.value else { return false };
        if (linear.scale > 0) == self.is_rising { bound.high.is_some() } else { bound.low.is_some() }
    }

    pub fn outcome(&self, node: Value) -> Option<bool> {
        self.bounds.iter().find(|bound| bound.node == node).map(|bound| bound.holds)
    }

    pub fn is_follower(&self, param: Value) -> bool {
        self.followers.iter().any(|follower| follower.0 == param)
    }

    fn find_bounds(&self, graph: &Graph, found: &Loop) -> Vec<Bound> {
        let nodes =
            found.spine.iter().flat_map(|&block| graph.blocks[block].nodes.iter().map(move |&node| (block, node)));
        let bound = |(block, node): (_, Value)| match graph[node].op {
            Op::Guard(cond, _) => self.bound(graph, node, cond, true),
            Op::Branch(cond) => self.bound(graph, node, cond, found.staying_side(graph, block)? == 0),
            _ => None,
        };
        nodes.filter_map(bound).collect()
    }

    fn bound(&self, graph: &Graph, node: Value, cond: Cond, holds: bool) -> Option<Bound> {
        let (a, b) = (graph[node].args[0], graph[node].args[1]);
        let is_left = self.variant.contains(&a);
        let (moving, fixed) = if is_left { (a, b) } else { (b, a) };
        if !graph[a].ty.is_integer() || self.variant.contains(&fixed) {
            return None;
        }
        let linear = self.linear(graph, moving).filter(|linear| linear.scale != 0);
        let rises = linear.as_ref().is_some_and(|linear| (linear.scale > 0) == self.is_rising);
        let (low, high) = match (cond.test, holds != cond.negated, is_left) {
            (Test::Below, true, true) if graph[a].ty == Type::Int => (Some(Limit::Zero), Some(Limit::At(fixed))),
            (Test::Less, true, true) => (None, Some(Limit::At(fixed))),
            (Test::Less, true, false) => (Some(Limit::Past(fixed)), None),
            (Test::Less, false, true) => (Some(Limit::At(fixed)), None),
            (Test::Less, false, false) => (None, Some(Limit::Past(fixed))),
            // Short of a value is unequal to it. A guard, though, may be there for a value that is already behind.
            (Test::Equal, false, _) if graph[node].op.is_terminator() => {
                if rises {
                    (None, Some(Limit::At(fixed)))
                } else {
                    (Some(Limit::Past(fixed)), None)
                }
            }
            _ => return None,
        };
        let value = match linear {
            Some(linear) => Bounded::Linear(linear),
            None => {
                let is_small =
                    |range: &IntFacts| cond.test == Test::Below && range.low >= 0 && range.high < MAX_FACTOR * 2;
                // A narrow type alone says little of the values that really come.
                let is_masked =
                    graph[moving].op != Op::Unary(UnaryOp::ToChar) && !matches!(graph[moving].op, Op::Load(_));
                Bounded::AtMost(Some(range_of(graph, moving)).filter(|range| is_small(range) && is_masked)?.high)
            }
        };
        Some(Bound { node, holds, value, low, high })
    }

    /// Of a long, only the counter itself.
    pub fn linear(&self, graph: &Graph, value: Value) -> Option<Linear> {
        if graph[value].ty == Type::Int || value == self.counter {
            self.linear_within(graph, value, MAX_DEPTH)
        } else {
            None
        }
    }

    fn linear_within(&self, graph: &Graph, value: Value, depth: u32) -> Option<Linear> {
        let node = &graph[value];
        let operand = |index: usize| self.linear_within(graph, node.args[index], depth.checked_sub(1)?);
        let right = node.args.get(1).and_then(|&right| graph.as_constant(right));
        match node.op {
            _ if value == self.counter => Some(Linear { scale: 1, ..Linear::default() }),
            Op::Const(constant) => Some(Linear { constant, ..Linear::default() }),
            _ if !self.variant.contains(&value) => Some(Linear { terms: vec![(value, 1)], ..Linear::default() }),
            Op::Param => self.followers.iter().find(|follower| follower.0 == value).map(|follower| follower.1.clone()),
            Op::Binary(BinaryOp::Add) => operand(0)?.plus(&operand(1)?, 1),
            Op::Binary(BinaryOp::Sub) => operand(0)?.plus(&operand(1)?, -1),
            Op::Binary(BinaryOp::Mul) => Linear::default().plus(&operand(0)?, right?),
            Op::Binary(BinaryOp::Shl) => Linear::default().plus(&operand(0)?, 1 << (right? & 31)),
            Op::Unary(UnaryOp::Convert(Kind::Int)) if node.args[0] == self.counter => operand(0),
            _ => None,
        }
    }
}

fn step_of(graph: &Graph, param: Value, next: Value, variant: &FxHashSet<Value>) -> Option<Value> {
    let node = Some(&graph[next]).filter(|node| node.op == Op::Binary(BinaryOp::Add) && node.ty.is_integer())?;
    let step = node.args[1 - node.args.iter().position(|&arg| arg == param)?];
    let is_usable = graph.as_constant(step).is_none_or(|step| step != 0 && (-MAX_FACTOR..=MAX_FACTOR).contains(&step));
    (is_usable && !variant.contains(&step)).then_some(step)
}

/// What an integer's own definition says of it.
pub(super) fn range_of(graph: &Graph, value: Value) -> IntFacts {
    fn within(graph: &Graph, value: Value, depth: u32) -> IntFacts {
        let node = &graph[value];
        let operand = |index: usize| within(graph, node.args[index], depth - 1);
        let own = match node.op {
            Op::Const(bits) => IntFacts::exactly(bits),
            Op::Binary(op) if depth > 0 && graph[node.args[0]].ty == node.ty => {
                IntFacts::binary(op, node.ty, operand(0), operand(1))
            }
            Op::Unary(UnaryOp::ToByte) => IntFacts::range(i8::MIN.into(), i8::MAX.into()),
            Op::Unary(UnaryOp::ToChar) => IntFacts::range(0, u16::MAX.into()),
            Op::Unary(UnaryOp::ToShort) => IntFacts::range(i16::MIN.into(), i16::MAX.into()),
            Op::Load(place) => IntFacts::stored(place.basic_type()),
            Op::Property(Property::Length) => IntFacts::range(0, i32::MAX.into()),
            _ => IntFacts::any(node.ty),
        };
        if let Facts::Int(declared) = graph.declared[value] { own.meet(declared) } else { own }
    }
    within(graph, value, MAX_DEPTH / 2)
}
