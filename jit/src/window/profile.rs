//! A method's profile, held still while the interpreter goes on adding to the real one.

use std::rc::Rc;

use crease_vm::class::Method;
use crease_vm::code::Inst;

use super::{Memo, Window, vm_trap};
use crate::ir::{BranchProfile, MethodId, Pc, Trap};

pub(crate) struct Profile {
    /// By instruction.
    reached: Vec<bool>,
    branches: Vec<BranchProfile>,
    /// By switch.
    cases: Memo<Pc, Rc<[u32]>>,
    /// Few are ever asked about, so each is read when it first is.
    traps: Memo<(Pc, Trap), u8>,
    live: crease_vm::Profile,
}

impl Window {
    /// `None` unless the method has register code.
    pub fn profile(&self, method: MethodId) -> Option<Rc<Profile>> {
        self.answers.profile.get(method, || Profile::of(self.vm_method(method)).map(Rc::new))
    }
}

impl Profile {
    fn of(method: &Method) -> Option<Profile> {
        let code = method.code()?;
        let live = method.profile()?;
        let branch = |pc| {
            let is_branch = matches!(code.inst(pc), Inst::Branch { .. });
            let (taken, not_taken) = if is_branch { live.branch(pc) } else { (0, 0) };
            BranchProfile { taken, not_taken }
        };
        // The interpreter may be running the method. The counts are read first, and the flags from last to first, so
        // that an instruction which is seen to have run does not follow one that is seen not to have.
        let pcs = 0..code.insts.len() as Pc;
        let branches = pcs.clone().map(branch).collect();
        let mut reached: Vec<bool> = pcs.rev().map(|pc| live.was_reached(pc)).collect();
        reached.reverse();
        Some(Profile { reached, branches, cases: Memo::default(), traps: Memo::default(), live })
    }

    /// Whether the interpreter has run the instruction.
    pub fn was_reached(&self, pc: Pc) -> bool {
        self.reached[pc as usize]
    }

    pub fn branch(&self, pc: Pc) -> BranchProfile {
        self.branches[pc as usize]
    }

    /// How often a switch took each case, and then its default. Empty if it has not run.
    pub fn cases(&self, pc: Pc) -> Rc<[u32]> {
        self.cases.get(pc, || self.live.cases(pc).into())
    }

    /// How often the speculation has failed at the instruction, up to 255.
    pub fn trap_count(&self, pc: Pc, trap: Trap) -> u8 {
        self.traps.get((pc, trap), || self.live.trap_count(pc, vm_trap(trap)))
    }

    pub fn has_trapped(&self, pc: Pc, trap: Trap) -> bool {
        self.trap_count(pc, trap) > 0
    }
}
