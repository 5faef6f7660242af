//! The layout of objects, and raw references to them.

use std::cell::Cell;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::Range;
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
    pub(crate) unsafe fn at(address: usize) -> Obj<'t> {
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
    pub(crate) fn address(self) -> usize {
        self.raw().address()
    }

    #[inline(always)]
    pub(crate) fn pointer<T>(self, offset: u32) -> *mut T {
        ptr::with_exposed_provenance_mut(self.address() + offset as usize)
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
        // SAFETY: `element_slot` checks that there is a reference.
        unsafe { Obj::new(self.element_slot(position).read()) }
    }

    /// Stores into this array of references. The caller sees to it that the type fits.
    #[inline]
    pub(crate) fn set_element(self, position: u32, value: Option<Obj<'_>>) {
        let slot = self.element_slot(position);
        // SAFETY: `element_slot` has checked that there is a reference.
        unsafe { slot.write(value.map_or(RawRef::NULL, Obj::raw)) };
        cards::mark(slot);
    }

    #[inline]
    fn element_slot(self, position: u32) -> Slot {
        assert!(self.layout().shape == Shape::ObjectArray && position < self.length());
        Slot::at(self.element_address(position, REFERENCE_SIZE as usize))
    }

    /// For an array whose elements have this size. An offset would not fit 32 bits.
    #[inline(always)]
    pub(crate) fn element_address(self, position: u32, size: usize) -> usize {
        self.address() + DATA_OFFSET as usize + position as usize * size
    }

    /// In bytes, header and padding included.
    #[inline(always)]
    pub(crate) fn size(self) -> usize {
        // SAFETY: it is the object's own.
        unsafe { self.size_by(self.layout()) }
    }

    /// As [`Obj::size`], without reading the header.
    ///
    /// # Safety
    /// The layout is the object's.
    #[inline(always)]
    pub(crate) unsafe fn size_by(self, layout: &ObjectLayout) -> usize {
        if layout.has_fixed_size() {
            return layout.instance_size as usize;
        }
        if layout.shape == Shape::Mirror {
            return self.mirrored_layout().mirror_size as usize;
        }
        // SAFETY: it is an array.
        array_size(unsafe { self.load(LENGTH_OFFSET) }, layout.element_shift())
    }

    /// Visits each slot of the object whose address is in the range.
    #[inline(always)]
    pub(crate) fn for_each_slot_within(self, range: Range<usize>, mut visit: impl FnMut(Slot)) {
        let layout = self.layout();
        if layout.shape == Shape::ObjectArray {
            const SIZE: usize = REFERENCE_SIZE as usize;
            // SAFETY: it is an array.
            let length = unsafe { self.load(LENGTH_OFFSET) };
            let end = range.end.min(self.element_address(length, SIZE));
            let mut address = range.start.max(self.element_address(0, SIZE));
            while address < end {
                visit(Slot::at(address));
                address += SIZE;
            }
            return;
        }
        // One loop serves the fields and a mirror's statics, so that `visit` is inlined only once more.
        let mut offsets = &*layout.reference_offsets;
        let mut statics = (layout.shape == Shape::Mirror).then(|| &*self.mirrored_layout().static_reference_offsets);
        loop {
            for &offset in offsets {
                let address = self.address() + offset as usize;
                if range.contains(&address) {
                    visit(Slot::at(address));
                }
            }
            let Some(more) = statics.take() else { return };
            offsets = more;
        }
    }

    #[inline(always)]
    pub(crate) fn for_each_slot(self, visit: impl FnMut(Slot)) {
        self.for_each_slot_within(0..usize::MAX, visit);
    }
}
