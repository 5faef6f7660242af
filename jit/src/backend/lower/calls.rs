//! Calls and polls: the calling convention, and the references that must be in slots meanwhile.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    self as clif, AbiParam, ExtFuncData, ExternalName, InstBuilder, MemFlagsData, Signature, UserExternalName,
};
use cranelift_codegen::isa::CallConv;

use super::conditions::Flag;
use super::pointers::{Narrow, POINTER_SIZE};
use super::{Held, Lowering, MEMORY, Site, clif_type};
use crate::backend::abi::{HeldLock, KeptObject, Location, layout};
use crate::backend::linker::Callee;
use crate::backend::stubs::{Stub, word_signature};
use crate::ir::{ClassId, Dispatch, MethodId, Op, State, Trap, Type, Value};

/// The integer that a value travels as.
fn packed_type(ty: Type) -> clif::Type {
    if ty.bits() == 64 { I64 } else { I32 }
}

/// So many Java arguments travel in registers. The others are written to the stack as whole words: the callee reads
/// words, and a load that is wider than the store before it stalls.
const REGISTER_ARGUMENTS: usize = 5;

pub(super) fn java_signature(params: impl Iterator<Item = Type>, result: Type) -> Signature {
    let param_type = |(position, ty)| if position < REGISTER_ARGUMENTS { packed_type(ty) } else { I64 };
    Signature {
        params: std::iter::once(I64).chain(params.enumerate().map(param_type)).map(AbiParam::new).collect(),
        returns: (result != Type::Void).then(|| AbiParam::new(packed_type(result))).into_iter().collect(),
        call_conv: CallConv::SystemV,
    }
}

