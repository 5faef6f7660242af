//! Of neighbouring stores of references, only the outermost two mark their cards. The others lie on one of those.
//!
//! ```text
//! store v0[v1] = v2            store v0[v1] = v2
//! store v0[v1 + 1] = v3        store v0[v1 + 1] = v3, with no card mark
//! store v0[v1 + 2] = v4        store v0[v1 + 2] = v4
//! ```

use crease_classfile::BasicType;

use crate::ir::{Graph, Op, Order, Place, Value};
use crate::passes::{Context, PassId};

/// So many elements in a row lie on at most two cards.
const MAX_SPAN: i64 = 32;

/// Stores to `array[base + constant]`, with nothing between them that could collect or leave the code.
struct Run {
    array: Value,
    base: Option<Value>,
    /// Each with its constant.
    stores: Vec<(i64, Value)>,
}

pub(in crate::passes) fn run(graph: &mut Graph, context: &mut Context) {
    for block in graph.flow().order {
        let mut runs = Vec::<Run>::new();
        let mut is_open = false;
        for &node in &graph.blocks[block].nodes {
            let Some((array, index)) = marking_store(graph, node) else {
                let op = graph[node].op;
                is_open &= op.is_pure() || matches!(op, Op::Load(Place::Element(_) | Place::Field(_), Order::Plain));
                continue;
            };
            let (base, constant) = graph.as_sum(index);
            match runs.last_mut().filter(|run| is_open && (run.array, run.base) == (array, base)) {
                Some(run) if (constant - run.stores[0].0).abs() < MAX_SPAN / 2 => run.stores.push((constant, node)),
                _ => runs.push(Run { array, base, stores: vec![(constant, node)] }),
            }
            is_open = true;
        }
        for mut run in runs {
            run.stores.sort_unstable();
            let [_, inner @ .., _] = &run.stores[..] else { continue };
            for &(_, store) in inner {
                let remark = || format!("{} is on a card that its neighbours mark", graph.describe(store));
                context.done(PassId::ShareCards, "between", graph[store].pos, remark);
                graph.unmarked.insert(store);
            }
        }
    }
}

/// Its array and index. A constant may need no mark, and so cannot stand for its neighbours.
fn marking_store(graph: &Graph, node: Value) -> Option<(Value, Value)> {
    let [array, index, stored] = graph[node].args[..] else { return None };
    let is_marking = graph[node].op == Op::Store(Place::Element(BasicType::Reference), Order::Plain)
        && !graph[stored].op.is_constant()
        && !graph.unmarked.contains(&node);
    is_marking.then_some((array, index))
}
