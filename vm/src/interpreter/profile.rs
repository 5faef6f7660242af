//! What the interpreter has seen at each instruction, for the compiler to read.
#![forbid(unsafe_code)]

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::Runnable;
use super::op::Op;
use crate::class::{Class, Method};
use crate::code::Pc;
use crate::compiler::Trap;

/// The classes seen at a call, cast, `instanceof` or array store. Threads race on it, so its counts are rough.
#[derive(Default)]
pub(super) struct TypeCounts {
    classes: [AtomicU32; 2],
    counts: [AtomicU32; 2],
    others: AtomicU32,
    nulls: AtomicU32,
}

impl TypeCounts {
    #[inline(always)]
    pub(super) fn record(&self, class: Option<&Class>) {
        let claim = |row: usize, address| match self.classes[row].load(Relaxed) {
            known if known == address => true,
            0 => {
                std::hint::cold_path();
                self.classes[row].store(address, Relaxed);
                true
            }
            _ => false,
        };
        increment(match class.map(Class::address) {
            None => &self.nulls,
            Some(address) if claim(0, address) => &self.counts[0],
            Some(address) if claim(1, address) => &self.counts[1],
            Some(_) => &self.others,
        });
    }

    /// Counts the first class seen once more.
    #[inline(always)]
    pub(super) fn record_first(&self) {
        increment(&self.counts[0]);
    }
}

#[inline(always)]
fn increment(counter: &AtomicU32) {
    counter.store(counter.load(Relaxed).wrapping_add(1), Relaxed);
}

/// The classes seen at one instruction.
#[derive(Clone, Debug, Default)]
pub struct TypeProfile {
    /// The first two, with their counts, the more frequent first.
    pub classes: Vec<(&'static Class, u32)>,
    /// How often it was some other class.
    pub others: u32,
    pub nulls: u32,
}

/// A view of one method's profile.
#[derive(Clone, Copy)]
pub struct Profile(pub(super) &'static Runnable);

impl Method {
    /// `None` unless the method has register code.
    pub fn profile(&self) -> Option<Profile> {
        self.runnable().ok().map(Profile)
    }
}

impl Profile {
    /// Whether the interpreter has run the instruction.
    pub fn was_reached(self, pc: Pc) -> bool {
        self.0.words[pc as usize].op() != Op::Link
    }

    /// How often a branch was taken and not taken, scaled down if large. A count that was not 0 never becomes 0.
    pub fn branch(self, pc: Pc) -> (u32, u32) {
        let counts = self.0.words[pc as usize].branch_counts();
        counts.map_or((0, 0), |[fell_through, jumped]| (jumped.load(Relaxed).into(), fell_through.load(Relaxed).into()))
    }

    /// The receivers of a virtual or interface call, the objects cast or tested, or the references stored in an
    /// array. Empty for anything else.
    pub fn types(self, pc: Pc) -> TypeProfile {
        let Some(seen) = self.0.words[pc as usize].type_counts() else { return TypeProfile::default() };
        let row = |row: usize| Some((Class::stored(seen.classes[row].load(Relaxed))?, seen.counts[row].load(Relaxed)));
        let mut classes: Vec<_> = [0, 1].into_iter().filter_map(row).collect();
        classes.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        TypeProfile { classes, others: seen.others.load(Relaxed), nulls: seen.nulls.load(Relaxed) }
    }

    /// Whether this has happened at the instruction, so that assuming it will not is unwise.
    pub fn has_trapped(self, pc: Pc, trap: Trap) -> bool {
        self.trap_count(pc, trap) > 0
    }

    /// How often it has, up to 255.
    pub fn trap_count(self, pc: Pc, trap: Trap) -> u8 {
        self.0.traps.lock().get(&(pc, trap)).copied().unwrap_or(0)
    }
}
