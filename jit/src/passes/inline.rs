//! Replaces a direct call with a copy of the callee. The walk goes on into the copy, so the arguments' constants and
//! classes prune it before its own calls are considered.
//!
//! A callee's size counts the instructions that have run, moves and constants aside: the rest costs nothing.

use crease_vm::class::{Dispatch, Hints, Method};
use crease_vm::code::Inst;
use crease_vm::compiler::Trap;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::walk::{Rewrite, Subgraph, Walk};
use crate::build;
use crate::ir::{Graph, Op, Value, method_name};

/// No larger than the call that it replaces.
const TRIVIAL_SIZE: usize = 5;
const SMALL_SIZE: usize = 16;
const HOT_SIZE: usize = 110;
/// The least frequencies at which small and larger callees are inlined, for each call of the method being compiled.
const SMALL_FREQUENCY: f32 = 0.01;
const HOT_FREQUENCY: f32 = 0.05;
/// A larger callee must also be called once in so many runs of the method's hottest block, unless it is promising.
const SPREAD: f32 = 200.0;
/// A callee whose own compilation came to more nodes than this is better called.
const MAX_COMPILED_NODES: usize = 300;
/// How much the limits grow when an argument is a new or constant object, which inlining may remove or fold.
const PROMISING: usize = 2;
/// For a whole compilation: one for the small callees, and one for the others.
const BUDGET: usize = 1000;
/// Nothing is inlined into a graph that has had so many nodes.
const MAX_NODES: usize = 20_000;
const MAX_DEPTH: usize = 16;
const MAX_FORCED_DEPTH: usize = 80;

/// The hot nodes in each method's latest compilation.
#[derive(Default)]
pub(crate) struct CompiledSizes(Mutex<FxHashMap<&'static Method, usize>>);

impl CompiledSizes {
    pub fn record(&self, method: &'static Method, graph: &Graph) {
        let hot = graph.flow().order.into_iter().map(|block| &graph.blocks[block]).filter(|data| !data.is_cold());
        self.0.lock().insert(method, hot.map(|data| data.nodes.len()).sum());
    }
}

pub(super) fn fold(walk: &mut Walk, call: Value) -> Option<Rewrite> {
    let op @ Op::Call(callee, Dispatch::Direct) = walk.graph[call].op else { return None };
    if op.boxing().is_some() || walk.frequency() == 0.0 {
        return None;
    }
    let size = size_of(callee, walk.context.speculate)?;
    match decide(walk, call, callee, size) {
        Ok(rule) => {
            match rule {
                "small" => walk.context.inlined_small += size,
                "hot" => walk.context.inlined_hot += size,
                _ => {}
            }
            splice(walk, call, callee, rule)
        }
        Err(refusal) => {
            let (rule, pos) = (refusal.rule, walk.graph[call].pos);
            walk.context.missed("inline", rule, walk.graph, pos, || match refusal.excess {
                Some((found, limit)) => format!("{} not inlined: {rule} {found}, limit {limit}", method_name(callee)),
                None => format!("{} not inlined: it is {rule}", method_name(callee)),
            });
            None
        }
    }
}

fn size_of(method: &Method, speculate: bool) -> Option<usize> {
    let (code, profile) = method.code().zip(method.profile())?;
    let is_pruned = speculate && profile.was_reached(0);
    let is_free = |inst: &Inst| matches!(inst, Inst::Move { .. } | Inst::Const { .. } | Inst::Goto { .. });
    Some(
        code.insts
            .iter()
            .zip(0..)
            .filter(|&(inst, pc)| !is_free(inst) && (!is_pruned || profile.was_reached(pc)))
            .count(),
    )
}

struct Refusal {
    rule: &'static str,
    excess: Option<(usize, usize)>,
}

fn at_most(rule: &'static str, found: usize, limit: usize) -> Result<(), Refusal> {
    if found <= limit { Ok(()) } else { Err(Refusal { rule, excess: Some((found, limit)) }) }
}

fn unless(rule: &'static str, is_so: bool) -> Result<(), Refusal> {
    if is_so { Err(Refusal { rule, excess: None }) } else { Ok(()) }
}

fn decide(walk: &Walk, call: Value, callee: &'static Method, size: usize) -> Result<&'static str, Refusal> {
    let (graph, context, hints) = (&*walk.graph, &*walk.context, callee.hints());
    let callers = || graph.call_chain(graph[call].pos).map(|pos| graph.method_at(pos));
    unless("excluded", hints.contains(Hints::DONT_INLINE))?;
    at_most("graph-size", graph.nodes.len(), MAX_NODES)?;
    at_most("depth", callers().count(), MAX_FORCED_DEPTH)?;
    let args = graph.arguments(call);
    let is_known = |&arg: &Value| match graph[arg].op {
        Op::Object(object) => object.class() != crease_vm::core().string,
        op => matches!(op, Op::New(_)) || op.boxing().is_some(),
    };
    // Adapters and combinators call themselves on the parts of a structure, which ends where what is known does.
    let follows_structure = match args.first() {
        _ if hints.contains(Hints::LAMBDA_FORM) => true,
        Some(first) => matches!(graph[*first].op, Op::Object(_)) && callee.class().is_hidden(),
        None => false,
    };
    let is_forced = hints.contains(Hints::FORCE_INLINE);
    let copies = callers().filter(|&caller| caller == callee).count();
    let most_copies = if follows_structure {
        8
    } else {
        1 + usize::from(size <= SMALL_SIZE && context.inlined_small + context.inlined_hot <= HOT_SIZE)
    };
    at_most("recursion", copies, most_copies)?;
    if is_forced || size <= TRIVIAL_SIZE && copies == 0 {
        return Ok(if is_forced { "forced" } else { "trivial" });
    }
    at_most("depth", callers().filter(|caller| !caller.hints().contains(Hints::FORCE_INLINE)).count(), MAX_DEPTH)?;
    let scale = if args.iter().any(is_known) { PROMISING } else { 1 };
    let frequency = walk.frequency();
    if copies == 0 {
        let compiled = context.compiled_sizes.0.lock().get(callee).copied();
        at_most("compiled-size", compiled.filter(|_| size > SMALL_SIZE).unwrap_or(0), MAX_COMPILED_NODES * scale)?;
    }
    if size <= SMALL_SIZE {
        unless("rare", frequency < SMALL_FREQUENCY && scale == 1)?;
        return at_most("budget", context.inlined_small + size, BUDGET).map(|()| "small");
    }
    at_most("size", size, HOT_SIZE * scale)?;
    unless("unprofiled", !context.speculate || !callee.profile().is_some_and(|profile| profile.was_reached(0)))?;
    unless("rare", frequency < HOT_FREQUENCY || scale == 1 && frequency < context.hottest / SPREAD)?;
    at_most("budget", context.inlined_hot + size, BUDGET).map(|()| "hot")
}

pub(super) fn splice(walk: &mut Walk, call: Value, callee: &'static Method, rule: &'static str) -> Option<Rewrite> {
    let frequency = walk.frequency();
    let entry = walk.graph.new_block(frequency);
    let exits = build::inlined(walk.graph, callee, call, entry, walk.context.speculate).ok()?;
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
