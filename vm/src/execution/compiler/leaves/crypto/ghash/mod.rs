//! GCM's authenticator, by carry-less multiplication.
//!
//! It is computed as POLYVAL, which is GHASH with its bytes reversed and its key times x (RFC 8452, appendix A).

mod full;

use std::arch::x86_64::*;

use crate::execution::compiler::leaves::arrays::{Array, range};
use crate::execution::compiler::leaves::full_vectors::has_full_vectors;
use crate::execution::compiler::leaves::or_decline;
use crate::execution::compiler::leaves::vectors::{Bytes, bytes_of, load, vector};

const BLOCK: usize = 16;
/// So many blocks share one reduction.
const TOGETHER: usize = 8;
/// The field's polynomial, without x^128.
const POLYNOMIAL: u128 = 0xc2 << 120 | 1;
const REVERSED: [u8; BLOCK] = [15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0];

/// `state` and `key` each start with two longs, the more significant first.
#[target_feature(enable = "avx2,pclmulqdq")]
pub(crate) unsafe extern "C" fn blocks(
    data: Array<'_>,
    start: i32,
    count: i32,
    state: Array<'_>,
    key: Array<'_>,
) -> i32 {
    let run = || {
        // SAFETY: a `byte[]` and two `long[]`.
        let (data, state, key) = unsafe {
            (
                range(data, start, count.checked_mul(BLOCK as i32)?)?,
                range::<u64>(state, 0, 2)?,
                range::<u64>(key, 0, 2)?,
            )
        };
        let number = |[high, low]: [u64; 2]| u128::from(high) << 64 | u128::from(low);
        let key = number(key.group(0)?);
        let key_times_x = (key << 1) ^ (POLYNOMIAL & (key >> 127).wrapping_neg());
        let before = vector(number(state.group(0)?).to_le_bytes());
        let after = u128::from_le_bytes(bytes_of(absorb(before, vector(key_times_x.to_le_bytes()), data)));
        state.set_group(0, [(after >> 64) as u64, after as u64]);
        Some(0)
    };
    or_decline(run())
}

#[inline]
#[target_feature(enable = "avx2,pclmulqdq")]
fn absorb(mut state: __m128i, key: __m128i, mut data: Bytes<'_>) -> __m128i {
    let block = |data: Bytes<'_>, index: usize| _mm_shuffle_epi8(load(data, index * BLOCK), vector(REVERSED));
    if data.len() >= full::GROUP && has_full_vectors() {
        // SAFETY: the processor has them.
        (state, data) = unsafe { full::absorb(state, key, data) };
    }
    if data.len() >= 2 * TOGETHER * BLOCK {
        // The highest comes first.
        let mut powers = [key; TOGETHER];
        for exponent in 2..=TOGETHER {
            let half = exponent / 2;
            powers[TOGETHER - exponent] = dot([powers[TOGETHER - half]], [powers[TOGETHER - (exponent - half)]]);
        }
        while let Some(group) = data.range(0..TOGETHER * BLOCK) {
            let mut blocks: [__m128i; TOGETHER] = std::array::from_fn(|index| block(group, index));
            blocks[0] = _mm_xor_si128(blocks[0], state);
            state = dot(blocks, powers);
            data = data.skip(TOGETHER * BLOCK);
        }
    }
    for index in 0..data.len() / BLOCK {
        state = dot([_mm_xor_si128(state, block(data, index))], [key]);
    }
    state
}

/// The sum of the products, divided by x^128.
#[inline]
#[target_feature(enable = "avx2,pclmulqdq")]
fn dot<const N: usize>(left: [__m128i; N], right: [__m128i; N]) -> __m128i {
    let [mut low, mut middle, mut high] = [_mm_setzero_si128(); 3];
    // The first waits for the previous result, so it comes last.
    for index in (0..N).rev() {
        let (left, right) = (left[index], right[index]);
        low = _mm_xor_si128(low, _mm_clmulepi64_si128::<0x00>(left, right));
        middle = _mm_xor_si128(middle, _mm_clmulepi64_si128::<0x01>(left, right));
        middle = _mm_xor_si128(middle, _mm_clmulepi64_si128::<0x10>(left, right));
        high = _mm_xor_si128(high, _mm_clmulepi64_si128::<0x11>(left, right));
    }
    // Each step of Montgomery's reduction divides by x^64.
    let polynomial = vector(POLYNOMIAL.to_le_bytes());
    let reduce = |sum| _mm_xor_si128(_mm_shuffle_epi32::<0x4e>(sum), _mm_clmulepi64_si128::<0x10>(sum, polynomial));
    _mm_xor_si128(high, reduce(_mm_xor_si128(middle, reduce(low))))
}
