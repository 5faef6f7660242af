//! Message digests, for which the processor has instructions.

use super::LeafCall;
use super::arrays::{Array, range};
use crate::layout::Primitive;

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
    let (Some(mut words), Some(block)) = (state.group(0), block.group(0)) else {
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
