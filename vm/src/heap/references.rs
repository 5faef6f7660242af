//! `java.lang.ref`: which referents to clear, and the list that hands cleared references to the JDK.

use std::mem;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Condvar;

use super::{Mutator, Roots};
use crate::base::locks::{Lock, rank};
use crate::layout::{Obj, RawRef, Shape, Slot, Strength, cards};

/// The offsets of the fields of `Reference`. One of a class that is not loaded is 0, and is not needed.
#[derive(Clone, Copy)]
pub(crate) struct ReferenceFields {
    pub(crate) referent: u32,
    pub(crate) next: u32,
    pub(crate) discovered: u32,
    /// Of a soft reference: when it was last used.
    pub(crate) last_use: u32,
    /// A soft reference that was last used before this time is no stronger than a weak one.
    pub(crate) soft_horizon: i64,
}

/// The references that have been cleared, linked through `Reference.discovered`.
#[derive(Default)]
pub(crate) struct PendingReferences {
    head: AtomicU32,
    lock: Lock<rank::Leaf>,
    added: Condvar,
}

impl PendingReferences {
    pub(super) fn head(&self) -> Slot {
        Slot::new(self.head.as_ptr().cast())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.head.load(Relaxed) == RawRef::NULL.bits()
    }

    pub(crate) fn take_all<'t>(&self, _: &'t Mutator) -> Option<Obj<'t>> {
        // SAFETY: the head is a root, and nothing moves while the thread is borrowed.
        unsafe { Obj::new(self.replace_head(RawRef::NULL)) }
    }

    /// Blocks until there is one.
    pub(crate) fn wait(&self) {
        self.lock.lock().wait_while(&self.added, |()| self.is_empty());
    }

    fn replace_head(&self, reference: RawRef) -> RawRef {
        RawRef::from_bits(self.head.swap(reference.bits(), Relaxed).into())
    }
}

/// What the two collectors have in common.
pub(super) trait Tracer<'c> {
    /// Keeps alive what the slot refers to.
    ///
    /// # Safety
    /// The slot is in a live object.
    unsafe fn trace(&mut self, slot: Slot);

    /// Traces everything that the objects kept so far reach.
    fn drain(&mut self);

    /// # Safety
    /// `reference` was read from a root or a live object.
    unsafe fn is_live(&self, reference: RawRef) -> bool;

    fn discovered(&mut self) -> &mut Discovered<'c>;

    /// Traces each slot of a live object, but for a referent that must wait.
    #[inline(always)]
    fn scan(&mut self, object: Obj<'c>) {
        let referent = self.discovered().discover(object);
        object.for_each_slot(
            #[inline(always)]
            |slot| {
                if slot != referent {
                    // SAFETY: the object is live.
                    unsafe { self.trace(slot) };
                }
            },
        );
    }
}

/// The live references whose referents have not been traced. They do not move again during the trace `'c`.
pub(super) struct Discovered<'c> {
    fields: ReferenceFields,
    clear_soft: bool,
    weak: Vec<Obj<'c>>,
    finalizers: Vec<Obj<'c>>,
    phantom: Vec<Obj<'c>>,
}

impl<'c> Discovered<'c> {
    pub(super) fn new(roots: &impl Roots, clear_soft: bool) -> Discovered<'c> {
        let fields = roots.reference_fields();
        Discovered { fields, clear_soft, weak: Vec::new(), finalizers: Vec::new(), phantom: Vec::new() }
    }

    /// The slot of `object` that must not be traced yet, or else one at address 0.
    #[inline(always)]
    fn discover(&mut self, object: Obj<'c>) -> Slot {
        match object.layout().shape {
            Shape::Reference(strength) if self.add(object, strength) => object.slot(self.fields.referent),
            _ => Slot::at(0),
        }
    }

    /// `false` if the reference is as good as a strong one.
    fn add(&mut self, reference: Obj<'c>, strength: Strength) -> bool {
        let fields = self.fields;
        // SAFETY: it is asked only of a soft reference.
        let is_recent = || unsafe { reference.load::<i64>(fields.last_use) } >= fields.soft_horizon;
        // SAFETY: every reference has this field.
        let is_queued = || !unsafe { reference.slot(fields.next).read() }.is_null();
        match strength {
            Strength::Soft if !self.clear_soft && is_recent() => return false,
            // A finalizer that has been queued keeps its referent until it has run.
            Strength::Final if is_queued() => return false,
            Strength::Soft | Strength::Weak => self.weak.push(reference),
            Strength::Final => self.finalizers.push(reference),
            Strength::Phantom => self.phantom.push(reference),
        }
        true
    }
}

/// Finishes the trace, from the strongest kind of reference to the weakest.
pub(super) fn process<'c>(tracer: &mut impl Tracer<'c>, pending: &PendingReferences) {
    let fields = tracer.discovered().fields;
    let mut finisher = Finisher { tracer, pending, fields };
    finisher.tracer.drain();
    loop {
        let weak = mem::take(&mut finisher.tracer.discovered().weak);
        let finalizers = mem::take(&mut finisher.tracer.discovered().finalizers);
        if weak.is_empty() && finalizers.is_empty() {
            break;
        }
        finisher.clear_dead(&weak);
        finisher.revive(&finalizers);
    }
    let phantom = mem::take(&mut finisher.tracer.discovered().phantom);
    finisher.clear_dead(&phantom);
    if !pending.is_empty() {
        let _lock = pending.lock.lock();
        pending.added.notify_all();
    }
}

/// Its methods are given only what [`Discovered`] has listed.
struct Finisher<'a, T> {
    tracer: &'a mut T,
    pending: &'a PendingReferences,
    fields: ReferenceFields,
}

impl<'c, T: Tracer<'c>> Finisher<'_, T> {
    fn clear_dead(&mut self, references: &[Obj<'c>]) {
        for &reference in references {
            let referent = reference.slot(self.fields.referent);
            // SAFETY: it is a field of a live reference.
            unsafe {
                if self.tracer.is_live(referent.read()) {
                    self.tracer.trace(referent);
                } else {
                    referent.write(RawRef::NULL);
                    self.add_pending(reference);
                }
            }
        }
    }

    /// Queues the finalizers of dead objects, and keeps all of their objects.
    fn revive(&mut self, finalizers: &[Obj<'c>]) {
        // SAFETY: all are fields of live references.
        unsafe {
            for &finalizer in finalizers {
                if !self.tracer.is_live(finalizer.slot(self.fields.referent).read()) {
                    finalizer.store_reference(self.fields.next, Some(finalizer));
                    self.add_pending(finalizer);
                }
            }
            for &finalizer in finalizers {
                self.tracer.trace(finalizer.slot(self.fields.referent));
            }
        }
        self.tracer.drain();
    }

    fn add_pending(&self, reference: Obj<'c>) {
        let link = reference.slot(self.fields.discovered);
        // SAFETY: it is a field of a live reference, and the head has been traced.
        unsafe { link.write(self.pending.replace_head(reference.raw())) };
        cards::mark(link);
    }
}
