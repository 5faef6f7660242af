//! What a method keeps in order to be run: its register code, and how hot it is.
#![forbid(unsafe_code)]

use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicPtr, AtomicU32};

use rustc_hash::FxHashMap;

use super::{Body, Method, SourceInfo};
use crate::base::locks::{Lock, rank};
use crate::layout::code::{self, Code, Fault, Inst, Pc, Source, Word};
use crate::runtime::compiled::Trap;
use crate::runtime::thread::frame::Frame;

/// A method that has been lowered.
pub(crate) struct Runnable {
    pub(crate) code: Code,
    pub(crate) words: Box<[Word]>,
    /// How often each has happened.
    pub(crate) traps: Lock<rank::Leaf, FxHashMap<(Pc, Trap), u8>>,
    pub(crate) source: OnceLock<Box<SourceInfo>>,
    pub(crate) history: History,
}

/// What has come of a method's compilations.
#[derive(Default)]
pub(crate) struct History {
    /// Those of [`TierState::replacements`] that are forgiven once classes are unloaded.
    pub(crate) replacements_with_guests: AtomicU32,
    /// How often its code has been given up for being cold.
    pub(crate) evictions: AtomicU32,
    /// One more than [`Method::compiled_size`]; 0 for none.
    compiled_size: AtomicU32,
}

#[derive(Default)]
#[repr(C)]
pub(crate) struct InterpreterState {
    /// The first word; null while calls must not be interpreted directly, as before lowering and once compiled.
    entry: AtomicPtr<Word>,
    frame_size: AtomicU32,
    /// The heat still to come before the next tick. Threads race on it, which only delays the tick.
    countdown: AtomicI32,
    runnable: OnceLock<Result<&'static Runnable, Fault>>,
}

#[derive(Default)]
pub(crate) struct TierState {
    pub(crate) heat: AtomicU32,
    /// How often its compiled code has been given up.
    pub(crate) replacements: AtomicU32,
}

impl InterpreterState {
    #[inline(always)]
    pub(crate) fn entry(&self) -> *const Word {
        self.entry.load(Acquire)
    }

    #[inline(always)]
    pub(crate) fn frame_size(&self) -> usize {
        self.frame_size.load(Relaxed) as usize
    }

    /// Whether a tick is due.
    #[inline(always)]
    pub(crate) fn add_heat(&self, heat: i32) -> bool {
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
    pub(crate) fn runnable(&self) -> Result<&'static Runnable, Fault> {
        *self.interpreted.runnable.get_or_init(|| self.lower())
    }

    fn lower(&self) -> Result<&'static Runnable, Fault> {
        let member = self.member().filter(|_| self.body == Body::Bytecode).ok_or("no bytecode")?;
        let code = code::lower(&Source {
            member,
            pool: self.class().constants(),
            parameters: self.parameters(),
            return_type: self.return_type(),
            is_boot: self.class().is_boot(),
        })?;
        let spare = code.register_count;
        let words = code.insts.iter().map(|inst| Word::new(inst, spare)).collect();
        // The analyses that come later take about as much again.
        let weight = 2 * code.insts.len() * (size_of::<Inst>() + size_of::<Word>());
        let runnable =
            Runnable { code, words, traps: Lock::default(), source: OnceLock::new(), history: History::default() };
        let runnable = self.class().arena().own(runnable, weight);

        let registers = (usize::from(spare) + 1).max(Frame::FEWEST_REGISTERS);
        let frame_size = size_of::<Frame>() + registers * size_of::<u64>();
        self.interpreted.frame_size.store(frame_size as u32, Relaxed);
        self.interpreted.entry.store(runnable.words.as_ptr().cast_mut(), Release);
        Ok(runnable)
    }

    /// `None` unless it has been lowered already.
    pub(crate) fn peek_runnable(&self) -> Option<&'static Runnable> {
        self.interpreted.runnable.get()?.ok()
    }

    /// How large the compiler found it last time, in the compiler's own measure.
    pub fn compiled_size(&self) -> Option<u32> {
        self.peek_runnable()?.history.compiled_size.load(Relaxed).checked_sub(1)
    }

    pub fn set_compiled_size(&self, size: u32) {
        self.linked_runnable().history.compiled_size.store(size.saturating_add(1), Relaxed);
    }

    /// For a method that has a frame, or compiled code.
    #[inline]
    pub(crate) fn linked_runnable(&self) -> &'static Runnable {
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
