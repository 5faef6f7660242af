//! The `StackChunk` of a continuation, which keeps its image in two ordinary arrays.
//!
//! So the collector knows nothing of continuations. It frees one that is unreachable, and a minor collection does not
//! look at one that has long been parked.

use std::{ptr, slice};

use crease_classfile::BasicType;

use super::image::{self, Image, Pieces};
use crate::heap::Handle;
use crate::layout::object::{DATA_OFFSET, REFERENCE_SIZE};
use crate::layout::{Obj, Primitive, RawRef};
use crate::runtime::Result;
use crate::runtime::class::Class;
use crate::runtime::jdk::continuations::{
    CHUNK_LAST_SLOT, CHUNK_LENGTH, CHUNK_LOCK_ID, CHUNK_REFERENCES, CHUNK_WORDS, CONTINUATION_CHUNK, ChunkField,
    STACK_CHUNK,
};
use crate::runtime::jdk::{Reference, core};
use crate::runtime::thread::Thread;

#[derive(Clone, Copy)]
pub(in crate::runtime::thread) struct Chunk<'t>(Obj<'t>);

/// Gives the continuation a chunk that can take the image.
pub(super) fn make_room(thread: &mut Thread, continuation: Handle, image: &Image) -> Result<()> {
    let chunk = match CONTINUATION_CHUNK.get(continuation.get(thread)) {
        Some(chunk) => thread.handle(chunk),
        None => {
            let class = STACK_CHUNK.load(thread)?;
            let chunk = thread.new_instance(class)?;
            CONTINUATION_CHUNK.set(continuation.get(thread), Some(chunk.get(thread)));
            chunk
        }
    };
    fit(thread, chunk, &CHUNK_WORDS, Class::primitive_array(BasicType::Long), image.words.len())?;
    fit(thread, chunk, &CHUNK_REFERENCES, core().object_array, image.reference_count())
}

/// Replaces one of the arrays, if it is too short or much too long.
fn fit(
    thread: &mut Thread,
    chunk: Handle,
    field: &ChunkField<Reference>,
    class: &'static Class,
    length: usize,
) -> Result<()> {
    const MOST_SPARE: usize = 512;
    let acceptable = length..=4 * length + MOST_SPARE;
    if Chunk(chunk.get(thread)).reference(field).is_none_or(|array| !acceptable.contains(&(array.length() as usize))) {
        let array = thread.new_array(class, length as i32)?;
        Chunk(chunk.get(thread)).set_reference(field, Some(array.get(thread)));
    }
    Ok(())
}

/// The offset of an element of an `Object[]`.
fn offset_of_element(position: u32) -> u32 {
    DATA_OFFSET + position * REFERENCE_SIZE
}

impl<'t> Chunk<'t> {
    /// `None` until the continuation first tries to yield, and once it has ended.
    #[inline(always)]
    pub(in crate::runtime::thread) fn of(continuation: Obj<'t>) -> Option<Chunk<'t>> {
        CONTINUATION_CHUNK.get(continuation).map(Chunk)
    }

    #[inline(always)]
    pub(in crate::runtime::thread) fn get<T: Primitive>(self, field: &ChunkField<T>) -> T {
        // SAFETY: this is a chunk, and that is one of its fields.
        unsafe { self.0.load(field.offset()) }
    }

    #[inline(always)]
    pub(in crate::runtime::thread) fn set<T: Primitive>(self, field: &ChunkField<T>, value: T) {
        // SAFETY: as for `get`.
        unsafe { self.0.store(field.offset(), value) }
    }

    #[inline(always)]
    pub(in crate::runtime::thread) fn reference(self, field: &ChunkField<Reference>) -> Option<Obj<'t>> {
        // SAFETY: as for `get`.
        unsafe { self.0.load_reference(field.offset()) }
    }

    #[inline(always)]
    pub(in crate::runtime::thread) fn set_reference(self, field: &ChunkField<Reference>, value: Option<Obj<'_>>) {
        // SAFETY: as for `get`.
        unsafe { self.0.store_reference(field.offset(), value) }
    }

    #[inline]
    pub(in crate::runtime::thread) fn lock_id(self) -> Option<u32> {
        Some(self.get(&CHUNK_LOCK_ID)).filter(|id| *id != 0)
    }

    /// Takes the id along, until the frames are thawed.
    pub(in crate::runtime::thread) fn keep_lock_id(self, id: u32) {
        self.set(&CHUNK_LOCK_ID, id);
    }

    #[inline(always)]
    fn array(self, field: &ChunkField<Reference>) -> Obj<'t> {
        self.reference(field).expect("room was made")
    }

    /// The references are stored in the order in which their slots name one another.
    ///
    /// # Safety
    /// The image's frames are still on the stack.
    pub(super) unsafe fn pack(self, image: &Image) {
        let words = self.array(&CHUNK_WORDS).elements::<u64>();
        let references = self.array(&CHUNK_REFERENCES);
        assert!(image.words.len() <= words.len() && image.reference_count() <= references.length() as usize);
        // SAFETY: both arrays have room, and by the contract the slots are roots.
        unsafe {
            ptr::copy_nonoverlapping(image.words.as_ptr(), words.pointer(), image.words.len());
            let in_frames = image.slots.iter().rev().map(|slot| slot.read());
            for (position, reference) in in_frames.chain(image.keepers.iter().copied()).enumerate() {
                references.store_reference(offset_of_element(position as u32), Obj::new(reference));
            }
        }
        self.set(&CHUNK_LAST_SLOT, image.last_slot);
        self.set(&CHUNK_LENGTH, image.words.len() as u32);
    }

    /// Copies the image to `buffer`. The continuation is not running, or the world is stopped.
    pub(in crate::runtime::thread) fn unpack(self, buffer: &mut Vec<u64>) -> Pieces<'_> {
        buffer.clear();
        let length = self.get(&CHUNK_LENGTH) as usize;
        // SAFETY: only `pack` fills the arrays, with so many words and a reference for each place.
        unsafe {
            if length > 0 {
                let words = self.array(&CHUNK_WORDS).elements::<u64>();
                buffer.extend_from_slice(slice::from_raw_parts(words.pointer(), length));
                let references = self.array(&CHUNK_REFERENCES);
                let mut place = self.get(&CHUNK_LAST_SLOT);
                let mut position = 0;
                while place != 0 {
                    let reference = references.slot(offset_of_element(position)).read();
                    place = image::exchange(buffer, place, reference.bits());
                    position += 1;
                }
            }
            Pieces::new(buffer)
        }
    }

    /// Lets go of what the frames refer to, since they are back on a stack. Only the first elements are ever in use.
    pub(super) fn clear(self) {
        self.set(&CHUNK_LENGTH, 0);
        self.set(&CHUNK_LOCK_ID, 0);
        let references = self.array(&CHUNK_REFERENCES);
        for position in 0..references.length() {
            let slot = references.slot(offset_of_element(position));
            // SAFETY: it is an element, and null needs no card.
            unsafe {
                if slot.read().is_null() {
                    return;
                }
                slot.write(RawRef::NULL);
            }
        }
    }
}
