//! Moving an array's bytes in and out of vector registers. Whoever calls these has AVX2.

use std::arch::x86_64::{__m128i, __m256i, _mm256_movemask_epi8};
use std::mem::transmute;

use crate::layout::Elements;

pub(super) type Bytes<'t> = Elements<'t, u8>;

/// The bytes in a wide vector.
pub(super) const WIDE: usize = 32;

#[inline(always)]
pub(super) fn vector(bytes: [u8; 16]) -> __m128i {
    // SAFETY: any bits are a vector.
    unsafe { transmute(bytes) }
}

#[inline(always)]
pub(super) fn bytes_of(vector: __m128i) -> [u8; 16] {
    // SAFETY: any bits are bytes.
    unsafe { transmute(vector) }
}

#[inline(always)]
pub(super) fn wide_vector(bytes: [u8; WIDE]) -> __m256i {
    // SAFETY: any bits are a vector.
    unsafe { transmute(bytes) }
}

#[inline(always)]
pub(super) fn bytes_of_wide(vector: __m256i) -> [u8; WIDE] {
    // SAFETY: any bits are bytes.
    unsafe { transmute(vector) }
}

/// The bytes must be there.
#[inline(always)]
pub(super) fn load(bytes: Bytes<'_>, start: usize) -> __m128i {
    vector(bytes.group(start).expect("it is in bounds"))
}

#[inline(always)]
pub(super) fn store(bytes: Bytes<'_>, start: usize, vector: __m128i) {
    bytes.set_group(start, bytes_of(vector));
}

#[inline(always)]
pub(super) fn load_wide(bytes: Bytes<'_>, start: usize) -> __m256i {
    wide_vector(bytes.group(start).expect("it is in bounds"))
}

#[inline(always)]
pub(super) fn store_wide(bytes: Bytes<'_>, start: usize, vector: __m256i) {
    bytes.set_group(start, bytes_of_wide(vector));
}

/// The bytes from `start` on, and behind them whatever follows the array.
///
/// # Safety
/// They are in the heap, which is mapped beyond its last object, and `start` is at most their number.
#[inline(always)]
pub(super) unsafe fn load_beyond(bytes: Bytes<'_>, start: usize) -> __m256i {
    // SAFETY: by the contract.
    unsafe { bytes.pointer().add(start).cast::<__m256i>().read_unaligned() }
}

/// One bit for each byte: its highest.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn top_bits(vector: __m256i) -> u32 {
    _mm256_movemask_epi8(vector) as u32
}

/// The first offset below `length` whose bit `marks` sets, where `marks` gives those of the wide vector at an offset.
#[inline(always)]
pub(super) fn first_marked(length: usize, marks: impl Fn(usize) -> u32) -> Option<usize> {
    let mut start = 0;
    while start + 2 * WIDE < length {
        let both = u64::from(marks(start)) | u64::from(marks(start + WIDE)) << WIDE;
        if both != 0 {
            return Some(start + both.trailing_zeros() as usize);
        }
        start += 2 * WIDE;
    }
    while start < length {
        let marked = marks(start);
        if marked != 0 {
            return Some(start + marked.trailing_zeros() as usize).filter(|&found| found < length);
        }
        start += WIDE;
    }
    None
}
