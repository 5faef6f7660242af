//! Checksums and message digests, for which the processor has instructions.

use std::mem::MaybeUninit;

use super::LeafCall;
use super::arrays::{Array, range};
use crate::layout::Primitive;

pub(super) extern "C" fn crc32_byte(before: u32, byte: u32) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(before);
    hasher.update(&[byte as u8]);
    hasher.finalize()
}

pub(super) unsafe extern "C" fn crc32(before: u32, data: Array<'_>, start: i32, count: i32) -> u32 {
    // SAFETY: it is a `byte[]`. The JDK has checked the range.
    let mut rest = unsafe { range::<u8>(data, start, count) }.unwrap_or_default();
    let mut hasher = crc32fast::Hasher::new_with_initial(before);
    let mut buffer = [MaybeUninit::uninit(); 8192];
    while rest.len() > 0 {
        let part = rest.copy_to(&mut buffer);
        hasher.update(part);
        rest = rest.skip(part.len());
    }
    hasher.finalize()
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
        (unsafe { (range::<T>(state, 0, WORDS as i32), range::<u8>(data, start, BLOCK as i32)) })
    else {
        return LeafCall::DECLINED;
    };
    let (Some(mut words), Some(block)) = (state.groups().next(), block.groups().next()) else {
        return LeafCall::DECLINED;
    };
    function(&mut words, &[block]);
    state.write(words);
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
