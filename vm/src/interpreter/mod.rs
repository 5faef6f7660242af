//! The interpreter. `dispatch` runs the handlers of the opcodes in `op`, `driver` does what they cannot, and this file
//! holds what each method keeps for both.

pub(crate) mod call;
mod dispatch;
mod driver;
mod frame;
mod fusion;
mod link;
mod machine;
mod op;
mod profile;
pub(crate) mod resume;
pub(crate) mod slow;
mod word;

use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicPtr, AtomicU32};

use driver::interpret;
pub(crate) use frame::Frame;
use parking_lot::Mutex;
pub use profile::{Profile, TypeProfile};
use rustc_hash::FxHashMap;
use word::Word;

use crate::class::{Body, Method};
use crate::code::{self, Code, Fault, Pc};
use crate::compiler::Trap;

/// A method that has been lowered.
pub(crate) struct Runnable {
    code: Code,
    words: Box<[Word]>,
    traps: Mutex<FxHashMap<(Pc, Trap), u8>>,
}

#[derive(Default)]
#[repr(C)]
pub(crate) struct MethodState {
    /// The first word; null while calls must not be interpreted directly, as before lowering and once compiled.
    entry: AtomicPtr<Word>,
    frame_size: AtomicU32,
    /// The heat still to come before the next tick. Threads race on it, which only delays the tick.
    countdown: AtomicI32,
    runnable: OnceLock<Result<&'static Runnable, Fault>>,
}

impl MethodState {
    #[inline(always)]
    fn entry(&self) -> *const Word {
        self.entry.load(Acquire)
    }

    #[inline(always)]
    fn frame_size(&self) -> usize {
        self.frame_size.load(Relaxed) as usize
    }

    /// Whether a tick is due.
    #[inline(always)]
    fn add_heat(&self, heat: i32) -> bool {
        let left = self.countdown.load(Relaxed) - heat;
        self.countdown.store(left, Relaxed);
        left < 0
    }

    pub(crate) fn tick_after(&self, heat: i32) {
        self.countdown.store(heat, Relaxed);
    }
}

impl Method {
    /// Its register code, made on first use. `None` if it has no bytecode, or bytecode that is not well formed.
    pub fn code(&self) -> Option<&'static Code> {
        self.runnable().ok().map(|runnable| &runnable.code)
    }

    #[inline]
    fn runnable(&self) -> Result<&'static Runnable, Fault> {
        let lower = || {
            let code = if self.body == Body::Bytecode { code::lower(self) } else { Err("no bytecode") }?;
            let spare = code.register_count;
            let words = code.insts.iter().map(|inst| Word::unlinked(link::first_operand(inst, spare))).collect();
            let runnable: &Runnable = Box::leak(Box::new(Runnable { code, words, traps: Mutex::default() }));
            let registers = (usize::from(spare) + 1).max(Frame::FEWEST_REGISTERS);
            let frame_size = size_of::<Frame>() + registers * size_of::<u64>();
            self.interpreted.frame_size.store(frame_size as u32, Relaxed);
            self.interpreted.entry.store(runnable.words.as_ptr().cast_mut(), Release);
            Ok(runnable)
        };
        *self.interpreted.runnable.get_or_init(lower)
    }

    /// For a method that has a frame, or compiled code.
    #[inline]
    fn linked_runnable(&self) -> &'static Runnable {
        self.runnable().expect("the method has been lowered")
    }

    /// Says whether interpreted callers go straight into the interpreter, or look for compiled code first.
    pub(crate) fn set_interpreted(&self, is_interpreted: bool) {
        let entry = if is_interpreted { self.linked_runnable().words.as_ptr() } else { ptr::null() };
        self.interpreted.entry.store(entry.cast_mut(), Release);
    }

    pub(crate) fn record_trap(&self, pc: Pc, trap: Trap) {
        let mut traps = self.linked_runnable().traps.lock();
        let count = traps.entry((pc, trap)).or_default();
        *count = count.saturating_add(1);
    }
}
