//! What a walk knows at its current node: facts about each value, from its definition and from the guards and
//! branches above, and the outcomes of those tests.
//!
//! Facts that rest on a test are found afresh by each walk, so a pass that moves a node has none to correct.

use cranelift_entity::SecondaryMap;
use crease_classfile::BasicType;
use crease_classfile::ops::{BinaryOp, UnaryOp};

use super::scoped::Scoped;
use crate::ir::{
    Block, Cond, Dominators, Facts, Graph, IntFacts, Intrinsic, Lookup, Null, Op, Place, Property, RefFacts, Test,
    Type, Value,
};

pub(crate) struct Knowledge {
    pub dominators: Dominators,
    defined: SecondaryMap<Value, Facts>,
    refined: Scoped<Value, Facts>,
    outcomes: Scoped<(Test, Value, Value), bool>,
    /// For each loop parameter, what held on the edges seen so far. Only the next walk can use it.
    carried: Vec<(Value, Facts)>,
}

/// An instance test's outcome is kept for an object that is not null, so that casts and `instanceof` share it.
fn outcome_key(test: Test, a: Value, b: Value) -> (Test, Value, Value) {
    match test {
        Test::Equal => (test, a.min(b), a.max(b)),
        Test::Instance(_, Lookup::Exact) => (Test::Instance(Null::Impossible, Lookup::Exact), a, b),
        Test::Instance(..) => (Test::Instance(Null::Impossible, Lookup::General), a, b),
        _ => (test, a, b),
    }
}

impl Knowledge {
    pub fn new(graph: &Graph) -> Knowledge {
        Knowledge {
            dominators: Dominators::default(),
            defined: SecondaryMap::with_capacity(graph.nodes.len()),
            refined: Scoped::new(graph),
            outcomes: Scoped::new(graph),
            carried: Vec::new(),
        }
    }

    pub fn facts(&self, graph: &Graph, value: Value) -> Facts {
        match (graph[value].op, graph[value].ty) {
            (Op::Const(bits), Type::Int | Type::Long) => Facts::Int(IntFacts::exactly(bits)),
            (Op::Const(_), Type::Ref) => Facts::Ref(RefFacts::NULL),
            (Op::Object(object), _) => Facts::Ref(RefFacts::instance(graph.view.class_of(object))),
            _ => self
                .refined
                .get(&value, &self.dominators)
                .unwrap_or_else(|| self.defined[value].meet(graph.declared[value], graph.view())),
        }
    }

    pub fn int(&self, graph: &Graph, value: Value) -> IntFacts {
        if let Facts::Int(facts) = self.facts(graph, value) { facts } else { IntFacts::any(graph[value].ty) }
    }

    pub fn reference(&self, graph: &Graph, value: Value) -> RefFacts {
        if let Facts::Ref(facts) = self.facts(graph, value) { facts } else { RefFacts::default() }
    }

    /// The outcome of the same test above, if there was one.
    pub fn outcome(&self, test: Test, a: Value, b: Value) -> Option<bool> {
        self.outcomes.get(&outcome_key(test, a, b), &self.dominators)
    }

    /// The outcome of a comparison of numbers or references, if only one is possible.
    pub fn decide(&self, graph: &Graph, test: Test, a: Value, b: Value) -> Option<bool> {
        let by_facts = match graph[a].ty {
            Type::Float | Type::Double => None,
            _ if a == b => Some(test == Test::Equal),
            Type::Ref => self.same_object(graph, a, b),
            Type::Class => (graph[a].op.is_constant() && graph[b].op.is_constant()).then_some(false),
            _ => self.compare(graph, test, a, b),
        };
        by_facts.or_else(|| self.outcome(test, a, b))
    }

    fn same_object(&self, graph: &Graph, a: Value, b: Value) -> Option<bool> {
        let (x, y) = (self.reference(graph, a), self.reference(graph, b));
        let differ = (x.null && y.non_null)
            || (x.non_null && y.null)
            || (graph[a].op.is_constant() && graph[b].op.is_constant());
        if differ { Some(false) } else { (x.null && y.null).then_some(true) }
    }

