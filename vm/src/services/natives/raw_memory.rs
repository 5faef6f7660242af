//! `jdk.internal.misc.Unsafe` and its kin. Its contract is theirs: the Java caller vouches for every address, offset
//! and type, and each `unsafe` function and block here rests on that.

use std::ptr;
use std::sync::atomic::Ordering::{self, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64, fence};

use crease_classfile::BasicType::{self, Boolean, Byte, Char, Double, Float, Int, Long, Reference, Short};

use super::convert::{bindings, nothing};
use super::reflection::{field_of, invocation};
use super::{loading, threads};
use crate::heap::{Handle, Value};
use crate::layout::code::Kind;
use crate::layout::object::DATA_OFFSET;
use crate::layout::{Slot, access, bulk, cards};
use crate::runtime::class::Class;
use crate::runtime::jdk::known_natives::is;
use crate::runtime::thread::{Thread, bus_error, safepoint};
use crate::runtime::{Error, Result};

bindings! {
    "jdk/internal/misc/Unsafe" {
        "registerNatives"() = nothing;

        "getBoolean"([this] base, offset) = get_boolean;
        "getByte"([this] base, offset) = get(Byte, Relaxed);
        "getChar"([this] base, offset) = get(Char, Relaxed);
        "getShort"([this] base, offset) = get(Short, Relaxed);
        "getInt"([this] base, offset) = get(Int, Relaxed);
        "getLong"([this] base, offset) = get(Long, Relaxed);
        "getFloat"([this] base, offset) = get(Float, Relaxed);
        "getDouble"([this] base, offset) = get(Double, Relaxed);
        "getReference"([this] base, offset) = get(Reference, Relaxed);
        "getBooleanVolatile"([this] base, offset) = get_boolean;
        "getByteVolatile"([this] base, offset) = get(Byte, SeqCst);
        "getCharVolatile"([this] base, offset) = get(Char, SeqCst);
        "getShortVolatile"([this] base, offset) = get(Short, SeqCst);
        "getIntVolatile"([this] base, offset) = get(Int, SeqCst);
        "getLongVolatile"([this] base, offset) = get(Long, SeqCst);
        "getFloatVolatile"([this] base, offset) = get(Float, SeqCst);
        "getDoubleVolatile"([this] base, offset) = get(Double, SeqCst);
        "getReferenceVolatile"([this] base, offset) = get(Reference, SeqCst);

        "putBoolean"([this] base, offset, value) = put(Boolean, Relaxed);
        "putByte"([this] base, offset, value) = put(Byte, Relaxed);
        "putChar"([this] base, offset, value) = put(Char, Relaxed);
        "putShort"([this] base, offset, value) = put(Short, Relaxed);
        "putInt"([this] base, offset, value) = put(Int, Relaxed);
        "putLong"([this] base, offset, value) = put(Long, Relaxed);
        "putFloat"([this] base, offset, value) = put(Float, Relaxed);
        "putDouble"([this] base, offset, value) = put(Double, Relaxed);
        "putReference"([this] base, offset, value) = put(Reference, Relaxed);
        "putBooleanVolatile"([this] base, offset, value) = put(Boolean, SeqCst);
        "putByteVolatile"([this] base, offset, value) = put(Byte, SeqCst);
        "putCharVolatile"([this] base, offset, value) = put(Char, SeqCst);
        "putShortVolatile"([this] base, offset, value) = put(Short, SeqCst);
        "putIntVolatile"([this] base, offset, value) = put(Int, SeqCst);
        "putLongVolatile"([this] base, offset, value) = put(Long, SeqCst);
        "putFloatVolatile"([this] base, offset, value) = put(Float, SeqCst);
        "putDoubleVolatile"([this] base, offset, value) = put(Double, SeqCst);
        "putReferenceVolatile"([this] base, offset, value) = put(Reference, SeqCst);

        "compareAndSetInt"([this] base, offset, expected, value) = compare_and_set;
        "compareAndSetLong"([this] base, offset, expected, value) = compare_and_set;
        "compareAndSetReference"([this] base, offset, expected, value) = compare_and_set;
        "compareAndExchangeInt"([this] base, offset, expected, value) = compare_and_exchange;
        "compareAndExchangeLong"([this] base, offset, expected, value) = compare_and_exchange;
        "compareAndExchangeReference"([this] base, offset, expected, value) = compare_and_exchange;
        "loadFence"([this]) = |_| fence(Acquire);
        "storeFence"([this]) = |_| fence(Release);
        "fullFence"([this]) = |_| fence(SeqCst);

        "allocateMemory0"([this] size) = |thread, size| reallocate(thread, 0, size);
        "reallocateMemory0"([this] address, size) = reallocate;
        "freeMemory0"([this] address) = free;
        "setMemory0"([this] base, offset, size, byte) = fill;
        "copyMemory0"([this] from, from_offset, to, to_offset, size) = copy;
        "copySwapMemory0"([this] from, from_offset, to, to_offset, size, width) = copy_swapped;

        "objectFieldOffset0"([this] field) = field_offset;
        "objectFieldOffset1"([this] class, name) = named_field_offset;
        "staticFieldOffset0"([this] field) = field_offset;
        "staticFieldBase0"([this] field) = static_field_base;
        "arrayBaseOffset0"([this] class) = |thread, class| element_size(thread, class).map(|_| DATA_OFFSET as i32);
        "arrayIndexScale0"([this] class) = element_size;

        "shouldBeInitialized0"([this] class) = |_, class: &Class| !class.is_initialised();
        "ensureClassInitialized0"([this] class) = |thread, class| Class::initialise(class, thread);
        "defineClass0"([this] name, array, start, length, loader, domain) = loading::define_from_array;
        "allocateInstance"([this] class) = invocation::allocate;
        "throwException"([this] throwable) = throw;
        "park"([this] is_absolute, time) = threads::park;
        "unpark"([this] target) = threads::unpark;
        "getLoadAverage0"([this] averages, count) = load_average;
    }
    "jdk/internal/misc/ScopedMemoryAccess" {
        "registerNatives"() = nothing;
        "closeScope0"([this]) = close_scope;
    }
}

