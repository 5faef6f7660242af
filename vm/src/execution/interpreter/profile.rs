//! What the interpreter has seen at each instruction, for the compiler to read.
#![forbid(unsafe_code)]

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::op::Op;
use crate::layout::AtomicMeta;
use crate::layout::code::Pc;
use crate::runtime::class::{Class, Method, Runnable};
use crate::runtime::compiled::Trap;

/// The classes seen at a call, cast, `instanceof` or array store. Threads race on it, so its counts are rough.
#[derive(Default)]
pub(super) struct TypeCounts {
    classes: [AtomicMeta<Class>; 2],
    counts: [AtomicU32; 2],
    others: AtomicU32,
    nulls: AtomicU32,
}

impl TypeCounts {
    #[inline(always)]
    pub(super) fn record(&self, class: Option<&'static Class>) {
        increment(match class {
            None => &self.nulls,
            Some(class) if self.claim(0, class) => &self.counts[0],
            Some(class) if self.claim(1, class) => &self.counts[1],
            Some(_) => &self.others,
        });
    }

    /// Whether the row counts this class, which it does from now on if it was free.
    #[inline(always)]
    fn claim(&self, row: usize, class: &'static Class) -> bool {
        let known = self.classes[row].load();
        if known.points_to(class) {
            return true;
        }
        if known.is_null() {
            std::hint::cold_path();
            self.classes[row].store(class.pointer());
        }
        known.is_null()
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
        let row = |row: usize| Some((seen.classes[row].load().get()?, seen.counts[row].load(Relaxed)));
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
