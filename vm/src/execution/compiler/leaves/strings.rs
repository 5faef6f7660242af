//! Searching, hashing and coding Latin-1 text. The Java methods' signatures say what each array holds, which is the
//! contract of every function here.

use std::mem::MaybeUninit;

use super::LeafCall;
use super::arrays::{Array, range};
use crate::layout::{Elements, Obj};

type Text<'t> = Elements<'t, u8>;

/// Up to this length a plain loop is done before a vector search has started.
const SHORT_TEXT: usize = 12;
/// A long text is copied and searched in parts of this size.
const WINDOW: usize = 2048;
const LONGEST_WORD: usize = WINDOW / 4;

fn position(found: Option<usize>, start: i32) -> i32 {
    found.map_or(-1, |index| start + index as i32)
}

#[inline(always)]
fn find_letter(text: Text<'_>, wanted: u8) -> Option<usize> {
    if text.len() <= SHORT_TEXT {
        return text.iter().position(|letter| letter == wanted);
    }
    // SAFETY: the text is that long.
    let found = unsafe { libc::memchr(text.pointer().cast(), wanted.into(), text.len()) };
    (!found.is_null()).then(|| found.addr() - text.pointer().addr())
}

pub(super) unsafe extern "C" fn index_of_char(text: Array<'_>, wanted: i32, start: i32, end: i32) -> i32 {
    // SAFETY: it is a `byte[]`.
    let Some(text) = (unsafe { range(text, start, end.wrapping_sub(start)) }) else { return LeafCall::DECLINED };
    position(find_letter(text, wanted as u8), start)
}

pub(super) unsafe extern "C" fn index_of(text: Array<'_>, end: i32, word: Array<'_>, length: i32, start: i32) -> i32 {
    // SAFETY: both are `byte[]`.
    let (text, word) = unsafe { (range(text, start, end.saturating_sub(start).max(0)), range(word, 0, length)) };
    match text.zip(word) {
        Some((text, word)) if (1..=LONGEST_WORD).contains(&word.len()) => position(find_word(text, word), start),
        _ => LeafCall::DECLINED,
    }
}

#[inline(always)]
fn find_word(text: Text<'_>, word: Text<'_>) -> Option<usize> {
    /// Preparing a real search takes as long as trying so many places where the first letter is.
    const FIRST_TRIES: usize = 8;
    let first = word.iter().next()?;
    let mut at = 0;
    for _ in 0..FIRST_TRIES {
        at += find_letter(text.skip(at), first)?;
        let candidate = text.range(at..at + word.len())?;
        if candidate.iter().zip(word.iter()).all(|(found, wanted)| found == wanted) {
            return Some(at);
        }
        at += 1;
    }
    Some(at + search(text.skip(at), word)?)
}

#[inline(never)]
fn search(text: Text<'_>, word: Text<'_>) -> Option<usize> {
    let mut word_buffer = [MaybeUninit::uninit(); LONGEST_WORD];
    let mut window = [MaybeUninit::uninit(); WINDOW];
    let word = word.copy_to(&mut word_buffer);
    if text.len() <= WINDOW {
        return memchr::memmem::find(text.copy_to(&mut window), word);
    }
    let finder = memchr::memmem::Finder::new(word);
    // The parts overlap, so that one of them holds the whole word.
    let mut starts = (0..text.len()).step_by(WINDOW - word.len());
    starts.find_map(|start| Some(start + finder.find(text.skip(start).copy_to(&mut window))?))
}

/// Four letters at a time, so that the multiplications do not wait for one another.
pub(super) unsafe extern "C" fn hash(text: Array<'_>) -> i32 {
    // SAFETY: it is a `byte[]`.
    let text: Text = unsafe { range(text, 0, text.map_or(0, Obj::length) as i32) }.unwrap_or_default();
    let step = |hash: i32, letter: u8| hash.wrapping_mul(31).wrapping_add(i32::from(letter));
    let mut hash = 0_i32;
    let mut start = 0;
    while let Some(group) = text.range(start..start + 4) {
        hash = hash.wrapping_mul(31_i32.pow(4)).wrapping_add(group.iter().fold(0, step));
        start += 4;
    }
    text.skip(start).iter().fold(hash, step)
}

/// How many letters from the start are ASCII.
#[inline(always)]
fn ascii_prefix(text: Text<'_>) -> usize {
    const HIGH_BITS: u64 = u64::from_ne_bytes([0x80; 8]);
    let is_ascii_at = |start| text.group(start).is_some_and(|word| u64::from_ne_bytes(word) & HIGH_BITS == 0);
    let mut length = 0;
    while text.group::<32>(length).is_some_and(|group| group.is_ascii()) {
        length += 32;
    }
    while is_ascii_at(length) {
        length += 8;
    }
    // One more word, which overlaps those, covers what is left.
    if text.len() < length + 8 && text.len().checked_sub(8).is_some_and(is_ascii_at) {
        return text.len();
    }
    length + text.skip(length).iter().take_while(u8::is_ascii).count()
}

pub(super) unsafe extern "C" fn has_negatives(text: Array<'_>, start: i32, count: i32) -> i32 {
    // SAFETY: it is a `byte[]`.
    unsafe { range(text, start, count) }.map_or(LeafCall::DECLINED, |text| (ascii_prefix(text) < text.len()).into())
}

pub(super) unsafe extern "C" fn count_positives(text: Array<'_>, start: i32, count: i32) -> i32 {
    // SAFETY: it is a `byte[]`.
    unsafe { range(text, start, count) }.map_or(LeafCall::DECLINED, |text| ascii_prefix(text) as i32)
}

pub(super) unsafe extern "C" fn inflate(from: Array<'_>, start: i32, to: Array<'_>, to_start: i32, count: i32) -> i32 {
    // SAFETY: a `byte[]` and a `char[]`.
    let (from, to) = unsafe { (range::<u8>(from, start, count), range::<u16>(to, to_start, count)) };
    let Some((from, to)) = from.zip(to) else { return LeafCall::DECLINED };
    to.write(from.iter().map(u16::from));
    0
}

/// Declines text that is not all Latin-1.
pub(super) unsafe extern "C" fn compress(from: Array<'_>, start: i32, to: Array<'_>, to_start: i32, count: i32) -> i32 {
    // SAFETY: a `char[]` and a `byte[]`.
    let (from, to) = unsafe { (range::<u16>(from, start, count), range::<u8>(to, to_start, count)) };
    let Some((from, to)) = from.zip(to) else { return LeafCall::DECLINED };
    if from.iter().fold(0, |all, letter| all | letter) > 0xff {
        return LeafCall::DECLINED;
    }
    to.write(from.iter().map(|letter| letter as u8));
    count
}
