//! One block of a message digest. Each function takes the digest, a `byte[]` and where the block starts in that.

use crate::execution::compiler::leaves::arrays::{Array, range};
use crate::execution::compiler::leaves::or_decline;
use crate::layout::{Obj, Primitive};
use crate::runtime::jdk::known_crypto::{MD5_STATE, SHA1_STATE, SHA256_STATE, SHA512_STATE};

/// # Safety
/// `data` is null or a `byte[]`.
#[inline(always)]
unsafe fn compress<T: Primitive, const WORDS: usize, const BLOCK: usize>(
    state: Array<'_>,
    data: Array<'_>,
    start: i32,
    function: fn(&mut [T; WORDS], &[[u8; BLOCK]]),
) -> i32 {
    let compress = || {
        // SAFETY: by the contract, and a digest's state is an array of its words.
        let (state, block) = unsafe { (range::<T>(state, 0, WORDS as i32)?, range::<u8>(data, start, BLOCK as i32)?) };
        let mut words = state.group(0)?;
        function(&mut words, &[block.group(0)?]);
        state.set_group(0, words);
        Some(0)
    };
    or_decline(compress())
}

pub(crate) unsafe extern "C" fn md5(digest: Obj<'_>, data: Array<'_>, start: i32) -> i32 {
    // SAFETY: it is a `byte[]`.
    unsafe { compress(MD5_STATE.find_in(digest), data, start, md5::block_api::compress) }
}

pub(crate) unsafe extern "C" fn sha1(digest: Obj<'_>, data: Array<'_>, start: i32) -> i32 {
    // SAFETY: it is a `byte[]`.
    unsafe { compress(SHA1_STATE.find_in(digest), data, start, sha1::block_api::compress) }
}

pub(crate) unsafe extern "C" fn sha256(digest: Obj<'_>, data: Array<'_>, start: i32) -> i32 {
    // SAFETY: it is a `byte[]`.
    unsafe { compress(SHA256_STATE.find_in(digest), data, start, sha2::block_api::compress256) }
}

pub(crate) unsafe extern "C" fn sha512(digest: Obj<'_>, data: Array<'_>, start: i32) -> i32 {
    // SAFETY: it is a `byte[]`.
    unsafe { compress(SHA512_STATE.find_in(digest), data, start, sha2::block_api::compress512) }
}

/// SHA-3's permutation, of the state alone.
pub(crate) unsafe extern "C" fn keccak(state: Array<'_>) -> i32 {
    // SAFETY: it is a `long[]`.
    let state = unsafe { range::<u64>(state, 0, 25) };
    or_decline(state.and_then(|state| {
        let mut lanes = state.group(0)?;
        keccak::Keccak::new().with_f1600(|permute| permute(&mut lanes));
        state.set_group(0, lanes);
        Some(0)
    }))
}
