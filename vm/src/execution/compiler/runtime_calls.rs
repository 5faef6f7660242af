//! The functions that compiled code calls. The contract of each is that it gets the arguments that its
//! [`RuntimeCall`] lists, read since the last safepoint.

use std::{ptr, slice};

use super::{Sampler, broker, deoptimise, stubs};
use crate::execution::interpreter::slow;
use crate::heap::Handle;
use crate::layout::{Obj, cards};
use crate::runtime::Result;
use crate::runtime::class::{Class, Method};
use crate::runtime::compiled::{Scope, Source};
use crate::runtime::thread::{Thread, monitor};

/// A call into Rust that may collect, throw or invalidate its caller, and so is a safepoint that is followed by a
/// test of the pending word. Compiled code calls [`super::call_runtime_address`] with [`RuntimeCall::address`] and
/// then up to three arguments. A stub with a frame pointer may stand between the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RuntimeCall {
    /// `()`: stops for a safepoint, or throws `StackOverflowError`.
    Poll,
    /// `(class) -> object`, for an initialised class.
    NewInstance,
    /// `(array class, length) -> array`; throws on a negative length.
    NewArray,
    /// `(object)`, not null.
    MonitorEnter,
    /// `(object)`, not null.
    MonitorExit,
    /// `(method, pc, operands) -> result`: runs one instruction as the interpreter would, linking and initialising
    /// what it needs. `operands` points to an 8-byte value for each register that [`crate::layout::code::Inst::for_each_use`]
    /// visits. Any instruction that can throw will do, so this also raises the exception of a check that failed.
    Execute,
    /// `(method, pc) -> object`: as `Execute`, for a class or string literal that has missed its table.
    Literal,
    /// `(sampler, receiver's class)`. This one alone moves no object, and leaves nothing pending.
    Sample,
    /// `(index of a deopt point, values, roots) -> the method's result`, which the caller returns at once, whatever is
    /// pending.
    Deoptimise,
}

impl RuntimeCall {
    pub fn address(self) -> usize {
        let function: stubs::RuntimeFunction = match self {
            RuntimeCall::Poll => poll,
            RuntimeCall::NewInstance => new_instance,
            RuntimeCall::NewArray => new_array,
            RuntimeCall::MonitorEnter => monitor_enter,
            RuntimeCall::MonitorExit => monitor_exit,
            RuntimeCall::Execute => execute,
            RuntimeCall::Literal => literal,
            RuntimeCall::Sample => sample,
            RuntimeCall::Deoptimise => deoptimise,
        };
        function as usize
    }
}

/// Runs `body` in a handle scope. An exception stays pending for the caller to find.
fn scoped(thread: &mut Thread, body: impl FnOnce(&mut Thread) -> Result<u64>) -> u64 {
    let result = thread.scope(body).unwrap_or(0);
    thread.result = result;
    result
}

/// # Safety
/// `bits` is a reference that was read since the last safepoint.
unsafe fn object_argument<'s>(thread: &Thread<'s>, bits: u64) -> Handle<'s> {
    // SAFETY: by the contract.
    thread.handle(unsafe { Obj::from_bits(bits) }.expect("the caller tested for null"))
}

unsafe extern "C" fn poll(thread: &mut Thread, _: u64, _: u64, _: u64) -> u64 {
    scoped(thread, |thread| {
        thread.poll();
        thread.leave_abandoned_code();
        if thread.is_out_of_stack() { Err(thread.throw_stack_overflow()) } else { Ok(0) }
    })
}

unsafe extern "C" fn new_instance(thread: &mut Thread, class: u64, _: u64, _: u64) -> u64 {
    // SAFETY: by the contract.
    let class = unsafe { Class::at(class as u32) };
    scoped(thread, |thread| Ok(ready_for_stores(thread.new_instance(class)?.get(thread))))
}

unsafe extern "C" fn new_array(thread: &mut Thread, class: u64, length: u64, _: u64) -> u64 {
    // SAFETY: by the contract.
    let class = unsafe { Class::at(class as u32) };
    scoped(thread, |thread| Ok(ready_for_stores(thread.new_array(class, length as i32)?.get(thread))))
}

/// An object that is made here may be old, and its first stores mark no cards.
fn ready_for_stores(object: Obj<'_>) -> u64 {
    cards::mark_range(object.address(), object.size().min(super::layout::PREMARKED_SIZE as usize));
    object.bits()
}

unsafe extern "C" fn monitor_enter(thread: &mut Thread, object: u64, _: u64, _: u64) -> u64 {
    scoped(thread, |thread| {
        // SAFETY: by the contract.
        unsafe { monitor::enter_or_unmount(thread, object_argument(thread, object)) };
        Ok(0)
    })
}

unsafe extern "C" fn monitor_exit(thread: &mut Thread, object: u64, _: u64, _: u64) -> u64 {
    // SAFETY: by the contract.
    scoped(thread, |thread| monitor::exit(thread, unsafe { object_argument(thread, object) }).map(|()| 0))
}

unsafe extern "C" fn execute(thread: &mut Thread, method: u64, pc: u64, operands: u64) -> u64 {
    // SAFETY: compiled code passes the address of a method.
    let method = unsafe { Method::at(method as u32) };
    // SAFETY: the buffer holds a value of the right kind for each register that the instruction reads.
    let read = |position, _| unsafe { (operands as *const u64).add(position).read() };
    let code = thread.calling_code();
    scoped(thread, |thread| {
        // SAFETY: no safepoint has come since the buffer was filled.
        let result = unsafe { slow::execute(thread, method, pc as u32, read) }?;
        broker::count_slow_instruction(thread, code, Scope { method, pc: pc as u32 });
        Ok(result)
    })
}

unsafe extern "C" fn literal(thread: &mut Thread, method: u64, pc: u64, _: u64) -> u64 {
    // SAFETY: compiled code passes the address of a method, and the instruction reads no register.
    scoped(thread, |thread| unsafe { slow::execute(thread, Method::at(method as u32), pc as u32, |_, _| 0) })
}

unsafe extern "C" fn sample(thread: &mut Thread, sampler: u64, class: u64, _: u64) -> u64 {
    // SAFETY: by the contract.
    let (sampler, class) =
        unsafe { (&*ptr::with_exposed_provenance::<Sampler>(sampler as usize), Class::at(class as u32)) };
    let code = thread.calling_code();
    sampler.take(thread, code, class);
    0
}

unsafe extern "C" fn deoptimise(thread: &mut Thread, index: u64, values: u64, roots: u64) -> u64 {
    let code = thread.calling_code();
    let point = &code.code.deopt_points[index as u32 as usize];
    // SAFETY: the buffer is laid out as its deopt point says, and no safepoint has come since it was filled.
    unsafe {
        let values = slice::from_raw_parts_mut(values as *mut u64, deoptimise::value_count(point));
        let mut start = 0;
        for frame in &point.frames {
            for &(position, source) in &frame.unwritten {
                values[start + position as usize] = match source {
                    Source::Bits(bits) => bits,
                    Source::Root(offset) => (roots as *const u32).byte_add(offset as usize).read().into(),
                };
            }
            start += frame.registers.len() + frame.extra;
        }
        deoptimise::resume(thread, code, point, values)
    }
}
