//! Finding a letter or a word, and comparing Latin-1 with UTF-16.

use std::arch::x86_64::*;

use crate::execution::compiler::leaves::LeafCall;
use crate::execution::compiler::leaves::arrays::{Array, text};
use crate::execution::compiler::leaves::vectors::{WIDE, first_marked, load_beyond, top_bits};
use crate::layout::{Elements, Primitive};

/// `u8` for Latin-1, and `u16` for UTF-16.
pub(crate) trait Letter: Primitive + Into<u16> {}

impl Letter for u8 {}
impl Letter for u16 {}

/// A bit for each byte of the letters that are `wanted`, in the vector at byte `start`.
///
/// # Safety
/// As for [`load_beyond`].
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn marks<T: Letter>(text: Elements<'_, T>, start: usize, wanted: u16) -> u32 {
    // SAFETY: by the contract.
    let letters = unsafe { load_beyond(text.bytes(), start) };
    top_bits(match size_of::<T>() {
        1 => _mm256_cmpeq_epi8(letters, _mm256_set1_epi8(wanted as i8)),
        _ => _mm256_cmpeq_epi16(letters, _mm256_set1_epi16(wanted as i16)),
    })
}

fn between<T: Letter>(all: Elements<'_, T>, start: i32, end: i32) -> Option<Elements<'_, T>> {
    all.range(usize::try_from(start).ok()?..usize::try_from(end).ok()?)
}

fn position(found: Option<usize>, start: i32) -> i32 {
    found.map_or(-1, |index| start + index as i32)
}

#[target_feature(enable = "avx2")]
pub(crate) unsafe extern "C" fn index_of_letter<T: Letter>(array: Array<'_>, wanted: i32, start: i32, end: i32) -> i32 {
    // SAFETY: it is a `byte[]`.
    let letters = between(unsafe { text::<T>(array) }, start, end).filter(|_| array.is_some());
    let is_letter = size_of::<T>() == 1 || u16::try_from(wanted).is_ok();
    let Some(letters) = letters.filter(|_| is_letter) else { return LeafCall::DECLINED };
    if size_of::<T>() == 1 && wanted as u32 > 0xff {
        return -1;
    }
    // SAFETY: the letters are in the heap.
    let found = first_marked(letters.bytes().len(), |at| unsafe { marks(letters, at, wanted as u16) });
    position(found.map(|offset| offset / size_of::<T>()), start)
}

/// A text of `T`s and a word of `W`s.
#[target_feature(enable = "avx2")]
pub(crate) unsafe extern "C" fn index_of<T: Letter, W: Letter>(
    array: Array<'_>,
    end: i32,
    word: Array<'_>,
    length: i32,
    start: i32,
) -> i32 {
    // SAFETY: both are `byte[]`.
    let (letters, word) =
        unsafe { (between(text::<T>(array), start.min(end), end), between(text::<W>(word), 0, length)) };
    match letters.zip(word) {
        // SAFETY: the letters are in the heap.
        Some((letters, word)) if word.len() > 0 && array.is_some() => position(unsafe { find(letters, word) }, start),
        _ => LeafCall::DECLINED,
    }
}

/// Looks closer only where the word's first and last letters are both in place.
///
/// # Safety
/// The text is in the heap.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn find<T: Letter, W: Letter>(text: Elements<'_, T>, word: Elements<'_, W>) -> Option<usize> {
    let first = word.iter().next()?.into();
    let last = word.iter().next_back()?.into();
    let places = text.len().checked_sub(word.len())? + 1;
    let ends = text.skip(word.len() - 1);
    let one_bit_each = if size_of::<T>() == 1 { u32::MAX } else { 0x5555_5555 };
    for start in (0..places * size_of::<T>()).step_by(WIDE) {
        // SAFETY: by the contract, and `ends` has a letter for each place.
        let mut candidates = unsafe { marks(text, start, first) & marks(ends, start, last) & one_bit_each };
        while candidates != 0 {
            let place = (start + candidates.trailing_zeros() as usize) / size_of::<T>();
            let candidate = text.range(place..place + word.len())?;
            // SAFETY: both are in the heap.
            if word.len() <= 2 || unsafe { first_difference(candidate, word) }.is_none() {
                return Some(place);
            }
            candidates &= candidates - 1;
        }
    }
    None
}

/// Among as many letters as `narrower` has, of which `wider` has no fewer.
///
/// # Safety
/// Both are in the heap.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn first_difference<T: Letter, W: Letter>(wider: Elements<'_, T>, narrower: Elements<'_, W>) -> Option<usize> {
    let ratio = size_of::<T>() / size_of::<W>();
    let differences = |at: usize| {
        // SAFETY: by the contract.
        let (wide, narrow) = unsafe { (load_beyond(wider.bytes(), at), load_beyond(narrower.bytes(), at / ratio)) };
        let widened = if ratio == 1 { narrow } else { _mm256_cvtepu8_epi16(_mm256_castsi256_si128(narrow)) };
        !top_bits(_mm256_cmpeq_epi8(wide, widened))
    };
    first_marked(narrower.len() * size_of::<T>(), differences).map(|offset| offset / size_of::<T>())
}

#[target_feature(enable = "avx2")]
pub(crate) unsafe extern "C" fn compare_mixed(
    latin1: Array<'_>,
    utf16: Array<'_>,
    latin1_length: i32,
    utf16_length: i32,
) -> i32 {
    // SAFETY: both are `byte[]`, whose lengths the caller has read.
    let (narrow, wide) = unsafe { (text::<u8>(latin1), text::<u16>(utf16)) };
    let common = (latin1_length.min(utf16_length).max(0) as usize).min(narrow.len()).min(wide.len());
    // SAFETY: both are in the heap.
    let first = narrow.range(0..common).and_then(|narrow| unsafe { first_difference(wide, narrow) });
    match first.and_then(|index| narrow.group(index).zip(wide.group(index))) {
        Some(([narrow], [wide])) => i32::from(narrow) - i32::from(wide),
        None => latin1_length.wrapping_sub(utf16_length),
    }
}