/// With no base, the offset is an address. Good until the next safepoint.
#[inline(always)]
fn address(thread: &Thread, base: Option<Handle>, offset: i64) -> usize {
    base.map_or(0, |base| base.get(thread).address()).wrapping_add(offset as usize)
}

#[inline(always)]
fn pointer<T>(thread: &Thread, base: Option<Handle>, offset: i64) -> *mut T {
    ptr::with_exposed_provenance_mut(address(thread, base, offset))
}

/// Memory with no base may be a mapped file that has been cut short. Then this gives `None`, and the native throws.
#[inline(always)]
fn touch<T: Copy>(base: Option<Handle>, access: impl Fn() -> T + Copy) -> Option<T> {
    if base.is_some() { Some(access()) } else { bus_error::guarded(access) }
}

#[inline(always)]
unsafe fn get(ty: BasicType, order: Ordering) -> impl for<'s> Fn(&Thread<'s>, Option<Handle>, i64) -> Value<'s> {
    // SAFETY: the caller vouches for it.
    move |thread, base, offset| unsafe {
        let address = address(thread, base, offset);
        let bits = touch(base, move || access::load(address, ty, order));
        Value::from_bits(thread, Kind::of(ty), bits.unwrap_or(0))
    }
}

/// Any byte but 0 is true.
unsafe fn get_boolean(thread: &Thread, base: Option<Handle>, offset: i64) -> bool {
    // SAFETY: the caller vouches for it.
    unsafe { get(Boolean, SeqCst)(thread, base, offset).int() != 0 }
}

#[inline(always)]
unsafe fn put(ty: BasicType, order: Ordering) -> impl Fn(&Thread, Option<Handle>, i64, Value) {
    move |thread, base, offset, value| {
        let address = address(thread, base, offset);
        let bits = value.bits(thread);
        // SAFETY: the caller vouches for it.
        touch(base, move || unsafe { access::store(address, ty, bits, order) });
        if ty == Reference {
            cards::mark(Slot::at(address));
        }
    }
}

/// The bits that were there, as `Ok` if they were replaced.
#[inline(always)]
unsafe fn swap_if(
    thread: &Thread,
    base: Option<Handle>,
    offset: i64,
    expected: Value,
    value: Value,
) -> Result<u64, u64> {
    let place = pointer::<u64>(thread, base, offset);
    let old = expected.bits(thread);
    let new = value.bits(thread);
    if let Value::Long(_) = value {
        // SAFETY: the caller vouches for it.
        let word = unsafe { AtomicU64::from_ptr(place) };
        return touch(base, || word.compare_exchange(old, new, SeqCst, SeqCst)).unwrap_or(Err(0));
    }
    // SAFETY: the caller vouches for it.
    let word = unsafe { AtomicU32::from_ptr(place.cast()) };
    let found = touch(base, || word.compare_exchange(old as u32, new as u32, SeqCst, SeqCst)).unwrap_or(Err(0));
    if let (Ok(_), Value::Ref(_)) = (found, value) {
        cards::mark(Slot::new(place.cast()));
    }
    found.map(u64::from).map_err(u64::from)
}

unsafe fn compare_and_set(thread: &Thread, base: Option<Handle>, offset: i64, expected: Value, value: Value) -> bool {
    // SAFETY: the caller vouches for it.
    unsafe { swap_if(thread, base, offset, expected, value).is_ok() }
}

