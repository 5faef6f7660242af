//! Finds the objects that nothing outside the compiled code can reach, and that every use names for certain.
//!
//! A block parameter may name one too, if each edge hands it such an object of the same blueprint, and that object
//! has no other name from there on. So at any point two names are two objects.

use cranelift_entity::SecondaryMap;

use super::nests::{self, Nest};
use crate::ir::{Block, Blueprint, Flow, Graph, Lookup, Op, Place, Property, Test, Type, Value};
use crate::passes::boxes;

/// An object with more fields or elements makes every exit too long.
const MAX_SLOTS: usize = 32;
const MAX_LENGTH: i64 = 64;

/// The values that are live at the start of each block, its own parameters aside.
pub(super) type Liveness = SecondaryMap<Block, Vec<Value>>;

pub(super) struct Analysis {
    /// For each allocation and parameter that can go.
    pub removable: SecondaryMap<Value, Option<Blueprint>>,
    pub live: Liveness,
    /// Each allocation that must stay, with the node that is to blame.
    pub escapes: Vec<(Value, Value)>,
}

fn blueprint(graph: &Graph, value: Value) -> Option<Blueprint> {
    let view = graph.view();
    match graph[value].op {
        Op::New(class) => {
            // The collector must see a reference object, to clear it.
            let is_reference = view.ancestry(class).any(|class| view.class(class).name == "java/lang/ref/Reference");
            (!is_reference && view.instance_fields(class).len() <= MAX_SLOTS).then_some(Blueprint::Instance(class))
        }
        Op::NewArray(class) => {
            let length = graph.as_constant(graph[value].args[0]).filter(|length| (0..=MAX_LENGTH).contains(length))?;
            Some(Blueprint::Array(class, length as u32))
        }
        _ => graph.boxing(value).map(Blueprint::Box),
    }
}

/// Which slot a load or store of the object is to, if that is certain.
pub(super) fn slot_of(graph: &Graph, access: Value, place: Place, blueprint: Blueprint) -> Option<usize> {
    let view = graph.view();
    match (place, blueprint) {
        (Place::Element(ty), Blueprint::Array(class, length)) => {
            let index =
                u32::try_from(graph.as_constant(graph[access].args[1])?).ok().filter(|&index| index < length)?;
            (Type::from(ty) == view.element_type(class)?.into()).then_some(index as usize)
        }
        (Place::Field(field), _) => view.instance_fields(blueprint.class(view)).iter().position(|&own| own == field),
        _ => None,
    }
}

/// What may be removed, before anything is known of escapes.
pub(super) struct Survey {
    pub allocations: Vec<Value>,
    /// For each allocation, and each parameter that one reaches.
    pub names: SecondaryMap<Value, Option<Blueprint>>,
    pub links: Vec<Link>,
    /// The uses that need the real object.
    pub leaks: Vec<Leak>,
    /// The block of each allocation and parameter.
    pub homes: SecondaryMap<Value, Block>,
}

/// An operand of the jump that ends `block`, and the parameter that takes it.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub block: Block,
    pub arg: Value,
    pub param: Value,
}

#[derive(Clone, Copy)]
pub(super) struct Leak {
    pub name: Value,
    pub user: Value,
    pub block: Block,
}

impl Survey {
    /// `None` if nothing is allocated.
    pub fn of(graph: &Graph, flow: &Flow<Block>) -> Option<Survey> {
        let mut allocations = Vec::new();
        let mut names = SecondaryMap::<Value, Option<Blueprint>>::new();
        let mut homes = SecondaryMap::new();
        let mut links = Vec::new();
        for &block in &flow.order {
            let data = &graph.blocks[block];
            for &node in &data.nodes {
                if let Some(blueprint) = blueprint(graph, node) {
                    names[node] = Some(blueprint);
                    homes[node] = block;
                    allocations.push(node);
                }
            }
            let jump = graph.terminator(block);
            if graph[jump].op == Op::Jump {
                let pairs = graph[jump].args.iter().zip(&graph.blocks[data.successors[0]].params);
                for (&arg, &param) in pairs.filter(|(arg, _)| graph[**arg].ty == Type::Ref) {
                    names[param] = names[param].or(names[arg]);
                    homes[param] = data.successors[0];
                    links.push(Link { block, arg, param });
                }
            }
        }
        if allocations.is_empty() {
            return None;
        }
        let mut leaks = Vec::new();
        for &block in &flow.order {
            for &user in &graph.blocks[block].nodes {
                for (position, &name) in graph[user].args.iter().enumerate() {
                    if names[name].is_some_and(|blueprint| !is_harmless(graph, user, position, blueprint)) {
                        leaks.push(Leak { name, user, block });
                    }
                }
            }
        }
        Some(Survey { allocations, names, links, leaks, homes })
    }
}

