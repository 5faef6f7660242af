//! A monitor: the lock, hash and wait set of an object whose header has no room for them.
//!
//! The lock is not fair. Releasing it wakes one sleeper, and no other is woken until that one has had its try, so a
//! running thread can take and release it many times for each system call.
#![forbid(unsafe_code)]

use std::collections::VecDeque;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::time::Duration;

use parking_lot::Condvar;

use super::{ENTRIES, ONE_ENTRY, TAG, TAG_BITS, THIN, next_hash, spin_until};
use crate::base::locks::{Lock, rank};
use crate::heap::OwnedRoot;
use crate::runtime::jdk::threads::THREAD_STATUS;
use crate::runtime::thread::{Control, Status, Thread};
use crate::runtime::vm;

/// Set in [`Monitor::owner`] when the next release must wake a sleeper.
pub(crate) const MUST_WAKE: u32 = 2;

/// Set in [`Monitor::hash`] if a thread has slept on the monitor since the last deflation. It then stays, as inflating
/// it again would stop its owner.
const WAS_CONTENDED: u32 = 1 << 31;

/// Each has a cache line to itself.
#[derive(Default)]
#[repr(C, align(64))]
pub(crate) struct Monitor {
    /// 0, or the owner's thin lock word, perhaps with [`MUST_WAKE`].
    pub(crate) owner: AtomicU32,
    /// How often the owner has entered again. Only the owner uses it.
    pub(crate) extra_entries: AtomicU32,
    /// 0 for none. The top bit is [`WAS_CONTENDED`].
    hash: AtomicU32,
    /// How many threads need it across a safepoint.
    users: AtomicU32,
    released: Condvar,
    /// Also held to set [`MUST_WAKE`] and go to sleep as one step.
    waiters: Lock<rank::Waiters, VecDeque<Waiter>>,
}

/// A thread in `Object.wait`.
struct Waiter {
    control: &'static Control,
    /// Its `java.lang.Thread`.
    object: OwnedRoot,
}

/// Keeps a monitor from being deflated.
pub(super) struct InUse<'m>(&'m Monitor);

impl Drop for InUse<'_> {
    fn drop(&mut self) {
        self.0.users.fetch_sub(1, Relaxed);
    }
}

impl Monitor {
    /// Makes a spare monitor say what a header's word does.
    pub(super) fn take_over(&self, word: u32) {
        let is_locked = word & TAG == THIN;
        self.owner.store(if is_locked { word & !ENTRIES } else { 0 }, Relaxed);
        self.extra_entries.store(if is_locked { (word & ENTRIES) / ONE_ENTRY } else { 0 }, Relaxed);
        self.hash.store(if is_locked { 0 } else { word >> TAG_BITS }, Relaxed);
    }

    /// The header's word that can replace it, if it has been idle since this was last asked. The world is stopped.
    pub(super) fn idle_word(&self) -> Option<u32> {
        let was_contended = self.hash.fetch_and(!WAS_CONTENDED, Relaxed) & WAS_CONTENDED != 0;
        let is_idle = !was_contended && self.owner.load(Relaxed) == 0 && self.users.load(Relaxed) == 0;
        is_idle.then(|| self.hash.load(Relaxed) << TAG_BITS)
    }

    pub(super) fn keep_inflated(&self) -> InUse<'_> {
        self.users.fetch_add(1, Relaxed);
        InUse(self)
    }

    pub(super) fn hash(&self) -> i32 {
        _ = self.hash.fetch_update(Relaxed, Relaxed, |hash| (hash & !WAS_CONTENDED == 0).then(|| hash | next_hash()));
        (self.hash.load(Relaxed) & !WAS_CONTENDED) as i32
    }

    #[inline]
    pub(super) fn is_owned_by(&self, thread: &Thread) -> bool {
        self.owner.load(Relaxed) & !MUST_WAKE == thread.lock_word
    }

    #[inline]
    pub(super) fn try_enter(&self, thread: &Thread) -> bool {
        if self.is_owned_by(thread) {
            self.extra_entries.store(self.extra_entries.load(Relaxed) + 1, Relaxed);
            return true;
        }
        self.owner.load(Relaxed) == 0 && self.owner.compare_exchange(0, thread.lock_word, Acquire, Relaxed).is_ok()
    }

    #[inline]
    pub(super) fn try_exit(&self, thread: &Thread) -> bool {
        if !self.is_owned_by(thread) {
            return false;
        }
        match self.extra_entries.load(Relaxed) {
            0 => self.release(),
            extra => self.extra_entries.store(extra - 1, Relaxed),
        }
        true
    }

    /// The caller keeps it inflated.
    pub(super) fn sleep_until_owned(&self, thread: &mut Thread) {
        self.hash.fetch_or(WAS_CONTENDED, Relaxed);
        let own = thread.lock_word;
        // Others may still be asleep, so this thread sets the flag even as it takes the lock.
        let take_or_flag = |owner: u32| Some(if owner == 0 { own } else { owner } | MUST_WAKE);
        thread.blocking(|| {
            let mut waiters = self.waiters.lock();
            while self.owner.fetch_update(AcqRel, Acquire, take_or_flag) != Ok(0) {
                waiters.wait(&self.released);
            }
        });
    }

    fn release(&self) {
        if self.owner.swap(0, Release) & MUST_WAKE != 0 {
            // Whoever set the flag is asleep once this lock can be had.
            drop(self.waiters.lock());
            self.released.notify_one();
        }
    }

    /// Releases the lock until a notification, an interrupt or the end of `time`, and says whether it was the first.
    pub(super) fn wait(&self, thread: &mut Thread, time: Option<Duration>) -> bool {
        let _in_use = self.keep_inflated();
        let status = if time.is_some() { Status::WaitingTimed } else { Status::Waiting };
        let control = thread.control;
        let object = vm().heap.keep(thread.object().get(thread));
        control.signal(|signals| signals.notified = false);
        self.waiters.lock().push_back(Waiter { control, object });

        // The status is set before a notifier can change it.
        thread.activity.begin(status);
        thread.set_status(status);
        let extra_entries = self.extra_entries.swap(0, Relaxed);
        self.release();
        thread.wait_for_signal(time, |signals| signals.notified);
        thread.activity.end(status);

        let was_notified = !self.remove_waiter(thread);
        if !was_notified && self.try_enter(thread) {
            thread.set_status(Status::Runnable);
        } else {
            thread.while_in(Status::Blocked, |thread| {
                if !spin_until(|| self.try_enter(thread)) {
                    self.sleep_until_owned(thread);
                }
            });
        }
        self.extra_entries.store(extra_entries, Relaxed);
        was_notified
    }

    /// Says whether it was there.
    fn remove_waiter(&self, thread: &Thread) -> bool {
        let mut waiters = self.waiters.lock();
        let position = waiters.iter().position(|waiter| waiter.control.id == thread.id());
        let Some(waiter) = position.and_then(|position| waiters.remove(position)) else { return false };
        vm().heap.release(thread, waiter.object);
        true
    }

    /// A thread that has been notified is blocked from then on, since the caller holds the lock.
    pub(super) fn notify(&self, thread: &Thread, count: usize) {
        let mut waiters = self.waiters.lock();
        let count = count.min(waiters.len());
        for waiter in waiters.drain(..count) {
            THREAD_STATUS.set(waiter.object.handle().get(thread), Status::Blocked as i32);
            waiter.control.signal(|signals| signals.notified = true);
            vm().heap.release(thread, waiter.object);
        }
    }
}
