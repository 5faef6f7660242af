//! The frames of interpreted and native methods.

use std::ptr;

use super::word::Word;
use crate::class::Method;
use crate::code::{Kind, Pc, Reg};
use crate::heap::Obj;
use crate::thread::Thread;
use crate::thread::walk::{JavaFrame, Link};

/// An interpreted frame is on the thread's frame stack, with its registers behind it.
#[repr(C)]
pub(crate) struct Frame {
    pub(crate) previous: Link,
    /// The current instruction, stored whenever control leaves the frame.
    pub(super) word: *const Word,
    pub(super) method: &'static Method,
    pub(super) state: State,
    /// Whether returning from it leaves the interpreter.
    pub(super) is_entry: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// The instruction has read its operands.
    Executing,
    /// The instruction has not started, so its operands are live too.
    Before,
    /// Compiled code has taken the method over, and stands for this frame.
    Replaced,
    Native,
}

impl Frame {
    /// A call passes this many arguments without counting them.
    pub(super) const FEWEST_REGISTERS: usize = 3;
    #[inline]
    pub(super) fn native(method: &'static Method, previous: Link) -> Frame {
        Frame { previous, word: ptr::null(), method, state: State::Native, is_entry: true }
    }

    /// Pushes a frame, whose registers the caller fills before the next safepoint. `None` if there is no room.
    ///
    /// # Safety
    /// The method has register code, and `limit` is inside the frame stack.
    #[inline(always)]
    pub(super) unsafe fn push(
        thread: &Thread,
        method: &'static Method,
        is_entry: bool,
        limit: usize,
    ) -> Option<*mut Frame> {
        let address = thread.frame_pointer.get() - method.interpreted.frame_size();
        let frame = ptr::with_exposed_provenance_mut::<Frame>(address);
        (address >= limit).then(|| {
            let word = method.linked_runnable().words.as_ptr();
            // SAFETY: the memory is on the frame stack, below everything in use.
            unsafe {
                frame.write(Frame { previous: thread.top.get(), word, method, state: State::Executing, is_entry })
            };
            Frame::make_top(thread, frame);
            frame
        })
    }

    #[inline(always)]
    pub(super) fn make_top(thread: &Thread, frame: *mut Frame) {
        thread.top.set(Link::to(frame));
        thread.frame_pointer.set(frame.addr());
    }

    #[inline(always)]
    pub(super) fn register(frame: *const Frame, index: u16) -> *mut u64 {
        // The registers are outside the `Frame` itself, so their provenance is the whole stack's.
        ptr::with_exposed_provenance_mut(frame.addr() + size_of::<Frame>() + usize::from(index) * size_of::<u64>())
    }

    #[inline]
    pub(super) fn pc(&self) -> Pc {
        ((self.word.addr() - self.method.linked_runnable().words.as_ptr().addr()) / size_of::<Word>()) as Pc
    }

    pub(super) fn set_pc(&mut self, pc: Pc) {
        self.word = &self.method.linked_runnable().words[pc as usize];
    }

    pub(crate) fn java_frame(&self) -> Option<JavaFrame> {
        (self.state != State::Replaced)
            .then(|| JavaFrame { method: self.method, pc: (self.state != State::Native).then(|| self.pc()) })
    }

    /// The object in a register, if that is a live reference.
    pub(crate) fn reference_in(&self, register: u16) -> Option<Obj<'_>> {
        let mut found = None;
        self.for_each_root(&mut |root| {
            if root == Frame::register(self, register).cast() {
                // SAFETY: a root holds a reference, and nothing moves while the thread's frames are borrowed.
                found = unsafe { Obj::from_bits(root.read().into()) };
            }
        });
        found
    }

    /// Visits each register once that is a live reference, or a local variable that still holds one.
    pub(crate) fn for_each_root(&self, visit: &mut impl FnMut(*mut u32)) {
        if matches!(self.state, State::Replaced | State::Native) {
            return;
        }
        let (code, pc) = (&self.method.linked_runnable().code, self.pc());
        let retained = code.retained_before(pc, self.method.parameters());
        retained.iter().for_each(|&register| visit(Frame::register(self, register).cast()));
        let visit_live = |reg: Reg| {
            if reg.kind == Kind::Ref && retained.binary_search(&reg.index).is_err() {
                visit(Frame::register(self, reg.index).cast());
            }
        };
        match self.state {
            State::Before => code.live_before(pc).iter().copied().for_each(visit_live),
            _ => code.live_across(pc).for_each(visit_live),
        }
    }
}
