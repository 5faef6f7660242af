//! The counts that `--stats` prints.
#![forbid(unsafe_code)]

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

macro_rules! counts {
    ($($name:ident $label:literal,)*) => {
        #[derive(Clone, Copy)]
        pub(crate) enum Count { $($name),* }
        const LABELS: &[&str] = &[$($label),*];
    };
}

counts! {
    TypeHits "type table hits",
    TypeMisses "type table misses",
    StringHits "string table hits",
    StringMisses "string table misses",
    ClassesLoaded "classes loaded",
    ClassesUnloaded "classes unloaded",
    MethodsCompiled "methods compiled",
    LoopsCompiled "loops compiled (OSR)",
    CompileMicros "compile time (us)",
    Bailouts "bail-outs",
    Deoptimisations "deoptimisations",
    Invalidations "invalidations",
    CodeFreed "compilations freed",
    MinorCollections "minor collections",
    FullCollections "full collections",
    ParallelCollections "parallel collections",
    CollectionMicros "collection time (us)",
    LongestPauseMicros "longest pause (us)",
}

pub(crate) struct Counts([AtomicU64; LABELS.len()]);

impl Counts {
    pub(crate) const fn new() -> Counts {
        Counts([const { AtomicU64::new(0) }; LABELS.len()])
    }

    /// For counts that one thread owns, which need no atomic add.
    #[inline(always)]
    pub(crate) fn increment(&self, count: Count) {
        let counter = &self.0[count as usize];
        counter.store(counter.load(Relaxed) + 1, Relaxed);
    }

    pub(crate) fn add(&self, count: Count, amount: u64) {
        self.0[count as usize].fetch_add(amount, Relaxed);
    }

    pub(crate) fn raise(&self, count: Count, at_least: u64) {
        self.0[count as usize].fetch_max(at_least, Relaxed);
    }

    pub(crate) fn get(&self, count: Count) -> u64 {
        self.0[count as usize].load(Relaxed)
    }

    pub(crate) fn move_into(&self, totals: &Counts) {
        for (own, total) in self.0.iter().zip(&totals.0) {
            total.fetch_add(own.swap(0, Relaxed), Relaxed);
        }
    }

    pub(crate) fn report(&self) -> String {
        let line = |(label, count): (&&str, &AtomicU64)| format!("{label:<22}{:>14}\n", count.load(Relaxed));
        LABELS.iter().zip(&self.0).map(line).collect()
    }
}
