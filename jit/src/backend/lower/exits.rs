//! The cold ways out: exceptions, and exits to the interpreter.
//!
//! An exit writes its own frame's registers to the buffer, and then joins the chain of blocks that write each
//! caller's. All the exits of an inlined method share that chain, so code grows with the states, not their depth.
//! Constants, and references that have a home, take no code: the VM is told where they are.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};

use super::conditions::Flag;
use super::pointers::POINTER_SIZE;
use super::{Lowering, MEMORY, Site};
use crate::backend::DeoptExit;
use crate::backend::abi::{Location, Source, layout};
use crate::backend::stubs::Stub;
use crate::ir::{Op, Resume, State, StateId, Trap, Value};

/// A block that is filled when the rest of the method is done.
pub(super) struct Exit {
    block: clif::Block,
    state: StateId,
    trap: Option<Trap>,
    result: Option<clif::Value>,
}

impl Lowering<'_> {
    pub(super) fn state(&self, node: Value) -> StateId {
        self.graph[node].state.expect("a node that can deoptimise has a state")
    }

    fn exit(&mut self, state: StateId, trap: Option<Trap>, result: Option<clif::Value>) -> clif::Block {
        let block = self.cold_block();
        self.exits.push(Exit { block, state, trap, result });
        block
    }

    pub(super) fn shared_exit(&mut self, state: StateId, trap: Option<Trap>) -> clif::Block {
        let block = self.shared_exits.get(&(state, trap)).copied().unwrap_or_else(|| self.exit(state, trap, None));
        self.shared_exits.insert((state, trap), block);
        block
    }

    pub(super) fn deoptimise(&mut self, node: Value, trap: Option<Trap>) {
        let exit = self.shared_exit(self.state(node), trap);
        self.jump(exit, &[]);
    }

    /// Follows a node that has a state with an exit that is taken at random. It is added after every pass and retires
    /// no code, so the states that it tests are those of an ordinary run.
    pub(super) fn leave_under_stress(&mut self, node: Value, result: Option<clif::Value>) {
        let Some((period, state)) = self.options.deopt_stress.zip(self.graph[node].state) else { return };
        if matches!(self.graph[node].op, Op::Guard(_, Trap::Unreached)) {
            return;
        }
        let thread = self.thread();
        let dice = self.load_from_thread(I32, layout::THREAD_DICE);
        let [factor, increment, chance] =
            [1_664_525, 1_013_904_223, u32::MAX / period].map(|number| self.integer(I32, number.into()));
        let product = self.builder.ins().imul(dice, factor);
        let dice = self.builder.ins().iadd(product, increment);
        self.builder.ins().store(MEMORY, dice, thread, layout::THREAD_DICE as i32);
        let result = result.map(|result| self.for_vm(self.graph[node].ty, result));
        let exit = self.exit(state, None, result);
        self.leave_if(Flag::Int(IntCC::UnsignedLessThanOrEqual, dice, chance), exit);
    }

    /// Ends the block after a safepoint. It goes to `next` unless something is pending.
    pub(super) fn check_pending(
        &mut self,
        node: Value,
        result: Option<clif::Value>,
        next: clif::Block,
        args: &[clif::Value],
    ) {
        let op = self.graph[node].op;
        let is_moved_allocation = op.can_throw() && self.graph.resumes_before(node);
        let trap = (op.can_throw() && !is_moved_allocation).then_some(Trap::Exception);
        let exit = self.exit(self.state(node), trap, result);
        let is_handled = self.handler.is_some() || op == Op::CheckStack || is_moved_allocation;
        let unusual = if is_handled { self.cold_block() } else { exit };
        let pending = self.load_from_thread(I32, layout::THREAD_PENDING);
        self.builder.ins().brif(
            pending,
            unusual,
            &[],
            next,
            &args.iter().copied().map(BlockArg::Value).collect::<Vec<_>>(),
        );
        if !is_handled {
            return;
        }
        self.enter(unusual);
        if is_moved_allocation {
            // The program can expect no exception here. If there is still no room, the interpreter finds that out.
            self.take_exception();
            return self.jump(exit, &[]);
        }
        let handler = self.handler.unwrap_or_else(|| self.cold_block());
        let is_invalid = self.compare_with(IntCC::NotEqual, pending, layout::PENDING_EXCEPTION);
        self.choose(is_invalid, exit, handler);
        if op == Op::CheckStack {
            // The method has not begun, so none of its handlers applies.
            self.enter(handler);
            self.unwind();
        }
    }

    fn set_exception(&mut self, exception: clif::Value, pending: u32) {
        let thread = self.thread();
        let pending = self.integer(I32, pending.into());
        self.store_reference(exception, thread, layout::THREAD_EXCEPTION);
        self.builder.ins().store(MEMORY, pending, thread, layout::THREAD_PENDING as i32);
    }

    pub(super) fn raise(&mut self, exception: Value) {
        let exception = self.get(exception);
        self.set_exception(exception, layout::PENDING_EXCEPTION);
    }

    pub(super) fn take_exception(&mut self) -> clif::Value {
        let thread = self.thread();
        let null = self.integer(I64, 0);
        let exception = self.load_reference(thread, layout::THREAD_EXCEPTION);
        self.set_exception(null, 0);
        exception
    }

    /// Returns with the exception pending.
    pub(super) fn unwind(&mut self) {
        let result = self.builder.func.signature.returns.first().map(|result| result.value_type);
        let result = result.map(|ty| self.integer(ty, 0));
        self.builder.ins().return_(result.as_slice());
    }

    pub(super) fn finish_exits(&mut self) {
        self.set_site(Site::default());

        for exit in std::mem::take(&mut self.exits) {
            self.enter(exit.block);
            let state = &self.graph.states[exit.state];
            let end = self.save_frame(state);
            if state.resume == Resume::After && self.graph.view.result_register(self.graph.site(state.pos)).is_some() {
                let result = exit.result.unwrap_or_else(|| self.integer(I64, 0));
                self.put_in_buffer(result, end);
            }
            let index = self.integer(I64, self.out.exits.len() as i64);
            self.out.exits.push(DeoptExit { state: exit.state, trap: exit.trap });
            self.jump_to_tail(state.caller, index);
        }
        // A caller's state is older than its callee's, so a tail comes after all that lead to it.
        while let Some((state, block)) = self.exit_tails.pop_last() {
            self.enter(block);
            let index = self.builder.block_params(block)[0];
            match state.map(|state| &self.graph.states[state]) {
                Some(state) => {
                    self.save_frame(state);
                    self.jump_to_tail(state.caller, index);
                }
                None => self.finish_in_interpreter(index),
            }
        }
    }

    /// Where the VM can find a value without the exit's writing it, if anywhere. This also records that for the VM.
    fn source(&mut self, value: Value) -> Option<Source> {
        let source = match self.graph[value].op {
            Op::Const(bits) => Some(Source::Bits(bits as u64 & u64::MAX >> (64 - self.graph[value].ty.bits()))),
            Op::Object(object) if let Location::Fixed(address) = self.addresses.object(object) => {
                Some(Source::Bits(address.into()))
            }
            _ => self.roots.homes[value].map(|home| Source::Root(home * POINTER_SIZE)),
        };
        self.out.unwritten[value] = source;
        source
    }

    /// Writes one frame after those of its callers, and gives the index that follows it.
    fn save_frame(&mut self, state: &State) -> usize {
        let mut index: usize = self.graph.frames(state.caller).map(|caller| caller.values().count()).sum();
        let mut vector_bytes: u32 = self.graph.frames(state.caller).map(|caller| self.vector_bytes(caller)).sum();
        for value in state.values() {
            if let Some(shape) = self.graph[value].ty.shape() {
                // The buffer gets the address of its lanes.
                let address = self.slot_address(self.saved_vectors, vector_bytes, shape.bytes() as u32);
                self.store_vector(value, (address, 0), None);
                self.put_in_buffer(address, index);
                vector_bytes += shape.bytes() as u32;
            } else if self.source(value).is_none() {
                let value = self.get_for_vm(value);
                self.put_in_buffer(value, index);
            }
            index += 1;
        }
        // The VM fills the gaps.
        self.slot_room(self.buffer, 8 * index as u32);
        index
    }

    fn vector_bytes(&self, state: &State) -> u32 {
        state.values().filter_map(|value| self.graph[value].ty.shape()).map(|shape| shape.bytes() as u32).sum()
    }

    fn has_nothing_to_write(&mut self, state: &State) -> bool {
        for value in state.values() {
            if self.source(value).is_none() {
                return false;
            }
        }
        true
    }

    fn jump_to_tail(&mut self, mut state: Option<StateId>, index: clif::Value) {
        let graph = self.graph;
        while let Some(caller) = state.map(|state| &graph.states[state])
            && self.has_nothing_to_write(caller)
        {
            state = caller.caller;
        }
        let tail = self.exit_tails.get(&state).copied().unwrap_or_else(|| {
            let tail = self.cold_block();
            self.builder.append_block_param(tail, I64);
            self.exit_tails.insert(state, tail);
            tail
        });
        self.jump(tail, &[index]);
    }

    fn finish_in_interpreter(&mut self, index: clif::Value) {
        self.set_site(Site { references: Some(Vec::new()), ..Site::default() });
        let buffer = self.slot_address(self.buffer, 0, 8);
        let roots = self.slot_address(self.out.roots, 0, 0);
        let call = self.call_stub(Stub::DEOPTIMISE, &[index, buffer, roots]);
        let word = self.builder.inst_results(call)[0];
        let result = self.builder.func.signature.returns.first().map(|result| result.value_type);
        let result = result.map(|ty| if ty == I64 { word } else { self.builder.ins().ireduce(ty, word) });
        self.builder.ins().return_(result.as_slice());
    }
}