pub(super) fn analyse(graph: &Graph, flow: &Flow<Block>, survey: &Survey) -> Analysis {
    let mut found = Analysis { removable: survey.names.clone(), live: SecondaryMap::new(), escapes: Vec::new() };
    let mut blame = SecondaryMap::<Value, Option<Value>>::new();
    let nests = nests::find(graph, flow, survey);
    let is_nested = |leak: &Leak| nests.iter().any(|nest| (nest.store, nest.object) == (leak.user, leak.name));
    for leak in survey.leaks.iter().filter(|leak| !is_nested(leak)) {
        found.removable[leak.name] = None;
        blame[leak.name] = blame[leak.name].or(Some(leak.user));
    }
    spread_escapes(graph, &survey.links, &mut found, &mut blame);
    keep_contents(&nests, &mut found, &mut blame);
    if survey.allocations.iter().any(|&node| found.removable[node].is_some()) {
        found.live = liveness(graph, flow, |value| found.removable[value].is_some());
        spread_escapes(graph, &survey.links, &mut found, &mut blame);
        for nest in &nests {
            if found.removable[nest.object].is_some() && !nest.is_certain(graph, flow, &nests, &found.live) {
                found.removable[nest.object] = None;
                blame[nest.object] = Some(nest.store);
            }
        }
        keep_contents(&nests, &mut found, &mut blame);
    }
    found.escapes = survey.allocations.iter().filter_map(|&node| Some((node, blame[node]?))).collect();
    found
}

impl Link {
    /// Whether its object would have two names after it.
    pub fn makes_alias(self, graph: &Graph, live: &Liveness) -> bool {
        let passed = &graph[graph.terminator(self.block)].args;
        let is_still_live = live[graph.blocks[self.block].successors[0]].contains(&self.arg);
        is_still_live || passed.iter().filter(|&&other| other == self.arg).count() > 1
    }
}

/// Keeps both ends of each link whose ends differ, or whose object would have two names after it.
fn spread_escapes(graph: &Graph, links: &[Link], found: &mut Analysis, blame: &mut SecondaryMap<Value, Option<Value>>) {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &link @ Link { block, arg, param } in links {
            let jump = graph.terminator(block);
            let has_other_name = || link.makes_alias(graph, &found.live);
            if found.removable[arg] != found.removable[param] || found.removable[arg].is_some() && has_other_name() {
                let cause = blame[arg].or(blame[param]).or(Some(jump));
                for end in [arg, param] {
                    found.removable[end] = None;
                    blame[end] = cause;
                }
                changed = true;
            }
        }
    }
}

/// Keeps what is stored in an object that is kept.
fn keep_contents(nests: &[Nest], found: &mut Analysis, blame: &mut SecondaryMap<Value, Option<Value>>) {
    while let Some(nest) =
        nests.iter().find(|nest| found.removable[nest.holder].is_none() && found.removable[nest.object].is_some())
    {
        found.removable[nest.object] = None;
        blame[nest.object] = Some(nest.store);
    }
}

/// Whether `node` can do without the object that is its operand at `position`.
fn is_harmless(graph: &Graph, node: Value, position: usize, blueprint: Blueprint) -> bool {
    let args = &graph[node].args;
    let is_box = matches!(blueprint, Blueprint::Box(_));
    match (graph[node].op, graph[node].op.cond().map(|cond| cond.test)) {
        (Op::Load(place, _), _) => position == 0 && slot_of(graph, node, place, blueprint).is_some(),
        (Op::Store(place, _), _) => position == 0 && !is_box && slot_of(graph, node, place, blueprint).is_some(),
        (Op::MonitorEnter | Op::MonitorExit, _) => !is_box,
        (Op::Property(Property::Length), _) => matches!(blueprint, Blueprint::Array(..)),
        (Op::Jump | Op::KeepAlive | Op::Property(Property::ClassOf), _) => true,
        _ if position > 1 => false,
        (_, Some(Test::Instance(_, lookup))) => graph.as_class(args[1]).is_some() || lookup == Lookup::General,
        // A box may be the cache's, and so the same as another.
        (_, Some(Test::Equal)) => match (blueprint, &graph[args[1 - position]]) {
            (Blueprint::Box(method), other) if other.op != Op::Const(0) => {
                let may_go = graph.boxing(args[1 - position]).is_some()
                    || matches!(other.op, Op::New(_) | Op::NewArray(_) | Op::Param);
                (position == 0 || !may_go) && boxes::cache(graph.view(), method).is_some()
            }
            _ => true,
        },
        _ => false,
    }
}

pub(super) fn liveness(graph: &Graph, flow: &Flow<Block>, is_wanted: impl Fn(Value) -> bool) -> Liveness {
    let mut live = Liveness::new();
    let mut homes = SecondaryMap::<Value, Block>::new();
    let mut work = Vec::new();
    for &block in &flow.order {
        for &node in graph.blocks[block].params.iter().chain(&graph.blocks[block].nodes) {
            homes[node] = block;
            for used in graph[node].args.iter().copied().chain(graph.state_values(node)).filter(|&used| is_wanted(used))
            {
                work.push(block);
                while let Some(block) = work.pop() {
                    if block != homes[used] && !live[block].contains(&used) {
                        live[block].push(used);
                        work.extend(flow.predecessors(block));
                    }
                }
            }
        }
    }
    live
}
