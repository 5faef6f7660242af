//! Allocation and table probes: a fast path in line, and a slow one in the VM.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};

use super::conditions::Flag;
use super::pointers::Slot;
use super::{Lowering, MEMORY};
use crate::backend::abi::{TableProbe, layout};
use crate::backend::stubs::Stub;
use crate::ir::{ClassId, Type, Value};

impl Lowering<'_> {
    pub(super) fn new_instance(&mut self, node: Value, class: ClassId) -> clif::Value {
        let size = self.graph.view.class(class).instance_size.expect("the builder saw that it has one");
        let slow = self.cold_block();
        let size = self.integer(I64, size.into());
        let object = self.allocate(class, size, slow);
        self.with_slow_path(node, object, slow, Stub::NEW_INSTANCE, |this| vec![this.class(class)])
    }

    /// A negative length makes a size that no buffer has, and the VM throws.
    pub(super) fn new_array(&mut self, node: Value, class: ClassId) -> clif::Value {
        let element = self.graph.view().element_type(class).expect("it is an array class");
        let slow = self.cold_block();
        let length = self.get(self.graph[node].args[0]);
        let data = self.scale(length, element);
        let padded = self.builder.ins().iadd_imm_u(data, i64::from(layout::ARRAY_DATA + layout::OBJECT_ALIGNMENT - 1));
        let size = self.builder.ins().band_imm_s(padded, -i64::from(layout::OBJECT_ALIGNMENT));
        let array = self.allocate(class, size, slow);
        self.builder.ins().store(MEMORY, length, array, layout::ARRAY_LENGTH as i32);
        self.with_slow_path(node, array, slow, Stub::NEW_ARRAY, |this| {
            vec![this.class(class), this.builder.ins().uextend(I64, length)]
        })
    }

    fn allocate(&mut self, class: ClassId, size: clif::Value, slow: clif::Block) -> clif::Value {
        let object = self.load_from_thread(I64, layout::THREAD_BUFFER_TOP);
        let top = self.builder.ins().iadd(object, size);
        let end = self.load_from_thread(I64, layout::THREAD_BUFFER_END);
        self.leave_if(Flag::Int(IntCC::UnsignedGreaterThan, top, end), slow);
        let thread = self.thread();
        self.builder.ins().store(MEMORY, top, thread, layout::THREAD_BUFFER_TOP as i32);
        let class = self.class(class);
        let class = self.builder.ins().ireduce(I32, class);
        self.builder.ins().store(MEMORY, class, object, layout::OBJECT_CLASS as i32);
        object
    }

    pub(super) fn literal(&mut self, node: Value, class: ClassId, index: u16) -> clif::Value {
        let TableProbe { slot, tag, holds_class } = self.addresses.table_probe(class, index);
        let view = self.graph.view();
        let slow = self.cold_block();
        let slot = self.address(slot, || format!("a table slot of {}", view.class_name(class)));
        let word = self.builder.ins().load(I64, MEMORY, slot, 0);
        let found = self.builder.ins().ireduce(I32, word);
        let misses = self.compare_with(IntCC::NotEqual, found, tag);
        self.leave_if(misses, slow);
        // The word leads to a string's root cell, or to a class record, whose mirror is in a slot of its own.
        let holder = self.slot_at(Slot::InTableWord(word));
        let object = self.load_reference(holder, if holds_class { layout::CLASS_MIRROR } else { 0 });
        self.with_slow_path(node, object, slow, Stub::LITERAL, |this| this.instruction(node))
    }

    /// Ends a fast path that made `fast`, and fills the block `slow` with a call that makes the object instead.
    fn with_slow_path(
        &mut self,
        node: Value,
        fast: clif::Value,
        slow: clif::Block,
        stub: Stub,
        args: impl FnOnce(&mut Self) -> Vec<clif::Value>,
    ) -> clif::Value {
        let (join, object) = self.join_block(I64);
        self.jump(join, &[fast]);
        self.enter(slow);
        let args = args(self);
        self.safepoint(node, |this| this.call_stub(stub, &args));
        let made = self.load_from_thread(I64, layout::THREAD_RESULT);
        let decoded = self.given_by_vm(Type::Ref, made);
        self.check_pending(node, Some(made), join, &[decoded]);
        self.enter(join);
        object
    }
}
