//! The intermediate representation: SSA values in basic blocks with parameters, explicit guards, and a frame state
//! wherever the interpreter may take over. [`verify`] lists what a well-formed graph guarantees.
//!
//! A node is its own result, so a [`Value`] names both. Nodes keep their numbers through every pass.

mod dominators;
mod facts;
mod flow;
pub(crate) mod kernel;
mod op;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod parse;
mod print;
mod verify;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use crease_vm::class::{Class, Method};
use crease_vm::code::{Code, Inst, Pc, Reg};
use crease_vm::compiler::{Blueprint, Constant, ObjectConstant, Resume, Trap};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub(crate) use dominators::Dominators;
pub(crate) use facts::{Facts, IntFacts, RefFacts};
pub(crate) use flow::Flow;
pub(crate) use op::{Cond, Effect, Intrinsic, Lookup, Null, Op, Place, Property, Test, Type};
pub(crate) use print::{OPERATORS, class_name, location, method_name, object_name, source_file, word};
pub(crate) use verify::verify;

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
    KernelId "kernel",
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

/// An instruction of register code.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Pos {
    pub scope: ScopeId,
    pub pc: Pc,
}

#[derive(Clone, Copy)]
pub(crate) struct Scope {
    pub method: &'static Method,
    /// The call that this copy replaces.
    pub caller: Option<Pos>,
}

/// The interpreter frame that stands for a point in compiled code.
#[derive(Clone)]
pub(crate) struct State {
    pub pos: Pos,
    pub resume: Resume,
    /// One for each of [`Graph::state_registers`]. Then each object that has been removed, if it or a caller names any:
    /// its [`Op::Removed`], the value of each slot, and how many times it is locked if it is.
    pub values: Vec<Value>,
    pub caller: Option<StateId>,
}

#[derive(Clone, Copy)]
pub(crate) struct Removed {
    pub blueprint: Blueprint,
    pub is_locked: bool,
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

#[derive(Default)]
pub(crate) struct Graph {
    pub nodes: PrimaryMap<Value, Node>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub states: PrimaryMap<StateId, State>,
    pub scopes: PrimaryMap<ScopeId, Scope>,
    /// Each switch's keys in order, with the index of the successor taken. Successor 0 is the default.
    pub cases: PrimaryMap<CasesId, Vec<(i32, usize)>>,
    pub kernels: PrimaryMap<KernelId, kernel::Kernel>,
    /// The state before each `instanceof`, for a guard on its profile. Dead code is removed without regard to these.
    pub states_before: FxHashMap<Value, StateId>,
    /// What holds of a value wherever it is defined, by a declaration or by an earlier pass's analysis.
    pub declared: SecondaryMap<Value, Facts>,
    pub removed: PrimaryMap<RemovedId, Removed>,
    /// The stores of references that need no card mark. Nothing is copied or moved once there are any.
    pub unmarked: FxHashSet<Value>,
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

    pub fn class(&mut self, class: &'static Class) -> Value {
        self.floating(Op::Class(class), Type::Class)
    }

    pub fn embed(&mut self, ty: Type, constant: Constant) -> Value {
        match constant {
            Constant::Bits(bits) => self.constant(ty, bits as i64),
            Constant::Object(object) => self.object(object),
        }
    }

    pub fn object(&mut self, object: ObjectConstant) -> Value {
        self.floating(Op::Object(object), Type::Ref)
    }

    pub fn removed_object(&mut self, removed: Removed) -> Value {
        let id = self.removed.push(removed);
        self.floating(Op::Removed(id), Type::Ref)
    }

    /// The operands of a call that its method takes.
    pub fn arguments(&self, call: Value) -> &[Value] {
        let Op::Call(method, _) = self[call].op else { unreachable!("it is a call") };
        &self[call].args[..method.parameters().len()]
    }

    pub fn as_constant(&self, value: Value) -> Option<i64> {
        if let Op::Const(bits) = self[value].op { Some(bits) } else { None }
    }

    pub fn as_class(&self, value: Value) -> Option<&'static Class> {
        if let Op::Class(class) = self[value].op { Some(class) } else { None }
    }

    pub fn as_object(&self, value: Value) -> Option<ObjectConstant> {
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
        let operands = self.nodes.values_mut().flat_map(|node| &mut node.args);
        for value in operands.chain(self.states.values_mut().flat_map(|state| &mut state.values)) {
            while let Some(next) = replacements[*value] {
                *value = next;
            }
        }
    }

    pub fn flow(&self) -> Flow<Block> {
        Flow::new(&[Graph::ENTRY], |block| &self.blocks[block].successors)
    }

    /// A state and its callers, innermost first.
    pub fn frames(&self, state: Option<StateId>) -> impl Iterator<Item = &State> {
        std::iter::successors(state.map(|id| &self.states[id]), |frame| frame.caller.map(|id| &self.states[id]))
    }

    /// The values that the interpreter needs if `node` deoptimises.
    pub fn state_values(&self, node: Value) -> impl Iterator<Item = Value> {
        self.frames(self[node].state).flat_map(|frame| frame.values.iter().copied())
    }

    /// A position and the calls that it was inlined through, innermost first.
    pub fn call_chain(&self, pos: Pos) -> impl Iterator<Item = Pos> {
        std::iter::successors(Some(pos), |pos| self.scopes[pos.scope].caller)
    }

    pub fn method_at(&self, pos: Pos) -> &'static Method {
        self.scopes[pos.scope].method
    }

    pub fn code_at(&self, pos: Pos) -> &'static Code {
        self.method_at(pos).code().expect("it was built from its code")
    }

    /// Whether the speculation has failed at this instruction before.
    pub fn has_trapped(&self, pos: Pos, trap: Trap) -> bool {
        self.method_at(pos).profile().is_some_and(|profile| profile.has_trapped(pos.pc, trap))
    }

    pub fn inst_at(&self, pos: Pos) -> &'static Inst {
        self.code_at(pos).inst(pos.pc)
    }

    pub fn state_registers(&self, pos: Pos, resume: Resume) -> Box<[Reg]> {
        let code = self.code_at(pos);
        match resume {
            Resume::Before => code.live_before(pos.pc).into(),
            Resume::After => code.live_across(pos.pc).collect(),
        }
    }

    /// The state in which the interpreter would make `call` itself, or unlock. A call does not carry it, since that would keep
    /// the arguments alive until it returned.
    pub fn state_before(&mut self, call: Value) -> StateId {
        let during = &self.states[self[call].state.expect("a call has a state")];
        let mut args = Vec::new();
        self.inst_at(during.pos).for_each_use(|reg| args.push(reg));
        let survivors = self.state_registers(during.pos, Resume::After);
        let sources = args.iter().zip(&self[call].args).chain(survivors.iter().zip(&during.values));
        let value_of =
            |reg: &Reg| *sources.clone().find(|(source, _)| source.index == reg.index).expect("it is live").1;
        let mut values: Vec<_> = self.state_registers(during.pos, Resume::Before).iter().map(value_of).collect();
        values.extend(&during.values[survivors.len()..]);
        self.states.push(State { resume: Resume::Before, values, ..*during })
    }
}
