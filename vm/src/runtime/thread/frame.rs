//! The frames of interpreted and native methods.

use std::ptr;
use std::sync::atomic::Ordering::Release;
use std::sync::atomic::compiler_fence;

use super::Thread;
use super::walk::{JavaFrame, Link};
use crate::layout::code::{Pc, Word};
use crate::layout::{Obj, Slot};
use crate::runtime::class::Method;

/// An interpreted frame is on the thread's frame stack, with its registers behind it.
#[repr(C)]
pub(crate) struct Frame {
    pub(crate) previous: Link,
    /// The current instruction, stored whenever control leaves the frame.
    pub(crate) word: *const Word,
    pub(crate) method: &'static Method,
    pub(crate) state: State,
    /// Whether returning from it leaves the interpreter.
    pub(crate) is_entry: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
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
    pub(crate) const FEWEST_REGISTERS: usize = 3;
    #[inline]
    pub(crate) fn native(method: &'static Method, previous: Link) -> Frame {
        Frame { previous, word: ptr::null(), method, state: State::Native, is_entry: true }
    }

    /// Pushes a frame, whose registers the caller fills before the next safepoint. `None` if there is no room.
    ///
    /// # Safety
    /// The method has register code, and `limit` is inside the frame stack.
    #[inline(always)]
    pub(crate) unsafe fn push(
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
                frame.write(Frame { previous: thread.top.get(), word, method, state: State::Executing, is_entry });
                Frame::make_top(thread, frame);
            }
            frame
        })
    }

    /// # Safety
    /// The frame is on the thread's frame stack, and every younger one has ended.
    #[inline(always)]
    pub(crate) unsafe fn make_top(thread: &Thread, frame: *mut Frame) {
        // SAFETY: by the contract. Whoever ends the frame makes another the top.
        unsafe { Frame::link(thread, frame) };
        thread.frame_pointer.set(frame.addr());
    }

    /// Makes it the youngest in the chain. The profiler's signal may come at any time, and must find it whole.
    ///
    /// # Safety
    /// As for [`Link::to`].
    #[inline(always)]
    pub(crate) unsafe fn link(thread: &Thread, frame: *mut Frame) {
        compiler_fence(Release);
        // SAFETY: by the contract.
        thread.top.set(unsafe { Link::to(frame) });
    }

    #[inline(always)]
    pub(crate) fn register(frame: *const Frame, index: u16) -> *mut u64 {
        // The registers are outside the `Frame` itself, so their provenance is the whole stack's.
        ptr::with_exposed_provenance_mut(frame.addr() + size_of::<Frame>() + usize::from(index) * size_of::<u64>())
    }

    #[inline]
    pub(crate) fn pc(&self) -> Pc {
        ((self.word.addr() - self.method.linked_runnable().words.as_ptr().addr()) / size_of::<Word>()) as Pc
    }

    pub(crate) fn set_pc(&mut self, pc: Pc) {
        self.word = &self.method.linked_runnable().words[pc as usize];
    }

    #[inline]
    pub(crate) fn java_frame(&self) -> Option<JavaFrame> {
        (self.state != State::Replaced)
            .then(|| JavaFrame { method: self.method, pc: (self.state != State::Native).then(|| self.pc()) })
    }

    /// A reference is in the low half of its register.
    fn slot(&self, register: u16) -> Slot {
        Slot::new(Frame::register(self, register).cast())
    }

    /// The object in a register, if that is a live reference.
    pub(crate) fn reference_in(&self, register: u16) -> Option<Obj<'_>> {
        let mut found = None;
        self.for_each_root(&mut |root| {
            if root == self.slot(register) {
                // SAFETY: a root holds a reference, and nothing moves while the thread's frames are borrowed.
                found = unsafe { Obj::new(root.read()) };
            }
        });
        found
    }

    /// Visits each register once that is a live reference, or a local variable that still holds one.
    pub(crate) fn for_each_root(&self, visit: &mut impl FnMut(Slot)) {
        if matches!(self.state, State::Replaced | State::Native) {
            return;
        }
        let code = &self.method.linked_runnable().code;
        let pc = self.pc();
        let parameters = self.method.parameters();
        let mut visit_register = |register| visit(self.slot(register));
        if self.state == State::Before {
            code.references_among(code.live_before(pc).iter().copied(), pc, parameters).for_each(visit_register);
        } else {
            code.references_across(pc, parameters).iter().for_each(|&register| visit_register(register));
        }
    }
}
