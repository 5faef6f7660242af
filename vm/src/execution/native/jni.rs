//! Calling a native method's C function.

use std::ptr;

use crease_classfile::BasicType;

use super::outgoing::{Outgoing, Returned};
use crate::heap::Handle;
use crate::layout::code::Kind;
use crate::layout::{Obj, Slot};
use crate::runtime::Result;
use crate::runtime::class::Method;
use crate::runtime::thread::Thread;

/// `args` are the Java arguments, the receiver first. The caller takes the lock of a synchronized method.
///
/// # Safety
/// `function` is the address of the C function that implements `method`. `args` were read since the last safepoint,
/// and so is the result.
#[inline(never)]
pub(super) unsafe fn call(thread: &mut Thread, method: &'static Method, function: usize, args: &[u64]) -> Result<u64> {
    let run = |thread: &mut Thread| {
        let mut outgoing = Outgoing::default();
        outgoing.push_integer(env(thread));
        if method.is_static() {
            outgoing.push_integer(class(thread, method));
        }
        for (&kind, &bits) in method.parameters().iter().zip(args) {
            if matches!(kind, Kind::Float | Kind::Double) {
                outgoing.push_vector(bits);
            } else {
                // SAFETY: by the contract.
                outgoing.push_integer(unsafe { word(thread, kind, bits) });
            }
        }
        // SAFETY: by the contract, it has the signature that JNI prescribes.
        thread.blocking(|| unsafe { outgoing.call(function) })
    };
    // SAFETY: by the contract.
    unsafe { with_local_references(thread, method, run) }
}

/// The `JNIEnv` comes first.
#[inline(always)]
pub(super) fn env(thread: &mut Thread) -> u64 {
    ptr::from_mut(thread).expose_provenance() as u64
}

#[inline(always)]
pub(super) fn class(thread: &Thread, method: &Method) -> u64 {
    local(thread, method.class().mirror().get(thread))
}

/// An argument that C takes in an integer register.
///
/// # Safety
/// `bits` is a value of that kind, read since the last safepoint.
#[inline(always)]
pub(super) unsafe fn word(thread: &Thread, kind: Kind, bits: u64) -> u64 {
    match kind {
        // SAFETY: by the contract.
        Kind::Ref => unsafe { Obj::from_bits(bits) }.map_or(0, |object| local(thread, object)),
        Kind::Int => i64::from(bits as i32) as u64,
        _ => bits,
    }
}

/// C code may delete its arguments, so it gets handles of its own.
#[inline(always)]
fn local(thread: &Thread, object: Obj<'_>) -> u64 {
    thread.handle(object).slot().address() as u64
}

/// Runs `call` in a frame of local references, and gives its result as a register holds it.
///
/// # Safety
/// `call` returns a value of the method's type, unless it throws.
#[inline(always)]
pub(super) unsafe fn with_local_references(
    thread: &mut Thread,
    method: &Method,
    call: impl FnOnce(&mut Thread) -> Returned,
) -> Result<u64> {
    let frame = thread.open_native_frame();
    let returned = call(thread);
    let outcome = thread.check_exception();
    let ty = method.return_type();
    // SAFETY: by the contract. Of the frame's handles only the result is used, and no safepoint comes before that.
    unsafe {
        if ty == BasicType::Reference && outcome.is_ok() && returned.integer != 0 {
            let result = Handle::from_slot(Slot::at(returned.integer as usize));
            return Ok(thread.close_local_frame(frame, Some(result)).map_or(0, Obj::bits));
        }
        thread.close_local_frame(frame, None);
    }
    // A jump through a table would cost as much as a short C function does.
    outcome.map(|()| match ty {
        BasicType::Int => (returned.integer as u32).into(),
        BasicType::Void => 0,
        _ => number(returned, ty),
    })
}

/// C leaves the bits above a narrow value undefined.
#[inline(never)]
fn number(Returned { integer, vector }: Returned, ty: BasicType) -> u64 {
    let int = |value: i32| u64::from(value as u32);
    match ty {
        BasicType::Void | BasicType::Reference => 0,
        BasicType::Boolean => (integer as u8 != 0).into(),
        BasicType::Byte => int((integer as i8).into()),
        BasicType::Char => int((integer as u16).into()),
        BasicType::Short => int((integer as i16).into()),
        BasicType::Int => int(integer as i32),
        BasicType::Long => integer,
        BasicType::Float => int(vector.to_bits() as i32),
        BasicType::Double => vector.to_bits(),
    }
}
