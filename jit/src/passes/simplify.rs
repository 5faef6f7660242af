//! Folds what constants and facts decide: arithmetic, comparisons, checks and branches.
//!
//! ```text
//! v1 = v0 & 7            v1 = v0 & 7
//! guard v1 <u 8          return v1
//! return v1 + 0
//! ```

use crease_classfile::BasicType;
use crease_classfile::ops::{self, BinaryOp, Kind, UnaryOp};

use super::walk::{Rewrite, Walk};
use super::{bits, lanes, rules};
use crate::ir::{Args, Cond, Facts, IntFacts, Intrinsic, Node, Op, Order, Place, Property, Test, Type, Value};

pub(super) fn fold(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let node = &walk.graph[value];
    match node.op {
        Op::Unary(_) | Op::Binary(_) => known_result(walk, value).or_else(|| arithmetic(walk, value)),
        Op::Intrinsic(extreme @ (Intrinsic::Min | Intrinsic::Max)) if node.ty.is_integer() => {
            let [a, b] = [0, 1].map(|index| walk.known.int(walk.graph, node.args[index]));
            let is_in_order = node.args[0] == node.args[1] || a.high <= b.low;
            if !is_in_order && b.high > a.low {
                return None;
            }
            Rewrite::use_value("known-order", node.args[usize::from(is_in_order != (extreme == Intrinsic::Min))])
        }
        Op::Intrinsic(Intrinsic::Reinterpret) => match &walk.graph[node.args[0]] {
            &Node { op: Op::Const(bits), .. } => {
                let ty = node.ty;
                Rewrite::use_value("constant", walk.graph.constant(ty, bits))
            }
            inner if inner.op == node.op => Rewrite::use_value("round-trip", inner.args[0]),
            _ => None,
        },
        Op::Intrinsic(_) => known_result(walk, value),
        Op::Lanes(op) => lanes::fold::fold(walk, value, op),
        Op::Select(_) if node.args[2] == node.args[3] => Rewrite::use_value("same-choices", node.args[2]),
        Op::Select(cond) => {
            let holds = walk.known.decide(walk.graph, cond.test, node.args[0], node.args[1])? != cond.negated;
            Rewrite::use_value("known-outcome", node.args[if holds { 2 } else { 3 }])
        }
        Op::Test(cond) | Op::Guard(cond, _) | Op::Branch(cond) => comparison(walk, value, cond),
        Op::Switch(cases) => {
            let key = walk.known.int(walk.graph, node.args[0]).constant()?;
            let case = walk.graph.cases[cases].iter().find(|case| i64::from(case.0) == key);
            Rewrite::take("known-key", case.map_or(0, |case| case.1))
        }
        Op::Property(Property::Length) => match &walk.graph[node.args[0]] {
            array if matches!(array.op, Op::NewArray(_)) => Rewrite::use_value("new-length", array.args[0]),
            _ => None,
        },
        Op::Store(Place::Element(BasicType::Boolean), Order::Plain) => {
            let array = walk.known.reference(walk.graph, node.args[0]).class;
            let is_bytes = array.and_then(|array| walk.view().element_type(array)) == Some(BasicType::Byte);
            let is_one_bit = walk.known.int(walk.graph, node.args[2]).within(IntFacts::stored(BasicType::Boolean));
            Rewrite::turn_into("whole-byte", Op::Store(Place::Element(BasicType::Byte), Order::Plain), &node.args)
                .filter(|_| is_bytes || is_one_bit)
        }
        Op::Blackhole if node.args.iter().any(|&arg| walk.graph[arg].op.is_constant()) => {
            let computed: Args = node.args.iter().copied().filter(|&arg| !walk.graph[arg].op.is_constant()).collect();
            Rewrite::turn_into("nothing-to-compute", Op::Blackhole, &computed)
        }
        Op::Poll if !walk.in_loop_header() => Rewrite::remove("no-loop"),
        _ => None,
    }
}

