//! The sampling profiler.
//!
//! Each thread has a timer of its own processor time, whose signal may come at any instruction, so samples are not
//! drawn toward safepoints. The handler copies the stack into a queue, and a thread of the profiler's merges those
//! stacks into a tree. What an address in compiled code stands for is left to the compiler.

mod allocations;
mod recording;
mod stack;
mod timer;
mod unwind;

use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use crossbeam_queue::ArrayQueue;

use self::allocations::Allocations;
pub use self::allocations::{Allocation, AllocationSite};
pub use self::recording::{Activity, Instructions, Node, Recording, Step};
use self::recording::{Sample, Tree};
use self::timer::Timer;
use super::thread::Thread;
use super::thread::walk::Link;
use crate::base::locks::{Lock, rank};

/// The queue has room for all that 32 processors can add between two merges.
const QUEUE_LENGTH: usize = 512;
const MERGE_PERIOD: Duration = Duration::from_millis(16);

type Report = Box<dyn Fn() + Send + Sync>;

struct Profiler {
    queue: ArrayQueue<Sample>,
    tree: Lock<rank::Leaf, Tree>,
    allocations: Allocations,
    report: Option<Report>,
}

/// The signal's handler reads it.
static PROFILER: OnceLock<Profiler> = OnceLock::new();

/// Samples the VM that is about to start. `report` is called as it exits, when no Java code runs any more.
pub fn start(report: Option<Report>) -> Result<()> {
    let queue = ArrayQueue::new(QUEUE_LENGTH);
    let profiler = Profiler { queue, tree: Lock::default(), allocations: Allocations::default(), report };
    PROFILER.set(profiler).map_err(|_| anyhow!("the profiler has already started"))?;
    unwind::prepare();
    timer::install_handler().context("cannot handle the profiler's signal")?;
    // A thread that cannot have a timer goes unsampled, but if none can the user must be told.
    Timer::start(timer::Owner::Java).context("cannot start the profiler's timer")?;
    let merge = || loop {
        std::thread::sleep(MERGE_PERIOD);
        merge_queue();
    };
    std::thread::Builder::new().name("profiler".into()).spawn(merge).context("cannot start the profiler's thread")?;
    Ok(())
}

fn merge_queue() {
    let Some(profiler) = PROFILER.get() else { return };
    let mut tree = profiler.tree.lock();
    while let Some(sample) = profiler.queue.pop() {
        tree.add(&sample);
    }
}

/// All that has been sampled so far.
pub fn recording() -> Recording {
    merge_queue();
    let Some(profiler) = PROFILER.get() else { return Recording::default() };
    let nodes = profiler.tree.lock().nodes();
    Recording::new(nodes, profiler.allocations.all())
}

/// A part of that, which is quicker to get.
pub fn instructions() -> Instructions {
    merge_queue();
    PROFILER.get().map(|profiler| profiler.tree.lock().instructions()).unwrap_or_default()
}

pub(crate) fn report() {
    if let Some(report) = PROFILER.get().and_then(|profiler| profiler.report.as_ref()) {
        report();
    }
}

/// Samples the calling thread as the compiler's, for as long as the result is kept.
pub(crate) fn sample_compiler() -> Option<Timer> {
    PROFILER.get()?;
    Timer::start(timer::Owner::Compiler).ok()
}

/// Samples the calling thread as the collector's, for good.
pub(crate) fn sample_collector() {
    if PROFILER.get().is_some() {
        std::mem::forget(Timer::start(timer::Owner::Collector));
    }
}

/// What the profiler keeps for a Java thread.
#[derive(Default)]
pub(crate) struct Sampling {
    timer: Option<Timer>,
    /// The machine stack.
    stack: std::ops::Range<usize>,
    /// What the VM is doing, which holds only while `below` is the youngest frame.
    activity: Option<Activity>,
    below: Link,
    /// The count of allocated bytes at which the next object is sampled.
    next_allocation: usize,
}

impl<'s> Thread<'s> {
    /// It is the calling thread.
    pub(super) fn start_sampling(&mut self) {
        if PROFILER.get().is_some() {
            self.sampling.stack = super::thread::os::stack_extent().unwrap_or_default();
            self.sampling.next_allocation = allocations::next_gap();
            self.sampling.timer = Timer::start(timer::Owner::Java).ok();
        }
    }

    pub(super) fn stop_sampling(&mut self) {
        self.sampling.timer = None;
    }

    /// Counts the time in `body` as `activity`, apart from any Java code that it calls.
    #[inline]
    pub(crate) fn doing<T>(&mut self, activity: Activity, body: impl FnOnce(&mut Thread<'s>) -> T) -> T {
        let outer_activity = self.sampling.activity.replace(activity);
        let outer_below = std::mem::replace(&mut self.sampling.below, self.top.get());
        let result = body(self);
        self.sampling.activity = outer_activity;
        self.sampling.below = outer_below;
        result
    }
}
