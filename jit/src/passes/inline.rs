//! Replaces a direct call with a copy of the callee. The walk goes on into the copy, so the arguments' constants and
//! classes prune it before its own calls are considered.
//!
//! ```text
//! v1 = call Point.getX(v0)        v1 = load v0.x
//! ```
//!
//! A callee's size counts the instructions that have run, moves and constants aside: the rest costs nothing.

use rustc_hash::FxHashSet;

use super::walk::{Rewrite, Subgraph, Walk};
use super::{PassId, vector_api};
use crate::ir::{Dispatch, Graph, KnownClass, MethodId, MethodInfo, Op, Trap, Value};

/// No larger than the call that it replaces.
const TRIVIAL_SIZE: usize = 5;
const SMALL_SIZE: usize = 16;
const HOT_SIZE: usize = 110;
/// The least frequencies at which small and larger callees are inlined, for each call of the method being compiled.
const SMALL_FREQUENCY: f32 = 0.01;
const HOT_FREQUENCY: f32 = 0.05;
/// A call that is made this often counts as in a loop.
const LOOP_FREQUENCY: f32 = 4.0;
/// A larger callee must also be called once in so many runs of the method's hottest block, unless it is promising.
const SPREAD: f32 = 200.0;
/// A callee whose own compilation came to more nodes than this is better called.
const MAX_COMPILED_NODES: usize = 300;
/// How much the limits grow when an argument is a new or constant object, which inlining may remove or fold.
const PROMISING: usize = 2;
/// For a whole compilation: one for the small callees, and one for the others.
const BUDGET: usize = 1000;
/// A long run of larger callees costs much compile time, and saves little but their calls.
const BUDGET_OUTSIDE_LOOPS: usize = 200;
/// Nothing is inlined into a graph that has had so many nodes.
const MAX_NODES: usize = 20_000;
/// An operation of the Vector API comes as hundreds of nodes. Each that is compiled, and so folds them away, allows
/// for so many more, up to the second figure.
const NODES_FOR_VECTOR_OPERATION: usize = 600;
const MAX_EARNED_NODES: usize = 150_000;
const MAX_DEPTH: usize = 16;
/// A loop that has been inlined must not lose its own callees by that.
const MAX_DEPTH_IN_LOOP: usize = 32;
const MAX_FORCED_DEPTH: usize = 80;
/// How many copies of a method that follows a structure may be inside one another.
const MAX_STRUCTURAL_COPIES: usize = 8;

/// The sizes of the callees inlined so far.
#[derive(Default)]
pub(super) struct Budgets {
    small: usize,
    hot: usize,
    earned_nodes: usize,
    /// Those that had a new object for their receiver.
    visited: FxHashSet<(MethodId, Value)>,
}

/// Why a callee is inlined.
#[derive(Clone, Copy)]
enum Reason {
    Forced,
    Trivial,
    Small,
    Hot,
}

impl Reason {
    fn rule(self) -> &'static str {
        match self {
            Reason::Forced => "forced",
            Reason::Trivial => "trivial",
            Reason::Small => "small",
            Reason::Hot => "hot",
        }
    }
}

impl Budgets {
    /// For when much of what has been inlined is about to fold away.
    pub fn refund(&mut self) {
        self.small /= 2;
        self.hot /= 2;
    }

    pub fn note_vector_operation(&mut self) {
        self.earned_nodes = (self.earned_nodes + NODES_FOR_VECTOR_OPERATION).min(MAX_EARNED_NODES);
    }

    fn charge(&mut self, reason: Reason, size: usize) {
        match reason {
            Reason::Forced | Reason::Trivial => {}
            Reason::Small => self.small += size,
            Reason::Hot => self.hot += size,
        }
    }
}

