//! Writes operations on vectors in terms of those that the target has. The vectoriser and the Vector API both go
//! through it, so a graph never holds an operation that the back end lacks.
//!
//! ```text
//! v2: longx4 = min v0, v1        v3: longx4 = lanes less v0, v1
//!                                v2: longx4 = lanes blend v3, v0, v1
//! ```
//!
//! A vector that is too large is a pair of halves. It is written as a `Concat` that is in no block, and every
//! operation on it goes to the halves.

mod arithmetic;
mod bits;
mod conversions;
pub(super) mod fold;
mod masks;
mod memory;
mod moves;

use crease_classfile::BasicType;
use crease_classfile::ops::{BinaryOp, UnaryOp};

use super::walk::Walk;
use crate::ir::{Args, Cond, Graph, LaneOp, Op, Pos, Shape, Type, Value};
use crate::target::{Target, Vectors};
use fold::Folded;
pub(super) use memory::Start;

/// A value, or why it cannot be had.
pub(super) type Built<T = Value> = Result<T, String>;

/// Where new nodes go.
pub(super) trait Emit {
    fn graph(&self) -> &Graph;
    fn graph_mut(&mut self) -> &mut Graph;
    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value;
}

impl Emit for &mut Walk<'_> {
    fn graph(&self) -> &Graph {
        self.graph
    }

    fn graph_mut(&mut self) -> &mut Graph {
        self.graph
    }

    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        Walk::emit(self, op, ty, args)
    }
}

/// Collects nodes for its caller to put in a block.
pub(super) struct NodeList<'a> {
    pub graph: &'a mut Graph,
    pub pos: Pos,
    pub nodes: Vec<Value>,
}

impl Emit for NodeList<'_> {
    fn graph(&self) -> &Graph {
        self.graph
    }

    fn graph_mut(&mut self) -> &mut Graph {
        self.graph
    }

    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let node = self.graph.new_node(op, ty, args, self.pos);
        self.nodes.push(node);
        node
    }
}

pub(super) struct Lanes<E> {
    pub out: E,
    pub target: Target,
    pub vectors: Vectors,
}

impl<E: Emit> Lanes<E> {
    /// `None` if the target has no vectors.
    pub fn new(out: E, target: Target) -> Option<Lanes<E>> {
        Some(Lanes { out, target, vectors: target.vectors? })
    }

    pub fn graph(&self) -> &Graph {
        self.out.graph()
    }

    pub fn shape(&self, vector: Value) -> Shape {
        self.graph().shape(vector)
    }

    fn is_too_large(&self, ty: Type) -> bool {
        ty.shape().is_some_and(|shape| shape.bytes() > self.vectors.bytes)
    }

    fn has(&self, op: LaneOp, result: Shape, operands: &[Type]) -> bool {
        self.vectors.instructions.has(op, result.into(), operands)
    }

    /// Any operation that needs no more than this to say what it does.
    pub fn apply(&mut self, op: LaneOp, ty: impl Into<Type>, args: &[Value]) -> Built {
        let ty = ty.into();
        let types: Vec<Type> = args.iter().map(|&arg| self.graph()[arg].ty).collect();
        if self.is_too_large(ty) || types.iter().any(|&ty| self.is_too_large(ty)) {
            return self.in_halves(op, ty, args);
        }
        if let Some(simpler) = self.simpler(op, ty, args) {
            return Ok(simpler);
        }
        if self.vectors.instructions.has(op, ty, &types) {
            return Ok(self.out.emit(Op::Lanes(op), ty, args));
        }
        self.expand(op, ty, args)
    }

    fn simpler(&mut self, op: LaneOp, ty: Type, args: &[Value]) -> Option<Value> {
        Some(match fold::of(self.graph(), op, ty, args)?.1 {
            Folded::Value(value) => value,
            Folded::Number(bits) => self.number(ty, bits),
            Folded::Lanes(lanes) => self.table(ty.shape()?, |index| lanes[index]),
        })
    }

    /// For an operation that every target has.
    fn basic(&mut self, op: LaneOp, ty: impl Into<Type>, args: &[Value]) -> Value {
        let ty = ty.into();
        self.simpler(op, ty, args).unwrap_or_else(|| self.out.emit(Op::Lanes(op), ty, args))
    }

