//! What fields and array elements are known to hold, from the loads and stores on the way here.

use cranelift_entity::SecondaryMap;
use crease_classfile::BasicType;

use crate::ir::{Args, Block, Flow, Graph, Op, Place, Value};

/// Forgetting the oldest keeps a walk linear.
const CAPACITY: usize = 24;

#[derive(Clone, Default)]
pub(crate) struct Memory(Vec<Cell>);

#[derive(Clone, PartialEq)]
struct Cell {
    place: Place,
    address: Args,
    value: Value,
}

/// What some code may change, or allow another thread's changes to be seen in.
#[derive(Clone)]
pub(in crate::passes) enum Writes {
    Anything,
    Only(Vec<Place>),
}

impl Writes {
    fn of(op: Op) -> Option<Writes> {
        Some(match op {
            Op::Store(Place::Raw(_)) | Op::CompareAndSwap(_) | Op::Fence { .. } | Op::MonitorEnter => Writes::Anything,
            Op::Load(Place::Field(field)) if field.is_volatile() => Writes::Anything,
            Op::Store(Place::Element(BasicType::Boolean)) => Writes::Only(vec![Place::Element(BasicType::Byte)]),
            Op::Store(place) => Writes::Only(vec![place]),
            Op::Vector(_) => Writes::Anything,
            _ if op.is_call() => Writes::Anything,
            _ => return None,
        })
    }

    pub fn spares(&self, place: Place) -> bool {
        matches!(self, Writes::Only(places) if !places.contains(&place))
    }

    fn add(&mut self, more: &Writes) {
        match (&mut *self, more) {
            (Writes::Only(places), Writes::Only(more)) if places.len() < CAPACITY => {
                places.retain(|place| !more.contains(place));
                places.extend(more);
            }
            _ => *self = Writes::Anything,
        }
    }
}

/// An entry for each loop header, and for no other block.
pub(in crate::passes) fn loop_writes(graph: &Graph, flow: &Flow<Block>) -> SecondaryMap<Block, Option<Writes>> {
    let mut loops = SecondaryMap::<Block, Option<Writes>>::new();
    for &block in &flow.order {
        for &header in flow.loops(block) {
            let writes = loops[header].get_or_insert(Writes::Only(Vec::new()));
            graph.blocks[block]
                .nodes
                .iter()
                .filter_map(|&node| Writes::of(graph[node].op))
                .for_each(|more| writes.add(&more));
        }
    }
    loops
}

impl Memory {
    pub fn get(&self, place: Place, address: &[Value]) -> Option<Value> {
        self.0.iter().find(|cell| cell.place == place && cell.address[..] == *address).map(|cell| cell.value)
    }

    pub fn set(&mut self, place: Place, address: &[Value], value: Value) {
        if self.0.len() == CAPACITY {
            self.0.remove(0);
        }
        self.0.push(Cell { place, address: address.into(), value });
    }

    /// Forgets whatever `op` may change.
    pub fn pass(&mut self, op: Op) {
        if let Some(writes) = Writes::of(op) {
            self.forget(&writes);
        }
    }

    pub(super) fn forget(&mut self, writes: &Writes) {
        self.0.retain(|cell| writes.spares(cell.place));
    }

    pub(super) fn join(mut self, other: Memory) -> Memory {
        self.0.retain(|cell| other.0.contains(cell));
        self
    }
}