unsafe fn compare_and_exchange<'s>(
    thread: &Thread<'s>,
    base: Option<Handle>,
    offset: i64,
    expected: Value,
    value: Value,
) -> Value<'s> {
    // SAFETY: the caller vouches for it.
    let (Ok(found) | Err(found)) = unsafe { swap_if(thread, base, offset, expected, value) };
    // SAFETY: the bits were just read, from a place that holds values of this kind.
    unsafe { Value::from_bits(thread, value.kind(), found) }
}

/// 0 if there is no room.
unsafe fn reallocate(thread: &Thread, address: i64, size: i64) -> i64 {
    // SAFETY: the caller vouches for it.
    unsafe { libc::realloc(pointer(thread, None, address), size as usize) }.expose_provenance() as i64
}

unsafe fn free(thread: &Thread, address: i64) {
    // SAFETY: the caller vouches for it.
    unsafe { libc::free(pointer(thread, None, address)) }
}

unsafe fn fill(thread: &Thread, base: Option<Handle>, offset: i64, size: i64, byte: i32) {
    let start = pointer::<u8>(thread, base, offset);
    // SAFETY: the caller vouches for it.
    touch(base, || unsafe { start.write_bytes(byte as u8, size as usize) });
}

unsafe fn copy(thread: &Thread, from: Option<Handle>, from_offset: i64, to: Option<Handle>, to_offset: i64, size: i64) {
    let source = pointer::<u8>(thread, from, from_offset);
    let target = pointer(thread, to, to_offset);
    // SAFETY: the caller vouches for it.
    touch(from.and(to), || unsafe { bulk::copy(source, target, size as usize) });
}

unsafe fn copy_swapped(
    thread: &Thread,
    from: Option<Handle>,
    from_offset: i64,
    to: Option<Handle>,
    to_offset: i64,
    size: i64,
    width: i64,
) {
    // SAFETY: the caller vouches for it.
    unsafe { copy(thread, from, from_offset, to, to_offset, size) };
    let target = pointer::<u8>(thread, to, to_offset);
    touch(to, || {
        for start in (0..size as usize).step_by(width as usize) {
            let element = target.wrapping_add(start);
            // SAFETY: the caller vouches for it.
            unsafe {
                match width {
                    2 => element.cast::<u16>().write_unaligned(element.cast::<u16>().read_unaligned().swap_bytes()),
                    4 => element.cast::<u32>().write_unaligned(element.cast::<u32>().read_unaligned().swap_bytes()),
                    _ => element.cast::<u64>().write_unaligned(element.cast::<u64>().read_unaligned().swap_bytes()),
                }
            }
        }
    });
}

fn field_offset(thread: &Thread, field: Handle) -> i64 {
    field_of(field.get(thread)).offset().into()
}

fn named_field_offset(thread: &mut Thread, class: &Class, name: String) -> Result<i64> {
    let field = class.fields().iter().find(|field| field.name() == name && field.member().is_some());
    field.map(|field| field.offset().into()).ok_or_else(|| thread.throw(Error::Internal, name))
}

fn static_field_base(thread: &Thread, field: Handle) -> &'static Class {
    field_of(field.get(thread)).class()
}

fn element_size(thread: &mut Thread, array: &Class) -> Result<i32> {
    let size = array.component().map(|component| component.basic_type().size() as i32);
    size.ok_or_else(|| thread.throw(Error::IllegalArgument, format_args!("{array} is not an array class")))
}

fn throw(thread: &Thread, throwable: Handle) -> Result<()> {
    Err(thread.throw_object(throwable.get(thread)))
}

fn load_average(thread: &Thread, averages: Handle, count: i32) -> i32 {
    let mut loads = [0.0; 3];
    // SAFETY: there is room for as many as are asked for.
    let filled = unsafe { libc::getloadavg(loads.as_mut_ptr(), count.min(loads.len() as i32)) };
    averages.get(thread).elements().write(loads.into_iter().take(filled.max(0) as usize));
    filled
}

/// The scope already refuses new accesses, so this waits until no other thread is in the middle of one. A compiled
/// loop may have checked the scope only at its start, so it goes on in the interpreter.
fn close_scope(thread: &mut Thread) -> bool {
    let is_accessing = |other: &Thread| {
        let mut methods = other.frames().map(|frame| frame.method);
        methods.any(|method| {
            is(method.class(), "jdk/internal/misc/ScopedMemoryAccess") && !method.name().starts_with("closeScope")
        })
    };
    while safepoint::stop_the_world(thread, |world| {
        world.threads().for_each(Thread::redirect_youngest_frame);
        world.threads().any(is_accessing)
    }) {
        thread.blocking(std::thread::yield_now);
    }
    true
}
