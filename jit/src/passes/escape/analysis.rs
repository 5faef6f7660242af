//! Finds the objects that nothing outside the compiled code can reach, and that every use names for certain.
//!
//! A block parameter may name one too, if each edge hands it such an object of the same blueprint, and that object
//! has no other name from there on. So at any point two names are two objects.

use cranelift_entity::SecondaryMap;
use crease_vm::compiler::Blueprint;

use crate::ir::{Block, Flow, Graph, Op, Place, Property, Test, Type, Value};
use crate::passes::boxes;

/// An object with more fields or elements makes every exit too long.
const MAX_SLOTS: usize = 32;
const MAX_LENGTH: i64 = 16;

pub(super) struct Analysis {
    /// For each allocation and parameter that can go.
    pub removable: SecondaryMap<Value, Option<Blueprint>>,
    /// Those that are live at the start of each block, its own parameters aside.
    pub live: SecondaryMap<Block, Vec<Value>>,
    /// Each allocation that must stay, with the node that is to blame.
    pub escapes: Vec<(Value, Value)>,
}

fn blueprint(graph: &Graph, value: Value) -> Option<Blueprint> {
    match graph[value].op {
        Op::New(class) if class.ancestry().any(|class| class.name() == "java/lang/ref/Reference") => None,
        Op::New(class) => Some(Blueprint::Instance(class)).filter(|blueprint| blueprint.slots().len() <= MAX_SLOTS),
        Op::NewArray(class) => {
            let length = graph.as_constant(graph[value].args[0]).filter(|length| (0..=MAX_LENGTH).contains(length))?;
            Some(Blueprint::Array(class, length as u32))
        }
        op => op.boxing().map(Blueprint::Box),
    }
}

/// Which slot a load or store of the object is to, if that is certain.
pub(super) fn slot_of(graph: &Graph, access: Value, place: Place, blueprint: Blueprint) -> Option<usize> {
    match (place, blueprint) {
        (Place::Element(ty), Blueprint::Array(class, length)) => {
            let index =
                u32::try_from(graph.as_constant(graph[access].args[1])?).ok().filter(|&index| index < length)?;
            (Type::from(ty) == class.component()?.basic_type().into()).then_some(index as usize)
        }
        (Place::Field(field), _) if !field.is_static() && blueprint.class().is_subtype_of(field.class()) => {
            blueprint.slots().iter().position(|slot| slot.0 == field.offset())
        }
        _ => None,
    }
}

pub(super) fn analyse(graph: &Graph, flow: &Flow<Block>) -> Analysis {
    let mut found = Analysis { removable: SecondaryMap::new(), live: SecondaryMap::new(), escapes: Vec::new() };
    let mut allocations = Vec::new();
    // Each jump, with an operand and the parameter that takes it.
    let mut links = Vec::new();
    for &block in &flow.order {
        let data = &graph.blocks[block];
        for &node in &data.nodes {
            found.removable[node] = blueprint(graph, node);
            allocations.extend(found.removable[node].map(|_| node));
        }
        let jump = graph.terminator(block);
        if graph[jump].op == Op::Jump {
            let pairs = graph[jump].args.iter().zip(&graph.blocks[data.successors[0]].params);
            for (&arg, &param) in pairs.filter(|(arg, _)| graph[**arg].ty == Type::Ref) {
                found.removable[param] = found.removable[param].or(found.removable[arg]);
                links.push((block, arg, param));
            }
        }
    }
    if allocations.is_empty() {
        return found;
    }
    let mut blame = SecondaryMap::<Value, Option<Value>>::new();
    for &node in flow.order.iter().flat_map(|&block| &graph.blocks[block].nodes) {
        for (position, &arg) in graph[node].args.iter().enumerate() {
            if found.removable[arg].is_some_and(|blueprint| !is_harmless(graph, node, position, blueprint)) {
                (found.removable[arg], blame[arg]) = (None, Some(node));
            }
        }
    }
    let mut spread = |found: &mut Analysis| loop {
        let mut changed = false;
        for &(block, arg, param) in &links {
            let jump = graph.terminator(block);
            let has_other_name = || {
                found.live[graph.blocks[block].successors[0]].contains(&arg)
                    || graph[jump].args.iter().filter(|&&other| other == arg).count() > 1
            };
            if found.removable[arg] != found.removable[param] || found.removable[arg].is_some() && has_other_name() {
                let cause = blame[arg].or(blame[param]).or(Some(jump));
                (found.removable[arg], found.removable[param], blame[arg], blame[param]) = (None, None, cause, cause);
                changed = true;
            }
        }
        if !changed {
            break;
        }
    };
    spread(&mut found);
    if allocations.iter().any(|&node| found.removable[node].is_some()) {
        found.live = liveness(graph, flow, &found.removable);
        spread(&mut found);
    }
    found.escapes = allocations.into_iter().filter_map(|node| Some((node, blame[node]?))).collect();
    found
}

/// Whether `node` can do without the object that is its operand at `position`.
fn is_harmless(graph: &Graph, node: Value, position: usize, blueprint: Blueprint) -> bool {
    let (args, is_box) = (&graph[node].args, matches!(blueprint, Blueprint::Box(_)));
    match (graph[node].op, graph[node].op.cond().map(|cond| cond.test)) {
        (Op::Load(place), _) => position == 0 && slot_of(graph, node, place, blueprint).is_some(),
        (Op::Store(place), _) => position == 0 && !is_box && slot_of(graph, node, place, blueprint).is_some(),
        (Op::MonitorEnter | Op::MonitorExit, _) => !is_box,
        (Op::Property(Property::Length), _) => matches!(blueprint, Blueprint::Array(..)),
        (Op::Jump | Op::Property(Property::ClassOf), _) => true,
        _ if position > 1 => false,
        (_, Some(Test::Instance(..))) => graph.as_class(args[1]).is_some(),
        // A box may be the cache's, and so the same as another.
        (_, Some(Test::Equal)) => match (blueprint, &graph[args[1 - position]]) {
            (Blueprint::Box(method), other) if other.op != Op::Const(0) => {
                let may_go =
                    other.op.boxing().is_some() || matches!(other.op, Op::New(_) | Op::NewArray(_) | Op::Param);
                (position == 0 || !may_go) && boxes::cache(method).is_some()
            }
            _ => true,
        },
        _ => false,
    }
}

fn liveness(
    graph: &Graph,
    flow: &Flow<Block>,
    wanted: &SecondaryMap<Value, Option<Blueprint>>,
) -> SecondaryMap<Block, Vec<Value>> {
    let (mut live, mut homes) = (SecondaryMap::<Block, Vec<Value>>::new(), SecondaryMap::<Value, Block>::new());
    let mut work = Vec::new();
    for &block in &flow.order {
        for &node in graph.blocks[block].params.iter().chain(&graph.blocks[block].nodes) {
            homes[node] = block;
            for used in
                graph[node].args.iter().copied().chain(graph.state_values(node)).filter(|&used| wanted[used].is_some())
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
