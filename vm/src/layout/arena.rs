//! Arenas: the records of classes that are unloaded together, and whatever those keep on Rust's heap.
//!
//! An arena lends what it holds as `&'static`. That is true until [`Arena::free`], whose caller answers for it.

use std::ops::Range;
use std::{mem, ptr, slice};

use smallvec::SmallVec;

use super::Metadata;
use super::memory::METADATA_START;
use crate::base::locks::{Lock, rank};

const ALIGNMENT: usize = 8;
/// Every chunk is a multiple of this, so that freed ones are likely to fit again.
const GRANULE: usize = 256;
/// A lambda's class fits in one. Later chunks grow with the arena.
const SMALLEST_CHUNK: usize = 1024;
const LARGEST_CHUNK: usize = 32 * 1024;

pub(crate) struct Arena {
    space: &'static Metadata,
    /// Whether it can come to be freed. If not, it keeps no lists.
    is_mortal: bool,
    state: Lock<rank::Arena, State>,
}

#[derive(Default)]
struct State {
    /// What is left of the chunk in use.
    room: Range<usize>,
    chunks: SmallVec<[Range<usize>; 2]>,
    /// The bytes in all chunks.
    in_chunks: usize,
    /// Roughly, the bytes that it owns on Rust's heap.
    on_heap: usize,
    destructors: Vec<Destructor>,
}

/// Drops so many values at an address.
struct Destructor {
    run: unsafe fn(usize, usize),
    address: usize,
    count: usize,
}

impl Arena {
    pub(crate) fn new(space: &'static Metadata, is_mortal: bool) -> Arena {
        Arena { space, is_mortal, state: Lock::default() }
    }

    /// Moves `value` into metadata.
    pub(crate) fn place<T>(&self, value: T) -> &'static mut T {
        self.place_with_tail::<T, u8>(value, &[])
    }

    /// Moves `value` into metadata, with `tail` directly behind it.
    pub(crate) fn place_with_tail<T, U: Copy>(&self, value: T, tail: &[U]) -> &'static mut T {
        const { assert!(size_of::<T>().is_multiple_of(align_of::<U>())) };
        let start = self.allocate::<T>(size_of::<T>() + size_of_val(tail));
        // SAFETY: the memory is fresh, reserved, aligned and large enough for both.
        unsafe {
            start.write(value);
            ptr::copy_nonoverlapping(tail.as_ptr(), start.add(1).cast(), tail.len());
            &mut self.adopt(start, 1)[0]
        }
    }

    /// Moves `values` into metadata.
    pub(crate) fn place_all<T>(&self, values: impl ExactSizeIterator<Item = T>) -> &'static mut [T] {
        let capacity = values.len();
        let start = self.allocate::<T>(size_of::<T>() * capacity);
        let mut count = 0;
        for value in values.take(capacity) {
            // SAFETY: the memory is fresh, reserved and aligned, and `count` is below the capacity.
            unsafe { start.add(count).write(value) };
            count += 1;
        }
        // SAFETY: that many were written.
        unsafe { self.adopt(start, count) }
    }

    /// Keeps `value` on Rust's heap. `weight` is about how many bytes it owns there in turn.
    pub(crate) fn own<T: Send + Sync>(&self, value: T, weight: usize) -> &'static T {
        unsafe fn drop_box<T>(address: usize, _: usize) {
            // SAFETY: `own` made it from a box.
            drop(unsafe { Box::from_raw(ptr::with_exposed_provenance_mut::<T>(address)) });
        }
        let pointer = Box::into_raw(Box::new(value));
        self.add_destructor(Destructor { run: drop_box::<T>, address: pointer.expose_provenance(), count: 1 });
        self.add_weight(size_of::<T>() + weight);
        // SAFETY: the box is dropped only by `free`.
        unsafe { &*pointer }
    }

    pub(crate) fn own_text(&self, text: String) -> &'static str {
        let weight = text.len();
        self.own(text, weight)
    }

    /// Notes that something in the arena has come to own about so many more bytes on Rust's heap.
    pub(crate) fn add_weight(&self, bytes: usize) {
        if self.is_mortal {
            self.state.lock().on_heap += bytes;
            self.space.add_mortal(bytes);
        }
    }

    /// Takes over all that `draft` owns. Nothing has been placed in that.
    pub(crate) fn absorb(&self, draft: &Arena) {
        let State { chunks, on_heap, destructors, .. } = mem::take(&mut *draft.state.lock());
        assert!(chunks.is_empty());
        self.space.remove_mortal(on_heap);
        self.add_weight(on_heap);
        destructors.into_iter().for_each(|destructor| self.add_destructor(destructor));
    }

    /// Drops all that it holds, youngest first.
    ///
    /// # Safety
    /// Nothing that it has lent is used again.
    pub(crate) unsafe fn free(self) {
        let State { chunks, in_chunks, on_heap, destructors, .. } = mem::take(&mut *self.state.lock());
        // SAFETY: by the contract; each destructor was made for what is at its address, and runs once.
        unsafe {
            for Destructor { run, address, count } in destructors.into_iter().rev() {
                run(address, count);
            }
            chunks.into_iter().for_each(|chunk| self.space.give_back(chunk));
        }
        self.space.remove_mortal(in_chunks + on_heap);
    }

    /// # Safety
    /// So many values have just been written to this arena at `start`.
    unsafe fn adopt<T>(&self, start: *mut T, count: usize) -> &'static mut [T] {
        unsafe fn drop_all<T>(address: usize, count: usize) {
            let values = ptr::slice_from_raw_parts_mut(ptr::with_exposed_provenance_mut::<T>(address), count);
            // SAFETY: `adopt` was promised that many.
            unsafe { values.drop_in_place() };
        }
        if mem::needs_drop::<T>() && count > 0 {
            self.add_destructor(Destructor { run: drop_all::<T>, address: start.addr(), count });
        }
        // SAFETY: by the contract.
        unsafe { slice::from_raw_parts_mut(start, count) }
    }

    fn add_destructor(&self, destructor: Destructor) {
        if self.is_mortal {
            self.state.lock().destructors.push(destructor);
        }
    }

    fn allocate<T>(&self, size: usize) -> *mut T {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        if size == 0 {
            return ptr::with_exposed_provenance_mut(METADATA_START);
        }
        let size = size.next_multiple_of(ALIGNMENT);
        let state = &mut *self.state.lock();
        if size > state.room.len() {
            let chunk = self.add_chunk(state, size);
            if chunk.start == state.room.end {
                state.room.end = chunk.end;
            } else if chunk.len() - size > state.room.len() {
                state.room = chunk;
            } else {
                return ptr::with_exposed_provenance_mut(chunk.start);
            }
        }
        state.room.start += size;
        ptr::with_exposed_provenance_mut(state.room.start - size)
    }

    fn add_chunk(&self, state: &mut State, least: usize) -> Range<usize> {
        let usual = if self.is_mortal { state.in_chunks / 4 } else { LARGEST_CHUNK };
        let size = least.max(usual.clamp(SMALLEST_CHUNK, LARGEST_CHUNK)).next_multiple_of(GRANULE);
        let chunk = self.space.take_chunk(size);
        if self.is_mortal {
            state.chunks.push(chunk.clone());
            state.in_chunks += size;
            self.space.add_mortal(size);
        }
        chunk
    }
}
