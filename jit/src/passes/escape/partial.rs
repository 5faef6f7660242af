//! Partial escape analysis: an object that escapes only on some paths is made at the start of those.
//!
//! ```text
//! v1 = new Span; store v1.from = v0        v1 = new Span; store v1.from = v0
//! if v0 < 5 then b1 else b2                if v0 < 5 then b1 else b2
//! b1: store Test.kept = v1                 b1: v2 = new Span; v2.from = v1.from; store Test.kept = v2
//! ```
//!
//! The original then no longer escapes, and goes. In each block an object is either *real* throughout or not at all. It
//! is real where it escapes, and from there on. Making it is a safepoint, which needs a frame state, so it is real too
//! in whatever leads to a block that has none at its start, or to a merge at which it is real.

use cranelift_entity::SecondaryMap;
use crease_classfile::BasicType;
use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::{Leak, Link, Liveness, Survey, liveness};
use crate::ir::{Block, Blueprint, Dispatch, Flow, Graph, Op, Order, Place, Type, Value};
use crate::passes::variables::{Originals, rename};
use crate::passes::{Context, PassId};

/// The copies may be made this often, for each time that the originals were.
const WORTHWHILE: f32 = 0.75;
/// A box that has moved is made by a call, and so must be rarer.
const WORTHWHILE_FOR_BOXES: f32 = 0.25;
/// For the copies of one object together.
const MAX_STORES: usize = 64;

/// An object, and a block at whose start it must be made.
type Boundary = (Value, Block);

pub(super) fn sink(graph: &mut Graph, context: &mut Context, flow: &Flow<Block>, survey: &Survey) -> bool {
    // Most objects escape in the very block that makes them.
    let is_at_home = |leak: &&Leak| leak.block == survey.homes[leak.name];
    let hopeless: FxHashSet<Value> = survey.leaks.iter().filter(is_at_home).map(|leak| leak.name).collect();
    if survey.allocations.iter().all(|object| hopeless.contains(object)) {
        return false;
    }
    let is_name = |value: Value| survey.names[value].is_some() && !hopeless.contains(&value);
    let live = liveness(graph, flow, is_name);
    let mut spread = Spread { graph, flow, survey, live: &live, real: FxHashSet::default(), work: Vec::new() };
    let boundaries = spread.run(is_name);
    let chosen = worthwhile(graph, flow, survey, &spread.real, boundaries);
    if chosen.is_empty() {
        return false;
    }
    let mut originals = Originals::new();
    for (object, block) in chosen {
        let blueprint = survey.names[object].expect("it is a name");
        let copy = make_copy(graph, object, blueprint, block);
        context.done(PassId::PartialEscape, "rare-path", graph[copy].pos, || {
            format!("`{}` is made only here, where it escapes", graph.describe(copy))
        });
        originals[object] = Some(object);
        originals[copy] = Some(object);
    }
    rename(graph, &originals);
    true
}

/// Finds the blocks in which each object is real.
struct Spread<'a> {
    graph: &'a Graph,
    flow: &'a Flow<Block>,
    survey: &'a Survey,
    live: &'a Liveness,
    real: FxHashSet<(Value, Block)>,
    work: Vec<(Value, Block)>,
}

impl Spread<'_> {
    fn run(&mut self, is_name: impl Fn(Value) -> bool) -> Vec<Boundary> {
        let Spread { graph, flow, survey, live, .. } = *self;
        let mut links = FxHashMap::<(Value, Block), Vec<Link>>::default();
        for &link in &survey.links {
            let ends = [(link.arg, link.block), (link.param, survey.homes[link.param])];
            let is_sound = is_name(link.arg) && is_name(link.param) && !link.makes_alias(graph, live);
            for end in ends.into_iter().filter(|&(name, _)| survey.names[name].is_some()) {
                links.entry(end).or_default().push(link);
                if !is_sound || survey.names[link.arg] != survey.names[link.param] {
                    self.mark(end);
                }
            }
        }
        for leak in &survey.leaks {
            self.mark((leak.name, leak.block));
        }
        let mut candidates = Vec::new();
        while let Some((name, block)) = self.work.pop() {
            if !is_name(name) {
                continue;
            }
            for link in links.get(&(name, block)).into_iter().flatten() {
                self.mark((link.arg, link.block));
                self.mark((link.param, survey.homes[link.param]));
            }
            for &next in graph.blocks[block].successors.iter().filter(|&&next| live[next].contains(&name)) {
                self.mark((name, next));
            }
            match flow.predecessors(block) {
                _ if block == survey.homes[name] => {}
                &[from] if anchor(graph, block).is_some() => candidates.push((name, block, from)),
                all => all.iter().for_each(|&from| self.mark((name, from))),
            }
        }
        candidates.retain(|&(name, _, from)| !self.real.contains(&(name, from)));
        candidates.into_iter().map(|(name, block, _)| (name, block)).collect()
    }

    fn mark(&mut self, place: (Value, Block)) {
        if self.real.insert(place) {
            self.work.push(place);
        }
    }
}

