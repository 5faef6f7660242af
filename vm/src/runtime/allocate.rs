//! Making objects, with the checks and exceptions that Java asks for.

use super::class::Class;
use super::collection::{self, critical};
use super::profiler::Activity;
use super::thread::Thread;
use super::{Error, Result, jdk, vm};
use crate::heap::{Handle, NewObject};
use crate::layout::object::HEADER_SIZE;
use crate::layout::{Obj, Shape, bulk, cards};

impl<'s> Thread<'s> {
    /// An instance of a class without a finalizer, if that needs no collection.
    #[inline(always)]
    pub(crate) fn try_new_instance(&self, class: &'static Class) -> Option<Obj<'_>> {
        if !class.layout.has_fixed_size() {
            return None;
        }
        self.try_allocate(NewObject::instance(&class.layout))
    }

    /// An array, if that needs no collection and the length is not negative.
    #[inline(always)]
    pub(crate) fn try_new_array(&self, class: &'static Class, length: i32) -> Option<Obj<'_>> {
        let length = u32::try_from(length).ok().filter(|_| class.layout.is_array())?;
        self.try_allocate(NewObject::array(&class.layout, length))
    }

    /// An object that never moves. Making it never collects.
    pub(crate) fn new_permanent(&self, new: NewObject) -> Obj<'_> {
        // SAFETY: nothing is collected while the thread is borrowed.
        unsafe { vm().heap.permanent.allocate(new) }
    }

    /// An instance with every field zero. The caller has initialised the class.
    pub(crate) fn new_instance(&mut self, class: &'static Class) -> Result<Handle<'s>> {
        let object = self.allocate(NewObject::instance(&class.layout))?;
        if class.is_finalizable_from_allocation() {
            jdk::known::FINALIZER_REGISTER.call(self, &[object.into()])?;
        }
        Ok(object)
    }

    /// `class` is the array's own class.
    pub(crate) fn new_array(&mut self, class: &'static Class, length: i32) -> Result<Handle<'s>> {
        let Ok(count) = u32::try_from(length) else { return Err(self.throw(Error::NegativeArraySize, length)) };
        if length > i32::MAX - 2 {
            return Err(self.throw_array_too_long());
        }
        self.allocate(NewObject::array(&class.layout, count))
    }

    /// Nested arrays, as `multianewarray` makes them.
    pub(crate) fn new_multi_array(&mut self, class: &'static Class, lengths: &[i32]) -> Result<Handle<'s>> {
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
    pub(crate) fn clone_object(&mut self, original: Handle) -> Result<Handle<'s>> {
        let class = original.get(self).class();
        let copy = match class.is_array() {
            true => self.new_array(class, original.get(self).length() as i32)?,
            false => self.new_instance(class)?,
        };
        let from = original.get(self);
        let to = copy.get(self);
        let size = from.size() - HEADER_SIZE as usize;
        // SAFETY: two distinct objects of one class and size.
        unsafe { bulk::copy(from.pointer::<u8>(HEADER_SIZE), to.pointer(HEADER_SIZE), size) };
        if !matches!(class.layout.shape, Shape::PrimitiveArray { .. }) {
            cards::mark_range(to.address() + HEADER_SIZE as usize, size);
        }
        Ok(copy)
    }

    #[inline]
    fn allocate(&mut self, new: NewObject) -> Result<Handle<'s>> {
        match self.try_allocate(new) {
            Some(object) => Ok(self.handle(object)),
            None => self.allocate_slowly(new).ok_or_else(|| self.throw_out_of_memory()),
        }
    }

    #[cold]
    fn allocate_slowly(&mut self, new: NewObject) -> Option<Handle<'s>> {
        let in_buffer = self.allocate_in_buffer(new).map(|object| self.handle(object));
        let object = in_buffer.or_else(|| self.doing(Activity::Allocation, |thread| thread.allocate_from_heap(new)))?;
        self.sample_allocation(object);
        Some(object)
    }

    fn allocate_from_heap(&mut self, new: NewObject) -> Option<Handle<'s>> {
        let heap = &vm().heap;
        if let Some(kind) = heap.stress_collection() {
            collection::collect(self, kind);
        }
        if let Some(object) = heap.allocate(self, new, !critical::is_inside(self)) {
            return Some(object);
        }
        // SAFETY: every object borrows a thread, and this one is borrowed mutably.
        critical::stop_the_world_to_collect(self, |world, own| unsafe { heap.collect_and_allocate(world, own, new) })?
    }
}
