//! Searching, hashing and coding Latin-1 text. The Java methods' signatures say what each array holds, which is what
//! every `unsafe` block here rests on.

use std::cell::Cell;

use super::LeafCall;
use super::arrays::{Array, bytes, range};
use crate::heap::Obj;

/// Up to this length a plain loop is done before a vector search has started.
const SHORT_TEXT: usize = 12;

fn position(found: Option<usize>, start: i32) -> i32 {
    found.map_or(-1, |index| start + index as i32)
}

pub(super) unsafe extern "C" fn index_of_char(text: Array<'_>, wanted: i32, start: i32, end: i32) -> i32 {
    // SAFETY: it is a `byte[]`.
    let Some(text) = (unsafe { bytes(text, start, end.wrapping_sub(start)) }) else { return LeafCall::DECLINED };
    if text.len() <= SHORT_TEXT {
        return position(text.iter().position(|letter| *letter == wanted as u8), start);
    }
    position(memchr::memchr(wanted as u8, text), start)
}

pub(super) unsafe extern "C" fn index_of(text: Array<'_>, end: i32, word: Array<'_>, length: i32, start: i32) -> i32 {
    // SAFETY: both are `byte[]`.
    let (Some(text), Some(word @ [first, ..])) =
        (unsafe { (bytes(text, start, end.saturating_sub(start).max(0)), bytes(word, 0, length)) })
    else {
        return LeafCall::DECLINED;
    };
    /// Preparing a real search takes as long as trying so many places where the first letter is.
    const FIRST_TRIES: usize = 8;
    let matches = |&at: &usize| text.len() - at >= word.len() && text[at..].iter().zip(word).all(|(a, b)| a == b);
    let mut places = memchr::memchr_iter(*first, text);
    let early = places.by_ref().take(FIRST_TRIES).find(matches);
    let late = || places.next().and_then(|at| Some(at + memchr::memmem::find(&text[at..], word)?));
    position(early.or_else(late), start)
}

/// Four letters at a time, so that the multiplications do not wait for one another.
pub(super) unsafe extern "C" fn hash(text: Array<'_>) -> i32 {
    // SAFETY: it is a `byte[]`.
    let text = unsafe { bytes(text, 0, text.map_or(0, Obj::length) as i32) }.unwrap_or_default();
    let step = |hash: i32, letter: &u8| hash.wrapping_mul(31).wrapping_add(i32::from(*letter));
    let (groups, rest) = text.as_chunks::<4>();
    let join = |hash: i32, group: &[u8; 4]| hash.wrapping_mul(31_i32.pow(4)).wrapping_add(group.iter().fold(0, step));
    rest.iter().fold(groups.iter().fold(0, join), step)
}

pub(super) unsafe extern "C" fn has_negatives(text: Array<'_>, start: i32, count: i32) -> i32 {
    // SAFETY: it is a `byte[]`.
    unsafe { bytes(text, start, count) }.map_or(LeafCall::DECLINED, |text| (!text.is_ascii()).into())
}

pub(super) unsafe extern "C" fn count_positives(text: Array<'_>, start: i32, count: i32) -> i32 {
    // SAFETY: it is a `byte[]`.
    let Some(text) = (unsafe { bytes(text, start, count) }) else { return LeafCall::DECLINED };
    if text.is_ascii() { count } else { text.iter().take_while(|letter| letter.is_ascii()).count() as i32 }
}

pub(super) unsafe extern "C" fn inflate(from: Array<'_>, start: i32, to: Array<'_>, to_start: i32, count: i32) -> i32 {
    // SAFETY: a `byte[]` and a `char[]`.
    let (Some(from), Some(to)) = (unsafe { (bytes(from, start, count), range::<u16>(to, to_start, count)) }) else {
        return LeafCall::DECLINED;
    };
    to.iter().zip(from).for_each(|(cell, letter)| cell.set((*letter).into()));
    0
}

/// Declines text that is not all Latin-1.
pub(super) unsafe extern "C" fn compress(from: Array<'_>, start: i32, to: Array<'_>, to_start: i32, count: i32) -> i32 {
    // SAFETY: a `char[]` and a `byte[]`.
    match unsafe { (range::<u16>(from, start, count), range::<u8>(to, to_start, count)) } {
        (Some(from), Some(to)) if from.iter().map(Cell::get).fold(0, |all, letter| all | letter) <= 0xff => {
            to.iter().zip(from).for_each(|(cell, letter)| cell.set(letter.get() as u8));
            count
        }
        _ => LeafCall::DECLINED,
    }
}
