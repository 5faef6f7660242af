//! Stack traces. A throwable keeps one `long` for each frame; names and lines are looked up only when asked for.

use std::cell::Cell;

use crease_classfile::BasicType;
use smallvec::SmallVec;

use super::convert::{bindings, exports};
use super::reflection::class::name_of;
use super::{arrays, null_pointer};
use crate::class::{Class, Hints, Method};
use crate::code::Pc;
use crate::heap::{Handle, Obj, permanent};
use crate::jdk::known_natives::{
    ELEMENT, ELEMENT_CLASS, ELEMENT_CLASS_NAME, ELEMENT_FILE_NAME, ELEMENT_LINE, ELEMENT_LOADER_NAME,
    ELEMENT_METHOD_NAME, ELEMENT_MODULE_NAME, ELEMENT_MODULE_VERSION, LOADER_NAME, THROWABLE_BACKTRACE,
    THROWABLE_DEPTH, backtrace_in,
};
use crate::jdk::strings;
use crate::thread::Thread;
use crate::thread::walk::JavaFrame;
use crate::{Result, vm};

/// The most frames in a trace that is never freed.
const PERMANENT_DEPTH: usize = 1024;
const NO_PC: Pc = Pc::MAX;
/// Says that the throwable was made in a frame that the trace leaves out. A method's address is even.
const BELOW_HIDDEN: u64 = 1 << Pc::BITS;
/// What `StackTraceElement` has for a line number where there is none.
const UNKNOWN_LINE: i32 = -1;
const NATIVE_LINE: i32 = -2;

exports! {
    JVM_FillInStackTrace(throwable) = fill_in;
    JVM_InitStackTraceElementArray(elements, source) = describe_backtrace;
    JVM_GetExtendedNPEMessage(throwable) = extended_message;
}

bindings! {
    "java/lang/Throwable" {
        "fillInStackTrace"(throwable, unused) = |thread, throwable, _: i32| fill_in(thread, throwable);
    }
}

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

fn packed_frames(throwable: Obj<'_>) -> &[Cell<u64>] {
    THROWABLE_BACKTRACE.get(throwable).map_or(&[], Obj::elements)
}

fn unpack(bits: &Cell<u64>) -> JavaFrame {
    JavaFrame {
        // SAFETY: only this module writes the field, which reflection hides.
        method: unsafe { Method::at(((bits.get() & !BELOW_HIDDEN) >> Pc::BITS) as u32) },
        pc: Some(bits.get() as Pc).filter(|pc| *pc != NO_PC),
    }
}

fn attach(throwable: Obj<'_>, backtrace: Option<Obj<'_>>) {
    THROWABLE_BACKTRACE.set(throwable, backtrace);
    THROWABLE_DEPTH.set(throwable, backtrace.map_or(0, |backtrace| backtrace.length() as i32));
}

pub(crate) fn copy(from: Obj<'_>, to: Obj<'_>) {
    attach(to, THROWABLE_BACKTRACE.get(from));
}

/// Gives a throwable its trace without using the heap.
pub(crate) fn fill_in_permanently(thread: &Thread, throwable: Obj<'_>) {
    let mut packed = capture(thread, throwable.class());
    packed.truncate(PERMANENT_DEPTH);
    let backtrace = permanent::new_array(Class::primitive_array(BasicType::Long), packed.len() as u32);
    backtrace.elements().iter().zip(packed).for_each(|(cell, bits)| cell.set(bits));
    attach(throwable, Some(backtrace));
}

fn fill_in(thread: &mut Thread, throwable: Handle) -> Handle {
    let packed = capture(thread, throwable.get(thread).class());
    // With no room for a trace, the throwable still says more than an `OutOfMemoryError` would.
    let backtrace = arrays::of_primitives(thread, BasicType::Long, &packed).inspect_err(|_| thread.clear_exception());
    attach(throwable.get(thread), backtrace.ok().map(|backtrace| backtrace.get(thread)));
    throwable
}

fn describe_backtrace(thread: &mut Thread, elements: Handle, source: Option<Handle>) {
    let backtrace = source.and_then(|source| backtrace_in(source.get(thread)));
    let frames: Vec<_> = backtrace.into_iter().flat_map(Obj::elements).map(unpack).collect();
    for (frame, position) in frames.iter().zip(0..elements.get(thread).length()) {
        thread.scope(|thread| {
            let element = thread.handle(elements.get(thread).element(position).expect("the JDK fills the array"));
            describe(thread, element, frame.method, bytecode_offset(frame));
        });
    }
}

/// A `StackTraceElement[]`.
pub(super) fn new_trace(thread: &mut Thread, frames: &[JavaFrame]) -> Result<Handle> {
    let class = ELEMENT.load(thread)?;
    class.initialise(thread)?;
    arrays::of(thread, class, frames, |thread, frame| {
        let element = thread.new_instance(class)?;
        describe(thread, element, frame.method, bytecode_offset(frame));
        Ok(element)
    })
}

pub(super) fn bytecode_offset(frame: &JavaFrame) -> u16 {
    frame.pc.and_then(|pc| Some(frame.method.code()?.bytecode_offset(pc))).unwrap_or(0)
}

/// Fills in a `StackTraceElement`.
pub(super) fn describe(thread: &Thread, element: Handle, method: &'static Method, offset: u16) {
    let class = method.class();
    let class_name = name_of(thread, class);
    let (element, module) = (element.get(thread), class.module());
    for (field, text) in [
        (&ELEMENT_METHOD_NAME, Some(method.name())),
        (&ELEMENT_FILE_NAME, class.source_file()),
        (&ELEMENT_MODULE_NAME, module.map(|module| module.name.as_str())),
        (&ELEMENT_MODULE_VERSION, module.and_then(|module| module.version.as_deref())),
    ] {
        field.set(element, text.map(|text| strings::symbol(text).get(thread)));
    }
    ELEMENT_CLASS.set(element, Some(class.mirror_object()));
    ELEMENT_CLASS_NAME.set(element, Some(class_name.get(thread)));
    ELEMENT_LOADER_NAME.set(element, class.loader().object().and_then(|loader| LOADER_NAME.get(loader.get(thread))));
    let line = method.bytecode().and_then(|code| code.line_at(class.constants(), offset).ok()?);
    ELEMENT_LINE.set(element, if method.is_native() { NATIVE_LINE } else { line.map_or(UNKNOWN_LINE, i32::from) });
}

fn extended_message(thread: &mut Thread, throwable: Handle) -> Result<Option<Handle>> {
    if !vm().options.traces.null_details {
        return Ok(None);
    }
    let top = packed_frames(throwable.get(thread)).first().filter(|bits| bits.get() & BELOW_HIDDEN == 0).map(unpack);
    let message = top.and_then(|frame| null_pointer::message(frame.method, bytecode_offset(&frame)));
    message.map(|message| strings::new(thread, &message)).transpose()
}
