//! The natives of `Object`, `String`, `Reference` and the numbers.

use std::time::Duration;

use super::convert::{bindings, exports, nothing};
use crate::heap::Handle;
use crate::runtime::class::{Class, finalization};
use crate::runtime::jdk::known::REFERENCE_REFERENT;
use crate::runtime::jdk::{core, strings};
use crate::runtime::thread::{Thread, monitor};
use crate::runtime::{Error, Result, vm};

exports! {
    JVM_IHashCode(object) = identity_hash;
    JVM_InternString(string) = strings::intern;
    JVM_ReferenceRefersTo(reference, object) = refers_to;
    JVM_PhantomReferenceRefersTo(reference, object) = refers_to;
    JVM_ReferenceClear(reference) = clear;
    JVM_HasReferencePendingList() = |_| !vm().heap.pending.is_empty();
    JVM_GetAndClearReferencePendingList() = take_pending;
    JVM_WaitForReferencePendingList() = |thread: &mut Thread| thread.blocking(|| vm().heap.pending.wait());
    JVM_IsFinalizationEnabled() = |_| vm().options.finalization;
    JVM_ReportFinalizationComplete() = nothing;
}

bindings! {
    "java/lang/Object" {
        "getClass"(object) = class_of;
        "hashCode"(object) = identity_hash;
        "clone"(object) = clone;
        "wait"(object, millis) = wait;
        "wait0"(object, millis) = wait;
        "notify"(object) = |thread, object| monitor::notify(thread, object, 1);
        "notifyAll"(object) = |thread, object| monitor::notify(thread, object, usize::MAX);
    }
    "java/lang/System" {
        "identityHashCode"(object) = identity_hash;
    }
    "java/lang/String" {
        "intern"(string) = strings::intern;
    }
    "java/lang/ref/Reference" {
        "refersTo0"(reference, object) = refers_to;
        "clear0"(reference) = clear;
    }
    "java/lang/ref/PhantomReference" {
        "refersTo0"(reference, object) = refers_to;
    }
    "java/lang/Float" {
        "floatToRawIntBits"(value) = |_, value: f32| value.to_bits() as i32;
        "intBitsToFloat"(bits) = |_, bits: i32| f32::from_bits(bits as u32);
    }
    "java/lang/Double" {
        "doubleToRawLongBits"(value) = |_, value: f64| value.to_bits() as i64;
        "longBitsToDouble"(bits) = |_, bits: i64| f64::from_bits(bits as u64);
    }
    "java/lang/StrictMath" {
        "sqrt"(value) = |_, value: f64| value.sqrt();
    }
}

fn class_of(thread: &Thread, object: Handle) -> &'static Class {
    object.get(thread).class()
}

fn identity_hash(thread: &mut Thread, object: Option<Handle>) -> i32 {
    object.map_or(0, |object| monitor::identity_hash(thread, object))
}

fn clone<'s>(thread: &mut Thread<'s>, object: Handle) -> Result<Handle<'s>> {
    let class = object.get(thread).class();
    if !class.is_subtype_of(core().cloneable) {
        return Err(thread.throw(Error::CloneNotSupported, class));
    }
    let copy = thread.clone_object(object)?;
    finalization::finish(thread, copy).map(|()| copy)
}

fn wait(thread: &mut Thread, object: Handle, millis: i64) -> Result<()> {
    let time = Duration::from_millis(timeout(thread, millis)?);
    // SAFETY: this is that method.
    unsafe { monitor::wait(thread, object, Some(time).filter(|time| !time.is_zero())) }
}

pub(super) fn timeout(thread: &mut Thread, amount: i64) -> Result<u64> {
    u64::try_from(amount).map_err(|_| thread.throw(Error::IllegalArgument, "timeout value is negative"))
}

fn refers_to(thread: &Thread, reference: Handle, object: Option<Handle>) -> bool {
    REFERENCE_REFERENT.get(reference.get(thread)) == object.map(|object| object.get(thread))
}

fn clear(thread: &Thread, reference: Handle) {
    REFERENCE_REFERENT.set(reference.get(thread), None);
}

fn take_pending<'s>(thread: &Thread<'s>) -> Option<Handle<'s>> {
    vm().heap.pending.take_all(thread).map(|head| thread.handle(head))
}
