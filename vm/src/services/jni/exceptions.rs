//! Throwing, and looking at what was thrown.
#![forbid(unsafe_code)]

use std::io::{self, Write};

use super::env::Caller;
use super::references::Object;
use super::status;
use super::strings::Text;
use crate::runtime::jdk::known_jni::PRINT_STACK_TRACE;
use crate::runtime::jdk::threads::name_of;
use crate::services::natives::thread_dump::describe_frame;

pub(super) extern "C" fn throw(caller: Caller, exception: Object) -> i32 {
    caller.run(|thread| {
        Ok(status(exception.required(thread).map(|exception| _ = thread.throw_object(exception.get(thread)))))
    })
}

pub(super) extern "C" fn throw_new(caller: Caller, class: Object, message: Text) -> i32 {
    caller.run(|thread| {
        let made = class.class(thread).and_then(|class| thread.new_throwable(class, message.get().as_deref()));
        Ok(status(made.map(|exception| _ = thread.throw_object(exception.get(thread)))))
    })
}

pub(super) extern "C" fn occurred(caller: Caller) -> Object {
    caller.running(|thread| Object::local(thread, thread.exception()))
}

pub(super) extern "C" fn check(caller: Caller) -> bool {
    caller.running(|thread| thread.check_exception().is_err())
}

pub(super) extern "C" fn clear(caller: Caller) {
    caller.running(|thread| thread.clear_exception());
}

/// Prints the pending exception, and clears it.
pub(super) extern "C" fn describe(caller: Caller) {
    caller.running(|thread| {
        thread.scope(|thread| {
            let Some(exception) = thread.take_exception() else { return };
            _ = write!(io::stderr(), "Exception in thread \"{}\" ", name_of(thread.object().get(thread)));
            _ = PRINT_STACK_TRACE.call(thread, &[exception.into()]);
            thread.clear_exception();
        });
    });
}

pub(super) extern "C" fn fatal_error(caller: Caller, message: Text) {
    let mut lines = vec![format!("FATAL ERROR in native method: {}", message.get().unwrap_or_default())];
    caller.running(|thread| lines.extend(thread.frames().map(|frame| describe_frame(&frame))));
    _ = writeln!(io::stdout(), "{}", lines.join("\n"));
    std::process::abort()
}
