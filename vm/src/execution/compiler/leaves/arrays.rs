//! Copying, comparing and making arrays.

use std::ptr;

use super::LeafCall;
use crate::layout::object::{DATA_OFFSET, HEADER_SIZE, LENGTH_OFFSET};
use crate::layout::{Elements, Obj, Primitive, Shape};
use crate::runtime::arraycopy;
use crate::runtime::class::Class;
use crate::runtime::jdk::core;
use crate::runtime::thread::{Thread, bus_error};

/// Some elements of an array, unless it is null or too short.
///
/// # Safety
/// It is null or an array of primitives as wide as `T`.
#[inline(always)]
pub(super) unsafe fn range<T: Primitive>(array: Option<Obj<'_>>, start: i32, count: i32) -> Option<Elements<'_, T>> {
    let array = array.filter(|_| start | count >= 0)?;
    // SAFETY: by the contract, and the elements are within its length.
    unsafe {
        let first = array.pointer::<T>(DATA_OFFSET).wrapping_add(start as usize);
        let fits = start as u32 + count as u32 <= array.load(LENGTH_OFFSET);
        fits.then(|| Elements::new(first, count as usize))
    }
}

pub(super) type Array<'t> = Option<Obj<'t>>;

pub(super) extern "C" fn copy(from: Array<'_>, from_start: i32, to: Array<'_>, to_start: i32, count: i32) -> i32 {
    match from.zip(to).map(|(from, to)| arraycopy::copy(from, from_start, to, to_start, count)) {
        Some(Ok(())) => 0,
        _ => LeafCall::DECLINED,
    }
}

pub(super) unsafe extern "C" fn copy_primitives<T: Primitive>(
    from: Array<'_>,
    from_start: i32,
    to: Array<'_>,
    to_start: i32,
    count: i32,
) -> i32 {
    // SAFETY: the compiler has seen the arrays' type, and both ranges hold `count` elements.
    unsafe {
        let (Some(from), Some(to)) = (range::<T>(from, from_start, count), range::<T>(to, to_start, count)) else {
            return LeafCall::DECLINED;
        };
        move_bytes(from.pointer().cast(), to.pointer().cast(), from.len() * size_of::<T>());
    }
    0
}

/// Most copies are of a few characters, which two overlapping words cover sooner than a call of `memmove` would.
#[inline(always)]
unsafe fn move_bytes(from: *const u8, to: *mut u8, size: usize) {
    #[inline(always)]
    unsafe fn both_ends<W>(from: *const u8, to: *mut u8, size: usize) {
        // SAFETY: `size` is from one word to two.
        unsafe {
            let last = size - size_of::<W>();
            let head = from.cast::<W>().read_unaligned();
            let tail = from.add(last).cast::<W>().read_unaligned();
            to.cast::<W>().write_unaligned(head);
            to.add(last).cast::<W>().write_unaligned(tail);
        }
    }
    // SAFETY: the caller's ranges are of that size.
    unsafe {
        match size {
            33.. => ptr::copy(from, to, size),
            16.. => both_ends::<u128>(from, to, size),
            8.. => both_ends::<u64>(from, to, size),
            4.. => both_ends::<u32>(from, to, size),
            2.. => both_ends::<u16>(from, to, size),
            1 => to.write(from.read()),
            0 => {}
        }
    }
}

/// The copy is young, so no card is marked.
pub(super) extern "C" fn clone(thread: &Thread, original: Obj<'_>) -> u64 {
    let class = original.class();
    let copy = match class.layout.shape {
        Shape::ObjectArray | Shape::PrimitiveArray { .. } => thread.try_new_array(class, original.length() as i32),
        Shape::Instance if !class.has_finalizer && class.is_subtype_of(core().cloneable) => {
            thread.try_new_instance(class)
        }
        _ => None,
    };
    let Some(copy) = copy else { return 0 };
    // SAFETY: two objects of one class and size.
    unsafe { move_bytes(original.pointer(HEADER_SIZE), copy.pointer(HEADER_SIZE), copy.size() - HEADER_SIZE as usize) };
    copy.bits()
}

pub(super) extern "C" fn new(thread: &Thread, component: Option<Obj<'_>>, length: i32) -> u64 {
    let class = component.and_then(|mirror| mirror.mirrored_class().peek_array_class());
    class.and_then(|class| thread.try_new_array(class, length)).map_or(0, Obj::bits)
}

pub(super) extern "C" fn new_matrix(thread: &Thread, class: &'static Class, rows: i32, columns: i32) -> u64 {
    let make = || {
        let row_class = class.component().filter(|row| row.is_array() && columns >= 0)?;
        let matrix = thread.try_new_array(class, rows)?;
        for index in 0..rows as u32 {
            matrix.set_element(index, Some(thread.try_new_array(row_class, columns)?));
        }
        Some(matrix.bits())
    };
    make().unwrap_or(0)
}

/// The index of the first element that differs, or -1.
pub(super) unsafe extern "C" fn mismatch(
    a: Array<'_>,
    a_offset: usize,
    b: Array<'_>,
    b_offset: usize,
    length: i32,
    shift: u32,
) -> i32 {
    let is_on_heap = a.is_some() && b.is_some();
    let range = |base: Array<'_>, offset: usize| {
        let start = ptr::with_exposed_provenance_mut(base.map_or(0, Obj::address) as usize + offset);
        // SAFETY: the JDK vouches for both ranges, as it does to `Unsafe`.
        unsafe { Elements::<u8>::new(start, (length.max(0) as usize) << shift) }
    };
    let a = range(a, a_offset);
    let b = range(b, b_offset);
    let equal = if is_on_heap { equal_bytes(a, b) } else { bus_error::guarded(|| equal_bytes(a, b)).unwrap_or(0) };
    if equal == a.len() { -1 } else { (equal >> shift) as i32 }
}

/// How many bytes are the same from the start.
#[inline(always)]
fn equal_bytes(a: Elements<'_, u8>, b: Elements<'_, u8>) -> usize {
    /// Moves `start` past the groups of `N` bytes that are the same.
    #[inline(always)]
    fn advance<const N: usize>(a: Elements<'_, u8>, b: Elements<'_, u8>, mut start: usize) -> usize {
        while let (Some(ours), Some(theirs)) = (a.group::<N>(start), b.group::<N>(start))
            && ours == theirs
        {
            start += N;
        }
        start
    }
    let in_strides = advance::<32>(a, b, 0);
    let in_words = advance::<8>(a, b, in_strides);
    advance::<1>(a, b, in_words)
}
