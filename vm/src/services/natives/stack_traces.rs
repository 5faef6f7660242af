//! The natives of `Throwable` and `StackTraceElement`.

use super::convert::{bindings, exports};
use super::reflection::class::name_of;
use super::{arrays, null_pointer};
use crate::heap::Handle;
use crate::runtime::class::{Method, SourceInfo};
use crate::runtime::jdk::known_natives::{
    ELEMENT, ELEMENT_CLASS, ELEMENT_CLASS_NAME, ELEMENT_FILE_NAME, ELEMENT_LINE, ELEMENT_LOADER_NAME,
    ELEMENT_METHOD_NAME, ELEMENT_MODULE_NAME, ELEMENT_MODULE_VERSION, LOADER_NAME, backtrace_in,
};
use crate::runtime::jdk::strings;
use crate::runtime::thread::Thread;
use crate::runtime::thread::walk::JavaFrame;
use crate::runtime::{Result, backtrace, vm};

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

fn fill_in<'s>(thread: &mut Thread<'s>, throwable: Handle<'s>) -> Handle<'s> {
    backtrace::fill_in(thread, throwable);
    throwable
}

fn describe_backtrace(thread: &mut Thread, elements: Handle, source: Option<Handle>) {
    let backtrace = source.and_then(|source| backtrace_in(source.get(thread)));
    // SAFETY: the JDK passes what it has read from a throwable.
    let frames: Vec<_> = backtrace.into_iter().flat_map(|it| unsafe { backtrace::frames(it) }).collect();
    for (frame, position) in frames.iter().zip(0..elements.get(thread).length()) {
        thread.scope(|thread| {
            let element = thread.handle(elements.get(thread).element(position).expect("the JDK fills the array"));
            describe(thread, element, frame.method, bytecode_offset(frame));
        });
    }
}

/// A `StackTraceElement[]`.
pub(super) fn new_trace<'s>(thread: &mut Thread<'s>, frames: &[JavaFrame]) -> Result<Handle<'s>> {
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
    let element = element.get(thread);
    let module = class.module();
    let read = || Box::new(SourceInfo::of(method));
    let source = match method.runnable() {
        Ok(runnable) => runnable.source.get_or_init(read),
        Err(_) => &read(),
    };
    ELEMENT_METHOD_NAME.set(element, Some(source.name.handle().get(thread)));
    ELEMENT_FILE_NAME.set(element, source.file.map(|file| file.handle().get(thread)));
    for (field, text) in [
        (&ELEMENT_MODULE_NAME, module.map(|module| module.name.as_str())),
        (&ELEMENT_MODULE_VERSION, module.and_then(|module| module.version.as_deref())),
    ] {
        field.set(element, text.map(|text| strings::name(thread, text).get(thread)));
    }
    ELEMENT_CLASS.set(element, Some(class.mirror().get(thread)));
    ELEMENT_CLASS_NAME.set(element, Some(class_name.get(thread)));
    ELEMENT_LOADER_NAME.set(element, class.loader().object().and_then(|loader| LOADER_NAME.get(loader.get(thread))));
    let line = source.line_at(offset);
    ELEMENT_LINE.set(element, if method.is_native() { NATIVE_LINE } else { line.map_or(UNKNOWN_LINE, i32::from) });
}

fn extended_message<'s>(thread: &mut Thread<'s>, throwable: Handle) -> Result<Option<Handle<'s>>> {
    if !vm().options.traces.null_details {
        return Ok(None);
    }
    let top = backtrace::origin(throwable.get(thread));
    let message = top.and_then(|frame| null_pointer::message(frame.method, bytecode_offset(&frame)));
    message.map(|message| strings::new(thread, &message)).transpose()
}
