//! From the VM's tree of physical frames to a tree of Java calls.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use crease_vm::class::{Hints, Method};
use crease_vm::code::Pc;
use crease_vm::profiler::{Activity, Node, Step};
use rustc_hash::FxHashMap;

use super::{CodeId, Entry, Journal};
use crate::backend::FrameState;

#[derive(Default)]
pub struct CallTree {
    /// Each after its caller.
    pub calls: Vec<Call>,
    pub activities: FxHashMap<Activity, u32>,
    /// The samples at each offset of each compilation. What the VM does for an instruction counts for it.
    pub instructions: FxHashMap<CodeId, FxHashMap<u32, u32>>,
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

/// The youngest call of a stack, and which of its visits.
#[derive(Clone, Copy)]
struct Tip {
    call: usize,
    visit: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Label {
    Method(&'static Method),
    /// What ran for the caller, if that was not its compiled code.
    Activity(Activity),
    /// The older frames of a very deep stack.
    Cut,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Way {
    Interpreted,
    Native,
    Compiled(CodeId),
    Inlined(CodeId),
}

impl Call {
    /// For a method, the samples that were not in another.
    pub fn own(&self) -> u32 {
        self.visits.iter().map(|visit| visit.own).sum()
    }
}

impl CallTree {
    pub fn new(nodes: &[Node], journal: &Journal) -> CallTree {
        let mut builder =
            Builder { tree: CallTree::default(), entries: journal.entries(), callees: FxHashMap::default() };
        let mut tips: Vec<Option<Tip>> = Vec::with_capacity(nodes.len());
        for node in nodes {
            let parent = node.parent.map(|parent| parent as usize);
            let caller = parent.and_then(|parent| tips[parent]);
            tips.push(builder.add(caller, node));
            if let (Step::Activity(_), Some(Step::Call(address))) = (node.step, parent.map(|parent| nodes[parent].step))
            {
                builder.count_instruction(address - 1, node.samples);
            }
        }
        builder.tree
    }

    pub fn samples(&self) -> u32 {
        self.activities.values().sum()
    }
}

struct Builder {
    tree: CallTree,
    entries: Vec<Arc<Entry>>,
    callees: FxHashMap<(Option<usize>, Label), usize>,
}

impl Builder {
    fn add(&mut self, caller: Option<Tip>, node: &Node) -> Option<Tip> {
        let samples = node.samples;
        match node.step {
            Step::Cut => Some(Tip { call: self.enter(caller, Label::Cut, samples), visit: 0 }),
            Step::Method(None) => caller,
            Step::Method(Some(method)) => {
                let way = if method.is_native() { Way::Native } else { Way::Interpreted };
                self.enter_method(caller, method, Visit { way, pc: None, samples, own: 0 })
            }
            // The address is behind the call.
            Step::Call(address) => self.enter_code(caller, address - 1, samples),
            Step::Interrupted { address, stack_top } => {
                let missing_call = self.return_address(address, stack_top);
                let caller = missing_call.map_or(caller, |address| self.enter_code(caller, address - 1, samples));
                let tip = self.enter_code(caller, address, samples);
                self.count_instruction(address, samples);
                self.end(tip, Activity::Compiled, samples);
                None
            }
            Step::Activity(activity) => {
                self.end(caller, activity, samples);
                None
            }
        }
    }

    fn end(&mut self, tip: Option<Tip>, activity: Activity, samples: u32) {
        *self.tree.activities.entry(activity).or_default() += samples;
        let mut is_in_method = false;
        if let Some(visit) = tip.and_then(|tip| self.tree.calls[tip.call].visits.get_mut(tip.visit)) {
            visit.own += samples;
            is_in_method = true;
        }
        if activity != Activity::Compiled || !is_in_method {
            self.enter(tip, Label::Activity(activity), samples);
        }
    }

    /// Where the code at `address` returns to, if it has no frame from which that was read.
    fn return_address(&self, address: usize, [first, second]: [Option<usize>; 2]) -> Option<usize> {
        first.or(second)?;
        let (code, offset) = self.locate(address)?;
        match self.entry(code).map.frame_state(offset) {
            FrameState::Absent => first,
            FrameState::Begun => second,
            FrameState::Whole => None,
        }
    }

    fn entry(&self, code: CodeId) -> &Entry {
        &self.entries[code.0]
    }

    fn locate(&self, address: usize) -> Option<(CodeId, u32)> {
        let index = self.entries.partition_point(|entry| entry.start <= address).checked_sub(1)?;
        let offset = address - self.entries[index].start;
        (offset < self.entries[index].map.bytes.len()).then_some((CodeId(index), offset as u32))
    }

    fn count_instruction(&mut self, address: usize, samples: u32) {
        if let Some((code, offset)) = self.locate(address) {
            *self.tree.instructions.entry(code).or_default().entry(offset).or_default() += samples;
        }
    }

    fn enter_code(&mut self, mut tip: Option<Tip>, address: usize, samples: u32) -> Option<Tip> {
        let Some((code, offset)) = self.locate(address) else { return tip };
        for (method, pos) in self.entry(code).frames_at(offset) {
            let way = if pos.scope.index() == 0 { Way::Compiled(code) } else { Way::Inlined(code) };
            tip = self.enter_method(tip, method, Visit { way, pc: Some(pos.pc), samples, own: 0 });
        }
        tip
    }

    /// The frames that a stack trace hides, such as those of a lambda's class, are left out here too.
    fn enter_method(&mut self, caller: Option<Tip>, method: &'static Method, new: Visit) -> Option<Tip> {
        if method.hints().contains(Hints::HIDDEN) {
            return caller;
        }
        let call = self.enter(caller, Label::Method(method), new.samples);
        let visits = &mut self.tree.calls[call].visits;
        let visit = visits.iter().position(|known| known.way == new.way && known.pc == new.pc).unwrap_or(visits.len());
        match visits.get_mut(visit) {
            Some(known) => known.samples += new.samples,
            None => visits.push(new),
        }
        Some(Tip { call, visit })
    }

    fn enter(&mut self, caller: Option<Tip>, label: Label, samples: u32) -> usize {
        let caller = caller.map(|tip| tip.call);
        let calls = &mut self.tree.calls;
        let call = *self.callees.entry((caller, label)).or_insert_with(|| {
            calls.push(Call { caller, label, samples: 0, visits: Vec::new() });
            calls.len() - 1
        });
        calls[call].samples += samples;
        call
    }
}
