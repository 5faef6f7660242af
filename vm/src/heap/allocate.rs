//! Allocation: a bump of the thread's own buffer, and the slow path that refills it or collects.

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::object::{CLASS_OFFSET, HEADER_SIZE, LENGTH_OFFSET, array_size};
use super::spaces::Spaces;
use super::{Collection, Handle, Heap, Obj, cards, slot_at};
use crate::class::{Class, Shape};
use crate::jni::critical;
use crate::thread::Thread;
use crate::thread::safepoint::World;
use crate::{Error, Result, jdk, vm};

/// Small enough that zeroing it leaves it in the cache for the allocations that follow.
const BUFFER_SIZE: usize = 32 * 1024;

/// A thread's zeroed stretch of eden.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Buffer {
    pub(crate) top: Cell<usize>,
    pub(crate) end: Cell<usize>,
    /// The bytes that the thread has allocated, and those still free here.
    taken: Cell<usize>,
}

impl Buffer {
    /// An object with its class set and all else zero, if it fits.
    #[inline(always)]
    fn bump(&self, class: &Class, size: usize) -> Option<u32> {
        let start = self.top.get();
        (start + size <= self.end.get()).then(|| {
            self.top.set(start + size);
            // SAFETY: the memory is this thread's own.
            unsafe { slot_at(start as u32 + CLASS_OFFSET).write(class.address()) };
            start as u32
        })
    }

    /// How many bytes the thread has ever allocated.
    pub(crate) fn allocated(&self) -> usize {
        self.taken.get() - (self.end.get() - self.top.get())
    }

    pub(super) fn discard(&self) {
        self.taken.set(self.allocated());
        self.top.set(0);
        self.end.set(0);
    }
}

impl Thread {
    /// An instance of a class without a finalizer, if that needs no collection.
    #[inline(always)]
    pub(crate) fn try_new_instance(&self, class: &Class) -> Option<Obj<'_>> {
        // SAFETY: `bump` made an object.
        self.buffer.bump(class, class.instance_size as usize).map(|address| unsafe { Obj::at(address) })
    }

    /// An array, if that needs no collection and the length is not negative.
    #[inline(always)]
    pub(crate) fn try_new_array(&self, class: &Class, length: i32) -> Option<Obj<'_>> {
        let length = u32::try_from(length).ok()?;
        // SAFETY: `bump` made room for an array of that length.
        unsafe {
            let array = Obj::at(self.buffer.bump(class, array_size(length, element_shift(class)))?);
            array.store(LENGTH_OFFSET, length);
            Some(array)
        }
    }

    /// An instance with every field zero. The caller has initialised the class.
    pub(crate) fn new_instance(&mut self, class: &'static Class) -> Result<Handle> {
        let object = self.allocate(class, class.instance_size as usize, None)?;
        if class.is_finalizable_from_allocation() {
            jdk::known::FINALIZER_REGISTER.call(self, &[object.into()])?;
        }
        Ok(object)
    }

    /// `class` is the array's own class.
    pub(crate) fn new_array(&mut self, class: &'static Class, length: i32) -> Result<Handle> {
        let Ok(count) = u32::try_from(length) else { return Err(self.throw(Error::NegativeArraySize, length)) };
        if length > i32::MAX - 2 {
            return Err(self.throw_array_too_long());
        }
        self.allocate(class, array_size(count, element_shift(class)), Some(count))
    }

    /// Nested arrays, as `multianewarray` makes them.
    pub(crate) fn new_multi_array(&mut self, class: &'static Class, lengths: &[i32]) -> Result<Handle> {
        if let Some(negative) = lengths.iter().find(|length| **length < 0) {
            return Err(self.throw(Error::NegativeArraySize, negative));
        }
        let array = self.new_array(class, lengths[0])?;
        if let (Some(component), inner @ [_, ..]) = (class.component(), &lengths[1..]) {
            for position in 0..lengths[0] as u32 {
                self.scope(|thread| {
                    let row = thread.new_multi_array(component, inner)?;
                    array.get(thread).set_element(position, Some(row.get(thread)));
                    Ok(())
                })?;
            }
        }
        Ok(array)
    }

    /// A shallow copy, as `Object.clone` makes it.
    pub(crate) fn clone_object(&mut self, original: Handle) -> Result<Handle> {
        let class = original.get(self).class();
        let copy = match class.is_array() {
            true => self.new_array(class, original.get(self).length() as i32)?,
            false => self.new_instance(class)?,
        };
        let (from, to) = (original.get(self), copy.get(self));
        let size = from.size() - HEADER_SIZE as usize;
        // SAFETY: two distinct objects of one class and size.
        unsafe { ptr::copy_nonoverlapping(from.pointer::<u8>(HEADER_SIZE), to.pointer(HEADER_SIZE), size) };
        if !matches!(class.shape, Shape::PrimitiveArray { .. }) {
            cards::mark_range(to.address() + HEADER_SIZE, size as u32);
        }
        Ok(copy)
    }

    fn allocate(&mut self, class: &Class, size: usize, length: Option<u32>) -> Result<Handle> {
        match self.buffer.bump(class, size) {
            // SAFETY: `bump` made the object.
            Some(address) => Ok(unsafe { self.complete(address, length) }),
            None => vm().heap.allocate_slowly(self, class, size, length).ok_or_else(|| self.throw_out_of_memory()),
        }
    }

    /// Makes an object at the start of `room`, and a buffer of the rest.
    ///
    /// # Safety
    /// The room was taken for this object since the last collection, and the thread is the caller's.
    unsafe fn settle(&self, room: Room, class: &Class, size: usize, length: Option<u32>) -> Handle {
        self.buffer.taken.update(|before| before + room.size);
        if room.size > size {
            self.buffer.discard();
            self.buffer.top.set(room.start as usize + size);
            self.buffer.end.set(room.start as usize + room.size);
        }
        // SAFETY: by the contract.
        unsafe {
            slot_at(room.start).cast::<u8>().write_bytes(0, room.size);
            slot_at(room.start + CLASS_OFFSET).write(class.address());
            self.complete(room.start, length)
        }
    }

    /// # Safety
    /// The address is that of a zeroed object, which lacks only its length if it is an array.
    unsafe fn complete(&self, address: u32, length: Option<u32>) -> Handle {
        // SAFETY: by the contract.
        unsafe {
            let object = Obj::at(address);
            length.inspect(|length| object.store(LENGTH_OFFSET, *length));
            self.handle(object)
        }
    }
}