impl Lowering<'_> {
    pub(super) fn pack(&mut self, value: Value) -> clif::Value {
        let ty = self.graph[value].ty;
        let held = self.get(value);
        match ty {
            Type::Float | Type::Double => self.builder.ins().bitcast(packed_type(ty), MemFlagsData::new(), held),
            Type::Ref => self.encode_reference(held),
            _ => held,
        }
    }

    fn pack_argument(&mut self, position: usize, value: Value) -> clif::Value {
        let packed = self.pack(value);
        let is_narrow = self.graph[value].ty.bits() < 64;
        if is_narrow && position >= REGISTER_ARGUMENTS { self.builder.ins().uextend(I64, packed) } else { packed }
    }

    /// `packed` may be a whole word, as the VM's functions return and as the stack holds.
    pub(super) fn unpack(&mut self, ty: Type, mut packed: clif::Value) -> clif::Value {
        if self.builder.func.dfg.value_type(packed) != packed_type(ty) {
            packed = self.builder.ins().ireduce(I32, packed);
        }
        match ty {
            Type::Float | Type::Double => self.builder.ins().bitcast(clif_type(ty), MemFlagsData::new(), packed),
            Type::Ref => self.decode_reference(Narrow::Value(packed)),
            _ => packed,
        }
    }

    pub(super) fn call(&mut self, node: Value, method: MethodId, dispatch: Dispatch) -> Option<clif::Value> {
        let graph = self.graph;
        let ty = graph[node].ty;
        let linked = self.follow_linker(node, method).or_else(|| self.ask_selector(node, method));
        let callee = linked.unwrap_or_else(|| self.select(node, method, dispatch));
        let mut args = vec![callee];
        args.extend(graph.arguments(node).iter().enumerate().map(|(position, &arg)| self.pack_argument(position, arg)));
        let signature = || java_signature(graph.arguments(node).iter().map(|&arg| graph[arg].ty), ty);
        let packed = self.safepoint(node, |this| {
            if dispatch == Dispatch::Direct && this.options.calls_directly && linked.is_none() {
                return this.call_near(Callee::Method(method), signature, &args);
            }
            let signature = this.builder.import_signature(signature());
            let entry = this.builder.ins().load(I64, MEMORY, callee, layout::METHOD_ENTRY as i32);
            this.site().note.arguments = u8::try_from(args.len()).ok();
            this.builder.ins().call_indirect(signature, entry, &args)
        });
        self.widened.clear();
        self.go_on_unless_pending(node, packed);
        packed.map(|packed| self.unpack(ty, packed))
    }

    /// The method that a linker would call. It takes no notice of a member name after its own arguments.
    fn follow_linker(&mut self, node: Value, method: MethodId) -> Option<clif::Value> {
        let path = self.addresses.linker_path(method)?;
        let (&target_offset, holder_offsets) = path.split_last()?;
        let args = self.graph.arguments(node);
        let chooser = if self.graph.view.method(method).is_static { args[args.len() - 1] } else { args[0] };
        let mut holder = self.get(chooser);
        for &offset in holder_offsets {
            holder = self.load_reference(holder, offset);
        }
        Some(self.load_metadata(holder, target_offset))
    }

    /// Likewise, for a linker that looks at the receiver.
    fn ask_selector(&mut self, node: Value, linker: MethodId) -> Option<clif::Value> {
        let selector = self.addresses.linker_selector(linker)?;
        let operands = self.graph.arguments(node);
        let args = [self.get_for_vm(operands[0]), self.get_for_vm(operands[operands.len() - 1]), self.method(linker)];
        let signature = self.builder.import_signature(word_signature(args.len()));
        let selector = self.address(selector as u64, || "a linker's selector".to_owned());
        let call = self.builder.ins().call_indirect(signature, selector, &args);
        Some(self.builder.inst_results(call)[0])
    }

    fn select(&mut self, node: Value, method: MethodId, dispatch: Dispatch) -> clif::Value {
        if dispatch == Dispatch::Direct {
            return self.method(method);
        }
        let position = u32::from(self.addresses.table_index(method)) * POINTER_SIZE;
        let receiver = self.get(self.graph[node].args[0]);
        let class = self.class_of(receiver);
        if dispatch == Dispatch::Virtual {
            return self.load_metadata(class, layout::CLASS_VTABLE + position);
        }
        let interface = self.graph.view.method(method).class;
        let (entry, offset) = self.probe(class, interface);
        let found = self.load_metadata(entry, offset);
        let expected = self.class(interface);
        let exit = self.shared_exit(self.before_calls[&node], Some(Trap::Exception));
        self.leave_if(Flag::Int(IntCC::NotEqual, found, expected), exit);
        let itable = self.load_metadata(entry, offset + POINTER_SIZE);
        self.load_metadata(itable, position)
    }

    fn run_instruction(&mut self, node: Value) -> Option<clif::Value> {
        for (index, &operand) in self.graph[node].args.iter().enumerate() {
            let operand = self.get_for_vm(operand);
            self.put_in_buffer(operand, index);
        }
        let mut args = self.instruction(node);
        args.push(self.slot_address(self.buffer, 0, 8));
        self.safepoint(node, |this| this.call_stub(Stub::EXECUTE, &args))
    }

    /// If the VM throws something else, for want of stack or heap, the interpreter deals with that.
    pub(super) fn failure(&mut self, node: Value, class: ClassId) -> clif::Value {
        self.run_instruction(node);
        let exit = self.shared_exit(self.state(node), None);
        let pending = self.load_from_thread(I32, layout::THREAD_PENDING);
        let is_unusual = self.compare_with(IntCC::NotEqual, pending, layout::PENDING_EXCEPTION);
        self.leave_if(is_unusual, exit);
        let thread = self.thread();
        let exception = self.load_reference(thread, layout::THREAD_EXCEPTION);
        let found = self.class_of(exception);
        let class = self.class(class);
        self.leave_if(Flag::Int(IntCC::NotEqual, found, class), exit);
        self.take_exception()
    }

    pub(super) fn execute(&mut self, node: Value) -> Option<clif::Value> {
        let word = self.run_instruction(node);
        self.go_on_unless_pending(node, word);
        let ty = Some(self.graph[node].ty).filter(|&ty| ty != Type::Void)?;
        Some(self.unpack(ty, word?))
    }

    /// The method and the pc that `node` came from.
    pub(super) fn instruction(&mut self, node: Value) -> Vec<clif::Value> {
        let pos = self.graph[node].pos;
        vec![self.method(self.graph.method_at(pos)), self.integer(I64, pos.pc.into())]
    }

    pub(super) fn go_on_unless_pending(&mut self, node: Value, result: Option<clif::Value>) {
        let next = self.hot_block();
        self.check_pending(node, result, next, &[]);
        self.enter(next);
    }

    pub(super) fn poll(&mut self, node: Value) {
        let slow = self.cold_block();
        let done = self.hot_block();
        let stack = self.builder.ins().get_stack_pointer(I64);
        let limit = self.load_from_thread(I64, layout::THREAD_LIMIT);
        self.choose(Flag::Int(IntCC::UnsignedLessThan, stack, limit), slow, done);
        self.enter(slow);
        self.safepoint(node, |this| this.call_stub(Stub::POLL, &[]));
        self.check_pending(node, None, done, &[]);
        self.enter(done);
    }

    pub(super) fn call_stub(&mut self, stub: Stub, args: &[clif::Value]) -> clif::Inst {
        let index = Stub::ALL.iter().position(|&other| other == stub).expect("each stub is listed");
        self.site().note.keeps_registers |= matches!(stub, Stub::Slow(..));
        self.call_near(Callee::Stub(index), || stub.signature(), args)
    }

    pub(super) fn call_near(
        &mut self,
        callee: Callee,
        signature: impl FnOnce() -> Signature,
        args: &[clif::Value],
    ) -> clif::Inst {
        self.site().note.arguments = u8::try_from(args.len()).ok();
        let callee = *self.callees.entry(callee).or_insert_with(|| {
            let name = UserExternalName::new(1, self.out.callees.len() as u32);
            self.out.callees.push(callee);
            if let Callee::Method(method) = callee
                && self.options.wants_names
            {
                self.out.method_names.insert(method, self.graph.view().method_name(method));
            }
            let name = self.builder.func.declare_imported_user_function(name);
            let signature = self.builder.import_signature(signature());
            self.builder.import_function(ExtFuncData {
                name: ExternalName::User(name),
                signature,
                colocated: true,
                patchable: false,
            })
        });
        self.builder.ins().call(callee, args)
    }

    /// Emits `call` with every live reference in a slot that its stack map names, and gives its result.
    pub(super) fn safepoint(&mut self, node: Value, call: impl FnOnce(&mut Self) -> clif::Inst) -> Option<clif::Value> {
        let roots = self.roots;
        let pos = Some(self.graph[node].pos);
        let after = &roots.after[&node];
        let mut spare = roots.home_count..;
        let slots: Vec<_> =
            after.live.iter().filter_map(|value| Some((value, roots.homes[value].or_else(|| spare.next())?))).collect();
        for &(value, slot) in slots.iter().filter(|(value, _)| roots.homes[*value].is_none()) {
            let reference = self.get(value);
            self.spill(reference, slot);
        }
        let outer = self.builder.srcloc();
        self.set_site(Site {
            pos,
            references: Some(slots.iter().map(|(_, slot)| slot * POINTER_SIZE).collect()),
            locks: self.held_locks(node, &slots),
            scoped_bindings: self.scoped_bindings(node, &slots),
            ..Site::default()
        });
        let call = call(self);
        self.builder.set_srcloc(outer);
        for &(value, slot) in
            slots.iter().filter(|&&(value, _)| roots.homes[value].is_none() || after.wanted.contains(value))
        {
            self.reload(value, slot);
        }
        self.builder.inst_results(call).first().copied()
    }

    fn held_locks(&self, node: Value, slots: &[(Value, u32)]) -> Vec<HeldLock> {
        let frames = || self.graph.frames(self.graph[node].state);
        let mut locks = Vec::new();
        for (scope, state) in (0..frames().count()).rev().zip(frames()) {
            for &register in &state.locks {
                locks.extend(self.kept_object(state, register, slots).map(|object| HeldLock { scope, object }));
            }
        }
        locks
    }

    fn scoped_bindings(&self, node: Value, slots: &[(Value, u32)]) -> Option<KeptObject> {
        self.graph.frames(self.graph[node].state).find_map(|state| {
            let register = self.addresses.scoped_bindings_register(self.graph.method_at(state.pos))?;
            self.kept_object(state, register, slots)
        })
    }

    /// Where the object in a frame's register is. `slots` are the references that the safepoint keeps.
    fn kept_object(&self, state: &State, register: u16, slots: &[(Value, u32)]) -> Option<KeptObject> {
        let value = state.register(register)?;
        match self.graph[value].op {
            Op::Object(object) => Some(match self.addresses.object(object) {
                Location::Fixed(address) => KeptObject::Fixed(address),
                Location::Cell(address) => KeptObject::InCell(address),
            }),
            _ => slots.iter().position(|(kept, _)| *kept == value).map(KeptObject::InSlot),
        }
    }

    pub(super) fn spill(&mut self, reference: clif::Value, slot: u32) {
        let address = self.slot_address(self.out.roots, slot * POINTER_SIZE, POINTER_SIZE);
        self.store_reference(reference, address, 0);
    }

    pub(super) fn read_slot(&mut self, slot: u32) -> clif::Value {
        let address = self.slot_address(self.out.roots, slot * POINTER_SIZE, POINTER_SIZE);
        self.load_reference(address, 0)
    }

    fn reload(&mut self, value: Value, slot: u32) {
        match self.values[value] {
            Some(Held::Moving(variable)) => {
                let reference = self.read_slot(slot);
                self.builder.def_var(variable, reference);
            }
            Some(Held::AtHome(_)) => {}
            _ => unreachable!("it lives across a safepoint"),
        }
    }

    pub(super) fn reload_from_home(&mut self, value: Value) {
        if let Some(home) = self.roots.homes[value] {
            self.reload(value, home);
        }
    }
}
