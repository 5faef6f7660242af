//! Tests for a switch's usual key with a branch, which costs less than a jump through a table.
//!
//! ```text
//! switch v0 1: b1, 4: b2, else b3        if v0 == 4 then b2 else b4
//!                                        b4: switch v0 1: b1, else b3
//! ```

use super::{Context, PassId};
use crate::ir::{Block, Graph, Op, Test, Type};

/// The share of the remaining runs that makes a key worth a test.
const USUAL: f32 = 0.22;
const MAX_TESTS: usize = 3;

pub(super) fn run(graph: &mut Graph, context: &mut Context) {
    for first in graph.flow().order {
        let mut block = Some(first);
        for _ in 0..MAX_TESTS {
            block = block.and_then(|block| test_first(graph, context, block));
        }
    }
}

/// Gives the block to which the switch has moved.
fn test_first(graph: &mut Graph, context: &mut Context, block: Block) -> Option<Block> {
    let switch = graph.terminator(block);
    let Op::Switch(id) = graph[switch].op else { return None };
    let mut successors = graph.blocks[block].successors.clone();
    let mut cases = graph.cases[id].clone();
    let frequency = |index: usize| graph.blocks[successors[index]].frequency;
    let total: f32 = (0..successors.len()).map(frequency).sum();
    let &(key, hottest) = cases.iter().max_by(|a, b| frequency(a.1).total_cmp(&frequency(b.1)))?;
    let is_only_key = cases.iter().filter(|case| case.1 == hottest).count() == 1;
    if !is_only_key || hottest == 0 || frequency(hottest) <= USUAL * total {
        return None;
    }
    let rest_frequency = (0..successors.len()).filter(|&index| index != hottest).map(frequency).sum();
    let pos = graph[switch].pos;
    context.done(PassId::HotCases, "usual-key", pos, || format!("case {key} is tested first"));

    let arm = successors.remove(hottest);
    cases.retain(|case| case.1 != hottest);
    for (_, index) in cases.iter_mut().filter(|case| case.1 > hottest) {
        *index -= 1;
    }
    let value = graph[switch].args[0];
    let rest = graph.new_block(rest_frequency);
    if cases.is_empty() {
        graph.terminate(rest, Op::Jump, &[], &successors, pos);
    } else {
        let op = Op::Switch(graph.cases.push(cases));
        graph.terminate(rest, op, &[value], &successors, pos);
    }
    graph.blocks[block].nodes.pop();
    let key = graph.constant(Type::Int, key.into());
    graph.terminate(block, Op::Branch(Test::Equal.holds()), &[value, key], &[arm, rest], pos);
    Some(rest)
}
