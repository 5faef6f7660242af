//! Reading and rewriting the words that the handlers run, and the call sites that they point to.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64};
use std::{ptr, slice};

use smallvec::SmallVec;

use super::fusion;
use super::op::Op;
use super::type_counts::TypeCounts;
use crate::execution::execution;
use crate::heap::Root;
use crate::layout::code::{Operands, Word};
use crate::layout::{Arena, Meta};
use crate::runtime::class::{CallTarget, Class};

/// What a call's word has no room for. The argument registers follow it in memory.
#[derive(Default)]
#[repr(C)]
pub(super) struct CallSite {
    pub(super) receivers: TypeCounts,
    /// The inline cache: the usual receiver's class in the low half, and the method it selects in the high.
    pub(super) cache: AtomicU64,
    pub(super) appendix: Option<Root>,
    /// An interface that the receiver must be checked against, or null.
    required_interface: Meta<Class>,
    count: u32,
}

impl CallSite {
    /// The registers are padded to this many, so that a short list is read without counting.
    pub(super) const PADDED: usize = 5;

    /// `registers` hold the arguments, and then the appendix if there is one.
    pub(super) fn create(arena: &Arena, registers: &[u16], target: &CallTarget) -> &'static CallSite {
        let site = CallSite {
            appendix: target.appendix,
            required_interface: target.required_interface.map_or(Meta::NULL, Meta::to),
            count: registers.len() as u32,
            ..CallSite::default()
        };
        let mut padded = SmallVec::<[u16; 8]>::from_slice(registers);
        padded.resize(padded.len().max(CallSite::PADDED), 0);
        arena.place_with_tail(site, &padded)
    }

    #[inline(always)]
    pub(super) fn accepts(&self, receiver: &Class) -> bool {
        self.required_interface.get().is_none_or(|interface| receiver.is_subtype_of(interface))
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
///
/// # Safety
/// The operands are those that `op` expects, for the instruction at `pc`.
pub(super) unsafe fn rewrite(words: &[Word], pc: usize, op: Op, operands: Operands) {
    let _lock = execution().quickening.lock();
    if matches!(words[pc].op(), Op::Link | Op::Relink) {
        // SAFETY: nothing reads the operands of these two opcodes.
        unsafe { words[pc].operands.get().write(operands) };
        words[pc].handler.store(fusion::handler_index(op, words.get(pc + 1).map(Word::op)), Release);
        if let Some(previous) = words[..pc].last() {
            previous.handler.store(fusion::handler_index(previous.op(), Some(op)), Release);
        }
    }
}

const _: () = assert!(Op::Link as u16 == Word::FIRST_HANDLER);

impl Word {
    #[inline(always)]
    pub(super) fn handler_index(&self) -> u16 {
        self.handler.load(Acquire)
    }

    /// They no longer change once the word is quickened.
    #[inline(always)]
    pub(super) fn operands(&self) -> *const Operands {
        self.operands.get()
    }

    #[inline]
    pub(super) fn op(&self) -> Op {
        fusion::first_op(self.handler_index())
    }

    /// # Safety
    /// The word is a linked call.
    #[inline(always)]
    pub(super) unsafe fn call_site(&self) -> &'static CallSite {
        // SAFETY: a call's `y` is its site.
        unsafe { &*ptr::with_exposed_provenance((*self.operands()).y as usize) }
    }

    /// For a branch: how often it fell through, and how often it jumped.
    ///
    /// # Safety
    /// The word is a quickened branch.
    #[inline(always)]
    pub(super) unsafe fn counters(&self) -> &[AtomicU16; 2] {
        // SAFETY: a branch's `y` is only accessed as these atomics.
        unsafe { &*(&raw const (*self.operands()).y).cast() }
    }

    /// A count that was not 0 never becomes 0.
    pub(super) fn halve_branch_counts(&self) {
        for counter in self.branch_counts().into_iter().flatten() {
            counter.store(counter.load(Relaxed).div_ceil(2), Relaxed);
        }
    }

    pub(super) fn branch_counts(&self) -> Option<&[AtomicU16; 2]> {
        // SAFETY: it is a branch.
        self.op().is_branch().then(|| unsafe { self.counters() })
    }

    /// For a switch: a counter for each case, and then the default's.
    pub(super) fn case_counts(&self) -> &[AtomicU32] {
        let op = self.op();
        if !matches!(op, Op::DenseSwitch | Op::SparseSwitch) {
            return &[];
        }
        // SAFETY: a switch's `y` is its table, which ends in those counters.
        unsafe {
            let cases = usize::from((*self.operands()).c);
            let keys = if op == Op::SparseSwitch { cases } else { 0 };
            let table = ptr::with_exposed_provenance::<AtomicU32>((*self.operands()).y as usize);
            slice::from_raw_parts(table.add(keys + cases + 1), cases + 1)
        }
    }

    pub(super) fn forget_dead_classes(&self) {
        let Some(counts) = self.type_counts() else { return };
        counts.forget_dead_classes();
        if matches!(self.op(), Op::InvokeVirtual | Op::InvokeInterface) {
            // SAFETY: it is a linked call. Its cache is 0, or has a class that is not freed yet in the low half.
            let (cache, class) = unsafe {
                let cache = &self.call_site().cache;
                (cache, Meta::<Class>::from_bits(cache.load(Relaxed) as u32))
            };
            if class.get().is_some_and(Class::is_dead) {
                cache.store(0, Relaxed);
            }
        }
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
