//! In a loop that uses more values than there are registers, has each range check load its array's length again. The
//! comparison reads it from the array, which needs no register and no spill slot.
//!
//! ```text
//! v2 = length v0; jump b1
//! b1: guard v1 <u v2; …        b1: v3 = length v0; guard v1 <u v3; …
//! ```

use rustc_hash::FxHashSet;

use crate::ir::{Block, Graph, Op, Property, Test, Type, Value};
use crate::passes::{Context, PassId};

/// The values that a loop can keep in registers, beside those that one turn needs for a moment.
const REGISTERS: usize = 10;

pub(in crate::passes) fn run(graph: &mut Graph, context: &mut Context) {
    // Outer loops come first, since what they keep also crowds their inner ones.
    let mut done = FxHashSet::<Block>::default();
    for found in super::find(graph).iter().rev() {
        let inside = found.values(graph);
        if done.contains(&found.header) || found.calls(graph) {
            continue;
        }
        let used = found.nodes(graph).flat_map(|node| graph[node].args.iter().copied().chain(graph.state_values(node)));
        let carried =
            found.inner.iter().take(1).chain([&found.header]).flat_map(|&header| &graph.blocks[header].params);
        let needs_register = |&value: &Value| !graph[value].op.is_constant() && !graph[value].ty.is_float();
        let kept: FxHashSet<Value> =
            used.filter(|value| !inside.contains(value)).chain(carried.copied()).filter(needs_register).collect();
        if kept.len() > REGISTERS {
            done.extend(&found.inner);
            for &block in &found.blocks {
                reload_in(graph, context, block, &inside);
            }
        }
    }
}

fn reload_in(graph: &mut Graph, context: &mut Context, block: Block, inside: &FxHashSet<Value>) {
    for node in std::mem::take(&mut graph.blocks[block].nodes) {
        if let (Op::Guard(cond, _), &[_, length]) = (graph[node].op, &graph[node].args[..])
            && cond.test == Test::Below
            && !inside.contains(&length)
            && let Some(array) = graph.owner(length, Property::Length)
        {
            let pos = graph[node].pos;
            context.done(PassId::ReloadLengths, "crowded-loop", pos, || format!("{length} is loaded for each check"));
            graph.nodes[node].args[1] = graph.append(block, Op::Property(Property::Length), Type::Int, &[array], pos);
        }
        graph.blocks[block].nodes.push(node);
    }
}
