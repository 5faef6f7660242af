//! Takes away the objects that the analysis has found removable.
//!
//! A frame state that held one gets an [`Op::Removed`] in its place, and a description from which to make it.

use crease_classfile::BasicType;
use crease_classfile::ops::{BinaryOp, Kind, UnaryOp};
use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::{Analysis, slot_of};
use crate::ir::{
    Args, Block, Blueprint, Cond, Flow, Graph, MethodId, Op, Order, Place, Pos, Property, RefFacts, RemovedObject,
    Test, Trap, Type, Value,
};
use crate::passes::variables::{Bindings, StateCopies, Variables};
use crate::passes::{Context, PassId, boxes, type_checks};

const PASS: PassId = PassId::Escape;

pub(super) fn run(graph: &mut Graph, context: &mut Context, flow: &Flow<Block>, analysis: &Analysis) {
    let mut replacer = Replacer::new(graph, context, flow, analysis);
    for &block in &flow.order {
        replacer.visit_block(flow, block);
    }
    graph.apply_replacements();
}

/// Each object is a variable, whose slots are its fields and then how many times it is locked.
struct Replacer<'a> {
    graph: &'a mut Graph,
    context: &'a mut Context,
    analysis: &'a Analysis,
    variables: Variables,
    states: StateCopies,
    /// Which loops change which slots of which objects.
    varying: FxHashSet<(Block, Value, usize)>,
    /// What stands for each object in frame states.
    markers: FxHashMap<Value, Value>,
    block: Block,
    pos: Pos,
    objects: Bindings,
}

impl<'a> Replacer<'a> {
    fn new(graph: &'a mut Graph, context: &'a mut Context, flow: &Flow<Block>, analysis: &'a Analysis) -> Replacer<'a> {
        let mut varying = FxHashSet::default();
        for &block in flow.order.iter().filter(|&&block| !flow.loops(block).is_empty()) {
            for &node in &graph.blocks[block].nodes {
                let Some((object, blueprint)) =
                    graph[node].args.first().and_then(|&arg| Some((arg, analysis.removable[arg]?)))
                else {
                    continue;
                };
                let slot = match graph[node].op {
                    Op::Store(place, _) => slot_of(graph, node, place, blueprint),
                    Op::MonitorEnter | Op::MonitorExit => Some(blueprint.slot_types(graph.view()).len()),
                    _ => None,
                };
                varying.extend(flow.loops(block).iter().filter_map(|&header| Some((header, object, slot?))));
            }
        }
        Replacer {
            graph,
            context,
            analysis,
            variables: Variables::default(),
            states: StateCopies::default(),
            varying,
            markers: FxHashMap::default(),
            block: Graph::ENTRY,
            pos: Pos::default(),
            objects: Bindings::default(),
        }
    }

    fn visit_block(&mut self, flow: &Flow<Block>, block: Block) {
        let params = self.graph.blocks[block].params.clone();
        let varies = |object, slot| params.contains(&object) || self.varying.contains(&(block, object, slot));
        let Some(objects) = self.variables.enter(self.graph, flow, block, varies) else { return };
        self.block = block;
        self.objects = objects;
        let mut previous_stays = true;
        for node in std::mem::take(&mut self.graph.blocks[block].nodes) {
            if self.graph[node].op == Op::Catch && !previous_stays {
                self.graph.nodes[node].op = Op::Jump;
                self.graph.blocks[block].successors.truncate(1);
            }
            self.pos = self.graph[node].pos;
            previous_stays = !self.absorb(node);
            if previous_stays {
                self.place(node);
            }
        }
        self.leave_block();
    }

    /// An object that is passed to a parameter goes on under that name. The parameter itself is left unused.
    fn leave_block(&mut self) {
        let jump = self.graph.terminator(self.block);
        for to in self.graph.blocks[self.block].successors.clone() {
            let mut objects = self.objects.clone();
            let needed = self.with_contents(self.analysis.live[to].iter().copied());
            objects.0.retain(|(object, _)| needed.contains(object));
            let passed = if self.graph[jump].op == Op::Jump { self.graph[jump].args.len() } else { 0 };
            for index in 0..passed {
                let arg = self.graph[jump].args[index];
                if self.analysis.removable[arg].is_some() {
                    objects.set(self.graph.blocks[to].params[index], self.slots(arg));
                    self.graph.nodes[jump].args[index] = self.graph.constant(Type::Ref, 0);
                }
            }
            self.variables.leave(self.graph, self.block, to, objects);
        }
    }

    /// The removed objects among `values`, and those that they hold.
    fn with_contents(&self, values: impl Iterator<Item = Value>) -> Vec<Value> {
        let mut found = Vec::new();
        let mut work: Vec<Value> = values.filter(|&value| self.analysis.removable[value].is_some()).collect();
        while let Some(value) = work.pop() {
            if self.analysis.removable[value].is_some() && !found.contains(&value) {
                found.push(value);
                work.extend(self.objects.get(value).into_iter().flatten());
            }
        }
        found
    }

    fn slots(&self, object: Value) -> Args {
        self.objects.get(object).expect("it is live").clone()
    }

    fn set_slot(&mut self, object: Value, slot: usize, value: Value) {
        let mut slots = self.slots(object);
        slots[slot] = value;
        self.objects.set(object, slots);
    }

    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.graph.append(self.block, op, ty, args, self.pos)
    }

