//! Threaded dispatch: each handler runs a word or two, and ends by calling the handler of the next.
//!
//! The optimiser turns those calls into jumps, but nothing rests on that. A handler that finds the machine stack
//! grown returns instead, and the driver starts again.

use super::fusion;
use super::machine::{Flow, Machine, Step};
use super::op::Operation;
use crate::layout::code::Word;
use crate::runtime::class::Method;
use crate::runtime::thread::frame::Frame;
use crate::runtime::thread::{Thread, stack_pointer};

/// How much of the machine stack handlers may pile up, where their calls are not jumps.
const HANDLER_STACK: usize = 16 * 1024;

/// Why the handlers stopped. The thread's top frame says where.
pub(super) enum Stop {
    /// The word must be quickened.
    Link,
    /// The instruction needs the slow path.
    Slow,
    /// The call goes to this method, which a handler cannot enter.
    Call(&'static Method),
    /// The method has just been entered, and it is time to poll and to think of compiling it.
    TickAtEntry,
    /// Likewise at the target of a backward jump.
    TickAtLoop,
    /// The entry frame has returned this.
    Return(u64),
    /// The branch's counts must be scaled down.
    CounterFull,
    /// The handlers have used up their stack.
    Unwind,
}

/// The last argument is the lowest address that the machine stack may reach.
///
/// # Safety
/// The frame is the thread's youngest, its live registers are filled, and the word is one of its method's that names
/// this handler.
pub(super) type Handler = unsafe fn(*const Word, *mut Frame, &Thread, usize) -> Stop;

static PLAIN: [Handler; fusion::HANDLER_COUNT] = fusion::handlers::<false>();
static PROFILING: [Handler; fusion::HANDLER_COUNT] = fusion::handlers::<true>();

/// Runs from the thread's top frame until something else must.
///
/// # Safety
/// The top frame is an interpreted one, and its live registers are filled.
#[inline(always)]
pub(super) unsafe fn run(thread: &Thread, profile: bool) -> Stop {
    let frame = thread.top.get().frame();
    // SAFETY: by the contract.
    unsafe { handler_of((*frame).word, profile)((*frame).word, frame, thread, stack_pointer() - HANDLER_STACK) }
}

/// # Safety
/// `word` is one of a method's.
#[inline(always)]
unsafe fn handler_of(word: *const Word, profile: bool) -> Handler {
    // SAFETY: words hold only indices that `fusion` gave out.
    unsafe { *(if profile { &PROFILING } else { &PLAIN }).get_unchecked(usize::from((*word).handler_index())) }
}

/// The [`Handler`] of one opcode.
pub(super) unsafe fn single<const PROFILE: bool, Only: Operation>(
    word: *const Word,
    frame: *mut Frame,
    thread: &Thread,
    floor: usize,
) -> Stop {
    let mut machine = Machine::<PROFILE> { thread, frame, word };
    // SAFETY: by the contract of a handler.
    unsafe {
        let step = Only::run(&mut machine);
        proceed(machine, step, floor)
    }
}

/// The [`Handler`] of an opcode and the one behind it.
pub(super) unsafe fn pair<const PROFILE: bool, First: Operation, Second: Operation>(
    word: *const Word,
    frame: *mut Frame,
    thread: &Thread,
    floor: usize,
) -> Stop {
    let mut machine = Machine::<PROFILE> { thread, frame, word };
    // SAFETY: by the contract of a handler. Two words are fused only once both are quickened.
    unsafe {
        match First::run(&mut machine) {
            Ok(Flow::Next) => {
                let step = Second::run(&mut machine);
                proceed(machine, step, floor)
            }
            step => proceed(machine, step, floor),
        }
    }
}

/// # Safety
/// `step` is what the machine has just done.
#[inline(always)]
unsafe fn proceed<const PROFILE: bool>(machine: Machine<'_, PROFILE>, step: Step, floor: usize) -> Stop {
    let Machine { thread, frame, word } = machine;
    // SAFETY: every step leaves the machine as a handler needs it.
    unsafe {
        match step {
            Ok(_) if stack_pointer() > floor => handler_of(word, PROFILE)(word, frame, thread, floor),
            Ok(_) => suspend(word, frame, thread, Stop::Unwind),
            Err(stop) => suspend(word, frame, thread, stop),
        }
    }
}

/// # Safety
/// The frame is the thread's youngest.
#[cold]
#[inline(never)]
unsafe fn suspend(word: *const Word, frame: *mut Frame, thread: &Thread, stop: Stop) -> Stop {
    // SAFETY: by the contract.
    unsafe {
        (*frame).word = word;
        Frame::make_top(thread, frame);
    }
    // Opaque, or a caller that knows the result would make a call here instead of a jump.
    std::hint::black_box(stop)
}
