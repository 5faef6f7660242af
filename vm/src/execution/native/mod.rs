//! Calling a native method.

mod jni;
pub(crate) mod outgoing;
mod short_entry;

use std::sync::atomic::Ordering::{Acquire, Release};

use crease_classfile::AccessFlags;
use smallvec::SmallVec;

use crate::heap::Value;
use crate::runtime::class::{Binding, Method};
use crate::runtime::thread::frame::Frame;
use crate::runtime::thread::{Thread, monitor};
use crate::runtime::{Result, vm};

/// # Safety
/// `args` are values for the method's parameters, read since the last safepoint.
#[inline(always)]
pub(super) unsafe fn call(thread: &mut Thread, method: &'static Method, args: &[u64]) -> Result<u64> {
    let run = |thread: &mut Thread| {
        // SAFETY: by the contract.
        thread.scope(|thread| unsafe {
            match method.native.get() {
                Some(Binding::Typed(function)) if !is_synchronized(method) => function(thread, method, args),
                Some(Binding::C(function))
                    if !is_synchronized(method)
                        && let address @ 1.. = function.load(Acquire) =>
                {
                    short_entry::offer(method);
                    jni::call(thread, method, address, args)
                }
                _ => call_with_handles(thread, method, args),
            }
        })
    };
    in_frame(thread, method, run)
}

/// Shows the method on the stack while `body` runs.
#[inline(always)]
pub(super) fn in_frame(
    thread: &mut Thread,
    method: &'static Method,
    body: impl FnOnce(&mut Thread) -> Result<u64>,
) -> Result<u64> {
    thread.check_bus_error()?;
    let mut frame = Frame::native(method, thread.top.get());
    // SAFETY: it is unlinked below.
    unsafe { Frame::link(thread, &raw mut frame) };
    let result = body(thread);
    thread.top.set(frame.previous);
    thread.check_bus_error().and(result)
}

#[inline]
fn is_synchronized(method: &Method) -> bool {
    method.flags().contains(AccessFlags::SYNCHRONIZED)
}

/// # Safety
/// As for [`call`].
#[inline(never)]
unsafe fn call_with_handles(thread: &mut Thread, method: &'static Method, args: &[u64]) -> Result<u64> {
    // SAFETY: by the contract.
    let value = |(kind, bits): (_, &u64)| unsafe { Value::from_bits(thread, Some(kind), *bits) };
    // Filled in place: moving it would cost more than most natives do.
    let mut values = SmallVec::<[Value; 8]>::new();
    values.extend(method.parameters().iter().copied().zip(args).map(value));
    let result =
        if is_synchronized(method) { run_locked(thread, method, &values) } else { run(thread, method, &values) };
    result.map(|result| result.bits(thread))
}

fn run_locked<'s>(thread: &mut Thread<'s>, method: &'static Method, args: &[Value<'s>]) -> Result<Value<'s>> {
    let lock = if method.is_static() { method.class().mirror() } else { args[0].reference().expect("a receiver") };
    monitor::enter(thread, lock);
    let is_in_c = matches!(method.binding(), Binding::C(_));
    if is_in_c {
        thread.jni.synchronized_calls.push((method, lock.slot()));
    }
    let result = run(thread, method, args);
    if is_in_c {
        thread.jni.synchronized_calls.pop();
    }
    monitor::exit(thread, lock).and(result)
}

#[inline]
fn run<'s>(thread: &mut Thread<'s>, method: &'static Method, args: &[Value<'s>]) -> Result<Value<'s>> {
    match method.binding() {
        Binding::Typed(function) => {
            let args: SmallVec<[u64; 8]> = args.iter().map(|arg| arg.bits(thread)).collect();
            // SAFETY: the arguments were just read, and the result is read at once.
            unsafe { function(thread, method, &args).map(|bits| Value::from_bits(thread, method.return_kind(), bits)) }
        }
        Binding::Rust(function) => function(thread, args),
        Binding::C(function) => {
            let mut address = function.load(Acquire);
            if address == 0 {
                address = vm().natives.find_in_c(thread, method)?;
                function.store(address, Release);
            }
            let args: SmallVec<[u64; 8]> = args.iter().map(|arg| arg.bits(thread)).collect();
            // SAFETY: it is the method's own. The arguments were just read, and the result is read at once.
            unsafe {
                let result = jni::call(thread, method, address, &args);
                result.map(|bits| Value::from_bits(thread, method.return_kind(), bits))
            }
        }
    }
}
