//! The stack trace that a throwable keeps: one `long` for each frame. Names and lines are looked up only when asked for.

use crease_classfile::BasicType;
use smallvec::SmallVec;

use super::class::{Class, Hints, Method};
use super::jdk::known_natives::{THROWABLE_BACKTRACE, THROWABLE_DEPTH};
use super::thread::Thread;
use super::thread::walk::JavaFrame;
use super::vm;
use crate::heap::{Handle, NewObject};
use crate::layout::Obj;
use crate::layout::code::Pc;

/// The most frames in a trace that is never freed.
const PERMANENT_DEPTH: usize = 1024;

const NO_PC: Pc = Pc::MAX;

/// Says that the throwable was made in a frame that the trace leaves out. A method's address is even.
const BELOW_HIDDEN: u64 = 1 << Pc::BITS;

/// The frames that a trace shows, from where a throwable of this class is being made.
fn capture(thread: &Thread, class: &Class) -> SmallVec<[u64; 64]> {
    let traces = &vm().options.traces;
    if !traces.in_throwables {
        return SmallVec::new();
    }
    let is_own = |frame: &JavaFrame, name| frame.method.name() == name && class.is_subtype_of(frame.method.class());
    let is_hidden = |frame: &JavaFrame| frame.method.hints().contains(Hints::HIDDEN);
    let mut frames = thread
        .frames()
        .skip_while(|frame| is_own(frame, "fillInStackTrace"))
        .skip_while(|frame| is_own(frame, "<init>"))
        .peekable();
    let mark = if frames.peek().is_some_and(is_hidden) { BELOW_HIDDEN } else { 0 };
    let pack = |frame: JavaFrame| u64::from(frame.method.address()) << Pc::BITS | u64::from(frame.pc.unwrap_or(NO_PC));
    let shown = frames.filter(|frame| traces.hidden_frames || !is_hidden(frame));
    shown.take(traces.max_depth).map(|frame| pack(frame) | mark).collect()
}

fn attach(throwable: Obj<'_>, backtrace: Option<Obj<'_>>) {
    THROWABLE_BACKTRACE.set(throwable, backtrace);
    THROWABLE_DEPTH.set(throwable, backtrace.map_or(0, |backtrace| backtrace.length() as i32));
}

pub(super) fn copy(from: Obj<'_>, to: Obj<'_>) {
    attach(to, THROWABLE_BACKTRACE.get(from));
}

/// Gives a throwable its trace without using the heap.
pub(super) fn fill_in_permanently(thread: &Thread, throwable: Obj<'_>) {
    let mut packed = capture(thread, throwable.class());
    packed.truncate(PERMANENT_DEPTH);
    let backtrace =
        thread.new_permanent(NewObject::array(&Class::primitive_array(BasicType::Long).layout, packed.len() as u32));
    backtrace.elements().write(packed.iter().copied());
    attach(throwable, Some(backtrace));
}

/// Gives a throwable the trace of where it is being made.
pub(crate) fn fill_in(thread: &mut Thread, throwable: Handle) {
    let packed = capture(thread, throwable.get(thread).class());
    match thread.new_array(Class::primitive_array(BasicType::Long), packed.len() as i32) {
        Ok(backtrace) => {
            backtrace.get(thread).elements().write(packed.iter().copied());
            attach(throwable.get(thread), Some(backtrace.get(thread)));
        }
        // With no room for a trace, the throwable still says more than an `OutOfMemoryError` would.
        Err(_) => {
            thread.clear_exception();
            attach(throwable.get(thread), None);
        }
    }
}

/// # Safety
/// `backtrace` is what a throwable keeps.
pub(crate) unsafe fn frames(backtrace: Obj<'_>) -> impl Iterator<Item = JavaFrame> {
    backtrace.elements::<u64>().iter().map(|bits| JavaFrame {
        // SAFETY: only this module makes such arrays, and reflection hides them.
        method: unsafe { Method::at(((bits & !BELOW_HIDDEN) >> Pc::BITS) as u32) },
        pc: Some(bits as Pc).filter(|pc| *pc != NO_PC),
    })
}

/// The frame that made the throwable, unless its trace leaves that out.
pub(crate) fn origin(throwable: Obj<'_>) -> Option<JavaFrame> {
    let backtrace = THROWABLE_BACKTRACE.get(throwable)?;
    let first = backtrace.elements::<u64>().iter().next()?;
    // SAFETY: it is the throwable's.
    unsafe { frames(backtrace) }.next().filter(|_| first & BELOW_HIDDEN == 0)
}
