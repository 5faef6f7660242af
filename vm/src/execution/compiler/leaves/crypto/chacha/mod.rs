//! ChaCha20's key stream.

mod full;

use chacha20::cipher::{StreamCipher, StreamCipherSeek};
use chacha20::{ChaCha20, KeyIvInit};

use crate::execution::compiler::leaves::arrays::{Array, range};
use crate::execution::compiler::leaves::full_vectors::has_full_vectors;
use crate::execution::compiler::leaves::or_decline;

const BLOCK: usize = 64;
const MOST_BLOCKS: u32 = 4;

/// Writes some blocks from the state's counter on, and says how many bytes those have.
pub(crate) unsafe extern "C" fn key_stream(state: Array<'_>, to: Array<'_>) -> i32 {
    let run = || {
        // SAFETY: an `int[]` and a `byte[]`.
        let (state, to) = unsafe { (range::<u32>(state, 0, 16)?, range::<u8>(to, 0, full::GROUP as i32)?) };
        if has_full_vectors() {
            // SAFETY: the processor has them.
            unsafe { full::key_stream(state.group(0)?, to) };
            return Some(full::GROUP);
        }
        let key: [u8; 32] = state.bytes().group(16)?;
        let nonce: [u8; 12] = state.bytes().group(52)?;
        // The library lets its counter wrap, and the crate does not.
        let [counter] = state.group(12).filter(|[counter]| counter.checked_add(MOST_BLOCKS + 1).is_some())?;
        let mut cipher = ChaCha20::new(&key.into(), &nonce.into());
        cipher.seek(u64::from(counter) * BLOCK as u64);
        let mut stream = [0; MOST_BLOCKS as usize * BLOCK];
        cipher.apply_keystream(&mut stream);
        to.set_group(0, stream);
        Some(stream.len())
    };
    or_decline(run())
}
