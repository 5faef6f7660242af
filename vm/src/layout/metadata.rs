//! Metadata: the VM's records that objects and compiled code point to. It lies in low memory, so a pointer to it has
//! 32 bits, and it is never freed.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::{ptr, slice};

use super::memory::{METADATA_SIZE, METADATA_START, MIB, PERMANENT_START};
use crate::base::fatal;

const ALIGNMENT: usize = 8;

/// The allocator of metadata.
pub(crate) struct Metadata {
    top: AtomicUsize,
}

impl Metadata {
    /// # Safety
    /// Low memory has been reserved, and there is no other `Metadata`.
    pub(crate) unsafe fn new() -> Metadata {
        Metadata { top: AtomicUsize::new(METADATA_START) }
    }

    pub(crate) fn used(&self) -> usize {
        self.top.load(Relaxed) - METADATA_START
    }

    /// Moves `value` into metadata.
    pub(crate) fn leak<T>(&self, value: T) -> &'static mut T {
        self.leak_with_tail::<T, u8>(value, &[])
    }

    /// Moves `value` into metadata, with `tail` directly behind it.
    pub(crate) fn leak_with_tail<T, U: Copy>(&self, value: T, tail: &[U]) -> &'static mut T {
        const { assert!(size_of::<T>().is_multiple_of(align_of::<U>())) };
        let start = self.allocate::<T>(size_of::<T>() + size_of_val(tail));
        // SAFETY: the memory is fresh, reserved, aligned and large enough for both.
        unsafe {
            start.write(value);
            ptr::copy_nonoverlapping(tail.as_ptr(), start.add(1).cast(), tail.len());
            &mut *start
        }
    }

    /// Moves `values` into metadata.
    pub(crate) fn leak_all<T>(&self, values: impl ExactSizeIterator<Item = T>) -> &'static mut [T] {
        let capacity = values.len();
        let start = self.allocate::<T>(size_of::<T>() * capacity);
        let mut count = 0;
        for value in values.take(capacity) {
            // SAFETY: the memory is fresh, reserved and aligned, and `count` is below the capacity.
            unsafe { start.add(count).write(value) };
            count += 1;
        }
        // SAFETY: that many were written.
        unsafe { slice::from_raw_parts_mut(start, count) }
    }

    fn allocate<T>(&self, size: usize) -> *mut T {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        let start = self.top.fetch_add(size.next_multiple_of(ALIGNMENT), Relaxed);
        if start + size >= PERMANENT_START {
            fatal(format_args!("the loaded classes fill the {} MiB kept for them", METADATA_SIZE / MIB));
        }
        ptr::with_exposed_provenance_mut(start)
    }
}

#[inline(always)]
pub(super) fn is_metadata(address: usize) -> bool {
    (METADATA_START..PERMANENT_START).contains(&address)
}

/// The address of something in metadata, as a number for an instruction to hold.
#[inline(always)]
pub(crate) fn address_of<T: ?Sized>(value: &T) -> u32 {
    let address = ptr::from_ref(value).cast::<u8>().expose_provenance();
    debug_assert!(is_metadata(address));
    address as u32
}

/// A pointer to a `T` in metadata, or null.
#[repr(transparent)]
pub(crate) struct Meta<T: 'static>(u32, PhantomData<&'static T>);

impl<T> Meta<T> {
    pub(crate) const NULL: Meta<T> = Meta(0, PhantomData);

    /// Panics unless `value` is in metadata.
    #[inline(always)]
    pub(crate) fn to(value: &T) -> Meta<T> {
        assert!(is_metadata(ptr::from_ref(value).addr()));
        Meta(address_of(value), PhantomData)
    }

    /// # Safety
    /// `bits` is 0, or the address of a `T` in metadata.
    #[inline(always)]
    pub(crate) unsafe fn from_bits(bits: u32) -> Meta<T> {
        Meta(bits, PhantomData)
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> u32 {
        self.0
    }

    #[inline(always)]
    pub(crate) fn is_null(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub(crate) fn points_to(self, value: &T) -> bool {
        self.0 == address_of(value)
    }

    #[inline(always)]
    pub(crate) fn get(self) -> Option<&'static T> {
        // SAFETY: it is not null.
        (!self.is_null()).then(|| unsafe { self.get_unchecked() })
    }

    /// # Safety
    /// It is not null.
    #[inline(always)]
    pub(crate) unsafe fn get_unchecked(self) -> &'static T {
        // SAFETY: it was made from a `T` in metadata, which is never freed.
        unsafe { &*ptr::with_exposed_provenance(self.0 as usize) }
    }

    /// The `T` that lies so many bytes further on.
    ///
    /// # Safety
    /// This points into an array that reaches that far.
    #[inline(always)]
    pub(crate) unsafe fn at_offset(self, bytes: usize) -> &'static T {
        // SAFETY: by the contract.
        unsafe { &*ptr::with_exposed_provenance(self.0 as usize + bytes) }
    }
}

impl<T> Clone for Meta<T> {
    fn clone(&self) -> Meta<T> {
        *self
    }
}

impl<T> Copy for Meta<T> {}

impl<T> Default for Meta<T> {
    fn default() -> Meta<T> {
        Meta::NULL
    }
}

/// A [`Meta`] that threads may change. It orders nothing, so what it points to must be published in another way.
#[repr(transparent)]
pub(crate) struct AtomicMeta<T: 'static>(AtomicU32, PhantomData<&'static T>);

impl<T> AtomicMeta<T> {
    #[inline(always)]
    pub(crate) fn load(&self) -> Meta<T> {
        Meta(self.0.load(Relaxed), PhantomData)
    }

    #[inline(always)]
    pub(crate) fn store(&self, pointer: Meta<T>) {
        self.0.store(pointer.0, Relaxed);
    }
}

impl<T> Default for AtomicMeta<T> {
    fn default() -> AtomicMeta<T> {
        AtomicMeta(AtomicU32::new(0), PhantomData)
    }
}

/// A slice in metadata, in half the room of a reference to one.
#[derive(Clone, Copy)]
pub(crate) struct MetaSlice<T: 'static> {
    first: Meta<T>,
    length: u32,
}

impl<T> MetaSlice<T> {
    pub(crate) const EMPTY: MetaSlice<T> = MetaSlice { first: Meta(METADATA_START as u32, PhantomData), length: 0 };

    /// Panics unless `values` is in metadata.
    pub(crate) fn to(values: &'static [T]) -> MetaSlice<T> {
        values
            .first()
            .map_or(MetaSlice::EMPTY, |first| MetaSlice { first: Meta::to(first), length: values.len() as u32 })
    }
}

impl<T> Deref for MetaSlice<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: it was made from such a slice, or is empty and aligned.
        unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(self.first.0 as usize), self.length as usize) }
    }
}
