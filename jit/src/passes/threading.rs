//! Sends an edge past a merge to where it must go anyway. Inlining makes many: a callee returns a constant, `null` or
//! a new object on one of its paths, and the caller tests the result.
//!
//! ```text
//! b1: jump b3(0)                        b1: jump b5
//! b2: jump b3(v7)                       b2: jump b3(v7)
//! b3(v8): if v8 != 0 then b4 else b5    b3(v8): if v8 != 0 then b4 else b5
//! ```
//!
//! The few nodes on the way are copied. The copies keep their operands at first, as if the values were variables, and
//! one pass over the graph then gives each use the definition that reaches it.

use rustc_hash::FxHashMap;

use super::variables::{Originals, rename};
use super::{Context, PassId, type_checks};
use crate::ir::{Block, Cond, Flow, Graph, Null, Op, RefFacts, Test, Type, Value};

/// How many nodes one edge may have copied.
const MAX_COPIES: usize = 12;
/// How many edges one round threads, which keeps it linear.
const MAX_EDGES: usize = 48;

/// The way that one edge goes.
struct Trace {
    from: Block,
    /// The merges that it passes.
    blocks: Vec<Block>,
    /// The branch or guard in the last of them whose outcome it decides.
    test: Value,
    /// `None` for a guard that fails.
    successor: Option<usize>,
}

pub(super) fn round(graph: &mut Graph, context: &mut Context) -> bool {
    let flow = graph.flow();
    let traces: Vec<_> = flow.order.iter().filter_map(|&from| trace(graph, &flow, from)).take(MAX_EDGES).collect();
    if traces.is_empty() {
        return false;
    }
    let mut originals = Originals::new();
    let entries: Vec<_> = traces.iter().map(|trace| copy(graph, trace, &mut originals)).collect();
    let mut landings = FxHashMap::default();
    for (trace, (first, last)) in traces.iter().zip(entries) {
        let pos = graph[trace.test].pos;
        let frequency = graph.blocks[first].frequency;
        context.done(PassId::Threading, "decided-edge", pos, || {
            format!("the edge from {} decides `{}`", trace.from, graph.describe(trace.test))
        });
        graph.blocks[trace.from].successors[0] = first;
        for &passed in &trace.blocks {
            let rest = &mut graph.blocks[passed].frequency;
            *rest = (*rest - frequency).max(*rest / 100.0);
        }
        let Some(index) = trace.successor else { continue };
        let fork = trace.blocks[trace.blocks.len() - 1];
        let landing = *landings.entry((fork, index)).or_insert_with(|| {
            let landing = graph.blocks[fork].successors[index];
            let edge = graph.new_block(graph.blocks[landing].frequency.min(graph.blocks[fork].frequency));
            graph.terminate(edge, Op::Jump, &[], &[landing], pos);
            graph.blocks[fork].successors[index] = edge;
            landing
        });
        graph.blocks[landing].frequency = graph.blocks[landing].frequency.max(frequency);
        graph.terminate(last, Op::Jump, &[], &[landing], pos);
    }
    rename(graph, &originals);
    true
}

fn trace(graph: &Graph, flow: &Flow<Block>, from: Block) -> Option<Trace> {
    let mut blocks = Vec::new();
    // Each parameter passed, with what it holds on this edge.
    let mut known = Vec::<(Value, Value)>::new();
    let mut room = MAX_COPIES;
    let on_edge = |known: &[(Value, Value)], value| known.iter().find(|pair| pair.0 == value).map(|pair| pair.1);
    let mut block = from;
    while graph[graph.terminator(block)].op == Op::Jump {
        let jump = &graph[graph.terminator(block)];
        block = Some(graph.blocks[block].successors[0]).filter(|&next| !flow.is_header(next))?;
        blocks.push(block);
        for (&param, &arg) in graph.blocks[block].params.iter().zip(&jump.args) {
            known.push((param, on_edge(&known, arg).unwrap_or(arg)));
        }
        for &test in &graph.blocks[block].nodes {
            let node = &graph[test];
            room = room.checked_sub(1).filter(|_| !node.op.is_safepoint())?;
            if node.args.iter().all(|&arg| on_edge(&known, arg).is_none()) {
                continue;
            }
            let operand = |index: usize| on_edge(&known, node.args[index]).unwrap_or(node.args[index]);
            let successor = match node.op {
                Op::Guard(cond, _) if outcome(graph, cond, operand(0), operand(1)) == Some(false) => None,
                Op::Branch(cond) => Some(usize::from(!outcome(graph, cond, operand(0), operand(1))?)),
                Op::Switch(cases) => {
                    let key = graph.as_constant(operand(0))?;
                    Some(graph.cases[cases].iter().find(|case| i64::from(case.0) == key).map_or(0, |case| case.1))
                }
                _ => continue,
            };
            return Some(Trace { from, blocks, test, successor });
        }
    }
    None
}

/// What the operands' definitions alone say.
fn outcome(graph: &Graph, cond: Cond, a: Value, b: Value) -> Option<bool> {
    let holds = match (cond.test, graph.as_constant(a), graph.as_constant(b)) {
        _ if graph[a].ty.is_float() => return None,
        (Test::Equal, Some(x), Some(y)) => x == y,
        (Test::Less, Some(x), Some(y)) => x < y,
        (Test::Below, Some(x), Some(y)) => (x as u64) < y as u64,
        (Test::Equal, None, Some(0)) if graph[a].ty == Type::Ref => graph.class_made_by(a).map(|_| false)?,
        (Test::Equal, ..) if graph[a].op.is_constant() && graph[b].op.is_constant() => a == b,
        (Test::Instance(null, _), Some(0), _) => null == Null::Passes,
        (Test::Instance(_, lookup), ..) => {
            type_checks::decide(graph.view(), RefFacts::instance(graph.class_made_by(a)?), graph.as_class(b)?, lookup)?
        }
        _ => return None,
    };
    Some(holds != cond.negated)
}

/// Gives the first and last of the new blocks. The last has no terminator yet, unless it deoptimises.
fn copy(graph: &mut Graph, trace: &Trace, originals: &mut Originals) -> (Block, Block) {
    let frequency = if trace.successor.is_some() { graph.blocks[trace.from].frequency } else { 0.0 };
    let copies: Vec<_> = trace.blocks.iter().map(|_| graph.new_block(frequency)).collect();
    for (index, (&block, &copy)) in trace.blocks.iter().zip(&copies).enumerate() {
        let data = graph.blocks[block].clone();
        for &original in data.params.iter().chain(&data.nodes).take_while(|&&node| node != trace.test) {
            let new = graph.nodes.push(graph[original].clone());
            graph.declared[new] = graph.declared[original];
            originals[new] = Some(original);
            originals[original] = Some(original);
            let data = &mut graph.blocks[copy];
            if graph.nodes[new].op == Op::Param { data.params.push(new) } else { data.nodes.push(new) }
        }
        graph.blocks[copy].successors.extend(copies.get(index + 1).copied());
    }
    let last = copies[copies.len() - 1];
    let test = graph[trace.test].clone();
    if let Op::Guard(_, trap) = test.op {
        let exit = graph.terminate(last, Op::Deopt(trap), &[], &[], test.pos);
        graph.nodes[exit].state = test.state;
    }
    (copies[0], last)
}
