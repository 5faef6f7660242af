//! Sixteen blocks at once (RFC 8439, section 2.3). Each vector holds the same word of every block. The `chacha20` crate
//! uses such vectors only under a compiler flag, which `cargo install` would not pass.

use std::arch::x86_64::*;

use super::BLOCK;
use crate::execution::compiler::leaves::full_vectors::store_full;
use crate::execution::compiler::leaves::vectors::Bytes;

const WORDS: usize = 16;
const COUNTER: usize = 12;
/// The bytes that are made at once, which fill the library's buffer.
pub(super) const GROUP: usize = 16 * BLOCK;

type Words = [__m512i; WORDS];

#[target_feature(enable = "avx512f")]
pub(super) fn key_stream(state: [u32; WORDS], to: Bytes<'_>) {
    let mut start = [_mm512_setzero_si512(); WORDS];
    for (words, word) in start.iter_mut().zip(state) {
        *words = _mm512_set1_epi32(word as i32);
    }
    let blocks = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    start[COUNTER] = _mm512_add_epi32(start[COUNTER], blocks);

    let mut words = start;
    for _ in 0..10 {
        quarter_round::<0, 4, 8, 12>(&mut words);
        quarter_round::<1, 5, 9, 13>(&mut words);
        quarter_round::<2, 6, 10, 14>(&mut words);
        quarter_round::<3, 7, 11, 15>(&mut words);
        quarter_round::<0, 5, 10, 15>(&mut words);
        quarter_round::<1, 6, 11, 12>(&mut words);
        quarter_round::<2, 7, 8, 13>(&mut words);
        quarter_round::<3, 4, 9, 14>(&mut words);
    }
    for (words, start) in words.iter_mut().zip(start) {
        *words = _mm512_add_epi32(*words, start);
    }
    let blocks = interleave(interleave(interleave(interleave(words))));
    for (index, block) in blocks.into_iter().enumerate() {
        store_full(to, index * BLOCK, block);
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn quarter_round<const A: usize, const B: usize, const C: usize, const D: usize>(words: &mut Words) {
    mix::<A, B, D, 16>(words);
    mix::<C, D, B, 12>(words);
    mix::<A, B, D, 8>(words);
    mix::<C, D, B, 7>(words);
}

#[inline]
#[target_feature(enable = "avx512f")]
fn mix<const SUM: usize, const ADDED: usize, const ROTATED: usize, const BITS: i32>(words: &mut Words) {
    words[SUM] = _mm512_add_epi32(words[SUM], words[ADDED]);
    words[ROTATED] = _mm512_rol_epi32::<BITS>(_mm512_xor_si512(words[ROTATED], words[SUM]));
}

/// Takes words from the first eight vectors and the last eight in turn. Doing so four times transposes them.
#[inline]
#[target_feature(enable = "avx512f")]
fn interleave(words: Words) -> Words {
    let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
    let mut result = words;
    for index in 0..WORDS / 2 {
        let (first, second) = (words[index], words[index + WORDS / 2]);
        result[2 * index] = _mm512_permutex2var_epi32(first, low, second);
        result[2 * index + 1] = _mm512_permutex2var_epi32(first, high, second);
    }
    result
}
