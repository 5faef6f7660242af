//! The packed form of an instruction, which the handlers run.
//!
//! There is one word for each instruction of register code. It starts as [`Op::Link`], and is rewritten when it first
//! runs into an opcode that knows the operator, the width, and what the constant pool resolved to.

use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU16, AtomicU64};
use std::{ptr, slice};

use parking_lot::Mutex;
use smallvec::SmallVec;

use super::fusion;
use super::op::Op;
use super::profile::TypeCounts;
use crate::class::Class;
use crate::code::Reg;
use crate::heap::Root;
use crate::memory;

/// The operands other than `a`, which [`Op`] explains.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Operands {
    pub(super) b: u16,
    pub(super) c: u16,
    pub(super) x: u32,
    pub(super) y: u32,
}

#[repr(C)]
pub(crate) struct Word {
    /// The index of the handler that runs it, and perhaps the next word too.
    handler: AtomicU16,
    /// Set from the start, since a frame that deoptimisation made can return to a call that was never linked.
    pub(super) a: u16,
    operands: UnsafeCell<Operands>,
}

// SAFETY: the operands are written once, under a lock, before a handler that reads them is published.
unsafe impl Sync for Word {}

/// What a call's word has no room for. The argument registers follow it in memory.
#[derive(Default)]
#[repr(C)]
pub(super) struct CallSite {
    pub(super) receivers: TypeCounts,
    /// The inline cache: the first receiver's class in the low half, and the method it selects in the high.
    pub(super) cache: AtomicU64,
    /// The address of a root.
    pub(super) appendix: u32,
    /// The address of an interface that the receiver must be checked against, or 0.
    required_interface: u32,
    count: u32,
}

impl CallSite {
    /// The registers are padded to this many, so that a short list is read without counting.
    pub(super) const PADDED: usize = 5;

    /// Returns the new site's address. An appendix comes with the register that passes it.
    pub(super) fn create(args: &[Reg], appendix: Option<(Root, u16)>, required_interface: Option<&Class>) -> u32 {
        let mut registers = SmallVec::<[u16; 8]>::new();
        for arg in args {
            registers.push(arg.index);
        }
        let appendix = appendix.map_or(0, |(root, register)| {
            registers.push(register);
            root.address()
        });
        let required_interface = required_interface.map_or(0, Class::address);
        let site = CallSite { appendix, required_interface, count: registers.len() as u32, ..CallSite::default() };
        registers.resize(registers.len().max(CallSite::PADDED), 0);
        memory::address_of(memory::leak_with_tail(site, &registers))
    }

    #[inline(always)]
    pub(super) fn accepts(&self, receiver: &Class) -> bool {
        Class::stored(self.required_interface).is_none_or(|interface| receiver.is_subtype_of(interface))
    }

    #[inline(always)]
    pub(super) fn registers(&self) -> &[u16] {
        // SAFETY: `create` put them there.
        unsafe { slice::from_raw_parts(self.padded_registers().as_ptr(), self.count as usize) }
    }

    #[inline(always)]
    pub(super) fn padded_registers(&self) -> &[u16; CallSite::PADDED] {
        // SAFETY: `create` put them there.
        unsafe { &*ptr::with_exposed_provenance(ptr::from_ref(self).addr() + size_of::<CallSite>()) }
    }
}

/// Rewrites the word at `pc`, unless another thread has, and fuses it with its neighbours.
pub(super) fn link(words: &[Word], pc: usize, op: Op, operands: Operands) {
    static LINKING: Mutex<()> = Mutex::new(());
    let _lock = LINKING.lock();
    if matches!(words[pc].op(), Op::Link | Op::Relink) {
        // SAFETY: nothing reads the operands of these two opcodes.
        unsafe { words[pc].operands.get().write(operands) };
        words[pc].handler.store(fusion::handler_index(op, words.get(pc + 1).map(Word::op)), Release);
        if let Some(previous) = words[..pc].last() {
            previous.handler.store(fusion::handler_index(previous.op(), Some(op)), Release);
        }
    }
}

impl Word {
    pub(super) fn unlinked(a: u16) -> Word {
        Word { handler: AtomicU16::new(Op::Link as u16), a, operands: UnsafeCell::default() }
    }

    #[inline(always)]
    pub(super) fn handler_index(&self) -> u16 {
        self.handler.load(Acquire)
    }

    #[inline]
    pub(super) fn op(&self) -> Op {
        fusion::first_op(self.handler_index())
    }

    /// Only for a word that is linked.
    #[inline(always)]
    pub(super) fn operands(&self) -> *const Operands {
        self.operands.get()
    }

    /// # Safety
    /// The word is a linked call.
    #[inline(always)]
    pub(super) unsafe fn call_site(&self) -> &'static CallSite {
        // SAFETY: a call's `y` is its site.
        unsafe { &*ptr::with_exposed_provenance((*self.operands()).y as usize) }
    }

    /// For a branch: how often it fell through, and how often it jumped.
    #[inline(always)]
    pub(super) fn counters(&self) -> &[AtomicU16; 2] {
        // SAFETY: a branch's `y` is only accessed as these atomics.
        unsafe { &*(&raw const (*self.operands()).y).cast() }
    }

    /// A count that was not 0 never becomes 0.
    pub(super) fn halve_branch_counts(&self) {
        self.counters().iter().for_each(|counter| counter.store(counter.load(Relaxed).div_ceil(2), Relaxed));
    }

    pub(super) fn branch_counts(&self) -> Option<&[AtomicU16; 2]> {
        self.op().is_branch().then(|| self.counters())
    }

    pub(super) fn type_counts(&self) -> Option<&TypeCounts> {
        let counts = matches!(
            self.op(),
            Op::CheckCast | Op::InstanceOf | Op::StoreReference | Op::InvokeVirtual | Op::InvokeInterface
        );
        // SAFETY: for these opcodes `y` is the address of counts, or of a call site, which starts with them.
        counts.then(|| unsafe { &*ptr::with_exposed_provenance((*self.operands()).y as usize) })
    }
}
