//! A monitor: the lock, hash and wait set of an object whose header has no room for them.
//!
//! The lock is not fair. Releasing it wakes one sleeper, and no other is woken until that one has had its try, so a
//! running thread can take and release it many times for each system call. It also wakes one virtual thread that has
//! unmounted, since that one's try may have to wait for a carrier.
#![forbid(unsafe_code)]

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::time::Duration;

use parking_lot::Condvar;

use super::{ENTRIES, ONE_ENTRY, OWNER_SHIFT, TAG, TAG_BITS, THIN, next_hash, spin_until};
use crate::base::locks::{Lock, rank};
use crate::heap::OwnedRoot;
use crate::runtime::jdk::continuations::mark_notified;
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
    queues: Lock<rank::Waiters, Option<Box<Queues>>>,
}

/// A thread's place in the queues. Earlier ones are served first.
type Ticket = u64;

#[derive(Default)]
struct Queues {
    /// The threads in `Object.wait`.
    waiting: BTreeMap<Ticket, Waiter>,
    /// The virtual threads that have unmounted, and want the lock.
    blocked: BTreeMap<Ticket, OwnedRoot>,
    last_ticket: Ticket,
}

impl Queues {
    fn new_ticket(&mut self) -> Ticket {
        self.last_ticket += 1;
        self.last_ticket
    }
}

struct Waiter {
    /// `None` for a virtual thread that has unmounted.
    control: Option<&'static Control>,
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

    pub(super) fn owner_id(&self) -> Option<u32> {
        Some(self.owner.load(Relaxed) >> OWNER_SHIFT).filter(|id| *id != 0)
    }

    #[inline]
    pub(super) fn is_owned_by(&self, thread: &Thread) -> bool {
        self.owner.load(Relaxed) & !MUST_WAKE == thread.lock_word()
    }

    #[inline]
    pub(super) fn try_enter(&self, thread: &Thread) -> bool {
        if self.is_owned_by(thread) {
            self.extra_entries.store(self.extra_entries.load(Relaxed) + 1, Relaxed);
            return true;
        }
        self.owner.load(Relaxed) == 0 && self.owner.compare_exchange(0, thread.lock_word(), Acquire, Relaxed).is_ok()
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

    /// Takes the lock, or has its release wake a sleeper. Others may still be asleep, so the flag is set in both cases.
    /// The caller holds the queues.
    fn take_or_flag(&self, own: u32) -> bool {
        let next = |owner: u32| Some(if owner == 0 { own } else { owner } | MUST_WAKE);
        self.owner.fetch_update(AcqRel, Acquire, next) == Ok(0)
    }

    /// The caller keeps it inflated.
    pub(super) fn sleep_until_owned(&self, thread: &mut Thread) {
        self.hash.fetch_or(WAS_CONTENDED, Relaxed);
        let own = thread.lock_word();
        thread.blocking(|| {
            let mut queues = self.queues.lock();
            while !self.take_or_flag(own) {
                queues.wait(&self.released);
            }
        });
    }

    /// Takes the lock, or else queues the current virtual thread and gives its ticket. It keeps one that it has.
    pub(super) fn take_or_queue(&self, thread: &Thread, ticket: Option<Ticket>) -> Option<Ticket> {
        self.hash.fetch_or(WAS_CONTENDED, Relaxed);
        let mut queues = self.queues.lock();
        if self.take_or_flag(thread.lock_word()) {
            return None;
        }
        let queues = queues.get_or_insert_default();
        let ticket = ticket.unwrap_or_else(|| queues.new_ticket());
        queues.blocked.insert(ticket, vm().heap.keep(thread.current_object().get(thread)));
        Some(ticket)
    }

    /// A virtual thread that had unmounted now owns the lock, and no longer has to keep it inflated.
    pub(super) fn finish_unmounted_entry(&self, extra_entries: u32) {
        self.extra_entries.store(extra_entries, Relaxed);
        drop(InUse(self));
    }

    fn release(&self) {
        if self.owner.swap(0, Release) & MUST_WAKE != 0 {
            // Whoever set the flag is asleep or queued once this lock can be had.
            let unmounted = self.queues.lock().as_mut().and_then(|queues| queues.blocked.pop_first());
            self.released.notify_one();
            if let Some((_, thread)) = unmounted {
                vm().monitors.unblocked.add(thread);
            }
        }
    }

    /// Adds the owner to the wait set, and releases the lock. Gives its ticket and its extra entries.
    fn start_waiting(&self, waiter: Waiter) -> (Ticket, u32) {
        let mut guard = self.queues.lock();
        let queues = guard.get_or_insert_default();
        let ticket = queues.new_ticket();
        queues.waiting.insert(ticket, waiter);
        drop(guard);
        let extra_entries = self.extra_entries.swap(0, Relaxed);
        self.release();
        (ticket, extra_entries)
    }

    /// As [`Monitor::start_waiting`], for a virtual thread that is about to unmount.
    pub(super) fn wait_unmounted(&self, thread: &Thread) -> (Ticket, u32) {
        self.start_waiting(Waiter { control: None, object: vm().heap.keep(thread.current_object().get(thread)) })
    }

    /// Releases the lock until a notification, an interrupt or the end of `time`, and says whether it was the first. The
    /// caller keeps it inflated.
    pub(super) fn wait(&self, thread: &mut Thread, time: Option<Duration>) -> bool {
        let status = if time.is_some() { Status::WaitingTimed } else { Status::Waiting };
        let control = thread.control;
        let object = vm().heap.keep(thread.object().get(thread));
        control.signal(|signals| signals.notified = false);

        // The status is set before a notifier can change it.
        thread.activity.begin(status);
        thread.set_status(status);
        let (ticket, extra_entries) = self.start_waiting(Waiter { control: Some(control), object });
        thread.wait_for_signal(time, |signals| signals.notified);
        thread.activity.end(status);

        let was_notified = !self.withdraw(thread, ticket);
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

    /// Takes a thread out of the queues, and says whether it was still in the wait set.
    pub(super) fn withdraw(&self, thread: &Thread, ticket: Ticket) -> bool {
        let mut guard = self.queues.lock();
        let queues = guard.as_mut().expect("they have given out the ticket");
        let waiting = queues.waiting.remove(&ticket).map(|waiter| waiter.object);
        let was_waiting = waiting.is_some();
        if let Some(root) = waiting.or_else(|| queues.blocked.remove(&ticket)) {
            vm().heap.release(thread, root);
        }
        was_waiting
    }

    /// A thread that has been notified is blocked from then on, since the caller holds the lock.
    pub(super) fn notify(&self, thread: &Thread, count: usize) {
        let mut guard = self.queues.lock();
        let Some(queues) = guard.as_mut() else { return };
        for _ in 0..count {
            let Some((ticket, Waiter { control, object })) = queues.waiting.pop_first() else { return };
            if let Some(control) = control {
                THREAD_STATUS.set(object.handle().get(thread), Status::Blocked as i32);
                control.signal(|signals| signals.notified = true);
                vm().heap.release(thread, object);
            } else {
                mark_notified(object.handle().get(thread));
                queues.blocked.insert(ticket, object);
                self.owner.fetch_or(MUST_WAKE, Relaxed);
            }
        }
    }
}
