//! Finds the parameters that always hold a vector object of one class. A walk cannot, where a loop's parameter gets its
//! class from its own next value, or from that of a loop around it.
//!
//! ```text
//! v1 = load v0.sum; jump b1(v1)                  v1 = load v0.sum; guard v1 has_class Int256Vector; jump b1(v1)
//! b1(v2): …; v5 = box Int256Vector(v4)           b1(v2), which is an Int256Vector: …
//!   jump b1(v5)
//! ```
//!
//! A value of no known class that enters such a loop is guarded to be of the same one.

use rustc_hash::FxHashMap;

use super::objects;
use crate::ir::{Block, ClassId, Dispatch, Facts, Flow, Graph, Lookup, Null, Op, RefFacts, Test, Trap, Type, Value};
use crate::passes::variables::StateCopies;
use crate::passes::{Context, PassId};

/// An operand of the jump that ends `from`, and the parameter that takes it.
pub(super) struct Link {
    pub from: Block,
    pub to: Block,
    pub position: usize,
    pub param: Value,
}

impl Link {
    /// Those of references.
    pub fn all(graph: &Graph, flow: &Flow<Block>) -> Vec<Link> {
        let mut links = Vec::new();
        for &to in &flow.order {
            for (position, &param) in graph.blocks[to].params.iter().enumerate() {
                let sources = flow.predecessors(to).iter().filter(|_| graph[param].ty == Type::Ref);
                links.extend(sources.map(|&from| Link { from, to, position, param }));
            }
        }
        links
    }

    pub fn arg(&self, graph: &Graph) -> Value {
        graph[graph.terminator(self.from)].args[self.position]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Belief {
    /// Nothing has come yet.
    Open,
    Class(ClassId),
    Unknown,
}

/// If the value's definition shows that it is an object of exactly one class.
pub(super) fn certain_class(graph: &Graph, value: Value) -> Option<ClassId> {
    match graph.declared[value] {
        Facts::Ref(facts) if facts.non_null && facts.exact => facts.class,
        _ => graph.class_made_by(value),
    }
}

pub(in crate::passes) fn round(graph: &mut Graph, context: &mut Context) -> bool {
    let nodes = || graph.blocks.values().flat_map(|data| &data.nodes);
    if graph.removed.is_empty() || !nodes().any(|&node| matches!(graph[node].op, Op::Box(_))) {
        return false;
    }
    let mut links = Link::all(graph, &graph.flow());
    links.retain(|link| certain_class(graph, link.param).is_none());
    let mut beliefs: FxHashMap<Value, Belief> = links.iter().map(|link| (link.param, Belief::Open)).collect();
    settle(graph, context, &links, &mut beliefs);
    beliefs.values_mut().filter(|belief| **belief == Belief::Open).for_each(|belief| *belief = Belief::Unknown);
    settle(graph, context, &links, &mut beliefs);

    let mut found = Vec::new();
    for link in &links {
        let Belief::Class(class) = beliefs[&link.param] else { continue };
        if belief_in(graph, &beliefs, link.arg(graph)) == Belief::Unknown {
            guard(graph, link, class);
        }
        found.push((link.param, link.to, class));
    }
    found.dedup();
    for &(param, block, class) in &found {
        graph.declare(param, Facts::Ref(RefFacts::instance(class)));
        let remark = || format!("{param} is always a {}", graph.view().class_name(class));
        context.done(PassId::VectorClasses, "carried", graph[graph.blocks[block].nodes[0]].pos, remark);
    }
    !found.is_empty() || tests_known_class(graph)
}

/// A walk learns a loop parameter's class only at its end, and so leaves the tests of it to the next.
fn tests_known_class(graph: &Graph) -> bool {
    let is_known =
        |param: Value| certain_class(graph, param).is_some_and(|it| objects::kind_of(graph.view(), it).is_some());
    let mut nodes = graph.blocks.values().flat_map(|data| &data.nodes).map(|&node| &graph[node]);
    nodes.any(|node| {
        let looks_at_class = node.op.cond().is_some() || matches!(node.op, Op::Call(_, Dispatch::Virtual));
        looks_at_class && graph[node.args[0]].op == Op::Param && is_known(node.args[0])
    })
}

fn belief_in(graph: &Graph, beliefs: &FxHashMap<Value, Belief>, value: Value) -> Belief {
    certain_class(graph, value).map(Belief::Class).or(beliefs.get(&value).copied()).unwrap_or(Belief::Unknown)
}

fn settle(graph: &Graph, context: &Context, links: &[Link], beliefs: &mut FxHashMap<Value, Belief>) {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for link in links {
            let old = beliefs[&link.param];
            let new = match belief_in(graph, beliefs, link.arg(graph)) {
                Belief::Open => old,
                Belief::Unknown if context.speculate && can_guard(graph, link) => old,
                brought @ Belief::Class(class)
                    if old == Belief::Open && objects::kind_of(graph.view(), class).is_some() =>
                {
                    brought
                }
                brought if brought == old => old,
                _ => Belief::Unknown,
            };
            changed |= beliefs.insert(link.param, new) != Some(new);
        }
    }
}

/// A guard fails to the start of the loop's turn, which is the state of its poll.
fn can_guard(graph: &Graph, link: &Link) -> bool {
    let first = &graph[graph.blocks[link.to].nodes[0]];
    let is_null = graph.as_constant(link.arg(graph)).is_some();
    first.op == Op::Poll && !is_null && !graph.has_trapped(first.pos, Trap::TypeProfile)
}

fn guard(graph: &mut Graph, link: &Link, class: ClassId) {
    let poll = graph[graph.blocks[link.to].nodes[0]].clone();
    let args = graph[graph.terminator(link.from)].args.clone();
    let passed: FxHashMap<Value, Value> = graph.blocks[link.to].params.iter().copied().zip(args).collect();
    let on_edge = |value| passed.get(&value).copied().unwrap_or(value);
    let state = poll.state.map(|state| StateCopies::default().rewrite(graph, state, &on_edge, &[]));

    let op = Op::Guard(Test::Instance(Null::Fails, Lookup::Exact).holds(), Trap::TypeProfile);
    let operands = [link.arg(graph), graph.class(class)];
    let guard = graph.new_node(op, Type::Void, &operands, poll.pos);
    graph.nodes[guard].state = state;
    let nodes = &mut graph.blocks[link.from].nodes;
    nodes.insert(nodes.len() - 1, guard);
}
