//! Local, global and weak references, and the frames that hold local ones.

use std::cell::{Cell, RefCell};
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::env::Caller;
use super::{FAILED, OK};
use crate::class::Class;
use crate::heap::{Handle, HandleMark, Obj, Root, Weak, permanent};
use crate::thread::Thread;
use crate::{Error, Result};

/// The most local references that C code may ask to have room for, as in HotSpot.
const MAX_CAPACITY: i32 = 1 << 16;
/// Global references are roots in the permanent space, and may take half of it.
const MAX_GLOBALS: usize = 1 << 25;

static GLOBALS: AtomicUsize = AtomicUsize::new(0);

/// A `jobject`. A weak one whose object is gone counts as null.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(super) struct Object(Option<Handle>);

impl From<Option<Handle>> for Object {
    fn from(handle: Option<Handle>) -> Object {
        Object(handle)
    }
}

impl Object {
    /// # Safety
    /// `word` is a `jobject`.
    pub(super) unsafe fn from_word(word: u64) -> Object {
        // SAFETY: by the contract.
        Object((word != 0).then(|| unsafe { Handle::from_slot(ptr::with_exposed_provenance_mut(word as usize)) }))
    }

    pub(super) fn word(self) -> u64 {
        self.0.map_or(0, |handle| handle.slot().expose_provenance() as u64)
    }

    pub(super) fn get(self, thread: &Thread) -> Option<Obj<'_>> {
        self.0?.try_get(thread)
    }

    /// A new handle, which is strong and which C code cannot delete.
    pub(super) fn handle(self, thread: &Thread) -> Option<Handle> {
        self.get(thread).map(|object| thread.handle(object))
    }

    /// As [`Object::handle`], where null throws.
    pub(super) fn required(self, thread: &mut Thread) -> Result<Handle> {
        self.handle(thread).ok_or_else(|| thread.throw_bare(Error::NullPointer))
    }

    /// The class that this `jclass` stands for.
    pub(super) fn class(self, thread: &mut Thread) -> Result<&'static Class> {
        Ok(self.required(thread)?.get(thread).mirrored_class())
    }

    /// A new local reference, in the slot of a deleted one if the frame has any.
    pub(super) fn local(thread: &Thread, object: Option<Obj<'_>>) -> Object {
        let locals = &thread.jni.locals;
        let mut deleted = locals.deleted.borrow_mut();
        Object(object.map(|object| match deleted.len() > locals.floor.get() {
            true => {
                let handle = deleted.pop().expect("above the floor");
                // SAFETY: the slot is on the handle stack, since the list is cut back as frames end.
                unsafe { handle.slot().write(object.address()) };
                handle
            }
            false => thread.handle(object),
        }))
    }

    /// Drops the handles made since `mark`, and gives a new local reference for one that may be among them.
    pub(super) fn surviving(thread: &Thread, survivor: Object, mark: HandleMark) -> Object {
        let object = survivor.get(thread);
        thread.handles.release(mark);
        Object::local(thread, object)
    }

    fn reference_type(self, thread: &Thread) -> ReferenceType {
        match self.0 {
            None => ReferenceType::Invalid,
            Some(_) if self.root().is_some() => ReferenceType::Global,
            Some(handle) if thread.handles.contains(handle) => ReferenceType::Local,
            Some(_) => ReferenceType::Weak,
        }
    }

    /// The root that a global reference is.
    fn root(self) -> Option<Root> {
        let address = u32::try_from(self.word()).ok().filter(|address| permanent::contains(*address))?;
        // SAFETY: the only handles into the permanent space are roots.
        Some(unsafe { Root::at(address) })
    }
}

/// What a thread knows of its local references, which are slots on its handle stack.
#[derive(Default)]
pub(super) struct Locals {
    deleted: RefCell<Vec<Handle>>,
    /// Where the current frame's part of `deleted` starts.
    floor: Cell<usize>,
    /// The frames that `PushLocalFrame` has opened.
    pushed: Vec<LocalFrame>,
    /// How many of those the callers of the current native method own.
    inherited: usize,
}

/// How things were before a frame of local references was opened.
#[derive(Clone, Copy)]
pub(super) struct LocalFrame {
    mark: HandleMark,
    floor: usize,
    deleted: usize,
    pushed: usize,
    inherited: usize,
}

