//! Handles: references that survive a collection, until their scope ends.

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::NonNull;

use super::Buffer;
use crate::layout::{Obj, RawRef, Slot};

/// A thread as the heap sees it: where it allocates, and the handles that it has made.
///
/// Whatever may collect takes the thread mutably, so an [`Obj`] that borrows this cannot outlast a collection. `'s` is
/// the innermost scope, for which new handles last.
#[repr(C)]
pub struct Mutator<'s> {
    pub(crate) buffer: Buffer,
    pub(crate) handles: HandleStack,
    _scope: PhantomData<&'s ()>,
}

impl<'s> Mutator<'s> {
    /// # Safety
    /// Before it is used, the collector is told of it and of its handles. It is borrowed only while no other thread can
    /// collect.
    pub(crate) unsafe fn new() -> Mutator<'s> {
        Mutator { buffer: Buffer::default(), handles: HandleStack::new(), _scope: PhantomData }
    }

    #[inline]
    pub fn handle(&self, object: Obj<'_>) -> Handle<'s> {
        // SAFETY: the slot is a root until the scope's mark is released.
        unsafe { Handle::from_slot(self.handles.push(object)) }
    }
}

/// A slot that the collector keeps up to date during `'s`. `Option<Handle>` has the bits of JNI's `jobject`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Handle<'s>(NonNull<RawRef>, PhantomData<&'s ()>);

impl<'s> Handle<'s> {
    /// # Safety
    /// During `'s` the slot exists, and the collector knows of it.
    #[inline]
    pub(crate) unsafe fn from_slot(slot: Slot) -> Handle<'s> {
        // SAFETY: a slot that exists is not at 0.
        Handle(unsafe { NonNull::new_unchecked(slot.pointer()) }, PhantomData)
    }

    #[inline]
    pub(crate) fn slot(self) -> Slot {
        Slot::new(self.0.as_ptr())
    }

    #[inline]
    pub fn get<'t>(self, mutator: &'t Mutator) -> Obj<'t> {
        self.try_get(mutator).expect("the handle was cleared")
    }

    /// `None` for a weak handle whose object is gone.
    #[inline]
    pub(crate) fn try_get<'t>(self, _: &'t Mutator) -> Option<Obj<'t>> {
        // SAFETY: the slot holds a reference, and nothing moves while the thread is borrowed.
        unsafe { Obj::new(self.slot().read()) }
    }
}

/// A thread's local handles, in as many chunks as they need.
///
/// A chunk is aligned to its size, and its first slot holds its index. So the top is aligned only when a chunk is full.
pub(crate) struct HandleStack {
    top: Cell<*mut RawRef>,
    chunks: RefCell<Vec<*mut RawRef>>,
}

const CHUNK_BYTES: usize = 16 << 10;
const CHUNK_SLOTS: usize = CHUNK_BYTES / size_of::<RawRef>();
const CHUNK_LAYOUT: Layout = match Layout::from_size_align(CHUNK_BYTES, CHUNK_BYTES) {
    Ok(layout) => layout,
    Err(_) => panic!("the size is a power of two"),
};

impl HandleStack {
    fn new() -> HandleStack {
        let first = allocate_chunk(0);
        HandleStack { top: Cell::new(first.wrapping_add(1)), chunks: RefCell::new(vec![first]) }
    }

    #[inline]
    fn push(&self, object: Obj<'_>) -> Slot {
        let mut slot = self.top.get();
        if slot.addr().is_multiple_of(CHUNK_BYTES) {
            slot = self.start_of_next_chunk();
        }
        // SAFETY: the slot is inside a chunk, and is a root from here on.
        unsafe {
            slot.write(object.raw());
            self.top.set(slot.add(1));
        }
        Slot::new(slot)
    }

    #[cold]
    fn start_of_next_chunk(&self) -> *mut RawRef {
        let next = self.current_chunk() + 1;
        let mut chunks = self.chunks.borrow_mut();
        if next == chunks.len() {
            chunks.push(allocate_chunk(next));
        }
        chunks[next].wrapping_add(1)
    }

    fn current_chunk(&self) -> usize {
        let start = self.top.get().map_addr(|top| (top - 1) & !(CHUNK_BYTES - 1));
        // SAFETY: the top is in a chunk or at its end.
        unsafe { start.cast::<u32>().read() as usize }
    }

    #[inline]
    pub(crate) fn mark(&self) -> HandleMark {
        HandleMark(self.top.get())
    }

    /// Drops the handles made since `mark`.
    ///
    /// # Safety
    /// None of them is used again, and no earlier mark has been released since this one was made.
    #[inline]
    pub(crate) unsafe fn release(&self, mark: HandleMark) {
        self.top.set(mark.0);
    }

    /// Frees the chunks that are out of use, all but one.
    #[inline]
    pub(crate) fn trim(&mut self) {
        if self.chunks.get_mut().len() > 2 {
            self.free_chunks_from(self.current_chunk() + 2);
        }
    }

    fn free_chunks_from(&mut self, first: usize) {
        let chunks = self.chunks.get_mut();
        for chunk in chunks.drain(first.min(chunks.len())..) {
            // SAFETY: `allocate_chunk` made it, and no handle in it is live.
            unsafe { alloc::dealloc(chunk.cast(), CHUNK_LAYOUT) };
        }
    }

    /// Whether the slot is one of these, and is in use.
    pub(crate) fn contains(&self, slot: Slot) -> bool {
        self.slots_in_use().rev().any(|slots| slots.contains(&slot.pointer()))
    }

    pub(crate) fn for_each_slot(&self, mut visit: impl FnMut(Slot)) {
        for slots in self.slots_in_use() {
            let count = (slots.end.addr() - slots.start.addr()) / size_of::<RawRef>();
            (0..count).for_each(|index| visit(Slot::new(slots.start.wrapping_add(index))));
        }
    }

    /// Chunk by chunk.
    fn slots_in_use(&self) -> impl DoubleEndedIterator<Item = Range<*mut RawRef>> {
        let current = self.current_chunk();
        (0..=current).map(move |index| {
            let chunk = self.chunks.borrow()[index];
            let end = if index == current { self.top.get() } else { chunk.wrapping_add(CHUNK_SLOTS) };
            chunk.wrapping_add(1)..end
        })
    }
}

impl Drop for HandleStack {
    fn drop(&mut self) {
        self.free_chunks_from(0);
    }
}

fn allocate_chunk(index: usize) -> *mut RawRef {
    // SAFETY: the layout is not empty.
    let chunk = unsafe { alloc::alloc(CHUNK_LAYOUT) }.cast::<u32>();
    if chunk.is_null() {
        alloc::handle_alloc_error(CHUNK_LAYOUT);
    }
    // SAFETY: the memory is fresh.
    unsafe { chunk.write(index as u32) };
    chunk.cast()
}

#[derive(Clone, Copy)]
pub(crate) struct HandleMark(*mut RawRef);
