//! Going on in the interpreter where compiled code has given up.

use super::driver::{self, Next, Top};
use super::frame::Frame;
use crate::Result;
use crate::compiler::{DeoptPoint, Resume};
use crate::error::fatal;
use crate::thread::Thread;

/// Finishes a compiled method, and returns its result.
///
/// # Safety
/// `values` are laid out as `point` says, and were written since the last safepoint.
pub(crate) unsafe fn finish_method(thread: &mut Thread, point: &DeoptPoint, values: &[u64]) -> Result<u64> {
    driver::preserving_top(thread, |thread| {
        // SAFETY: by the contract.
        unsafe {
            let next = rebuild(thread, None, point, values);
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
unsafe fn rebuild(thread: &Thread, mut host: Option<*mut Frame>, point: &DeoptPoint, values: &[u64]) -> Next {
    let mut values = values.iter().copied();
    for (depth, state) in point.frames.iter().enumerate() {
        // SAFETY: compiled methods have register code. There is no throwing here, so the frames may use the reserve.
        let frame = host
            .take()
            .or_else(|| unsafe { Frame::push(thread, state.scope.method, depth == 0, thread.frame_stack_bottom()) });
        let frame = Top(
            frame.unwrap_or_else(|| fatal(format_args!("no stack is left to deoptimise '{}'", state.scope.method)))
        );
        frame.header().set_pc(state.scope.pc);
        // Compiled code drops the dead variables, but the collector looks at those of an interpreted frame.
        (0..state.scope.method.linked_runnable().code.local_count()).for_each(|register| frame.set(register, 0));
        state.registers.iter().zip(&mut values).for_each(|(reg, value)| frame.set(reg.index, value));
    }
    match (thread.check_exception(), point.resume) {
        (Err(thrown), _) => Next::Throw(thrown),
        (Ok(()), Resume::Before) => Next::Continue,
        (Ok(()), Resume::After) => Top(thread.top.get().frame()).complete(Ok(values.next().unwrap_or(0))),
    }
}
