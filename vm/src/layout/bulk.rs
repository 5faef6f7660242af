//! Copying many bytes, and fetching them ahead.

use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
use std::ptr;

const PAGE: usize = 4096;
pub(crate) const CACHE_LINE: usize = 64;
/// `memmove` copies so many with vectors, and more with `rep movsb`.
const PIECE: usize = 2048;

/// As [`ptr::copy`]. On AMD's Zen 3 and 4, `rep movsb` is 30 times slower if the target lies just behind the source,
/// modulo a page. Such a copy is made in pieces.
///
/// # Safety
/// As for [`ptr::copy`].
#[inline]
pub(crate) unsafe fn copy(from: *const u8, to: *mut u8, size: usize) {
    // SAFETY: by the contract.
    unsafe {
        if size > PIECE && (1..CACHE_LINE).contains(&(to.addr().wrapping_sub(from.addr()) % PAGE)) {
            copy_in_pieces(from, to, size);
        } else {
            ptr::copy(from, to, size);
        }
    }
}

/// # Safety
/// As for [`ptr::copy`].
#[inline(never)]
unsafe fn copy_in_pieces(from: *const u8, to: *mut u8, size: usize) {
    let starts = (0..size).step_by(PIECE);
    // SAFETY: by the contract. The order is such that no piece is overwritten before it is read.
    let copy_piece = |start: usize| unsafe { ptr::copy(from.add(start), to.add(start), PIECE.min(size - start)) };
    if to.addr() > from.addr() { starts.rev().for_each(copy_piece) } else { starts.for_each(copy_piece) }
}

/// Starts to fetch the cache line at any address.
#[inline(always)]
pub(crate) fn prefetch(address: usize) {
    // SAFETY: it is only a hint, which never faults.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(ptr::without_provenance(address)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_pieces_copy_as_a_whole_does() {
        let original: Vec<u8> = (0..6 * PAGE).map(|index| (index % 251) as u8).collect();
        for (from, to) in [(0, 8), (0, PAGE + 1), (PAGE - 8, 0), (100, 100)] {
            let size = 3 * PAGE + 5;
            let mut expected = original.clone();
            expected.copy_within(from..from + size, to);
            let mut actual = original.clone();
            let start = actual.as_mut_ptr();
            // SAFETY: both ranges are in the vector.
            unsafe { copy(start.add(from), start.add(to), size) };
            assert!(actual == expected, "from {from} to {to}");
        }
    }
}