    fn in_halves(&mut self, op: LaneOp, ty: Type, args: &[Value]) -> Built {
        match (op, ty) {
            (LaneOp::MaskBits, _) => return self.bits_of_halves(args[0]),
            (LaneOp::MaskFromBits, Type::Vector(shape)) => return self.halves_from_bits(shape, args[0]),
            (LaneOp::Permute, _) => return self.permute_halves(args[0], args[1]),
            (_, Type::Vector(_)) if op.keeps_halves_apart() => {}
            _ => return Err(format!("the processor's vectors are too small for {} on {ty}", op.name())),
        }
        let half = ty.shape().map(Shape::half).expect("it is a vector");
        let mut lower = Args::new();
        let mut upper = Args::new();
        for &arg in args {
            let [low, high] = if self.graph()[arg].ty.shape().is_some() { self.halves(arg) } else { [arg; 2] };
            lower.push(low);
            upper.push(high);
        }
        let lower = self.apply(op, half, &lower)?;
        let upper = self.apply(op, half, &upper)?;
        Ok(self.concat(lower, upper))
    }

    fn expand(&mut self, op: LaneOp, ty: Type, args: &[Value]) -> Built {
        use LaneOp::*;
        let Type::Vector(shape) = ty else { return self.bits_of_narrowed(args[0]) };
        match op {
            Convert | ZeroExtend => self.convert_in_steps(op, args[0], shape),
            Shl | Shr | Ushr | RotateLeft => self.expand_shift(op, args[0], args[1]),
            BitCount => self.count_bits(args[0]),
            LeadingZeros => self.count_leading_zeros(args[0]),
            ReverseBits => self.reverse_bits(args[0]),
            Compare(cond) => self.compare_otherwise(cond, args[0], args[1]),
            MaskFromBits => self.test_bits(shape, args[0]),
            Permute => self.permute_smaller_lanes(args[0], args[1]),
            Compress | Expand => self.move_under_mask(op, args[0], args[1]),
            _ => self.expand_arithmetic(op, shape, args),
        }
    }

    pub fn unary(&mut self, op: LaneOp, operand: Value) -> Built {
        self.apply(op, self.shape(operand), &[operand])
    }

    pub fn binary(&mut self, op: LaneOp, left: Value, right: Value) -> Built {
        self.apply(op, self.shape(left), &[left, right])
    }

    /// The same bits in every lane of the right operand. For a shift they are its count.
    pub fn with(&mut self, op: LaneOp, left: Value, bits: i64) -> Built {
        let right = if op.is_shift() { self.number(Type::Int, bits) } else { self.constant(self.shape(left), bits) };
        self.binary(op, left, right)
    }

    pub fn compare(&mut self, cond: Cond, left: Value, right: Value) -> Built {
        self.apply(LaneOp::Compare(cond), self.shape(left).integers(), &[left, right])
    }

    pub fn compare_with(&mut self, cond: Cond, left: Value, bits: i64) -> Built {
        let right = self.constant(self.shape(left), bits);
        self.compare(cond, left, right)
    }

    pub fn number(&mut self, ty: Type, bits: i64) -> Value {
        self.out.graph_mut().constant(ty, bits)
    }

    /// An operator on two numbers.
    pub fn scalar(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.out.emit(Op::Binary(op), self.graph()[left].ty, &[left, right])
    }

    pub fn scalar_with(&mut self, op: BinaryOp, left: Value, constant: i64) -> Value {
        let right = self.number(Op::Binary(op).second_operand_type(self.graph()[left].ty), constant);
        self.scalar(op, left, right)
    }

    pub fn cast_scalar(&mut self, number: Value, to: Type) -> Value {
        match self.graph().as_constant(number) {
            _ if self.graph()[number].ty == to => number,
            Some(bits) if to.is_integer() && self.graph()[number].ty.is_integer() => self.number(to, bits),
            _ => self.out.emit(Op::Unary(UnaryOp::Convert(to.kind())), to, &[number]),
        }
    }

    /// Computes each lane with ordinary instructions, from the same lane of each operand.
    pub fn lane_by_lane(
        &mut self,
        lane: BasicType,
        operands: &[Value],
        mut compute: impl FnMut(&mut Self, &[Value]) -> Value,
    ) -> Value {
        let shape = self.shape(operands[0]).with_lane(lane);
        let mut results = Vec::new();
        for index in 0..shape.count() {
            let scalars: Args = operands.iter().map(|&operand| self.extract(operand, index)).collect();
            results.push(compute(self, &scalars));
        }
        self.pack(shape, &results)
    }
}

fn unsupported<T>(op: LaneOp, shape: Shape) -> Built<T> {
    Err(format!("no instruction does {} on lanes of {}", op.name(), shape.lane.java_name()))
}
