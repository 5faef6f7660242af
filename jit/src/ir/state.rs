//! Frame states: what the interpreter needs in order to take over from compiled code.

use crease_classfile::BasicType;
use smallvec::SmallVec;

use super::{ClassId, Graph, MethodId, Op, Pos, Shape, StateId, Value, View};

/// One interpreter frame. Inlined code has a chain of them.
#[derive(Clone, PartialEq)]
pub(crate) struct State {
    pub pos: Pos,
    pub resume: Resume,
    /// The live ones, in order of index.
    pub registers: Vec<Register>,
    /// The objects that escape analysis has removed, and that this frame or a caller names.
    pub objects: Vec<RemovedObject>,
    /// The registers of the objects that this frame has locked, innermost first.
    pub locks: Locks,
    pub caller: Option<StateId>,
}

type Locks = SmallVec<[u16; 4]>;

/// On which side of its instruction a frame stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Resume {
    /// The interpreter runs the instruction.
    Before,
    /// The instruction is under way. The interpreter takes its result or its exception, and goes on.
    After,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Register {
    pub index: u16,
    pub value: Value,
}

/// An object that deoptimisation must make.
#[derive(Clone, PartialEq)]
pub(crate) struct RemovedObject {
    /// The [`Op::Removed`] that stands for it in registers and slots.
    pub marker: Value,
    /// One for each of [`Blueprint::slot_types`].
    pub slots: Vec<Value>,
    /// How many times the thread has locked it; `None` for none.
    pub lock_count: Option<Value>,
}

/// How an object is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Blueprint {
    Instance(ClassId),
    /// With its length.
    Array(ClassId, u32),
    /// By this `valueOf`, which may give an object from its cache.
    Box(MethodId),
    /// Each slot is a vector.
    Vector(VectorClass),
}

/// A class of the Vector API's vectors, masks or shuffles. Its one field holds an array with an element for each lane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct VectorClass {
    pub class: ClassId,
    pub array: ClassId,
    /// The lanes are held in so many vectors of this shape. That is one, unless the processor's are too small.
    pub parts: usize,
    pub part: Shape,
}

impl Blueprint {
    pub fn class(self, view: &dyn View) -> ClassId {
        match self {
            Blueprint::Instance(class) | Blueprint::Array(class, _) => class,
            Blueprint::Box(method) => view.method(method).class,
            Blueprint::Vector(vector) => vector.class,
        }
    }

    /// The type of each element, or of each of [`View::instance_fields`].
    pub fn slot_types(self, view: &dyn View) -> Vec<BasicType> {
        match self {
            Blueprint::Array(class, length) => {
                vec![view.element_type(class).expect("it is an array class"); length as usize]
            }
            Blueprint::Vector(vector) => vec![vector.part.lane; vector.parts],
            _ => view.instance_fields(self.class(view)).iter().map(|field| field.ty).collect(),
        }
    }
}

impl RemovedObject {
    /// The marker, the slots and the lock count, in that order.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        std::iter::once(self.marker).chain(self.slots.iter().copied()).chain(self.lock_count)
    }
}

impl State {
    pub fn register(&self, index: u16) -> Option<Value> {
        self.registers.iter().find(|register| register.index == index).map(|register| register.value)
    }

    /// Those of the registers, then those of each object.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        let registers = self.registers.iter().map(|register| register.value);
        registers.chain(self.objects.iter().flat_map(RemovedObject::values))
    }

    /// Replaces each value with what `map` makes of it.
    pub fn map_values(&mut self, map: impl Fn(Value) -> Value) {
        for register in &mut self.registers {
            register.value = map(register.value);
        }
        for object in &mut self.objects {
            for value in object.slots.iter_mut().chain(&mut object.lock_count) {
                *value = map(*value);
            }
        }
    }
}

impl Graph {
    /// A state and its callers, innermost first.
    pub fn frames(&self, state: Option<StateId>) -> impl Iterator<Item = &State> {
        std::iter::successors(state.map(|id| &self.states[id]), |frame| frame.caller.map(|id| &self.states[id]))
    }

    /// The values that the interpreter needs if `node` deoptimises.
    pub fn state_values(&self, node: Value) -> impl Iterator<Item = Value> {
        self.frames(self[node].state).flat_map(State::values)
    }

    /// Whether the node's state is from before its instruction.
    pub fn resumes_before(&self, node: Value) -> bool {
        self[node].state.is_some_and(|state| self.states[state].resume == Resume::Before)
    }

    /// How to make the object that `marker` stands for.
    pub fn blueprint(&self, marker: Value) -> Blueprint {
        let Op::Removed(id) = self[marker].op else { unreachable!("it is a marker") };
        self.removed[id]
    }

    /// The state in which the interpreter would itself make the call, or leave the lock. The node does not carry it,
    /// since that would keep its operands alive until it returned.
    pub fn state_before(&mut self, node: Value) -> StateId {
        let state = self[node].state.expect("a call has a state");
        if self.resumes_before(node) {
            return state;
        }
        let during = &self.states[state];
        let operands = self.view.operand_registers(self.site(during.pos));
        let mut registers: Vec<Register> =
            operands.iter().zip(&self[node].args).map(|(&index, &value)| Register { index, value }).collect();
        registers.extend(&during.registers);
        registers.sort_by_key(|register| register.index);
        registers.dedup_by_key(|register| register.index);
        let before = State {
            resume: Resume::Before,
            registers,
            objects: during.objects.clone(),
            locks: during.locks.clone(),
            ..*during
        };
        self.states.push(before)
    }
}
