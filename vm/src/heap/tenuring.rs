//! When objects become old. While a program builds large data, copying its objects out of eden is all waste.
//!
//! Compiled code marks no card for its first stores into an object from a buffer. So the nursery must be empty while
//! buffers are old, and the state changes only in a pause.
#![forbid(unsafe_code)]

use crate::layout::memory::MIB;

/// Eden's size during a probe.
pub(super) const PROBE: usize = 4 * MIB;
/// The bytes between two probes are wasted if the program has moved on to objects that die young. They are at least so
/// many, and one part in so many of the old generation.
const SHORTEST_STRETCH: usize = 64 * MIB;
const STRETCH_PARTS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tenuring {
    /// When they survive their second collection.
    Usual,
    /// When they survive their first, in a small eden. That shows whether most objects last.
    Probing,
    /// They are made in the old generation, since the program is building data that is too large for any eden.
    AtBirth { bytes_left: usize },
}

/// What a collection has found of some objects, in bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Survival {
    pub(super) before: usize,
    pub(super) after: usize,
}

impl Survival {
    fn is_high(self) -> bool {
        self.after > self.before / 4 * 3
    }
}

impl Tenuring {
    /// `newest` are as many bytes as the largest eden would hold; `None` if the heap has fewer.
    pub(super) fn after_full(newest: Option<Survival>) -> Tenuring {
        if newest.is_some_and(Survival::is_high) { Tenuring::Probing } else { Tenuring::Usual }
    }

    pub(super) fn after_minor(self, eden: Survival, old_size: usize) -> Tenuring {
        let stretch = (old_size / STRETCH_PARTS).max(SHORTEST_STRETCH);
        match self {
            Tenuring::Probing if eden.is_high() => Tenuring::AtBirth { bytes_left: stretch },
            Tenuring::AtBirth { .. } => Tenuring::Probing,
            _ => Tenuring::Usual,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_full_collection_makes_objects_start_old_and_any_probe_can_end_that() {
        let lasting = Survival { before: 100, after: 90 };
        let fleeting = Survival { before: 100, after: 60 };
        assert_eq!(Tenuring::Usual.after_minor(lasting, 0), Tenuring::Usual);
        assert_eq!(Tenuring::after_full(Some(fleeting)), Tenuring::Usual);

        let at_birth = Tenuring::after_full(Some(lasting)).after_minor(lasting, 0);
        assert_eq!(at_birth, Tenuring::AtBirth { bytes_left: SHORTEST_STRETCH });
        let probing = at_birth.after_minor(Survival::default(), 0);
        assert_eq!(probing.after_minor(lasting, 0), at_birth);
        assert_eq!(probing.after_minor(fleeting, 0), Tenuring::Usual);
    }
}
