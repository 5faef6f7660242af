//! Replaces a loop of a few known turns by those turns. The loop around it may then be an inner one.
//!
//! ```text
//! for (i = 0; i < 3; i++) sum += a[i]        sum += a[0]; sum += a[1]; sum += a[2]
//! ```

use super::copy::{self, Turn};
use super::counted::{Bound, Counted};
use super::{Loop, closure, copy_loops, peel};
use crate::ir::{Graph, Op, Place, Test, Value};
use crate::passes::{Context, PassId};

const MAX_TURNS: usize = 32;
/// For all turns together.
const MAX_NODES: usize = 200;

pub(in crate::passes) fn run(graph: &mut Graph, context: &mut Context) -> bool {
    copy_loops(
        graph,
        context,
        |_| true,
        |graph, context, found, _| !found.calls(graph) && flatten(graph, context, found, PassId::Flatten, MAX_NODES),
    )
}

/// The same, early, for the loops over small new arrays. With constant indices, those arrays may go.
pub(in crate::passes) fn over_new_arrays(graph: &mut Graph, context: &mut Context) -> bool {
    if !graph.blocks.values().any(|block| block.nodes.iter().any(|&node| indexes_new_array(graph, node))) {
        return false;
    }
    copy_loops(
        graph,
        context,
        |_| true,
        |graph, context, found, _| {
            found.nodes(graph).any(|node| indexes_new_array(graph, node))
                && flatten(graph, context, found, PassId::SmallArrays, 2 * MAX_NODES)
        },
    )
}

fn indexes_new_array(graph: &Graph, node: Value) -> bool {
    let (Op::Load(Place::Element(_), _) | Op::Store(Place::Element(_), _)) = graph[node].op else { return false };
    let [array, index] = [0, 1].map(|position| &graph[graph[node].args[position]]);
    let is_small = |length: i64| length <= MAX_TURNS as i64;
    matches!(array.op, Op::NewArray(_))
        && graph.as_constant(array.args[0]).is_some_and(is_small)
        && !index.op.is_constant()
}

fn flatten(graph: &mut Graph, context: &mut Context, found: &Loop, pass: PassId, max_nodes: usize) -> bool {
    if !found.inner.is_empty() || found.state(graph).is_none() {
        return false;
    }
    let Some(counted) = Counted::of(graph, found) else { return false };
    let known = counted.bounds.iter().find_map(|bound| Some((bound, turns(graph, found, &counted, bound)?)));
    let Some((exit, turns)) = known else { return false };
    if turns * found.nodes(graph).count() > max_nodes {
        return false;
    }
    context.done(pass, "known-turns", found.pos(graph), || format!("replaced by its {turns} turns"));
    closure::close(graph, found);
    let poll = graph.blocks[found.header].nodes[0];
    let scale = graph.blocks[found.preheader].frequency / graph.blocks[found.header].frequency;
    let mut turn = Turn { block: found.preheader, nexts: found.firsts(graph) };
    peel::open_end(graph, found);
    // One more copy runs as far as the exit, and takes it.
    for index in 0..=turns {
        let is_last = index == turns;
        let outcome = |node| match node {
            _ if node == poll => Some(true),
            _ if node == exit.node => Some(exit.holds != is_last),
            _ => None,
        };
        turn = copy::turn(graph, found, &turn, scale, &outcome);
    }
    graph.terminate(turn.block, Op::Unreachable, &[], &[], graph[poll].pos);
    true
}

/// How many turns pass a branch that compares the counter with a constant.
fn turns(graph: &Graph, found: &Loop, counted: &Counted, bound: &Bound) -> Option<usize> {
    let Op::Branch(cond) = graph[bound.node].op else { return None };
    let [a, b] = graph[bound.node].args[..] else { return None };
    let first = graph.as_constant(found.firsts(graph)[counted.position])?;
    let step = graph.as_constant(counted.step)?;
    for turn in 0..=MAX_TURNS {
        let counter = graph[counted.counter].ty.wrap(first.wrapping_add(step * turn as i64));
        let [a, b] =
            [a, b].map(|operand| if operand == counted.counter { Some(counter) } else { graph.as_constant(operand) });
        let holds = match cond.test {
            Test::Less => a? < b?,
            Test::Equal => a? == b?,
            _ => return None,
        };
        if (holds != cond.negated) != bound.holds {
            return Some(turn);
        }
    }
    None
}
