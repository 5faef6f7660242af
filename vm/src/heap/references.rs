//! `java.lang.ref`: which referents to clear, and the list that hands cleared references to the JDK.

use std::mem;
use std::sync::atomic::{AtomicI64, AtomicU32, Ordering::Relaxed};

use parking_lot::{Condvar, Mutex};

use super::{Handle, Obj, cards, slot_at};
use crate::class::{Shape, Strength};
use crate::jdk::known::{REFERENCE_DISCOVERED, REFERENCE_NEXT, REFERENCE_REFERENT, SOFT_CLOCK, SOFT_LAST_USE};
use crate::memory::MIB;
use crate::thread::Thread;
use crate::vm;

/// The head of the pending list, linked through `Reference.discovered`.
static PENDING: AtomicU32 = AtomicU32::new(0);
static PENDING_LOCK: Mutex<()> = Mutex::new(());
static PENDING_ADDED: Condvar = Condvar::new();

/// A soft reference that was last used before this time is no stronger than a weak one.
static SOFT_HORIZON: AtomicI64 = AtomicI64::new(0);

/// Sets the clock by which soft references note their use. As on HotSpot, one may lie idle for a second for each MiB
/// that is free.
pub(super) fn age_soft_references(free_bytes: usize) {
    let now = vm().started.elapsed().as_millis() as i64;
    if SOFT_CLOCK.is_loaded() {
        SOFT_CLOCK.set(SOFT_CLOCK.statics(), now);
        SOFT_HORIZON.store(now - (free_bytes / MIB * 1000) as i64, Relaxed);
    }
}

pub(super) fn pending_slot() -> *mut u32 {
    PENDING.as_ptr()
}

pub(crate) fn has_pending() -> bool {
    PENDING.load(Relaxed) != 0
}

pub(crate) fn take_pending(thread: &Thread) -> Option<Handle> {
    // SAFETY: the word is a root.
    unsafe { Obj::from_bits(PENDING.swap(0, Relaxed).into()) }.map(|head| thread.handle(head))
}

pub(crate) fn wait_for_pending(thread: &mut Thread) {
    thread.blocking(|| PENDING_ADDED.wait_while(&mut PENDING_LOCK.lock(), |()| !has_pending()));
}

/// What the two collectors have in common.
pub(super) trait Tracer {
    /// Keeps alive what the slot at this address refers to.
    fn trace(&mut self, slot: u32);
    /// Traces everything that the objects kept so far reach.
    fn drain(&mut self);
    fn is_live(&self, object: u32) -> bool;
    fn discovered(&mut self) -> &mut Discovered;

    /// Traces each slot of a live object, but for a referent that must wait.
    #[inline(always)]
    fn scan(&mut self, object: Obj<'_>) {
        let referent = self.discovered().discover(object);
        object.for_each_slot(
            #[inline(always)]
            |slot| {
                if slot != referent {
                    self.trace(slot);
                }
            },
        );
    }
}

/// The references whose referents were not traced.
pub(super) struct Discovered {
    clear_soft: bool,
    weak: Vec<u32>,
    finalizers: Vec<u32>,
    phantom: Vec<u32>,
}

impl Discovered {
    pub(super) fn new(clear_soft: bool) -> Discovered {
        Discovered { clear_soft, weak: Vec::new(), finalizers: Vec::new(), phantom: Vec::new() }
    }

    /// The address of the slot of `object` that must not be traced yet, or 0.
    #[inline(always)]
    pub(super) fn discover(&mut self, object: Obj<'_>) -> u32 {
        if let Shape::Reference(strength) = object.class().shape { self.add(object, strength) } else { 0 }
    }

    fn add(&mut self, reference: Obj<'_>, strength: Strength) -> u32 {
        let list = match strength {
            Strength::Soft if !self.clear_soft && SOFT_LAST_USE.get(reference) >= SOFT_HORIZON.load(Relaxed) => {
                return 0;
            }
            // A finalizer that has been queued keeps its referent until it has run.
            Strength::Final if read(reference.address() + REFERENCE_NEXT.offset()) != 0 => return 0,
            Strength::Soft | Strength::Weak => &mut self.weak,
            Strength::Final => &mut self.finalizers,
            Strength::Phantom => &mut self.phantom,
        };
        list.push(reference.address());
        referent_slot(reference.address())
    }

    /// Finishes the trace, from the strongest kind of reference to the weakest.
    pub(super) fn process(tracer: &mut impl Tracer) {
        let was_pending = PENDING.load(Relaxed);
        tracer.drain();
        while !(tracer.discovered().weak.is_empty() && tracer.discovered().finalizers.is_empty()) {
            mem::take(&mut tracer.discovered().weak).into_iter().for_each(|weak| clear_if_dead(tracer, weak));
            let finalizers = mem::take(&mut tracer.discovered().finalizers);
            for &finalizer in &finalizers {
                if !tracer.is_live(read(referent_slot(finalizer))) {
                    write(finalizer + REFERENCE_NEXT.offset(), finalizer);
                    add_pending(finalizer);
                }
            }
            finalizers.into_iter().for_each(|finalizer| tracer.trace(referent_slot(finalizer)));
            tracer.drain();
        }
        mem::take(&mut tracer.discovered().phantom).into_iter().for_each(|phantom| clear_if_dead(tracer, phantom));
        if PENDING.load(Relaxed) != was_pending {
            let _lock = PENDING_LOCK.lock();
            PENDING_ADDED.notify_all();
        }
    }
}

fn clear_if_dead(tracer: &mut impl Tracer, reference: u32) {
    let slot = referent_slot(reference);
    if tracer.is_live(read(slot)) {
        tracer.trace(slot);
    } else {
        write(slot, 0);
        add_pending(reference);
    }
}

fn add_pending(reference: u32) {
    write(reference + REFERENCE_DISCOVERED.offset(), PENDING.swap(reference, Relaxed));
}

fn referent_slot(reference: u32) -> u32 {
    reference + REFERENCE_REFERENT.offset()
}

fn read(slot: u32) -> u32 {
    // SAFETY: every caller passes a reference field of a live `Reference`.
    unsafe { slot_at(slot).read() }
}

fn write(slot: u32, value: u32) {
    // SAFETY: as for `read`.
    unsafe { slot_at(slot).write(value) };
    cards::mark(slot);
}
