//! `String.hashCode`.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::search::Letter;
use crate::execution::compiler::leaves::arrays::{Array, text};
use crate::layout::Elements;

/// `31^(N - 1)`, and so on down to 1.
const fn weights<const N: usize>() -> [u32; N] {
    let mut weights = [1_u32; N];
    let mut index = N - 1;
    while index > 0 {
        weights[index - 1] = weights[index].wrapping_mul(31);
        index -= 1;
    }
    weights
}

const LANES: usize = 8;

#[target_feature(enable = "avx2")]
pub(crate) unsafe extern "C" fn of_text<T: Letter>(array: Array<'_>) -> u32 {
    // SAFETY: it is a `byte[]`.
    let text = unsafe { text::<T>(array) };
    let (hash, rest) = if text.len() >= 64 { add_groups::<T, 32>(0, text) } else { (0, text) };
    let (hash, rest) = if rest.len() >= LANES { add_groups::<T, LANES>(hash, rest) } else { (hash, rest) };
    rest.iter().fold(hash, |hash, letter| hash.wrapping_mul(31).wrapping_add(letter.into().into()))
}

/// Keeps `N` sums side by side. Also gives the letters that are left.
#[inline]
#[target_feature(enable = "avx2")]
fn add_groups<T: Letter, const N: usize>(before: u32, text: Elements<'_, T>) -> (u32, Elements<'_, T>) {
    let stride = const { 31_u32.wrapping_pow(N as u32) };
    let mut carried = before;
    let mut sums = [_mm256_setzero_si256(); 4];
    let sums = &mut sums[..N / LANES];
    for group in text.groups::<N>() {
        carried = carried.wrapping_mul(stride);
        for (sum, letters) in sums.iter_mut().zip(group.as_chunks().0) {
            *sum = _mm256_add_epi32(_mm256_mullo_epi32(*sum, _mm256_set1_epi32(stride as i32)), widened(letters));
        }
    }
    let mut total = _mm256_setzero_si256();
    for (&sum, &weights) in sums.iter().zip(const { weights::<N>() }.as_chunks().0) {
        // SAFETY: any bits are a vector.
        let weights = unsafe { transmute::<[u32; LANES], __m256i>(weights) };
        total = _mm256_add_epi32(total, _mm256_mullo_epi32(sum, weights));
    }
    // SAFETY: any bits are numbers.
    let total = unsafe { transmute::<__m256i, [u32; LANES]>(total) };
    (total.into_iter().fold(carried, u32::wrapping_add), text.skip(text.len() / N * N))
}

#[inline]
#[target_feature(enable = "avx2")]
fn widened<T: Letter>(letters: &[T; LANES]) -> __m256i {
    let start = letters.as_ptr().cast();
    // SAFETY: each load is of just these letters.
    unsafe {
        match size_of::<T>() {
            1 => _mm256_cvtepu8_epi32(_mm_loadl_epi64(start)),
            _ => _mm256_cvtepu16_epi32(_mm_loadu_si128(start)),
        }
    }
}
