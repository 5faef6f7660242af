//! Stores into an object that has just been made, before anything could have moved it: they need no card mark, and
//! one of zero is not needed at all.

use cranelift_entity::SecondaryMap;
use crease_vm::compiler::layout;

use super::Context;
use crate::ir::{Block, Graph, Op, Place, Type, Value};

/// The newest object, with the offsets that may have been written. `None` stands for all of them.
type Fresh = Option<(Value, Option<Vec<i64>>)>;

pub(super) fn run(graph: &mut Graph, context: &mut Context) {
    let flow = graph.flow();
    let mut at_end = SecondaryMap::<Block, Fresh>::new();
    for &block in &flow.order {
        let mut fresh = if let &[only] = flow.predecessors(block) { at_end[only].clone() } else { None };
        let mut nodes = std::mem::take(&mut graph.blocks[block].nodes);
        nodes.retain(|&node| !is_needless(graph, context, node, &mut fresh));
        (graph.blocks[block].nodes, at_end[block]) = (nodes, fresh);
    }
}

fn is_needless(graph: &mut Graph, context: &mut Context, node: Value, fresh: &mut Fresh) -> bool {
    let (op, pos) = (graph[node].op, graph[node].pos);
    if op.is_safepoint() {
        *fresh = matches!(op, Op::New(_) | Op::NewArray(_)).then(|| (node, Some(Vec::new())));
        return false;
    }
    let Some((object, written)) = fresh else { return false };
    let args = &graph[node].args;
    let offset = match op {
        _ if args.first() != Some(object) => None,
        Op::Store(Place::Field(field)) if !field.is_static() => Some(field.offset().into()),
        Op::Store(Place::Element(ty)) => {
            graph.as_constant(args[1]).map(|index| i64::from(layout::ARRAY_DATA) + index * ty.size() as i64)
        }
        _ => None,
    };
    let Some(offset) = offset else {
        // Once it has another name, stores may go to it unseen.
        let only_looks = matches!(op, Op::Load(_) | Op::Property(_) | Op::Guard(..) | Op::Branch(_) | Op::Test(_));
        if args.contains(object) && !only_looks {
            *written = None;
        }
        return false;
    };
    let stored = args[args.len() - 1];
    if stored == *object {
        *written = None;
    }
    if let Some(written) = written {
        if graph.as_constant(stored) == Some(0) && !written.contains(&offset) {
            context.done("fresh-stores", "zero", graph, pos, || format!("{} → nothing", graph.describe(node)));
            return true;
        }
        written.push(offset);
    }
    if graph[stored].ty == Type::Ref && offset < layout::PREMARKED_SIZE.into() {
        context.done("fresh-stores", "no-card", graph, pos, || format!("{} marks no card", graph.describe(node)));
        graph.unmarked.insert(node);
    }
    false
}
