//! Integers as linear functions of a loop's counter, and the ranges that their definitions give them.

use crease_classfile::ops::{BinaryOp, UnaryOp};

use crate::ir::{Block, Facts, Graph, IntFacts, Intrinsic, Op, Pos, Property, Type, Value};

/// The largest step and scale. They keep the arithmetic on bounds far from overflowing a long.
pub(super) const MAX_FACTOR: i64 = 1 << 15;
/// How far back through its operands a value's range is followed.
const MAX_DEPTH: u32 = 4;

/// `scale * counter + constant + the sum of terms`, where each term is a multiple of a value that the loop does not
/// change. The arithmetic is that of longs. An int is equal to its form in the low 32 bits, and so in all if the form
/// is in an int's range.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Linear {
    pub scale: i64,
    pub constant: i64,
    pub terms: Vec<(Value, i64)>,
    /// For a long, the ints that were widened on the way. It is equal to its form only while they all are.
    pub widened: Vec<Linear>,
}

impl Linear {
    pub const COUNTER: Linear = Linear { scale: 1, constant: 0, terms: Vec::new(), widened: Vec::new() };

    pub fn of_term(value: Value) -> Linear {
        Linear { terms: vec![(value, 1)], ..Linear::default() }
    }

    /// Computes the part that does not change, at the end of `block`.
    pub fn offset(&self, graph: &mut Graph, ty: Type, block: Block, pos: Pos) -> Value {
        let mut sum = graph.constant(ty, self.constant);
        for &(mut value, times) in &self.terms {
            if graph[value].ty != ty {
                value = graph.append(block, Op::Unary(UnaryOp::Convert(ty.kind())), ty, &[value], pos);
            }
            let factor = graph.constant(ty, times.wrapping_abs());
            let term = graph.append(block, Op::Binary(BinaryOp::Mul), ty, &[value, factor], pos);
            let op = if times < 0 { BinaryOp::Sub } else { BinaryOp::Add };
            sum = graph.append(block, Op::Binary(op), ty, &[sum, term], pos);
        }
        sum
    }

    /// `self + other * factor`, unless its scale is too large.
    pub fn plus(mut self, other: &Linear, factor: i64) -> Option<Linear> {
        self.scale = self.scale.checked_add(other.scale.checked_mul(factor)?)?;
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        self.terms.extend(other.terms.iter().map(|&(value, times)| (value, times.wrapping_mul(factor))));
        self.terms.sort_unstable();
        self.widened.extend_from_slice(&other.widened);
        (self.scale.unsigned_abs() <= MAX_FACTOR as u64).then_some(self)
    }

    /// Whether the two differ only by a constant.
    pub fn is_parallel(&self, other: &Linear) -> bool {
        self.scale == other.scale && self.terms == other.terms
    }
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
            Op::Unary(UnaryOp::Convert(_)) if depth > 0 && graph[node.args[0]].ty == Type::Int => operand(0),
            Op::Intrinsic(Intrinsic::Min | Intrinsic::Max) if depth > 0 => operand(0).join(operand(1)),
            Op::Select(_) if depth > 0 => operand(2).join(operand(3)),
            Op::Test(_) => IntFacts::range(0, 1),
            Op::Load(place, _) => IntFacts::stored(place.basic_type()),
            Op::Property(Property::Length) => IntFacts::range(0, i32::MAX.into()),
            _ => IntFacts::any(node.ty),
        };
        if let Facts::Int(declared) = graph.declared[value] { own.meet(declared) } else { own }
    }
    within(graph, value, MAX_DEPTH)
}
