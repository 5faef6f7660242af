//! The intermediate representation: SSA values in basic blocks with parameters, explicit guards, and a frame state
//! wherever the interpreter may take over. [`verify`] lists what a well-formed graph guarantees.
//!
//! A node is its own result, so a [`Value`] names both. Nodes keep their numbers through every pass. Classes, methods,
//! fields and constant objects are ids, which the graph's [`View`] explains.
#![forbid(unsafe_code)]

mod dominators;
mod facts;
mod flow;
mod lanes;
mod leaf;
mod op;
mod ordering;
mod print;
mod state;
mod verify;
mod view;

use std::rc::Rc;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub(crate) use dominators::Dominators;
pub(crate) use facts::{Facts, IntFacts, RefFacts};
pub(crate) use flow::Flow;
pub(crate) use lanes::{LaneOp, Shape};
pub(crate) use leaf::{Effect, LeafCall};
pub(crate) use op::{Cond, Dispatch, Intrinsic, Lookup, Null, Op, Payload, Place, Property, Test, Trap, Type};
pub(crate) use ordering::{Fence, Order};
pub(crate) use print::{OPERATORS, word};
pub(crate) use state::{Blueprint, Register, RemovedObject, Resume, State, VectorClass};
pub(crate) use verify::verify;
pub(crate) use view::{
    Assumption, BranchProfile, ClassId, ClassInfo, Constant, FieldId, FieldInfo, Instruction, KnownClass, Linker,
    MethodId, MethodInfo, ObjectId, ObjectLayout, Pc, Receivers, Site, TypeProfile, View, is_boxing, simple_name,
};

