//! Parameters that each turn updates, as in `sum += a[i]` or `hash = 31 * hash + a[i]`. Each lane keeps its own part
//! in an *accumulator*, and the parts are joined after the loop.

use crease_classfile::BasicType;
use crease_classfile::ops::{BinaryOp, UnaryOp};

use crate::ir::{Graph, IntFacts, LaneOp, Op, Shape, Type, Value};
use crate::passes::lanes::{Built, Emit, Lanes};
use crate::passes::linear::range_of;
use crate::passes::packing::{Body, Bundle, CARRIED, Packer, lane_op, whole_lane};

pub(super) struct Total {
    /// That of its parameter in the header.
    pub position: usize,
    param: Value,
    lane: BasicType,
    /// A cast that the total goes through in each turn.
    narrowing: Option<UnaryOp>,
    update: Update,
}

enum Update {
    /// One associative operator joins these terms to it. They are packed as one bundle.
    Terms(Op, Bundle),
    /// It comes to this next value by one such operator, and perhaps under conditions.
    Tree(Op, Value),
    /// `next = param * base + term`
    Polynomial { base: i64, term: Value },
}

/// Follows the way from a parameter to its next value.
struct Tracer<'a> {
    graph: &'a Graph,
    body: &'a Body,
    param: Value,
    narrowing: Option<UnaryOp>,
    operator: Option<Op>,
    /// `None` unless the way is one chain of that operator.
    terms: Option<Bundle>,
}

/// Whether `value` is computed from `param` in the same turn.
fn comes_from(graph: &Graph, body: &Body, value: Value, param: Value) -> bool {
    let mut seen = vec![value];
    let mut next = 0;
    while let Some(&value) = seen.get(next) {
        let brought = body.merges.get(&value).into_iter().flatten().map(|&(_, arg)| arg);
        for source in graph[value].args.iter().copied().chain(brought) {
            if body.varying.contains(&source) && !seen.contains(&source) {
                seen.push(source);
            }
        }
        next += 1;
    }
    seen.contains(&param)
}

/// Of a binary operator: the operand that comes from `param`, and the other.
fn sort_operands(graph: &Graph, body: &Body, value: Value, param: Value) -> Option<[Value; 2]> {
    let [left, right] = graph[value].args[..] else { return None };
    let may_swap = graph[value].op != Op::Binary(BinaryOp::Sub);
    Some(if may_swap && !comes_from(graph, body, left, param) { [right, left] } else { [left, right] })
}

impl Tracer<'_> {
    fn trace(&mut self, value: Value) -> Built<()> {
        use LaneOp::{Add, And, Max, Min, Mul, Or, Sub, Xor};
        let node = &self.graph[value];
        match (node.op, lane_op(node.op)) {
            _ if value == self.param => Ok(()),
            _ if !self.body.varying.contains(&value) => Err(CARRIED.into()),
            (Op::Unary(cast), _) if Some(cast) == self.narrowing => self.trace(node.args[0]),
            (Op::Select(_), _) => {
                self.terms = None;
                node.args[2..].iter().try_for_each(|&choice| self.trace(choice))
            }
            (Op::Param, _) => {
                self.terms = None;
                self.body.merges.get(&value).ok_or(CARRIED)?.iter().try_for_each(|&(_, arg)| self.trace(arg))
            }
            (_, Some(Add | Sub | Mul)) if node.ty.is_float() => {
                Err("a floating-point total must keep its order".into())
            }
            (_, Some(Min | Max)) if self.narrowing.is_some() => Err(CARRIED.into()),
            (_, Some(op @ (Add | Sub | Mul | And | Or | Xor | Min | Max))) => {
                let operator = if op == Sub { Op::Binary(BinaryOp::Add) } else { node.op };
                if self.operator.replace(operator).is_some_and(|earlier| earlier != operator) {
                    return Err("a total is kept with two different operators".into());
                }
                let [carried, term] = sort_operands(self.graph, self.body, value, self.param).ok_or(CARRIED)?;
                self.terms = self.terms.take().filter(|_| op != Sub);
                self.terms.iter_mut().for_each(|terms| terms.insert(0, term));
                self.trace(carried)
            }
            _ => Err(CARRIED.into()),
        }
    }
}

fn as_polynomial(graph: &Graph, param: Value, next: Value) -> Option<Update> {
    let with_product = |product: Value, term: Value| match (graph[product].op, &graph[product].args[..]) {
        (Op::Binary(BinaryOp::Mul), &[multiplied, base]) if multiplied == param => {
            Some(Update::Polynomial { base: graph.as_constant(base)?, term })
        }
        _ => None,
    };
    let (Op::Binary(BinaryOp::Add), Type::Int, &[left, right]) =
        (graph[next].op, graph[next].ty, &graph[next].args[..])
    else {
        return None;
    };
    with_product(left, right).or_else(|| with_product(right, left))
}

