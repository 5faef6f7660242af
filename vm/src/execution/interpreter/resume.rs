//! Going on in the interpreter where compiled code has given up, or a continuation has yielded.

use std::borrow::Cow;

use super::driver::{self, Next, Top};
use crate::base::fatal;
use crate::runtime::Result;
use crate::runtime::compiled::{DeoptPoint, Resume, Scope};
use crate::runtime::thread::Thread;
use crate::runtime::thread::frame::Frame;

/// Finishes a compiled method, and returns its result.
///
/// # Safety
/// `values` are laid out as `point` says, and were written since the last safepoint.
pub(crate) unsafe fn finish_method(thread: &mut Thread, point: &DeoptPoint, values: Cow<[u64]>) -> Result<u64> {
    driver::preserving_top(thread, |thread| {
        // SAFETY: by the contract.
        unsafe {
            let next = rebuild(thread, None, point, &values);
            // A continuation may yield in what follows, which would leak them.
            drop(values);
            driver::run(thread, next)
        }
    })
}

/// Finishes thawed frames, and returns the result of the oldest. `callee` gives that of the youngest one's call.
///
/// # Safety
/// `push_frames` pushes an entry frame and those that it has called, and leaves them whole.
pub(crate) unsafe fn after_call<S>(
    thread: &mut Thread,
    state: &mut S,
    push_frames: impl FnOnce(&mut Thread, &mut S),
    callee: impl FnOnce(&mut Thread, &mut S) -> Result<u64>,
) -> Result<u64> {
    driver::preserving_top(thread, |thread| {
        push_frames(thread, state);
        let result = callee(thread, state);
        // SAFETY: by the contract, and the callee has left the top as it found it.
        unsafe {
            let next = Top::new(thread.top.get().frame()).go_on(thread, result);
            driver::run(thread, next)
        }
    })
}

/// Hands a compiled loop back to the frame that entered it, which goes on once the compiled code has returned. So
/// however often a loop leaves compiled code, the stack does not grow.
///
/// # Safety
/// As for [`finish_method`], and the thread's top is the exit from that loop.
pub(crate) unsafe fn return_to_frame(thread: &mut Thread, point: &DeoptPoint, values: &[u64]) {
    driver::preserving_top(thread, |thread| {
        // SAFETY: by the contract; compiled frames are not linked, so behind the exit is the frame that entered.
        unsafe {
            let host = thread.top.get().behind_exit().frame();
            Frame::make_top(thread, host);
            rebuild(thread, Some(host), point, values);
        }
        thread.osr_exit = Some(thread.top.get().frame());
    });
}

/// Pushes and fills a frame for each scope; the outermost is `host`, if there is one.
///
/// # Safety
/// As for [`finish_method`], and `host` is the top frame.
unsafe fn rebuild(thread: &Thread, mut host: Option<*mut Frame>, point: &DeoptPoint, values: &[u64]) -> Next {
    let mut values = values.iter().copied();
    for (depth, state) in point.frames.iter().enumerate() {
        let Scope { method, pc } = state.scope;
        // SAFETY: compiled methods have register code. There is no throwing here, so the frames may use the reserve.
        let push = || unsafe { Frame::push(thread, method, depth == 0, thread.frame_stack_bottom()) };
        let Some(frame) = host.take().or_else(push) else {
            fatal(format_args!("no stack is left to deoptimise '{method}'"));
        };
        // SAFETY: the frame is the method's, and by the contract the values are those of its registers.
        unsafe {
            let mut frame = Top::new(frame);
            frame.update(|frame| frame.set_pc(pc));
            // Compiled code drops the dead variables, but the collector looks at those of an interpreted frame.
            for register in 0..method.linked_runnable().code.local_count() {
                frame.set(register, 0);
            }
            for (register, value) in state.registers.iter().zip(&mut values) {
                frame.set(register.index, value);
            }
        }
    }
    match (thread.check_exception(), point.resume) {
        (Err(thrown), _) => Next::Throw(thrown),
        (Ok(()), Resume::Before) => Next::Continue,
        // SAFETY: the top frame was just filled, and the result follows its values.
        (Ok(()), Resume::After) => unsafe {
            Top::new(thread.top.get().frame()).complete(Ok(values.next().unwrap_or(0)))
        },
    }
}
