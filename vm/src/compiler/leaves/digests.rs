//! Checksums and message digests, for which the processor has instructions.

use super::LeafCall;
use super::arrays::{Array, bytes, range};
use crate::heap::Primitive;

fn crc_of(before: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(before);
    hasher.update(bytes);
    hasher.finalize()
}

pub(super) extern "C" fn crc32_byte(before: u32, byte: u32) -> u32 {
    crc_of(before, &[byte as u8])
}

pub(super) unsafe extern "C" fn crc32(before: u32, data: Array<'_>, start: i32, count: i32) -> u32 {
    // SAFETY: it is a `byte[]`. The JDK has checked the range.
    crc_of(before, unsafe { bytes(data, start, count) }.unwrap_or_default())
}

/// # Safety
/// `state` is null or an array of `T`, and `data` null or a `byte[]`.
#[inline(always)]
unsafe fn compress<T: Primitive, const WORDS: usize, const BLOCK: usize>(
    state: Array<'_>,
    data: Array<'_>,
    start: i32,
    function: fn(&mut [T; WORDS], &[[u8; BLOCK]]),
) -> i32 {
    // SAFETY: by the contract.
    let (Some(state), Some(block)) =
        (unsafe { (range::<T>(state, 0, WORDS as i32), bytes(data, start, BLOCK as i32)) })
    else {
        return LeafCall::DECLINED;
    };
    let mut words = std::array::from_fn(|index| state[index].get());
    function(&mut words, block.as_chunks().0);
    state.iter().zip(words).for_each(|(cell, word)| cell.set(word));
    0
}

pub(super) unsafe extern "C" fn sha1(state: Array<'_>, data: Array<'_>, start: i32) -> i32 {
    // SAFETY: an `int[]` and a `byte[]`.
    unsafe { compress(state, data, start, sha1::block_api::compress) }
}

pub(super) unsafe extern "C" fn sha256(state: Array<'_>, data: Array<'_>, start: i32) -> i32 {
    // SAFETY: an `int[]` and a `byte[]`.
    unsafe { compress(state, data, start, sha2::block_api::compress256) }
}

pub(super) unsafe extern "C" fn sha512(state: Array<'_>, data: Array<'_>, start: i32) -> i32 {
    // SAFETY: a `long[]` and a `byte[]`.
    unsafe { compress(state, data, start, sha2::block_api::compress512) }
}
