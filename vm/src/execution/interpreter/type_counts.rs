//! Counts the classes that reach one instruction.
//!
//! There are two rows. A class that finds both taken counts among the *others*, until those have outnumbered the weaker
//! row since it was last given away; the class then takes that row. All counts are halved now and then. So a class that
//! came early, and not since, ends up in no count at all.
#![forbid(unsafe_code)]

use std::cmp::Reverse;
use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::Relaxed;

use crate::layout::{AtomicMeta, Meta};
use crate::runtime::class::Class;
use crate::runtime::compiled::embedded::NoCollection;
use crate::runtime::vm;

/// The count at which all are halved.
const AGEING: u16 = 4096;
/// Half of the calls that a method gets before it is compiled.
pub(in crate::execution) const LONG_STREAK: u16 = 1000;

/// Threads race on it, so its counts are rough.
#[derive(Default)]
pub(in crate::execution) struct TypeCounts {
    classes: [AtomicMeta<Class>; 2],
    counts: [AtomicU16; 2],
    /// How often each row's class has come since any other did.
    streaks: [AtomicU16; 2],
    others: AtomicU16,
    /// The others since a row was last given away.
    misses: AtomicU16,
    nulls: AtomicU16,
}

/// The classes seen at one instruction.
#[derive(Clone, Debug, Default)]
pub struct TypeProfile {
    /// The most frequent, with their counts, the more frequent first.
    pub classes: Vec<(&'static Class, u32)>,
    /// How often it was some other class.
    pub others: u32,
    pub nulls: u32,
    /// A class that has had the instruction to itself for a long while.
    pub lately_only: Option<&'static Class>,
}

impl TypeCounts {
    #[inline(always)]
    pub(in crate::execution) fn record(&self, class: Option<&'static Class>) {
        match class {
            None => self.nulls.store(self.nulls.load(Relaxed).saturating_add(1), Relaxed),
            Some(class) if self.classes[0].load().points_to(class) => self.hit(0),
            Some(class) if self.classes[1].load().points_to(class) => self.hit(1),
            Some(class) => self.miss(class),
        }
    }

    /// Whether no class is known to be more frequent.
    #[inline(always)]
    pub(super) fn is_led_by(&self, class: &'static Class) -> bool {
        self.classes[1 - self.weaker_row()].load().points_to(class)
    }

    #[inline(always)]
    fn weaker_row(&self) -> usize {
        usize::from(self.counts[1].load(Relaxed) <= self.counts[0].load(Relaxed))
    }

    // These make no calls, which would give the interpreter's handlers a stack frame.
    #[inline(always)]
    fn hit(&self, row: usize) {
        self.streaks[row].store(self.streaks[row].load(Relaxed).saturating_add(1), Relaxed);
        self.streaks[1 - row].store(0, Relaxed);
        self.add(&self.counts[row]);
    }

    #[inline(always)]
    fn add(&self, counter: &AtomicU16) {
        let count = counter.load(Relaxed).saturating_add(1);
        counter.store(count, Relaxed);
        if count >= AGEING {
            std::hint::cold_path();
            for counter in [&self.counts[0], &self.counts[1], &self.others] {
                counter.store(counter.load(Relaxed) / 2, Relaxed);
            }
            // A null that was ever seen stays seen.
            self.nulls.store(self.nulls.load(Relaxed).div_ceil(2), Relaxed);
        }
    }

    #[inline(always)]
    fn miss(&self, class: &'static Class) {
        self.streaks.iter().for_each(|streak| streak.store(0, Relaxed));
        let row = if self.counts[0].load(Relaxed) == 0 { 0 } else { self.weaker_row() };
        let displaced = self.counts[row].load(Relaxed);
        let misses = self.misses.load(Relaxed);
        if misses < displaced {
            self.misses.store(misses + 1, Relaxed);
            return self.add(&self.others);
        }
        self.classes[row].store(class.pointer());
        self.counts[row].store(1, Relaxed);
        self.misses.store(0, Relaxed);
        self.others.store(self.others.load(Relaxed).saturating_add(displaced), Relaxed);
    }

    /// Their successors need not outnumber them. All that stays known is that there have been others.
    pub(in crate::execution) fn forget_dead_classes(&self) {
        for row in (0..2).filter(|&row| self.classes[row].load().get().is_some_and(Class::is_dead)) {
            self.counts[row].store(0, Relaxed);
            self.others.fetch_max(1, Relaxed);
            self.streaks[row].store(0, Relaxed);
            self.classes[row].store(Meta::NULL);
        }
    }

    pub(in crate::execution) fn read(&self) -> TypeProfile {
        let row = |row: usize| Some((self.classes[row].load().get()?, self.counts[row].load(Relaxed).into()));
        let mut classes: Vec<_> = [0, 1].into_iter().filter_map(row).filter(|&(_, count)| count > 0).collect();
        classes.sort_by_key(|&(_, count)| Reverse(count));
        let latest = [0, 1].into_iter().find(|&row| self.streaks[row].load(Relaxed) >= LONG_STREAK);
        TypeProfile {
            classes,
            others: self.others.load(Relaxed).into(),
            nulls: self.nulls.load(Relaxed).into(),
            lately_only: latest.and_then(|row| self.classes[row].load().get()),
        }
    }
}

impl TypeProfile {
    /// Keeps its classes loaded during the compilation. It has been read while collections were held off.
    pub(in crate::execution) fn keep_classes(&self, still: NoCollection) {
        self.all_classes().for_each(|class| vm().code.embedded.keep_class(class, still));
    }

    pub(in crate::execution) fn has_dead_classes(&self) -> bool {
        self.all_classes().any(Class::is_dead)
    }

    fn all_classes(&self) -> impl Iterator<Item = &'static Class> {
        self.classes.iter().map(|&(class, _)| class).chain(self.lately_only)
    }

    /// Of the classes, without the nulls.
    pub(in crate::execution) fn total(&self) -> u32 {
        self.others + self.classes.iter().map(|&(_, count)| count).sum::<u32>()
    }

    /// The profile of a site that behaves as each of the two for half of the time.
    pub(in crate::execution) fn blend(&self, other: &TypeProfile) -> TypeProfile {
        const SCALE: u32 = 1024;
        let mut blend = TypeProfile::default();
        for part in [self, other] {
            let share = |count: u32| (count * SCALE).div_ceil(part.total().max(1));
            blend.others += share(part.others);
            for &(class, count) in &part.classes {
                match blend.classes.iter_mut().find(|(known, _)| *known == class) {
                    Some((_, sum)) => *sum += share(count),
                    None => blend.classes.push((class, share(count))),
                }
            }
        }
        blend.classes.sort_by_key(|&(_, count)| Reverse(count));
        blend
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nulls_age_with_the_objects_and_are_never_forgotten() {
        let nulls_after = |objects: u32, nulls_at: fn(u32) -> u32| {
            let counts = TypeCounts::default();
            for turn in 0..objects {
                (0..nulls_at(turn)).for_each(|_| counts.record(None));
                counts.add(&counts.others);
            }
            counts.read()
        };
        let mixed = nulls_after(100_000, |_| 2);
        assert!(mixed.nulls.abs_diff(2 * mixed.others) <= 2, "{mixed:?}");
        assert_eq!(nulls_after(100_000, |turn| u32::from(turn == 0)).nulls, 1);
    }
}
