//! AES and its modes, with the processor's instructions, on the library's own key schedule.
//!
//! Each mode takes its object, then an input array with a start and a length, then an output array with a start. It
//! declines if its cipher is not AES.

mod full;

use std::arch::x86_64::*;

use crate::execution::compiler::leaves::arrays::{Array, range};
use crate::execution::compiler::leaves::full_vectors::has_full_vectors;
use crate::execution::compiler::leaves::or_decline;
use crate::execution::compiler::leaves::vectors::{Bytes, bytes_of, load, store, vector};
use crate::layout::Obj;
use crate::runtime::jdk::known_crypto::{AES_KEYS, CHAIN_BLOCK, COUNTER, COUNTER_STREAM, COUNTER_USED, MODE_CIPHER};

pub(crate) const ENCRYPT: bool = true;
pub(crate) const DECRYPT: bool = false;

const BLOCK: usize = 16;
/// So many blocks keep the processor's AES units busy.
const TOGETHER: usize = 8;
/// The shuffle that turns a block into a number, or back.
const REVERSED: [u8; BLOCK] = [15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0];

/// The round keys, in the order of their use.
struct Schedule<const ENCRYPTS: bool> {
    keys: [__m128i; 15],
    rounds: usize,
}

/// The same as the library keeps them: as ints, and for decryption with the last one first.
#[derive(Clone, Copy)]
struct StoredKeys<'t, const ENCRYPTS: bool> {
    bytes: Bytes<'t>,
    rounds: usize,
}

impl<'t, const ENCRYPTS: bool> StoredKeys<'t, ENCRYPTS> {
    #[inline(always)]
    fn of(cipher: Obj<'t>) -> Option<Self> {
        let keys = AES_KEYS.find_in(cipher)?;
        // SAFETY: it is an `int[]`.
        let bytes = unsafe { range::<u32>(Some(keys), 0, keys.length() as i32) }?.bytes();
        let count = Some(bytes.len() / BLOCK).filter(|count| matches!(count, 11 | 13 | 15))?;
        Some(StoredKeys { bytes, rounds: count - 1 })
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn get(self, round: usize) -> __m128i {
        let position = if ENCRYPTS { round } else { round + 1 };
        let key = load(self.bytes, if position <= self.rounds { position * BLOCK } else { 0 });
        _mm_shuffle_epi8(key, vector([3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12]))
    }
}

#[inline]
#[target_feature(enable = "avx2,aes")]
fn run_rounds<const ENCRYPTS: bool, const N: usize>(
    mut blocks: [__m128i; N],
    rounds: usize,
    key_of: impl Fn(usize) -> __m128i,
) -> [__m128i; N] {
    let key = key_of(0);
    for block in &mut blocks {
        *block = _mm_xor_si128(*block, key);
    }
    for round in 1..rounds {
        let key = key_of(round);
        for block in &mut blocks {
            *block = if ENCRYPTS { _mm_aesenc_si128(*block, key) } else { _mm_aesdec_si128(*block, key) };
        }
    }
    let key = key_of(rounds);
    for block in &mut blocks {
        *block = if ENCRYPTS { _mm_aesenclast_si128(*block, key) } else { _mm_aesdeclast_si128(*block, key) };
    }
    blocks
}

impl<const ENCRYPTS: bool> Schedule<ENCRYPTS> {
    #[inline]
    #[target_feature(enable = "avx2")]
    fn of_mode(mode: Obj<'_>) -> Option<Self> {
        let stored = StoredKeys::<ENCRYPTS>::of(MODE_CIPHER.find_in(mode)?)?;
        let mut keys = [_mm_setzero_si128(); 15];
        for (round, key) in keys.iter_mut().enumerate() {
            *key = stored.get(round);
        }
        Some(Schedule { keys, rounds: stored.rounds })
    }

    #[inline]
    #[target_feature(enable = "avx2,aes")]
    fn apply<const N: usize>(&self, blocks: [__m128i; N]) -> [__m128i; N] {
        run_rounds::<ENCRYPTS, N>(blocks, self.rounds, |round| self.keys[round])
    }
}

/// An input and an output of the same length.
#[derive(Clone, Copy)]
struct Stream<'t> {
    from: Bytes<'t>,
    to: Bytes<'t>,
}

