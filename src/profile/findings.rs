//! What has been sampled so far, in a form that outlives unloaded classes.

use crease_jit::profile::{CallTree, Journal, Label};
use crease_vm::code::Pc;
use crease_vm::compiler::Scope;
use crease_vm::profiler::{Allocation, Recording};
use rustc_hash::FxHashMap;

use super::names;

#[derive(Default)]
pub struct Findings {
    pub tree: CallTree,
    /// An estimate of each site's bytes.
    pub allocations: FxHashMap<AllocationSite, u64>,
}

#[derive(PartialEq, Eq, Hash)]
pub struct AllocationSite {
    /// Of the objects.
    pub class: String,
    /// Where they are made; then, if that is in the JDK, the nearest call that is not.
    pub places: Vec<Place>,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Place {
    pub method: Label,
    pub pc: Pc,
    /// `File.java:line`.
    pub location: String,
}

impl Findings {
    pub fn add(&mut self, recording: Recording, journal: &Journal) {
        self.tree.add(&recording.nodes, journal);
        let place = |scope: Scope| Place {
            method: Label::Method(scope.method),
            pc: scope.pc,
            location: names::location(scope),
        };
        for Allocation { site, bytes } in recording.allocations {
            let places = [site.place].into_iter().chain(site.caller).map(place).collect();
            *self.allocations.entry(AllocationSite { class: names::class(site.class), places }).or_default() += bytes;
        }
    }

    pub fn forget_dead(&mut self, journal: &Journal) {
        self.tree.forget_dead(journal);
        for (mut site, bytes) in std::mem::take(&mut self.allocations) {
            for place in &mut site.places {
                place.method = self.tree.lasting(place.method);
            }
            *self.allocations.entry(site).or_default() += bytes;
        }
    }
}
