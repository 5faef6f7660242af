//! Java makes a boolean by branching to a 1 or a 0. This makes it the condition's value, which a later branch on it
//! can use directly:
//!
//! ```text
//! if v0 < v1 then b3(1) else b3(0)        v4 = v0 < v1
//!                                         jump b3(v4)
//! ```

use super::{Context, PassId};
use crate::ir::{Args, Block, Graph, Op, Type, Value};

pub(super) fn run(graph: &mut Graph, context: &mut Context) {
    for block in graph.flow().order {
        let branch = graph.terminator(block);
        let Op::Branch(cond) = graph[branch].op else { continue };
        let successors = &graph.blocks[block].successors;
        let Some((target, if_true)) = forwards(graph, successors[0]) else { continue };
        let Some((other, if_false)) = forwards(graph, successors[1]) else { continue };
        let bit = |value| graph.as_constant(value).filter(|bit| graph[value].ty == Type::Int && matches!(bit, 0 | 1));
        let are_same_or_bits = |(&a, &b): (&Value, &Value)| a == b || (bit(a).is_some() && bit(b).is_some());
        if target != other || !if_true.iter().zip(&if_false).all(are_same_or_bits) {
            continue;
        }
        let operands = graph[branch].args.clone();
        let pos = graph[branch].pos;
        graph.blocks[block].nodes.pop();
        let mut args = if_true;
        for (arg, _) in args.iter_mut().zip(if_false).filter(|(a, b)| **a != *b) {
            let test = Op::Test(cond.negate_if(graph.as_constant(*arg) == Some(0)));
            *arg = graph.append(block, test, Type::Int, &operands, pos);
            let what = || format!("{} → {}", graph.describe(branch), graph.describe(*arg));
            context.done(PassId::Booleans, "branch-to-bit", pos, what);
        }
        graph.terminate(block, Op::Jump, &args, &[target], pos);
    }
}

/// Where a branch's successor leads, and with what, if it only jumps there.
pub(super) fn forwards(graph: &Graph, block: Block) -> Option<(Block, Args)> {
    let data = &graph.blocks[block];
    let jump = match data.nodes[..] {
        [first, jump] if graph[first].op == Op::Anchor => jump,
        [jump] => jump,
        _ => return None,
    };
    (graph[jump].op == Op::Jump).then(|| (data.successors[0], graph[jump].args.clone()))
}
