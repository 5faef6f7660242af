//! Base64's whole groups, 32 letters at a time, after Muła and Lemire (2018). The library deals with padding and errors.

mod full;

use std::arch::x86_64::*;
use std::hint::black_box;

use crate::execution::compiler::leaves::arrays::{Array, range};
use crate::execution::compiler::leaves::full_vectors::{FULL, has_full_vectors};
use crate::execution::compiler::leaves::or_decline;
use crate::execution::compiler::leaves::vectors::*;
use crate::layout::Obj;

/// The bytes that one wide vector of letters stands for.
const STEP: usize = WIDE / 4 * 3;

/// The letters for 62 and 63.
const BASIC_LETTERS: [u8; 2] = *b"+/";
const URL_LETTERS: [u8; 2] = *b"-_";

/// What turns a digit into its letter. Row 0 is for the capitals, 1 for the small letters, 2 to 11 for the figures, and
/// 12 and 13 for the last two.
const fn offsets([letter_62, letter_63]: [u8; 2]) -> [u8; 16] {
    let mut offsets = [b'0'.wrapping_sub(52); 16];
    offsets[0] = b'A';
    offsets[1] = b'a' - 26;
    offsets[12] = letter_62.wrapping_sub(62);
    offsets[13] = letter_63.wrapping_sub(63);
    offsets
}

/// The same 16 bytes in both halves.
#[inline]
#[target_feature(enable = "avx2")]
fn twice(bytes: [u8; 16]) -> __m256i {
    _mm256_broadcastsi128_si256(vector(bytes))
}

/// The first few bytes, and zeros behind them.
#[inline(always)]
fn padded(bytes: Bytes<'_>) -> [u8; WIDE] {
    let mut copy = [0; WIDE];
    copy.iter_mut().zip(bytes.iter()).for_each(|(copy, byte)| *copy = byte);
    copy
}

#[target_feature(enable = "avx2")]
pub(crate) unsafe extern "C" fn encode(
    _: Obj<'_>,
    from: Array<'_>,
    start: i32,
    end: i32,
    to: Array<'_>,
    to_start: i32,
    is_url: i32,
) -> i32 {
    let encode = || {
        let count = end.checked_sub(start).filter(|count| count % 3 == 0 && from != to)?;
        // SAFETY: both are `byte[]`.
        let (mut from, mut to) =
            unsafe { (range::<u8>(from, start, count)?, range::<u8>(to, to_start, (count / 3).checked_mul(4)?)?) };
        if from.len() >= FULL && has_full_vectors() {
            // SAFETY: the processor has them.
            let groups = unsafe { full::encode(from, to, is_url != 0) };
            (from, to) = (from.skip(3 * groups), to.skip(4 * groups));
        }
        let offsets =
            twice(if is_url != 0 { const { offsets(URL_LETTERS) } } else { const { offsets(BASIC_LETTERS) } });
        // LLVM would turn multiplications by these into many more shifts.
        let factors = black_box([_mm256_set1_epi32(0x0400_0040), _mm256_set1_epi32(0x0100_0010)]);
        // SAFETY: the bytes are in the heap, and `from` has three for every four of `to`.
        let letters = |step: usize| letters_for(unsafe { load_beyond(from, step * STEP) }, factors, offsets);
        let whole = to.len() / WIDE;
        for step in 0..whole {
            store_wide(to, step * WIDE, letters(step));
        }
        to.skip(whole * WIDE).write(bytes_of_wide(letters(whole)));
        Some(0)
    };
    or_decline(encode())
}

