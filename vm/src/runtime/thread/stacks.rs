//! How a thread's two stacks are divided.
//!
//! Java code may use each down to a *limit*. Beyond that lies a *reserve*, for making a `StackOverflowError`. On the
//! machine stack there is *slack* beyond that, for what checks nothing: a compiled frame, the VM and C code.
#![forbid(unsafe_code)]

use crate::runtime::vm;

const KIB: usize = 1 << 10;
pub(super) const RESERVE: usize = 128 * KIB;
const SLACK: usize = 256 * KIB;
const DEFAULT_SIZE: usize = 1 << 20;
const SMALLEST_SIZE: usize = 128 * KIB;
const LARGEST_SIZE: usize = 1 << 30;

/// In bytes.
#[derive(Clone, Copy)]
pub(super) struct StackSizes {
    /// Of the machine stack, down to its limit.
    pub(super) machine: usize,
    pub(super) machine_reserve: usize,
    /// Of the interpreter's stack, down to its limit.
    pub(super) frames: usize,
}

impl StackSizes {
    /// For a thread that the VM starts. `wanted` is a size as on HotSpot.
    pub(super) fn for_new_thread(wanted: Option<usize>) -> StackSizes {
        let wanted = wanted.or(vm().options.stack_size).unwrap_or(DEFAULT_SIZE).clamp(SMALLEST_SIZE, LARGEST_SIZE);
        // Frames that pass between the tiers are larger than HotSpot's, so the same depth needs more room.
        StackSizes { machine: 2 * wanted, machine_reserve: RESERVE, frames: 2 * wanted }
    }

    /// For a thread that C has started, and that has `left` bytes of stack. `None` if that is too little.
    pub(super) fn for_attached_thread(left: usize) -> Option<StackSizes> {
        const FEWEST_BYTES: usize = 96 * KIB;
        let machine_reserve = (left / 4).min(RESERVE);
        let slack = (left / 2).min(SLACK);
        let machine = (left - machine_reserve - slack).min(LARGEST_SIZE);
        let frames = 2 * left.min(LARGEST_SIZE);
        (left >= FEWEST_BYTES).then_some(StackSizes { machine, machine_reserve, frames })
    }

    /// What to ask the system for.
    pub(super) fn whole_machine_stack(self) -> usize {
        self.machine + self.machine_reserve + SLACK
    }
}
