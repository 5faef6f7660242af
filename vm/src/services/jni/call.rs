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
/// `function` is the address of the C function that implements `method`. `args` were read since the last safepoint,
/// and so is the result.
pub(crate) unsafe fn call(thread: &mut Thread, method: &'static Method, function: usize, args: &[u64]) -> Result<u64> {
    let frame = thread.open_native_frame();
    let mut outgoing = Outgoing::default();
    outgoing.push_integer(ptr::from_mut(thread).expose_provenance() as u64);
    // C code may delete its arguments, so it gets handles of its own.
    let handle = |object: Obj<'_>| thread.handle(object).slot();
    let class = method.is_static().then(|| method.class().mirror());
    if let Some(class) = class {
        outgoing.push_integer(handle(class.get(thread)).address() as u64);
    }
    for (kind, &bits) in method.parameters().iter().zip(args) {
        match kind {
            Kind::Ref => {
                // SAFETY: by the contract.
                let object = unsafe { Obj::from_bits(bits) };
                outgoing.push_integer(object.map_or(0, |it| handle(it).address() as u64));
            }
            Kind::Float | Kind::Double => outgoing.push_vector(bits),
            Kind::Int => outgoing.push_integer(i64::from(bits as i32) as u64),
            Kind::Long => outgoing.push_integer(bits),
        }
    }

    let is_synchronized = method.flags().contains(AccessFlags::SYNCHRONIZED);
    if is_synchronized {
        // SAFETY: a method that is not static has a receiver.
        let receiver = || handle(unsafe { Obj::from_bits(args[0]) }.expect("a receiver"));
        let lock = class.map_or_else(receiver, |class| class.slot());
        thread.jni.synchronized_calls.push((method, lock));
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
            return result.map(|number| number.bits(thread));
        };
        Ok(thread.close_local_frame(frame, handle).map_or(0, Obj::bits))
    }
}
