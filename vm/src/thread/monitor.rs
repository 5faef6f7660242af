//! Locks and identity hashes, which share a word in each object's header.
//!
//! | low bits | the rest |
//! |---|---|
//! | `00` | the hash, or 0 for none |
//! | `01` | a thin lock: 8 bits of extra entries, then the owner's id |
//! | `10` | the address of a [`Monitor`], for an object that is contended, waited on, or both hashed and locked |
//!
//! Only its owner changes a thin lock, so entering it again and leaving it are plain stores. Another thread that needs
//! it inflated stops the world, which happens at most once in an object's life.

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::{Control, Status, Thread, safepoint};
use crate::heap::{Handle, Obj, Weak};
use crate::{Error, Result, memory};

pub(crate) const TAG: u32 = 3;
const HASHED: u32 = 0;
const THIN: u32 = 1;
pub(crate) const INFLATED: u32 = 2;
pub(crate) const TAG_BITS: u32 = 2;
pub(crate) const ONE_ENTRY: u32 = 1 << TAG_BITS;
pub(crate) const ENTRIES: u32 = 0xff * ONE_ENTRY;
const OWNER_SHIFT: u32 = 10;
/// How often to look at a held lock again before sleeping on it.
const SPINS: u32 = 100;
/// How often to let other threads run as well, before stopping them all to inflate it.
const YIELDS: u32 = 10;

pub(super) fn thin_word(thread_id: u32) -> u32 {
    thread_id << OWNER_SHIFT | THIN
}

/// In a monitor's own word: see its [`State`].
const IN_STATE: u32 = u32::MAX;

#[derive(Default)]
#[repr(C)]
struct Monitor {
    /// While nobody sleeps on the monitor or has entered it twice: 0, or its owner's thin word. Compiled code swaps one
    /// for the other. First, so that its address is the monitor's.
    word: AtomicU32,
    state: Mutex<State>,
    released: Condvar,
}

#[derive(Default)]
struct State {
    /// A thread's id, or 0.
    owner: u32,
    entries: u32,
    hash: u32,
    /// How many threads sleep until it is free.
    sleepers: u32,
    waiters: VecDeque<&'static Control>,
}

/// A monitor's state, which has taken over from its word until it is dropped.
struct Locked<'a>(&'a AtomicU32, MutexGuard<'a, State>);

impl Deref for Locked<'_> {
    type Target = State;

    fn deref(&self) -> &State {
        &self.1
    }
}

impl DerefMut for Locked<'_> {
    fn deref_mut(&mut self) -> &mut State {
        &mut self.1
    }
}

impl Drop for Locked<'_> {
    fn drop(&mut self) {
        if self.sleepers == 0 && self.entries <= 1 {
            self.0.store(if self.entries == 0 { 0 } else { thin_word(self.owner) }, Release);
        }
    }
}

struct Monitors {
    in_use: Vec<(Weak, &'static Monitor)>,
    free: Vec<&'static Monitor>,
}

static MONITORS: Mutex<Monitors> = Mutex::new(Monitors { in_use: Vec::new(), free: Vec::new() });

impl Monitor {
    fn in_word(word: u32) -> &'static Monitor {
        // SAFETY: an inflated word holds the address of a monitor, and those are never deallocated.
        unsafe { &*std::ptr::with_exposed_provenance((word & !TAG) as usize) }
    }

