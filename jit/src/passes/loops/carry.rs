//! Carries a field's value from one turn to the next in a register, so that only its stores remain:
//!
//! ```text
//! b1:                                 v4 = load v0.f; jump b1(v4)
//!   v1 = load v0.f                    b1(v1):
//!   store v0.f = v1 + 1; jump b1        store v0.f = v1 + 1; jump b1(v1 + 1)
//! ```

use crease_classfile::BasicType;

use super::hoist::Hoisting;
use crate::ir::{Graph, IntFacts, Op, Order, Place, Value};
use crate::passes::linear::range_of;
use crate::passes::walk::Writes;
use crate::passes::{Context, PassId};

/// Each takes a register for the whole loop.
const MAX_FIELDS: usize = 4;

pub(super) fn fields(graph: &mut Graph, context: &mut Context, hoisting: &Hoisting) -> bool {
    let Writes::Only(places) = hoisting.writes else { return false };
    if !hoisting.from.inner.is_empty() {
        return false;
    }
    let mut carried = 0;
    for &place in places {
        if carried < MAX_FIELDS && carry(graph, context, hoisting, place).is_some() {
            carried += 1;
        }
    }
    carried > 0
}

fn carry(graph: &mut Graph, context: &mut Context, hoisting: &Hoisting, place: Place) -> Option<()> {
    let from = Some(hoisting.from).filter(|_| matches!(place, Place::Field(_)))?;
    let is_store = |node: &Value| matches!(graph[*node].op, Op::Store(stored, _) if stored == place);
    let (&stored, address) = graph[from.nodes(graph).filter(is_store).last()?].args.split_last()?;
    let is_here = |node: &Value| graph[*node].args.starts_with(address);
    let in_spine =
        from.spine.iter().flat_map(|&block| graph.blocks[block].nodes.iter().copied()).filter(is_store).filter(is_here);
    let is_fixed = address.iter().all(|object| !hoisting.variant.contains(object) && !hoisting.pinned.contains(object));
    // A store to a narrow field may cut its value.
    let is_narrow = place.basic_type().size() < BasicType::Int.size();
    let is_cut = is_narrow && !range_of(graph, stored).within(IntFacts::stored(place.basic_type()));
    if is_cut || !is_fixed || in_spine.count() != from.nodes(graph).filter(is_store).count() {
        return None;
    }
    let load = from
        .nodes(graph)
        .take_while(|node| !is_store(node))
        .find(|node| graph[*node].op == Op::Load(place, Order::Plain) && is_here(node))?;
    context.done(PassId::Hoist, "carried-field", graph[load].pos, || {
        format!("kept in a register: {}", graph.describe(load))
    });

    let first = graph.nodes.push(graph[load].clone());
    let param = graph.add_param(from.header, graph[load].ty);
    for copy in [first, param] {
        graph.declared[copy] = graph.declared[load];
    }
    let nodes = &mut graph.blocks[from.preheader].nodes;
    nodes.insert(nodes.len() - 1, first);
    for (block, arg) in [(from.preheader, first), (from.latch, stored)] {
        let jump = graph.terminator(block);
        graph.nodes[jump].args.push(arg);
    }
    graph.replace(load, param);
    Some(())
}
