//! Between Latin-1 and UTF-16. The wide side is a `char[]` or a string's `byte[]`.

use std::arch::x86_64::*;

use crate::execution::compiler::leaves::arrays::{Array, letters, range};
use crate::execution::compiler::leaves::or_decline;
use crate::execution::compiler::leaves::vectors::*;
use crate::layout::Elements;

/// The letters that one step converts.
const STEP: usize = 16;

/// # Safety
/// It is null or a `byte[]`.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn ascii_prefix(array: Array<'_>, start: i32, count: i32) -> Option<usize> {
    // SAFETY: by the contract, so the text is in the heap.
    unsafe {
        let text = range::<u8>(array, start, count)?;
        Some(first_marked(text.len(), |at| top_bits(load_beyond(text, at))).unwrap_or(text.len()))
    }
}

#[target_feature(enable = "avx2")]
pub(crate) unsafe extern "C" fn has_negatives(text: Array<'_>, start: i32, count: i32) -> i32 {
    // SAFETY: it is a `byte[]`.
    or_decline(unsafe { ascii_prefix(text, start, count) }.map(|ascii| (ascii < count as usize).into()))
}

#[target_feature(enable = "avx2")]
pub(crate) unsafe extern "C" fn count_positives(text: Array<'_>, start: i32, count: i32) -> i32 {
    // SAFETY: it is a `byte[]`.
    or_decline(unsafe { ascii_prefix(text, start, count) })
}

#[target_feature(enable = "avx2")]
pub(crate) unsafe extern "C" fn inflate(from: Array<'_>, start: i32, to: Array<'_>, to_start: i32, count: i32) -> i32 {
    // SAFETY: a `byte[]` and an array of primitives.
    let ranges = unsafe { range::<u8>(from, start, count).zip(letters::<u16>(to, to_start, count)) };
    or_decline(ranges.map(|(from, to)| {
        let Some(last) = from.len().checked_sub(STEP) else {
            to.write(from.iter().map(u16::from));
            return 0;
        };
        let widen = |at: usize| store_wide(to.bytes(), 2 * at, _mm256_cvtepu8_epi16(load(from, at)));
        (0..last).step_by(STEP).for_each(widen);
        widen(last);
        0
    }))
}

/// Copies the letters up to the first that is above `HIGHEST`, and says how many those are. An older JDK's `compress`
/// gives 0 where it stops early, but its callers only compare the result with the count.
#[target_feature(enable = "avx2")]
pub(crate) unsafe extern "C" fn narrow<const HIGHEST: u16>(
    from: Array<'_>,
    start: i32,
    to: Array<'_>,
    to_start: i32,
    count: i32,
) -> i32 {
    // SAFETY: an array of primitives and a `byte[]`.
    let ranges = unsafe { letters::<u16>(from, start, count).zip(range::<u8>(to, to_start, count)) };
    or_decline(ranges.map(|(from, to)| copy_while_narrow::<HIGHEST>(from, to)))
}

#[inline]
#[target_feature(enable = "avx2")]
fn copy_while_narrow<const HIGHEST: u16>(from: Elements<'_, u16>, to: Bytes<'_>) -> usize {
    let too_high = _mm256_set1_epi16(!HIGHEST as i16);
    let copies_step = |at: usize| {
        let wide = load_wide(from.bytes(), 2 * at);
        let fits = _mm256_testz_si256(wide, too_high) != 0;
        if fits {
            store(to, at, _mm_packus_epi16(_mm256_castsi256_si128(wide), _mm256_extracti128_si256::<1>(wide)));
        }
        fits
    };
    let mut done = 0;
    while done + STEP <= from.len() && copies_step(done) {
        done += STEP;
    }
    // One more step, which overlaps those, covers what is left.
    if done > 0 && done + STEP > from.len() && copies_step(from.len() - STEP) {
        return from.len();
    }
    for letter in from.skip(done).iter().take_while(|&letter| letter <= HIGHEST) {
        to.set_group(done, [letter as u8]);
        done += 1;
    }
    done
}
