//! The `StackChunk` of a continuation, which keeps its image in two ordinary arrays.
//!
//! So the collector knows nothing of continuations. It frees one that is unreachable, and a minor collection does not
//! look at one that has long been parked.

use crease_classfile::BasicType;

use super::image::{self, Image, Pieces};
use crate::heap::Handle;
use crate::layout::Obj;
use crate::runtime::Result;
use crate::runtime::class::Class;
use crate::runtime::jdk::continuations::{
    CHUNK_LAST_SLOT, CHUNK_LENGTH, CHUNK_LOCK_ID, CHUNK_REFERENCES, CHUNK_WORDS, CONTINUATION_CHUNK, STACK_CHUNK,
};
use crate::runtime::jdk::{KnownField, Reference, core};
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
    fit(thread, chunk, &CHUNK_REFERENCES, core().object_array, image.slots.len() + image.kept.len())
}

/// Replaces one of the arrays, if it is too short or much too long.
fn fit(
    thread: &mut Thread,
    chunk: Handle,
    field: &KnownField<Reference>,
    class: &'static Class,
    length: usize,
) -> Result<()> {
    const MOST_SPARE: usize = 512;
    let acceptable = length..=4 * length + MOST_SPARE;
    if field.get(chunk.get(thread)).is_none_or(|array| !acceptable.contains(&(array.length() as usize))) {
        let array = thread.new_array(class, length as i32)?;
        field.set(chunk.get(thread), Some(array.get(thread)));
    }
    Ok(())
}

impl<'t> Chunk<'t> {
    /// `None` until the continuation first tries to yield, and once it has ended.
    pub(in crate::runtime::thread) fn of(continuation: Obj<'t>) -> Option<Chunk<'t>> {
        CONTINUATION_CHUNK.get(continuation).map(Chunk)
    }

    pub(in crate::runtime::thread) fn object(self) -> Obj<'t> {
        self.0
    }

    pub(in crate::runtime::thread) fn lock_id(self) -> Option<u32> {
        Some(CHUNK_LOCK_ID.get(self.0)).filter(|id| *id != 0)
    }

    /// Takes the id along, until the frames are thawed.
    pub(in crate::runtime::thread) fn keep_lock_id(self, id: u32) {
        CHUNK_LOCK_ID.set(self.0, id);
    }

    fn array(self, field: &KnownField<Reference>) -> Obj<'t> {
        field.get(self.0).expect("room was made")
    }

    /// The references are stored in the order in which their slots name one another.
    ///
    /// # Safety
    /// The image's frames are still on the stack.
    pub(super) unsafe fn pack(self, image: &Image) {
        self.array(&CHUNK_WORDS).elements().write(image.words.iter().copied());
        let references = self.array(&CHUNK_REFERENCES);
        for (slot, position) in image.slots.iter().rev().chain(&image.kept).zip(0..) {
            // SAFETY: by the contract, it is a root.
            references.set_element(position, unsafe { Obj::new(slot.read()) });
        }
        CHUNK_LAST_SLOT.set(self.0, image.last_slot);
        CHUNK_LENGTH.set(self.0, image.words.len() as u32);
    }

    /// Copies the image to `words`. The continuation is not running, or the world is stopped.
    pub(in crate::runtime::thread) fn unpack(self, words: &mut Vec<u64>) -> Pieces<'_> {
        words.clear();
        let length = CHUNK_LENGTH.get(self.0) as usize;
        if length > 0 {
            words.extend(self.array(&CHUNK_WORDS).elements::<u64>().iter().take(length));
            let references = self.array(&CHUNK_REFERENCES);
            let mut place = CHUNK_LAST_SLOT.get(self.0);
            let mut position = 0;
            while place != 0 {
                let object = references.element(position).expect("null stays in its slot");
                place = image::exchange(words, place, object.raw().bits());
                position += 1;
            }
        }
        // SAFETY: only `pack` fills the arrays, and reflection does not show them.
        unsafe { Pieces::new(words) }
    }

    /// Lets go of what the frames refer to, since they are back on a stack.
    pub(super) fn clear(self) {
        CHUNK_LENGTH.set(self.0, 0);
        CHUNK_LOCK_ID.set(self.0, 0);
        let references = self.array(&CHUNK_REFERENCES);
        for position in (0..references.length()).take_while(|&position| references.element(position).is_some()) {
            references.set_element(position, None);
        }
    }
}
