//! Two ways to take a test that never changes out of a loop without betting on its outcome.

use crease_vm::compiler::Trap;

use super::copy::{self, Turn};
use super::{Loop, block_like, closure, copy_loops};
use crate::ir::{Graph, Null, Op, Test, Value};
use crate::passes::Context;

const MAX_NODES: usize = 100;

/// Where a hoisted guard has failed, runs the first turn on its own. Its guards then stand for those of all others.
pub(in crate::passes) fn first_turn(graph: &mut Graph, context: &mut Context) {
    copy_loops(
        graph,
        context,
        |found| found.inner.is_empty(),
        |graph, context, found, _| {
            let variant = found.values(graph);
            let is_fixed_guard =
                |&node: &Value| matches!(graph[node].op, Op::Guard(..)) && is_fixed(graph, node, &variant);
            let has_guard = found.spine.iter().any(|&block| graph.blocks[block].nodes.iter().any(is_fixed_guard));
            let must_stay = !context.is_enabled("hoist") || graph.has_trapped(found.pos(graph), Trap::LoopPredicate);
            if !(has_guard && must_stay && is_small(graph, found)) {
                return false;
            }
            context.done("peel", "first-turn", graph, found.pos(graph), || {
                "the first turn makes the loop's checks".into()
            });
            closure::close(graph, found);
            let (start, poll) =
                (Turn { block: found.preheader, nexts: found.firsts(graph) }, graph.blocks[found.header].nodes[0]);
            let scale = graph.blocks[found.preheader].frequency / graph.blocks[found.header].frequency;
            open_end(graph, found);
            let end = copy::turn(graph, found, &start, scale, &|node| (node == poll).then_some(true));
            graph.terminate(end.block, Op::Jump, &end.nexts, &[found.header], found.pos(graph));
            true
        },
    );
}

/// Makes a copy of the loop for each outcome of a branch.
pub(in crate::passes) fn unswitch(graph: &mut Graph, context: &mut Context) {
    copy_loops(
        graph,
        context,
        |found| found.inner.is_empty(),
        |graph, context, found, _| {
            let variant = found.values(graph);
            let test =
                found.spine.iter().filter(|&&block| found.staying_side(graph, block).is_none()).find_map(|&block| {
                    let node = graph.terminator(block);
                    let Op::Branch(cond) = graph[node].op else { return None };
                    // Before the loop, its object may still be null.
                    let is_safe = !matches!(cond.test, Test::Instance(Null::Impossible, _) | Test::Subtype);
                    (is_safe && is_fixed(graph, node, &variant)).then_some(node)
                });
            let Some(test) = test.filter(|_| is_small(graph, found)) else { return false };
            context.done("unswitch", "fixed-branch", graph, graph[test].pos, || {
                format!("tested before the loop: {}", graph.describe(test))
            });
            closure::close(graph, found);
            let (firsts, pos, node) = (found.firsts(graph), found.pos(graph), graph[test].clone());
            let entries = [true, false].map(|holds| {
                let entry = graph.new_block(graph.blocks[found.preheader].frequency / 2.0);
                let header = block_like(graph, found.header, graph.blocks[found.header].frequency / 2.0);
                graph.terminate(entry, Op::Jump, &firsts, &[header], pos);
                let start = Turn { block: header, nexts: graph.blocks[header].params[..].into() };
                let end = copy::turn(graph, found, &start, 0.5, &|other| (other == test).then_some(holds));
                graph.terminate(end.block, Op::Jump, &end.nexts, &[header], pos);
                entry
            });
            open_end(graph, found);
            graph.terminate(found.preheader, node.op, &node.args, &entries, node.pos);
            true
        },
    );
}

fn is_fixed(graph: &Graph, node: Value, variant: &rustc_hash::FxHashSet<Value>) -> bool {
    !graph[node].args.iter().any(|arg| variant.contains(arg))
}

fn is_small(graph: &Graph, found: &Loop) -> bool {
    found.state(graph).is_some() && found.nodes(graph).count() <= MAX_NODES && !found.calls(graph)
}

/// Takes the jump into the loop away.
pub(super) fn open_end(graph: &mut Graph, found: &Loop) {
    graph.blocks[found.preheader].nodes.pop();
    graph.blocks[found.preheader].successors.clear();
}
