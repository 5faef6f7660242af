//! What the interpreter has seen at each instruction, for the compiler to read.
#![forbid(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;

use super::op::Op;
use super::type_counts::{TypeCounts, TypeProfile};
use crate::layout::code::{Pc, Word};
use crate::runtime::class::{Method, Runnable, all_classes};
use crate::runtime::compiled::Trap;
use crate::runtime::compiled::embedded::without_collection;

/// A view of one method's profile.
#[derive(Clone, Copy)]
pub struct Profile(pub(super) &'static Runnable);

impl Method {
    /// `None` unless the method has register code.
    pub fn profile(&self) -> Option<Profile> {
        self.runnable().ok().map(Profile)
    }
}

/// Takes the classes that are being unloaded out of the profiles and inline caches of all others.
pub(in crate::execution) fn forget_dead_classes() {
    let methods = all_classes().into_iter().flat_map(|class| class.methods());
    for runnable in methods.filter_map(Method::peek_runnable) {
        runnable.words.iter().for_each(Word::forget_dead_classes);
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
        without_collection(|still| {
            let types = self.read_types(pc);
            types.keep_classes(still);
            types
        })
    }

    /// The same, with classes that the next collection may unload.
    pub(in crate::execution) fn read_types(self, pc: Pc) -> TypeProfile {
        self.0.words[pc as usize].type_counts().map(TypeCounts::read).unwrap_or_default()
    }

    /// How often a switch took each of its cases, and then its default. Empty if it has not run.
    pub fn cases(self, pc: Pc) -> Vec<u32> {
        self.0.words[pc as usize].case_counts().iter().map(|count| count.load(Relaxed)).collect()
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
