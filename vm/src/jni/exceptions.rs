//! Throwing, and looking at what was thrown.
#![forbid(unsafe_code)]

use super::env::Caller;
use super::references::Object;
use super::status;
use super::strings::Text;
use crate::error::fatal;
use crate::jdk::known_jni::{PRINT_STACK_TRACE, THREAD_NAME};
use crate::jdk::strings;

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
            let name = THREAD_NAME.get(thread.object().get(thread)).map(strings::to_string);
            eprint!("Exception in thread \"{}\" ", name.unwrap_or_default());
            _ = PRINT_STACK_TRACE.call(thread, &[exception.into()]);
            thread.clear_exception();
        });
    });
}

pub(super) extern "C" fn fatal_error(_: Caller, message: Text) {
    fatal(format_args!("in a native method: {}", message.get().unwrap_or_default()))
}
