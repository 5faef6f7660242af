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
/// It tests kinds one after another, since a jump through a table would cost as much as a short C function does.
///
/// # Safety
/// `function` is the address of the C function that implements `method`. `args` were read since the last safepoint,
/// and so is the result.
#[inline(always)]
pub(super) unsafe fn call(thread: &mut Thread, method: &'static Method, function: usize, args: &[u64]) -> Result<u64> {
    let frame = thread.open_native_frame();
    let mut outgoing = Outgoing::default();
    outgoing.push_integer(ptr::from_mut(thread).expose_provenance() as u64);
    // C code may delete its arguments, so it gets handles of its own.
    let handle = |object: Obj<'_>| thread.handle(object).slot().address() as u64;
    if method.is_static() {
        outgoing.push_integer(handle(method.class().mirror().get(thread)));
    }
    for (&kind, &bits) in method.parameters().iter().zip(args) {
        if kind == Kind::Ref {
            // SAFETY: by the contract.
            outgoing.push_integer(unsafe { Obj::from_bits(bits) }.map_or(0, handle));
        } else if matches!(kind, Kind::Float | Kind::Double) {
            outgoing.push_vector(bits);
        } else {
            outgoing.push_integer(if kind == Kind::Int { i64::from(bits as i32) as u64 } else { bits });
        }
    }

    // SAFETY: by the contract, it has the signature that JNI prescribes.
    let returned = thread.blocking(|| unsafe { outgoing.call(function) });

    let outcome = thread.check_exception();
    // SAFETY: the function has returned a value of the method's type, unless it threw. Of the frame's handles only that
    // one is used, and it is made again with no safepoint between.
    unsafe {
        if method.return_type() == BasicType::Reference && outcome.is_ok() && returned.integer != 0 {
            let result = Handle::from_slot(Slot::at(returned.integer as usize));
            return Ok(thread.close_local_frame(frame, Some(result)).map_or(0, Obj::bits));
        }
        thread.close_local_frame(frame, None);
    }
    outcome.map(|()| number(returned, method.return_type()))
}

/// As a register holds it. C leaves the bits above a narrow value undefined.
#[inline(always)]
fn number(returned: Returned, ty: BasicType) -> u64 {
    let bits =
        if matches!(ty, BasicType::Float | BasicType::Double) { returned.vector.to_bits() } else { returned.integer };
    let (mask, sign): (u64, u32) = match ty {
        BasicType::Void | BasicType::Reference => (0, 0),
        BasicType::Boolean => (0xff, 0),
        BasicType::Byte => (0xff, 0x80),
        BasicType::Char => (0xffff, 0),
        BasicType::Short => (0xffff, 0x8000),
        BasicType::Int | BasicType::Float => (u32::MAX.into(), 0),
        BasicType::Long | BasicType::Double => (u64::MAX, 0),
    };
    let bits = bits & mask;
    if ty == BasicType::Boolean {
        return (bits != 0).into();
    }
    if bits as u32 & sign != 0 { bits | u64::from(!(mask as u32)) } else { bits }
}
