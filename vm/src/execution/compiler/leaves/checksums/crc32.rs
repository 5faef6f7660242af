//! CRC-32. `crc32fast` wants a slice, so it is given copies of an array's bytes. On the fastest processors a copy would
//! cost as much as the checksum, and a long array is first *folded* in place to a few bytes that have the same one.

use std::arch::x86_64::{__m512i, _mm512_clmulepi64_epi128, _mm512_set4_epi64, _mm512_xor_si512};
use std::mem::{MaybeUninit, transmute};

use crc32fast::Hasher;

use crate::execution::compiler::leaves::arrays::{Array, range};
use crate::layout::Elements;

const VECTOR: usize = size_of::<__m512i>();
/// So many vectors are folded side by side.
const LANES: usize = 4;
const BLOCK: usize = LANES * VECTOR;

pub(crate) extern "C" fn of_byte(before: u32, byte: u32) -> u32 {
    let mut hasher = Hasher::new_with_initial(before);
    hasher.update(&[byte as u8]);
    hasher.finalize()
}

pub(crate) unsafe extern "C" fn of_array(before: u32, data: Array<'_>, start: i32, count: i32) -> u32 {
    // SAFETY: it is a `byte[]`. The JDK has checked the range.
    checksum(before, unsafe { range(data, start, count) }.unwrap_or_default())
}

fn checksum(before: u32, mut rest: Elements<'_, u8>) -> u32 {
    let mut hasher = Hasher::new_with_initial(before);
    if rest.len() >= 4 * BLOCK && is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("vpclmulqdq") {
        // The folded bytes include `before`, so the register starts as 0. CRC-32 shows it inverted.
        hasher = Hasher::new_with_initial(!0);
        // SAFETY: the processor has both features.
        hasher.update(&unsafe { fold(before, rest) });
        rest = rest.skip(rest.len() / BLOCK * BLOCK);
    }
    let mut buffer = [MaybeUninit::uninit(); 8192];
    while rest.len() > 0 {
        let part = rest.copy_to(&mut buffer);
        hasher.update(part);
        rest = rest.skip(part.len());
    }
    hasher.finalize()
}

/// One block that is congruent to all the whole blocks of `data`, of which there is at least one. Each step multiplies
/// what has been folded so far by `x` to the power of a block's bits, and adds the next block.
#[target_feature(enable = "avx512f,vpclmulqdq")]
fn fold(before: u32, data: Elements<'_, u8>) -> [u8; BLOCK] {
    const FOR_LOW_HALF: i64 = power_of_x(8 * BLOCK + 32);
    const FOR_HIGH_HALF: i64 = power_of_x(8 * BLOCK - 32);
    let factors = _mm512_set4_epi64(FOR_HIGH_HALF, FOR_LOW_HALF, FOR_HIGH_HALF, FOR_LOW_HALF);
    // SAFETY: any bytes are vectors.
    let vectors = |block| unsafe { transmute::<[u8; BLOCK], [__m512i; LANES]>(block) };

    let mut first: [u8; BLOCK] = data.group(0).expect("there is a block");
    for (byte, register) in first.iter_mut().zip((!before).to_le_bytes()) {
        *byte ^= register;
    }
    let mut folded = vectors(first);
    let mut start = BLOCK;
    while let Some(block) = data.group(start) {
        let next = vectors(block);
        for lane in 0..LANES {
            let low = _mm512_clmulepi64_epi128::<0x00>(folded[lane], factors);
            let high = _mm512_clmulepi64_epi128::<0x11>(folded[lane], factors);
            folded[lane] = _mm512_xor_si512(_mm512_xor_si512(low, high), next[lane]);
        }
        start += BLOCK;
    }
    // SAFETY: any vectors are bytes.
    unsafe { transmute::<[__m512i; LANES], [u8; BLOCK]>(folded) }
}

/// Modulo the polynomial, with its bits reversed as CRC-32 has them. A product of reversed numbers comes out one bit
/// short, which the shift makes up for.
const fn power_of_x(mut exponent: usize) -> i64 {
    const POLYNOMIAL: u32 = 0xedb8_8320;
    let mut power: u32 = 1 << 31;
    while exponent > 0 {
        power = if power & 1 == 0 { power >> 1 } else { power >> 1 ^ POLYNOMIAL };
        exponent -= 1;
    }
    (power as i64) << 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_length_has_the_checksum_of_its_slice() {
        let mut bytes: Vec<u8> = (0..20_000_u32).map(|index| ((index * index) >> 3) as u8).collect();
        for length in (0..1600).chain([8192, 8193, 20_000]) {
            let mut expected = Hasher::new_with_initial(length as u32);
            expected.update(&bytes[..length]);
            // SAFETY: the vector has that many, and is not used meanwhile.
            let elements = unsafe { Elements::new(bytes.as_mut_ptr(), length) };
            assert_eq!(checksum(length as u32, elements), expected.finalize(), "{length} bytes");
        }
    }
}