/// The first node of a block, if the state before that is known.
fn anchor(graph: &Graph, block: Block) -> Option<Value> {
    let first = graph.blocks[block].nodes[0];
    matches!(graph[first].op, Op::Anchor | Op::Call(..)).then_some(first)
}

/// Names that pass an object to one another are a *family*, which goes or stays as a whole.
fn worthwhile(
    graph: &Graph,
    flow: &Flow<Block>,
    survey: &Survey,
    real: &FxHashSet<(Value, Block)>,
    mut boundaries: Vec<Boundary>,
) -> Vec<Boundary> {
    #[derive(Clone, Default)]
    struct Balance {
        saved: f32,
        spent: f32,
        stores: usize,
        is_locked: bool,
    }
    if boundaries.is_empty() {
        return boundaries;
    }
    let mut elders = SecondaryMap::<Value, Option<Value>>::new();
    let family = |elders: &SecondaryMap<Value, Option<Value>>, name: Value| {
        std::iter::successors(Some(name), |&name| elders[name]).last().unwrap_or(name)
    };
    let is_virtual_link = |link: &&Link| survey.names[link.arg].is_some() && !real.contains(&(link.arg, link.block));
    for link in survey.links.iter().filter(is_virtual_link) {
        let [one, other] = [link.arg, link.param].map(|name| family(&elders, name));
        if one != other {
            elders[one] = Some(other);
        }
    }

    let mut balances = FxHashMap::<Value, Balance>::default();
    for &object in survey.allocations.iter().filter(|&&object| !real.contains(&(object, survey.homes[object]))) {
        balances.entry(family(&elders, object)).or_default().saved += graph.blocks[survey.homes[object]].frequency;
    }
    for &(name, block) in &boundaries {
        let balance = balances.entry(family(&elders, name)).or_default();
        balance.spent += graph.blocks[block].frequency;
        balance.stores += 1 + survey.names[name].map_or(0, |blueprint| blueprint.slot_types(graph.view()).len());
    }
    // A copy would not have the original's lock.
    for &node in flow.order.iter().flat_map(|&block| &graph.blocks[block].nodes) {
        if graph[node].op == Op::MonitorEnter {
            balances.entry(family(&elders, graph[node].args[0])).or_default().is_locked = true;
        }
    }
    boundaries.retain(|&(name, _)| {
        let balance = &balances[&family(&elders, name)];
        let share =
            if matches!(survey.names[name], Some(Blueprint::Box(_))) { WORTHWHILE_FOR_BOXES } else { WORTHWHILE };
        !balance.is_locked && balance.stores <= MAX_STORES && balance.spent < share * balance.saved
    });
    boundaries.sort_unstable();
    boundaries
}

/// Puts a copy of `object` just before the first node of `block` that does anything.
fn make_copy(graph: &mut Graph, object: Value, blueprint: Blueprint, block: Block) -> Value {
    let mut later = std::mem::take(&mut graph.blocks[block].nodes);
    // The copies of other objects may be there already, and they have the same state.
    let with_state = *later.iter().find(|&&node| graph[node].state.is_some()).expect("the block has an anchor");
    let state = graph.state_before(with_state);
    let pos = graph.states[state].pos;
    if graph[later[0]].op == Op::Anchor {
        graph.blocks[block].nodes.push(later.remove(0));
    }

    let slots = slots(graph, blueprint);
    let mut contents = Vec::new();
    for &(place, index) in &slots {
        let address: Vec<Value> = [object].into_iter().chain(index).collect();
        contents.push(graph.append(block, Op::Load(place, Order::Plain), place.basic_type().into(), &address, pos));
    }
    let (op, args) = match blueprint {
        Blueprint::Instance(class) => (Op::New(class), Vec::new()),
        Blueprint::Array(class, length) => (Op::NewArray(class), vec![graph.constant(Type::Int, length.into())]),
        Blueprint::Box(method) => (Op::Call(method, Dispatch::Direct), std::mem::take(&mut contents)),
        Blueprint::Vector(_) => unreachable!("only `vector-boxes` removes those"),
    };
    let copy = graph.append(block, op, Type::Ref, &args, pos);
    graph.nodes[copy].state = Some(state);
    for ((place, index), content) in slots.into_iter().zip(contents) {
        let args: Vec<Value> = [copy].into_iter().chain(index).chain([content]).collect();
        // Whatever the program's own stores promised, the copy is whole before it is published.
        let order = if index.is_none() { Order::Final } else { Order::Plain };
        graph.append(block, Op::Store(place, order), Type::Void, &args, pos);
    }
    graph.blocks[block].nodes.extend(later);
    copy
}

/// The place of each, and for an element its index.
fn slots(graph: &mut Graph, blueprint: Blueprint) -> Vec<(Place, Option<Value>)> {
    let class = blueprint.class(graph.view());
    let Blueprint::Array(_, length) = blueprint else {
        return graph.view.instance_fields(class).iter().map(|&field| (Place::Field(field), None)).collect();
    };
    let ty = graph.view().element_type(class).expect("it is an array class");
    let place = Place::Element(if ty == BasicType::Boolean { BasicType::Byte } else { ty });
    (0..length).map(|index| (place, Some(graph.constant(Type::Int, index.into())))).collect()
}