impl<'t> Stream<'t> {
    /// `None` also if the output would overwrite input that is still to be read.
    ///
    /// # Safety
    /// Each is null or a `byte[]`.
    #[inline(always)]
    unsafe fn new(from: Array<'t>, start: i32, count: i32, to: Array<'t>, to_start: i32) -> Option<Stream<'t>> {
        // SAFETY: by the contract.
        let stream = unsafe { Stream { from: range(from, start, count)?, to: range(to, to_start, count)? } };
        let lead = stream.to.pointer().addr().wrapping_sub(stream.from.pointer().addr());
        (lead == 0 || lead >= stream.from.len()).then_some(stream)
    }

    #[inline(always)]
    fn of_blocks(self) -> Option<Self> {
        self.from.len().is_multiple_of(BLOCK).then_some(self)
    }

    #[inline(always)]
    fn suits_full_vectors(self) -> bool {
        self.from.len() >= full::GROUP && has_full_vectors()
    }

    /// Replaces `N` blocks at a time with what `step` makes of them, while there are so many. Gives what is left.
    #[inline(always)]
    fn map<const N: usize>(mut self, mut step: impl FnMut([__m128i; N]) -> [__m128i; N]) -> Self {
        while let Some((from, to)) = self.from.range(0..N * BLOCK).zip(self.to.range(0..N * BLOCK)) {
            let results = step(std::array::from_fn(|index| load(from, index * BLOCK)));
            for (index, result) in results.into_iter().enumerate() {
                store(to, index * BLOCK, result);
            }
            self = self.skip(N * BLOCK);
        }
        self
    }

    #[inline(always)]
    fn skip(self, count: usize) -> Self {
        Stream { from: self.from.skip(count), to: self.to.skip(count) }
    }

    /// Combines the first bytes with `mask`, and says how many it had.
    #[inline(always)]
    fn mask_bytes(self, mask: &[u8]) -> usize {
        self.to.write(self.from.iter().zip(mask).map(|(byte, mask)| byte ^ mask));
        mask.len().min(self.from.len())
    }
}

