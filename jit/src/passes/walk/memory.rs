//! What fields and array elements are known to hold, from the loads and stores on the way here.

use cranelift_entity::SecondaryMap;
use crease_classfile::BasicType;

use crate::ir::{Args, Block, Effect, Flow, Graph, Node, Op, Place, Value};

/// Forgetting the oldest keeps a walk linear.
const CAPACITY: usize = 24;

#[derive(Clone, Default)]
pub(crate) struct Memory(Vec<Cell>);

#[derive(Clone, PartialEq)]
struct Cell {
    place: Place,
    address: Args,
    value: Value,
    is_immutable: bool,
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
            Op::Leaf(_, Effect::Writes(ty)) => Writes::Only(vec![Place::Element(ty)]),
            Op::Leaf(_, Effect::Anything) => Writes::Anything,
            Op::Failure(_) => return None,
            _ if op.is_call() && op.boxing().is_none() => Writes::Anything,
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
        let is_immutable = matches!(place, Place::Field(field) if field.is_immutable());
        self.0.push(Cell { place, address: address.into(), value, is_immutable });
    }

    /// Forgets whatever `node` may change.
    pub fn pass(&mut self, graph: &Graph, node: &Node) {
        let is_new = |object: &Value| matches!(graph[*object].op, Op::New(_) | Op::NewArray(_));
        match (node.op, Writes::of(node.op)) {
            (Op::Store(Place::Raw(_)), _) => self.0.clear(),
            (Op::Store(place), Some(Writes::Only(places))) => {
                let is_static = matches!(place, Place::Field(field) if field.is_static());
                let object = node.args.first().filter(|object| !is_static && is_new(object));
                let is_other =
                    |cell: &Cell| object.is_some_and(|object| cell.address[0] != *object && is_new(&cell.address[0]));
                self.0.retain(|cell| !places.contains(&cell.place) || is_other(cell));
            }
            (_, Some(writes)) => self.forget(&writes),
            (_, None) => {}
        }
    }

    pub(super) fn forget(&mut self, writes: &Writes) {
        self.0.retain(|cell| writes.spares(cell.place) || cell.is_immutable && matches!(writes, Writes::Anything));
    }

    pub(super) fn join(mut self, other: Memory) -> Memory {
        self.0.retain(|cell| other.0.contains(cell));
        self
    }
}
