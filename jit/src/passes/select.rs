//! Turns a branch that is hard to predict, and only chooses between integers, into a choice without a jump:
//!
//! ```text
//! if v0 < v1 then b3(v2) else b3(v1)        v4 = v0 < v1 ? v2 : v1
//! ```

use crease_classfile::ops::BinaryOp;

use super::{Context, PassId, dead_code};
use crate::ir::{Block, Cond, Flow, Graph, Intrinsic, Op, Test, Value};

/// A branch whose rarer side has less than this share is predicted well enough.
const UNPREDICTABLE: f32 = 0.15;
/// For both arms together, and the choices.
const MAX_NODES: usize = 5;
/// Each round takes one level of nested choices.
const ROUNDS: usize = 2;

pub(super) fn run(graph: &mut Graph, context: &mut Context) {
    for _ in 0..ROUNDS {
        let flow = graph.flow();
        let mut changed = false;
        for &block in &flow.order {
            changed |= convert(graph, context, &flow, block).is_some();
        }
        if !changed {
            return;
        }
        dead_code::run(graph, context);
    }
}

fn convert(graph: &mut Graph, context: &mut Context, flow: &Flow<Block>, block: Block) -> Option<()> {
    let branch = graph[graph.terminator(block)].clone();
    let Op::Branch(cond) = branch.op else { return None };
    let [yes, no] = graph.blocks[block].successors[..] else { return None };
    let [on_yes, on_no] = [yes, no].map(|arm| &graph.blocks[arm]);
    let work = [cheap_nodes(graph, yes)?, cheap_nodes(graph, no)?].concat();
    let is_plain = !matches!(cond.test, Test::Instance(..) | Test::Subtype);
    let target = Some(on_yes.successors[0]).filter(|&target| is_plain && target == on_no.successors[0])?;
    let pairs: Vec<[Value; 2]> = graph[graph.terminator(yes)]
        .args
        .iter()
        .zip(&graph[graph.terminator(no)].args)
        .map(|(&a, &b)| [a, b])
        .collect();
    let choices = || pairs.iter().filter(|[a, b]| a != b);
    let is_even = on_yes.frequency.min(on_no.frequency) >= UNPREDICTABLE * (on_yes.frequency + on_no.frequency);
    let are_extremes = work.is_empty() && choices().all(|&pair| extreme(graph, cond, &branch.args, pair).is_some());
    let is_small = work.len() + choices().count() <= MAX_NODES && choices().all(|pair| graph[pair[0]].ty.is_integer());
    // A count is cheap either way, and may then be vectorised.
    let is_count = |&[a, b]: &[Value; 2]| {
        [(a, b), (b, a)]
            .iter()
            .any(|&(more, less)| graph[more].op == Op::Binary(BinaryOp::Add) && graph[more].args[0] == less)
    };
    let counts = !flow.loops(block).is_empty() && work.len() == 1 && choices().all(is_count);
    let pays = || are_extremes || (is_even || counts) && !feeds_itself(graph, flow, target, &branch.args);
    if !is_small || !pays() {
        return None;
    }
    context.done(PassId::Select, "no-jump", branch.pos, || {
        format!("chosen without a jump: {}", graph.describe(graph.terminator(block)))
    });
    graph.blocks[block].nodes.pop();
    graph.blocks[block].nodes.extend(work);
    let choose = |[a, b]: [Value; 2]| match extreme(graph, cond, &branch.args, [a, b]) {
        _ if a == b => a,
        Some(extreme) => graph.append(block, Op::Intrinsic(extreme), graph[a].ty, &[a, b], branch.pos),
        None => graph.append(block, Op::Select(cond), graph[a].ty, &[branch.args[0], branch.args[1], a, b], branch.pos),
    };
    let args: Vec<Value> = pairs.into_iter().map(choose).collect();
    graph.terminate(block, Op::Jump, &args, &[target], branch.pos);
    Some(())
}

/// Whether a loop's next test needs what is chosen at `merge`. Without a jump to predict, the turns could not overlap.
fn feeds_itself(graph: &Graph, flow: &Flow<Block>, merge: Block, tested: &[Value]) -> bool {
    fn uses(graph: &Graph, value: Value, sources: &[Value], depth: u32) -> bool {
        sources.contains(&value)
            || depth > 0 && graph[value].args.iter().take(2).any(|&arg| uses(graph, arg, sources, depth - 1))
    }
    let Some(&header) = flow.loops(merge).last() else { return false };
    let params = &graph.blocks[header].params;
    let chosen = &graph.blocks[merge].params;
    let latches = flow.predecessors(header).iter().filter(|&&from| flow.loops(from).contains(&header));
    let mut carried = latches.flat_map(|&latch| params.iter().zip(&graph[graph.terminator(latch)].args));
    carried.any(|(param, &next)| {
        (merge == header || uses(graph, next, chosen, 3))
            && tested.iter().any(|&value| uses(graph, value, &[*param], 6))
    })
}

/// The nodes of an arm that only does a little arithmetic and jumps.
fn cheap_nodes(graph: &Graph, arm: Block) -> Option<&[Value]> {
    let (&last, nodes) = graph.blocks[arm].nodes.split_last()?;
    let is_cheap = |&node: &Value| match graph[node].op {
        Op::Binary(op) => !matches!(op, BinaryOp::Div | BinaryOp::Rem),
        op => matches!(op, Op::Unary(_) | Op::Select(_) | Op::Intrinsic(Intrinsic::Min | Intrinsic::Max)),
    } && graph[graph[node].args[0]].ty.is_integer();
    (graph[last].op == Op::Jump && nodes.iter().all(is_cheap)).then_some(nodes)
}

/// Whether the choice is of the lesser or the greater of the compared values.
fn extreme(graph: &Graph, cond: Cond, compared: &[Value], [a, b]: [Value; 2]) -> Option<Intrinsic> {
    let in_order = [a, b] == *compared;
    let is_extreme = cond.test == Test::Less && graph[a].ty.is_integer() && (in_order || [b, a] == *compared);
    is_extreme.then_some(if in_order != cond.negated { Intrinsic::Min } else { Intrinsic::Max })
}
