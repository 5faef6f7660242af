//! What constants and identities make of an operation on lanes. It is part of `simplify`.

use crease_classfile::BasicType;

use super::arithmetic::identity_bits;
use crate::ir::LaneOp::{self, *};
use crate::ir::{Args, Graph, Op, Shape, Test, Type, Value};
use crate::passes::walk::{Rewrite, Walk};
use crate::target::Vectors;

pub(super) enum Folded {
    Value(Value),
    Number(i64),
    Lanes(Vec<i64>),
}

pub(in crate::passes) fn fold(walk: &mut Walk, value: Value, op: LaneOp) -> Option<Rewrite> {
    let ty = walk.graph[value].ty;
    let args = walk.graph[value].args.clone();
    let Some((rule, folded)) = of(walk.graph, op, ty, &args) else {
        let is_narrow = op == Mul && args.iter().all(|&factor| has_low_halves_only(walk.graph, factor));
        let is_legal = |vectors: Vectors| vectors.instructions.has(MulLowHalves, ty, &[ty, ty]);
        let is_narrow = is_narrow && walk.context.target.vectors.is_some_and(is_legal);
        return is_narrow.then(|| Rewrite::turn_into("narrow-product", Op::Lanes(MulLowHalves), &args))?;
    };
    match folded {
        Folded::Value(simpler) => Rewrite::use_value(rule, simpler),
        Folded::Number(bits) => Rewrite::use_value(rule, walk.graph.constant(ty, bits)),
        Folded::Lanes(lanes) => {
            let scalar = ty.shape()?.scalar();
            let lanes: Args = lanes.into_iter().map(|bits| walk.graph.constant(scalar, bits)).collect();
            if lanes.iter().all(|&lane| lane == lanes[0]) {
                return Rewrite::turn_into(rule, Op::Lanes(Splat), &lanes[..1]);
            }
            Rewrite::turn_into(rule, Op::Lanes(Pack), &lanes)
        }
    }
}

/// Whether its lanes are longs below 2^32, whose product takes a quicker instruction.
fn has_low_halves_only(graph: &Graph, vector: Value) -> bool {
    let all = |value: Value, holds: fn(i64) -> bool| match graph.as_constant_lanes(value) {
        Some(lanes) => lanes.into_iter().all(holds),
        None => graph.as_constant(value).is_some_and(holds),
    };
    let is_low = |lane: i64| lane >> 32 == 0;
    let node = &graph[vector];
    let is_narrow = match node.op {
        Op::Lanes(And) => node.args.iter().any(|&mask| all(mask, is_low)),
        Op::Lanes(Ushr) => all(node.args[1], |count| count >= 32),
        Op::Lanes(ZeroExtend) => true,
        _ => all(vector, is_low),
    };
    is_narrow && graph.shape(vector).lane == BasicType::Long
}

/// With the name of its rule.
pub(super) fn of(graph: &Graph, op: LaneOp, ty: Type, args: &[Value]) -> Option<(&'static str, Folded)> {
    let simpler = identity(graph, op, ty, args).map(|value| ("lane-identity", Folded::Value(value)));
    simpler.or_else(|| Some(("constant-lanes", compute(graph, op, ty, args)?)))
}

fn identity(graph: &Graph, op: LaneOp, ty: Type, args: &[Value]) -> Option<Value> {
    let is_all = |value: Value, bits: i64| match graph.as_constant_lanes(value) {
        Some(lanes) => lanes.iter().all(|&lane| lane == bits),
        None => graph.as_constant(value) == Some(bits),
    };
    let inner = &graph[*args.first()?];
    let is_integer = ty.shape().is_some_and(|shape| !shape.is_float());
    match (op, args) {
        (Reinterpret, &[only]) if inner.ty == ty => Some(only),
        (Reinterpret, _) if inner.op == Op::Lanes(Reinterpret) => {
            let is_whole = inner.ty.shape()?.bytes() >= ty.shape()?.bytes();
            Some(inner.args[0]).filter(|&original| graph[original].ty == ty && is_whole)
        }
        (MaskBits, _) if inner.op == Op::Lanes(MaskFromBits) => Some(inner.args[0]),
        (Extract(index), _) if inner.ty.shape()?.lane.size() >= 4 => match inner.op {
            Op::Lanes(Splat) => Some(inner.args[0]),
            Op::Lanes(Pack) => Some(inner.args[usize::from(index)]),
            _ => None,
        },
        (Blend, &[mask, set, clear]) if set == clear || is_all(mask, -1) => Some(set),
        (Blend, &[mask, _, clear]) if is_all(mask, 0) => Some(clear),
        (Permute, &[vector, _]) if inner.op == Op::Lanes(Splat) => Some(vector),
        (And | Or | Min | Max, &[left, right]) if left == right => Some(left),
        (Min | Max, &[identity, other]) if is_all(identity, identity_bits(op, ty.shape()?)) => Some(other),
        (Sub | Shl | Shr | Ushr | RotateLeft, &[left, right]) if is_integer && is_all(right, 0) => Some(left),
        (Add | Mul | And | Or | Xor, &[left, right]) if is_integer => {
            let with = |value: Value, constant: Value| match op {
                Add | Or | Xor if is_all(constant, 0) => Some(value),
                Mul if is_all(constant, 1) => Some(value),
                And if is_all(constant, -1) => Some(value),
                Mul | And if is_all(constant, 0) => Some(constant),
                Or if is_all(constant, -1) => Some(constant),
                _ => None,
            };
            with(left, right).or_else(|| with(right, left))
        }
        _ => None,
    }
}