fn known_result(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let node = &walk.graph[value];
    let kind = walk.graph[node.args[0]].ty.kind();
    let operand = |index: usize| walk.graph.as_constant(node.args[index]).map(|bits| bits as u64);
    let computed = match node.op {
        Op::Unary(op) => operand(0).map(|a| ops::unary(op, kind, a)),
        Op::Binary(op) => operand(0).zip(operand(1)).and_then(|(a, b)| ops::binary(op, kind, a, b)),
        Op::Intrinsic(intrinsic) => bits::compute(walk.graph, value, intrinsic),
        _ => None,
    };
    let (rule, bits) = match (computed, walk.known.infer(walk.graph, value)) {
        (Some(bits), _) => ("constant", bits as i64),
        (None, Facts::Int(facts)) => ("one-result", facts.constant()?),
        _ => return None,
    };
    Rewrite::use_value(rule, walk.graph.constant(node.ty, bits))
}

fn arithmetic(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let node = &walk.graph[value];
    let first = &walk.graph[node.args[0]];
    let fits = |ty| walk.known.int(walk.graph, node.args[0]).within(IntFacts::stored(ty));
    match node.op {
        Op::Unary(UnaryOp::ToByte) if fits(BasicType::Byte) => Rewrite::use_value("already-narrow", node.args[0]),
        Op::Unary(UnaryOp::ToChar) if fits(BasicType::Char) => Rewrite::use_value("already-narrow", node.args[0]),
        Op::Unary(UnaryOp::ToShort) if fits(BasicType::Short) => Rewrite::use_value("already-narrow", node.args[0]),
        Op::Unary(UnaryOp::Convert(Kind::Int)) if is_widened_int(walk, node.args[0]) => {
            Rewrite::use_value("round-trip", first.args[0]).map(|rewrite| rewrite.matching(&node.args))
        }
        op if op.is_commutative() && node.ty.is_integer() && first.op.is_constant() => {
            Rewrite::turn_into("constant-right", op, &[node.args[1], node.args[0]])
        }
        _ => bits::rotation(walk, value).or_else(|| rules::algebra(walk, value)),
    }
}

fn is_widened_int(walk: &Walk, value: Value) -> bool {
    let node = &walk.graph[value];
    node.op == Op::Unary(UnaryOp::Convert(Kind::Long)) && walk.graph[node.args[0]].ty == Type::Int
}

fn comparison(walk: &mut Walk, value: Value, cond: Cond) -> Option<Rewrite> {
    if matches!(cond.test, Test::Instance(..) | Test::Subtype) {
        return None;
    }
    let node = &walk.graph[value];
    let (a, b) = (node.args[0], node.args[1]);
    let known = float_constants(walk, cond.test, a, b).or_else(|| walk.known.decide(walk.graph, cond.test, a, b));
    if let Some(outcome) = known {
        return walk.settle("known-outcome", value, outcome != cond.negated);
    }
    if cond.test == Test::Equal
        && let Some(rewrite) = divisibility(walk, value)
    {
        return Some(rewrite);
    }
    if cond.test != Test::Below
        && let Some(rewrite) = unsigned(walk, value, cond)
    {
        return Some(rewrite);
    }
    let node = &walk.graph[value];
    let retest = |rule, cond, args: &[Value]| Rewrite::turn_into(rule, node.op.with_cond(cond), args);
    let is_zero = |value| walk.graph.as_constant(value) == Some(0);
    let inner = if is_zero(a) { b } else { a };
    let fused = match walk.graph[inner].op {
        _ if cond.test == Test::Equal && walk.graph[a].op.is_constant() && !walk.graph[b].op.is_constant() => {
            return retest("constant-right", cond, &[b, a]);
        }
        Op::Test(test) if cond.test == Test::Equal && walk.graph[b].op.is_constant() => {
            retest("test-of-test", test.negate_if(cond.negated != is_zero(b)), &walk.graph[inner].args)
                .filter(|_| matches!(walk.graph.as_constant(b), Some(0 | 1)))
        }
        Op::Binary(op @ (BinaryOp::Compare | BinaryOp::CompareNanGreater))
            if (is_zero(a) || is_zero(b)) && cond.test != Test::Below =>
        {
            let (mut x, mut y) = (walk.graph[inner].args[0], walk.graph[inner].args[1]);
            if is_zero(a) {
                (x, y) = (y, x);
            }
            // The test is now `x < y` or `x == y`, but for what the three-way comparison made of a NaN.
            let nan_passes =
                cond.test == Test::Less && walk.graph[x].ty.is_float() && (op == BinaryOp::Compare) != is_zero(a);
            if nan_passes {
                retest("three-way", Test::LessOrEqual.fails().negate_if(cond.negated), &[y, x])
            } else {
                retest("three-way", cond, &[x, y])
            }
        }
        _ => None,
    };
    fused.map(|rewrite| rewrite.matching(&[inner]))
}

