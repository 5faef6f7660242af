//! Entering and leaving a lock. The hot path takes or frees a thin lock. Cold ones do a thin lock that is entered
//! again, and a monitor that needs no waiting or waking. The VM does the rest.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};

use super::conditions::Flag;
use super::{Lowering, MEMORY};
use crate::backend::abi::layout;
use crate::backend::stubs::Stub;
use crate::ir::{Op, Type, Value};

/// What the paths of one operation share.
#[derive(Clone, Copy)]
struct Lock {
    is_enter: bool,
    object: clif::Value,
    /// The header's lock word, as it was found.
    word: clif::Value,
    /// The word of a lock that this thread holds once.
    held: clif::Value,
    slow: clif::Block,
    done: clif::Block,
}

impl Lowering<'_> {
    pub(super) fn monitor(&mut self, node: Value) {
        let slow = self.cold_block();
        let done = self.hot_block();
        let unusual = self.cold_block();
        let is_enter = self.graph[node].op == Op::MonitorEnter;
        let object = self.get(self.graph[node].args[0]);
        let free = self.integer(I32, 0);
        let word = self.builder.ins().load(I32, MEMORY, object, layout::OBJECT_LOCK as i32);
        let held = self.load_from_thread(I32, layout::THREAD_LOCK_WORD);
        let lock = Lock { is_enter, object, word, held, slow, done };
        self.leave_if(Flag::Int(IntCC::NotEqual, word, if is_enter { free } else { held }), unusual);
        if is_enter {
            self.swap_owner(lock, object, layout::OBJECT_LOCK, [free, held]);
        } else {
            self.builder.ins().store(MEMORY, free, object, layout::OBJECT_LOCK as i32);
            self.jump(done, &[]);
        }

        self.enter(unusual);
        let inflated = self.cold_block();
        let thin = self.cold_block();
        let tag = self.builder.ins().band_imm_u(word, i64::from(layout::LOCK_TAG));
        let is_inflated = self.compare_with(IntCC::Equal, tag, layout::LOCK_INFLATED);
        self.choose(is_inflated, inflated, thin);
        self.enter(inflated);
        self.inflated_lock(lock);
        self.enter(thin);
        self.nested_thin_lock(lock);

        self.enter(slow);
        let stub = if is_enter { Stub::MONITOR_ENTER } else { Stub::MONITOR_EXIT };
        let object = self.for_vm(Type::Ref, object);
        self.safepoint(node, |this| this.call_stub(stub, &[object]));
        self.check_pending(node, None, done, &[]);
        self.enter(done);
    }

    /// Ends the block with an atomic swap. If that fails, the VM takes over.
    fn swap_owner(&mut self, lock: Lock, base: clif::Value, offset: u32, [from, to]: [clif::Value; 2]) {
        let address = self.builder.ins().iadd_imm_u(base, i64::from(offset));
        let found = self.builder.ins().atomic_cas(MEMORY, address, from, to);
        self.choose(Flag::Int(IntCC::NotEqual, found, from), lock.slow, lock.done);
    }

    /// The count may change by one if the word is this thread's both before and after.
    fn nested_thin_lock(&mut self, lock: Lock) {
        let count = self.cold_block();
        let entry = i64::from(layout::LOCK_ENTRY);
        let next = self.builder.ins().iadd_imm_s(lock.word, if lock.is_enter { entry } else { -entry });
        let [before, after] = [lock.word, next].map(|word| self.builder.ins().bxor(word, lock.held));
        let differences = self.builder.ins().bor(before, after);
        let foreign = self.builder.ins().band_imm_u(differences, i64::from(!layout::LOCK_ENTRIES));
        let is_foreign = self.compare_with(IntCC::NotEqual, foreign, 0);
        self.choose(is_foreign, lock.slow, count);
        self.enter(count);
        self.builder.ins().store(MEMORY, next, lock.object, layout::OBJECT_LOCK as i32);
        self.jump(lock.done, &[]);
    }

    fn inflated_lock(&mut self, lock: Lock) {
        let owned = self.cold_block();
        let count = self.cold_block();
        let swap = self.cold_block();
        let monitor = self.monitor_in(lock.word);
        let owner = self.builder.ins().load(I32, MEMORY, monitor, layout::MONITOR_OWNER as i32);
        let owner = self.builder.ins().band_imm_u(owner, i64::from(!layout::MONITOR_MUST_WAKE));
        self.choose(Flag::Int(IntCC::Equal, owner, lock.held), owned, if lock.is_enter { swap } else { lock.slow });

        self.enter(owned);
        let entries = self.builder.ins().load(I32, MEMORY, monitor, layout::MONITOR_EXTRA_ENTRIES as i32);
        if lock.is_enter {
            self.jump(count, &[]);
        } else {
            let is_last = self.compare_with(IntCC::Equal, entries, 0);
            self.choose(is_last, swap, count);
        }

        self.enter(count);
        let entries = self.builder.ins().iadd_imm_s(entries, if lock.is_enter { 1 } else { -1 });
        self.builder.ins().store(MEMORY, entries, monitor, layout::MONITOR_EXTRA_ENTRIES as i32);
        self.jump(lock.done, &[]);

        self.enter(swap);
        let free = self.integer(I32, 0);
        let change = if lock.is_enter { [free, lock.held] } else { [lock.held, free] };
        self.swap_owner(lock, monitor, layout::MONITOR_OWNER, change);
    }

    /// The address of the monitor that an inflated word names.
    fn monitor_in(&mut self, word: clif::Value) -> clif::Value {
        let index = self.builder.ins().ushr_imm_u(word, i64::from(layout::LOCK_TAG_BITS));
        let index = self.builder.ins().uextend(I64, index);
        let chunk_number = self.builder.ins().ushr_imm_u(index, i64::from(layout::MONITOR_CHUNK_BITS));
        let chunk_offset = self.builder.ins().ishl_imm_u(chunk_number, i64::from(size_of::<u64>().ilog2()));
        let chunks = self.integer(I64, layout::monitor_chunks() as i64);
        let chunk_address = self.builder.ins().iadd(chunks, chunk_offset);
        let chunk = self.builder.ins().load(I64, MEMORY, chunk_address, 0);
        let place = self.builder.ins().band_imm_u(index, (1 << layout::MONITOR_CHUNK_BITS) - 1);
        let offset = self.builder.ins().imul_imm_u(place, i64::from(layout::MONITOR_SIZE));
        self.builder.ins().iadd(chunk, offset)
    }
}
