//! The largest size of the heap, by HotSpot's rules.
#![forbid(unsafe_code)]

use anyhow::ensure;

use super::extent::SMALLEST_HEAP;
use crate::base::machine::{self, Host};
use crate::base::options::{HeapSizing, Options};
use crate::layout::memory::MIB;

/// As far as references reach.
const LARGEST_HEAP: usize = 32 * GIB;
const GIB: usize = 1024 * MIB;
/// A machine gets a heap of at least this size, unless that is too large a share of its memory.
const MODEST_HEAP: u64 = 96 * MIB as u64 * 13 / 10;

pub(super) fn max_heap(options: &Options, host: &Host) -> anyhow::Result<usize> {
    let sizing = &options.heap;
    let wanted = match sizing.max {
        Some(max) => max,
        None => {
            let memory = sizing.memory.unwrap_or_else(|| host.memory());
            let share = share_of(memory, sizing).min(machine::address_space() / 4);
            share.clamp(SMALLEST_HEAP as u64, LARGEST_HEAP as u64).max(sizing.initial)
        }
    };
    ensure!(wanted >= SMALLEST_HEAP as u64, "the heap must be at least {} MiB", SMALLEST_HEAP / MIB);
    ensure!(wanted >= sizing.initial, "the initial size of the heap (-Xms) is larger than its maximum (-Xmx)");
    ensure!(wanted <= LARGEST_HEAP as u64, "the heap can be at most {} GiB; lower -Xmx and -Xms", LARGEST_HEAP / GIB);
    Ok((wanted as usize).next_multiple_of(MIB))
}

fn share_of(memory: u64, sizing: &HeapSizing) -> u64 {
    let share = |percentage: f64| (memory as f64 * percentage / 100.0) as u64;
    let if_small = share(sizing.small_machine_percentage);
    let size = if if_small < MODEST_HEAP { if_small } else { share(sizing.percentage).max(MODEST_HEAP) };
    size.min(sizing.default_limit.unwrap_or(u64::MAX))
}