    fn inflate(thread: &mut Thread, object: Handle) -> &'static Monitor {
        Monitor::try_inflate(object.get(thread), Some(thread.lock_word)).unwrap_or_else(|| {
            safepoint::stop_the_world(thread, |_| {
                // SAFETY: the handle's slot is a root, and nothing moves while this thread holds the world.
                let object = unsafe { Obj::at(object.slot().read()) };
                Monitor::try_inflate(object, None).expect("no owner is running")
            })
        })
    }

    /// Fails on a thin lock other than `own`, unless there is no such thing because every thread has stopped.
    fn try_inflate(object: Obj<'_>, own: Option<u32>) -> Option<&'static Monitor> {
        let mut word = object.lock_word().load(Acquire);
        while word & TAG != INFLATED {
            if word & TAG == THIN && own.is_some_and(|own| word & !ENTRIES != own) {
                return None;
            }
            let mut monitors = MONITORS.lock();
            let monitor =
                monitors.free.pop().unwrap_or_else(|| memory::leak_with_tail::<_, u8>(Monitor::default(), &[]));
            *monitor.state() = match word & TAG {
                THIN => {
                    State { owner: word >> OWNER_SHIFT, entries: (word & ENTRIES) / ONE_ENTRY + 1, ..State::default() }
                }
                _ => State { hash: word >> TAG_BITS, ..State::default() },
            };
            match object.lock_word().compare_exchange(word, memory::address_of(monitor) | INFLATED, AcqRel, Acquire) {
                Ok(_) => monitors.in_use.push((Weak::new(object), monitor)),
                Err(_) => monitors.free.push(monitor),
            }
            word = object.lock_word().load(Acquire);
        }
        Some(Monitor::in_word(word))
    }

    fn state(&self) -> Locked<'_> {
        let mut state = self.state.lock();
        let word = self.word.swap(IN_STATE, AcqRel);
        if word != IN_STATE {
            (state.owner, state.entries) = (word >> OWNER_SHIFT, (word != 0).into());
        }
        Locked(&self.word, state)
    }

    fn hash(&self) -> i32 {
        let hash = &mut self.state().hash;
        if *hash == 0 {
            *hash = next_hash();
        }
        *hash as i32
    }

    fn try_acquire(state: &mut State, id: u32, entries: u32) -> bool {
        let available = state.owner == 0 || state.owner == id;
        if available {
            state.owner = id;
            state.entries += entries;
        }
        available
    }

    fn acquire(&self, thread: &mut Thread, entries: u32) {
        let id = thread.id();
        for _ in 0..SPINS {
            if Monitor::try_acquire(&mut self.state(), id, entries) {
                return;
            }
            std::hint::spin_loop();
        }
        let is_taken = |state: &mut State| !Monitor::try_acquire(state, id, entries);
        thread.blocking_as(Status::Blocked, || {
            let mut state = self.state();
            state.sleepers += 1;
            self.released.wait_while(&mut state.1, is_taken);
            state.sleepers -= 1;
        });
    }

    fn release(&self, state: &mut State, entries: u32) {
        state.entries -= entries;
        if state.entries == 0 {
            state.owner = 0;
            self.released.notify_one();
        }
    }
}

/// Recycles the monitors of objects that a collection has found dead.
pub(crate) fn free_unreachable() {
    let Monitors { in_use, free } = &mut *MONITORS.lock();
    for (object, monitor) in in_use.extract_if(.., |(object, _)| object.is_cleared()) {
        object.release();
        free.push(monitor);
    }
}

/// Locks the object if that needs no waiting.
#[inline]
pub(crate) fn try_enter(thread: &Thread, object: Obj<'_>) -> bool {
    match object.lock_word().load(Acquire) {
        0 => object.lock_word().compare_exchange(0, thread.lock_word, Acquire, Relaxed).is_ok(),
        word if word & TAG == INFLATED => Monitor::try_acquire(&mut Monitor::in_word(word).state(), thread.id(), 1),
        word if word & !ENTRIES == thread.lock_word && word & ENTRIES != ENTRIES => {
            object.lock_word().store(word + ONE_ENTRY, Relaxed);
            true
        }
        _ => false,
    }
}

pub(crate) fn enter(thread: &mut Thread, object: Handle) {
    for tries in 0..SPINS + YIELDS {
        if try_enter(thread, object.get(thread)) {
            return;
        }
        let word = object.get(thread).lock_word().load(Relaxed);
        if word != 0 && word & TAG != THIN {
            break;
        }
        if tries < SPINS { std::hint::spin_loop() } else { thread.blocking(std::thread::yield_now) }
    }
    thread.on_monitor(object, |thread| Monitor::inflate(thread, object).acquire(thread, 1));
}

