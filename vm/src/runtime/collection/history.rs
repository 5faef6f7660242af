//! What the collections so far have done, for the memory beans and `-verbose:gc`.

#![forbid(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use crate::heap::{Outcome, Usage};
use crate::layout::memory::{self, MIB};
use crate::runtime::{log, vm};

/// The first [`HEAP_POOLS`] make up the heap.
pub(crate) const POOLS: [&str; 4] = ["Nursery", "Old", "Permanent", "Metadata"];
pub(crate) const HEAP_POOLS: usize = 2;
/// By whether the collection is a full one.
pub(crate) const COLLECTORS: [&str; 2] = ["Minor", "Full"];

#[derive(Default)]
pub(crate) struct History {
    /// By collector.
    pub(crate) last: [Option<Pause>; COLLECTORS.len()],
    pub(crate) time: [Duration; COLLECTORS.len()],
    /// By pool, the most that was in use as a collection began.
    pub(crate) peaks: [Option<PoolUsage>; POOLS.len()],
    listener: Option<Sender<Pause>>,
}

/// In bytes.
#[derive(Clone, Copy)]
pub(crate) struct PoolUsage {
    pub(crate) initial: usize,
    pub(crate) used: usize,
    pub(crate) committed: usize,
    pub(crate) max: Option<usize>,
}

/// The pools at an instant.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    /// Since the VM started.
    pub(crate) time: Duration,
    pub(crate) pools: [PoolUsage; POOLS.len()],
}

#[derive(Clone, Copy)]
pub(crate) struct Pause {
    pub(crate) collector: usize,
    /// Among that collector's, from 1.
    pub(crate) number: i64,
    pub(crate) before: Reading,
    pub(crate) after: Reading,
}

impl Reading {
    pub(crate) fn of(heap: &Usage) -> Reading {
        let fixed = |used, max| PoolUsage { initial: 0, used, committed: used, max: Some(max) };
        let metadata = vm().metadata.used();
        let most_metadata = vm().options.max_metadata.unwrap_or(usize::MAX).min(memory::METADATA_SIZE);
        let pools = [
            PoolUsage {
                initial: heap.young_initial,
                used: heap.young_used,
                committed: heap.young_committed,
                max: None,
            },
            PoolUsage {
                initial: heap.initial - heap.young_initial,
                used: heap.used - heap.young_used,
                committed: heap.committed - heap.young_committed,
                max: Some(heap.max),
            },
            fixed(heap.permanent, memory::HEAP_START - memory::PERMANENT_START),
            fixed(metadata, most_metadata.max(metadata)),
        ];
        Reading { time: vm().started.elapsed(), pools }
    }

    fn heap_megabytes(&self) -> usize {
        self.pools[..HEAP_POOLS].iter().map(|pool| pool.used).sum::<usize>() / MIB
    }
}

impl History {
    /// Every pause from now on; `None` if somebody listens already.
    pub(crate) fn listen(&mut self) -> Option<Receiver<Pause>> {
        let (sender, receiver) = self.listener.is_none().then(mpsc::channel)?;
        self.listener = Some(sender);
        Some(receiver)
    }
}

pub(super) fn record(outcome: &Outcome) {
    let collector = usize::from(outcome.ran_full);
    let after = Reading::of(&outcome.after);
    let before = Reading { time: after.time.saturating_sub(outcome.length), ..Reading::of(&outcome.before) };

    let history = &mut *vm().collections.history.lock();
    let number = history.last[collector].map_or(1, |last| last.number + 1);
    let pause = Pause { collector, number, before, after };
    history.last[collector] = Some(pause);
    history.time[collector] += outcome.length;
    for (peak, usage) in history.peaks.iter_mut().zip(before.pools) {
        if peak.is_none_or(|peak| peak.used <= usage.used) {
            *peak = Some(usage);
        }
    }
    history.listener.take_if(|listener| listener.send(pause).is_err());

    if vm().collections.is_verbose.load(Relaxed) {
        let sizes = format!("{}M->{}M", before.heap_megabytes(), after.heap_megabytes());
        log("gc", format_args!("{} {sizes} {:.3}ms", COLLECTORS[collector], outcome.length.as_secs_f64() * 1e3));
    }
}
