//! What happens when the space for compiled code is full.
//!
//! Compiled code counts no calls, so it is put to a test. A *sweep* lets all code *rest*: calls go to the interpreter,
//! whose first tick sends them back. What is still resting at the next sweep is cold, and is given up.
//!
//! A sweep comes once the interpreter has done a certain amount of work that was worth compiling. After a sweep that
//! frees little, that amount grows with the code at stake, and doubles. So warm code has time to be called, and a program
//! whose hot code does not fit spends its time running, not collecting.
#![forbid(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::{error, fmt};

use super::broker;
use crate::heap::Collection;
use crate::runtime::thread::Thread;
use crate::runtime::{collection, unloading, vm};

/// In ticks, each of which is some microseconds of interpreting.
const LEAST_PATIENCE: u32 = 256;
const MOST_PATIENCE: u32 = 1 << 20;
/// After a poor sweep, the next waits at least a tick for so many bytes of code.
const BYTES_PER_TICK: usize = 512;
/// A sweep has been worth it if it frees one part in this many of the code.
const WORTHWHILE: usize = 8;
/// Under stress compilations bring on sweeps, so without a limit the two would never end.
const EVICTIONS_UNDER_STRESS: u32 = 1;

/// The error of a compilation whose code would fit, were other code freed.
#[derive(Debug)]
pub struct CodeSpaceFull;

impl fmt::Display for CodeSpaceFull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the memory for compiled code is full")
    }
}

impl error::Error for CodeSpaceFull {}

pub(super) struct CodeSpace {
    is_full: AtomicBool,
    /// The ticks that have found it so.
    refusals: AtomicU32,
    /// How many of those bring on a sweep.
    patience: AtomicU32,
}

impl Default for CodeSpace {
    fn default() -> CodeSpace {
        CodeSpace { is_full: false.into(), refusals: 0.into(), patience: LEAST_PATIENCE.into() }
    }
}

impl CodeSpace {
    pub(super) fn note_full(&self) {
        self.is_full.store(true, Relaxed);
    }

    /// For a tick that wants a compilation: whether there may be room for it. It may collect.
    pub(super) fn admits_more(&self, thread: &mut Thread) -> bool {
        unloading::collect_if_due(thread);
        if !self.is_full.load(Relaxed) {
            if unloading::is_stress_due() {
                sweep(thread, EVICTIONS_UNDER_STRESS);
            }
            return true;
        }
        let patience = self.patience.load(Relaxed);
        if self.refusals.fetch_add(1, Relaxed) != patience {
            return false;
        }
        let before = vm().code.size();
        sweep(thread, u32::MAX);
        let after = vm().code.size();
        let has_paid = after <= before - before / WORTHWHILE;
        let longer = (2 * patience).max((after / BYTES_PER_TICK) as u32).min(MOST_PATIENCE);
        self.patience.store(if has_paid { LEAST_PATIENCE } else { longer }, Relaxed);
        self.is_full.store(false, Relaxed);
        self.refusals.store(0, Relaxed);
        true
    }
}

fn sweep(thread: &mut Thread, most_evictions: u32) {
    broker::rest_or_give_up_all(most_evictions);
    for retired in vm().code.all().into_iter().filter(|code| code.is_retired()) {
        retired.is_kept_for_report.store(false, Relaxed);
    }
    collection::collect(thread, Collection::Full);
}
