//! Reads the stack of a thread that a signal has interrupted.
//!
//! Unlike the walker, this may start anywhere: in a prologue, a stub, or a function of Rust's that compiled code has
//! called. So it trusts no word that it reads. It follows only addresses that are on the thread's stacks, and it
//! notes methods and return addresses without looking at what they lead to.

use std::mem::offset_of;
use std::ops::Range;
use std::ptr;

use super::recording::{Activity, Entry, Sample};
use super::unwind;
use crate::runtime::thread::Thread;
use crate::runtime::thread::frame::{Frame, State};
use crate::runtime::thread::walk::{Link, Target};
use crate::runtime::vm;

const WORD: usize = size_of::<usize>();

#[derive(Clone, Copy)]
pub(super) struct Registers {
    pub(super) pc: usize,
    pub(super) stack: usize,
    pub(super) frame: usize,
}

/// # Safety
/// The caller is a signal's handler, which has interrupted `thread` with these registers.
pub(super) unsafe fn read(thread: &Thread, registers: Registers, sample: &mut Sample) {
    let whole_stack = &thread.sampling.stack;
    // C code may be on a stack of its own making.
    let in_use = if whole_stack.contains(&registers.stack) { registers.stack..whole_stack.end } else { 0..0 };
    let mut reader = Reader {
        readable: [in_use, thread.frame_stack()],
        code: vm().code.extent(),
        redirects: thread.redirect_top.get().addr(),
        sample,
    };
    let top = thread.top.get();
    let declared = thread.sampling.activity.filter(|_| thread.sampling.below == top);
    if declared == Some(Activity::Collector) {
        reader.sample.activity = Activity::Collector;
        return;
    }
    let is_safe = thread.is_safe();
    // SAFETY: the dynamic linker runs only on a thread that is safe.
    let unlinked = if is_safe { None } else { unsafe { reader.unlinked_frames(registers, top) } };
    let linked = reader.linked_frames(top);
    reader.sample.activity = unlinked.or(declared).unwrap_or(match linked {
        Activity::Vm if is_safe => Activity::Native,
        activity => activity,
    });
}

struct Reader<'a> {
    /// The part of the machine stack that is in use, and the interpreter's stack.
    readable: [Range<usize>; 2],
    code: Range<usize>,
    /// Behind the next of the thread's real return addresses into invalidated code.
    redirects: usize,
    sample: &'a mut Sample,
}

impl Reader<'_> {
    fn word(&self, address: usize) -> Option<usize> {
        let is_readable = address.is_multiple_of(WORD) && self.readable.iter().any(|range| range.contains(&address));
        // SAFETY: it is on one of the thread's stacks.
        is_readable.then(|| unsafe { ptr::with_exposed_provenance::<usize>(address).read_volatile() })
    }

    fn word_above(&self, address: usize, bytes: usize) -> Option<usize> {
        self.word(address.checked_add(bytes)?)
    }

    fn offset_in_code(&self, address: usize) -> Option<u32> {
        self.code.contains(&address).then(|| (address - self.code.start) as u32)
    }

    /// Notes the compiled frames that are younger than the youngest link, if there are any, and says what is running.
    ///
    /// # Safety
    /// As for [`unwind::first_without_table`].
    unsafe fn unlinked_frames(&mut self, registers: Registers, top: Link) -> Option<Activity> {
        let stack_top = [0, WORD].map(|bytes| self.offset_in_code(self.word_above(registers.stack, bytes)?));
        if let Some(offset) = self.offset_in_code(registers.pc) {
            self.sample.interrupted = Some((offset, stack_top));
            self.callers(registers.frame);
            return Some(Activity::Compiled);
        }
        // SAFETY: by the contract.
        let caller = unsafe { unwind::first_without_table(registers.pc) }?;
        if let Some(offset) = self.offset_in_code(caller.pc) {
            self.sample.push(Entry::Call(offset));
            self.callers(caller.frame);
            return Some(Activity::Intrinsics);
        }
        let is_linked = matches!(top.target(), Target::Exit(exit) if exit <= registers.frame);
        if caller.pc != registers.pc || is_linked {
            return None;
        }
        // A stub is running, which has no frame yet, or has just pushed `rbp`, or has a whole frame.
        let has_pushed = self.word(registers.stack) == Some(registers.frame);
        if let Some(offset) = stack_top[usize::from(has_pushed)] {
            self.sample.push(Entry::Call(offset));
        }
        self.callers(registers.frame);
        (!self.sample.is_empty()).then_some(Activity::Vm)
    }

    /// Follows `rbp` from a frame, through its compiled callers.
    fn callers(&mut self, mut frame: usize) {
        let stubs = &vm().code.stubs;
        let mut is_first = true;
        while let Some(mut address) = self.word_above(frame, WORD).filter(|_| !self.sample.is_cut) {
            if address == stubs.invalidated_return {
                self.redirects = self.redirects.wrapping_sub(WORD);
                address = read_if_mapped(self.redirects);
            }
            match self.offset_in_code(address) {
                Some(offset) => self.sample.push(Entry::Call(offset)),
                // One stub may stand between an exit and compiled code.
                None if is_first && address != stubs.return_to_rust => {}
                None => return,
            }
            is_first = false;
            let Some(outer) = self.word(frame).filter(|&outer| outer > frame) else { return };
            frame = outer;
        }
    }

    /// Notes the linked frames and the compiled ones between them. Says what runs, if the youngest link is the youngest
    /// frame.
    fn linked_frames(&mut self, top: Link) -> Activity {
        let mut link = top.target();
        let mut youngest = None;
        // Some links add no entry, and wrong ones could form a ring.
        for _ in 0..4 * Sample::CAPACITY {
            let Some((activity, previous)) = self.linked_frame(link).filter(|_| !self.sample.is_cut) else { break };
            youngest.get_or_insert(activity);
            link = previous;
        }
        youngest.unwrap_or(Activity::Vm)
    }

    fn linked_frame(&mut self, link: Target) -> Option<(Activity, Target)> {
        let frame = match link {
            Target::Frame(frame) => frame,
            Target::Exit(exit) => {
                let previous = self.word(exit.wrapping_sub(WORD))?;
                self.callers(exit);
                return Some((Activity::Vm, Link::parse(previous)));
            }
        };
        let previous = self.word_above(frame, offset_of!(Frame, previous))?;
        let method = self.word_above(frame, offset_of!(Frame, method))? as u32;
        let activity = match self.word_above(frame, offset_of!(Frame, state))? as u8 {
            state if state == State::Replaced as u8 => Activity::Vm,
            state if state == State::Native as u8 => Activity::Native,
            _ => Activity::Interpreter,
        };
        if activity != Activity::Vm {
            self.sample.push(Entry::Method(method));
        }
        Some((activity, Link::parse(previous)))
    }
}

/// The word at `address`, or 0. Another thread may free that memory at any time, so the kernel does the reading.
fn read_if_mapped(address: usize) -> usize {
    let mut word = 0_usize;
    let to = libc::iovec { iov_base: (&raw mut word).cast(), iov_len: WORD };
    let from = libc::iovec { iov_base: ptr::without_provenance_mut(address), iov_len: WORD };
    // SAFETY: it writes only to `word`, and fails on an address that is not mapped.
    unsafe { libc::process_vm_readv(libc::getpid(), &raw const to, 1, &raw const from, 1, 0) };
    word
}
