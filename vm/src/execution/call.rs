//! Calls from Rust or compiled code to any method, whichever tier runs it.

use super::compiler::stubs;
use super::{interpreter, native};
use crate::layout::code::{Inst, InvokeKind};
use crate::layout::{Obj, RawRef};
use crate::runtime::class::{Body, Class, Method, describe, unimplemented_error};
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result, Thrown, invoke};

/// Lends room for so many arguments. It is on the stack, which a continuation that yields in the call just drops.
#[inline(always)]
pub(super) fn with_arguments<T>(count: usize, call: impl FnOnce(&mut [u64]) -> T) -> T {
    const FEW: usize = 8;
    const MANY: usize = 32;
    /// A descriptor's 255, a receiver and an appendix.
    const MOST: usize = 257;
    #[inline(never)]
    fn with_room<const ROOM: usize, T>(count: usize, call: impl FnOnce(&mut [u64]) -> T) -> T {
        call(&mut [0; ROOM][..count])
    }
    if count <= FEW {
        call(&mut [0; FEW][..count])
    } else if count <= MANY {
        with_room::<MANY, T>(count, call)
    } else {
        with_room::<MOST, T>(count, call)
    }
}

/// A continuation may yield in the call, and then the thaw passes the result on in the caller's place.
///
/// # Safety
/// `args` are values for the method's parameters, read since the last safepoint. Unless the thread is pinned, the Rust
/// frames since the youngest Java frame own nothing but handles.
pub(crate) unsafe fn call_raw(thread: &mut Thread, method: &'static Method, args: &[u64]) -> Result<u64> {
    // SAFETY: by the contract.
    unsafe {
        match method.compiled_entry() {
            Some(entry) => stubs::call_compiled(thread, entry, method, args),
            None => call_uncompiled(thread, method, args),
        }
    }
}

/// # Safety
/// As for [`call_raw`].
#[inline]
pub(crate) unsafe fn call_uncompiled(thread: &mut Thread, method: &'static Method, args: &[u64]) -> Result<u64> {
    if thread.is_out_of_stack() {
        return Err(thread.throw_stack_overflow());
    }
    // SAFETY: by the contract; nothing here reaches a safepoint before it has passed the arguments on.
    unsafe {
        match method.body {
            Body::Bytecode => interpreter::interpret(thread, method, args),
            Body::Native => native::call(thread, method, args),
            Body::Linker(linker) => {
                let (target, count) = invoke::linker_target(thread, linker, args)?;
                call_raw(thread, target, &args[..count])
            }
            Body::NotPublic => {
                let target = behind_stand_in(thread, method)?;
                call_raw(thread, target, args)
            }
            Body::Abstract | Body::Conflict => {
                let receiver = Obj::new_unchecked(RawRef::from_bits(args[0])).class();
                Err(throw_unimplemented(thread, receiver, method))
            }
        }
    }
}

/// An `invokevirtual` of a method that only an interface declares goes through the itable too, and may proceed.
#[cold]
fn behind_stand_in(thread: &mut Thread, stand_in: &Method) -> Result<&'static Method> {
    let call = thread.frames().next().and_then(|frame| Some(frame.method.code()?.inst(frame.pc?)));
    let target = stand_in.class().virtual_method_like(stand_in).expect("it stands in for one");
    match call {
        Some(Inst::Invoke { kind: InvokeKind::Virtual, .. }) => Ok(target),
        _ => {
            let method = describe(stand_in.class(), target.name(), target.descriptor());
            Err(thread.throw(Error::IllegalAccess, format_args!("'{method}'")))
        }
    }
}

#[cold]
fn throw_unimplemented(thread: &mut Thread, receiver: &Class, selected: &'static Method) -> Thrown {
    // A call by reflection or a method handle has no instruction that names the method.
    let call = thread.frames().next().and_then(|frame| Class::peek_call(frame.method, frame.pc?));
    let resolved = call.map(|call| call.method).filter(|method| method.has_signature_of(selected));
    unimplemented_error(receiver, resolved.unwrap_or(selected), selected).throw(thread)
}