    fn int(&mut self, value: i64) -> Value {
        self.graph.constant(Type::Int, value)
    }

    /// Does a node's work on the variables, and says whether that leaves it nothing to do.
    fn absorb(&mut self, node: Value) -> bool {
        let op = self.graph[node].op;
        let args = self.graph[node].args.clone();
        if let Some(blueprint) = self.analysis.removable[node] {
            self.allocate(node, blueprint);
            return true;
        }
        if let Some(cond) = op.cond() {
            self.decide(node, cond);
            return false;
        }
        if op == Op::KeepAlive {
            return self.keep_contents_alive(node);
        }
        let Some((object, blueprint)) = args.first().and_then(|&arg| Some((arg, self.analysis.removable[arg]?))) else {
            return false;
        };
        let slot = |place| slot_of(self.graph, node, place, blueprint).expect("the analysis saw it");
        let result = match (op, blueprint) {
            (Op::Load(place, _), _) => self.slots(object)[slot(place)],
            (Op::Store(place, _), _) => {
                let slot = slot(place);
                let value = self.narrow(blueprint.slot_types(self.graph.view())[slot], args[args.len() - 1]);
                self.set_slot(object, slot, value);
                return true;
            }
            (Op::MonitorEnter | Op::MonitorExit, _) => {
                self.count_lock(node, object, blueprint);
                return true;
            }
            (Op::Property(Property::Length), Blueprint::Array(_, length)) => self.int(length.into()),
            (Op::Property(_), _) => self.graph.class(blueprint.class(self.graph.view())),
            _ => return false,
        };
        self.graph.replace(node, result);
        true
    }

    /// Says whether that leaves nothing to keep.
    fn keep_contents_alive(&mut self, node: Value) -> bool {
        let mut kept = self.graph[node].args.clone();
        kept.extend(self.with_contents(kept.iter().copied()).into_iter().flat_map(|object| self.slots(object)));
        kept.retain(|&mut value| {
            let is_real = self.analysis.removable[value].is_none() && !self.graph[value].op.is_constant();
            self.graph[value].ty == Type::Ref && is_real
        });
        self.graph.nodes[node].args = kept;
        self.graph[node].args.is_empty()
    }

    fn allocate(&mut self, node: Value, blueprint: Blueprint) {
        let types = blueprint.slot_types(self.graph.view()).into_iter().map(Type::from).chain([Type::Int]);
        let mut slots: Args = types.map(|ty| self.graph.constant(ty, 0)).collect();
        let rule = if let Blueprint::Box(_) = blueprint {
            slots[0] = self.graph[node].args[0];
            "box"
        } else {
            "scalars"
        };
        self.objects.set(node, slots);
        let graph = &*self.graph;
        self.context.done(PASS, rule, self.pos, || format!("{} → nothing: it does not escape", graph.describe(node)));
    }

    /// What memory of this type would keep of the value.
    fn narrow(&mut self, ty: BasicType, value: Value) -> Value {
        let op = match ty {
            BasicType::Boolean => {
                let one = self.int(1);
                return self.emit(Op::Binary(BinaryOp::And), Type::Int, &[value, one]);
            }
            BasicType::Byte => UnaryOp::ToByte,
            BasicType::Char => UnaryOp::ToChar,
            BasicType::Short => UnaryOp::ToShort,
            _ => return value,
        };
        self.emit(Op::Unary(op), Type::Int, &[value])
    }

