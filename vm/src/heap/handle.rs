//! References that survive a collection, and the values that Rust passes to and from Java.

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::ptr::NonNull;

use super::Obj;
use crate::code::Kind;
use crate::thread::Thread;

/// The address of a slot that the collector keeps up to date. A local handle lasts until the enclosing
/// [`Thread::scope`] ends. `Option<Handle>` is JNI's `jobject`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Handle(NonNull<u32>);

impl Handle {
    /// # Safety
    /// `slot` holds a reference for as long as the handle is used, and the collector knows of it.
    #[inline]
    pub(crate) unsafe fn from_slot(slot: *mut u32) -> Handle {
        // SAFETY: a slot is not null.
        Handle(unsafe { NonNull::new_unchecked(slot) })
    }

    #[inline]
    pub(crate) fn slot(self) -> *mut u32 {
        self.0.as_ptr()
    }

    #[inline]
    pub(crate) fn get(self, thread: &Thread) -> Obj<'_> {
        self.try_get(thread).expect("the handle was cleared")
    }

    /// `None` for a weak handle whose object is gone.
    #[inline]
    pub(crate) fn try_get(self, _: &Thread) -> Option<Obj<'_>> {
        // SAFETY: the slot holds a reference, and nothing moves while the thread is borrowed.
        unsafe { Obj::from_bits(self.0.read().into()) }
    }
}

/// A thread's local handles, in as many chunks as they need.
///
/// A chunk is aligned to its size, and its first slot holds its index. So the top is aligned only when a chunk is full.
pub(crate) struct HandleStack {
    top: Cell<*mut u32>,
    chunks: RefCell<Vec<*mut u32>>,
}

const CHUNK_BYTES: usize = 16 << 10;
const CHUNK_SLOTS: usize = CHUNK_BYTES / size_of::<u32>();
const CHUNK_LAYOUT: Layout = match Layout::from_size_align(CHUNK_BYTES, CHUNK_BYTES) {
    Ok(layout) => layout,
    Err(_) => panic!("the size is a power of two"),
};

impl HandleStack {
    pub(crate) fn new() -> HandleStack {
        let first = allocate_chunk(0);
        HandleStack { top: Cell::new(first.wrapping_add(1)), chunks: RefCell::new(vec![first]) }
    }

    #[inline]
    pub(crate) fn push(&self, object: Obj<'_>) -> Handle {
        let mut slot = self.top.get();
        if slot.addr().is_multiple_of(CHUNK_BYTES) {
            slot = self.start_of_next_chunk();
        }
        // SAFETY: the slot is inside a chunk, and is a root from here on.
        unsafe {
            slot.write(object.address());
            self.top.set(slot.add(1));
            Handle::from_slot(slot)
        }
    }

    #[cold]
    fn start_of_next_chunk(&self) -> *mut u32 {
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
        unsafe { start.read() as usize }
    }

    #[inline]
    pub(crate) fn mark(&self) -> HandleMark {
        HandleMark(self.top.get())
    }

    /// Drops the handles made since `mark`.
    #[inline]
    pub(crate) fn release(&self, mark: HandleMark) {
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

    /// Whether the handle is one of these, and has not been dropped.
    pub(crate) fn contains(&self, handle: Handle) -> bool {
        self.slots_in_use().rev().any(|slots| slots.contains(&handle.slot()))
    }

    pub(crate) fn for_each_slot(&self, mut visit: impl FnMut(*mut u32)) {
        for slots in self.slots_in_use() {
            let count = (slots.end.addr() - slots.start.addr()) / size_of::<u32>();
            (0..count).for_each(|index| visit(slots.start.wrapping_add(index)));
        }
    }

    /// Chunk by chunk.
    fn slots_in_use(&self) -> impl DoubleEndedIterator<Item = Range<*mut u32>> {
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

fn allocate_chunk(index: usize) -> *mut u32 {
    // SAFETY: the layout is not empty.
    let chunk = unsafe { alloc::alloc(CHUNK_LAYOUT) }.cast::<u32>();
    if chunk.is_null() {
        alloc::handle_alloc_error(CHUNK_LAYOUT);
    }
    // SAFETY: the memory is fresh.
    unsafe { chunk.write(index as u32) };
    chunk
}

#[derive(Clone, Copy)]
pub(crate) struct HandleMark(*mut u32);

/// An argument or a result.
#[derive(Clone, Copy)]
pub(crate) enum Value {
    Void,
    /// Also a boolean, byte, char or short.
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Ref(Option<Handle>),
}

impl Value {
    pub(crate) const NULL: Value = Value::Ref(None);

    /// # Safety
    /// `bits` is a register's value of that kind, read since the last safepoint.
    #[inline]
    pub(crate) unsafe fn from_bits(thread: &Thread, kind: Option<Kind>, bits: u64) -> Value {
        match kind {
            None => Value::Void,
            Some(Kind::Int) => Value::Int(bits as i32),
            Some(Kind::Long) => Value::Long(bits as i64),
            Some(Kind::Float) => Value::Float(f32::from_bits(bits as u32)),
            Some(Kind::Double) => Value::Double(f64::from_bits(bits)),
            // SAFETY: by the contract.
            Some(Kind::Ref) => Value::Ref(unsafe { Obj::from_bits(bits) }.map(|object| thread.handle(object))),
        }
    }

    /// The value as a register holds it, good until the next safepoint.
    #[inline]
    pub(crate) fn bits(self, thread: &Thread) -> u64 {
        match self {
            Value::Void => 0,
            Value::Int(value) => u64::from(value as u32),
            Value::Long(value) => value as u64,
            Value::Float(value) => value.to_bits().into(),
            Value::Double(value) => value.to_bits(),
            Value::Ref(handle) => handle.and_then(|handle| handle.try_get(thread)).map_or(0, Obj::bits),
        }
    }

    pub(crate) fn kind(self) -> Option<Kind> {
        match self {
            Value::Void => None,
            Value::Int(_) => Some(Kind::Int),
            Value::Long(_) => Some(Kind::Long),
            Value::Float(_) => Some(Kind::Float),
            Value::Double(_) => Some(Kind::Double),
            Value::Ref(_) => Some(Kind::Ref),
        }
    }

    #[inline]
    pub(crate) fn int(self) -> i32 {
        let Value::Int(value) = self else { unreachable!("a {:?} is no int", self.kind()) };
        value
    }

    #[inline]
    pub(crate) fn reference(self) -> Option<Handle> {
        let Value::Ref(handle) = self else { unreachable!("a {:?} is no reference", self.kind()) };
        handle
    }
}

macro_rules! into_value {
    ($($ty:ty => $variant:ident),*) => {
        $(impl From<$ty> for Value {
            #[inline]
            fn from(value: $ty) -> Value {
                Value::$variant(value.into())
            }
        })*
    };
}
into_value!(bool => Int, i8 => Int, u16 => Int, i16 => Int, i32 => Int, i64 => Long, f32 => Float, f64 => Double);
into_value!(Handle => Ref, Option<Handle> => Ref);