/// The one block in a `byte[]` of a mode.
#[inline(always)]
fn block_in(array: Array<'_>) -> Option<Bytes<'_>> {
    // SAFETY: the fields that this is used for are `byte[]`.
    unsafe { range(array, 0, BLOCK as i32) }
}

#[target_feature(enable = "avx2,aes")]
pub(crate) unsafe extern "C" fn one_block<const ENCRYPTS: bool>(
    cipher: Obj<'_>,
    from: Array<'_>,
    start: i32,
    to: Array<'_>,
    to_start: i32,
) -> i32 {
    let run = || {
        // SAFETY: both are `byte[]`.
        let (from, to) = unsafe { (range(from, start, BLOCK as i32)?, range(to, to_start, BLOCK as i32)?) };
        let keys = StoredKeys::<ENCRYPTS>::of(cipher)?;
        let [result] = run_rounds::<ENCRYPTS, 1>([load(from, 0)], keys.rounds, |round| keys.get(round));
        store(to, 0, result);
        Some(0)
    };
    or_decline(run())
}

#[target_feature(enable = "avx2,aes")]
pub(crate) unsafe extern "C" fn code_book<const ENCRYPTS: bool>(
    mode: Obj<'_>,
    from: Array<'_>,
    start: i32,
    count: i32,
    to: Array<'_>,
    to_start: i32,
) -> i32 {
    let run = || {
        // SAFETY: both are `byte[]`.
        let mut stream = unsafe { Stream::new(from, start, count, to, to_start) }?.of_blocks()?;
        let schedule = Schedule::<ENCRYPTS>::of_mode(mode)?;
        if stream.suits_full_vectors() {
            // SAFETY: the processor has them.
            stream = unsafe { full::code_book(&schedule, stream) };
        }
        stream.map::<TOGETHER>(|blocks| schedule.apply(blocks)).map::<1>(|blocks| schedule.apply(blocks));
        Some(count as usize)
    };
    or_decline(run())
}

#[target_feature(enable = "avx2,aes")]
pub(crate) unsafe extern "C" fn encrypt_chained(
    mode: Obj<'_>,
    from: Array<'_>,
    start: i32,
    count: i32,
    to: Array<'_>,
    to_start: i32,
) -> i32 {
    let run = || {
        // SAFETY: both are `byte[]`.
        let stream = unsafe { Stream::new(from, start, count, to, to_start) }?.of_blocks()?;
        let schedule = Schedule::<ENCRYPT>::of_mode(mode)?;
        let chain = block_in(CHAIN_BLOCK.find_in(mode))?;
        let mut previous = load(chain, 0);
        stream.map(|[block]| {
            [previous] = schedule.apply([_mm_xor_si128(block, previous)]);
            [previous]
        });
        store(chain, 0, previous);
        Some(count as usize)
    };
    or_decline(run())
}

#[target_feature(enable = "avx2,aes")]
pub(crate) unsafe extern "C" fn decrypt_chained(
    mode: Obj<'_>,
    from: Array<'_>,
    start: i32,
    count: i32,
    to: Array<'_>,
    to_start: i32,
) -> i32 {
    #[inline]
    #[target_feature(enable = "avx2,aes")]
    fn step<const N: usize>(
        schedule: &Schedule<DECRYPT>,
        previous: &mut __m128i,
        blocks: [__m128i; N],
    ) -> [__m128i; N] {
        let mut results = schedule.apply(blocks);
        for (result, block) in results.iter_mut().zip(blocks) {
            *result = _mm_xor_si128(*result, std::mem::replace(previous, block));
        }
        results
    }
    let run = || {
        // SAFETY: both are `byte[]`.
        let mut stream = unsafe { Stream::new(from, start, count, to, to_start) }?.of_blocks()?;
        let schedule = Schedule::of_mode(mode)?;
        let chain = block_in(CHAIN_BLOCK.find_in(mode))?;
        let mut previous = load(chain, 0);
        if stream.suits_full_vectors() {
            // SAFETY: the processor has them.
            stream = unsafe { full::decrypt_chained(&schedule, &mut previous, stream) };
        }
        let rest = stream.map::<TOGETHER>(|blocks| step(&schedule, &mut previous, blocks));
        rest.map::<1>(|blocks| step(&schedule, &mut previous, blocks));
        store(chain, 0, previous);
        Some(count as usize)
    };
    or_decline(run())
}

#[target_feature(enable = "avx2,aes")]
pub(crate) unsafe extern "C" fn counter_mode(
    mode: Obj<'_>,
    from: Array<'_>,
    start: i32,
    count: i32,
    to: Array<'_>,
    to_start: i32,
) -> i32 {
    #[inline]
    #[target_feature(enable = "avx2,aes")]
    fn step<const N: usize>(schedule: &Schedule<ENCRYPT>, counter: &mut u128, blocks: [__m128i; N]) -> [__m128i; N] {
        let reversed = vector(REVERSED);
        let mut counters = blocks;
        for block in &mut counters {
            *block = _mm_shuffle_epi8(_mm_set_epi64x((*counter >> 64) as i64, *counter as i64), reversed);
            *counter = counter.wrapping_add(1);
        }
        let mut results = schedule.apply(counters);
        for (result, block) in results.iter_mut().zip(blocks) {
            *result = _mm_xor_si128(*result, block);
        }
        results
    }
    let run = || {
        // SAFETY: both are `byte[]`.
        let stream = unsafe { Stream::new(from, start, count, to, to_start) }?;
        let schedule = Schedule::of_mode(mode)?;
        let stored_counter = block_in(COUNTER.find_in(mode))?;
        let last_mask = block_in(COUNTER_STREAM.find_in(mode))?;
        let mut used =
            COUNTER_USED.is_in(mode).then(|| COUNTER_USED.get(mode) as usize).filter(|&used| used <= BLOCK)?;
        let mut counter = u128::from_be_bytes(stored_counter.group(0)?);

        let left_over = stream.mask_bytes(&bytes_of(load(last_mask, 0))[used..]);
        used += left_over;
        let mut rest = stream.skip(left_over);
        if rest.suits_full_vectors() {
            // SAFETY: the processor has them.
            rest = unsafe { full::counter_mode(&schedule, &mut counter, rest) };
        }
        let rest = rest.map::<TOGETHER>(|blocks| step(&schedule, &mut counter, blocks));
        let rest = rest.map::<1>(|blocks| step(&schedule, &mut counter, blocks));
        if rest.from.len() > 0 {
            let [mask] = step(&schedule, &mut counter, [_mm_setzero_si128()]);
            store(last_mask, 0, mask);
            used = rest.mask_bytes(&bytes_of(mask));
        }
        stored_counter.set_group(0, counter.to_be_bytes());
        COUNTER_USED.set(mode, used as i32);
        Some(count as usize)
    };
    or_decline(run())
}
