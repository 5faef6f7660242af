//! Translates the IR to CLIF. References and class pointers are decoded to 64-bit integers there, so that they
//! serve as addresses as they are. Constants are made again at each use, where they fold into instructions.

mod arithmetic;
mod calls;
mod conditions;
mod exits;
mod foreign;
mod lanes;
mod leaves;
mod locks;
mod memory;
mod objects;
mod placement;
mod pointers;
mod samples;
mod stand_ins;

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use cranelift_codegen::Context;
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{
    self as clif, AtomicRmwOp, BlockArg, FuncRef, InstBuilder, MemFlagsData, SourceLoc, StackSlot, StackSlotData,
    StackSlotKind,
};
use cranelift_entity::SecondaryMap;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch, Variable};
use crease_classfile::ops::BinaryOp;
use rustc_hash::FxHashMap;

use super::DeoptExit;
use super::abi::{Addresses, HeldLock, KeptObject, Source, layout};
use super::linker::Callee;
use super::machine::Note;
use super::processor::Processor;
use super::roots::Roots;
use super::vector::{InstructionSet, Template};
use crate::ir::{Block, Dispatch, Flow, Graph, LaneOp, MethodId, Node, Op, Pos, StateId, Trap, Type, Value};
use crate::target::Target;
use exits::Exit;
pub(super) use lanes::is_portable;

/// Every address that compiled code uses is valid.
const MEMORY: MemFlagsData = MemFlagsData::new().with_notrap();

#[derive(Clone, Copy)]
pub(super) struct Options {
    /// Whether to fill in the names that a listing needs.
    pub wants_names: bool,
    /// The code leaves for the interpreter at about one in so many of the points where it can.
    pub deopt_stress: Option<NonZeroU32>,
    pub calls_directly: bool,
}

pub(super) struct Lowered {
    /// By CLIF source location.
    pub sites: Vec<Site>,
    /// Each node, after the number of its first site.
    pub first_sites: Vec<(usize, Value)>,
    /// By the index in a CLIF function's name.
    pub callees: Vec<Callee>,
    /// Holds the references at every safepoint.
    pub roots: StackSlot,
    pub exits: Vec<DeoptExit>,
    /// What is to replace each carrier of a vector instruction.
    pub templates: Vec<Template>,
    /// See [`super::Code::unwritten`].
    pub unwritten: SecondaryMap<Value, Option<Source>>,
    /// What the embedded addresses are, if that was asked for.
    pub names: FxHashMap<u64, String>,
    /// Likewise for the methods among the callees.
    pub method_names: FxHashMap<MethodId, String>,
}

/// Where some machine code came from.
#[derive(Clone, Default)]
pub(super) struct Site {
    pub pos: Option<Pos>,
    /// For a call that is a safepoint, the offsets of its references within [`Lowered::roots`].
    pub references: Option<Vec<u32>>,
    pub locks: Vec<HeldLock>,
    pub scoped_bindings: Option<KeptObject>,
    pub note: Note,
}

impl Lowered {
    pub fn site_at(&self, context: &Context, offset: u32) -> Option<&Site> {
        let ranges = context.compiled_code()?.buffer.get_srclocs_sorted();
        let range =
            ranges.get(ranges.partition_point(|range| range.end <= offset)).filter(|range| range.start <= offset)?;
        self.sites.get(range.loc.bits() as usize)
    }
}

/// Where the current form of an IR value is.
#[derive(Clone, Copy)]
enum Held {
    Fixed(clif::Value),
    /// A reference, which is a new value after each safepoint.
    Moving(Variable),
    /// A reference that is loaded from this slot for each use.
    AtHome(u32),
}

