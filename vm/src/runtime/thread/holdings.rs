//! What C code holds on a thread: its `JNIEnv`, local references, monitors and critical sections.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::sync::atomic::AtomicPtr;

use super::{Thread, monitor};
use crate::heap::{Handle, HandleMark, OwnedRoot};
use crate::layout::{Obj, RawRef, Slot};
use crate::runtime::class::Method;
use crate::runtime::collection::critical;
use crate::runtime::vm;

/// All that C code knows of a thread.
#[repr(C)]
pub(crate) struct Env {
    pub(crate) functions: AtomicPtr<c_void>,
}

impl Env {
    pub(super) fn new() -> Env {
        Env { functions: AtomicPtr::new(vm().natives.jni_functions().cast_mut()) }
    }
}

#[derive(Default)]
pub(crate) struct Holdings {
    /// How many critical sections are open.
    pub(crate) critical_depth: u32,
    pub(crate) locals: Locals,
    /// An entry for each `MonitorEnter` that has not been undone.
    pub(crate) monitors: Vec<OwnedRoot>,
    /// The synchronized native methods that are running, oldest first, each with the handle of what it has locked.
    pub(crate) synchronized_calls: Vec<(&'static Method, Slot)>,
}

/// Lets go of what C code has left held on a thread that is ending.
pub(super) fn release_all(thread: &mut Thread) {
    release_monitors(thread, 0);
    while critical::is_inside(thread) {
        critical::exit(thread);
    }
}

/// Undoes each `MonitorEnter` but the first `kept`.
pub(super) fn release_monitors(thread: &mut Thread, kept: usize) {
    while thread.jni.monitors.len() > kept
        && let Some(held) = thread.jni.monitors.pop()
    {
        monitor::try_exit(thread, held.handle().get(thread));
        vm().heap.release(thread, held);
    }
}

/// What a thread knows of its local references, which are slots on its handle stack.
#[derive(Default)]
pub(crate) struct Locals {
    deleted: RefCell<Vec<Slot>>,
    /// Where the current frame's part of `deleted` starts.
    floor: Cell<usize>,
    /// The frames that `PushLocalFrame` has opened.
    pushed: Vec<LocalFrame>,
    /// How many of those the callers of the current native method own.
    inherited: usize,
}

/// How things were before a frame of local references was opened.
#[derive(Clone, Copy)]
pub(crate) struct LocalFrame {
    mark: HandleMark,
    floor: usize,
    deleted: usize,
    pushed: usize,
    inherited: usize,
}

impl Thread<'_> {
    /// A new local reference, in the slot of a deleted one if the frame has any.
    pub(crate) fn new_local(&self, object: Obj<'_>) -> Slot {
        let locals = &self.jni.locals;
        let mut deleted = locals.deleted.borrow_mut();
        if deleted.len() <= locals.floor.get() {
            return self.handle(object).slot();
        }
        let slot = deleted.pop().expect("above the floor");
        // SAFETY: the slot is on the handle stack, since the list is cut back as frames end.
        unsafe { slot.write(object.raw()) };
        slot
    }

    /// Libraries delete references that are not local, or not any more, and HotSpot lets them.
    pub(crate) fn delete_local(&mut self, slot: Slot) {
        // SAFETY: the slot is on this thread's handle stack, where null is allowed.
        unsafe {
            if self.handles.contains(slot) && !slot.read().is_null() {
                slot.write(RawRef::NULL);
                self.jni.locals.deleted.get_mut().push(slot);
            }
        }
    }

    /// Opens the frame of a native method.
    #[inline]
    pub(crate) fn open_native_frame(&mut self) -> LocalFrame {
        let frame = self.open_local_frame();
        self.jni.locals.inherited = frame.pushed;
        frame
    }

    pub(crate) fn push_local_frame(&mut self) {
        let frame = self.open_local_frame();
        self.jni.locals.pushed.push(frame);
    }

    /// The innermost frame that the current native method has pushed.
    pub(crate) fn pushed_local_frame(&self) -> Option<LocalFrame> {
        let locals = &self.jni.locals;
        locals.pushed[locals.inherited..].last().copied()
    }

    #[inline]
    fn open_local_frame(&mut self) -> LocalFrame {
        let mark = self.handles.mark();
        let locals = &mut self.jni.locals;
        let deleted = locals.deleted.get_mut().len();
        let floor = locals.floor.replace(deleted);
        LocalFrame { mark, floor, deleted, pushed: locals.pushed.len(), inherited: locals.inherited }
    }

    /// Closes a frame, with any that are still open inside it. Gives the object of `survivor`, which may be in it.
    ///
    /// # Safety
    /// The frame is open, and no handle that was made since it was opened is used again.
    #[inline]
    pub(crate) unsafe fn close_local_frame(&mut self, frame: LocalFrame, survivor: Option<Handle>) -> Option<Obj<'_>> {
        let survivor = survivor.and_then(|handle| handle.try_get(self)).map_or(RawRef::NULL, Obj::raw);
        let locals = &mut self.jni.locals;
        locals.deleted.get_mut().truncate(frame.deleted);
        locals.floor.set(frame.floor);
        locals.pushed.truncate(frame.pushed);
        locals.inherited = frame.inherited;
        // SAFETY: by the contract, and there has been no safepoint since the survivor was read.
        unsafe {
            self.handles.release(frame.mark);
            self.mutator.handles.trim();
            Obj::new(survivor)
        }
    }
}
