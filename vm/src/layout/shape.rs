//! The part of a class's record that the collector reads.

use super::object::{HEADER_SIZE, REFERENCE_SIZE, STATICS_OFFSET};
use super::{Meta, MetaSlice, RawRef, metadata};

/// How large a class's objects are, and where their references lie. A class's record starts with this, and so an
/// object's header points to both.
#[repr(C)]
pub(crate) struct ObjectLayout {
    pub(crate) shape: Shape,
    /// Aligned.
    pub(crate) instance_size: u32,
    pub(crate) reference_offsets: MetaSlice<u32>,
    /// A permanent object that each live instance keeps alive, and so its class: the mirror. Null if the class is never
    /// unloaded.
    pub(crate) keeper: RawRef,
    /// Of the class's own mirror, which ends in its statics.
    pub(crate) mirror_size: u32,
    pub(crate) static_reference_offsets: MetaSlice<u32>,
    /// Tells a layout from other memory, for the heap verifier.
    pub(crate) itself: Meta<ObjectLayout>,
}

impl ObjectLayout {
    pub(crate) const WITHOUT_FIELDS: ObjectLayout = ObjectLayout {
        shape: Shape::Instance,
        instance_size: HEADER_SIZE,
        reference_offsets: MetaSlice::EMPTY,
        keeper: RawRef::NULL,
        mirror_size: STATICS_OFFSET,
        static_reference_offsets: MetaSlice::EMPTY,
        itself: Meta::NULL,
    };

    /// For an array: an element takes `1 << shift` bytes.
    #[inline(always)]
    pub(crate) fn element_shift(&self) -> u8 {
        match self.shape {
            Shape::PrimitiveArray { shift } => shift,
            _ => REFERENCE_SIZE.ilog2() as u8,
        }
    }

    #[inline(always)]
    pub(crate) fn is_array(&self) -> bool {
        matches!(self.shape, Shape::ObjectArray | Shape::PrimitiveArray { .. })
    }

    #[inline(always)]
    pub(crate) fn has_references(&self) -> bool {
        !self.reference_offsets.is_empty() || self.shape == Shape::ObjectArray
    }

    /// Whether every instance takes `instance_size` bytes.
    #[inline(always)]
    pub(crate) fn has_fixed_size(&self) -> bool {
        matches!(self.shape, Shape::Instance | Shape::Reference(_))
    }

    /// Whether a header's word points to a layout.
    ///
    /// # Safety
    /// Low memory has been reserved.
    pub(crate) unsafe fn is_at(address: u32) -> bool {
        let address = address as usize;
        if !address.is_multiple_of(align_of::<ObjectLayout>()) || !metadata::is_metadata(address) {
            return false;
        }
        let layout = std::ptr::with_exposed_provenance::<ObjectLayout>(address);
        // SAFETY: all of metadata is mapped, and only a number is read.
        unsafe { (&raw const (*layout).itself).read().bits() as usize == address }
    }
}

/// How the collector finds an instance's size and references.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Instance,
    /// `java.lang.Class`, whose instances end in the statics of the class that they mirror.
    Mirror,
    Reference(Strength),
    ObjectArray,
    /// An element takes `1 << shift` bytes.
    PrimitiveArray {
        shift: u8,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strength {
    Soft,
    Weak,
    Final,
    Phantom,
}
