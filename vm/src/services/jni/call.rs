//! Calling a native method's C function.

use std::ptr;

use crease_classfile::AccessFlags;

use super::abi::Outgoing;
use crate::heap::Value;
use crate::layout::Obj;
use crate::layout::code::Kind;
use crate::runtime::Result;
use crate::runtime::class::Method;
use crate::runtime::thread::Thread;

/// `args` are the Java arguments, the receiver first. The caller takes the lock of a synchronized method.
///
/// # Safety
/// `function` is the address of the C function that implements `method`.
pub(crate) unsafe fn call<'s>(
    thread: &mut Thread<'s>,
    method: &'static Method,
    function: usize,
    args: &[Value],
) -> Result<Value<'s>> {
    let frame = thread.open_native_frame();
    let mut outgoing = Outgoing::default();
    let env = ptr::from_mut(thread).expose_provenance();
    outgoing.push(thread, Value::Long(env as i64));
    let class = method.is_static().then(|| Value::from(method.class().mirror()));
    for &arg in class.iter().chain(args) {
        let arg = match arg {
            // C code may delete its arguments, so it gets handles of its own.
            Value::Ref(Some(handle)) => thread.handle(handle.get(thread)).into(),
            _ => arg,
        };
        outgoing.push(thread, arg);
    }

    let is_synchronized = method.flags().contains(AccessFlags::SYNCHRONIZED);
    if is_synchronized {
        let lock = class.unwrap_or_else(|| args[0]).reference().expect("a class or a receiver");
        thread.jni.synchronized_calls.push((method, lock.slot()));
    }
    // SAFETY: by the contract, it has the signature that JNI prescribes.
    let returned = thread.blocking(|| unsafe { outgoing.call(function) });
    if is_synchronized {
        thread.jni.synchronized_calls.pop();
    }

    // SAFETY: the function has returned a value of the method's type, unless it threw. Of the frame's handles only that
    // one is used, and it is made again with no safepoint between.
    unsafe {
        let result = thread.check_exception().map(|()| returned.value(thread, method.return_type()));
        let Ok(Value::Ref(handle)) = result else {
            thread.close_local_frame(frame, None);
            return result;
        };
        let bits = thread.close_local_frame(frame, handle).map_or(0, Obj::bits);
        Ok(Value::from_bits(thread, Some(Kind::Ref), bits))
    }
}
