//! Removes the branches that choose nothing, the parameters that always get one value and the nodes that nothing needs,
//! and joins each block to its only predecessor.
//!
//! ```text
//! b0: v1 = v0 * 3; jump b1(v0)        b0: return v0
//! b1(v2): return v2
//! ```

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Context;
use crate::ir::{Block, Flow, Graph, Op, Value};

pub(super) fn run(graph: &mut Graph, _: &mut Context) {
    graph.states_before.clear();
    let mut flow = graph.flow();
    if drop_idle_branches(graph, &flow) {
        flow = graph.flow();
    }
    while replace_single_valued_params(graph, &flow) {}
    graph.apply_replacements();
    let live = mark(graph, &flow);
    for &block in &flow.order {
        graph.blocks[block].nodes.retain(|&node| live[node]);
        if block != Graph::ENTRY && !graph.blocks[block].params.is_empty() {
            for &from in flow.predecessors(block) {
                let jump = graph.terminator(from);
                let mut params = graph.blocks[block].params.iter();
                graph.nodes[jump].args.retain(|_| params.next().is_some_and(|&param| live[param]));
            }
            graph.blocks[block].params.retain(|&param| live[param]);
        }
    }
    join_blocks(graph, &flow);
}

/// Those whose arms do nothing but go to the same block with the same values.
fn drop_idle_branches(graph: &mut Graph, flow: &Flow<Block>) -> bool {
    let mut changed = false;
    for &block in &flow.order {
        let [yes, no] = graph.blocks[block].successors[..] else { continue };
        let ([one], [other]) = (&graph.blocks[yes].nodes[..], &graph.blocks[no].nodes[..]) else { continue };
        let is_idle = matches!(graph[graph.terminator(block)].op, Op::Branch(_))
            && graph[*one].op == Op::Jump
            && graph[*other].op == Op::Jump
            && graph[*one].args == graph[*other].args
            && graph.blocks[yes].successors == graph.blocks[no].successors;
        if is_idle {
            let branch = graph.blocks[block].nodes.pop().expect("a block has a terminator");
            graph.terminate(block, Op::Jump, &[], &[yes], graph[branch].pos);
            graph.blocks[yes].frequency = graph.blocks[block].frequency;
            changed = true;
        }
    }
    changed
}

fn incoming<'a>(graph: &'a Graph, flow: &'a Flow<Block>, block: Block, index: usize) -> impl Iterator<Item = Value> {
    flow.predecessors(block).iter().map(move |&from| graph.resolve(graph[graph.terminator(from)].args[index]))
}

fn replace_single_valued_params(graph: &mut Graph, flow: &Flow<Block>) -> bool {
    let mut changed = false;
    for &block in &flow.order {
        for index in 0..graph.blocks[block].params.len() {
            let param = graph.blocks[block].params[index];
            let others = || incoming(graph, flow, block, index).filter(|&arg| arg != param);
            let only = others().next().filter(|&first| others().all(|other| other == first));
            if let Some(only) = only.filter(|_| graph.resolve(param) == param) {
                graph.replace(param, only);
                changed = true;
            }
        }
    }
    changed
}

/// A jump's operand is needed only if its parameter is.
fn mark(graph: &Graph, flow: &Flow<Block>) -> SecondaryMap<Value, bool> {
    let mut live = SecondaryMap::new();
    live.resize(graph.nodes.len());
    let mut homes = FxHashMap::<Value, (Block, usize)>::default();
    let mut work = Vec::new();
    for &block in &flow.order {
        let data = &graph.blocks[block];
        for (index, &param) in data.params.iter().enumerate() {
            homes.insert(param, (block, index));
        }
        let is_root = |&(index, &node): &(usize, &Value)| match graph[node].op {
            Op::Anchor => graph.keeps_anchors && index == 0,
            Op::NewArray(_) => !is_plain_array(graph, node, &data.nodes[index + 1..]),
            op => !op.is_removable(),
        };
        work.extend(data.nodes.iter().enumerate().filter(is_root).map(|(_, &node)| node));
    }
    while let Some(value) = work.pop() {
        if std::mem::replace(&mut live[value], true) {
            continue;
        }
        match graph[value].op {
            Op::Param => work.extend(incoming(graph, flow, homes[&value].0, homes[&value].1)),
            Op::Jump => {}
            _ => work
                .extend(graph[value].args.iter().copied().chain(graph.state_values(value)).filter(|&used| !live[used])),
        }
    }
    live
}

/// Whether making the array could fail only where any allocation might.
fn is_plain_array(graph: &Graph, array: Value, later: &[Value]) -> bool {
    const MAX_LENGTH: i64 = 1 << 16;
    let is_small = graph.as_constant(graph[array].args[0]).is_some_and(|length| (0..=MAX_LENGTH).contains(&length));
    is_small && graph[later[0]].op != Op::Catch
}

fn join_blocks(graph: &mut Graph, flow: &Flow<Block>) {
    for &block in &flow.order {
        while let [next] = graph.blocks[block].successors[..]
            && graph[graph.terminator(block)].op == Op::Jump
            && flow.predecessors(next).len() == 1
        {
            let is_cold = graph.blocks[next].is_cold();
            let next = std::mem::take(&mut graph.blocks[next]);
            let data = &mut graph.blocks[block];
            data.nodes.pop();
            // A poll here has lost its loop.
            data.nodes.extend(next.nodes.into_iter().filter(|&node| graph.nodes[node].op != Op::Poll));
            data.successors = next.successors;
            if is_cold {
                data.frequency = 0.0;
            }
        }
    }
}
