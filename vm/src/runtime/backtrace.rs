//! The stack trace that a throwable keeps: one `long` for each frame. Names and lines are looked up only when asked for.
//!
//! A backtrace is that `long[]`. If any frame's class could be unloaded, it is an `Object[]` instead, which holds the
//! `long[]` and then what keeps those classes.

use std::ptr;

use crease_classfile::BasicType;
use smallvec::SmallVec;

use super::class::{Class, Hints, Method, Unit};
use super::jdk::core;
use super::jdk::known_natives::{THROWABLE_BACKTRACE, THROWABLE_DEPTH};
use super::thread::Thread;
use super::thread::walk::JavaFrame;
use super::{Result, vm};
use crate::heap::{Handle, NewObject};
use crate::layout::code::Pc;
use crate::layout::{Obj, Shape};

/// The most frames in a trace that is made in the permanent space.
const PERMANENT_DEPTH: usize = 1024;

const NO_PC: Pc = Pc::MAX;

/// Says that the throwable was made in a frame that the trace leaves out. A method's address is even.
const BELOW_HIDDEN: u64 = 1 << Pc::BITS;

#[derive(Default)]
struct Captured {
    frames: SmallVec<[u64; 64]>,
    /// Those of the frames' classes that can be unloaded. The frames keep them alive for now.
    units: SmallVec<[&'static Unit; 4]>,
}

impl Captured {
    #[inline(never)]
    fn add_unit(&mut self, unit: &'static Unit) {
        if !self.units.iter().rev().any(|known| ptr::eq(*known, unit)) {
            self.units.push(unit);
        }
    }

    fn holder_length(&self) -> u32 {
        1 + self.units.len() as u32
    }

    fn fill_holder(&self, holder: Obj<'_>, frames: Obj<'_>) {
        holder.set_element(0, Some(frames));
        for (position, unit) in (1..).zip(&self.units) {
            holder.set_element(position, unit.token());
        }
    }
}

/// The frames that a trace shows, from where a throwable of this class is being made.
fn capture(thread: &Thread, class: &Class, most: usize) -> Captured {
    let mut captured = Captured::default();
    let traces = &vm().options.traces;
    if !traces.in_throwables {
        return captured;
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
    for frame in shown.take(traces.max_depth.min(most)) {
        captured.frames.push(pack(frame) | mark);
        let class = frame.method.class();
        if !class.layout.keeper.is_null() {
            captured.add_unit(class.unit());
        }
    }
    captured
}

/// The `long[]`.
fn packed_frames(backtrace: Obj<'_>) -> Obj<'_> {
    if backtrace.layout().shape == Shape::ObjectArray {
        backtrace.element(0).expect("it holds frames")
    } else {
        backtrace
    }
}

fn attach(throwable: Obj<'_>, backtrace: Option<Obj<'_>>) {
    THROWABLE_BACKTRACE.set(throwable, backtrace);
    THROWABLE_DEPTH.set(throwable, backtrace.map_or(0, |backtrace| packed_frames(backtrace).length() as i32));
}

pub(super) fn copy(from: Obj<'_>, to: Obj<'_>) {
    attach(to, THROWABLE_BACKTRACE.get(from));
}

/// Gives a throwable its trace without using the heap.
pub(super) fn fill_in_permanently(thread: &Thread, throwable: Obj<'_>) {
    let captured = capture(thread, throwable.class(), PERMANENT_DEPTH);
    let longs = &Class::primitive_array(BasicType::Long).layout;
    let frames = thread.new_permanent(NewObject::array(longs, captured.frames.len() as u32));
    frames.elements().write(captured.frames.iter().copied());
    let holder = thread.new_permanent(NewObject::array(&core().object_array.layout, captured.holder_length()));
    captured.fill_holder(holder, frames);
    attach(throwable, Some(holder));
}

/// Gives a throwable the trace of where it is being made.
pub(crate) fn fill_in(thread: &mut Thread, throwable: Handle) {
    let captured = capture(thread, throwable.get(thread).class(), usize::MAX);
    let backtrace = new_backtrace(thread, &captured);
    if backtrace.is_err() {
        // With no room for a trace, the throwable still says more than an `OutOfMemoryError` would.
        thread.clear_exception();
    }
    attach(throwable.get(thread), backtrace.ok().map(|backtrace| backtrace.get(thread)));
}

fn new_backtrace<'s>(thread: &mut Thread<'s>, captured: &Captured) -> Result<Handle<'s>> {
    let frames = thread.new_array(Class::primitive_array(BasicType::Long), captured.frames.len() as i32)?;
    frames.get(thread).elements().write(captured.frames.iter().copied());
    if captured.units.is_empty() {
        return Ok(frames);
    }
    let holder = thread.new_array(core().object_array, captured.holder_length() as i32)?;
    captured.fill_holder(holder.get(thread), frames.get(thread));
    Ok(holder)
}

/// # Safety
/// `backtrace` is what a throwable keeps.
pub(crate) unsafe fn frames(backtrace: Obj<'_>) -> impl Iterator<Item = JavaFrame> {
    packed_frames(backtrace).elements::<u64>().iter().map(|bits| JavaFrame {
        // SAFETY: only this module makes such arrays, and reflection hides them.
        method: unsafe { Method::at(((bits & !BELOW_HIDDEN) >> Pc::BITS) as u32) },
        pc: Some(bits as Pc).filter(|pc| *pc != NO_PC),
    })
}

/// The frame that made the throwable, unless its trace leaves that out.
pub(crate) fn origin(throwable: Obj<'_>) -> Option<JavaFrame> {
    let backtrace = THROWABLE_BACKTRACE.get(throwable)?;
    let first = packed_frames(backtrace).elements::<u64>().iter().next()?;
    // SAFETY: it is the throwable's.
    unsafe { frames(backtrace) }.next().filter(|_| first & BELOW_HIDDEN == 0)
}
