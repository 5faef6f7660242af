//! Unloading classes and freeing compiled code, which a full collection does in three steps.
//!
//! 1. It marks from [`for_each_keeper`], besides the usual roots.
//! 2. [`forget_dead`] takes whatever is unmarked out of every table, while its records can still be read.
//! 3. Once no dead object is left, [`finish`] frees the records.
//!
//! `class/unit.rs` says what keeps a class alive, and `compiled/embedded.rs` what keeps code.

mod budget;

use super::compiled::reclaim;
use super::jdk::strings;
use super::thread::safepoint::World;
use super::{class, profiler, vm};
use crate::heap::Outcome;
use crate::layout::RawRef;

pub(super) use budget::Budget;
pub(crate) use budget::{collect_if_due, is_stress_due, make_room_for_class, make_room_to_link};

/// Visits what keeps each frame's class or code alive, all that the compiler is looking at, and the classes that
/// must last.
pub(super) fn for_each_keeper(world: &World, mut visit: impl FnMut(RawRef)) {
    for frame in world.threads().flat_map(|thread| thread.physical_frames()) {
        visit(frame.keeper());
    }
    visit(vm().code.embedded.token());
    let names = &vm().options.lasting_classes;
    if !names.is_empty() {
        for class in class::all_classes().into_iter().filter(|class| names.contains(class.name())) {
            visit(class.layout.keeper);
        }
    }
}

/// # Safety
/// As for `Roots::forget_dead`.
pub(super) unsafe fn forget_dead(world: &World, is_live: &impl Fn(RawRef) -> bool) -> Vec<RawRef> {
    profiler::hand_over();
    let has_dead_classes = vm().units.condemn(is_live);
    // SAFETY: by the contract.
    let spared = unsafe { reclaim::free_unused(world, is_live) };
    if has_dead_classes {
        class::forget_dead_classes();
        vm().engine.forget_dead_classes();
    }
    profiler::forget_dead();
    strings::forget_dead(is_live);
    spared
}

/// # Safety
/// A full collection has just ended, and the world is still stopped.
pub(super) unsafe fn finish(outcome: &Outcome) {
    // SAFETY: the collection has called `forget_dead`, and has left no dead object.
    unsafe { vm().units.free_dead() };
    vm().metadata.release_large_gaps();
    vm().unloading.renew(outcome.after.used);
}
