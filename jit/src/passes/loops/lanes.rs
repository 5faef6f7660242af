//! Translates one turn of a counted loop into a program for lanes, or says why it cannot be.

use crease_classfile::BasicType;
use crease_classfile::ops::{BinaryOp, UnaryOp};
use rustc_hash::FxHashMap;

use super::Loop;
use super::counted::{Counted, Linear, MAX_FACTOR, range_of};
use crate::ir::kernel::{LaneOp, Program, Step, StepId};
use crate::ir::{Cond, Graph, IntFacts, Intrinsic, Op, Place, Test, Type, Value};

type Result<T> = std::result::Result<T, String>;

/// A load or a store.
pub(super) struct Access {
    pub array: Value,
    pub element: BasicType,
    pub index: Linear,
    pub is_store: bool,
}

#[derive(Default)]
pub(super) struct Plan {
    /// Each stream's array, and its index at a counter of 0.
    pub streams: Vec<(Value, Linear)>,
    pub inputs: Vec<Value>,
    /// For each accumulator, the position of its parameter in the header, and the operator that joins its total to
    /// that. There is none if the parameter is an input.
    pub reductions: Vec<(usize, Option<LaneOp>)>,
    /// Loads of one element, which are inputs if no store reaches it.
    pub fixed_loads: Vec<Value>,
    /// Stores of a parameter's next value in a field, of which only the last counts.
    pub last_stores: Vec<(Value, usize)>,
    pub has_exit: bool,
    /// In order.
    pub accesses: Vec<Access>,
}

struct Planner<'a> {
    graph: &'a Graph,
    counted: &'a Counted,
    /// The lanes that hold an int. Narrow ones have only its low bits.
    int: BasicType,
    steps: FxHashMap<Value, StepId>,
    plan: Plan,
    program: Program,
}

pub(super) fn plan(graph: &Graph, found: &Loop, counted: &Counted, int: BasicType) -> Result<(Plan, Program)> {
    if !matches!(graph.as_constant(counted.step), Some(1 | -1)) || graph[counted.counter].ty != Type::Int {
        return Err("the counter is not an int that steps by 1".into());
    }
    if found.spine.len() != found.blocks.len() {
        return Err("the body has a branch".into());
    }
    let mut planner = Planner {
        graph,
        counted,
        int,
        steps: FxHashMap::default(),
        plan: Plan::default(),
        program: Program::default(),
    };
    let is_fixed = |values: &[Value]| !values.iter().any(|value| counted.variant.contains(value));
    let carried = |store: Value| {
        let (stored, address) = graph[store].args.split_last()?;
        found.nexts(graph).iter().position(|next| next == stored).filter(|_| is_fixed(address))
    };
    for &block in &found.spine {
        for &node in graph.blocks[block].nodes.iter().filter(|&&node| counted.outcome(node).is_none()) {
            match graph[node].op {
                Op::Load(Place::Element(_)) if is_fixed(&graph[node].args) => planner.plan.fixed_loads.push(node),
                Op::Store(Place::Field(_)) if let Some(position) = carried(node) => {
                    planner.plan.last_stores.push((node, position))
                }
                Op::Load(Place::Element(element)) | Op::Store(Place::Element(element)) => {
                    planner.access(node, element)?
                }
                Op::Guard(cond, _) => planner.exit(cond.negate_if(true), node)?,
                Op::Branch(cond) => planner.exit(cond.negate_if(found.staying_side(graph, block) == Some(0)), node)?,
                op if op.is_pure() || matches!(op, Op::Poll | Op::Jump) => {}
                _ => return Err(planner.unsupported(node)),
            }
        }
    }
    for (position, (&param, next)) in graph.blocks[found.header].params.iter().zip(found.nexts(graph)).enumerate() {
        if param != counted.counter && !counted.is_follower(param) {
            planner.reduce(position, param, next)?;
        }
    }
    let Planner { plan, program, .. } = planner;
    let is_ordered = plan.has_exit || plan.reductions.iter().any(|reduction| reduction.1.is_none());
    match () {
        () if plan.streams.is_empty() => Err("it walks along no array".into()),
        () if is_ordered && !counted.is_rising => Err("the counter falls, and the order of the turns matters".into()),
        () if plan.has_exit && !plan.last_stores.is_empty() => Err("it stores a field, and may end early".into()),
        () => Ok((plan, program)),
    }
}

