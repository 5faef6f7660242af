//! Poly1305's whole blocks, modulo 2^130 - 5, in 64-bit limbs. The library keeps its numbers in five signed limbs of 26 bits.

mod full;

use crate::execution::compiler::leaves::arrays::{Array, range};
use crate::execution::compiler::leaves::full_vectors::has_full_vectors;
use crate::execution::compiler::leaves::or_decline;
use crate::layout::Obj;

const LIMB_BITS: usize = 26;
const LIMB_MASK: u64 = (1 << LIMB_BITS) - 1;

/// `low + high * 2^128`, where `high` is small.
#[derive(Clone, Copy)]
struct Sum {
    low: u128,
    high: u64,
}

pub(crate) unsafe extern "C" fn blocks(
    _: Obj<'_>,
    data: Array<'_>,
    start: i32,
    count: i32,
    sum: Array<'_>,
    key: Array<'_>,
) -> i32 {
    let run = || {
        // SAFETY: a `byte[]` and two `long[]`.
        let (mut data, limbs, key) =
            unsafe { (range::<u8>(data, start, count)?, range::<i64>(sum, 0, 5)?, range::<i64>(key, 0, 5)?) };
        let key = key.iter().rev().fold(0_u128, |key, limb| (key << LIMB_BITS).wrapping_add_signed(limb.into()));
        let add = |sum: Sum, block| sum.plus(u128::from_le_bytes(block), 1).times(key);
        let mut sum = Sum::of_limbs(limbs.group(0)?);
        if data.len() >= 2 * full::GROUP && has_full_vectors() {
            // SAFETY: the processor has them.
            (sum, data) = unsafe { full::absorb(sum, key, data) };
        }
        limbs.set_group(0, data.groups().fold(sum, add).limbs());
        Some(0)
    };
    or_decline(run())
}

impl Sum {
    fn of_limbs(limbs: [i64; 5]) -> Sum {
        // Adding a multiple of the modulus makes every limb positive.
        const MULTIPLE: i64 = 256;
        let mut sum = Sum { low: 0, high: 0 };
        for (index, limb) in limbs.into_iter().enumerate() {
            let of_modulus = (1 << LIMB_BITS) - if index == 0 { 5 } else { 1 };
            let limb = (limb + MULTIPLE * of_modulus) as u128;
            let shift = index * LIMB_BITS;
            sum = sum.plus(limb << shift, (limb >> 1 >> (127 - shift)) as u64);
        }
        sum.reduced()
    }

    fn limbs(self) -> [i64; 5] {
        let mut limbs = std::array::from_fn(|index| ((self.low >> (index * LIMB_BITS)) as u64 & LIMB_MASK) as i64);
        limbs[4] += (self.high << (128 - 4 * LIMB_BITS)) as i64;
        limbs
    }

    #[inline(always)]
    fn plus(self, low: u128, high: u64) -> Sum {
        let (low, carry) = self.low.overflowing_add(low);
        Sum { low, high: self.high + high + u64::from(carry) }
    }

    /// 2^130 is 5.
    #[inline(always)]
    fn reduced(self) -> Sum {
        Sum { low: self.low, high: self.high & 3 }.plus(u128::from((self.high >> 2) + (self.high & !3)), 0)
    }

    /// The key has been clamped: each half is below 2^60, and the upper is a multiple of 4.
    #[inline(always)]
    fn times(self, key: u128) -> Sum {
        let product = |left: u64, right: u64| u128::from(left) * u128::from(right);
        let [key_low, key_high] = [key as u64, (key >> 64) as u64];
        let wrapped_key = key_high + (key_high >> 2);
        let [low, middle] = [self.low as u64, (self.low >> 64) as u64];
        let first = product(low, key_low) + product(middle, wrapped_key);
        let second =
            product(low, key_high) + product(middle, key_low) + product(self.high, wrapped_key) + (first >> 64);
        Sum { low: second << 64 | u128::from(first as u64), high: self.high * key_low + (second >> 64) as u64 }
            .reduced()
    }
}
