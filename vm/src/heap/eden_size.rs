//! How large eden should be. A small one stays in the processor's cache, and a large one is collected less often.
#![forbid(unsafe_code)]

use std::time::{Duration, Instant};

use crate::layout::memory::MIB;

pub(super) const FIRST_EDEN: usize = 4 * MIB;
/// About what the last-level cache holds.
const CACHED_EDEN: usize = 16 * MIB;
/// Beyond this, eden is never larger than what has survived.
pub(super) const ROOMY_EDEN: usize = 64 * MIB;

/// Eden doubles while minor collections take more than one part in this many of the time.
const TOLERATED_OVERHEAD: u32 = 25;
/// About what it adds to a pause that other threads must be put to sleep, and woken again.
const STOPPING_OTHERS: Duration = Duration::from_micros(60);
/// About how much longer it takes to fill [`CACHED_EDEN`] bytes that are not in the cache. Fewer pauses are not worth
/// that if they are shorter.
const MISSING_THE_CACHE: Duration = Duration::from_micros(500);
/// Eden halves while they take less than one part in this many.
const NEGLIGIBLE_OVERHEAD: u32 = 400;
const EASY_MINORS_BEFORE_SHRINKING: u32 = 8;

pub(super) enum Resize {
    Double,
    Halve,
}

/// Times the minor collections.
pub(super) struct Overhead {
    last_minor_end: Instant,
    /// How many in a row have cost next to nothing.
    easy_minors: u32,
}

impl Overhead {
    pub(super) fn new() -> Overhead {
        Overhead { last_minor_end: Instant::now(), easy_minors: 0 }
    }

    /// `allocators` is the number of threads that have made objects since the collection before.
    pub(super) fn after_minor(&mut self, start: Instant, allocators: u32, eden_size: usize) -> Option<Resize> {
        let now = Instant::now();
        let pause = now - start + if allocators > 1 { STOPPING_OTHERS } else { Duration::ZERO };
        let period = now - self.last_minor_end;
        self.last_minor_end = now;

        let is_easy = pause * NEGLIGIBLE_OVERHEAD <= period;
        self.easy_minors = if is_easy { self.easy_minors.saturating_add(1) } else { 0 };
        let is_better_cached = eden_size >= CACHED_EDEN && pause < MISSING_THE_CACHE;
        if pause * TOLERATED_OVERHEAD > period && !is_better_cached {
            return Some(Resize::Double);
        }
        (self.easy_minors > EASY_MINORS_BEFORE_SHRINKING).then_some(Resize::Halve)
    }
}
