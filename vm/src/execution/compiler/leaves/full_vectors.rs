//! Vectors of 512 bits, called *full* here. Each leaf that uses them takes the bulk of a long input that way, and leaves
//! the rest to its narrower code.

use std::arch::x86_64::{__m512i, _mm512_broadcast_i32x4};
use std::mem::transmute;
use std::sync::LazyLock;

use super::vectors::{Bytes, vector};

/// The bytes in a full vector.
pub(super) const FULL: usize = 64;

/// Whether the processor has every feature that the code for full vectors is compiled with. Ice Lake and Zen 4 do.
#[inline]
pub(super) fn has_full_vectors() -> bool {
    static HAS_ALL: LazyLock<bool> = LazyLock::new(|| {
        is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vbmi")
            && is_x86_feature_detected!("avx512ifma")
            && is_x86_feature_detected!("vaes")
            && is_x86_feature_detected!("vpclmulqdq")
    });
    *HAS_ALL
}

#[inline(always)]
pub(super) fn full_vector(bytes: [u8; FULL]) -> __m512i {
    // SAFETY: any bits are a vector.
    unsafe { transmute(bytes) }
}

#[inline(always)]
pub(super) fn bytes_of_full(vector: __m512i) -> [u8; FULL] {
    // SAFETY: any bits are bytes.
    unsafe { transmute(vector) }
}

/// The same 16 bytes in each quarter.
#[inline]
#[target_feature(enable = "avx512f")]
pub(super) fn four_times(bytes: [u8; 16]) -> __m512i {
    _mm512_broadcast_i32x4(vector(bytes))
}

/// The bytes must be there.
#[inline(always)]
pub(super) fn load_full(bytes: Bytes<'_>, start: usize) -> __m512i {
    full_vector(bytes.group(start).expect("it is in bounds"))
}

#[inline(always)]
pub(super) fn store_full(bytes: Bytes<'_>, start: usize, vector: __m512i) {
    bytes.set_group(start, bytes_of_full(vector));
}
