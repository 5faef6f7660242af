//! Stack traces. A throwable keeps one `long` for each frame; names and lines are looked up only when asked for.

use crease_classfile::BasicType;
use smallvec::SmallVec;

use super::arrays;
use super::convert::{bindings, exports};
use super::reflection::class::name_of;
use crate::Result;
use crate::class::{Hints, Method};
use crate::code::Pc;
use crate::heap::Handle;
use crate::jdk::known_natives::{
    ELEMENT, ELEMENT_CLASS, ELEMENT_CLASS_NAME, ELEMENT_FILE_NAME, ELEMENT_LINE, ELEMENT_LOADER_NAME,
    ELEMENT_METHOD_NAME, ELEMENT_MODULE_NAME, ELEMENT_MODULE_VERSION, LOADER_NAME, THROWABLE_BACKTRACE,
    THROWABLE_DEPTH,
};
use crate::jdk::strings;
use crate::thread::Thread;
use crate::thread::walk::JavaFrame;

/// HotSpot's default limit.
pub(super) const MAX_DEPTH: usize = 1024;
const NO_PC: Pc = Pc::MAX;
/// What `StackTraceElement` has for a line number where there is none.
const UNKNOWN_LINE: i32 = -1;
const NATIVE_LINE: i32 = -2;

exports! {
    JVM_FillInStackTrace(throwable) = fill_in;
    JVM_InitStackTraceElementArray(elements, throwable) = describe_backtrace;
    JVM_GetExtendedNPEMessage() = extended_message;
}

bindings! {
    "java/lang/Throwable" {
        "fillInStackTrace"(throwable, unused) = |thread, throwable, _: i32| fill_in(thread, throwable);
    }
}

fn fill_in(thread: &mut Thread, throwable: Handle) -> Handle {
    let class = throwable.get(thread).class();
    let is_own = |frame: &JavaFrame, name| frame.method.name() == name && class.is_subtype_of(frame.method.class());
    let packed: SmallVec<[u64; 64]> = thread
        .frames()
        .skip_while(|frame| is_own(frame, "fillInStackTrace"))
        .skip_while(|frame| is_own(frame, "<init>"))
        .filter(|frame| !frame.method.hints().contains(Hints::HIDDEN))
        .take(MAX_DEPTH)
        .map(|frame| u64::from(frame.method.address()) << Pc::BITS | u64::from(frame.pc.unwrap_or(NO_PC)))
        .collect();
    // With no room for a trace, the throwable still says more than an `OutOfMemoryError` would.
    let backtrace = arrays::of_primitives(thread, BasicType::Long, &packed).inspect_err(|_| thread.clear_exception());
    let backtrace = backtrace.ok().map(|backtrace| backtrace.get(thread));
    THROWABLE_BACKTRACE.set(throwable.get(thread), backtrace);
    THROWABLE_DEPTH.set(throwable.get(thread), backtrace.map_or(0, |backtrace| backtrace.length() as i32));
    throwable
}

fn describe_backtrace(thread: &mut Thread, elements: Handle, throwable: Handle) {
    let packed =
        THROWABLE_BACKTRACE.get(throwable.get(thread)).map_or(&[][..], |backtrace| backtrace.elements::<u64>());
    let unpack = |bits: u64| JavaFrame {
        // SAFETY: only `fill_in` writes the field, which reflection hides.
        method: unsafe { Method::at((bits >> Pc::BITS) as u32) },
        pc: Some(bits as Pc).filter(|pc| *pc != NO_PC),
    };
    let frames: Vec<_> = packed.iter().map(|bits| unpack(bits.get())).collect();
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

/// A `NullPointerException` has no message, as on HotSpot with `-XX:-ShowCodeDetailsInExceptionMessages`.
fn extended_message(_: &Thread) -> Option<Handle> {
    None
}
