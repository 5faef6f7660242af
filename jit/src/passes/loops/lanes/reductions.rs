//! Translates a parameter that each iteration updates, as in `sum += a[i]` or `hash = 31 * hash + a[i]`. Each lane
//! keeps its own part in an accumulator, and the kernel joins the parts at its end.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;

use super::values::{is_narrow, lane_op};
use super::{CARRIED, Planner, Result};
use crate::ir::kernel::{LaneOp, Step, StepId};
use crate::ir::{Op, Type, Value};

/// `next = param * base + term`
struct Polynomial {
    base: i32,
    term: Value,
}

/// A parameter that is updated by one associative operator.
struct Total {
    param: Value,
    accumulator: StepId,
    /// `None` until it has been seen.
    operator: Option<LaneOp>,
}

impl Planner<'_> {
    /// Returns what joins the kernel's total to the parameter, unless the kernel takes that as an input.
    pub(super) fn reduce(&mut self, param: Value, next: Value) -> Result<Option<LaneOp>> {
        if self.graph[param].ty.is_float() {
            return self.float_extreme(param, next).map(Some);
        }
        let ty = match self.lane_type(param) {
            Ok(ty) if !is_narrow(ty) => ty,
            _ => return Err(self.unsupported(next)),
        };
        if let Some(polynomial) = self.as_polynomial(param, next) {
            self.polynomial(param, polynomial, ty)?;
            return Ok(None);
        }

        let accumulator = self.push(Step::Accumulator(LaneOp::Add), ty);
        let mut total = Total { param, accumulator, operator: None };
        let updated = self.updated(next, &mut total)?;
        let operator = total.operator.unwrap_or(LaneOp::Add);
        self.program.steps[accumulator] = (Step::Accumulator(operator), ty);
        self.push(Step::Update(accumulator, updated), ty);
        Ok(Some(operator))
    }

    /// Lanes join in another order than iterations do. Among floats, only the least and the greatest are the same then.
    fn float_extreme(&mut self, param: Value, next: Value) -> Result<LaneOp> {
        let (op, other) = match (lane_op(self.graph[next].op), &self.graph[next].args[..]) {
            (Some(op @ (LaneOp::Min | LaneOp::Max)), &[left, other] | &[other, left]) if left == param => (op, other),
            _ => return Err("a floating-point sum must keep its order".into()),
        };
        let ty = self.lane_type(param)?;
        let accumulator = self.push(Step::Accumulator(op), ty);
        let mut other = self.lanes(other)?;
        if op == LaneOp::Max {
            other = self.flip_sign(other);
        }
        let least = self.float_min(accumulator, other);
        self.push(Step::Update(accumulator, least), ty);
        Ok(op)
    }

    fn as_polynomial(&self, param: Value, next: Value) -> Option<Polynomial> {
        let graph = self.graph;
        if graph[next].op != Op::Binary(BinaryOp::Add) || graph[next].ty != Type::Int {
            return None;
        }
        let with_product = |product: Value, term: Value| match (graph[product].op, &graph[product].args[..]) {
            (Op::Binary(BinaryOp::Mul), &[multiplied, base]) if multiplied == param => {
                Some(Polynomial { base: graph.as_constant(base)? as i32, term })
            }
            _ => None,
        };
        let [left, right] = graph[next].args[..] else { return None };
        with_product(left, right).or_else(|| with_product(right, left))
    }

    /// A group multiplies the sum by the base once for each lane, and a lane's term once for each later lane.
    fn polynomial(&mut self, param: Value, Polynomial { base, term }: Polynomial, ty: BasicType) -> Result<()> {
        let seed = self.add_input(param);
        let sum = self.push(Step::Seeded(seed), ty);
        let terms = self.lanes(term)?;
        let group_factor = self.push(Step::Power(base), ty);
        let lane_factors = self.push(Step::Powers(base), ty);
        let scaled_sum = self.binary(LaneOp::Mul, sum, group_factor);
        let scaled_terms = self.binary(LaneOp::Mul, terms, lane_factors);
        let updated = self.binary(LaneOp::Add, scaled_sum, scaled_terms);
        self.push(Step::Update(sum, updated), ty);
        Ok(())
    }

    /// The step for `value`, which must come from the total's parameter by its operator, perhaps under a condition.
    /// The operator's other operands must not depend on the parameter.
    fn updated(&mut self, value: Value, total: &mut Total) -> Result<StepId> {
        use LaneOp::{Add, And, Max, Min, Or, Sub, Xor};
        if value == total.param {
            return Ok(total.accumulator);
        }
        if self.counted.is_invariant(value) {
            return Err(CARRIED.into());
        }
        let node = &self.graph[value];
        match (node.op, lane_op(node.op), &node.args[..]) {
            (Op::Select(cond), _, &[_, _, if_true, if_false]) => {
                let if_true = self.updated(if_true, total)?;
                let if_false = self.updated(if_false, total)?;
                self.choose(cond, value, if_true, if_false)
            }
            (_, Some(op @ (Add | Sub | And | Or | Xor | Min | Max)), &[left, right]) => {
                // The operand that depends on the parameter is the one that has no lanes of its own.
                let is_right_carried = op != Sub && self.lanes(right).is_err();
                let (carried, other) = if is_right_carried { (right, left) } else { (left, right) };
                let operator = if op == Sub { Add } else { op };
                if total.operator.is_some_and(|earlier| earlier != operator) {
                    return Err("a total is kept with two different operators".into());
                }
                total.operator = Some(operator);
                let carried = self.updated(carried, total)?;
                let other = self.lanes(other)?;
                Ok(self.binary(op, carried, other))
            }
            _ => Err(CARRIED.into()),
        }
    }
}
