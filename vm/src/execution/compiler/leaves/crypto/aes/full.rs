//! The modes whose blocks do not wait for one another, with four blocks to a vector. Each gives the stream that is left.

use std::arch::x86_64::*;

use super::{BLOCK, DECRYPT, ENCRYPT, REVERSED, Schedule, Stream};
use crate::execution::compiler::leaves::full_vectors::{FULL, four_times, load_full, store_full};

const TOGETHER: usize = 4;
/// The bytes that are taken at once.
pub(super) const GROUP: usize = TOGETHER * FULL;

type Group = [__m512i; TOGETHER];

#[target_feature(enable = "avx512bw,vaes")]
pub(super) fn code_book<'t, const ENCRYPTS: bool>(schedule: &Schedule<ENCRYPTS>, stream: Stream<'t>) -> Stream<'t> {
    map(stream, |group| apply(schedule, group))
}

#[target_feature(enable = "avx512bw,vaes")]
pub(super) fn decrypt_chained<'t>(
    schedule: &Schedule<DECRYPT>,
    previous: &mut __m128i,
    stream: Stream<'t>,
) -> Stream<'t> {
    let mut earlier = _mm512_broadcast_i32x4(*previous);
    let rest = map(stream, |group| {
        let mut results = apply(schedule, group);
        for (result, blocks) in results.iter_mut().zip(group) {
            let predecessors = _mm512_alignr_epi64::<6>(blocks, earlier);
            *result = _mm512_xor_si512(*result, predecessors);
            earlier = blocks;
        }
        results
    });
    *previous = _mm512_extracti32x4_epi32::<3>(earlier);
    rest
}

#[target_feature(enable = "avx512bw,vaes")]
pub(super) fn counter_mode<'t>(schedule: &Schedule<ENCRYPT>, counter: &mut u128, stream: Stream<'t>) -> Stream<'t> {
    let mut next = add(four_times(counter.to_le_bytes()), _mm512_setr_epi64(0, 0, 1, 0, 2, 0, 3, 0));
    let rest = map(stream, |group| {
        let mut counters = group;
        for blocks in &mut counters {
            *blocks = _mm512_shuffle_epi8(next, four_times(REVERSED));
            next = add(next, four_times(4_u128.to_le_bytes()));
        }
        let mut results = apply(schedule, counters);
        for (result, blocks) in results.iter_mut().zip(group) {
            *result = _mm512_xor_si512(*result, blocks);
        }
        results
    });
    let blocks_done = (stream.from.len() - rest.from.len()) / BLOCK;
    *counter = counter.wrapping_add(blocks_done as u128);
    rest
}

/// Adds a step of 64 bits to each counter of 128.
#[inline]
#[target_feature(enable = "avx512bw")]
fn add(counters: __m512i, steps: __m512i) -> __m512i {
    let sums = _mm512_add_epi64(counters, steps);
    let carries = _mm512_cmplt_epu64_mask(sums, steps) << 1;
    _mm512_mask_add_epi64(sums, carries, sums, _mm512_set1_epi64(1))
}

#[inline]
#[target_feature(enable = "avx512bw,vaes")]
fn apply<const ENCRYPTS: bool>(schedule: &Schedule<ENCRYPTS>, mut group: Group) -> Group {
    let key = _mm512_broadcast_i32x4(schedule.keys[0]);
    for blocks in &mut group {
        *blocks = _mm512_xor_si512(*blocks, key);
    }
    for &key in &schedule.keys[1..schedule.rounds] {
        let key = _mm512_broadcast_i32x4(key);
        for blocks in &mut group {
            *blocks = if ENCRYPTS { _mm512_aesenc_epi128(*blocks, key) } else { _mm512_aesdec_epi128(*blocks, key) };
        }
    }
    let key = _mm512_broadcast_i32x4(schedule.keys[schedule.rounds]);
    for blocks in &mut group {
        *blocks =
            if ENCRYPTS { _mm512_aesenclast_epi128(*blocks, key) } else { _mm512_aesdeclast_epi128(*blocks, key) };
    }
    group
}

/// Replaces each whole group with what `step` makes of it.
#[inline(always)]
fn map(mut stream: Stream<'_>, mut step: impl FnMut(Group) -> Group) -> Stream<'_> {
    while let Some((from, to)) = stream.from.range(0..GROUP).zip(stream.to.range(0..GROUP)) {
        let results = step(std::array::from_fn(|index| load_full(from, index * FULL)));
        for (index, result) in results.into_iter().enumerate() {
            store_full(to, index * FULL, result);
        }
        stream = stream.skip(GROUP);
    }
    stream
}
