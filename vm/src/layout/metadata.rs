//! Metadata: the VM's records that objects and compiled code point to. It lies in low memory, so a pointer to it has
//! 32 bits. It is handed out in chunks to [arenas](super::Arena), and a record lasts as long as its arena.

use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::{ptr, slice};

use super::memory::{self, METADATA_SIZE, METADATA_START, MIB, PERMANENT_START};
use crate::base::fatal;
use crate::base::free_ranges::FreeRanges;
use crate::base::locks::{Lock, rank};

/// Of each gap, this much keeps its pages, since more classes are likely to come.
const WARM_GAP: usize = 16 * MIB;

/// The space for metadata.
pub(crate) struct Metadata {
    free: Lock<rank::Leaf, FreeRanges>,
    used: AtomicUsize,
    mortal: AtomicUsize,
    /// Overwrite what is freed, so that a stale pointer fails at once.
    poisons: bool,
}

impl Metadata {
    /// # Safety
    /// Low memory has been reserved, and there is no other `Metadata`.
    pub(crate) unsafe fn new(poisons: bool) -> Metadata {
        let free = Lock::new(FreeRanges::of(METADATA_START..PERMANENT_START));
        Metadata { free, used: 0.into(), mortal: 0.into(), poisons }
    }

    /// The bytes of the space that arenas have.
    pub(crate) fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    /// The bytes that the arenas which can be freed have, here and on Rust's heap.
    pub(crate) fn mortal(&self) -> usize {
        self.mortal.load(Relaxed)
    }

    pub(crate) fn release_large_gaps(&self) {
        for gap in self.free.lock().at_least(WARM_GAP) {
            // SAFETY: it is free, and stays so while the lock is held.
            unsafe { memory::release(gap.start + WARM_GAP, gap.end) };
        }
    }

    pub(super) fn add_mortal(&self, bytes: usize) {
        self.mortal.fetch_add(bytes, Relaxed);
    }

    pub(super) fn remove_mortal(&self, bytes: usize) {
        self.mortal.fetch_sub(bytes, Relaxed);
    }

    pub(super) fn take_chunk(&self, size: usize) -> Range<usize> {
        let Some(start) = self.free.lock().take(size) else {
            fatal(format_args!("the loaded classes fill the {} MiB kept for them", METADATA_SIZE / MIB));
        };
        self.used.fetch_add(size, Relaxed);
        start..start + size
    }

    /// # Safety
    /// It came from [`Metadata::take_chunk`], and nothing in it is used again.
    pub(super) unsafe fn give_back(&self, chunk: Range<usize>) {
        if self.poisons {
            // SAFETY: by the contract.
            unsafe { ptr::with_exposed_provenance_mut::<u8>(chunk.start).write_bytes(0xfe, chunk.len()) };
        }
        self.used.fetch_sub(chunk.len(), Relaxed);
        self.free.lock().give(chunk);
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
        // SAFETY: it was made from a `T` in metadata, and no pointer to one is kept once it is freed.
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
