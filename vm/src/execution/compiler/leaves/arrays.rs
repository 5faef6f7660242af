//! Copying and making arrays.

use super::LeafCall;
use crate::layout::object::{DATA_OFFSET, HEADER_SIZE, LENGTH_OFFSET};
use crate::layout::{Elements, Obj, Primitive, Shape, bulk};
use crate::runtime::arraycopy;
use crate::runtime::class::Class;
use crate::runtime::jdk::core;
use crate::runtime::thread::Thread;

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

/// Likewise, in an array of any primitives whose bytes are taken as `T`s, as a string's are.
///
/// # Safety
/// It is null or an array of primitives.
#[inline(always)]
pub(super) unsafe fn letters<T: Primitive>(array: Array<'_>, start: i32, count: i32) -> Option<Elements<'_, T>> {
    let array = array.filter(|_| start | count >= 0)?;
    // SAFETY: by the contract, and the elements are within its length.
    unsafe {
        let width = array.class().component.get_unchecked().basic_type().size();
        let bytes = array.load::<u32>(LENGTH_OFFSET) as usize * width;
        let fits = (start as usize + count as usize) * size_of::<T>() <= bytes;
        fits.then(|| Elements::new(array.pointer::<T>(DATA_OFFSET).add(start as usize), count as usize))
    }
}

/// A string's whole `byte[]`, as letters.
///
/// # Safety
/// It is null or a `byte[]`.
#[inline(always)]
pub(super) unsafe fn text<T: Primitive>(array: Array<'_>) -> Elements<'_, T> {
    // SAFETY: by the contract.
    let whole = |array: Obj<'_>| unsafe {
        Elements::new(array.pointer(DATA_OFFSET), array.load::<u32>(LENGTH_OFFSET) as usize / size_of::<T>())
    };
    array.map(whole).unwrap_or_default()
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

pub(super) unsafe extern "C" fn copy_chars(
    from: Array<'_>,
    start: i32,
    to: Array<'_>,
    to_start: i32,
    count: i32,
) -> i32 {
    // SAFETY: each is a `char[]` or a `byte[]`, and both ranges hold `count` chars.
    unsafe {
        let (Some(from), Some(to)) = (letters::<u16>(from, start, count), letters::<u16>(to, to_start, count)) else {
            return LeafCall::DECLINED;
        };
        move_bytes(from.pointer().cast(), to.pointer().cast(), from.bytes().len());
    }
    0
}

/// Most copies are of a few characters, which two overlapping words cover sooner than a call of `memmove` would.
///
/// # Safety
/// Both ranges have that size.
#[inline(always)]
pub(super) unsafe fn move_bytes(from: *const u8, to: *mut u8, size: usize) {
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
            65.. => bulk::copy(from, to, size),
            33.. => both_ends::<[u128; 2]>(from, to, size),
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