/// Java spells `x <u y` as `x + MIN_VALUE < y + MIN_VALUE`.
fn unsigned(walk: &mut Walk, test: Value, cond: Cond) -> Option<Rewrite> {
    let graph = &mut *walk.graph;
    let operands = [graph[test].args[0], graph[test].args[1]];
    let ty = Some(graph[operands[0]].ty).filter(|ty| ty.is_integer())?;
    let sign_bit = IntFacts::any(ty).low;
    let is_flip = |value: Value| {
        let node = &graph[value];
        matches!(node.op, Op::Binary(BinaryOp::Add | BinaryOp::Xor))
            && graph.as_constant(node.args[1]) == Some(sign_bit)
    };
    if !operands.into_iter().any(is_flip) || !operands.into_iter().all(|it| is_flip(it) || graph[it].op.is_constant()) {
        return None;
    }
    let plain = operands.map(|operand| match graph.as_constant(operand) {
        Some(constant) => graph.constant(ty, constant ^ sign_bit),
        None => graph[operand].args[0],
    });
    let cond = if cond.test == Test::Less { Cond { test: Test::Below, ..cond } } else { cond };
    Rewrite::turn_into("unsigned", graph[test].op.with_cond(cond), &plain).map(|rewrite| rewrite.matching(&operands))
}

/// `x % 8 == 0` needs no sign, and so is `(x & 7) == 0`.
fn divisibility(walk: &mut Walk, test: Value) -> Option<Rewrite> {
    let op = walk.graph[test].op;
    let [remainder, zero] = [walk.graph[test].args[0], walk.graph[test].args[1]];
    let node = &walk.graph[remainder];
    if node.op != Op::Binary(BinaryOp::Rem) || !node.ty.is_integer() || walk.graph.as_constant(zero) != Some(0) {
        return None;
    }
    let divisor = walk.graph.as_constant(node.args[1]).filter(|divisor| divisor.count_ones() == 1)?;
    let ty = node.ty;
    let dividend = node.args[0];
    let mask = walk.graph.constant(ty, divisor.wrapping_sub(1));
    let low = walk.emit(Op::Binary(BinaryOp::And), ty, &[dividend, mask]);
    Rewrite::turn_into("divisible", op, &[low, zero]).map(|rewrite| rewrite.matching(&[remainder]))
}

fn float_constants(walk: &Walk, test: Test, a: Value, b: Value) -> Option<bool> {
    let ty = Some(walk.graph[a].ty).filter(|ty| ty.is_float())?;
    let (a, b) = (walk.graph.as_constant(a)? as u64, walk.graph.as_constant(b)? as u64);
    let order = ops::binary(BinaryOp::CompareNanGreater, ty.kind(), a, b)? as i32;
    Some(match test {
        Test::Equal => order == 0,
        Test::LessOrEqual => order <= 0,
        _ => order < 0,
    })
}
