//! Moves what is the same in every turn to before its loop. A guard that has moved fails at the loop's start, and the
//! loop is then compiled with its guards in place.
//!
//! ```text
//! b1:                             v2 = load v0.scale; jump b1
//!   v2 = load v0.scale            b1:
//!   store v1[i] = v2; jump b1       store v1[i] = v2; jump b1
//! ```
//!
//! A load rests on the tests above it without naming them. So a reference that any remaining test mentions is
//! *pinned*, and nothing that reads through it moves; and an element's range check is made again where it goes.

use rustc_hash::FxHashSet;

use super::copy::Mapping;
use super::{Loop, carry};
use crate::ir::{Block, Graph, Op, Order, Place, Property, StateId, Test, Trap, Type, Value};
use crate::passes::walk::{Writes, loop_writes};
use crate::passes::{Context, PassId};

/// The share of the turns in which a block must run for its nodes to be worth computing beforehand.
const USUAL: f32 = 0.3;

pub(in crate::passes) fn run(graph: &mut Graph, context: &mut Context) -> bool {
    let mut loops = super::find(graph);
    loops.retain(|found| found.state(graph).is_some() && !graph.blocks[found.header].is_cold());
    if loops.is_empty() {
        return false;
    }
    let writes = loop_writes(graph, &graph.flow());
    let mut changed = false;
    for found in &loops {
        changed |= hoist(graph, context, found, writes[found.header].as_ref().expect("it is a header"));
    }
    graph.apply_replacements();
    changed
}

pub(super) struct Hoisting<'a> {
    pub from: &'a Loop,
    pub writes: &'a Writes,
    pub variant: FxHashSet<Value>,
    pub pinned: FxHashSet<Value>,
    /// The state at the loop's start, unless a guard has failed there.
    state: Option<StateId>,
    /// Registers do not survive calls, so a value costs as much to keep as to compute.
    calls: bool,
}

fn hoist(graph: &mut Graph, context: &mut Context, from: &Loop, writes: &Writes) -> bool {
    let state = from.state(graph).filter(|_| !graph.has_trapped(from.pos(graph), Trap::LoopPredicate));
    let state = state.map(|state| Mapping::of_params(graph, from.header, &from.firsts(graph)).state(graph, state));
    let mut hoisting = Hoisting {
        from,
        writes,
        variant: from.values(graph),
        pinned: FxHashSet::default(),
        state,
        calls: from.calls(graph),
    };
    let jump = graph.blocks[from.preheader].nodes.pop().expect("a block has a terminator");
    let before = graph.blocks[from.preheader].nodes.len();
    for &block in &from.blocks {
        let is_usual = graph.blocks[block].frequency >= USUAL * graph.blocks[from.header].frequency;
        for node in std::mem::take(&mut graph.blocks[block].nodes) {
            if is_usual && hoisting.can_move(graph, node) {
                context.done(PassId::Hoist, "invariant", graph[node].pos, || {
                    format!("moved out of its loop: {}", graph.describe(node))
                });
                hoisting.move_out(graph, node);
            } else {
                hoisting.keep(graph, node, block);
            }
        }
    }
    let has_moved = graph.blocks[from.preheader].nodes.len() > before;
    graph.blocks[from.preheader].nodes.push(jump);
    carry::fields(graph, context, &hoisting) || has_moved
}

impl Hoisting<'_> {
    fn can_move(&self, graph: &Graph, value: Value) -> bool {
        let node = &graph[value];
        let is_comparison = node.op.cond().is_some_and(|cond| cond.test == Test::Equal);
        if node.args.iter().any(|arg| self.variant.contains(arg) || self.pinned.contains(arg) && !is_comparison) {
            return false;
        }
        match node.op {
            Op::Guard(..) => self.state.is_some(),
            _ if self.calls => false,
            op if op.divides() && node.ty.is_integer() => {
                graph.as_constant(node.args[1]).is_some_and(|divisor| divisor != 0)
            }
            Op::Load(place @ Place::Field(_), Order::Plain) => self.writes.spares(place),
            Op::Load(place @ Place::Element(_), Order::Plain) => self.writes.spares(place) && self.state.is_some(),
            op => op.is_pure(),
        }
    }

    fn move_out(&mut self, graph: &mut Graph, node: Value) {
        let block = self.from.preheader;
        let pos = graph[node].pos;
        match (graph[node].op, &graph[node].args[..]) {
            (Op::Guard(cond, _), _) => {
                graph.nodes[node].op = Op::Guard(cond, Trap::LoopPredicate);
                graph.nodes[node].state = self.state;
            }
            (Op::Load(Place::Element(_), Order::Plain), &[array, index]) => {
                let length = graph.append(block, Op::Property(Property::Length), Type::Int, &[array], pos);
                let guard = graph.append(
                    block,
                    Op::Guard(Test::Below.holds(), Trap::LoopPredicate),
                    Type::Void,
                    &[index, length],
                    pos,
                );
                graph.nodes[guard].state = self.state;
            }
            _ => {}
        }
        graph.blocks[block].nodes.push(node);
        self.variant.remove(&node);
    }

    /// The loop's blackhole stays, with no operands, so that the loop does too.
    fn consume_before(&self, graph: &mut Graph, blackhole: Value) {
        let is_number = |&arg: &Value| graph[arg].ty != Type::Ref && !self.variant.contains(&arg);
        if !graph[blackhole].args.is_empty() && graph[blackhole].args.iter().all(is_number) {
            let args = std::mem::take(&mut graph.nodes[blackhole].args);
            graph.append(self.from.preheader, Op::Blackhole, Type::Void, &args, graph[blackhole].pos);
        }
    }

    fn keep(&mut self, graph: &mut Graph, node: Value, block: Block) {
        if graph[node].op == Op::Blackhole {
            self.consume_before(graph, node);
        }
        if graph[node].op.cond().is_some() {
            // An instance test shows nothing of its class operand.
            let is_instance = graph[node].op.cond().is_some_and(|cond| matches!(cond.test, Test::Instance(..)));
            let tested = &graph[node].args[..if is_instance { 1 } else { 2 }];
            // A test is about a constant only if it has nothing else, as in dead code that has not been folded.
            let is_about_constants = tested.iter().all(|&arg| graph[arg].op.is_constant());
            let pins = |&arg: &Value| {
                matches!(graph[arg].ty, Type::Ref | Type::Class) && (is_about_constants || !graph[arg].op.is_constant())
            };
            self.pinned.extend(tested.iter().copied().filter(pins));
        }
        graph.blocks[block].nodes.push(node);
    }
}
