//! Allocation: a bump of the thread's own buffer, and the slow paths that refill it or collect.

use std::sync::atomic::Ordering::Relaxed;

use super::buffer::{self, Buffer};
use super::spaces::Spaces;
use super::tenuring::Tenuring;
use super::{Collection, Handle, Heap, Mutator, Roots, pointer_to};
use crate::layout::object::{CLASS_OFFSET, LENGTH_OFFSET, array_size};
use crate::layout::{Obj, ObjectLayout, address_of, cards};

/// An object up to this size gets a new buffer if it does not fit the old.
const SMALL_OBJECT: usize = buffer::SMALLEST / 8;

/// An object that is to be made, with every field or element zero.
#[derive(Clone, Copy)]
pub(crate) struct NewObject {
    layout: &'static ObjectLayout,
    /// For an array.
    length: Option<u32>,
}

impl NewObject {
    #[inline(always)]
    pub(crate) fn instance(layout: &'static ObjectLayout) -> NewObject {
        assert!(layout.has_fixed_size());
        NewObject { layout, length: None }
    }

    #[inline(always)]
    pub(crate) fn array(layout: &'static ObjectLayout, length: u32) -> NewObject {
        assert!(layout.is_array());
        NewObject { layout, length: Some(length) }
    }

    #[inline(always)]
    pub(super) fn size(self) -> usize {
        match self.length {
            Some(length) => array_size(length, self.layout.element_shift()),
            None => self.layout.instance_size as usize,
        }
    }

    /// # Safety
    /// There are [`NewObject::size`] bytes of zeros at `address`, which were taken for it since the last collection.
    /// None runs during `'t`.
    #[inline(always)]
    pub(super) unsafe fn write_header<'t>(self, address: usize) -> Obj<'t> {
        // SAFETY: by the contract.
        unsafe {
            let object = Obj::at(address);
            object.store(CLASS_OFFSET, address_of(self.layout));
            if let Some(length) = self.length {
                object.store(LENGTH_OFFSET, length);
            }
            object
        }
    }
}

impl<'s> Mutator<'s> {
    /// `None` unless the object fits the thread's buffer.
    #[inline(always)]
    pub(crate) fn try_allocate(&self, new: NewObject) -> Option<Obj<'_>> {
        let start = self.buffer.top.get();
        let end = start + new.size();
        if end > self.buffer.end.get() {
            return None;
        }
        self.buffer.top.set(end);
        // SAFETY: a buffer is zeroed, and is discarded at each collection.
        Some(unsafe { new.write_header(start) })
    }

    /// As [`Mutator::try_allocate`], but with all of the buffer.
    pub(crate) fn allocate_in_buffer(&self, new: NewObject) -> Option<Obj<'_>> {
        self.buffer.make_room(new.size());
        self.try_allocate(new)
    }

    /// Makes the object at the start of `room`, and a buffer of the rest.
    ///
    /// # Safety
    /// The room was taken for this object since the last collection.
    unsafe fn settle(&self, room: Room, new: NewObject) -> Handle<'s> {
        let object_end = room.start + new.size();
        self.buffer.count(new.size());
        if room.size > new.size() {
            // SAFETY: by the contract.
            unsafe { self.buffer.move_to(object_end..room.start + room.size) };
            // What stays unused of an old buffer must read as a gap.
            if room.is_old { self.buffer.make_all_room() } else { self.buffer.make_room(1) }
        }
        // SAFETY: by the contract.
        unsafe {
            pointer_to::<u8>(room.start).write_bytes(0, new.size());
            self.handle(new.write_header(room.start))
        }
    }
}

/// Memory for an object, and for a new buffer behind it if the object is small.
struct Room {
    start: usize,
    size: usize,
    is_old: bool,
}

fn take_old(spaces: &mut Spaces, size: usize, collected: bool) -> Option<Room> {
    let start = spaces.take_old(size, collected)?;
    cards::record_object(start, start + size);
    Some(Room { start, size, is_old: true })
}

impl Heap {
    /// `None` if a collection must come first. If none can run now, what eden cannot take starts out old.
    pub(crate) fn allocate<'s>(&self, mutator: &Mutator<'s>, new: NewObject, can_collect: bool) -> Option<Handle<'s>> {
        let mut spaces = self.spaces.lock();
        let mut room = self.take(&mut spaces, &mutator.buffer, new.size(), !can_collect);
        if room.is_none() && !can_collect {
            room = take_old(&mut spaces, new.size(), true);
        }
        drop(spaces);
        // SAFETY: nothing is collected while the thread is borrowed.
        room.map(|room| unsafe { mutator.settle(room, new) })
    }

    /// Makes the object within the pause. After it, other threads might use up the room time and again.
    ///
    /// # Safety
    /// As for [`Heap::collect`].
    pub(crate) unsafe fn collect_and_allocate<'s>(
        &self,
        roots: &impl Roots,
        mutator: &Mutator<'s>,
        new: NewObject,
    ) -> Option<Handle<'s>> {
        let room = self.collect_for(roots, &mut self.spaces.lock(), &mutator.buffer, new.size())?;
        // SAFETY: the world is still stopped.
        Some(unsafe { mutator.settle(room, new) })
    }

    /// Collects ever harder, until there is room for an object.
    fn collect_for(&self, roots: &impl Roots, spaces: &mut Spaces, buffer: &Buffer, size: usize) -> Option<Room> {
        // Another thread may have collected in the meantime.
        if let Some(room) = self.take(spaces, buffer, size, false) {
            return Some(room);
        }
        let mut collection = Collection::Minor;
        if spaces.is_large(size) {
            spaces.grow_eden_for(size);
            collection = Collection::Full;
        }
        loop {
            self.collect_locked(roots, spaces, collection, size);
            let is_starved = collection != Collection::Full && spaces.is_exhausted();
            if !is_starved && let Some(room) = self.take(spaces, buffer, size, collection != Collection::Minor) {
                return Some(room);
            }
            collection = match collection {
                Collection::Minor if !is_starved => Collection::Full,
                Collection::LastResort => return None,
                _ => Collection::LastResort,
            };
        }
    }

    fn take(&self, spaces: &mut Spaces, buffer: &Buffer, size: usize, collected: bool) -> Option<Room> {
        if spaces.is_large(size) {
            return take_old(spaces, size, collected);
        }
        let refill = size <= SMALL_OBJECT && self.stress.is_none();
        if let Tenuring::AtBirth { bytes_left } = &mut spaces.tenuring {
            let wanted = if refill { buffer::SMALLEST } else { size };
            *bytes_left = bytes_left.checked_sub(wanted)?;
            return take_old(spaces, wanted, false);
        }
        let wanted = if refill { buffer.next_size().min(spaces.eden.free()).max(size) } else { size };
        Some(Room { start: spaces.eden.take(wanted)?, size: wanted, is_old: false })
    }

    /// Counts an allocation, and says whether stress asks for a collection first. Under stress no buffer is handed
    /// out, so every allocation takes the slow path.
    pub(crate) fn stress_collection(&self) -> Option<Collection> {
        const MINORS_PER_FULL: u32 = 5;
        let period = self.stress?;
        let count = self.allocations.fetch_add(1, Relaxed);
        let is_full = (count / period).is_multiple_of(MINORS_PER_FULL);
        count.is_multiple_of(period).then_some(if is_full { Collection::Full } else { Collection::Minor })
    }
}