fn compute(graph: &Graph, op: LaneOp, ty: Type, args: &[Value]) -> Option<Folded> {
    if let (MaskFromBits, Type::Vector(shape)) = (op, ty) {
        let bits = graph.as_constant(args[0])?;
        return Some(Folded::Lanes((0..shape.count()).map(|lane| -(bits >> lane & 1)).collect()));
    }
    let first = graph.as_constant_lanes(args[0])?;
    let from = graph.shape(args[0]);
    let second = || graph.as_constant_lanes(args[1]).or_else(|| Some(vec![graph.as_constant(args[1])?; first.len()]));
    let lanes = match (op, ty) {
        (Extract(index), _) => return Some(Folded::Number(first[usize::from(index)])),
        (MaskBits, _) => return Some(Folded::Number(first.iter().rev().fold(0, |bits, lane| bits << 1 | lane & 1))),
        (UpperHalf, _) => first[first.len() / 2..].to_vec(),
        (Concat, _) => [first.clone(), second()?].concat(),
        (Reinterpret, Type::Vector(to)) => reinterpret(&first, from, to),
        (Permute, _) => second()?.iter().map(|&index| first.get(index as usize).copied()).collect::<Option<_>>()?,
        (Blend, _) => {
            let (set, clear) = (second()?, graph.as_constant_lanes(args[2])?);
            (0..first.len()).map(|lane| if first[lane] == 0 { clear[lane] } else { set[lane] }).collect()
        }
        (_, Type::Vector(to)) if from.is_float() || to.is_float() => return None,
        (Convert, _) => first.clone(),
        (ZeroExtend, _) => first.iter().map(|&lane| unsigned(lane, from)).collect(),
        _ if args.len() == 2 => {
            first.iter().zip(second()?).map(|(&left, right)| binary(op, from, left, right)).collect::<Option<_>>()?
        }
        _ => return None,
    };
    let to = ty.shape()?;
    Some(Folded::Lanes(lanes.into_iter().map(|bits| to.wrap(bits)).collect()))
}

fn unsigned(lane: i64, shape: Shape) -> i64 {
    lane & (u64::MAX >> (64 - shape.lane_bits())) as i64
}

/// Where the result is larger, it repeats the bytes.
fn reinterpret(lanes: &[i64], from: Shape, to: Shape) -> Vec<i64> {
    let bytes = lanes.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(from.lane.size()));
    let bytes: Vec<u8> = bytes.cycle().take(to.bytes()).collect();
    let value = |lane: &[u8]| lane.iter().rev().fold(0, |bits, &byte| bits << 8 | i64::from(byte));
    bytes.chunks(to.lane.size()).map(value).collect()
}

fn binary(op: LaneOp, shape: Shape, left: i64, right: i64) -> Option<i64> {
    Some(match op {
        Add => left.wrapping_add(right),
        Sub => left.wrapping_sub(right),
        Mul => left.wrapping_mul(right),
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        Shl => left.wrapping_shl(right as u32),
        Shr => left.wrapping_shr(right as u32),
        Ushr => (unsigned(left, shape) as u64).wrapping_shr(right as u32) as i64,
        Compare(cond) => {
            let holds = match cond.test {
                Test::Equal => left == right,
                Test::Less => left < right,
                Test::LessOrEqual => left <= right,
                _ => (left as u64) < right as u64,
            };
            -i64::from(holds != cond.negated)
        }
        _ => return None,
    })
}
