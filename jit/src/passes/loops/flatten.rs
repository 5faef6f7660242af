//! Replaces a loop of a few known turns by those turns. The loop around it may then be an inner one.

use super::copy::{self, Turn};
use super::counted::{Bound, Counted};
use super::{Loop, closure, copy_loops, peel};
use crate::ir::{Graph, Op, Test};
use crate::passes::Context;

const MAX_TURNS: usize = 16;
/// For all turns together.
const MAX_NODES: usize = 160;

pub(in crate::passes) fn run(graph: &mut Graph, context: &mut Context) {
    copy_loops(
        graph,
        context,
        |_| true,
        |graph, context, found, _| {
            let counted = Some(found)
                .filter(|found| found.inner.is_empty() && found.state(graph).is_some())
                .and_then(|found| Counted::of(graph, found));
            let Some(counted) = counted else { return false };
            let known = counted.bounds.iter().find_map(|bound| Some((bound, turns(graph, found, &counted, bound)?)));
            let Some((exit, turns)) =
                known.filter(|(_, turns)| turns * found.nodes(graph).count() <= MAX_NODES && !found.calls(graph))
            else {
                return false;
            };
            context
                .done("flatten", "known-turns", graph, found.pos(graph), || format!("replaced by its {turns} turns"));
            closure::close(graph, found);
            let (poll, scale) = (
                graph.blocks[found.header].nodes[0],
                graph.blocks[found.preheader].frequency / graph.blocks[found.header].frequency,
            );
            let mut turn = Turn { block: found.preheader, nexts: found.firsts(graph) };
            peel::open_end(graph, found);
            for is_last in (0..=turns).map(|turn| turn == turns) {
                let outcome =
                    |node| (node == poll).then_some(true).or((node == exit.node).then_some(exit.holds != is_last));
                turn = copy::turn(graph, found, &turn, scale, &outcome);
            }
            graph.terminate(turn.block, Op::Unreachable, &[], &[], graph[poll].pos);
            true
        },
    );
}

/// How many turns pass a branch that compares the counter with a constant.
fn turns(graph: &Graph, found: &Loop, counted: &Counted, bound: &Bound) -> Option<usize> {
    let (Op::Branch(cond), &[a, b]) = (graph[bound.node].op, &graph[bound.node].args[..]) else { return None };
    let (first, step) = (graph.as_constant(found.firsts(graph)[counted.position])?, graph.as_constant(counted.step)?);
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
