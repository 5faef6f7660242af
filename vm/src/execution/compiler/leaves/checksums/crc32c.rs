//! CRC-32C, for which the processor has an instruction. Three of those can be under way at once, so a long text is taken
//! in blocks of three lanes. The library keeps the register as it is, not inverted.

use std::arch::x86_64::{_mm_clmulepi64_si128, _mm_crc32_u8, _mm_crc32_u64, _mm_cvtsi64_si128, _mm_cvtsi128_si64};

use super::folding::{fold, power_of_x};
use crate::execution::compiler::leaves::arrays::{Array, range};
use crate::execution::compiler::leaves::memory;
use crate::execution::compiler::leaves::vectors::Bytes;
use crate::runtime::thread::bus_error;

const LANE: usize = 80;
/// With its bits reversed, as are all values here.
const POLYNOMIAL: u32 = 0x82f6_3b78;

#[target_feature(enable = "sse4.2,pclmulqdq")]
pub(crate) unsafe extern "C" fn of_array(before: u32, data: Array<'_>, start: i32, end: i32) -> u32 {
    // SAFETY: it is a `byte[]`. The JDK has checked the range.
    checksum(before, unsafe { range(data, start, end.wrapping_sub(start)) }.unwrap_or_default())
}

#[target_feature(enable = "sse4.2,pclmulqdq")]
pub(crate) unsafe extern "C" fn of_memory(before: u32, address: usize, start: i32, end: i32) -> u32 {
    // SAFETY: the JDK vouches for its buffer.
    let data = unsafe { memory::bytes(None, address + start as usize, end.wrapping_sub(start).max(0) as usize) };
    bus_error::guarded(|| checksum(before, data)).unwrap_or(0)
}

#[target_feature(enable = "sse4.2,pclmulqdq")]
fn checksum(before: u32, mut rest: Bytes<'_>) -> u32 {
    let add = |register: u64, word: [u8; 8]| _mm_crc32_u64(register, u64::from_le_bytes(word));
    let mut register = u64::from(before);
    if let Some((folded, unfolded)) = fold::<POLYNOMIAL>(before, rest) {
        register = folded.as_chunks().0.iter().copied().fold(0, add);
        rest = unfolded;
    }
    while let Some(block) = rest.range(0..3 * LANE) {
        let mut lanes = [register, 0, 0];
        for offset in (0..LANE).step_by(8) {
            for (lane, register) in lanes.iter_mut().enumerate() {
                *register = add(*register, block.group(lane * LANE + offset).expect("it is in the block"));
            }
        }
        register = advance::<{ 2 * LANE }>(lanes[0]) ^ advance::<LANE>(lanes[1]) ^ lanes[2];
        rest = rest.skip(3 * LANE);
    }
    let register = rest.groups().fold(register, add);
    rest.skip(rest.len() / 8 * 8).iter().fold(register as u32, |register, byte| _mm_crc32_u8(register, byte))
}

/// The register after so many bytes of zeros.
#[inline]
#[target_feature(enable = "sse4.2,pclmulqdq")]
fn advance<const BYTES: usize>(register: u64) -> u64 {
    // The product gains one power of x, and the instruction that reduces it 32 more.
    let factor = const { power_of_x(POLYNOMIAL, 8 * BYTES - 33) };
    let product = _mm_clmulepi64_si128::<0>(_mm_cvtsi64_si128(register as i64), _mm_cvtsi64_si128(factor.into()));
    _mm_crc32_u64(0, _mm_cvtsi128_si64(product) as u64)
}