pub(super) fn fold(walk: &mut Walk, call: Value) -> Option<Rewrite> {
    let Op::Call(callee, Dispatch::Direct) = walk.graph[call].op else { return None };
    if walk.graph.boxing(call).is_some() || walk.frequency() == 0.0 {
        return None;
    }
    let pos = walk.graph[call].pos;
    let size = walk.view().inlined_size(callee, walk.context.speculate)?;
    match decide(walk, call, callee, size) {
        Ok(reason) => {
            walk.context.inlined.charge(reason, size);
            walk.context.inlined.visited.extend(new_receiver(walk.graph, call).map(|receiver| (callee, receiver)));
            let rewrite = splice(walk, call, callee, reason.rule());
            let is_allowed = walk.context.allows(PassId::Inline, reason.rule());
            if rewrite.is_none() || !is_allowed {
                let rule = if is_allowed { "unsupported" } else { "disabled" };
                walk.context.refuse(pos, callee, Refusal { rule, excess: None });
            }
            rewrite
        }
        Err(refusal) => {
            walk.context.refuse(pos, callee, refusal);
            None
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Refusal {
    pub rule: &'static str,
    /// What was found, and its limit.
    pub excess: Option<(usize, usize)>,
}

fn at_most(rule: &'static str, found: usize, limit: usize) -> Result<(), Refusal> {
    if found <= limit { Ok(()) } else { Err(Refusal { rule, excess: Some((found, limit)) }) }
}

fn unless(rule: &'static str, is_so: bool) -> Result<(), Refusal> {
    if is_so { Err(Refusal { rule, excess: None }) } else { Ok(()) }
}

fn decide(walk: &Walk, call: Value, callee: MethodId, size: usize) -> Result<Reason, Refusal> {
    let graph = &*walk.graph;
    let view = graph.view();
    let spent = &walk.context.inlined;
    let info = view.method(callee);
    let callers = || graph.call_chain(graph[call].pos).map(|pos| graph.method_at(pos));
    unless("excluded", info.forbids_inlining || info.changes_thread && !graph.changes_thread())?;
    unless("unspecialised", vector_api::awaits_constants(walk, call))?;
    at_most("graph-size", graph.nodes.len(), MAX_NODES + spent.earned_nodes)?;
    at_most("depth", callers().count(), MAX_FORCED_DEPTH)?;

    let is_small = size <= SMALL_SIZE;
    let copies = callers().filter(|&caller| caller == callee).count();
    let most_copies = if follows_structure(graph, call, &info) || visits_new_part(walk, call, callee) {
        MAX_STRUCTURAL_COPIES
    } else if is_small && spent.small + spent.hot <= HOT_SIZE {
        2
    } else {
        1
    };
    at_most("recursion", copies, most_copies)?;
    if info.forces_inlining {
        return Ok(Reason::Forced);
    }
    if size <= TRIVIAL_SIZE && copies == 0 {
        return Ok(Reason::Trivial);
    }
    let frequency = walk.frequency();
    let depth = callers().filter(|&caller| !view.method(caller).forces_inlining).count();
    let may_go_deep = frequency >= LOOP_FREQUENCY || new_receiver(graph, call).is_some();
    at_most("depth", depth, if may_go_deep { MAX_DEPTH_IN_LOOP } else { MAX_DEPTH })?;

    let is_promising = graph.arguments(call).iter().any(|&arg| is_new_or_constant(graph, arg));
    if is_small {
        unless("rare", frequency < SMALL_FREQUENCY && !is_promising)?;
        at_most("budget", spent.small + size, BUDGET)?;
        return Ok(Reason::Small);
    }
    let scale = if is_promising { PROMISING } else { 1 };
    if copies == 0 {
        at_most("compiled-size", view.compiled_size(callee).unwrap_or(0), MAX_COMPILED_NODES * scale)?;
    }
    at_most("size", size, HOT_SIZE * scale)?;
    unless("unprofiled", !walk.context.speculate || !view.has_run(callee))?;
    let is_off_the_hot_path = !is_promising && frequency < walk.context.hottest / SPREAD;
    unless("rare", frequency < HOT_FREQUENCY || is_off_the_hot_path)?;
    let saves_only_a_call = !is_promising && frequency < LOOP_FREQUENCY;
    at_most("budget", spent.hot + size, if saves_only_a_call { BUDGET_OUTSIDE_LOOPS } else { BUDGET })?;
    Ok(Reason::Hot)
}

/// Adapters and combinators call themselves on the parts of a structure, which ends where what is known does.
fn follows_structure(graph: &Graph, call: Value, callee: &MethodInfo) -> bool {
    let has_constant_receiver = graph.arguments(call).first().is_some_and(|&first| graph.as_object(first).is_some());
    callee.is_lambda_form || has_constant_receiver && graph.view.class(callee.class).is_hidden
}

/// So do the parts of a chain that was made here. One that the recursion makes itself need not end.
fn visits_new_part(walk: &Walk, call: Value, callee: MethodId) -> bool {
    let graph = &*walk.graph;
    new_receiver(graph, call).is_some_and(|part| {
        !walk.context.inlined.visited.contains(&(callee, part))
            && graph.call_chain(graph[part].pos).all(|pos| graph.method_at(pos) != callee)
    })
}

fn new_receiver(graph: &Graph, call: Value) -> Option<Value> {
    graph.arguments(call).first().copied().filter(|&first| matches!(graph[first].op, Op::New(_)))
}

/// Whether inlining may remove the object, or fold what is read from it.
fn is_new_or_constant(graph: &Graph, value: Value) -> bool {
    match graph[value].op {
        Op::Object(object) => graph.view.class_of(object) != graph.view.known_class(KnownClass::String),
        Op::New(_) => true,
        _ => graph.boxing(value).is_some(),
    }
}

pub(super) fn splice(walk: &mut Walk, call: Value, callee: MethodId, rule: &'static str) -> Option<Rewrite> {
    let frequency = walk.frequency();
    let entry = walk.graph.new_block(frequency);
    let view = walk.graph.view.clone();
    let exits = view.build_inlined(walk.graph, callee, call, entry, walk.context.speculate)?;
    let handler = walk.open_handler();
    let graph = &mut *walk.graph;
    for exit in exits.throws {
        if let Some(handler) = handler {
            graph.terminate(exit.block, Op::Jump, exit.value.as_slice(), &[handler], exit.pos);
        } else {
            let op = Op::DeoptThrowing(Some(Trap::Exception));
            let throw = graph.terminate(exit.block, op, exit.value.as_slice(), &[], exit.pos);
            graph.nodes[throw].state = graph[call].state;
        }
    }
    Rewrite::splice(rule, Subgraph::new(graph, entry, call, frequency, exits.returns, "its body".to_owned()))
}
