//! The tree of the sampled Java calls. It outlives the classes and the code that were sampled.

use crease_vm::class::Method;
use crease_vm::code::Pc;
use crease_vm::profiler::Activity;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{CodeId, Journal};

#[derive(Default)]
pub struct CallTree {
    /// Each after its caller.
    pub calls: Vec<Call>,
    pub activities: FxHashMap<Activity, u32>,
    /// The samples at each offset of each compilation. What the VM does for an instruction counts for it.
    pub instructions: FxHashMap<CodeId, FxHashMap<u32, u32>>,
    /// Each call, by its caller and label.
    callees: FxHashMap<(Option<usize>, Label), usize>,
    unloaded: FxHashSet<&'static UnloadedMethod>,
}

pub struct Call {
    pub caller: Option<usize>,
    pub label: Label,
    /// With those of its callees.
    pub samples: u32,
    /// For a method, the same samples in more detail.
    pub visits: Vec<Visit>,
}

/// The samples that found a method running in one way, at one instruction.
pub struct Visit {
    pub way: Way,
    /// It is known in compiled code.
    pub pc: Option<Pc>,
    pub samples: u32,
    /// Those that were not in another method.
    pub own: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Label {
    Method(&'static Method),
    Unloaded(&'static UnloadedMethod),
    /// What ran for the caller, if that was not its compiled code.
    Activity(Activity),
    /// The older frames of a very deep stack.
    Cut,
}

/// All the unloaded methods of one name, such as those of an application's earlier deployments.
#[derive(PartialEq, Eq, Hash)]
pub struct UnloadedMethod {
    /// With dots.
    pub class: String,
    pub name: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Way {
    Interpreted,
    Native,
    Compiled(CodeId),
    Inlined(CodeId),
    /// In compiled code that has been freed since.
    Freed,
}

impl Label {
    /// `None` unless it is a method that is still loaded.
    pub fn method(self) -> Option<&'static Method> {
        if let Label::Method(method) = self { Some(method) } else { None }
    }

    fn is_dead(self) -> bool {
        self.method().is_some_and(|method| method.class().is_dead())
    }
}

impl Way {
    pub fn code(self) -> Option<CodeId> {
        if let Way::Compiled(code) | Way::Inlined(code) = self { Some(code) } else { None }
    }
}

impl Call {
    /// For a method, the samples that were not in another.
    pub fn own(&self) -> u32 {
        self.visits.iter().map(|visit| visit.own).sum()
    }

    /// Gives the index of the visit that it has become part of.
    pub(super) fn add_visit(&mut self, new: Visit) -> usize {
        let Some(index) = self.visits.iter().position(|known| known.way == new.way && known.pc == new.pc) else {
            self.visits.push(new);
            return self.visits.len() - 1;
        };
        self.visits[index].samples += new.samples;
        self.visits[index].own += new.own;
        index
    }
}

impl CallTree {
    pub fn samples(&self) -> u32 {
        self.activities.values().sum()
    }

    /// Adds samples to a call, which may be new, and gives its index.
    pub(super) fn enter(&mut self, caller: Option<usize>, label: Label, samples: u32) -> usize {
        let call = *self.callees.entry((caller, label)).or_insert_with(|| {
            self.calls.push(Call { caller, label, samples: 0, visits: Vec::new() });
            self.calls.len() - 1
        });
        self.calls[call].samples += samples;
        call
    }

    /// Keeps only names of the classes that are being unloaded, and nothing of the code that the journal has lost.
    pub fn forget_dead(&mut self, journal: &Journal) {
        let is_freed = |visit: &Visit| visit.way.code().is_some_and(|code| !journal.has(code));
        self.instructions.retain(|&code, _| journal.has(code));
        if !self.calls.iter().any(|call| call.label.is_dead() || call.visits.iter().any(is_freed)) {
            return;
        }
        // Calls that come to have one label are merged, so the tree is made anew.
        self.callees.clear();
        let mut new_indices = Vec::with_capacity(self.calls.len());
        for old in std::mem::take(&mut self.calls) {
            let label = self.lasting(old.label);
            let index = self.enter(old.caller.map(|caller| new_indices[caller]), label, old.samples);
            new_indices.push(index);
            for visit in old.visits {
                let way = if is_freed(&visit) { Way::Freed } else { visit.way };
                self.calls[index].add_visit(Visit { way, pc: label.method().and(visit.pc), ..visit });
            }
        }
    }

    /// What a label is once the collection in progress has ended.
    pub fn lasting(&mut self, label: Label) -> Label {
        let Some(method) = label.method().filter(|_| label.is_dead()) else { return label };
        let unloaded = UnloadedMethod { class: method.class().name().replace('/', "."), name: method.name().into() };
        let shared = self.unloaded.get(&unloaded).copied().unwrap_or_else(|| Box::leak(Box::new(unloaded)));
        self.unloaded.insert(shared);
        Label::Unloaded(shared)
    }
}
