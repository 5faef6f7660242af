//! Eight sums side by side, each of every eighth block, with the processor's products of 52 bits.

use std::arch::x86_64::*;

use super::Sum;
use crate::execution::compiler::leaves::full_vectors::{FULL, load_full};
use crate::execution::compiler::leaves::vectors::Bytes;

/// The bytes of eight blocks.
pub(super) const GROUP: usize = 2 * FULL;

const LOW_44: i64 = (1 << 44) - 1;
const LOW_42: i64 = (1 << 42) - 1;

/// Eight numbers, in limbs of 44, 44 and 42 bits. A limb may overflow those by two bits.
type Numbers = [__m512i; 3];

/// Gives the sum after the whole groups, of which there is at least one, and the data that is left.
#[target_feature(enable = "avx512ifma")]
pub(super) fn absorb(before: Sum, key: u128, mut data: Bytes<'_>) -> (Sum, Bytes<'_>) {
    // How many blocks of its group follow that of each lane.
    let later_blocks = _mm512_setr_epi64(7, 3, 6, 2, 5, 1, 4, 0);
    let mut power = in_lanes(Sum { low: key, high: 0 }, u8::MAX);
    let mut last_powers = power;
    for bit in [1, 2, 4] {
        let lanes = _mm512_test_epi64_mask(later_blocks, _mm512_set1_epi64(bit));
        let raised = times(last_powers, power);
        for (limb, raised) in last_powers.iter_mut().zip(raised) {
            *limb = _mm512_mask_blend_epi64(lanes, *limb, raised);
        }
        power = times(power, power);
    }

    let mut sums = in_lanes(before, 1);
    while data.len() >= 2 * GROUP {
        sums = times(plus_blocks(sums, data), power);
        data = data.skip(GROUP);
    }
    (total(times(plus_blocks(sums, data), last_powers)), data.skip(GROUP))
}

/// The other lanes get zero.
#[inline]
#[target_feature(enable = "avx512ifma")]
fn in_lanes(number: Sum, lanes: __mmask8) -> Numbers {
    let top = (number.low >> 88) as u64 | number.high << 40;
    [
        _mm512_maskz_set1_epi64(lanes, number.low as i64 & LOW_44),
        _mm512_maskz_set1_epi64(lanes, (number.low >> 44) as i64 & LOW_44),
        _mm512_maskz_set1_epi64(lanes, top as i64),
    ]
}

#[inline]
#[target_feature(enable = "avx512ifma")]
fn total([low, middle, top]: Numbers) -> Sum {
    let of_lanes = |limb| _mm512_reduce_add_epi64(limb) as u128;
    let top = of_lanes(top);
    Sum { low: of_lanes(low) + (of_lanes(middle) << 44), high: 0 }.plus(top << 88, (top >> 40) as u64).reduced()
}

/// Adds the first eight blocks, each with its bit 128 set.
#[inline]
#[target_feature(enable = "avx512ifma")]
fn plus_blocks(sums: Numbers, data: Bytes<'_>) -> Numbers {
    let (first, second) = (load_full(data, 0), load_full(data, FULL));
    let low = _mm512_unpacklo_epi64(first, second);
    let high = _mm512_unpackhi_epi64(first, second);
    let middle = _mm512_or_si512(_mm512_srli_epi64::<44>(low), _mm512_slli_epi64::<20>(high));
    let top = _mm512_or_si512(_mm512_srli_epi64::<24>(high), _mm512_set1_epi64(1 << 40));
    [
        _mm512_add_epi64(sums[0], keep(low, LOW_44)),
        _mm512_add_epi64(sums[1], keep(middle, LOW_44)),
        _mm512_add_epi64(sums[2], top),
    ]
}

#[inline]
#[target_feature(enable = "avx512ifma")]
fn times(left: Numbers, right: Numbers) -> Numbers {
    let zero = _mm512_setzero_si512();
    // The low 52 bits of each product add up apart from the high ones.
    let dot = |factors: Numbers| {
        let (mut low, mut high) = (zero, zero);
        for (left, right) in left.into_iter().zip(factors) {
            low = _mm512_madd52lo_epu64(low, left, right);
            high = _mm512_madd52hi_epu64(high, left, right);
        }
        (low, high)
    };
    let five_times = |limb| _mm512_add_epi64(limb, _mm512_slli_epi64::<2>(limb));
    // A fourth limb would count 2^132 times, which is 20.
    let wrapped = |limb| _mm512_slli_epi64::<2>(five_times(limb));
    let (low, above_low) = dot([right[0], wrapped(right[2]), wrapped(right[1])]);
    let (middle, above_middle) = dot([right[1], right[0], wrapped(right[2])]);
    let (top, above_top) = dot([right[2], right[1], right[0]]);

    let carry = |limb, above| _mm512_add_epi64(_mm512_srli_epi64::<44>(limb), _mm512_slli_epi64::<8>(above));
    let middle = _mm512_add_epi64(middle, carry(low, above_low));
    let top = _mm512_add_epi64(top, carry(middle, above_middle));
    let beyond = _mm512_add_epi64(_mm512_srli_epi64::<42>(top), _mm512_slli_epi64::<10>(above_top));
    let low = _mm512_add_epi64(keep(low, LOW_44), five_times(beyond));
    let middle = _mm512_add_epi64(keep(middle, LOW_44), _mm512_srli_epi64::<44>(low));
    [keep(low, LOW_44), middle, keep(top, LOW_42)]
}

#[inline]
#[target_feature(enable = "avx512ifma")]
fn keep(limb: __m512i, bits: i64) -> __m512i {
    _mm512_and_si512(limb, _mm512_set1_epi64(bits))
}