/// Of the first [`STEP`] bytes.
#[inline]
#[target_feature(enable = "avx2")]
fn letters_for(bytes: __m256i, [down, up]: [__m256i; 2], offsets: __m256i) -> __m256i {
    let halves = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 1, 2, 0, 3, 4, 5, 0));
    let groups = _mm256_shuffle_epi8(halves, twice([1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10]));
    // Multiplications move each six bits to a byte of their own.
    let even = _mm256_mulhi_epu16(_mm256_and_si256(groups, _mm256_set1_epi32(0x0fc0_fc00)), down);
    let odd = _mm256_mullo_epi16(_mm256_and_si256(groups, _mm256_set1_epi32(0x003f_03f0)), up);
    let digits = _mm256_or_si256(even, odd);

    let beyond_letters = _mm256_subs_epu8(digits, _mm256_set1_epi8(51));
    let rows = _mm256_sub_epi8(beyond_letters, _mm256_cmpgt_epi8(digits, _mm256_set1_epi8(25)));
    _mm256_add_epi8(digits, _mm256_shuffle_epi8(offsets, rows))
}

/// Stops at the first group that has anything but letters of the alphabet, and says how many bytes it has written.
#[target_feature(enable = "avx2")]
pub(crate) unsafe extern "C" fn decode(
    _: Obj<'_>,
    from: Array<'_>,
    start: i32,
    end: i32,
    to: Array<'_>,
    to_start: i32,
    is_url: i32,
) -> i32 {
    let decode = || {
        let room = (to?.length() as i32).checked_sub(to_start).filter(|_| from != to)?;
        // SAFETY: both are `byte[]`.
        let (from, to) =
            unsafe { (range::<u8>(from, start, end.checked_sub(start)?)?, range::<u8>(to, to_start, room)?) };
        let last_letters = if is_url != 0 { URL_LETTERS } else { BASIC_LETTERS };
        let suits_full_vectors = from.len() >= FULL && has_full_vectors();
        // SAFETY: the processor has them.
        let groups = if suits_full_vectors { unsafe { full::decode(from, to, is_url != 0) } } else { 0 };
        let mut written = 3 * groups;
        for at in (4 * groups..from.len()).step_by(WIDE) {
            let letters = from.group(at).unwrap_or_else(|| padded(from.skip(at)));
            let (bytes, valid) = bytes_for(wide_vector(letters), last_letters);
            let bytes = bytes_of_wide(bytes);
            if valid < WIDE {
                let count = valid / 4 * 3;
                to.range(written..written + count)?.write(bytes);
                return Some(written + count);
            }
            to.range(written..written + STEP)?.set_group(0, *bytes.first_chunk::<STEP>()?);
            written += STEP;
        }
        Some(written)
    };
    or_decline(decode())
}

/// The bytes, and how many letters from the first on are of the alphabet.
#[inline]
#[target_feature(enable = "avx2")]
fn bytes_for(letters: __m256i, [letter_62, letter_63]: [u8; 2]) -> (__m256i, usize) {
    let splat = |byte: u8| _mm256_set1_epi8(byte as i8);
    let mut is_valid = _mm256_setzero_si256();
    let mut offsets = _mm256_setzero_si256();
    let runs = [
        (b'A', b'Z', 0_u8),
        (b'a', b'z', 26),
        (b'0', b'9', 52),
        (letter_62, letter_62, 62),
        (letter_63, letter_63, 63),
    ];
    for (first, last, digit) in runs {
        let is_inside =
            _mm256_andnot_si256(_mm256_cmpgt_epi8(letters, splat(last)), _mm256_cmpgt_epi8(letters, splat(first - 1)));
        is_valid = _mm256_or_si256(is_valid, is_inside);
        offsets = _mm256_or_si256(offsets, _mm256_and_si256(is_inside, splat(digit.wrapping_sub(first))));
    }
    let digits = _mm256_add_epi8(letters, offsets);
    let pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(0x0140));
    let groups = _mm256_madd_epi16(pairs, _mm256_set1_epi32(0x0001_1000));
    let halves = _mm256_shuffle_epi8(groups, twice([2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 0, 0, 0, 0]));
    let bytes = _mm256_permutevar8x32_epi32(halves, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0));
    (bytes, top_bits(is_valid).trailing_ones() as usize)
}
