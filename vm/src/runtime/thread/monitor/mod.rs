//! Locks and identity hashes, which share a word in each object's header.
//!
//! | low bits | the rest |
//! |---|---|
//! | `00` | the hash, or 0 for none |
//! | `01` | a thin lock: 8 bits of extra entries, then the owner's id |
//! | `10` | the index of a [`Monitor`], for an object that is contended, waited on, or both hashed and locked |
//!
//! Only its owner changes a thin lock, so entering it again and leaving it are plain stores. Another thread that needs
//! it inflated stops the owner for a moment. An idle monitor is deflated while the world is stopped, so one that a
//! thread has found in a header is good until that thread's next safepoint.
//!
//! A platform thread locks under its own id. From JDK 25 on, a virtual thread borrows another from its carrier, and takes
//! that along only if it unmounts while it holds a lock.

pub(crate) mod inflated;
pub(crate) mod table;
pub(crate) mod unmounted;

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::time::Duration;

use inflated::Monitor;

use super::{Status, Thread, safepoint};
use crate::heap::Handle;
use crate::layout::Obj;
use crate::runtime::{Error, Result, vm};

pub(crate) const TAG: u32 = 3;
const HASHED: u32 = 0;
const THIN: u32 = 1;
pub(crate) const INFLATED: u32 = 2;
pub(crate) const TAG_BITS: u32 = 2;
pub(crate) const ONE_ENTRY: u32 = 1 << TAG_BITS;
pub(crate) const ENTRIES: u32 = 0xff * ONE_ENTRY;
const OWNER_SHIFT: u32 = 10;
pub(super) const OWNER_IDS: u32 = 1 << (u32::BITS - OWNER_SHIFT);

pub(super) fn thin_word(thread_id: u32) -> u32 {
    thread_id << OWNER_SHIFT | THIN
}

impl Thread<'_> {
    #[inline(always)]
    fn lock_word(&self) -> u32 {
        self.lock_word.load(Relaxed)
    }

    /// The id under which it locks now.
    #[inline]
    pub(super) fn lock_id(&self) -> u32 {
        self.lock_word() >> OWNER_SHIFT
    }

    /// Whether the id is that of the thread, or of the virtual thread that it carries.
    pub(super) fn locks_under(&self, id: u32) -> bool {
        id == self.id() || id == self.lock_word.load(SeqCst) >> OWNER_SHIFT
    }

    /// Whoever is inflating a lock of that id either sees this and stops the thread, or is waited for here.
    #[inline]
    pub(super) fn adopt_lock_id(&mut self, id: u32) {
        self.lock_word.store(thin_word(id), SeqCst);
        self.wait_if_stopping();
    }

    /// Goes back to an id that the thread has had all along.
    #[inline]
    pub(super) fn restore_lock_id(&self, id: u32) {
        self.lock_word.store(thin_word(id), Release);
    }
}

/// Locks the object if that needs no waiting and no inflating.
#[inline]
pub(crate) fn try_enter(thread: &Thread, object: Obj<'_>) -> bool {
    match object.lock_word().load(Acquire) {
        0 => object.lock_word().compare_exchange(0, thread.lock_word(), Acquire, Relaxed).is_ok(),
        word if word & TAG == INFLATED => table::in_word(word).try_enter(thread),
        word if word & !ENTRIES == thread.lock_word() && word & ENTRIES != ENTRIES => {
            object.lock_word().store(word + ONE_ENTRY, Relaxed);
            true
        }
        _ => false,
    }
}

/// Locks the object. A virtual thread waits for it on its carrier.
pub(crate) fn enter(thread: &mut Thread, object: Handle) {
    if let Some(monitor) = enter_without_waiting(thread, object) {
        let _in_use = monitor.keep_inflated();
        sleep_until_owned(thread, object, monitor);
    }
}

/// `monitorenter`, for which a virtual thread unmounts if it can. The thaw then returns in this function's place.
///
/// # Safety
/// The thread's youngest Java frame is at that instruction, and the Rust frames since own nothing but handles.
pub(crate) unsafe fn enter_or_unmount(thread: &mut Thread, object: Handle) {
    if let Some(monitor) = enter_without_waiting(thread, object) {
        let _in_use = monitor.keep_inflated();
        // SAFETY: by the contract.
        if !unsafe { unmounted::enter(thread, object, monitor) } {
            sleep_until_owned(thread, object, monitor);
        }
    }
}

/// If it fails, it gives the monitor to wait for.
fn enter_without_waiting(thread: &mut Thread, object: Handle) -> Option<&'static Monitor> {
    let word = object.get(thread).lock_word().load(Relaxed);
    let needs_monitor = word & TAG == HASHED && word != 0 || word == thread.lock_word() | ENTRIES;
    if !needs_monitor && spin_until(|| try_enter(thread, object.get(thread))) {
        return None;
    }
    let monitor = inflate(thread, object);
    (!monitor.try_enter(thread)).then_some(monitor)
}

fn sleep_until_owned(thread: &mut Thread, object: Handle, monitor: &Monitor) {
    thread.on_monitor(object, |thread| thread.while_in(Status::Blocked, |thread| monitor.sleep_until_owned(thread)));
}

/// Tries for some microseconds. The pauses are long, so that an owner that locks again and again keeps the cache line.
fn spin_until(mut succeeds: impl FnMut() -> bool) -> bool {
    for pauses in [0, 16, 32, 64, 128] {
        for _ in 0..pauses {
            std::hint::spin_loop();
        }
        if succeeds() {
            return true;
        }
    }
    false
}