/// Memory for an object, and for a new buffer behind it if the object is small.
struct Room {
    start: u32,
    size: usize,
}

#[inline(always)]
fn element_shift(class: &Class) -> u8 {
    if let Shape::PrimitiveArray { shift } = class.shape { shift } else { 2 }
}

fn take_old(spaces: &mut Spaces, size: usize, collected: bool) -> Option<Room> {
    let start = spaces.take_old(size, collected)?;
    cards::record_object(start, start + size as u32);
    Some(Room { start, size })
}

impl Heap {
    #[cold]
    fn allocate_slowly(&self, thread: &mut Thread, class: &Class, size: usize, length: Option<u32>) -> Option<Handle> {
        self.apply_stress(thread);
        let mut spaces = self.spaces.lock();
        let room = match critical::is_inside(thread) {
            false => self.take(&mut spaces, size, false),
            // C code has the address of an array, so what eden cannot take starts out old.
            true => self.take(&mut spaces, size, true).or_else(|| take_old(&mut spaces, size, true)),
        };
        drop(spaces);
        if let Some(room) = room {
            // SAFETY: the thread has reached no safepoint since it took the room.
            return Some(unsafe { thread.settle(room, class, size, length) });
        }
        // The object is made within the pause. After it, other threads might use up the room time and again.
        let caller = ptr::from_ref(thread);
        let mut object = None;
        critical::stop_the_world_to_collect(thread, |world| {
            let thread = world.threads().find(|thread| ptr::eq(*thread, caller)).expect("the caller is attached");
            let room = self.collect_for(world, &mut self.spaces.lock(), size);
            // SAFETY: the world is still stopped.
            object = room.map(|room| unsafe { thread.settle(room, class, size, length) });
        });
        object
    }

    /// Collects ever harder, until there is room for an object.
    fn collect_for(&self, world: &World, spaces: &mut Spaces, size: usize) -> Option<Room> {
        // Another thread may have collected in the meantime.
        if let Some(room) = self.take(spaces, size, false) {
            return Some(room);
        }
        let mut collection = Collection::Minor;
        if spaces.is_large(size) {
            spaces.grow_eden_for(size);
            collection = Collection::Full;
        }
        loop {
            self.collect_stopped(world, spaces, collection);
            let is_starved = collection != Collection::Full && spaces.is_exhausted();
            if !is_starved && let Some(room) = self.take(spaces, size, collection != Collection::Minor) {
                return Some(room);
            }
            collection = match collection {
                Collection::Minor if !is_starved => Collection::Full,
                Collection::LastResort => return None,
                _ => Collection::LastResort,
            };
        }
    }

    fn take(&self, spaces: &mut Spaces, size: usize, collected: bool) -> Option<Room> {
        if spaces.is_large(size) {
            return take_old(spaces, size, collected);
        }
        let refill = size <= BUFFER_SIZE / 8 && self.stress.is_none();
        let wanted = if refill { BUFFER_SIZE.min(spaces.eden.free()).max(size) } else { size };
        Some(Room { start: spaces.eden.take(wanted)?, size: wanted })
    }

    /// Under stress no buffer is handed out, so every allocation comes here.
    fn apply_stress(&self, thread: &mut Thread) {
        static ALLOCATIONS: AtomicU32 = AtomicU32::new(1);
        const MINORS_PER_FULL: u32 = 5;
        let Some(period) = self.stress else { return };
        let count = ALLOCATIONS.fetch_add(1, Relaxed);
        if count.is_multiple_of(period) {
            let full = (count / period).is_multiple_of(MINORS_PER_FULL);
            self.collect(thread, if full { Collection::Full } else { Collection::Minor });
        }
    }
}