struct Lowering<'a> {
    graph: &'a Graph,
    target: &'a Target,
    instruction_set: InstructionSet,
    roots: &'a Roots,
    builder: FunctionBuilder<'a>,
    addresses: &'a dyn Addresses,
    is_heap_wide: bool,
    options: Options,
    out: Lowered,
    values: SecondaryMap<Value, Option<Held>>,
    blocks: SecondaryMap<Block, Option<clif::Block>>,
    callees: FxHashMap<Callee, FuncRef>,
    has_loop: bool,
    out_of_line: SecondaryMap<Block, bool>,
    is_late: SecondaryMap<Value, bool>,
    plan: lanes::Plan,
    opmasks: lanes::Opmasks,
    /// The indices that the current block has widened, with their sign or without.
    widened: FxHashMap<(Value, bool), clif::Value>,
    /// The addresses that it has made of an array, an index and a shift. A reference is a new value after a safepoint.
    elements: FxHashMap<(clif::Value, clif::Value, u32), clif::Value>,
    /// For frame states, an instruction's operands and the blackhole. It grows as it is used.
    buffer: StackSlot,
    /// For the vectors of frame states.
    saved_vectors: StackSlot,
    /// The state before each interface call.
    before_calls: FxHashMap<Value, StateId>,
    exits: Vec<Exit>,
    shared_exits: FxHashMap<(StateId, Option<Trap>), clif::Block>,
    /// The blocks that save a caller's frame and those around it; for `None`, the one that then calls the VM.
    exit_tails: BTreeMap<Option<StateId>, clif::Block>,
    /// Where the current node's exception is caught.
    handler: Option<clif::Block>,
    in_cold_block: bool,
}

pub(super) fn lower(
    graph: &mut Graph,
    addresses: &dyn Addresses,
    function: &mut clif::Function,
    processor: &Processor,
    options: Options,
) -> Lowered {
    let flow = graph.flow();
    let nodes = flow.order.iter().flat_map(|&block| &graph.blocks[block].nodes).copied();
    let interface_calls: Vec<_> =
        nodes.filter(|&node| matches!(graph[node].op, Op::Call(_, Dispatch::Interface))).collect();
    let before_calls = interface_calls.into_iter().map(|call| (call, graph.state_before(call))).collect();
    let params = graph.blocks[Graph::ENTRY].params.iter().map(|&param| graph[param].ty);
    let result = graph.view.method(graph.method_at(Pos::default())).result;
    function.signature = calls::java_signature(params, result);
    let [roots, buffer, saved_vectors] =
        [(); 3].map(|()| function.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 3)));
    let mut scratch = FunctionBuilderContext::new();
    let mut lowering = Lowering {
        graph,
        target: &processor.target,
        instruction_set: processor.instruction_set,
        roots: &Roots::new(graph, &flow),
        builder: FunctionBuilder::new(function, &mut scratch),
        out: Lowered {
            sites: Vec::new(),
            first_sites: Vec::new(),
            callees: Vec::new(),
            roots,
            exits: Vec::new(),
            templates: Vec::new(),
            unwritten: SecondaryMap::new(),
            names: FxHashMap::default(),
            method_names: FxHashMap::default(),
        },
        addresses,
        is_heap_wide: addresses.has_wide_references(),
        options,
        values: SecondaryMap::new(),
        blocks: SecondaryMap::new(),
        callees: FxHashMap::default(),
        has_loop: flow.order.iter().any(|&block| flow.is_header(block)),
        out_of_line: placement::out_of_line(graph, &flow),
        is_late: placement::late_sums(graph, &flow),
        plan: lanes::Plan::new(graph, &flow, processor.instruction_set),
        opmasks: lanes::Opmasks::default(),
        widened: FxHashMap::default(),
        elements: FxHashMap::default(),
        buffer,
        saved_vectors,
        before_calls,
        exits: Vec::new(),
        shared_exits: FxHashMap::default(),
        exit_tails: BTreeMap::new(),
        handler: None,
        in_cold_block: false,
    };
    for &block in &flow.order {
        lowering.lower_block(block, &flow);
    }
    lowering.finish_exits();
    if !lowering.out.templates.is_empty() {
        // The machine pass can only grow a frame that is there.
        lowering.slot_room(buffer, 8);
    }
    lowering.builder.seal_all_blocks();
    lowering.builder.finalize(processor.isa.frontend_config());
    lowering.out
}

