//! Virtual threads that leave their carriers to wait for a monitor, or in one.
//!
//! Such a thread freezes, joins one of the monitor's queues, and tells the JDK so by its state. When its turn comes it is
//! put on a list, from which a thread of the JDK's schedules it. It then tries for the lock before it is thawed, and
//! queues again if it fails.

use std::mem;
use std::time::Duration;

use parking_lot::Condvar;

use super::inflated::Monitor;
use super::{spin_until, table};
use crate::base::locks::{Lock, rank};
use crate::heap::{Handle, OwnedRoot};
use crate::layout::Obj;
use crate::runtime::jdk::continuations::{
    CHUNK_EXTRA_ENTRIES, CHUNK_LEFT_WAIT_SET, CHUNK_MONITOR, CHUNK_TICKET, VIRTUAL_IS_LISTED, VIRTUAL_NEXT,
    VIRTUAL_NOTIFIED, VIRTUAL_STATE, VIRTUAL_TIMEOUT, state,
};
use crate::runtime::thread::Thread;
use crate::runtime::thread::continuation::Frozen;
use crate::runtime::thread::continuation::chunk::Chunk;
use crate::runtime::vm;

/// The virtual threads whose turn has come.
#[derive(Default)]
pub(super) struct Unblocked {
    threads: Lock<rank::Leaf, Vec<OwnedRoot>>,
    added: Condvar,
}

impl Unblocked {
    pub(super) fn add(&self, thread: OwnedRoot) {
        self.threads.lock().push(thread);
        self.added.notify_one();
    }
}

/// Waits for threads to unblock, and gives the first of them. Only one thread of the JDK's asks.
pub(crate) fn take_unblocked<'s>(thread: &mut Thread<'s>) -> Option<Handle<'s>> {
    let unblocked = &vm().monitors.unblocked;
    let roots = thread.blocking(|| {
        let mut threads = unblocked.threads.lock();
        threads.wait_while(&unblocked.added, |threads| threads.is_empty());
        mem::take(&mut *threads)
    });
    let mut first = None;
    for root in roots.into_iter().rev() {
        let object = root.handle().get(thread);
        // One that was woken early may have had a second turn already.
        if VIRTUAL_IS_LISTED.get(object) == 0 {
            VIRTUAL_IS_LISTED.set(object, 1);
            VIRTUAL_NEXT.set(object, first.replace(object));
        }
        vm().heap.release(thread, root);
    }
    first.map(|first| thread.handle(first))
}

/// `None` if the thread must stay on its carrier.
fn try_to_freeze(thread: &mut Thread) -> Option<Frozen> {
    let is_possible = thread.may_unmount_for_monitor()
        && thread.pending.get() == 0
        && VIRTUAL_STATE.get(thread.current_object().get(thread)) == state::RUNNING;
    if !is_possible {
        return None;
    }
    Frozen::new(thread).inspect_err(|_| thread.clear_exception()).ok()?.ok()
}

/// Unmounts the current virtual thread until it has entered the monitor. If it returns here instead, it says whether the
/// thread has entered.
///
/// # Safety
/// As for [`super::enter_or_unmount`]. The caller keeps the monitor inflated, and that passes to the thread if it leaves.
pub(super) unsafe fn enter(thread: &mut Thread, object: Handle, monitor: &Monitor) -> bool {
    let Some(frozen) = try_to_freeze(thread) else { return false };
    let Some(ticket) = monitor.take_or_queue(thread, None) else { return true };
    note_monitor(frozen.chunk(thread), object.get(thread), ticket, 0);
    VIRTUAL_STATE.set(thread.current_object().get(thread), state::BLOCKING);
    // SAFETY: by the contract.
    unsafe { frozen.unmount(thread) }
}

/// Unmounts the current virtual thread for an `Object.wait`. It returns here only if that cannot be done.
///
/// # Safety
/// As for [`enter`].
pub(super) unsafe fn wait(thread: &mut Thread, object: Handle, monitor: &Monitor, time: Option<Duration>) {
    let Some(frozen) = try_to_freeze(thread) else { return };
    let own = thread.current_object().get(thread);
    VIRTUAL_NOTIFIED.set(own, 0);
    VIRTUAL_TIMEOUT.set(own, time.map_or(0, |time| time.as_millis() as i64));
    VIRTUAL_STATE.set(own, if time.is_some() { state::TIMED_WAITING } else { state::WAITING });
    let (ticket, extra_entries) = monitor.wait_unmounted(thread);
    note_monitor(frozen.chunk(thread), object.get(thread), ticket, extra_entries);
    // SAFETY: by the contract.
    unsafe { frozen.unmount(thread) }
}

fn note_monitor(chunk: Chunk<'_>, object: Obj<'_>, ticket: u64, extra_entries: u32) {
    chunk.set_reference(&CHUNK_MONITOR, Some(object));
    chunk.set(&CHUNK_TICKET, ticket);
    chunk.set(&CHUNK_EXTRA_ENTRIES, extra_entries);
}

/// Enters the monitor for which a virtual thread has unmounted, if there is one. If that is taken, the thread is blocked
/// again. Its lock id is the carrier's by now.
pub(in crate::runtime::thread) fn try_to_go_on(thread: &Thread, continuation: Handle) -> bool {
    let Some(chunk) = Chunk::of(continuation.get(thread)) else { return true };
    let Some(object) = chunk.reference(&CHUNK_MONITOR) else { return true };
    let monitor = table::of_inflated(object);
    let ticket = chunk.get(&CHUNK_TICKET);
    if monitor.withdraw(thread, ticket) {
        chunk.set(&CHUNK_LEFT_WAIT_SET, 1);
    }
    spin_until(|| monitor.owner_id().is_none());
    if monitor.take_or_queue(thread, Some(ticket)).is_some() {
        VIRTUAL_STATE.set(thread.current_object().get(thread), state::BLOCKING);
        return false;
    }
    monitor.finish_unmounted_entry(chunk.get(&CHUNK_EXTRA_ENTRIES));
    chunk.set_reference(&CHUNK_MONITOR, None);
    chunk.keep_lock_id(thread.lock_id());
    true
}

/// Whether the thread that has just been thawed was in `Object.wait`, and must throw.
pub(in crate::runtime::thread) fn was_interrupted(thread: &Thread, chunk: Chunk<'_>) -> bool {
    let has_left = chunk.get(&CHUNK_LEFT_WAIT_SET) != 0;
    chunk.set(&CHUNK_LEFT_WAIT_SET, 0);
    has_left && thread.take_interrupt()
}