    fn count_lock(&mut self, node: Value, object: Value, blueprint: Blueprint) {
        let is_enter = self.graph[node].op == Op::MonitorEnter;
        let step = if is_enter { 1 } else { -1 };
        let slots = self.slots(object);
        let slot = slots.len() - 1;
        let count = slots[slot];
        if is_enter {
            let what = || {
                format!(
                    "the lock on a {} goes with it",
                    self.graph.view().class_name(blueprint.class(self.graph.view()))
                )
            };
            self.context.done(PASS, "lock", self.pos, what);
        } else if !matches!(self.graph.as_constant(count), Some(1..)) {
            let args = [self.int(0), count];
            let guard =
                self.graph.new_node(Op::Guard(Test::Less.holds(), Trap::Exception), Type::Void, &args, self.pos);
            self.graph.nodes[guard].state = Some(self.graph.state_before(node));
            self.place(guard);
        }
        let count = match self.graph.as_constant(count) {
            Some(count) => self.int(count + step),
            None => {
                let step = self.int(step);
                self.emit(Op::Binary(BinaryOp::Add), Type::Int, &[count, step])
            }
        };
        self.set_slot(object, slot, count);
    }

    /// A test of a removed object becomes a test of whether its outcome is 0, which the folds finish off.
    fn decide(&mut self, node: Value, cond: Cond) {
        let (a, b) = (self.graph[node].args[0], self.graph[node].args[1]);
        let removed = |(object, other): (Value, Value)| Some((object, other, self.analysis.removable[object]?));
        let Some((object, other, blueprint)) = removed((a, b)).or_else(|| removed((b, a))) else { return };
        let outcome = match (cond.test, blueprint) {
            (Test::Instance(..), _) if self.graph.as_class(other).is_none() => {
                let class = self.graph.class(blueprint.class(self.graph.view()));
                self.emit(Op::Test(Test::Subtype.holds()), Type::Int, &[class, other])
            }
            (Test::Instance(_, lookup), _) => {
                let class = self.graph.as_class(other).expect("the analysis saw it");
                let holds = type_checks::decide(
                    self.graph.view(),
                    RefFacts::instance(blueprint.class(self.graph.view())),
                    class,
                    lookup,
                ) == Some(true);
                self.int(holds.into())
            }
            (_, Blueprint::Box(method))
                if self.analysis.removable[other].is_none() && self.graph[other].op != Op::Const(0) =>
            {
                self.is_cached_as(method, self.slots(object)[0], other)
            }
            _ => self.int((object == other).into()),
        };
        let zero = self.int(0);
        let data = &mut self.graph.nodes[node];
        data.op = data.op.with_cond(Test::Equal.fails().negate_if(cond.negated));
        data.args[..2].copy_from_slice(&[outcome, zero]);
    }

    /// 1 if `other` is the object that boxing `value` takes from the cache. A box that is new is no other object.
    fn is_cached_as(&mut self, method: MethodId, value: Value, other: Value) -> Value {
        let (cache, first) = boxes::cache(self.graph.view(), method).expect("the analysis saw it");
        let ty = self.graph[value].ty;
        let offset = self.graph.constant(ty, -first);
        let length = self.graph.constant(ty, self.graph.view.array_length(cache).unwrap_or(0).into());
        let mut index = self.emit(Op::Binary(BinaryOp::Add), ty, &[value, offset]);
        let is_cached = self.emit(Op::Test(Test::Below.holds()), Type::Int, &[index, length]);
        if ty == Type::Long {
            index = self.emit(Op::Unary(UnaryOp::Convert(Kind::Int)), Type::Int, &[index]);
        }
        let address = [self.graph.object(cache), self.emit(Op::Binary(BinaryOp::Mul), Type::Int, &[index, is_cached])];
        let cached = self.emit(Op::Load(Place::Element(BasicType::Reference), Order::Plain), Type::Ref, &address);
        let is_same = self.emit(Op::Test(Test::Equal.holds()), Type::Int, &[cached, other]);
        self.emit(Op::Binary(BinaryOp::And), Type::Int, &[is_cached, is_same])
    }

    /// Keeps a node, with a state that describes the objects that it names.
    fn place(&mut self, node: Value) {
        self.graph.blocks[self.block].nodes.push(node);
        let Some(state) = self.graph[node].state.filter(|_| !self.objects.0.is_empty()) else { return };
        let mut named = self.with_contents(self.graph.state_values(node));
        named.sort_unstable();
        let objects: Vec<RemovedObject> = named.iter().map(|&object| self.describe(object)).collect();
        let map = |value: Value| named.binary_search(&value).map_or(value, |index| objects[index].marker);
        self.graph.nodes[node].state = Some(self.states.rewrite(self.graph, state, &map, &objects));
    }

    /// The object as it is now.
    fn describe(&mut self, object: Value) -> RemovedObject {
        let blueprint = self.analysis.removable[object].expect("it is removable");
        let marker = *self.markers.entry(object).or_insert_with(|| self.graph.removed_object(blueprint));
        let mut slots = self.slots(object).into_vec();
        let lock_count = slots.pop().filter(|&count| self.graph.as_constant(count) != Some(0));
        RemovedObject { marker, slots, lock_count }
    }
}
