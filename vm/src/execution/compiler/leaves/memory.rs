//! Memory as `Unsafe` names it: an array and an offset, or null and an address. The JDK vouches for every range. One that
//! is off the heap may be a mapped file's, and so may fault.

use std::arch::x86_64::{_mm256_cmpeq_epi8, _mm256_shuffle_epi8};
use std::ptr;

use super::arrays::Array;
use super::vectors::{Bytes, WIDE, first_marked, load_beyond, load_wide, store_wide, top_bits, wide_vector};
use crate::layout::Obj;
use crate::layout::bulk;
use crate::runtime::thread::{bus_error, short_access};

/// # Safety
/// The range can be read and written.
#[inline(always)]
pub(super) unsafe fn bytes(base: Array<'_>, offset: usize, size: usize) -> Bytes<'_> {
    let start = ptr::with_exposed_provenance_mut(base.map_or(0, Obj::address).wrapping_add(offset));
    // SAFETY: by the contract.
    unsafe { Bytes::new(start, size) }
}

/// The index of the first element that differs, or -1.
#[target_feature(enable = "avx2")]
pub(super) unsafe extern "C" fn mismatch(
    a: Array<'_>,
    a_offset: usize,
    b: Array<'_>,
    b_offset: usize,
    length: i32,
    shift: u32,
) -> i32 {
    let size = (length.max(0) as usize) << shift;
    let is_on_heap = a.is_some() && b.is_some();
    // SAFETY: the JDK vouches for both.
    let (a, b) = unsafe { (bytes(a, a_offset, size), bytes(b, b_offset, size)) };
    let first = if is_on_heap {
        // SAFETY: both are in the heap.
        first_marked(size, |at| unsafe { !top_bits(_mm256_cmpeq_epi8(load_beyond(a, at), load_beyond(b, at))) })
    } else {
        bus_error::guarded(|| first_difference(a, b)).unwrap_or(Some(0))
    };
    first.map_or(-1, |first| (first >> shift) as i32)
}

/// Reads nothing beyond either range.
#[target_feature(enable = "avx2")]
fn first_difference(a: Bytes<'_>, b: Bytes<'_>) -> Option<usize> {
    let Some(last) = a.len().checked_sub(WIDE) else { return a.iter().zip(b.iter()).position(|(a, b)| a != b) };
    let marks = |at| !top_bits(_mm256_cmpeq_epi8(load_wide(a, at), load_wide(b, at)));
    let in_last =
        || Some(marks(last)).filter(|&marked| marked != 0).map(|marked| last + marked.trailing_zeros() as usize);
    first_marked(last.next_multiple_of(WIDE), marks).or_else(in_last)
}

#[inline(always)]
fn touch(is_on_heap: bool, access: impl Fn() + Copy) {
    if is_on_heap {
        access();
    } else {
        bus_error::guarded(access);
    }
}

pub(super) unsafe extern "C" fn copy(
    _: Obj<'_>,
    from: Array<'_>,
    from_offset: usize,
    to: Array<'_>,
    to_offset: usize,
    size: usize,
) {
    // SAFETY: the JDK vouches for both.
    unsafe {
        let source = bytes(from, from_offset, size).pointer();
        let target = bytes(to, to_offset, size).pointer();
        if size <= short_access::LIMIT {
            return short_access::copy(target, source, size);
        }
        copy_long(from.is_some() && to.is_some(), source, target, size);
    }
}

/// Apart, so that a short copy needs no frame.
#[inline(never)]
unsafe fn copy_long(is_on_heap: bool, source: *const u8, target: *mut u8, size: usize) {
    // SAFETY: the caller's ranges are of that size.
    touch(is_on_heap, || unsafe { bulk::copy(source, target, size) });
}

/// Reverses the bytes of each element of this width.
#[target_feature(enable = "avx2")]
pub(super) unsafe extern "C" fn copy_swapped(
    receiver: Obj<'_>,
    from: Array<'_>,
    from_offset: usize,
    to: Array<'_>,
    to_offset: usize,
    size: usize,
    width: usize,
) {
    // SAFETY: the JDK vouches for both.
    let target = unsafe {
        copy(receiver, from, from_offset, to, to_offset, size);
        bytes(to, to_offset, size)
    };
    let order = wide_vector(std::array::from_fn(|index| ((index % 16) ^ (width - 1)) as u8));
    touch(to.is_some(), || {
        let whole = size / WIDE * WIDE;
        for start in (0..whole).step_by(WIDE) {
            store_wide(target, start, _mm256_shuffle_epi8(load_wide(target, start), order));
        }
        let mut rest = [0; WIDE];
        rest.iter_mut().zip(target.skip(whole).iter()).for_each(|(copy, byte)| *copy = byte);
        target.skip(whole).write((0..WIDE).map(|index| rest[index ^ (width - 1)]));
    });
}

pub(super) unsafe extern "C" fn fill(_: Obj<'_>, base: Array<'_>, offset: usize, size: usize, byte: i32) {
    // SAFETY: the JDK vouches for it.
    unsafe {
        let target = bytes(base, offset, size).pointer();
        if size <= short_access::LIMIT {
            return short_access::fill(target, byte as u8, size);
        }
        fill_long(base.is_some(), target, byte as u8, size);
    }
}

#[inline(never)]
unsafe fn fill_long(is_on_heap: bool, target: *mut u8, byte: u8, size: usize) {
    // SAFETY: the caller's range is of that size.
    touch(is_on_heap, || unsafe { target.write_bytes(byte, size) });
}

/// 0 if there is no room.
pub(super) extern "C" fn allocate(_: Obj<'_>, size: usize) -> usize {
    // SAFETY: any size may be asked for.
    unsafe { libc::malloc(size) }.expose_provenance()
}

pub(super) unsafe extern "C" fn free(_: Obj<'_>, address: usize) {
    // SAFETY: the JDK vouches for it.
    unsafe { libc::free(ptr::with_exposed_provenance_mut(address)) }
}