impl LocalFrame {
    /// Opens the frame of a native method.
    #[inline]
    pub(super) fn open_native(thread: &mut Thread) -> LocalFrame {
        let frame = LocalFrame::open(thread);
        thread.jni.locals.inherited = frame.pushed;
        frame
    }

    #[inline]
    fn open(thread: &mut Thread) -> LocalFrame {
        let locals = &mut thread.jni.locals;
        let (deleted, pushed, inherited) = (locals.deleted.get_mut().len(), locals.pushed.len(), locals.inherited);
        LocalFrame { mark: thread.handles.mark(), floor: locals.floor.replace(deleted), deleted, pushed, inherited }
    }

    /// Closes the frame, with any that are still open inside it. Returns a plain handle for `survivor`.
    #[inline]
    pub(super) fn close(self, thread: &mut Thread, survivor: Object) -> Option<Handle> {
        let locals = &mut thread.jni.locals;
        locals.deleted.get_mut().truncate(self.deleted);
        locals.floor.set(self.floor);
        locals.pushed.truncate(self.pushed);
        locals.inherited = self.inherited;
        let object = survivor.get(thread);
        thread.handles.release(self.mark);
        let survivor = object.map(|object| thread.handle(object));
        thread.handles.trim();
        survivor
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
        let frame = LocalFrame::open(thread);
        thread.jni.locals.pushed.push(frame);
        OK
    })
}

pub(super) extern "C" fn pop_local_frame(caller: Caller, survivor: Object) -> Object {
    caller.running(|thread| {
        let locals = &thread.jni.locals;
        let Some(&frame) = locals.pushed[locals.inherited..].last() else { return survivor };
        let survivor = frame.close(thread, survivor);
        Object::surviving(thread, survivor.into(), frame.mark)
    })
}

pub(super) extern "C" fn new_local(caller: Caller, object: Object) -> Object {
    caller.running(|thread| Object::local(thread, object.get(thread)))
}

pub(super) extern "C" fn delete_local(caller: Caller, object: Object) {
    // Libraries delete references that are not local, or not any more, and HotSpot lets them.
    caller.running(|thread| {
        if let Some(handle) =
            object.0.filter(|handle| thread.handles.contains(*handle) && handle.try_get(thread).is_some())
        {
            // SAFETY: the slot is on this thread's handle stack, where null is allowed.
            unsafe { handle.slot().write(0) };
            thread.jni.locals.deleted.get_mut().push(handle);
        }
    });
}

/// Null if there is no room, as JNI specifies.
pub(super) extern "C" fn new_global(caller: Caller, object: Object) -> Object {
    let has_room =
        || GLOBALS.fetch_update(Relaxed, Relaxed, |count| (count < MAX_GLOBALS).then_some(count + 1)).is_ok();
    caller.running(|thread| Object(object.get(thread).filter(|_| has_room()).map(|object| Root::new(object).handle())))
}

pub(super) extern "C" fn delete_global(caller: Caller, object: Object) {
    caller.running(|thread| {
        // One that is deleted twice must not be handed out twice.
        if let Some(root) = object.root().filter(|_| object.get(thread).is_some()) {
            root.release();
            GLOBALS.fetch_sub(1, Relaxed);
        }
    });
}

pub(super) extern "C" fn new_weak(caller: Caller, object: Object) -> Object {
    caller.running(|thread| Object(object.get(thread).map(|object| Weak::new(object).handle())))
}

pub(super) extern "C" fn delete_weak(caller: Caller, object: Object) {
    caller.running(|thread| {
        if let (Some(handle), ReferenceType::Weak) = (object.0, object.reference_type(thread)) {
            // SAFETY: a reference of that type is one that `new_weak` made.
            unsafe { Weak::from_handle(handle) }.release();
        }
    });
}

pub(super) extern "C" fn is_same_object(caller: Caller, first: Object, second: Object) -> bool {
    caller.running(|thread| first.get(thread) == second.get(thread))
}

/// `jobjectRefType`.
#[repr(C)]
pub(super) enum ReferenceType {
    Invalid,
    Local,
    Global,
    Weak,
}

pub(super) extern "C" fn reference_type(caller: Caller, object: Object) -> ReferenceType {
    caller.running(|thread| object.reference_type(thread))
}
