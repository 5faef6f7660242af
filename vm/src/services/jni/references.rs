//! Local, global and weak references, and the frames that hold local ones.

use std::sync::atomic::Ordering::Relaxed;

use jni_sys::jobjectRefType;

use super::env::Caller;
use super::{FAILED, OK};
use crate::heap::{Handle, OwnedRoot, Weak, is_permanent};
use crate::layout::{Obj, RawRef, Slot};
use crate::runtime::class::Class;
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result, vm};
use crate::services::services;

/// The most local references that C code may ask to have room for, as in HotSpot.
const MAX_CAPACITY: i32 = 1 << 16;
/// Global references are roots in the permanent space, and may take half of it.
const MAX_GLOBALS: usize = 1 << 25;

/// A `jobject` that is valid, as C code vouches. A weak one whose object is gone counts as null. C decides how long it
/// lasts, so its handle's lifetime says nothing, and never leaves this file.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(super) struct Object(Option<Handle<'static>>);

impl Object {
    /// # Safety
    /// `word` is a `jobject`.
    pub(super) unsafe fn from_word(word: u64) -> Object {
        // SAFETY: by the contract.
        Object((word != 0).then(|| unsafe { Handle::from_slot(Slot::at(word as usize)) }))
    }

    /// # Safety
    /// The slot is a root until C code deletes it.
    unsafe fn lent(slot: Option<Slot>) -> Object {
        // SAFETY: by the contract.
        Object(slot.map(|slot| unsafe { Handle::from_slot(slot) }))
    }

    pub(super) fn word(self) -> u64 {
        self.0.map_or(0, |handle| handle.slot().address() as u64)
    }

    pub(super) fn get<'t>(self, thread: &'t Thread) -> Option<Obj<'t>> {
        self.0?.try_get(thread)
    }

    /// A new handle, which is strong and which C code cannot delete.
    pub(super) fn handle<'s>(self, thread: &Thread<'s>) -> Option<Handle<'s>> {
        self.get(thread).map(|object| thread.handle(object))
    }

    /// As [`Object::handle`], where null throws.
    pub(super) fn required<'s>(self, thread: &mut Thread<'s>) -> Result<Handle<'s>> {
        self.handle(thread).ok_or_else(|| thread.throw_bare(Error::NullPointer))
    }

    /// The class that this `jclass` stands for.
    pub(super) fn class(self, thread: &mut Thread) -> Result<&'static Class> {
        Ok(self.required(thread)?.get(thread).mirrored_class())
    }

    pub(super) fn local(thread: &Thread, object: Option<Obj<'_>>) -> Object {
        // SAFETY: it is a local reference.
        unsafe { Object::lent(object.map(|object| thread.new_local(object))) }
    }

    fn reference_type(self, thread: &Thread) -> jobjectRefType {
        match self.0 {
            None => jobjectRefType::JNIInvalidRefType,
            Some(handle) if is_permanent(handle.slot().address()) => jobjectRefType::JNIGlobalRefType,
            Some(handle) if thread.handles.contains(handle.slot()) => jobjectRefType::JNILocalRefType,
            Some(_) => jobjectRefType::JNIWeakGlobalRefType,
        }
    }
}

pub(super) extern "C" fn ensure_local_capacity(_: Caller, capacity: i32) -> i32 {
    if (0..=MAX_CAPACITY).contains(&capacity) { OK } else { FAILED }
}

pub(super) extern "C" fn push_local_frame(caller: Caller, capacity: i32) -> i32 {
    if !(0..=MAX_CAPACITY).contains(&capacity) {
        return FAILED;
    }
    caller.running(|thread| {
        thread.push_local_frame();
        OK
    })
}

pub(super) extern "C" fn pop_local_frame(caller: Caller, survivor: Object) -> Object {
    caller.running(|thread| {
        let Some(frame) = thread.pushed_local_frame() else { return survivor };
        // SAFETY: the frame is open, and C code gives up its references. The survivor is used with no safepoint between.
        let survivor = unsafe {
            let survivor = thread.close_local_frame(frame, survivor.0);
            Obj::new(survivor.map_or(RawRef::NULL, Obj::raw))
        };
        Object::local(thread, survivor)
    })
}

pub(super) extern "C" fn new_local(caller: Caller, object: Object) -> Object {
    caller.running(|thread| Object::local(thread, object.get(thread)))
}

pub(super) extern "C" fn delete_local(caller: Caller, object: Object) {
    if let Some(handle) = object.0 {
        caller.running(|thread| thread.delete_local(handle.slot()));
    }
}

/// Null if there is no room, as JNI specifies.
pub(super) extern "C" fn new_global(caller: Caller, object: Object) -> Object {
    caller.running(|thread| {
        let Some(object) = object.get(thread) else { return Object::default() };
        let one_more = |count| (count < MAX_GLOBALS).then_some(count + 1);
        if services().global_references.fetch_update(Relaxed, Relaxed, one_more).is_err() {
            return Object::default();
        }
        // SAFETY: only `delete_global` releases it.
        unsafe { Object::lent(Some(vm().heap.keep(object).into_slot())) }
    })
}

pub(super) extern "C" fn delete_global(caller: Caller, object: Object) {
    caller.running(|thread| {
        // One that is deleted twice must not be handed out twice.
        if let (Some(handle), jobjectRefType::JNIGlobalRefType) = (object.0, object.reference_type(thread))
            && object.get(thread).is_some()
        {
            // SAFETY: a reference of that type is one that `new_global` made.
            vm().heap.release(thread, unsafe { OwnedRoot::from_slot(handle.slot()) });
            services().global_references.fetch_sub(1, Relaxed);
        }
    });
}

pub(super) extern "C" fn new_weak(caller: Caller, object: Object) -> Object {
    caller.running(|thread| {
        let weak = object.get(thread).map(|object| vm().heap.keep_weakly(object));
        // SAFETY: only `delete_weak` releases it.
        unsafe { Object::lent(weak.map(Weak::into_slot)) }
    })
}

pub(super) extern "C" fn delete_weak(caller: Caller, object: Object) {
    caller.running(|thread| {
        if let (Some(handle), jobjectRefType::JNIWeakGlobalRefType) = (object.0, object.reference_type(thread)) {
            // SAFETY: a reference of that type is one that `new_weak` made.
            vm().heap.release_weak(unsafe { Weak::from_slot(handle.slot()) });
        }
    });
}

pub(super) extern "C" fn is_same_object(caller: Caller, first: Object, second: Object) -> bool {
    caller.running(|thread| first.get(thread) == second.get(thread))
}

pub(super) extern "C" fn reference_type(caller: Caller, object: Object) -> jobjectRefType {
    caller.running(|thread| object.reference_type(thread))
}
