//! The layout of objects, and raw references to them.

use std::cell::Cell;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ptr;
use std::sync::atomic::AtomicU32;

use super::{Elements, Meta, ObjectLayout, Primitive, RawRef, Shape, Slot, cards};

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

/// A reference that is not null. It borrows the thread, and everything that can move objects takes the thread
/// mutably, so a stale one is a compile error.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Obj<'t>(NonZeroU32, PhantomData<&'t Cell<()>>);

impl<'t> Obj<'t> {
    /// # Safety
    /// `reference` is null or leads to an object, which does not move during `'t`.
    #[inline(always)]
    pub(crate) unsafe fn new(reference: RawRef) -> Option<Obj<'t>> {
        NonZeroU32::new(reference.bits()).map(|bits| Obj(bits, PhantomData))
    }

    /// # Safety
    /// As [`Obj::new`], and not null.
    #[inline(always)]
    pub(crate) unsafe fn new_unchecked(reference: RawRef) -> Obj<'t> {
        // SAFETY: by the contract.
        Obj(unsafe { NonZeroU32::new_unchecked(reference.bits()) }, PhantomData)
    }

    /// # Safety
    /// As [`Obj::new`], for the value of a register.
    #[inline(always)]
    pub(crate) unsafe fn from_bits(bits: u64) -> Option<Obj<'t>> {
        // SAFETY: by the contract.
        unsafe { Obj::new(RawRef::from_bits(bits)) }
    }

    /// # Safety
    /// An object starts at this address, and does not move during `'t`.
    #[inline(always)]
    pub(crate) unsafe fn at(address: u32) -> Obj<'t> {
        // SAFETY: by the contract.
        unsafe { Obj::new_unchecked(RawRef::at(address)) }
    }

    #[inline(always)]
    pub(crate) fn raw(self) -> RawRef {
        RawRef::from_bits(self.bits())
    }

    /// As a register holds it.
    #[inline(always)]
    pub(crate) fn bits(self) -> u64 {
        self.0.get().into()
    }

    #[inline(always)]
    pub(crate) fn address(self) -> u32 {
        self.raw().address()
    }

    #[inline(always)]
    pub(crate) fn pointer<T>(self, offset: u32) -> *mut T {
        ptr::with_exposed_provenance_mut(self.address() as usize + offset as usize)
    }

    #[inline(always)]
    pub(crate) fn slot(self, offset: u32) -> Slot {
        Slot::new(self.pointer(offset))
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
        unsafe { Obj::new(self.slot(offset).read()) }
    }

    /// # Safety
    /// The object has a reference at `offset`, of a type that `value` has.
    #[inline]
    pub(crate) unsafe fn store_reference(self, offset: u32, value: Option<Obj<'_>>) {
        // SAFETY: by the contract.
        unsafe { self.slot(offset).write(value.map_or(RawRef::NULL, Obj::raw)) };
        cards::mark(self.slot(offset));
    }

    #[inline(always)]
    pub(crate) fn layout(self) -> &'static ObjectLayout {
        // SAFETY: every object starts with a pointer to its layout.
        unsafe { self.pointer::<Meta<ObjectLayout>>(CLASS_OFFSET).read().get_unchecked() }
    }

    /// For a `java.lang.Class`: the layout of the class that it stands for.
    #[inline]
    pub(crate) fn mirrored_layout(self) -> &'static ObjectLayout {
        assert!(self.layout().shape == Shape::Mirror, "the object is no mirror");
        // SAFETY: every mirror has this pointer.
        unsafe { self.pointer::<Meta<ObjectLayout>>(MIRRORED_CLASS_OFFSET).read().get_unchecked() }
    }

    #[inline]
    pub(crate) fn lock_word(self) -> &'t AtomicU32 {
        // SAFETY: every object has this word, and it is only ever accessed atomically.
        unsafe { AtomicU32::from_ptr(self.pointer(LOCK_OFFSET)) }
    }

    /// The length of this array.
    #[inline]
    pub fn length(self) -> u32 {
        assert!(self.layout().is_array(), "the object is no array");
        // SAFETY: it is an array.
        unsafe { self.load(LENGTH_OFFSET) }
    }

    /// The elements of this array of primitives as wide as `T`.
    pub(crate) fn elements<T: Primitive>(self) -> Elements<'t, T> {
        let shift = size_of::<T>().ilog2() as u8;
        assert!(self.layout().shape == Shape::PrimitiveArray { shift }, "the object has other elements");
        // SAFETY: the array holds that many, and stays where it is during `'t`.
        unsafe { Elements::new(self.pointer(DATA_OFFSET), self.length() as usize) }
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
        assert!(self.layout().shape == Shape::ObjectArray && position < self.length());
        DATA_OFFSET + position * REFERENCE_SIZE
    }

    /// In bytes, header and padding included.
    #[inline(always)]
    pub(crate) fn size(self) -> usize {
        let layout = self.layout();
        // SAFETY: only read for arrays.
        let length = || unsafe { self.load(LENGTH_OFFSET) };
        // The usual case is tested first, which a jump table would not do.
        if layout.shape == Shape::Instance {
            return layout.instance_size as usize;
        }
        match layout.shape {
            Shape::Instance | Shape::Reference(_) => layout.instance_size as usize,
            Shape::ObjectArray => array_size(length(), REFERENCE_SIZE.ilog2() as u8),
            Shape::PrimitiveArray { shift } => array_size(length(), shift),
            Shape::Mirror => self.mirrored_layout().mirror_size as usize,
        }
    }

    /// Visits each slot of the object whose address is from `low` to before `high`.
    #[inline(always)]
    pub(crate) fn for_each_slot_within(self, low: u32, high: u32, mut visit: impl FnMut(Slot)) {
        let layout = self.layout();
        if layout.shape == Shape::ObjectArray {
            let first = self.address() + DATA_OFFSET;
            // SAFETY: it is an array.
            let end = high.min(first + unsafe { self.load::<u32>(LENGTH_OFFSET) } * REFERENCE_SIZE);
            let mut address = low.max(first);
            while address < end {
                visit(Slot::at(address as usize));
                address += REFERENCE_SIZE;
            }
            return;
        }
        // One loop serves the fields and a mirror's statics, so that `visit` is inlined only once more.
        let mut offsets = &*layout.reference_offsets;
        let mut statics = (layout.shape == Shape::Mirror).then(|| &*self.mirrored_layout().static_reference_offsets);
        loop {
            for offset in offsets {
                let address = self.address() + offset;
                if low <= address && address < high {
                    visit(Slot::at(address as usize));
                }
            }
            let Some(more) = statics.take() else { return };
            offsets = more;
        }
    }

    #[inline(always)]
    pub(crate) fn for_each_slot(self, visit: impl FnMut(Slot)) {
        self.for_each_slot_within(0, u32::MAX, visit);
    }
}
