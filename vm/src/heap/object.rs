//! The layout of objects, and raw references to them.

use std::cell::Cell;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::sync::atomic::AtomicU32;
use std::{ptr, slice};

use super::cards;
use crate::class::{Class, Shape};
use crate::thread::Thread;

pub(crate) const CLASS_OFFSET: u32 = 0;
pub(crate) const LOCK_OFFSET: u32 = 4;
pub(crate) const HEADER_SIZE: u32 = 8;
pub(crate) const LENGTH_OFFSET: u32 = 8;
pub(crate) const DATA_OFFSET: u32 = 16;
pub(crate) const ALIGNMENT: u32 = 8;
pub(crate) const REFERENCE_SIZE: u32 = 4;
/// In a mirror, ahead of the fields that `java.lang.Class` declares.
pub(crate) const MIRRORED_CLASS_OFFSET: u32 = 8;
/// In a mirror, behind those fields.
pub(crate) const STATICS_OFFSET: u32 = 128;

/// The size of an array whose elements take `1 << shift` bytes.
#[inline]
pub(crate) fn array_size(length: u32, shift: u8) -> usize {
    (DATA_OFFSET as usize + ((length as usize) << shift)).next_multiple_of(ALIGNMENT as usize)
}

/// A Java primitive: any bits are a value.
pub(crate) trait Primitive: Copy + Default + 'static {}
macro_rules! primitives {
    ($($ty:ty)*) => { $(impl Primitive for $ty {})* };
}
primitives!(u8 i8 u16 i16 u32 i32 u64 i64 f32 f64);

/// A reference that is not null. It borrows the thread, and everything that can move objects takes the thread
/// mutably, so a stale one is a compile error.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Obj<'t>(NonZeroU32, PhantomData<&'t Thread>);

