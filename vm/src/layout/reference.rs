//! References as they are stored, and the slots that hold them.

use std::ptr;

/// An object's address ends in so many zero bits.
pub(crate) const ALIGNMENT_BITS: u32 = 3;

/// A reference as a field or a register holds it, or null. Nothing says that its object is still there, so it cannot
/// be read through.
///
/// It is the low 32 bits of the address, with the next three in place of the zeros at the end. So below 4 GiB a
/// reference is its address, and is called *narrow*. Here only [`RawRef::address`] and [`RawRef::at`] know that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct RawRef(u32);

impl RawRef {
    pub(crate) const NULL: RawRef = RawRef(0);

    /// The reference to an object at this address.
    #[inline(always)]
    pub(crate) fn at(address: usize) -> RawRef {
        RawRef(((address >> ALIGNMENT_BITS) as u32).rotate_left(ALIGNMENT_BITS))
    }

    /// Where its object is; 0 for null.
    #[inline(always)]
    pub(crate) fn address(self) -> usize {
        (self.0.rotate_right(ALIGNMENT_BITS) as usize) << ALIGNMENT_BITS
    }

    /// From a register, whose high half is undefined.
    #[inline(always)]
    pub(crate) fn from_bits(bits: u64) -> RawRef {
        RawRef(bits as u32)
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> u32 {
        self.0
    }

    #[inline(always)]
    pub(crate) fn is_null(self) -> bool {
        self == RawRef::NULL
    }
}

/// The address of something that holds a reference: a field, an element or a root.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Slot(*mut RawRef);

impl Slot {
    #[inline(always)]
    pub(crate) fn new(pointer: *mut RawRef) -> Slot {
        Slot(pointer)
    }

    #[inline(always)]
    pub(crate) fn at(address: usize) -> Slot {
        Slot(ptr::with_exposed_provenance_mut(address))
    }

    #[inline(always)]
    pub(crate) fn address(self) -> usize {
        self.0.expose_provenance()
    }

    #[inline(always)]
    pub(crate) fn pointer(self) -> *mut RawRef {
        self.0
    }

    /// # Safety
    /// The slot exists.
    #[inline(always)]
    pub(crate) unsafe fn read(self) -> RawRef {
        // SAFETY: by the contract.
        unsafe { self.0.read() }
    }

    /// Marks no card.
    ///
    /// # Safety
    /// The slot exists, and `reference` is null or current.
    #[inline(always)]
    pub(crate) unsafe fn write(self, reference: RawRef) {
        // SAFETY: by the contract.
        unsafe { self.0.write(reference) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_reference_is_its_address_and_others_reach_32_gib() {
        for (address, bits) in [(0, 0), (0xffff_fff8, 0xffff_fff8), (0x1_0000_0000, 1), (0x7_ffff_fff8, u32::MAX)] {
            assert_eq!(RawRef::at(address).bits(), bits);
            assert_eq!(RawRef::at(address).address(), address);
        }
    }
}
