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

/// Turns samples into a report. The world is stopped during each call.
pub trait Reporter: Send + Sync {
    /// Takes what has been sampled since the last call. The classes and the code that it names are still there.
    fn add(&self, recording: Recording);

    /// A collection has freed code, or is about to free the [dead](super::class::Class::is_dead) classes.
    fn forget_dead(&self);

    /// Called as the VM exits.
    fn report(&self);
}

struct Profiler {
    queue: ArrayQueue<Sample>,
    tree: Lock<rank::Leaf, Tree>,
    allocations: Allocations,
    reporter: Option<Box<dyn Reporter>>,
}

/// The signal's handler reads it.
static PROFILER: OnceLock<Profiler> = OnceLock::new();

/// Samples the VM that is about to start.
pub fn start(reporter: Option<Box<dyn Reporter>>) -> Result<()> {
    let queue = ArrayQueue::new(QUEUE_LENGTH);
    let profiler = Profiler { queue, tree: Lock::default(), allocations: Allocations::default(), reporter };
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

/// For a run without a reporter: what has been sampled in compiled code so far.
pub fn instructions() -> Instructions {
    merge_queue();
    PROFILER.get().map(|profiler| profiler.tree.lock().instructions()).unwrap_or_default()
}

fn reporter() -> Option<&'static dyn Reporter> {
    PROFILER.get()?.reporter.as_deref()
}

/// Gives the reporter the samples so far. They hold addresses, so this comes before anything is freed.
pub(super) fn hand_over() {
    let Some((profiler, reporter)) = PROFILER.get().zip(reporter()) else { return };
    merge_queue();
    let nodes = profiler.tree.lock().take_nodes();
    reporter.add(Recording::new(nodes, profiler.allocations.take()));
}

pub(super) fn forget_dead() {
    if let Some(reporter) = reporter() {
        reporter.forget_dead();
    }
}

pub(crate) fn report() {
    hand_over();
    if let Some(reporter) = reporter() {
        reporter.report();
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
