//! Loads and stores whose type is known only at run time. Values are register bits.

use std::ptr;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering};

use crease_classfile::BasicType;

use super::{Obj, Slot, cards};

impl Obj<'_> {
    /// # Safety
    /// The object has a field or element of type `ty` at `offset`.
    #[inline(always)]
    pub(crate) unsafe fn load_as(self, ty: BasicType, offset: u32, order: Ordering) -> u64 {
        // SAFETY: by the contract.
        unsafe { load(self.address() + offset as usize, ty, order) }
    }

    /// # Safety
    /// As [`Obj::load_as`], and `bits` is a value of the type declared there.
    #[inline(always)]
    pub(crate) unsafe fn store_as(self, ty: BasicType, offset: u32, bits: u64, order: Ordering) {
        // SAFETY: by the contract.
        unsafe { store(self.address() + offset as usize, ty, bits, order) };
        if ty == BasicType::Reference {
            cards::mark(self.slot(offset));
        }
    }

    /// # Safety
    /// The object is an array of `ty`, and is longer than `position`.
    #[inline(always)]
    pub(crate) unsafe fn load_element(self, ty: BasicType, position: u32, order: Ordering) -> u64 {
        // SAFETY: by the contract.
        unsafe { load(self.element_address(position, ty.size()), ty, order) }
    }

    /// # Safety
    /// As [`Obj::load_element`], and `bits` is a value of the array's component type.
    #[inline(always)]
    pub(crate) unsafe fn store_element(self, ty: BasicType, position: u32, bits: u64, order: Ordering) {
        let address = self.element_address(position, ty.size());
        // SAFETY: by the contract.
        unsafe { store(address, ty, bits, order) };
        if ty == BasicType::Reference {
            cards::mark(Slot::at(address));
        }
    }
}

/// # Safety
/// `address` is readable as a `ty`, and aligned.
#[inline(always)]
pub(crate) unsafe fn load(address: usize, ty: BasicType, order: Ordering) -> u64 {
    let pointer = ptr::with_exposed_provenance_mut::<u8>(address);
    // SAFETY: by the contract.
    unsafe {
        match ty {
            BasicType::Boolean => AtomicU8::from_ptr(pointer).load(order).into(),
            BasicType::Byte => u64::from(AtomicU8::from_ptr(pointer).load(order) as i8 as u32),
            BasicType::Char => AtomicU16::from_ptr(pointer.cast()).load(order).into(),
            BasicType::Short => u64::from(AtomicU16::from_ptr(pointer.cast()).load(order) as i16 as u32),
            BasicType::Int | BasicType::Float | BasicType::Reference => {
                AtomicU32::from_ptr(pointer.cast()).load(order).into()
            }
            BasicType::Long | BasicType::Double => AtomicU64::from_ptr(pointer.cast()).load(order),
            BasicType::Void => unreachable!("nothing is stored as void"),
        }
    }
}

/// Marks no card.
///
/// # Safety
/// `address` is writable as a `ty`, and aligned.
#[inline(always)]
pub(crate) unsafe fn store(address: usize, ty: BasicType, bits: u64, order: Ordering) {
    let pointer = ptr::with_exposed_provenance_mut::<u8>(address);
    // SAFETY: by the contract.
    unsafe {
        match ty {
            BasicType::Boolean => AtomicU8::from_ptr(pointer).store(bits as u8 & 1, order),
            BasicType::Byte => AtomicU8::from_ptr(pointer).store(bits as u8, order),
            BasicType::Char | BasicType::Short => AtomicU16::from_ptr(pointer.cast()).store(bits as u16, order),
            BasicType::Int | BasicType::Float | BasicType::Reference => {
                AtomicU32::from_ptr(pointer.cast()).store(bits as u32, order)
            }
            BasicType::Long | BasicType::Double => AtomicU64::from_ptr(pointer.cast()).store(bits, order),
            BasicType::Void => unreachable!("nothing is stored as void"),
        }
    }
}