/// Unlocks the object, unless this thread does not hold it.
#[inline]
pub(crate) fn try_exit(thread: &Thread, object: Obj<'_>) -> bool {
    match object.lock_word().load(Acquire) {
        word if word & !ENTRIES == thread.lock_word() => {
            object.lock_word().store(if word & ENTRIES == 0 { 0 } else { word - ONE_ENTRY }, Release);
            true
        }
        word if word & TAG == INFLATED => table::in_word(word).try_exit(thread),
        _ => false,
    }
}

pub(crate) fn exit(thread: &mut Thread, object: Handle) -> Result<()> {
    if try_exit(thread, object.get(thread)) { Ok(()) } else { Err(not_owner(thread)) }
}

/// The id under which the object is locked.
pub(super) fn owner_id(object: Obj<'_>) -> Option<u32> {
    match object.lock_word().load(Acquire) {
        word if word & TAG == INFLATED => table::in_word(word).owner_id(),
        word => (word & TAG == THIN).then_some(word >> OWNER_SHIFT),
    }
}

pub(crate) fn is_held(thread: &Thread, object: Obj<'_>) -> bool {
    match object.lock_word().load(Acquire) {
        word if word & TAG == INFLATED => table::in_word(word).is_owned_by(thread),
        word => word & !ENTRIES == thread.lock_word(),
    }
}

fn not_owner(thread: &mut Thread) -> crate::runtime::Thrown {
    thread.throw(Error::IllegalMonitorState, "current thread is not owner")
}

/// `Object.wait`, for which a virtual thread unmounts if it can.
///
/// # Safety
/// The caller is that native method.
pub(crate) unsafe fn wait(thread: &mut Thread, object: Handle, time: Option<Duration>) -> Result<()> {
    if !is_held(thread, object.get(thread)) {
        return Err(not_owner(thread));
    }
    let monitor = inflate(thread, object);
    let _in_use = monitor.keep_inflated();
    if !thread.is_interrupted() {
        // SAFETY: a native method's Rust frames own nothing but handles.
        unsafe { unmounted::wait(thread, object, monitor, time) };
    }
    let was_notified = thread.on_monitor(object, |thread| monitor.wait(thread, time));
    // A notification must not be lost to an interrupt (JLS 17.2.4), so then the flag stays set.
    if !was_notified && thread.take_interrupt() { Err(thread.throw_bare(Error::Interrupted)) } else { Ok(()) }
}

/// Wakes up to `count` waiting threads.
pub(crate) fn notify(thread: &mut Thread, object: Handle, count: usize) -> Result<()> {
    if !is_held(thread, object.get(thread)) {
        return Err(not_owner(thread));
    }
    let word = object.get(thread).lock_word().load(Acquire);
    if word & TAG == INFLATED {
        table::in_word(word).notify(thread, count);
    }
    Ok(())
}

/// The object's monitor, which is good until the next safepoint.
fn inflate(thread: &mut Thread, object: Handle) -> &'static Monitor {
    if vm().monitors.is_crowded() {
        safepoint::stop_the_world(thread, |world| vm().monitors.deflate_idle(world));
    }
    loop {
        match try_inflate(object.get(thread), thread.lock_id()) {
            Ok(monitor) => return monitor,
            Err(owner) => safepoint::stop_one(thread, owner, || {
                // SAFETY: the handle's slot is a root, and nothing is collected meanwhile.
                let object = unsafe { Obj::new_unchecked(object.slot().read()) };
                _ = try_inflate(object, owner);
            }),
        }
    }
}

/// Fails, with the owner's id, on the thin lock of any thread but `still`, which is the caller or has been stopped.
fn try_inflate(object: Obj<'_>, still: u32) -> Result<&'static Monitor, u32> {
    loop {
        let word = object.lock_word().load(Acquire);
        match word & TAG {
            INFLATED => return Ok(table::in_word(word)),
            THIN if word >> OWNER_SHIFT != still => return Err(word >> OWNER_SHIFT),
            _ => vm().monitors.attach(object, word),
        }
    }
}

pub(crate) fn identity_hash(thread: &mut Thread, object: Handle) -> i32 {
    hash_in_header(object.get(thread)).unwrap_or_else(|| inflate(thread, object).hash())
}

/// `None` if another thread holds the object's thin lock.
pub(crate) fn try_identity_hash(thread: &Thread, object: Obj<'_>) -> Option<i32> {
    hash_in_header(object).or_else(|| try_inflate(object, thread.lock_id()).ok().map(Monitor::hash))
}

/// Gives the object a hash if it has none. `None` if the header is in use as a lock.
fn hash_in_header(object: Obj<'_>) -> Option<i32> {
    _ = object.lock_word().fetch_update(Relaxed, Relaxed, |word| (word == 0).then(|| next_hash() << TAG_BITS));
    let word = object.lock_word().load(Relaxed);
    (word & TAG == HASHED && word != 0).then_some((word >> TAG_BITS) as i32)
}

/// 30 well-mixed bits, never 0. Threads may race and get the same, which a hash allows.
fn next_hash() -> u32 {
    const SEED: u32 = 0x2545_f491;
    let last = &vm().monitors.last_hash;
    let mut state = last.load(Relaxed) ^ SEED;
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    last.store(state ^ SEED, Relaxed);
    (state >> TAG_BITS).max(1)
}