impl Planner<'_> {
    fn unsupported(&self, node: Value) -> String {
        format!("`{}` has no vector form", self.graph.describe(node))
    }

    fn push(&mut self, step: Step, ty: BasicType) -> StepId {
        let steps = &mut self.program.steps;
        let known = steps.iter().position(|known| matches!(step, Step::Constant(_)) && *known == (step, ty));
        known.unwrap_or_else(|| {
            steps.push((step, ty));
            steps.len() - 1
        })
    }

    fn type_of(&self, step: StepId) -> BasicType {
        self.program.steps[step].1
    }

    fn binary(&mut self, op: LaneOp, a: StepId, b: StepId) -> StepId {
        self.push(Step::Binary(op, a, b), self.type_of(a))
    }

    fn with_constant(&mut self, op: LaneOp, a: StepId, constant: i64) -> StepId {
        let constant = self.push(Step::Constant(constant), self.type_of(a));
        self.binary(op, a, constant)
    }

    fn lane_type(&self, value: Value) -> Result<BasicType> {
        match self.graph[value].ty {
            Type::Int => Ok(self.int),
            Type::Long if self.int == BasicType::Int => Ok(BasicType::Long),
            Type::Float if self.int == BasicType::Int => Ok(BasicType::Float),
            Type::Double if self.int == BasicType::Int => Ok(BasicType::Double),
            _ => Err(self.unsupported(value)),
        }
    }

    fn access(&mut self, node: Value, element: BasicType) -> Result<()> {
        let (args, is_store) = (&self.graph[node].args, matches!(self.graph[node].op, Op::Store(_)));
        let fits = self.int == BasicType::Int || self.int.size() == element.size();
        if matches!(element, BasicType::Reference | BasicType::Boolean) || !fits {
            return Err(self.unsupported(node));
        }
        let index = self
            .counted
            .linear(self.graph, args[1])
            .filter(|index| index.scale == 1 && !self.counted.variant.contains(&args[0]));
        let index = index.ok_or_else(|| format!("`{}` does not walk along one array", self.graph.describe(node)))?;
        // Streams that differ by a small constant share a register.
        let is_near = |(array, start): &(Value, Linear)| {
            *array == args[0]
                && start.terms == index.terms
                && start.constant.abs_diff(index.constant) < MAX_FACTOR as u64
        };
        let stream = self.plan.streams.iter().position(is_near).unwrap_or_else(|| {
            self.plan.streams.push((args[0], index.clone()));
            self.program.streams.push(element);
            self.plan.streams.len() - 1
        });
        let displacement = (index.constant - self.plan.streams[stream].1.constant) as i32;
        self.plan.accesses.push(Access { array: args[0], element, index, is_store });
        let step = if is_store {
            // The store itself cuts the value.
            let stored = &self.graph[args[2]];
            let is_cut = matches!(
                (stored.op, element.size()),
                (Op::Unary(UnaryOp::ToByte), 1) | (Op::Unary(UnaryOp::ToChar | UnaryOp::ToShort), 2)
            );
            let value = self.lanes(if is_cut { stored.args[0] } else { args[2] })?;
            self.push(Step::Store(stream, displacement, value), self.type_of(value))
        } else {
            self.push(Step::Load(stream, displacement), self.lane_type(node)?)
        };
        self.steps.insert(node, step);
        Ok(())
    }

    fn exit(&mut self, cond: Cond, node: Value) -> Result<()> {
        if self.plan.accesses.iter().any(|access| access.is_store) {
            return Err(format!("`{}` may leave the loop after a store", self.graph.describe(node)));
        }
        let mask = self.mask(cond, node)?;
        self.push(Step::Exit(mask), self.type_of(mask));
        self.plan.has_exit = true;
        Ok(())
    }

    /// All ones where `cond` holds of the node's first two operands.
    fn mask(&mut self, cond: Cond, node: Value) -> Result<StepId> {
        let operands = [0, 1].map(|index| self.graph[node].args[index]);
        let (mut a, mut b) = (self.lanes(operands[0])?, self.lanes(operands[1])?);
        let (ty, mut test) = (self.type_of(a), cond.test);
        let sign = -1 << (ty.size() * 8 - 1);
        if ty.size() < BasicType::Int.size() {
            // The low bits decide only between values that the lanes can hold.
            let both_within = |low, high| {
                operands.iter().all(|&operand| range_of(self.graph, operand).within(IntFacts::range(low, high)))
            };
            if !both_within(sign, !sign) {
                both_within(0, 2 * !sign + 1).then_some(()).ok_or_else(|| self.unsupported(node))?;
                test = if test == Test::Less { Test::Below } else { test };
            }
        }
        if test == Test::Below {
            (a, b, test) =
                (self.with_constant(LaneOp::Xor, a, sign), self.with_constant(LaneOp::Xor, b, sign), Test::Less);
        }
        let mask = self.push(Step::Compare(test, a, b), ty);
        Ok(if cond.negated { self.with_constant(LaneOp::Xor, mask, -1) } else { mask })
    }

    /// `cond ? yes : no`, by the node's first two operands.
    fn choose(&mut self, cond: Cond, node: Value, yes: StepId, no: StepId) -> Result<StepId> {
        let (yes, no) = if cond.negated { (no, yes) } else { (yes, no) };
        let mut mask = self.mask(cond.test.holds(), node)?;
        match (self.type_of(mask), self.type_of(yes)) {
            (from, to) if from.size() == to.size() => {}
            (BasicType::Int | BasicType::Long, to) => mask = self.push(Step::Convert(mask), to),
            _ => return Err(self.unsupported(node)),
        }
        let difference = self.binary(LaneOp::Xor, yes, no);
        let chosen = self.binary(LaneOp::And, difference, mask);
        Ok(self.binary(LaneOp::Xor, no, chosen))
    }

    fn lanes(&mut self, value: Value) -> Result<StepId> {
        if let Some(&known) = self.steps.get(&value) {
            return Ok(known);
        }
        let ty = self.lane_type(value)?;
        let step = match self.graph[value].op {
            Op::Const(bits) => self.push(Step::Constant(bits), ty),
            _ if !self.counted.variant.contains(&value) || self.plan.fixed_loads.contains(&value) => {
                self.plan.inputs.push(value);
                self.push(Step::Input(self.plan.inputs.len() - 1), ty)
            }
            _ if value == self.counted.counter && ty == BasicType::Int => self.push(Step::Counter, ty),
            Op::Param => return Err("a turn needs a result of the turn before".into()),
            _ => self.compute(value, ty)?,
        };
        self.steps.insert(value, step);
        Ok(step)
    }

    fn compute(&mut self, value: Value, ty: BasicType) -> Result<StepId> {
        let node = &self.graph[value];
        if let Op::Test(cond) | Op::Select(cond) = node.op {
            let mut arm = |index: usize, bit| match node.args.get(index) {
                Some(&arm) => self.lanes(arm),
                None => Ok(self.push(Step::Constant(bit), ty)),
            };
            let (yes, no) = (arm(2, 1)?, arm(3, 0)?);
            return self.choose(cond, value, yes, no);
        }
        let first = *node.args.first().ok_or_else(|| self.unsupported(value))?;
        let (a, bits, is_narrow) = (self.lanes(first)?, ty.size() as i64 * 8, ty.size() < BasicType::Int.size());
        let sign = -1 << (bits - 1);
        Ok(match node.op {
            Op::Unary(UnaryOp::Neg) if node.ty.is_float() => self.with_constant(LaneOp::Xor, a, sign),
            Op::Intrinsic(Intrinsic::Abs) if node.ty.is_float() => self.with_constant(LaneOp::And, a, !sign),
            Op::Unary(UnaryOp::Neg) => {
                let zero = self.push(Step::Constant(0), ty);
                self.binary(LaneOp::Sub, zero, a)
            }
            Op::Unary(UnaryOp::ToChar | UnaryOp::ToShort) if is_narrow => a,
            Op::Unary(UnaryOp::ToByte) if ty == BasicType::Byte => a,
            Op::Unary(UnaryOp::ToChar) => self.with_constant(LaneOp::And, a, u16::MAX.into()),
            Op::Unary(op @ (UnaryOp::ToByte | UnaryOp::ToShort)) => {
                let count = bits - if op == UnaryOp::ToByte { 8 } else { 16 };
                let high = self.with_constant(LaneOp::Shl, a, count);
                self.with_constant(LaneOp::Shr, high, count)
            }
            Op::Unary(UnaryOp::Convert(_)) => self.push(Step::Convert(a), ty),
            Op::Intrinsic(Intrinsic::Abs) if !is_narrow => self.push(Step::Unary(LaneOp::Abs, a), ty),
            Op::Intrinsic(Intrinsic::Sqrt) => self.push(Step::Unary(LaneOp::Sqrt, a), ty),
            Op::Intrinsic(Intrinsic::Min) if node.ty.is_float() => {
                let b = self.lanes(node.args[1])?;
                self.float_min(a, b)
            }
            Op::Intrinsic(Intrinsic::Max) if node.ty.is_float() => {
                let [a, b] = [a, self.lanes(node.args[1])?].map(|step| self.with_constant(LaneOp::Xor, step, sign));
                let negated = self.float_min(a, b);
                self.with_constant(LaneOp::Xor, negated, sign)
            }
            op => match lane_op(op).ok_or_else(|| self.unsupported(value))? {
                op @ (LaneOp::Shl | LaneOp::Shr | LaneOp::Ushr) => {
                    let Some(count) = self.graph.as_constant(node.args[1]) else {
                        let count = self.lanes(node.args[1])?;
                        let count = self.with_constant(LaneOp::And, count, bits - 1);
                        let count = if ty == BasicType::Long { self.push(Step::Convert(count), ty) } else { count };
                        return Ok(self.binary(op, a, count));
                    };
                    self.with_constant(op, a, count & (bits - 1))
                }
                op => {
                    let b = self.lanes(node.args[1])?;
                    self.binary(op, a, b)
                }
            },
        })
    }

    /// The processor's own gives its second operand for a NaN, or for zeros. Both orders joined bit by bit give NaN
    /// and -0.0 there, as Java does.
    fn float_min(&mut self, a: StepId, b: StepId) -> StepId {
        let [one, other] = [self.binary(LaneOp::Min, a, b), self.binary(LaneOp::Min, b, a)];
        self.binary(LaneOp::Or, one, other)
    }

    /// Lanes add up in another order than turns do, which is the same only for integers.
    fn reduce(&mut self, position: usize, param: Value, next: Value) -> Result<()> {
        if self.graph[param].ty.is_float() {
            return Err("a floating-point sum must keep its order".into());
        }
        let ty = self
            .lane_type(param)
            .ok()
            .filter(|ty| ty.size() >= BasicType::Int.size())
            .ok_or_else(|| self.unsupported(next))?;
        if let Some((base, term)) = self.polynomial(param, next) {
            self.plan.inputs.push(param);
            let sum = self.push(Step::Seeded(self.plan.inputs.len() - 1), ty);
            let [term, power, powers] =
                [self.lanes(term)?, self.push(Step::Power(base), ty), self.push(Step::Powers(base), ty)];
            let [old, new] = [self.binary(LaneOp::Mul, sum, power), self.binary(LaneOp::Mul, term, powers)];
            let updated = self.binary(LaneOp::Add, old, new);
            self.push(Step::Update(sum, updated), ty);
            self.plan.reductions.push((position, None));
            return Ok(());
        }
        let accumulator = self.push(Step::Accumulator(LaneOp::Add), ty);
        let mut operator = None;
        let updated = self.chain(next, (param, accumulator), &mut operator)?;
        let operator = operator.unwrap_or(LaneOp::Add);
        self.program.steps[accumulator].0 = Step::Accumulator(operator);
        self.push(Step::Update(accumulator, updated), ty);
        self.plan.reductions.push((position, Some(operator)));
        Ok(())
    }

    /// The base and the term of `next = param * base + term`, as in a hash.
    fn polynomial(&self, param: Value, next: Value) -> Option<(i32, Value)> {
        let sum = Some(&self.graph[next]).filter(|sum| sum.op == Op::Binary(BinaryOp::Add) && sum.ty == Type::Int)?;
        let base = |side: usize| {
            let product = Some(&self.graph[sum.args[side]])
                .filter(|product| product.op == Op::Binary(BinaryOp::Mul) && product.args[0] == param)?;
            Some((self.graph.as_constant(product.args[1])? as i32, sum.args[1 - side]))
        };
        base(0).or_else(|| base(1))
    }

    /// `value` must come from the parameter by one associative operator, whose other operands do not.
    fn chain(&mut self, value: Value, source: (Value, StepId), operator: &mut Option<LaneOp>) -> Result<StepId> {
        use LaneOp::*;
        let node = &self.graph[value];
        match (node.op, lane_op(node.op)) {
            _ if value == source.0 => Ok(source.1),
            (Op::Select(cond), _) if self.counted.variant.contains(&value) => {
                let (yes, no) =
                    (self.chain(node.args[2], source, operator)?, self.chain(node.args[3], source, operator)?);
                self.choose(cond, value, yes, no)
            }
            (_, Some(op @ (Add | Sub | And | Or | Xor | Min | Max))) if self.counted.variant.contains(&value) => {
                let total = if op == Sub { Add } else { op };
                let side = usize::from(op != Sub && self.lanes(node.args[1]).is_err());
                if *operator.get_or_insert(total) != total {
                    return Err("a total is kept with two different operators".into());
                }
                let (own, other) = (self.chain(node.args[side], source, operator)?, self.lanes(node.args[1 - side])?);
                Ok(self.binary(op, own, other))
            }
            _ => Err("a turn needs a result of the turn before".into()),
        }
    }
}

fn lane_op(op: Op) -> Option<LaneOp> {
    Some(match op {
        Op::Binary(BinaryOp::Add) => LaneOp::Add,
        Op::Binary(BinaryOp::Sub) => LaneOp::Sub,
        Op::Binary(BinaryOp::Mul) => LaneOp::Mul,
        Op::Binary(BinaryOp::Div) => LaneOp::Div,
        Op::Binary(BinaryOp::And) => LaneOp::And,
        Op::Binary(BinaryOp::Or) => LaneOp::Or,
        Op::Binary(BinaryOp::Xor) => LaneOp::Xor,
        Op::Binary(BinaryOp::Shl) => LaneOp::Shl,
        Op::Binary(BinaryOp::Shr) => LaneOp::Shr,
        Op::Binary(BinaryOp::Ushr) => LaneOp::Ushr,
        Op::Intrinsic(Intrinsic::Min) => LaneOp::Min,
        Op::Intrinsic(Intrinsic::Max) => LaneOp::Max,
        _ => return None,
    })
}
