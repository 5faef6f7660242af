//! From a method handle to a C function. The Java caller vouches for the function, its signature and every address.

use std::ptr;

use super::{ARGUMENT_REGISTERS, RAX, RDX, RegisterFile, buffered};
use crate::execution::native::outgoing::Outgoing;
use crate::heap::{Handle, Value};
use crate::layout::code::Kind;
use crate::runtime::Result;
use crate::runtime::jdk::known_foreign::{Downcall, Place, places};
use crate::runtime::jdk::known_invoke::TYPE_RESULT;
use crate::runtime::thread::Thread;

/// By a register's number, its position among the integer arguments.
const ARGUMENT_POSITIONS: [usize; 10] = {
    let mut positions = [usize::MAX; 10];
    let mut position = 0;
    while position < ARGUMENT_REGISTERS.len() {
        positions[ARGUMENT_REGISTERS[position]] = position;
        position += 1;
    }
    positions
};

/// Returns the address by which the JDK names it.
pub(crate) fn new_downcall(thread: &Thread, ty: Handle, arguments: Handle, results: Handle, is_critical: bool) -> i64 {
    let result = TYPE_RESULT.get(ty.get(thread)).expect("a method type has a result").mirrored_class();
    let [arguments, results] = [arguments, results].map(|storages| places(storages.get(thread)));
    let downcall = Downcall { arguments, results, result_kind: Kind::of(result.basic_type()), is_critical };
    Box::into_raw(Box::new(downcall)).expose_provenance() as i64
}

/// # Safety
/// `address` came from [`new_downcall`], and its entry point is unreachable.
pub(crate) unsafe fn free_downcall(_: &Thread, address: i64) -> bool {
    // SAFETY: by the contract.
    drop(unsafe { Box::from_raw(ptr::with_exposed_provenance_mut::<Downcall>(address as usize)) });
    true
}

/// `MethodHandle.linkToNative`, whose last argument is the `NativeEntryPoint`.
pub(crate) fn call<'s>(thread: &mut Thread<'s>, args: &[Value<'s>]) -> Result<Value<'s>> {
    let entry_point = args[args.len() - 1].reference().expect("an entry point").get(thread);
    // SAFETY: the handle keeps it reachable.
    let downcall = unsafe { Downcall::of(entry_point) };
    let mut registers = RegisterFile::default();
    let mut outgoing = Outgoing::default();
    let mut function = 0;
    let mut buffer = 0;
    let mut errno = 0;
    for (position, &place) in downcall.arguments.iter().enumerate() {
        let word = match args[position] {
            // Memory that may be in the heap is an array or null, and then an offset.
            Value::Ref(array) => {
                let base = array.map_or(0, |array| array.get(thread).address() as u64);
                base.wrapping_add(args[position + 1].bits(thread))
            }
            Value::Int(value) => i64::from(value) as u64,
            other => other.bits(thread),
        };
        match place {
            // The count of a variadic call's vector registers, for which the trampoline gives a bound.
            Place::Integer(RAX) => {}
            Place::Integer(number) => outgoing.integers[ARGUMENT_POSITIONS[number]] = word,
            Place::Vector(number) => outgoing.vectors[number] = word,
            Place::Stack(index) => {
                outgoing.stack.resize(outgoing.stack.len().max(index + 1), 0);
                outgoing.stack[index] = word;
            }
            Place::Function => function = word as usize,
            Place::ResultBuffer => buffer = word as usize,
            Place::Errno => errno = word as usize,
            Place::Nowhere => {}
        }
    }

    // SAFETY: the caller vouches for it.
    let mut run = || unsafe {
        [registers.integers[RAX], registers.integers[RDX], registers.vectors[0], registers.vectors[1]] =
            outgoing.call_for_pairs(function);
        if errno != 0 {
            ptr::with_exposed_provenance_mut::<i32>(errno).write_unaligned(*libc::__errno_location());
        }
    };
    if downcall.is_critical {
        run()
    } else {
        thread.blocking(run)
    }

    if let [only] = downcall.results[..] {
        // SAFETY: the result is a number.
        return Ok(unsafe { Value::from_bits(thread, downcall.result_kind, *registers.at(only)) });
    }
    for (index, place) in buffered(&downcall.results) {
        // SAFETY: the JDK has made room for each.
        unsafe { ptr::with_exposed_provenance_mut::<u64>(buffer).add(index).write_unaligned(*registers.at(place)) };
    }
    Ok(Value::Void)
}
