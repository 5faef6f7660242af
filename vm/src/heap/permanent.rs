//! Objects that never move and never die: mirrors, string literals, and the arrays that hold root cells. The
//! collector treats the space as old, so a minor collection looks only at its dirty cards.

use std::num::NonZeroU32;
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use parking_lot::Mutex;

use super::object::{CLASS_OFFSET, DATA_OFFSET, LENGTH_OFFSET, REFERENCE_SIZE, array_size};
use super::{Handle, Obj, cards};
use crate::class::{Class, Shape};
use crate::error::fatal;
use crate::jdk;
use crate::memory::{HEAP_START, MIB, PERMANENT_START};

pub(super) const START: u32 = PERMANENT_START as u32;

static TOP: AtomicU32 = AtomicU32::new(START);
static FREE_CELLS: Mutex<Vec<Root>> = Mutex::new(Vec::new());

pub(super) fn top() -> u32 {
    TOP.load(Relaxed)
}

pub(crate) fn contains(address: u32) -> bool {
    (PERMANENT_START..HEAP_START).contains(&(address as usize))
}

/// A zeroed object. Never collects.
///
/// # Safety
/// No collection can start before the object's header says that it is `size` bytes of class `class`.
pub(crate) unsafe fn allocate(class: u32, size: usize) -> Obj<'static> {
    let start = TOP.fetch_add(size.min(HEAP_START) as u32, Relaxed);
    if start as usize + size > HEAP_START {
        let limit = (HEAP_START - PERMANENT_START) / MIB;
        fatal(format_args!("static fields, literals and global references fill the {limit} MiB kept for them"));
    }
    cards::record_object(start, start + size as u32);
    // SAFETY: the memory is fresh and zero.
    unsafe {
        let object = Obj::at(start);
        object.store(CLASS_OFFSET, class);
        object
    }
}

pub(crate) fn new_instance(class: &Class) -> Obj<'static> {
    // SAFETY: the class alone gives an instance's size.
    unsafe { allocate(class.address(), class.instance_size as usize) }
}

pub(crate) fn new_array(class: &Class, length: u32) -> Obj<'static> {
    let shift = if let Shape::PrimitiveArray { shift } = class.shape { shift } else { 2 };
    // SAFETY: the length is stored at once.
    unsafe {
        let array = allocate(class.address(), array_size(length, shift));
        array.store(LENGTH_OFFSET, length);
        array
    }
}

pub(super) fn for_each_object(mut visit: impl FnMut(Obj<'_>)) {
    let mut address = START;
    while address < top() {
        // SAFETY: the space is packed with objects.
        let object = unsafe { Obj::at(address) };
        visit(object);
        address += object.size() as u32;
    }
}

/// A cell at a fixed address that keeps one object alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Root(NonZeroU32);

impl Root {
    pub(crate) fn new(object: Obj<'_>) -> Root {
        const CHUNK: u32 = 508;
        let mut free = FREE_CELLS.lock();
        if free.is_empty() {
            let first = new_array(jdk::core().object_array, CHUNK).address() + DATA_OFFSET;
            free.extend((0..CHUNK).rev().filter_map(|cell| NonZeroU32::new(first + cell * REFERENCE_SIZE).map(Root)));
        }
        let root = free.pop().expect("just refilled");
        root.write(object.address());
        root
    }

    /// # Safety
    /// `address` came from [`Root::address`], and the root has not been released.
    pub(crate) unsafe fn at(address: u32) -> Root {
        // SAFETY: by the contract.
        Root(unsafe { NonZeroU32::new_unchecked(address) })
    }

    /// The address of the cell, a 32-bit reference that is never null.
    #[inline]
    pub fn address(self) -> u32 {
        self.0.get()
    }

    #[inline]
    pub(crate) fn handle(self) -> Handle {
        // SAFETY: the cell is an element of a permanent array.
        unsafe { Handle::from_slot(ptr::with_exposed_provenance_mut(self.address() as usize)) }
    }

    /// Frees the cell for reuse. No copy of the root may be used afterwards.
    pub(crate) fn release(self) {
        self.write(0);
        FREE_CELLS.lock().push(self);
    }

    fn write(self, reference: u32) {
        // SAFETY: the cell is an element of a permanent `Object[]`.
        unsafe { self.handle().slot().write(reference) };
        cards::mark(self.address());
    }
}