    fn compare(&self, graph: &Graph, test: Test, a: Value, b: Value) -> Option<bool> {
        let (x, y) = (self.int(graph, a), self.int(graph, b));
        let less = |a, b| self.outcome(Test::Less, a, b) == Some(true);
        match test {
            Test::Equal if x.excludes(y) || less(a, b) || less(b, a) => Some(false),
            Test::Equal => (x.constant().is_some() && x.constant() == y.constant()).then_some(true),
            Test::Below if x.high < 0 && y.low >= 0 => Some(false),
            Test::Below if x.low < 0 => None,
            _ if x.high < y.low || less(a, b) => Some(true),
            Test::Below if y.low < 0 => None,
            _ => (x.low >= y.high || less(b, a)).then_some(false),
        }
    }

    pub(super) fn define(&mut self, value: Value, facts: Facts) {
        self.defined[value] = facts;
    }

    pub(super) fn refine(&mut self, graph: &Graph, value: Value, facts: Facts) {
        if !graph[value].op.is_constant() && !matches!(facts, Facts::Unknown) {
            self.refined.insert(value, self.facts(graph, value).meet(facts, graph.view()), &self.dominators);
        }
    }

    /// Takes in a node that has found its place.
    pub(super) fn learn(&mut self, graph: &Graph, value: Value) {
        let node = &graph[value];
        match node.op {
            Op::Guard(cond, _) => self.assume(graph, cond, node.args[0], node.args[1]),
            _ if node.ty != Type::Void => self.defined[value] = self.infer(graph, value),
            _ => {}
        }
    }

    /// Takes in the test that chose the only edge to the current block.
    pub(super) fn follow_edge(&mut self, graph: &Graph, from: Block) {
        let last = &graph[graph.terminator(from)];
        if let Op::Branch(cond) = last.op {
            let is_else = graph.blocks[from].successors[1] == self.dominators.current();
            self.assume(graph, cond.negate_if(is_else), last.args[0], last.args[1]);
        }
    }

    /// The facts of a node's result, from those of its operands.
    pub fn infer(&self, graph: &Graph, value: Value) -> Facts {
        let node = &graph[value];
        let int = |index: usize| self.int(graph, node.args[index]);
        let on_integers = node.args.first().is_some_and(|&arg| graph[arg].ty.is_integer());
        let narrowed = |to: IntFacts| if int(0).within(to) { int(0) } else { to };
        Facts::Int(match node.op {
            Op::Binary(BinaryOp::Compare | BinaryOp::CompareNanGreater) => IntFacts::range(-1, 1),
            Op::Binary(op) if on_integers => IntFacts::binary(op, node.ty, int(0), int(1)),
            Op::Unary(UnaryOp::Neg) if on_integers => {
                IntFacts::binary(BinaryOp::Sub, node.ty, IntFacts::exactly(0), int(0))
            }
            Op::Unary(UnaryOp::Convert(_)) if on_integers && node.ty.is_integer() => narrowed(IntFacts::any(node.ty)),
            Op::Unary(UnaryOp::ToByte) => narrowed(IntFacts::stored(BasicType::Byte)),
            Op::Unary(UnaryOp::ToChar) => narrowed(IntFacts::stored(BasicType::Char)),
            Op::Unary(UnaryOp::ToShort) => narrowed(IntFacts::stored(BasicType::Short)),
            Op::Select(_) if node.ty.is_integer() => int(2).join(int(3)),
            Op::Intrinsic(Intrinsic::Min) if on_integers => {
                IntFacts::range(int(0).low.min(int(1).low), int(0).high.min(int(1).high))
            }
            Op::Intrinsic(Intrinsic::Max) if on_integers => {
                IntFacts::range(int(0).low.max(int(1).low), int(0).high.max(int(1).high))
            }
            Op::Intrinsic(Intrinsic::MultiplyHigh) if node.ty == Type::Long => IntFacts::high_product(int(0), int(1)),
            Op::Intrinsic(Intrinsic::BitCount | Intrinsic::LeadingZeros | Intrinsic::TrailingZeros) => {
                IntFacts::range(0, 64)
            }
            Op::Test(_) | Op::Property(Property::IsPrimitive | Property::IsInterface) => IntFacts::range(0, 1),
            Op::Property(Property::Length) => IntFacts::range(0, i32::MAX.into()),
            Op::Load(place, _) if node.ty == Type::Int => IntFacts::stored(place.basic_type()),
            Op::Load(Place::Element(BasicType::Reference), _) => {
                let component =
                    self.reference(graph, node.args[0]).class.and_then(|array| graph.view().component(array));
                return Facts::Ref(component.map(|class| RefFacts::checked(class, graph.view())).unwrap_or_default());
            }
            _ if let Some(class) = graph.class_made_by(value) => return Facts::Ref(RefFacts::instance(class)),
            Op::CurrentThread | Op::MountedThread | Op::CarrierThread => return Facts::Ref(RefFacts::NON_NULL),
            Op::Property(Property::Mirror) | Op::Literal(..) | Op::TakeException => {
                return Facts::Ref(RefFacts::NON_NULL);
            }
            _ => return Facts::Unknown,
        })
    }

