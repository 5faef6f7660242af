//! What `simplify` knows of the operations on bits that Java spells with several operators, or as library methods.

use crease_classfile::ops::{BinaryOp, UnaryOp};

use super::walk::{Rewrite, Walk};
use crate::ir::{Graph, Intrinsic, Op, Type, Value};

/// `x << n | x >>> -n` is one instruction. This must see it before the rules for shifts do.
pub(super) fn rotation(walk: &Walk, value: Value) -> Option<Rewrite> {
    let graph = &*walk.graph;
    let node = Some(&graph[value]).filter(|node| node.op == Op::Binary(BinaryOp::Or))?;
    let operands_of = |op: BinaryOp| {
        let shift = node.args.iter().find(|&&arg| graph[arg].op == Op::Binary(op))?;
        Some((graph[*shift].args[0], graph[*shift].args[1]))
    };
    let (bits, left) = operands_of(BinaryOp::Shl)?;
    let (same_bits, right) = operands_of(BinaryOp::Ushr)?;
    let is_rotation =
        bits == same_bits && (cancels(graph, left, right, node.ty) || cancels(graph, right, left, node.ty));
    let rewrite = Rewrite::turn_into("rotation", Op::Intrinsic(Intrinsic::RotateLeft), &[bits, left]);
    rewrite.filter(|_| is_rotation).map(|rewrite| rewrite.matching(&node.args))
}

/// Whether the sum of two shift counts is a multiple of the type's width.
fn cancels(graph: &Graph, count: Value, other: Value, ty: Type) -> bool {
    let is_multiple = |sum: i64| sum % i64::from(ty.bits()) == 0;
    match (graph[other].op, &graph[other].args[..]) {
        (Op::Const(constant), _) => graph.as_constant(count).is_some_and(|count| is_multiple(count + constant)),
        (Op::Unary(UnaryOp::Neg), &[negated]) => negated == count,
        (Op::Binary(BinaryOp::Sub), &[width, taken]) => {
            taken == count && graph.as_constant(width).is_some_and(is_multiple)
        }
        _ => false,
    }
}

/// The result of an intrinsic on constant integers.
pub(super) fn compute(graph: &Graph, value: Value, intrinsic: Intrinsic) -> Option<u64> {
    let args = &graph[value].args;
    let ty = Some(graph[args[0]].ty).filter(|ty| ty.is_integer())?;
    let signed = graph.as_constant(args[0])?;
    let unused = 64 - ty.bits();
    let unsigned = signed as u64 & u64::MAX >> unused;
    Some(match intrinsic {
        Intrinsic::Abs => signed.unsigned_abs(),
        Intrinsic::Reinterpret => unsigned,
        Intrinsic::BitCount => unsigned.count_ones().into(),
        Intrinsic::LeadingZeros => (unsigned.leading_zeros() - unused).into(),
        Intrinsic::TrailingZeros => unsigned.trailing_zeros().min(ty.bits()).into(),
        Intrinsic::ReverseBytes => unsigned.swap_bytes() >> unused,
        Intrinsic::RotateLeft if ty == Type::Int => {
            (unsigned as u32).rotate_left(graph.as_constant(args[1])? as u32).into()
        }
        Intrinsic::RotateLeft => unsigned.rotate_left(graph.as_constant(args[1])? as u32),
        _ => return None,
    })
}
