//! Stores into an object that has just been made, before anything could have moved it: they need no card mark, and
//! one of zero is not needed at all. While no other thread can see the object, a volatile store needs no full fence.
//!
//! ```text
//! v1 = new Node                v1 = new Node
//! store v1.count = 0           store v1.next = v0, with no card mark
//! store v1.next = v0
//! ```

use cranelift_entity::SecondaryMap;

use crate::ir::{Block, Graph, Op, Order, Place, Type, Value};
use crate::passes::{Context, PassId};

/// The newest object, while no safepoint has come since it was made.
#[derive(Clone)]
struct Fresh {
    object: Value,
    /// The offsets that may have been written. `None` stands for all of them.
    written: Option<Vec<i64>>,
}

pub(in crate::passes) fn run(graph: &mut Graph, context: &mut Context) {
    let flow = graph.flow();
    let mut at_end = SecondaryMap::<Block, Option<Fresh>>::new();
    for &block in &flow.order {
        let mut fresh = if let &[only] = flow.predecessors(block) { at_end[only].clone() } else { None };
        for node in std::mem::take(&mut graph.blocks[block].nodes) {
            let op = graph[node].op;
            if op.is_safepoint() {
                let is_allocation = matches!(op, Op::New(_) | Op::NewArray(_));
                fresh = is_allocation.then(|| Fresh { object: node, written: Some(Vec::new()) });
            } else if let Some(fresh) = &mut fresh
                && fresh.absorbs(graph, context, node)
            {
                continue;
            }
            graph.blocks[block].nodes.push(node);
        }
        at_end[block] = fresh;
    }
}

impl Fresh {
    /// Takes in a node that is no safepoint, and says whether it can go.
    fn absorbs(&mut self, graph: &mut Graph, context: &mut Context, node: Value) -> bool {
        let op = graph[node].op;
        let pos = graph[node].pos;
        let args = &graph[node].args;
        let Some(offset) = self.offset_stored(graph, node) else {
            // Once it has another name, stores may go to it unseen.
            let only_looks = matches!(op, Op::Load(..) | Op::Property(_) | Op::Guard(..) | Op::Branch(_) | Op::Test(_));
            if args.contains(&self.object) && !only_looks {
                self.written = None;
            }
            return false;
        };
        let stored = args[args.len() - 1];
        if stored == self.object {
            self.written = None;
        }
        if let Some(written) = &mut self.written {
            if graph.as_constant(stored) == Some(0) && !written.contains(&offset) {
                context.done(PassId::FreshStores, "zero", pos, || format!("{} → nothing", graph.describe(node)));
                return true;
            }
            written.push(offset);
            if let Op::Store(place, Order::Volatile) = op {
                context
                    .done(PassId::FreshStores, "no-fence", pos, || format!("{} needs no fence", graph.describe(node)));
                graph.nodes[node].op = Op::Store(place, Order::Release);
            }
        }
        if graph[stored].ty == Type::Ref && offset < graph.view.object_layout().premarked_size.into() {
            context.done(PassId::FreshStores, "no-card", pos, || format!("{} marks no card", graph.describe(node)));
            graph.unmarked.insert(node);
        }
        false
    }

    /// Where in the object `node` stores, if it does and that is known.
    fn offset_stored(&self, graph: &Graph, node: Value) -> Option<i64> {
        match (graph[node].op, &graph[node].args[..]) {
            (Op::Store(Place::Field(field), _), &[object, _]) if object == self.object => {
                Some(graph.view.field(field).offset.into())
            }
            (Op::Store(Place::Element(ty), _), &[array, index, _]) if array == self.object => {
                let first = i64::from(graph.view.object_layout().array_data);
                Some(first + graph.as_constant(index)? * ty.size() as i64)
            }
            _ => None,
        }
    }
}
