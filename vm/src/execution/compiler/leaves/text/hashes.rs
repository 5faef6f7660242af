//! `String.hashCode`.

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

#[target_feature(enable = "avx2")]
pub(crate) unsafe extern "C" fn of_text<T: Letter>(array: Array<'_>) -> u32 {
    // SAFETY: it is a `byte[]`.
    let text = unsafe { text::<T>(array) };
    let (hash, rest) = if text.len() >= 64 { add_groups::<T, 32>(0, text) } else { (0, text) };
    let (hash, rest) = if rest.len() >= 8 { add_groups::<T, 8>(hash, rest) } else { (hash, rest) };
    rest.iter().fold(hash, |hash, letter| hash.wrapping_mul(31).wrapping_add(letter.into().into()))
}

/// Keeps `N` sums side by side, which the compiler puts in vectors. Also gives the letters that are left.
#[inline(always)]
fn add_groups<T: Letter, const N: usize>(before: u32, text: Elements<'_, T>) -> (u32, Elements<'_, T>) {
    let stride = const { 31_u32.wrapping_pow(N as u32) };
    let mut carried = before;
    let mut sums = [0_u32; N];
    for group in text.groups::<N>() {
        carried = carried.wrapping_mul(stride);
        for (sum, letter) in sums.iter_mut().zip(group) {
            *sum = sum.wrapping_mul(stride).wrapping_add(letter.into().into());
        }
    }
    let weighted = sums.into_iter().zip(const { weights::<N>() }).map(|(sum, weight)| sum.wrapping_mul(weight));
    (weighted.fold(carried, u32::wrapping_add), text.skip(text.len() / N * N))
}
