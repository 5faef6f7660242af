//! Sorting a part of an array of numbers, with Rust's own sorts, which have no branch that depends on a comparison.
//! They want a slice, so they work on a copy.

use super::arrays::{Array, range};
use super::or_decline;
use crate::layout::{Obj, Primitive};

/// A sequence whose runs are this long on average is merged.
const LONG_RUN: usize = 64;

/// A signed integer. With `IS_FLOAT` it holds a float's bits; the library has set NaNs aside.
pub(super) trait Key: Primitive + Ord {
    /// Turns a float's bits into an integer of the same order, and back.
    fn flipped(self) -> Self;
}

impl Key for i32 {
    fn flipped(self) -> i32 {
        self ^ (self >> 31 & i32::MAX)
    }
}

impl Key for i64 {
    fn flipped(self) -> i64 {
        self ^ (self >> 63 & i64::MAX)
    }
}

/// `DualPivotQuicksort.sort(sorter, array, bits, low, high)`.
#[target_feature(enable = "avx2")]
pub(super) unsafe extern "C" fn sort<T: Key, const IS_FLOAT: bool>(
    _: Option<Obj<'_>>,
    array: Array<'_>,
    _: i32,
    low: i32,
    high: i32,
) -> i32 {
    // SAFETY: the method's array has elements of this width.
    let elements = unsafe { range::<T>(array, low, high.wrapping_sub(low)) };
    or_decline(elements.map(|elements| {
        let key = |value: T| if IS_FLOAT { value.flipped() } else { value };
        let mut keys: Vec<T> = elements.iter().map(key).collect();
        let descents = keys.array_windows().filter(|[earlier, later]| earlier > later).count();
        match descents.min(keys.len() - descents) {
            _ if descents == 0 => return 0,
            breaks if breaks < keys.len() / LONG_RUN => keys.sort(),
            _ => keys.sort_unstable(),
        }
        elements.write(keys.into_iter().map(key));
        0
    }))
}