/// Unlocks the object, unless this thread does not hold it.
#[inline]
pub(crate) fn try_exit(thread: &Thread, object: Obj<'_>) -> bool {
    match object.lock_word().load(Acquire) {
        word if word & !ENTRIES == thread.lock_word => {
            object.lock_word().store(if word & ENTRIES == 0 { 0 } else { word - ONE_ENTRY }, Release);
            true
        }
        word if word & TAG == INFLATED => {
            let monitor = Monitor::in_word(word);
            let mut state = monitor.state();
            (state.owner == thread.id()).then(|| monitor.release(&mut state, 1)).is_some()
        }
        _ => false,
    }
}

pub(crate) fn exit(thread: &mut Thread, object: Handle) -> Result<()> {
    if try_exit(thread, object.get(thread)) { Ok(()) } else { Err(not_owner(thread)) }
}

pub(crate) fn is_held(thread: &Thread, object: Obj<'_>) -> bool {
    match object.lock_word().load(Acquire) {
        word if word & TAG == INFLATED => Monitor::in_word(word).state().owner == thread.id(),
        word => word & !ENTRIES == thread.lock_word,
    }
}

fn not_owner(thread: &mut Thread) -> crate::Thrown {
    thread.throw(Error::IllegalMonitorState, "current thread is not owner")
}

/// `Object.wait`.
pub(crate) fn wait(thread: &mut Thread, object: Handle, time: Option<Duration>) -> Result<()> {
    if !is_held(thread, object.get(thread)) {
        return Err(not_owner(thread));
    }
    let (monitor, control) = (Monitor::inflate(thread, object), thread.control);
    control.signal(|signals| signals.notified = false);
    let mut state = monitor.state();
    let entries = state.entries;
    state.waiters.push_back(control);
    monitor.release(&mut state, entries);
    drop(state);

    let status = if time.is_some() { Status::WaitingTimed } else { Status::Waiting };
    thread.on_monitor(object, |thread| thread.wait_for_signal(status, time, |signals| signals.notified));
    let mut state = monitor.state();
    let queued = state.waiters.iter().position(|waiter| waiter.id == control.id);
    let was_notified = queued.and_then(|position| state.waiters.remove(position)).is_none();
    drop(state);
    thread.on_monitor(object, |thread| monitor.acquire(thread, entries));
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
        let waiters = &mut Monitor::in_word(word).state().waiters;
        waiters.drain(..count.min(waiters.len())).for_each(|waiter| waiter.signal(|signals| signals.notified = true));
    }
    Ok(())
}

pub(crate) fn identity_hash(thread: &mut Thread, object: Handle) -> i32 {
    try_identity_hash(thread, object.get(thread)).unwrap_or_else(|| Monitor::inflate(thread, object).hash())
}

/// `None` if another thread holds the object's thin lock.
pub(crate) fn try_identity_hash(thread: &Thread, object: Obj<'_>) -> Option<i32> {
    match object.lock_word().fetch_update(Relaxed, Relaxed, |word| (word == 0).then(|| next_hash() << TAG_BITS)) {
        Ok(_) => try_identity_hash(thread, object),
        Err(word) if word & TAG == HASHED => Some((word >> TAG_BITS) as i32),
        Err(_) => Monitor::try_inflate(object, Some(thread.lock_word)).map(Monitor::hash),
    }
}

/// 30 well-mixed bits, never 0. Threads may race and get the same, which a hash allows.
fn next_hash() -> u32 {
    static STATE: AtomicU32 = AtomicU32::new(0x2545_f491);
    let mut state = STATE.load(Relaxed);
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    STATE.store(state, Relaxed);
    (state >> TAG_BITS).max(1)
}
