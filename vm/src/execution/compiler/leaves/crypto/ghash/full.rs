//! The same with four blocks to a vector.

use std::arch::x86_64::*;

use super::{POLYNOMIAL, REVERSED};
use crate::execution::compiler::leaves::full_vectors::{FULL, four_times, load_full};
use crate::execution::compiler::leaves::vectors::Bytes;

const TOGETHER: usize = 4;
/// The bytes that share one reduction.
pub(super) const GROUP: usize = TOGETHER * FULL;

/// Gives the state after the whole groups, and the data that is left.
#[target_feature(enable = "avx512bw,vpclmulqdq")]
pub(super) fn absorb(mut state: __m128i, key: __m128i, mut data: Bytes<'_>) -> (__m128i, Bytes<'_>) {
    let powers = falling_powers(key);
    while let Some(group) = data.range(0..GROUP) {
        let mut blocks = powers;
        for (index, blocks) in blocks.iter_mut().enumerate() {
            *blocks = _mm512_shuffle_epi8(load_full(group, index * FULL), four_times(REVERSED));
        }
        blocks[0] = _mm512_xor_si512(blocks[0], _mm512_zextsi128_si512(state));
        let quarters = dot(blocks, powers);
        let halves = _mm256_xor_si256(_mm512_castsi512_si256(quarters), _mm512_extracti64x4_epi64::<1>(quarters));
        state = _mm_xor_si128(_mm256_castsi256_si128(halves), _mm256_extracti128_si256::<1>(halves));
        data = data.skip(GROUP);
    }
    (state, data)
}

/// From the sixteenth down to the first.
#[inline]
#[target_feature(enable = "avx512bw,vpclmulqdq")]
fn falling_powers(key: __m128i) -> [__m512i; TOGETHER] {
    let highest = |powers| _mm512_shuffle_i64x2::<0>(powers, powers);
    let first = _mm512_broadcast_i32x4(key);
    let second = dot([first], [first]);
    let from_second = _mm512_mask_blend_epi64(0b0011_0011, first, second);
    let from_fourth = _mm512_mask_blend_epi64(0b0000_1111, from_second, dot([from_second], [second]));
    let from_eighth = dot([from_fourth], [highest(from_fourth)]);
    let eighth = highest(from_eighth);
    [dot([from_eighth], [eighth]), dot([from_fourth], [eighth]), from_eighth, from_fourth]
}

/// [`super::dot`] in each quarter.
#[inline]
#[target_feature(enable = "avx512bw,vpclmulqdq")]
fn dot<const N: usize>(left: [__m512i; N], right: [__m512i; N]) -> __m512i {
    let [mut low, mut middle, mut high] = [_mm512_setzero_si512(); 3];
    for index in (0..N).rev() {
        let (left, right) = (left[index], right[index]);
        low = _mm512_xor_si512(low, _mm512_clmulepi64_epi128::<0x00>(left, right));
        middle = _mm512_xor_si512(middle, _mm512_clmulepi64_epi128::<0x01>(left, right));
        middle = _mm512_xor_si512(middle, _mm512_clmulepi64_epi128::<0x10>(left, right));
        high = _mm512_xor_si512(high, _mm512_clmulepi64_epi128::<0x11>(left, right));
    }
    let polynomial = four_times(POLYNOMIAL.to_le_bytes());
    let reduce =
        |sum| _mm512_xor_si512(_mm512_shuffle_epi32::<0x4e>(sum), _mm512_clmulepi64_epi128::<0x10>(sum, polynomial));
    _mm512_xor_si512(high, reduce(_mm512_xor_si512(middle, reduce(low))))
}