impl Total {
    pub fn of(graph: &Graph, body: &Body, position: usize, param: Value, next: Value) -> Built<Total> {
        let ty = graph[param].ty;
        if !ty.is_integer() && !ty.is_float() {
            return Err(CARRIED.into());
        }
        let narrow = match graph[next].op {
            Op::Unary(cast @ UnaryOp::ToByte) => Some((cast, BasicType::Byte)),
            Op::Unary(cast @ UnaryOp::ToShort) => Some((cast, BasicType::Short)),
            Op::Unary(cast @ UnaryOp::ToChar) => Some((cast, BasicType::Char)),
            _ => None,
        };
        let narrow = narrow.filter(|&(_, element)| range_of(graph, param).within(IntFacts::stored(element)));
        let lane = narrow.map_or(whole_lane(ty), |(_, element)| Shape::integer(element.size()));
        let narrowing = narrow.map(|(cast, _)| cast);
        if let Some(update) = as_polynomial(graph, param, next) {
            return Ok(Total { position, param, lane, narrowing, update });
        }

        let mut tracer = Tracer { graph, body, param, narrowing, operator: None, terms: Some(Bundle::new()) };
        tracer.trace(next)?;
        let operator = tracer.operator.ok_or(CARRIED)?;
        let are_alike = |terms: &Bundle| {
            let first = &graph[terms[0]];
            let is_strided =
                body.accesses.values().any(|access| access.stride.abs() >= access.size() * terms.len() as i64);
            terms.len().is_power_of_two() && is_strided && terms.iter().all(|&term| graph[term].op == first.op)
        };
        let update =
            tracer.terms.filter(are_alike).map_or(Update::Tree(operator, next), |terms| Update::Terms(operator, terms));
        Ok(Total { position, param, lane, narrowing, update })
    }

    /// Whether each lane's turn matters.
    pub fn is_ordered(&self) -> bool {
        matches!(self.update, Update::Polynomial { .. })
    }

    /// Whether its operator takes so long that a group should not wait for the one before.
    pub fn is_slow(&self) -> bool {
        self.operator() == Op::Binary(BinaryOp::Mul) || Type::from(self.lane).is_float()
    }

    fn members(&self) -> usize {
        if let Update::Terms(_, terms) = &self.update { terms.len() } else { 1 }
    }

    /// What joins the lanes.
    fn operator(&self) -> Op {
        match self.update {
            Update::Terms(operator, _) | Update::Tree(operator, _) => operator,
            Update::Polynomial { .. } => Op::Binary(BinaryOp::Add),
        }
    }

    pub fn lane_operator(&self) -> LaneOp {
        lane_op(self.operator()).expect("it was found by that")
    }

    /// The accumulator before any group, where the parameter is `first`. A polynomial has that in its last lane.
    pub fn start<E: Emit>(&self, lanes: &mut Lanes<E>, turns: usize, first: Value) -> Value {
        let shape = Shape::new(self.lane, turns * self.members());
        if !self.is_ordered() {
            return lanes.identity(self.lane_operator(), shape);
        }
        let mut scalars = vec![lanes.number(Type::Int, 0); turns];
        scalars[turns - 1] = first;
        lanes.pack(shape, &scalars)
    }

    /// The accumulator after one more group.
    pub fn update<E: Emit>(&self, packer: &mut Packer<E>, accumulator: Value) -> Built {
        if packer.shape_for(self.members(), self.lane)?.bytes() > packer.lanes.vectors.bytes {
            return Err("a turn has more terms than a vector has lanes".into());
        }
        let updated = match self.update {
            Update::Terms(_, ref terms) => {
                let terms = packer.pack(terms, self.lane)?;
                packer.lanes.binary(self.lane_operator(), accumulator, terms)?
            }
            Update::Tree(_, next) => self.updated(packer, next, accumulator)?,
            Update::Polynomial { .. } if packer.group.active.is_some() => return Err("it needs whole groups".into()),
            Update::Polynomial { base, term } => {
                let terms = packer.pack(&[term], self.lane)?;
                let scaled =
                    packer.lanes.with(LaneOp::Mul, accumulator, base.wrapping_pow(packer.group.turns as u32))?;
                packer.lanes.binary(LaneOp::Add, scaled, terms)?
            }
        };
        match packer.active_mask(self.members(), self.lane)? {
            Some(active) => packer.lanes.blend(active, updated, accumulator),
            None => Ok(updated),
        }
    }

    /// The vector for a value on the way that [`Tracer`] has followed, with the accumulator for the parameter.
    fn updated<E: Emit>(&self, packer: &mut Packer<E>, value: Value, accumulator: Value) -> Built {
        let node = packer.graph()[value].clone();
        match node.op {
            _ if value == self.param => Ok(accumulator),
            Op::Unary(_) => self.updated(packer, node.args[0], accumulator),
            Op::Param => packer.merge(&[value], |packer, brought| self.updated(packer, brought[0], accumulator)),
            Op::Select(cond) => {
                let set = self.updated(packer, node.args[2], accumulator)?;
                let clear = self.updated(packer, node.args[3], accumulator)?;
                packer.choose(cond, &[value], set, clear)
            }
            op => {
                let [carried, term] = sort_operands(packer.graph(), packer.body, value, self.param).ok_or(CARRIED)?;
                let carried = self.updated(packer, carried, accumulator)?;
                let term = packer.pack(&[term], self.lane)?;
                packer.lanes.binary(lane_op(op).ok_or(CARRIED)?, carried, term)
            }
        }
    }

    /// The parameter's value after the groups, where it was `first` before them.
    pub fn finish<E: Emit>(&self, lanes: &mut Lanes<E>, first: Value, mut accumulator: Value) -> Built {
        let shape = lanes.shape(accumulator);
        if let Update::Polynomial { base, .. } = self.update {
            // A lane's terms are still to be multiplied once for each later lane.
            let factors = lanes.table(shape, |lane| base.wrapping_pow((shape.count() - 1 - lane) as u32));
            accumulator = lanes.binary(LaneOp::Mul, accumulator, factors)?;
            return lanes.reduce(LaneOp::Add, accumulator);
        }
        let joined = lanes.reduce(self.lane_operator(), accumulator)?;
        let total = lanes.out.emit(self.operator(), shape.scalar(), &[first, joined]);
        Ok(self.narrowing.map_or(total, |cast| lanes.out.emit(Op::Unary(cast), Type::Int, &[total])))
    }
}
