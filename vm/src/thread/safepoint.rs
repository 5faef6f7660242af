//! Stopping the world.
//!
//! A thread is *running* or *safe*. A safe thread (blocked, or in C code) touches no object, so the world is stopped
//! once all are safe. Whoever stops it holds the lock on the list of threads, and the others wait for that lock
//! before they run again.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::time::Duration;

use parking_lot::Mutex;

use super::Thread;

/// Every attached thread, while none but the holder can run.
pub(crate) struct World {
    threads: Vec<*const Thread>,
    /// How often the world has been stopped.
    epoch: u64,
    /// The bytes that were allocated by threads that have gone.
    pub(crate) allocated_by_ended: usize,
}

// SAFETY: the threads are read only through atomics, or while they are safe.
unsafe impl Send for World {}

static WORLD: Mutex<World> = Mutex::new(World { threads: Vec::new(), epoch: 0, allocated_by_ended: 0 });
static STOPPING: AtomicBool = AtomicBool::new(false);

impl World {
    pub(crate) fn threads(&self) -> impl Iterator<Item = &Thread> {
        // SAFETY: a thread takes the lock to leave the list before it is dropped.
        self.threads.iter().map(|thread| unsafe { &**thread })
    }
}

/// Runs `operation` while every thread, this one too, is safe.
pub(crate) fn stop_the_world<T>(thread: &mut Thread, operation: impl FnOnce(&World) -> T) -> T {
    thread.blocking(|| {
        let mut world = WORLD.lock();
        world.epoch += 1;
        STOPPING.store(true, SeqCst);
        world.threads().for_each(|thread| thread.limit.store(usize::MAX, SeqCst));
        world.threads().for_each(wait_until_safe);
        let result = operation(&world);
        world.threads().for_each(|thread| thread.limit.store(thread.stack_limit, Relaxed));
        STOPPING.store(false, SeqCst);
        result
    })
}

/// Runs `operation` while this thread and the one with this id are safe, and nothing is collected. Others may run.
pub(super) fn stop_one(thread: &mut Thread, id: u32, operation: impl FnOnce()) {
    thread.blocking(|| {
        let world = WORLD.lock();
        STOPPING.store(true, SeqCst);
        if let Some(other) = world.threads().find(|other| other.id() == id) {
            other.limit.store(usize::MAX, SeqCst);
            wait_until_safe(other);
        }
        operation();
        STOPPING.store(false, SeqCst);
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
    let world = WORLD.lock();
    read(world.epoch)
}

/// Adds a safe thread.
pub(super) fn register(thread: &Thread) {
    WORLD.lock().threads.push(thread);
}

/// Removes a safe thread.
pub(super) fn unregister(thread: &Thread) {
    let mut world = WORLD.lock();
    world.allocated_by_ended += thread.buffer.allocated();
    world.threads.retain(|other| !std::ptr::eq(*other, thread));
}

impl Thread {
    /// Stops here if the world is being stopped.
    #[inline]
    pub(crate) fn poll(&mut self) {
        // The limit is restored first, so a request that comes later trips it again.
        if self.limit.load(Relaxed) != self.stack_limit {
            self.limit.store(self.stack_limit, SeqCst);
        }
        if STOPPING.load(SeqCst) {
            self.blocking(|| ());
        }
    }

    /// Runs something that may take long and touches no object.
    #[inline]
    pub(crate) fn blocking<T>(&mut self, body: impl FnOnce() -> T) -> T {
        self.become_safe();
        let result = body();
        self.resume_running();
        result
    }

    /// The thread must touch no object until [`Thread::resume_running`].
    #[inline]
    pub(crate) fn become_safe(&mut self) {
        self.is_safe.store(true, Release);
    }

    #[inline]
    pub(crate) fn resume_running(&mut self) {
        self.is_safe.store(false, SeqCst);
        while STOPPING.load(SeqCst) {
            self.is_safe.store(true, SeqCst);
            drop(WORLD.lock());
            self.is_safe.store(false, SeqCst);
        }
    }
}
