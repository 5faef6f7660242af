//! From the VM's tree of physical frames to a tree of Java calls.

use cranelift_entity::EntityRef;
use crease_vm::class::{Hints, Method};
use crease_vm::profiler::{Activity, Node, Step};

use super::{CallTree, Journal, Label, Visit, Way};
use crate::backend::FrameState;

/// The youngest call of a stack, and which of its visits.
#[derive(Clone, Copy)]
struct Tip {
    call: usize,
    visit: usize,
}

impl CallTree {
    /// The journal still has the code that the nodes name.
    pub fn add(&mut self, nodes: &[Node], journal: &Journal) {
        let mut builder = Builder { tree: self, journal };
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
    }
}

struct Builder<'a> {
    tree: &'a mut CallTree,
    journal: &'a Journal,
}

impl Builder<'_> {
    fn add(&mut self, caller: Option<Tip>, node: &Node) -> Option<Tip> {
        let samples = node.samples;
        match node.step {
            Step::Cut => Some(Tip { call: self.tree.enter(caller.map(|tip| tip.call), Label::Cut, samples), visit: 0 }),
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
            self.tree.enter(tip.map(|tip| tip.call), Label::Activity(activity), samples);
        }
    }

    /// Where the code at `address` returns to, if it has no frame from which that was read.
    fn return_address(&self, address: usize, [first, second]: [Option<usize>; 2]) -> Option<usize> {
        first.or(second)?;
        let (code, offset) = self.journal.locate(address)?;
        match self.journal.entry(code).map.frame_state(offset) {
            FrameState::Absent => first,
            FrameState::Begun => second,
            FrameState::Whole => None,
        }
    }

    fn count_instruction(&mut self, address: usize, samples: u32) {
        if let Some((code, offset)) = self.journal.locate(address) {
            *self.tree.instructions.entry(code).or_default().entry(offset).or_default() += samples;
        }
    }

    fn enter_code(&mut self, mut tip: Option<Tip>, address: usize, samples: u32) -> Option<Tip> {
        let Some((code, offset)) = self.journal.locate(address) else { return tip };
        for (method, pos) in self.journal.entry(code).frames_at(offset) {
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
        let call = self.tree.enter(caller.map(|tip| tip.call), Label::Method(method), new.samples);
        Some(Tip { call, visit: self.tree.calls[call].add_visit(new) })
    }
}
