//! *Folds* a long text to a few bytes that have the same CRC. All polynomials have their bits reversed.

use std::arch::x86_64::*;

use crate::execution::compiler::leaves::full_vectors::{FULL, bytes_of_full, has_full_vectors, load_full};
use crate::execution::compiler::leaves::vectors::Bytes;

/// So many vectors are folded side by side.
const LANES: usize = 4;
const BLOCK: usize = LANES * FULL;

/// Gives bytes that take a register from 0 to where the start of `data` takes it from `register`, and the rest of `data`.
/// `None` if that would not pay.
#[inline]
pub(super) fn fold<const POLYNOMIAL: u32>(register: u32, data: Bytes<'_>) -> Option<([u8; BLOCK], Bytes<'_>)> {
    // SAFETY: the processor has the features.
    (data.len() >= 4 * BLOCK && has_full_vectors()).then(|| unsafe { fold_blocks::<POLYNOMIAL>(register, data) })
}

/// Each step multiplies what has been folded so far by `x` to the power of a block's bits, and adds the next block.
#[target_feature(enable = "avx512f,vpclmulqdq")]
fn fold_blocks<const POLYNOMIAL: u32>(register: u32, data: Bytes<'_>) -> ([u8; BLOCK], Bytes<'_>) {
    // A product of reversed numbers comes out one bit short, which the shifts make up for.
    let for_low_half = i64::from(const { power_of_x(POLYNOMIAL, 8 * BLOCK + 32) }) << 1;
    let for_high_half = i64::from(const { power_of_x(POLYNOMIAL, 8 * BLOCK - 32) }) << 1;
    let factors = _mm512_set4_epi64(for_high_half, for_low_half, for_high_half, for_low_half);

    let mut folded: [_; LANES] = std::array::from_fn(|lane| load_full(data, lane * FULL));
    folded[0] = _mm512_xor_si512(folded[0], _mm512_maskz_set1_epi32(1, register as i32));
    let mut rest = data.skip(BLOCK);
    while let Some(block) = rest.range(0..BLOCK) {
        for (lane, folded) in folded.iter_mut().enumerate() {
            let low = _mm512_clmulepi64_epi128::<0x00>(*folded, factors);
            let high = _mm512_clmulepi64_epi128::<0x11>(*folded, factors);
            *folded = _mm512_xor_si512(_mm512_xor_si512(low, high), load_full(block, lane * FULL));
        }
        rest = rest.skip(BLOCK);
    }
    let bytes = folded.map(bytes_of_full);
    (bytes.as_flattened().try_into().expect("the vectors make a block"), rest)
}

pub(super) const fn power_of_x(polynomial: u32, mut exponent: usize) -> u32 {
    let mut power = 1 << 31;
    while exponent > 0 {
        power = (power >> 1) ^ (polynomial * (power & 1));
        exponent -= 1;
    }
    power
}
