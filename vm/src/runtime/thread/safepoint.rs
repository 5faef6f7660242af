//! Stopping the world.
//!
//! A thread is *running* or *safe*. A safe thread (blocked, or in C code) touches no object, so the world is stopped
//! once all are safe. Whoever stops it holds the lock on the list of threads, and the others wait for that lock
//! before they run again.

use std::convert::Infallible;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::time::Duration;

use super::Thread;
use crate::base::locks::{self, Lock, rank};
use crate::runtime::vm;

/// Every attached thread, while none but the holder can run.
#[derive(Default)]
pub(crate) struct World {
    threads: Vec<*const Thread<'static>>,
    /// How often the world has been stopped.
    epoch: u64,
    /// The bytes that were allocated by threads that have gone.
    pub(crate) allocated_by_ended: usize,
}

// SAFETY: the threads are read only through atomics, or while they are safe.
unsafe impl Send for World {}

#[derive(Default)]
pub(super) struct Safepoints {
    world: Lock<rank::World, World>,
    is_stopping: AtomicBool,
    /// Set once the world has stopped for good.
    last_epoch: OnceLock<u64>,
}

#[inline]
fn safepoints() -> &'static Safepoints {
    &vm().threads.safepoints
}

impl World {
    pub(crate) fn threads(&self) -> impl Iterator<Item = &Thread<'_>> {
        // SAFETY: a thread takes the lock to leave the list before it is dropped.
        self.threads.iter().map(|thread| unsafe { &**thread })
    }
}

/// Runs `operation` while every thread, this one too, is safe.
pub(crate) fn stop_the_world<T>(thread: &mut Thread, operation: impl FnOnce(&World) -> T) -> T {
    stop_the_world_as(thread, |world, _| operation(world))
}

/// As [`stop_the_world`], for an operation that needs its own thread, to make handles or to allocate.
pub(crate) fn stop_the_world_as<'s, T>(thread: &mut Thread<'s>, operation: impl FnOnce(&World, &Thread<'s>) -> T) -> T {
    // SAFETY: the thread is lent only while it holds the world, when no other can collect.
    unsafe { thread.become_safe() };
    let mut world = safepoints().world.lock();
    world.epoch += 1;
    safepoints().is_stopping.store(true, SeqCst);
    world.threads().for_each(|thread| thread.limit.store(usize::MAX, SeqCst));
    world.threads().for_each(wait_until_safe);

    let result = operation(&world, thread);

    world.threads().for_each(|thread| thread.limit.store(thread.stack_limit, Relaxed));
    safepoints().is_stopping.store(false, SeqCst);
    drop(world);
    thread.resume_running();
    result
}

/// Stops the world, never to start it again.
pub(crate) fn stop_for_good(thread: &mut Thread, end: impl FnOnce(&World) -> Infallible) -> ! {
    match stop_the_world(thread, |world| {
        safepoints().last_epoch.get_or_init(|| world.epoch);
        end(world)
    }) {}
}

pub(crate) fn has_stopped_for_good() -> bool {
    safepoints().last_epoch.get().is_some()
}

/// Runs `operation` while this thread and the one that locks under this id are safe, and nothing is collected. Others may run.
pub(super) fn stop_one(thread: &mut Thread, id: u32, operation: impl FnOnce()) {
    thread.blocking(|| {
        let world = safepoints().world.lock();
        safepoints().is_stopping.store(true, SeqCst);
        for other in world.threads().filter(|other| other.locks_under(id)) {
            other.limit.store(usize::MAX, SeqCst);
            wait_until_safe(other);
        }
        operation();
        safepoints().is_stopping.store(false, SeqCst);
    });
}

fn wait_until_safe(thread: &Thread) {
    const YIELDS: u32 = 200;
    for tries in (0..).take_while(|_| !thread.is_safe.load(SeqCst)) {
        if tries < YIELDS { std::thread::yield_now() } else { std::thread::sleep(Duration::from_micros(50)) }
    }
}

/// Lets a safe or unattached thread read the heap. `read` gets a number that changes whenever objects may have moved.
pub(crate) fn without_collection<T>(read: impl FnOnce(u64) -> T) -> T {
    if let Some(&epoch) = safepoints().last_epoch.get() {
        return read(epoch);
    }
    let world = safepoints().world.lock();
    read(world.epoch)
}

/// Adds a safe thread.
pub(super) fn register(thread: &Thread) {
    safepoints().world.lock().threads.push(std::ptr::from_ref(thread).cast());
}

/// Removes a safe thread.
pub(super) fn unregister(thread: &Thread) {
    let mut world = safepoints().world.lock();
    world.allocated_by_ended += thread.buffer.allocated();
    world.threads.retain(|other| !std::ptr::addr_eq(*other, thread));
}

impl Thread<'_> {
    pub(crate) const IS_SAFE_OFFSET: usize = std::mem::offset_of!(Thread, is_safe);

    /// Stops here if the world is being stopped.
    #[inline]
    pub fn poll(&mut self) {
        // The limit is restored first, so a request that comes later trips it again.
        if self.limit.load(Relaxed) != self.stack_limit {
            self.limit.store(self.stack_limit, SeqCst);
        }
        self.wait_if_stopping();
    }

    #[inline]
    pub(super) fn wait_if_stopping(&mut self) {
        if safepoints().is_stopping.load(SeqCst) {
            self.blocking(|| ());
        }
    }

    /// Runs something that may take long and touches no object.
    #[inline]
    pub(crate) fn blocking<T>(&mut self, body: impl FnOnce() -> T) -> T {
        // SAFETY: `body` cannot have the thread, nor an object that borrows it.
        unsafe { self.become_safe() };
        let result = body();
        self.resume_running();
        result
    }

    /// # Safety
    /// The thread touches no object until [`Thread::resume_running`].
    #[inline]
    pub(crate) unsafe fn become_safe(&mut self) {
        locks::check_order::<rank::World>();
        self.is_safe.store(true, Release);
    }

    #[inline]
    pub(crate) fn resume_running(&mut self) {
        self.is_safe.store(false, SeqCst);
        while safepoints().is_stopping.load(SeqCst) {
            self.is_safe.store(true, SeqCst);
            drop(safepoints().world.lock());
            self.is_safe.store(false, SeqCst);
        }
    }
}