impl<'t> Obj<'t> {
    /// # Safety
    /// The low half of `bits` is null or the address of an object, which does not move during `'t`.
    #[inline]
    pub(crate) unsafe fn from_bits(bits: u64) -> Option<Obj<'t>> {
        NonZeroU32::new(bits as u32).map(|address| Obj(address, PhantomData))
    }

    /// # Safety
    /// As [`Obj::from_bits`], and not null.
    #[inline]
    pub(crate) unsafe fn at(address: u32) -> Obj<'t> {
        // SAFETY: by the contract.
        Obj(unsafe { NonZeroU32::new_unchecked(address) }, PhantomData)
    }

    #[inline]
    pub(crate) fn address(self) -> u32 {
        self.0.get()
    }

    #[inline]
    pub(crate) fn bits(self) -> u64 {
        self.address().into()
    }

    #[inline]
    pub(crate) fn pointer<T>(self, offset: u32) -> *mut T {
        ptr::with_exposed_provenance_mut(self.address() as usize + offset as usize)
    }

    /// # Safety
    /// The object has a `T` at `offset`.
    #[inline]
    pub(crate) unsafe fn load<T: Primitive>(self, offset: u32) -> T {
        // SAFETY: by the contract.
        unsafe { self.pointer::<T>(offset).read() }
    }

    /// # Safety
    /// The object has a `T`, and no reference, at `offset`.
    #[inline]
    pub(crate) unsafe fn store<T: Primitive>(self, offset: u32, value: T) {
        // SAFETY: by the contract.
        unsafe { self.pointer::<T>(offset).write(value) }
    }

    /// # Safety
    /// The object has a reference at `offset`.
    #[inline]
    pub(crate) unsafe fn load_reference(self, offset: u32) -> Option<Obj<'t>> {
        // SAFETY: by the contract.
        unsafe { Obj::from_bits(self.load::<u32>(offset).into()) }
    }

    /// # Safety
    /// The object has a reference at `offset`, of a type that `value` has.
    #[inline]
    pub(crate) unsafe fn store_reference(self, offset: u32, value: Option<Obj<'_>>) {
        // SAFETY: by the contract.
        unsafe { self.pointer::<u32>(offset).write(value.map_or(0, Obj::address)) };
        cards::mark(self.address() + offset);
    }

    #[inline]
    pub(crate) fn class(self) -> &'static Class {
        // SAFETY: every object starts with the address of its class.
        unsafe { Class::at(self.load(CLASS_OFFSET)) }
    }

    #[inline]
    pub(crate) fn is_instance_of(self, class: &Class) -> bool {
        self.class().is_subtype_of(class)
    }

    #[inline]
    pub(crate) fn lock_word(self) -> &'t AtomicU32 {
        // SAFETY: every object has this word, and it is only ever accessed atomically.
        unsafe { AtomicU32::from_ptr(self.pointer(LOCK_OFFSET)) }
    }

    /// The class that this `java.lang.Class` stands for.
    #[inline]
    pub(crate) fn mirrored_class(self) -> &'static Class {
        assert!(self.class().shape == Shape::Mirror, "a {} is no mirror", self.class());
        // SAFETY: it is a mirror.
        unsafe { Class::at(self.load(MIRRORED_CLASS_OFFSET)) }
    }

    /// The length of this array.
    #[inline]
    pub(crate) fn length(self) -> u32 {
        assert!(self.class().is_array(), "a {} is no array", self.class());
        // SAFETY: it is an array.
        unsafe { self.load(LENGTH_OFFSET) }
    }

    /// The elements of this array of primitives as wide as `T`.
    pub(crate) fn elements<T: Primitive>(self) -> &'t [Cell<T>] {
        let shift = size_of::<T>().ilog2() as u8;
        assert!(self.class().shape == Shape::PrimitiveArray { shift }, "a {} has other elements", self.class());
        // SAFETY: the array holds that many, and stays where it is during `'t`.
        unsafe { slice::from_raw_parts(self.pointer(DATA_OFFSET), self.length() as usize) }
    }

    /// An element of this array of references.
    #[inline]
    pub(crate) fn element(self, position: u32) -> Option<Obj<'t>> {
        // SAFETY: `element_offset` checks that there is a reference.
        unsafe { self.load_reference(self.element_offset(position)) }
    }

    /// Stores into this array of references. The caller sees to it that the type fits.
    #[inline]
    pub(crate) fn set_element(self, position: u32, value: Option<Obj<'_>>) {
        // SAFETY: `element_offset` checks that there is a reference.
        unsafe { self.store_reference(self.element_offset(position), value) }
    }

    #[inline]
    fn element_offset(self, position: u32) -> u32 {
        assert!(self.class().shape == Shape::ObjectArray && position < self.length());
        DATA_OFFSET + position * REFERENCE_SIZE
    }

    /// In bytes, header and padding included.
    #[inline(always)]
    pub(crate) fn size(self) -> usize {
        let class = self.class();
        // SAFETY: only read for arrays.
        let length = || unsafe { self.load(LENGTH_OFFSET) };
        if class.shape == Shape::Instance {
            return class.instance_size as usize;
        }
        match class.shape {
            Shape::Instance | Shape::Reference(_) => class.instance_size as usize,
            Shape::ObjectArray => array_size(length(), 2),
            Shape::PrimitiveArray { shift } => array_size(length(), shift),
            Shape::Mirror => self.mirrored_class().mirror_size as usize,
        }
    }

    /// Visits the address of each reference in the object that lies from `low` to before `high`.
    #[inline(always)]
    pub(super) fn for_each_slot_within(self, low: u32, high: u32, mut visit: impl FnMut(u32)) {
        let class = self.class();
        if class.shape == Shape::ObjectArray {
            let start = self.address() + DATA_OFFSET;
            let (mut slot, end) = (start.max(low), (start + self.length() * REFERENCE_SIZE).min(high));
            while slot < end {
                visit(slot);
                slot += REFERENCE_SIZE;
            }
            return;
        }
        let mut offsets = &*class.reference_offsets;
        let mut statics = (class.shape == Shape::Mirror).then(|| &*self.mirrored_class().static_reference_offsets);
        loop {
            for offset in offsets {
                let slot = self.address() + offset;
                if low <= slot && slot < high {
                    visit(slot);
                }
            }
            let Some(more) = statics.take() else { return };
            offsets = more;
        }
    }

    #[inline(always)]
    pub(super) fn for_each_slot(self, visit: impl FnMut(u32)) {
        self.for_each_slot_within(0, u32::MAX, visit);
    }
}