fn clif_type(ty: Type) -> clif::Type {
    match ty {
        Type::Int => I32,
        Type::Float => F32,
        Type::Double => F64,
        Type::Long | Type::Ref | Type::Class => I64,
        Type::Vector(_) => lanes::VECTOR,
        Type::Void => unreachable!("no value is void"),
    }
}

fn may_call(node: &Node) -> bool {
    match node.op {
        Op::Leaf(..) | Op::Sample | Op::Lanes(LaneOp::Call) => true,
        Op::Binary(BinaryOp::Rem) => node.ty.is_float(),
        op => op.is_safepoint(),
    }
}

impl Lowering<'_> {
    fn block(&mut self, block: Block) -> clif::Block {
        let data = &self.graph.blocks[block];
        let builder = &mut self.builder;
        *self.blocks[block].get_or_insert_with(|| {
            let new = builder.create_block();
            if block == Graph::ENTRY {
                builder.append_block_params_for_function_params(new);
                return new;
            }
            for &param in &data.params {
                builder.append_block_param(new, clif_type(self.graph[param].ty));
            }
            if self.out_of_line[block] {
                builder.set_cold_block(new);
            }
            new
        })
    }

    fn lower_block(&mut self, block: Block, flow: &Flow<Block>) {
        let graph = self.graph;
        let start = self.block(block);
        let data = &graph.blocks[block];
        self.builder.switch_to_block(start);
        if !flow.is_header(block) {
            self.builder.seal_block(start);
        }
        self.in_cold_block = self.out_of_line[block];
        self.widened.clear();
        self.elements.clear();
        self.opmasks.forget();
        self.set_site(Site { pos: Some(graph[data.nodes[0]].pos), ..Site::default() });
        let arguments = self.builder.block_params(start).to_vec();
        for (&param, &argument) in data.params.iter().rev().zip(arguments.iter().rev()) {
            let value = if block == Graph::ENTRY { self.unpack(graph[param].ty, argument) } else { argument };
            // A copy keeps the register allocator from tying an argument's whole life to the register that it came in.
            let value = if block == Graph::ENTRY && graph[param].ty == Type::Int && self.has_loop {
                let wide = self.builder.ins().uextend(I64, value);
                self.builder.ins().ireduce(I32, wide)
            } else {
                value
            };
            self.define(param, value);
        }
        if data.is_cold() && flow.predecessors(block).iter().any(|&from| !graph.blocks[from].is_cold()) {
            for value in self.roots.at_start[block].wanted.iter() {
                self.reload_from_home(value);
            }
        }
        for (index, &node) in data.nodes.iter().enumerate() {
            let is_caught = data.nodes.get(index + 1).is_some_and(|&next| graph[next].op == Op::Catch);
            self.handler = is_caught.then(|| self.block(data.successors[1]));
            self.out.first_sites.push((self.out.sites.len(), node));
            self.set_site(Site { pos: Some(graph[node].pos), ..Site::default() });
            if graph[node].op.is_terminator() {
                self.lower_terminator(node, &data.successors);
            } else if !self.is_late[node] && !self.plan.is_deferred(node) {
                let fences = graph[node].op.fences();
                self.fence(fences.before);
                let result = self.lower_node(node);
                self.fence(fences.after);
                if may_call(&graph[node]) {
                    self.opmasks.forget();
                }
                if let Some(result) = result {
                    self.define(node, result);
                }
                if !matches!(graph[node].op, Op::Failure(_)) {
                    self.leave_under_stress(node, result);
                }
            }
        }
    }

    fn lower_node(&mut self, value: Value) -> Option<clif::Value> {
        let node = &self.graph[value];
        let args = &node.args[..];
        match node.op {
            Op::Unary(op) => return Some(self.unary(op, args[0])),
            Op::Binary(op) => return Some(self.binary(op, args[0], args[1])),
            Op::Intrinsic(intrinsic) => return Some(self.intrinsic(intrinsic, node.ty, args)),
            Op::Test(cond) => return Some(self.test(cond, args)),
            Op::Select(cond) => return Some(self.select_value(cond, args)),
            Op::Lanes(op) => return Some(self.lanes(value, op)),
            Op::LoadLanes(place) => return Some(self.load_lanes(value, place)),
            Op::Unbox(payload) => return Some(self.unbox(value, payload)),
            Op::Address => return Some(self.get(args[0])),
            Op::OsrRegister(register) => return Some(self.osr_register(node.ty, args[0], register)),
            Op::Property(property) => return Some(self.property(property, args[0])),
            Op::CurrentThread | Op::MountedThread => return Some(self.thread_object(layout::THREAD_OBJECT)),
            Op::CarrierThread => return Some(self.thread_object(layout::THREAD_CARRIER)),
            Op::Load(place, _) => return Some(self.load(place, args)),
            Op::CompareAndSwap(ty) => return Some(self.compare_and_swap(ty, args)),
            Op::GetAndAdd(ty) => return Some(self.atomic_update(AtomicRmwOp::Add, ty, args)),
            Op::GetAndSet(ty) => return Some(self.atomic_update(AtomicRmwOp::Xchg, ty, args)),
            Op::Literal(class, index) => return Some(self.literal(value, class, index)),
            Op::New(class) => return Some(self.new_instance(value, class)),
            Op::NewArray(class) => return Some(self.new_array(value, class)),
            Op::TakeException => return Some(self.take_exception()),
            Op::Call(linker, Dispatch::Foreign) => return self.foreign_call(value, linker),
            Op::Call(method, dispatch) => return self.call(value, method, dispatch),
            Op::Execute => return self.execute(value),
            Op::Leaf(function, _) => {
                return Some(self.leaf_call(function, node.ty, args)).filter(|_| node.ty != Type::Void);
            }
            Op::Failure(class) => return Some(self.failure(value, class)),
            Op::Mismatch => return Some(self.mismatch(args)),
            Op::Store(place, _) => self.store(place, args, !self.graph.unmarked.contains(&value)),
            Op::StoreLanes(place) => self.store_lanes(value, place),
            // It is nothing but its ordering.
            Op::Fence(_) => {}
            Op::Blackhole => self.blackhole(args),
            // A use in the IR is enough to keep a reference in the stack maps.
            Op::KeepAlive | Op::Anchor => {}
            Op::Copy(ty) => self.copy(ty, args),
            Op::Sample => self.sample(value),
            Op::Guard(cond, trap) => self.guard(value, cond, trap),
            Op::CheckStack | Op::Poll => self.poll(value),
            Op::MonitorEnter | Op::MonitorExit => self.monitor(value),
            _ => unreachable!("a terminator, a parameter or a constant is not among a block's nodes"),
        }
        None
    }

    fn lower_terminator(&mut self, value: Value, successors: &[Block]) {
        let node = &self.graph[value];
        let targets: Vec<_> = successors.iter().map(|&successor| self.block(successor)).collect();
        match node.op {
            Op::Jump | Op::Catch => {
                let args = self.all(&node.args);
                self.jump(targets[0], &args);
            }
            Op::Branch(cond) => {
                let likely = usize::from(
                    self.graph.blocks[successors[1]].frequency > self.graph.blocks[successors[0]].frequency,
                );
                self.branch(cond.negate_if(likely == 1), &node.args, targets[likely], targets[1 - likely]);
            }
            Op::Switch(cases) => {
                let mut switch = Switch::new();
                for &(key, index) in &self.graph.cases[cases] {
                    switch.set_entry((key as u32).into(), targets[index]);
                }
                let key = self.get(node.args[0]);
                switch.emit(&mut self.builder, key, targets[0]);
            }
            Op::Return => {
                let results: Vec<_> = node.args.iter().map(|&result| self.pack(result)).collect();
                self.builder.ins().return_(&results);
            }
            Op::Throw => {
                self.raise(node.args[0]);
                self.unwind();
            }
            Op::Deopt(trap) => self.deoptimise(value, Some(trap)),
            Op::DeoptThrowing(trap) => {
                self.raise(node.args[0]);
                self.deoptimise(value, trap);
            }
            _ => drop(self.builder.ins().trap(clif::TrapCode::unwrap_user(1))),
        }
    }

    fn set_site(&mut self, mut site: Site) {
        site.note.is_cold = self.builder.current_block().is_some_and(|block| self.builder.func.layout.is_cold(block));
        self.builder.set_srcloc(SourceLoc::new(self.out.sites.len() as u32));
        self.out.sites.push(site);
    }

    fn site(&mut self) -> &mut Site {
        &mut self.out.sites[self.builder.srcloc().bits() as usize]
    }

    fn define(&mut self, value: Value, result: clif::Value) {
        self.values[value] =
            Some(if let Some(home) = self.roots.homes[value].filter(|_| self.roots.stays_home[value]) {
                Held::AtHome(home)
            } else if self.roots.moves[value] {
                let variable = self.builder.declare_var(I64);
                self.builder.def_var(variable, result);
                Held::Moving(variable)
            } else {
                Held::Fixed(result)
            });
        if let Some(home) = self.roots.homes[value] {
            self.spill(result, home);
        }
    }

    fn get(&mut self, value: Value) -> clif::Value {
        let node = &self.graph[value];
        match (node.op, node.ty) {
            (Op::Const(bits), Type::Float | Type::Double) => self.float(clif_type(node.ty), bits),
            (Op::Const(bits), ty) => self.integer(clif_type(ty), bits),
            (Op::Class(class), _) => self.class(class),
            (Op::Removed(_), _) => self.integer(I64, 0),
            (Op::Object(object), _) => self.object(object),
            (Op::Binary(op), _) if self.is_late[value] => self.binary(op, node.args[0], node.args[1]),
            _ => match self.values[value].expect("a definition comes before its uses") {
                Held::Fixed(held) => held,
                Held::Moving(variable) => self.builder.use_var(variable),
                Held::AtHome(slot) => self.read_slot(slot),
            },
        }
    }

    fn all(&mut self, values: &[Value]) -> Vec<clif::Value> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    fn integer(&mut self, ty: clif::Type, bits: i64) -> clif::Value {
        self.builder.ins().iconst(ty, bits & (u64::MAX >> (64 - ty.bits())) as i64)
    }

    /// Says what is at an embedded address, for listings.
    fn name(&mut self, address: impl Into<u64>, name: impl FnOnce() -> String) {
        if self.options.wants_names {
            self.out.names.insert(address.into(), name());
        }
    }

    fn address(&mut self, address: impl Into<u64>, name: impl FnOnce() -> String) -> clif::Value {
        let address = address.into();
        self.name(address, name);
        self.integer(I64, address as i64)
    }

    /// An address in a stack slot, which grows to hold `size` bytes there.
    fn slot_address(&mut self, slot: StackSlot, offset: u32, size: u32) -> clif::Value {
        self.slot_room(slot, offset + size);
        self.builder.ins().stack_addr(I64, slot, offset as i32)
    }

    fn slot_room(&mut self, slot: StackSlot, size: u32) {
        let data = &mut self.builder.func.sized_stack_slots[slot];
        data.size = data.size.max(size);
    }

    fn hot_block(&mut self) -> clif::Block {
        if self.in_cold_block { self.cold_block() } else { self.builder.create_block() }
    }

    fn cold_block(&mut self) -> clif::Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    /// Goes on in a block whose predecessors are all known.
    fn enter(&mut self, block: clif::Block) {
        self.builder.switch_to_block(block);
        self.builder.seal_block(block);
        if self.site().note.is_cold != self.builder.func.layout.is_cold(block) {
            let site = self.site().clone();
            self.set_site(site);
        }
    }

    fn jump(&mut self, target: clif::Block, args: &[clif::Value]) {
        self.builder.ins().jump(target, &args.iter().copied().map(BlockArg::Value).collect::<Vec<_>>());
    }

    /// A block in which paths that each make a value meet, and that value.
    fn join_block(&mut self, ty: clif::Type) -> (clif::Block, clif::Value) {
        let block = self.hot_block();
        (block, self.builder.append_block_param(block, ty))
    }

    /// Ends the last of those paths.
    fn rejoin(&mut self, join: clif::Block, args: &[clif::Value]) {
        self.jump(join, args);
        self.enter(join);
    }
}
