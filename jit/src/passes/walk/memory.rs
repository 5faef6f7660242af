//! What fields and array elements are known to hold, from the loads and stores on the way here.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use crease_classfile::BasicType;

use crate::ir::{Block, Effect, Flow, Graph, Op, Order, Place, Type, Value, View};

/// Forgetting the oldest keeps a walk linear.
const CAPACITY: usize = 48;
const BLANKS: usize = 6;

/// Each edge gets a copy, and most never change theirs, so they share the cells.
#[derive(Clone, Default)]
pub(crate) struct Memory {
    cells: Rc<Vec<Cell>>,
    /// The newest first.
    blanks: [Option<Blank>; BLANKS],
}

/// A new object, whose fields are 0 until they are written.
#[derive(Clone, Copy)]
struct Blank {
    object: Value,
    /// The [`bit`] of each field that may have been.
    written: u64,
}

/// Fields may share one. An element has none.
fn bit(place: Place) -> u64 {
    if let Place::Field(field) = place { 1 << (field.index % u64::BITS) } else { 0 }
}

#[derive(Clone, Copy, PartialEq)]
struct Cell {
    place: Place,
    /// The object, unless the field is static, and an element's index.
    address: [Option<Value>; 2],
    value: Value,
    is_immutable: bool,
    /// Whether the value is a vector, which also covers the elements after its index.
    has_lanes: bool,
}

/// What some code may change, or allow another thread's changes to be seen in.
#[derive(Clone)]
pub(in crate::passes) enum Writes {
    Anything,
    Only(Vec<Place>),
}

impl Writes {
    fn of(graph: &Graph, node: Value) -> Option<Writes> {
        let op = graph[node].op;
        Some(match op {
            Op::Store(Place::Raw(_), Order::Plain) => Writes::through(graph, graph[node].args[0]),
            Op::Fence(_) | Op::MonitorEnter => Writes::Anything,
            op if op.is_atomic_update() => Writes::Anything,
            Op::Load(_, order) | Op::Store(_, order) if !order.is_plain() => Writes::Anything,
            Op::Store(Place::Element(BasicType::Boolean), _) => Writes::Only(vec![Place::Element(BasicType::Byte)]),
            Op::Store(place, _) => Writes::Only(vec![place]),
            Op::Copy(ty) => Writes::Only(vec![Place::Element(ty)]),
            Op::StoreLanes(Place::Raw(_)) => Writes::through(graph, graph[node].args[0]),
            Op::StoreLanes(place) => Writes::Only(vec![place]),
            Op::Leaf(_, Effect::Writes(ty)) => Writes::Only(vec![Place::Element(ty)]),
            Op::Leaf(_, Effect::Anything) => Writes::Anything,
            Op::Failure(_) => return None,
            _ if op.is_call() && graph.boxing(node).is_none() => Writes::Anything,
            _ => return None,
        })
    }

    /// What a raw store can reach from this base: nothing in the heap from `null`, and only its own elements from an
    /// array of numbers.
    fn through(graph: &Graph, base: Value) -> Writes {
        match graph.element_type_of(base) {
            _ if graph[base].op == Op::Const(0) => Writes::Only(Vec::new()),
            None | Some(BasicType::Reference) => Writes::Anything,
            Some(BasicType::Boolean) => Writes::Only(vec![Place::Element(BasicType::Byte)]),
            Some(ty) => Writes::Only(vec![Place::Element(ty)]),
        }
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
            for more in graph.blocks[block].nodes.iter().filter_map(|&node| Writes::of(graph, node)) {
                writes.add(&more);
            }
        }
    }
    loops
}

fn padded(address: &[Value]) -> [Option<Value>; 2] {
    [address.first().copied(), address.get(1).copied()]
}

impl Memory {
    pub fn get(&self, place: Place, address: &[Value]) -> Option<Value> {
        self.cells_at(place, address).find(|cell| !cell.has_lanes).map(|cell| cell.value)
    }

    pub fn get_lanes(&self, graph: &Graph, place: Place, address: &[Value], ty: Type) -> Option<Value> {
        self.cells_at(place, address).map(|cell| cell.value).find(|&value| graph[value].ty == ty)
    }

