//! The type table and the string table of a class.
//!
//! The pool's entries of one kind are numbered in sorted order, as in a dex file. A table is a direct-mapped cache
//! over those ids: the low bits choose a slot, and a slot holds the id and a 32-bit pointer in one atomic word.
#![forbid(unsafe_code)]

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

use crate::layout::Arena;
use crate::runtime::vm;

#[derive(Default)]
pub(crate) struct TableSlot(AtomicU64);

impl TableSlot {
    /// The pointer, if the slot holds `id`.
    #[inline(always)]
    pub(crate) fn probe(&self, id: u16) -> Option<u32> {
        let word = self.0.load(Acquire);
        (word as u32 == TableSlot::tag(id)).then_some((word >> 32) as u32)
    }

    #[inline]
    pub(super) fn fill(&self, id: u16, pointer: u32) {
        self.0.store(u64::from(pointer) << 32 | u64::from(TableSlot::tag(id)), Release);
    }

    /// Never zero, so an empty slot matches no id.
    #[inline(always)]
    pub(crate) fn tag(id: u16) -> u32 {
        u32::from(id) + 1
    }
}

pub(super) struct Table {
    slots: &'static [TableSlot],
}

impl Table {
    /// Numbers `entries`, each a text and a pool index, and writes the numbers into `ids` by pool index.
    pub(super) fn new(arena: &Arena, mut entries: Vec<(&[u8], u16)>, ids: &mut [u16]) -> Table {
        entries.sort_unstable();
        entries.iter().zip(0..).for_each(|((_, index), id)| ids[usize::from(*index)] = id);
        let size = entries.len().next_power_of_two().min(vm().options.cache_slots as usize);
        Table { slots: arena.place_all((0..size).map(|_| TableSlot::default())) }
    }

    #[inline]
    pub(super) fn slot(&self, id: u16) -> &'static TableSlot {
        &self.slots[usize::from(id) & (self.slots.len() - 1)]
    }
}
