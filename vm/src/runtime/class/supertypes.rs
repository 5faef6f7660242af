//! The subtype test, which is one load and one compare at any depth.
//!
//! A class near the top of the hierarchy has a fixed place in the *display* of each of its subtypes. Every other
//! supertype (an interface, an array of interfaces, a very deep class) is in a hash table that each class sizes and
//! seeds so that nothing collides. So a probe never loops, and a test writes nothing.

use std::mem::offset_of;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use super::{Class, Method};
use crate::base::fatal;
use crate::layout::{Arena, Meta};
use crate::runtime::vm;

const DISPLAY_LENGTH: usize = 16;

#[derive(Default)]
#[repr(C)]
pub(crate) struct Supertypes {
    /// The superclass at each depth, then nulls.
    display: [Meta<Class>; DISPLAY_LENGTH],
    /// Where in a subtype's record this class appears; 0 if it is hashed.
    pub(crate) display_offset: u32,
    pub(crate) hash_id: u32,
    pub(crate) hash_multiplier: u32,
    /// In bytes.
    pub(crate) hash_mask: u32,
    pub(crate) hash_table: Meta<Entry>,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Entry {
    pub(super) class: Meta<Class>,
    /// For an interface of a class that has instances, the first of its methods' implementations.
    pub(super) itable: Meta<Meta<Method>>,
}

/// How to test for a given supertype; see `compiler::layout`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubtypeTest {
    Display { offset: u32 },
    Hashed { id: u32 },
}

impl Supertypes {
    pub(crate) const HASH_SHIFT: u32 = 12;
    const ENTRY_SHIFT: u32 = size_of::<Entry>().ilog2();

    /// Chooses where a class is found. `parent` is the supertype whose display it extends.
    pub(super) fn place(class: Meta<Class>, parent: Option<&Class>, is_interface_like: bool) -> Supertypes {
        let mut supertypes = Supertypes::default();
        supertypes.display = parent.map_or([Meta::NULL; DISPLAY_LENGTH], |parent| parent.supertypes.display);
        match supertypes.display.iter().position(|class| class.is_null()).filter(|_| !is_interface_like) {
            Some(depth) => {
                supertypes.display[depth] = class;
                let display = offset_of!(Class, supertypes) + offset_of!(Supertypes, display);
                supertypes.display_offset = (display + depth * size_of::<u32>()) as u32;
            }
            None => supertypes.hash_id = vm().classes.hashed_count.fetch_add(1, Relaxed) + 1,
        }
        supertypes
    }

    /// Builds the hash table from each supertype's id and entry.
    pub(super) fn fill(&mut self, arena: &Arena, entries: &[(u32, Entry)]) {
        const TRIES: u32 = 64;
        let mut taken = Vec::new();
        for size_bits in entries.len().next_power_of_two().ilog2()..=u32::BITS - Self::HASH_SHIFT - Self::ENTRY_SHIFT {
            self.hash_mask = ((1 << size_bits) - 1) << Self::ENTRY_SHIFT;
            // The first multiplier keeps the ids as they are, which must work once the table is large enough.
            self.hash_multiplier = 1 << (Self::HASH_SHIFT + Self::ENTRY_SHIFT);
            for _ in 0..TRIES {
                taken.clear();
                taken.resize(1 << size_bits, Entry::default());
                if self.try_filling(&mut taken, entries) {
                    self.hash_table = Meta::to(&arena.place_all(taken.into_iter())[0]);
                    return;
                }
                self.hash_multiplier = self.hash_multiplier.wrapping_mul(0x2c92_77b5).wrapping_add(0xac56_4b05);
            }
        }
        fatal(format_args!("a class has too many supertypes: {}", entries.len()));
    }

    /// `false` at the first collision.
    fn try_filling(&self, table: &mut [Entry], entries: &[(u32, Entry)]) -> bool {
        for &(id, entry) in entries {
            let place = &mut table[(self.position(id) >> Self::ENTRY_SHIFT) as usize];
            if !place.class.is_null() {
                return false;
            }
            *place = entry;
        }
        true
    }

    #[inline(always)]
    fn position(&self, id: u32) -> u32 {
        (id.wrapping_mul(self.hash_multiplier) >> Self::HASH_SHIFT) & self.hash_mask
    }

    /// The only entry that can be `target`'s.
    #[inline(always)]
    pub(super) fn probe(&self, target: &Class) -> Entry {
        let position = self.position(target.supertypes.hash_id);
        // SAFETY: the mask keeps the position inside the table.
        *unsafe { self.hash_table.at_offset(position as usize) }
    }
}

impl Class {
    /// Whether a value of this type can be assigned to `target`. A primitive type is a subtype only of itself.
    #[inline(always)]
    pub fn is_subtype_of(&self, target: &Class) -> bool {
        let found = match target.supertypes.display_offset {
            0 => self.supertypes.probe(target).class,
            // SAFETY: the offset is that of a display element.
            offset => unsafe { ptr::from_ref(self).byte_add(offset as usize).cast::<Meta<Class>>().read() },
        };
        found.points_to(target)
    }

    pub fn subtype_test(&self) -> SubtypeTest {
        match self.supertypes.display_offset {
            0 => SubtypeTest::Hashed { id: self.supertypes.hash_id },
            offset => SubtypeTest::Display { offset },
        }
    }

    /// Every interface that the class implements or extends, directly or not.
    pub(crate) fn all_interfaces(&self) -> impl Iterator<Item = &'static Class> {
        self.hashed_supertypes.iter().copied().filter(|class| class.is_interface)
    }
}

/// The hashed supertypes of a class with these direct supertypes, itself left out.
pub(super) fn inherit(direct: impl Iterator<Item = &'static Class>) -> Box<[&'static Class]> {
    let mut all: Vec<&Class> =
        direct.flat_map(|class| class.hashed_supertypes.iter().copied().chain([class])).collect();
    all.retain(|class| class.supertypes.display_offset == 0);
    all.sort_unstable_by_key(|class| class.address());
    all.dedup();
    all.into()
}