    fn cells_at(&self, place: Place, address: &[Value]) -> impl Iterator<Item = &Cell> {
        let address = padded(address);
        self.cells.iter().filter(move |cell| cell.address == address && cell.place == place)
    }

    pub fn is_still_zero(&self, place: Place, address: &[Value]) -> bool {
        self.blanks.iter().flatten().any(|blank| address == [blank.object] && blank.written & bit(place) == 0)
    }

    pub fn set(&mut self, view: &dyn View, place: Place, address: &[Value], value: Value) {
        let is_immutable = matches!(place, Place::Field(field) if view.field(field).is_immutable);
        self.add(Cell { place, address: padded(address), value, is_immutable, has_lanes: false });
    }

    pub fn set_lanes(&mut self, place: Place, address: &[Value], value: Value) {
        self.add(Cell { place, address: padded(address), value, is_immutable: false, has_lanes: true });
    }

    fn add(&mut self, cell: Cell) {
        let cells = Rc::make_mut(&mut self.cells);
        if cells.len() == CAPACITY {
            cells.remove(0);
        }
        cells.push(cell);
    }

    fn retain(&mut self, stays: impl Fn(&Cell) -> bool) {
        if !self.cells.iter().all(&stays) {
            Rc::make_mut(&mut self.cells).retain(stays);
        }
    }

    /// Forgets whatever `node` may change.
    pub fn pass(&mut self, graph: &Graph, node: Value) {
        let is_new = |object: Value| matches!(graph[object].op, Op::New(_) | Op::NewArray(_));
        match (graph[node].op, Writes::of(graph, node)) {
            (Op::New(_), _) => {
                self.blanks.rotate_right(1);
                self.blanks[0] = Some(Blank { object: node, written: 0 });
            }
            (Op::Store(Place::Raw(_), _) | Op::StoreLanes(_), Some(Writes::Anything)) => *self = Memory::default(),
            (Op::Store(place, _), Some(Writes::Only(places))) => {
                // A store to a static field has only its value.
                let object = if let [object, _, ..] = graph[node].args[..] { Some(object) } else { None };
                // Two allocations are two objects.
                let is_other = |other: Value| object.is_some_and(|one| is_new(one) && is_new(other) && one != other);
                // And two constant indices are two elements.
                let index = graph[node].args.get(1).filter(|_| matches!(place, Place::Element(_)));
                let index = index.and_then(|&index| graph.as_constant(index));
                let is_elsewhere = |other: Value| index.zip(graph.as_constant(other)).is_some_and(|(a, b)| a != b);
                self.retain(|&Cell { place, address: [object, index], has_lanes, .. }| {
                    let is_beside = !has_lanes && index.is_some_and(is_elsewhere);
                    !places.contains(&place) || object.is_some_and(is_other) || is_beside
                });
                for blank in self.blanks.iter_mut().flatten().filter(|blank| !is_other(blank.object)) {
                    blank.written |= bit(place);
                }
            }
            // An ordered store through `Unsafe` may be to a field that is otherwise immutable.
            (Op::Store(place, _), _) => {
                self.forget(&Writes::Anything);
                self.retain(|cell| cell.place != place);
            }
            (_, Some(writes)) => self.forget(&writes),
            (_, None) => {}
        }
    }

    pub(super) fn forget(&mut self, writes: &Writes) {
        self.retain(|cell| writes.spares(cell.place) || cell.is_immutable && matches!(writes, Writes::Anything));
        let written = match writes {
            Writes::Anything => u64::MAX,
            Writes::Only(places) => places.iter().fold(0, |bits, &place| bits | bit(place)),
        };
        self.blanks.iter_mut().flatten().for_each(|blank| blank.written |= written);
    }

    pub(super) fn join(mut self, other: Memory) -> Memory {
        if !Rc::ptr_eq(&self.cells, &other.cells) {
            self.retain(|cell| other.cells.contains(cell));
        }
        self.blanks = self.blanks.map(|blank| {
            let Blank { object, written } = blank?;
            let theirs = other.blanks.iter().flatten().find(|theirs| theirs.object == object)?;
            Some(Blank { object, written: written | theirs.written })
        });
        self
    }
}
