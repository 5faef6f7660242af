//! 64 letters at a time, by looking them up in a vector, after Muła and Lemire (2020). Each function says how many groups
//! of three bytes and four letters it has done.

use std::arch::x86_64::*;

use super::{BASIC_LETTERS, URL_LETTERS};
use crate::execution::compiler::leaves::full_vectors::{FULL, bytes_of_full, full_vector, store_full};
use crate::execution::compiler::leaves::vectors::Bytes;

/// The groups in a vector of letters.
const GROUPS: usize = FULL / 4;
const NO_DIGIT: u8 = 0x80;

const fn alphabet(last_letters: [u8; 2]) -> [u8; FULL] {
    let mut letters = *b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789..";
    [letters[62], letters[63]] = last_letters;
    letters
}

/// For each character of ASCII.
const fn digits(last_letters: [u8; 2]) -> [[u8; FULL]; 2] {
    let mut digits = [[NO_DIGIT; FULL]; 2];
    let mut digit = 0;
    while digit < FULL {
        let letter = alphabet(last_letters)[digit] as usize;
        digits[letter / FULL][letter % FULL] = digit as u8;
        digit += 1;
    }
    digits
}

/// The permutation that takes each group's `picks` from a source whose groups have `size` bytes.
const fn in_each_group(size: usize, picks: &[usize]) -> [u8; FULL] {
    let mut places = [0; FULL];
    let mut index = 0;
    while index < GROUPS * picks.len() {
        places[index] = (index / picks.len() * size + picks[index % picks.len()]) as u8;
        index += 1;
    }
    places
}

/// `to` has room for all of `from`.
#[target_feature(enable = "avx512vbmi")]
pub(super) fn encode(from: Bytes<'_>, to: Bytes<'_>, is_url: bool) -> usize {
    let letters = full_vector(if is_url { const { alphabet(URL_LETTERS) } } else { const { alphabet(BASIC_LETTERS) } });
    let to_numbers = full_vector(const { in_each_group(3, &[2, 1, 0, 0]) });
    let digit_starts = _mm512_set1_epi64(i64::from_le_bytes([18, 12, 6, 0, 50, 44, 38, 32]));
    let mut done = 0;
    while let Some(bytes) = from.group(3 * done) {
        let numbers = _mm512_permutexvar_epi8(to_numbers, full_vector(bytes));
        let digits = _mm512_multishift_epi64_epi8(digit_starts, numbers);
        store_full(to, 4 * done, _mm512_permutexvar_epi8(digits, letters));
        done += GROUPS;
    }
    done
}

/// Stops before a vector that has anything but letters of the alphabet.
#[target_feature(enable = "avx512vbmi")]
pub(super) fn decode(from: Bytes<'_>, to: Bytes<'_>, is_url: bool) -> usize {
    let tables = if is_url { const { digits(URL_LETTERS) } } else { const { digits(BASIC_LETTERS) } };
    let [lower, upper] = tables.map(full_vector);
    let to_bytes = full_vector(const { in_each_group(4, &[2, 1, 0]) });
    let mut done = 0;
    while let Some((letters, room)) = from.group(4 * done).zip(to.range(3 * done..3 * (done + GROUPS))) {
        let letters = full_vector(letters);
        let digits = _mm512_permutex2var_epi8(lower, letters, upper);
        if _mm512_movepi8_mask(_mm512_or_si512(letters, digits)) != 0 {
            break;
        }
        let pairs = _mm512_maddubs_epi16(digits, _mm512_set1_epi16(0x0140));
        let numbers = _mm512_madd_epi16(pairs, _mm512_set1_epi32(0x0001_1000));
        let bytes = bytes_of_full(_mm512_permutexvar_epi8(to_bytes, numbers));
        room.set_group(0, *bytes.first_chunk::<{ 3 * GROUPS }>().expect("a vector has more"));
        done += GROUPS;
    }
    done
}
