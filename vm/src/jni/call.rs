//! Calling a native method's C function.

use std::ptr;

use crease_classfile::AccessFlags;

use super::abi::Outgoing;
use super::references::{LocalFrame, Object};
use crate::Result;
use crate::class::Method;
use crate::heap::Value;
use crate::thread::Thread;

/// Calls the C function at `address`, which implements `method`. `args` are the Java arguments, the receiver first.
/// The caller takes the lock of a synchronized method.
pub(crate) fn call(thread: &mut Thread, method: &'static Method, address: usize, args: &[Value]) -> Result<Value> {
    let frame = LocalFrame::open_native(thread);
    let mut outgoing = Outgoing::default();
    let env = ptr::from_mut(thread).expose_provenance();
    outgoing.push(thread, Value::Long(env as i64));
    let class = method.is_static().then(|| Value::from(method.class().mirror()));
    for &arg in class.iter().chain(args) {
        // C code may delete its arguments, so it gets handles of its own.
        outgoing
            .push(thread, if let Value::Ref(handle) = arg { Object::from(handle).handle(thread).into() } else { arg });
    }

    let is_synchronized = method.flags().contains(AccessFlags::SYNCHRONIZED);
    if is_synchronized {
        let lock = class.unwrap_or_else(|| args[0]).reference().expect("a class or a receiver");
        thread.jni.synchronized_calls.push((method, lock));
    }

    thread.become_safe();
    // SAFETY: the function was found or registered for this method, so it has the signature that JNI prescribes.
    let returned = unsafe { outgoing.call(address) };
    thread.resume_running();
    if is_synchronized {
        thread.jni.synchronized_calls.pop();
    }

    // SAFETY: the function has returned a value of the method's type, unless it threw.
    let result = thread.check_exception().map(|()| unsafe { returned.value(thread, method.return_type()) });
    match result {
        Ok(Value::Ref(handle)) => Ok(frame.close(thread, handle.into()).into()),
        _ => {
            frame.close(thread, Object::default());
            result
        }
    }
}