macro_rules! entities {
    ($($(#[$doc:meta])* $name:ident $prefix:literal,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

entities! {
    Value "v",
    Block "b",
    StateId "state",
    /// The method being compiled, or one inlined copy of another.
    ScopeId "scope",
    CasesId "cases",
    RemovedId "removed",
}

pub(crate) type Args = SmallVec<[Value; 4]>;

#[derive(Clone)]
pub(crate) struct Node {
    pub op: Op,
    pub ty: Type,
    pub args: Args,
    /// Present exactly when [`Op::resume`] is.
    pub state: Option<StateId>,
    pub pos: Pos,
}

/// An instruction of register code, in one of the graph's scopes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Pos {
    pub scope: ScopeId,
    pub pc: Pc,
}

#[derive(Clone, Copy)]
pub(crate) struct Scope {
    pub method: MethodId,
    /// The call that this copy replaces.
    pub caller: Option<Pos>,
}

/// The blocks in which a method's body ends. They have no terminators yet.
#[derive(Default)]
pub(crate) struct Exits {
    pub returns: Vec<Exit>,
    pub throws: Vec<Exit>,
}

pub(crate) struct Exit {
    pub block: Block,
    /// The result or the exception.
    pub value: Option<Value>,
    pub pos: Pos,
}

#[derive(Clone, Default)]
pub(crate) struct BlockData {
    pub params: Vec<Value>,
    /// The last is the terminator.
    pub nodes: Vec<Value>,
    pub successors: SmallVec<[Block; 2]>,
    /// Estimated runs for each call of the method; 0 for a path that belongs out of line.
    pub frequency: f32,
}

impl BlockData {
    pub fn is_cold(&self) -> bool {
        self.frequency == 0.0
    }
}

pub(crate) struct Graph {
    pub view: Rc<dyn View>,
    pub nodes: PrimaryMap<Value, Node>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub states: PrimaryMap<StateId, State>,
    pub scopes: PrimaryMap<ScopeId, Scope>,
    /// Each switch's keys in order, with the index of the successor taken. Successor 0 is the default.
    pub cases: PrimaryMap<CasesId, Vec<(i32, usize)>>,
    /// The state before each `instanceof`, for a guard on its profile. Dead code is removed without regard to these.
    pub states_before: FxHashMap<Value, StateId>,
    /// What holds of a value wherever it is defined, by a declaration or by an earlier pass's analysis.
    pub declared: SecondaryMap<Value, Facts>,
    pub removed: PrimaryMap<RemovedId, Blueprint>,
    /// The stores of references that need no card mark. Nothing is copied or moved once there are any.
    pub unmarked: FxHashSet<Value>,
    /// Whether [`Op::Anchor`]s are still of use. If not, none is built, and they count as dead code.
    pub keeps_anchors: bool,
    constants: FxHashMap<(Op, Type), Value>,
    replacements: SecondaryMap<Value, Option<Value>>,
}

impl std::ops::Index<Value> for Graph {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value]
    }
}

impl Graph {
    pub const ENTRY: Block = Block(0);

    pub fn new(view: Rc<dyn View>) -> Graph {
        Graph {
            view,
            nodes: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            states: PrimaryMap::new(),
            scopes: PrimaryMap::new(),
            cases: PrimaryMap::new(),
            states_before: FxHashMap::default(),
            declared: SecondaryMap::new(),
            removed: PrimaryMap::new(),
            unmarked: FxHashSet::default(),
            keeps_anchors: false,
            constants: FxHashMap::default(),
            replacements: SecondaryMap::new(),
        }
    }

    pub fn view(&self) -> &dyn View {
        &*self.view
    }

    pub fn new_block(&mut self, frequency: f32) -> Block {
        self.blocks.push(BlockData { frequency, ..BlockData::default() })
    }

    /// A node that is in no block yet.
    pub fn new_node(&mut self, op: Op, ty: Type, args: &[Value], pos: Pos) -> Value {
        self.nodes.push(Node { op, ty, args: args.into(), state: None, pos })
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.new_node(Op::Param, ty, &[], Pos::default());
        self.blocks[block].params.push(param);
        param
    }

    pub fn append(&mut self, block: Block, op: Op, ty: Type, args: &[Value], pos: Pos) -> Value {
        let node = self.new_node(op, ty, args, pos);
        self.blocks[block].nodes.push(node);
        node
    }

    pub fn terminate(&mut self, block: Block, op: Op, args: &[Value], successors: &[Block], pos: Pos) -> Value {
        self.blocks[block].successors = successors.into();
        self.append(block, op, Type::Void, args, pos)
    }

    pub fn terminator(&self, block: Block) -> Value {
        *self.blocks[block].nodes.last().expect("a block ends in a terminator")
    }

    /// Constants are shared, and belong to no block.
    fn floating(&mut self, op: Op, ty: Type) -> Value {
        let node = Node { op, ty, args: Args::new(), state: None, pos: Pos::default() };
        *self.constants.entry((op, ty)).or_insert_with(|| self.nodes.push(node))
    }

    /// A number from its register bits, or `null` from 0.
    pub fn constant(&mut self, ty: Type, bits: i64) -> Value {
        self.floating(Op::Const(ty.wrap(bits)), ty)
    }

    pub fn class(&mut self, class: ClassId) -> Value {
        self.floating(Op::Class(class), Type::Class)
    }

    pub fn embed(&mut self, ty: Type, constant: Constant) -> Value {
        match constant {
            Constant::Bits(bits) => self.constant(ty, bits as i64),
            Constant::Object(object) => self.object(object),
        }
    }

    pub fn object(&mut self, object: ObjectId) -> Value {
        self.floating(Op::Object(object), Type::Ref)
    }

    /// Records that `facts` too hold of `value`, wherever it is defined.
    pub fn declare(&mut self, value: Value, facts: Facts) {
        self.declared[value] = self.declared[value].meet(facts, self.view());
    }

    /// A new marker, which stands in frame states for an object that has not been made.
    pub fn removed_object(&mut self, blueprint: Blueprint) -> Value {
        let id = self.removed.push(blueprint);
        self.floating(Op::Removed(id), Type::Ref)
    }

    /// The operands of a call that its method takes.
    pub fn arguments(&self, call: Value) -> &[Value] {
        let Op::Call(method, _) = self[call].op else { unreachable!("it is a call") };
        &self[call].args[..self.view.method(method).parameters.len()]
    }

    /// For a call that boxes a number, its method.
    pub fn boxing(&self, node: Value) -> Option<MethodId> {
        let Op::Call(method, _) = self[node].op else { return None };
        self.view.method(method).is_boxing.then_some(method)
    }

    pub fn is_allocation(&self, node: Value) -> bool {
        matches!(self[node].op, Op::New(_) | Op::NewArray(_)) || self.boxing(node).is_some()
    }

    /// The class of a reference, if the node that makes it says exactly which.
    pub fn class_made_by(&self, node: Value) -> Option<ClassId> {
        match self[node].op {
            Op::New(class) | Op::NewArray(class) | Op::Failure(class) => Some(class),
            Op::Box(id) => Some(self.removed[id].class(self.view())),
            Op::Object(object) => Some(self.view.class_of(object)),
            _ => self.boxing(node).map(|method| self.view.method(method).class),
        }
    }

    pub fn as_constant(&self, value: Value) -> Option<i64> {
        if let Op::Const(bits) = self[value].op { Some(bits) } else { None }
    }

    /// The bits of each lane, if the vector is a constant.
    pub fn as_constant_lanes(&self, value: Value) -> Option<Vec<i64>> {
        let node = &self[value];
        let Type::Vector(shape) = node.ty else { return None };
        let lane = |&arg: &Value| self.as_constant(arg).map(|bits| shape.wrap(bits));
        match node.op {
            Op::Lanes(LaneOp::Splat) => Some(vec![lane(&node.args[0])?; shape.count()]),
            Op::Lanes(LaneOp::Pack) => node.args.iter().map(lane).collect(),
            _ => None,
        }
    }

    pub fn shape(&self, vector: Value) -> Shape {
        self[vector].ty.shape().expect("it is a vector")
    }

    pub fn as_class(&self, value: Value) -> Option<ClassId> {
        if let Op::Class(class) = self[value].op { Some(class) } else { None }
    }

    pub fn as_object(&self, value: Value) -> Option<ObjectId> {
        if let Op::Object(object) = self[value].op { Some(object) } else { None }
    }

    /// What `value` is this property of, if it is.
    pub fn owner(&self, value: Value, property: Property) -> Option<Value> {
        (self[value].op == Op::Property(property)).then(|| self[value].args[0])
    }

    /// Makes every use of `old` a use of `new`. There are no use lists: a pass reads operands through
    /// [`Graph::resolve`], and ends with [`Graph::apply_replacements`].
    pub fn replace(&mut self, old: Value, new: Value) {
        self.replacements[old] = Some(new);
    }

    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(next) = self.replacements[value] {
            value = next;
        }
        value
    }

    pub fn apply_replacements(&mut self) {
        let replacements = std::mem::take(&mut self.replacements);
        if replacements.is_empty() {
            return;
        }
        let resolve = |mut value: Value| {
            while let Some(next) = replacements[value] {
                value = next;
            }
            value
        };
        for arg in self.nodes.values_mut().flat_map(|node| &mut node.args) {
            *arg = resolve(*arg);
        }
        for state in self.states.values_mut() {
            state.map_values(resolve);
        }
    }

    pub fn flow(&self) -> Flow<Block> {
        Flow::new(self.blocks.len(), &[Graph::ENTRY], |block| &self.blocks[block].successors)
    }

    /// A position and the calls that it was inlined through, innermost first.
    pub fn call_chain(&self, pos: Pos) -> impl Iterator<Item = Pos> {
        std::iter::successors(Some(pos), |pos| self.scopes[pos.scope].caller)
    }

    pub fn method_at(&self, pos: Pos) -> MethodId {
        self.scopes[pos.scope].method
    }

    /// Whether the current thread changes within the method being compiled. Only then is another such method inlined.
    pub fn changes_thread(&self) -> bool {
        self.view.method(self.method_at(Pos::default())).changes_thread
    }

    pub fn site(&self, pos: Pos) -> Site {
        Site { method: self.method_at(pos), pc: pos.pc }
    }

    /// The sites of [`Graph::call_chain`].
    pub fn sites(&self, pos: Pos) -> Vec<Site> {
        self.call_chain(pos).map(|pos| self.site(pos)).collect()
    }

    /// Moves a block's nodes from `index` on to a new block, to which it then jumps.
    pub fn split_block(&mut self, block: Block, index: usize) -> Block {
        let rest = self.new_block(self.blocks[block].frequency);
        self.blocks[rest].nodes = self.blocks[block].nodes.split_off(index);
        self.blocks[rest].successors = self.blocks[block].successors.clone();
        let pos = self[self.blocks[rest].nodes[0]].pos;
        self.terminate(block, Op::Jump, &[], &[rest], pos);
        rest
    }

    /// An integer as `base + constant`, where a constant has no base.
    pub fn as_sum(&self, value: Value) -> (Option<Value>, i64) {
        let node = &self[value];
        match node.op {
            Op::Const(constant) => (None, constant),
            Op::Binary(BinaryOp::Add) if let Some(constant) = self.as_constant(node.args[1]) => {
                (Some(node.args[0]), constant)
            }
            _ => (Some(value), 0),
        }
    }

    /// If the value's own definition shows that it is an array.
    pub fn element_type_of(&self, value: Value) -> Option<BasicType> {
        let class = match (self[value].op, self.declared[value]) {
            (Op::NewArray(class), _) => class,
            (Op::Object(object), _) => self.view.class_of(object),
            (_, Facts::Ref(facts)) => facts.class?,
            _ => return None,
        };
        self.view().element_type(class)
    }

    /// Whether the speculation has failed at this instruction before.
    pub fn has_trapped(&self, pos: Pos, trap: Trap) -> bool {
        self.view.has_trapped(self.site(pos), trap)
    }
}
