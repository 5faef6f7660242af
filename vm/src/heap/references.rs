//! `java.lang.ref`: which referents to clear, and the list that hands cleared references to the JDK.

use std::mem;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Condvar;

use super::tracing::Tracer;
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

/// The live references whose referents have not been traced. They do not move again during the trace.
pub(super) struct Discovered {
    fields: ReferenceFields,
    clear_soft: bool,
    weak: Vec<RawRef>,
    finalizers: Vec<RawRef>,
    phantom: Vec<RawRef>,
}

impl Discovered {
    pub(super) fn new(roots: &impl Roots, clear_soft: bool) -> Discovered {
        let fields = roots.reference_fields();
        Discovered { fields, clear_soft, weak: Vec::new(), finalizers: Vec::new(), phantom: Vec::new() }
    }

    pub(super) fn empty_like(&self) -> Discovered {
        Discovered { weak: Vec::new(), finalizers: Vec::new(), phantom: Vec::new(), ..*self }
    }

    /// Takes in what another thread has found.
    pub(super) fn take_over(&mut self, other: &mut Discovered) {
        self.weak.append(&mut other.weak);
        self.finalizers.append(&mut other.finalizers);
        self.phantom.append(&mut other.phantom);
    }

    /// The slot of `object` that must not be traced yet, or else one at address 0.
    #[inline(always)]
    pub(super) fn discover(&mut self, object: Obj<'_>) -> Slot {
        match object.layout().shape {
            Shape::Reference(strength) if self.add(object, strength) => object.slot(self.fields.referent),
            _ => Slot::at(0),
        }
    }

    /// `false` if the reference is as good as a strong one.
    fn add(&mut self, reference: Obj<'_>, strength: Strength) -> bool {
        let fields = self.fields;
        // SAFETY: it is asked only of a soft reference.
        let is_recent = || unsafe { reference.load::<i64>(fields.last_use) } >= fields.soft_horizon;
        // SAFETY: every reference has this field.
        let is_queued = || !unsafe { reference.slot(fields.next).read() }.is_null();
        match strength {
            Strength::Soft if !self.clear_soft && is_recent() => return false,
            // A finalizer that has been queued keeps its referent until it has run.
            Strength::Final if is_queued() => return false,
            Strength::Soft | Strength::Weak => self.weak.push(reference.raw()),
            Strength::Final => self.finalizers.push(reference.raw()),
            Strength::Phantom => self.phantom.push(reference.raw()),
        }
        true
    }
}

/// Finishes the trace, from the strongest kind of reference to the weakest.
pub(super) fn process(tracer: &mut impl Tracer, pending: &PendingReferences) {
    let fields = tracer.work().discovered.fields;
    let mut finisher = Finisher { tracer, pending, fields };
    finisher.tracer.drain();
    loop {
        let weak = mem::take(&mut finisher.tracer.work().discovered.weak);
        let finalizers = mem::take(&mut finisher.tracer.work().discovered.finalizers);
        if weak.is_empty() && finalizers.is_empty() {
            break;
        }
        finisher.clear_dead(&weak);
        finisher.revive(&finalizers);
    }
    let phantom = mem::take(&mut finisher.tracer.work().discovered.phantom);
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

impl<T: Tracer> Finisher<'_, T> {
    fn clear_dead(&mut self, references: &[RawRef]) {
        for &reference in references {
            // SAFETY: it is a live reference, and this is a field of it.
            unsafe {
                let reference = Obj::new_unchecked(reference);
                let referent = reference.slot(self.fields.referent);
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
    fn revive(&mut self, finalizers: &[RawRef]) {
        // SAFETY: all are fields of live references.
        unsafe {
            let finalizers = finalizers.iter().map(|&finalizer| Obj::new_unchecked(finalizer));
            for finalizer in finalizers.clone() {
                if !self.tracer.is_live(finalizer.slot(self.fields.referent).read()) {
                    finalizer.store_reference(self.fields.next, Some(finalizer));
                    self.add_pending(finalizer);
                }
            }
            for finalizer in finalizers {
                self.tracer.trace(finalizer.slot(self.fields.referent));
            }
        }
        self.tracer.drain();
    }

    fn add_pending(&self, reference: Obj<'_>) {
        let link = reference.slot(self.fields.discovered);
        // SAFETY: it is a field of a live reference, and the head has been traced.
        unsafe { link.write(self.pending.replace_head(reference.raw())) };
        cards::mark(link);
    }
}
