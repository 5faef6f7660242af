//! Putting the frozen frames of a continuation back on the stacks.
//!
//! A thaw recurses from the oldest piece to the youngest. Each level stands where Rust code had made a call when the
//! frames were frozen, and does what that code would have done with the result. There is no safepoint until the youngest
//! frame is in place.

use super::compiler::stubs;
use super::interpreter::resume;
use crate::runtime::Result;
use crate::runtime::thread::Thread;
use crate::runtime::thread::continuation::image::{Heading, Piece, Pieces, Run};
use crate::runtime::thread::frame::{Frame, State};

/// Puts the pieces back and runs them. Gives the result of the oldest.
#[inline(always)]
pub(super) fn run(thread: &mut Thread, pieces: Pieces) -> Result<u64> {
    Thaw { pieces, has_invalidated_code: false }.rest(thread)
}

struct Thaw<'i> {
    /// Those that are not on the stack yet.
    pieces: Pieces<'i>,
    has_invalidated_code: bool,
}

impl Thaw<'_> {
    /// Puts the remaining pieces back and runs them. Gives the result of the oldest.
    fn rest(&mut self, thread: &mut Thread) -> Result<u64> {
        match self.pieces.take() {
            None => thread.finish_thaw(self.has_invalidated_code).map(|()| 0),
            Some(Piece::Compiled(run)) => self.compiled(thread, run),
            Some(Piece::Linked(heading, _)) if heading.state == State::Native => self.native(thread, heading),
            Some(Piece::Linked(heading, registers)) => self.interpreted(thread, heading, registers),
        }
    }

    #[inline(always)]
    fn compiled(&mut self, thread: &mut Thread, run: Run) -> Result<u64> {
        require_stack(thread, run.size());
        self.has_invalidated_code |= run.has_invalidated_code();
        let mut callee = |thread: &mut Thread, start| {
            // SAFETY: the stub has made the room.
            unsafe { run.place(thread, start) };
            self.rest(thread).unwrap_or(0)
        };
        // SAFETY: `callee` fills the room with a run, and gives what its exit is to return.
        unsafe { stubs::resume_compiled(thread, run.size(), &mut callee) }
    }

    /// The frame of `Object.wait`, which an `InterruptedException` shows.
    #[cold]
    fn native(&mut self, thread: &mut Thread, heading: Heading) -> Result<u64> {
        let mut frame = Frame::native(heading.method, thread.top.get());
        // SAFETY: it is unlinked below.
        unsafe { Frame::link(thread, &raw mut frame) };
        let result = self.rest(thread);
        thread.top.set(frame.previous);
        result
    }

    /// An entry frame, and those that the interpreter has called from it.
    fn interpreted(&mut self, thread: &mut Thread, heading: Heading, registers: &[u64]) -> Result<u64> {
        require_stack(thread, 0);
        let push_frames = |thread: &mut Thread, thaw: &mut Self| {
            push(thread, heading, registers);
            while thaw.pieces.has_interpreted_callee()
                && let Some(Piece::Linked(heading, registers)) = thaw.pieces.take()
            {
                push(thread, heading, registers);
            }
        };
        // SAFETY: they are frozen frames, and the rest are the callee of the youngest.
        unsafe { resume::after_call(thread, self, push_frames, |thread, thaw| thaw.rest(thread)) }
    }
}

fn require_stack(thread: &mut Thread, bytes: usize) {
    if !thread.has_room_to_thaw(bytes) {
        // SAFETY: a thaw owns nothing.
        unsafe { thread.abandon_thaw() };
    }
}

fn push(thread: &mut Thread, heading: Heading, registers: &[u64]) {
    // SAFETY: the method has had a frame, of which these are the registers. A thaw owns nothing.
    unsafe {
        match Frame::push(thread, heading.method, heading.is_entry, thread.frame_limit_for_thaw()) {
            Some(frame) => heading.fill(frame, registers),
            None => thread.abandon_thaw(),
        }
    }
}