    fn assume(&mut self, graph: &Graph, cond: Cond, a: Value, b: Value) {
        let holds = !cond.negated;
        self.outcomes.insert(outcome_key(cond.test, a, b), holds, &self.dominators);
        match (cond.test, graph[a].ty) {
            (Test::Instance(null, lookup), _) => {
                let mut facts = graph
                    .as_class(b)
                    .filter(|_| holds)
                    .map(|class| RefFacts::checked(class, graph.view()))
                    .unwrap_or_default();
                facts.exact |= facts.class.is_some() && lookup == Lookup::Exact;
                facts.non_null = null != if holds { Null::Passes } else { Null::Fails };
                self.refine(graph, a, Facts::Ref(facts));
            }
            (Test::Equal, Type::Ref) if holds || self.reference(graph, b).null => {
                let facts = if holds { self.reference(graph, b) } else { RefFacts::NON_NULL };
                self.refine(graph, a, Facts::Ref(facts));
            }
            (test, Type::Int | Type::Long) => self.assume_order(graph, test, holds, a, b),
            _ => {}
        }
    }

    fn assume_order(&mut self, graph: &Graph, test: Test, holds: bool, a: Value, b: Value) {
        let (x, y) = (self.int(graph, a), self.int(graph, b));
        let below =
            |low: i64| (IntFacts::range(low, y.high.saturating_sub(1)), IntFacts::range(low.saturating_add(1), y.high));
        let (x, y) = match (test, holds) {
            (Test::Equal, true) => (y, x),
            (Test::Equal, false) if y.constant() == Some(x.low) => {
                (IntFacts::range(x.low.saturating_add(1), x.high), y)
            }
            (Test::Equal, false) if y.constant() == Some(x.high) => {
                (IntFacts::range(x.low, x.high.saturating_sub(1)), y)
            }
            (Test::Less, true) => below(x.low),
            (Test::Less, false) => (IntFacts::range(y.low, x.high), IntFacts::range(y.low, x.high)),
            (Test::Below, true) if y.low >= 0 => {
                self.outcomes.insert((Test::Less, a, b), true, &self.dominators);
                below(x.low.max(0))
            }
            _ => return,
        };
        self.refine(graph, a, Facts::Int(x));
        self.refine(graph, b, Facts::Int(y));
    }

    pub(super) fn enter_loop(&mut self, param: Value, facts: Facts) {
        self.carried.push((param, facts));
    }

    /// Takes in a back edge. A counter that cannot wrap as it steps never passes its start the other way.
    pub(super) fn repeat_loop(&mut self, graph: &Graph, params: &[Value], args: &[Value]) {
        let Some(first) = self.carried.iter().rposition(|entry| Some(&entry.0) == params.first()) else { return };
        for (index, (&param, &arg)) in params.iter().zip(args).enumerate().filter(|(_, (param, arg))| param != arg) {
            let so_far = self.carried[first + index].1;
            let step = match graph[arg].args[..] {
                [from, step] if from == param && graph[arg].op == Op::Binary(BinaryOp::Add) => graph.as_constant(step),
                _ => None,
            };
            let facts = match (so_far, step) {
                (Facts::Int(start), Some(step)) => {
                    let any = IntFacts::any(graph[param].ty);
                    let counter = self.int(graph, param);
                    Facts::Int(match step {
                        1.. if counter.high <= any.high - step => {
                            IntFacts { low: start.low, high: counter.high + step, ..any }
                        }
                        ..=-1 if counter.low >= any.low - step => {
                            IntFacts { low: counter.low + step, high: start.high, ..any }
                        }
                        _ => any,
                    })
                }
                _ => self.facts(graph, arg),
            };
            self.carried[first + index].1 = so_far.join(facts, graph.view());
        }
    }

    pub(super) fn finish(&self, graph: &mut Graph) {
        for &(param, facts) in &self.carried {
            // Meeting a fact with itself derives a range's known bits.
            graph.declare(param, facts);
            graph.declare(param, facts);
        }
    }
}
