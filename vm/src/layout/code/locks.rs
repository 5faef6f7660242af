//! Which locks a method holds at each instruction.
//!
//! Locks nest, so this follows every path with a stack: `monitorenter` pushes, and `monitorexit` pops. A lock's object
//! is in the register that its `monitorexit` reads, which is live for as long as the lock is held. Code that does not
//! nest its locks, as javac's always does, gets the stack of the first path found; only thread dumps would show it.
#![forbid(unsafe_code)]

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Code, Inst, Pc};

/// The `monitorenter` of each lock that is held, outermost first.
type Stack = SmallVec<[Pc; 2]>;

#[derive(Default)]
pub(super) struct HeldLocks {
    /// Before each instruction. Empty for a method that takes no lock.
    stacks: Vec<Option<Stack>>,
    /// For each `monitorenter`, the register that the matching `monitorexit` reads.
    registers: FxHashMap<Pc, u16>,
}

impl HeldLocks {
    pub(super) fn of(code: &Code) -> HeldLocks {
        let mut held = HeldLocks::default();
        if !code.insts.iter().any(|inst| matches!(inst, Inst::MonitorEnter { .. })) {
            return held;
        }
        held.stacks = vec![None; code.insts.len()];
        let mut work = vec![(0, Stack::new())];
        while let Some((pc, before)) = work.pop() {
            if held.stacks[pc as usize].is_some() {
                continue;
            }
            let inst = code.inst(pc);
            let mut after = before.clone();
            match *inst {
                Inst::MonitorEnter { .. } => after.push(pc),
                Inst::MonitorExit { object } => {
                    if let Some(enter) = after.pop() {
                        held.registers.entry(enter).or_insert(object.index);
                    }
                }
                _ => {}
            }
            // An instruction that throws has neither taken a lock nor left one.
            for handler in code.handlers_at(pc).filter(|_| inst.can_throw()) {
                work.push((handler.target, before.clone()));
                if handler.catch_type.is_none() {
                    break;
                }
            }
            inst.for_each_target(|target| work.push((target, after.clone())));
            if inst.falls_through() {
                work.push((pc + 1, after));
            }
            held.stacks[pc as usize] = Some(before);
        }
        held
    }

    #[inline]
    pub(super) fn any_before(&self, pc: Pc) -> bool {
        matches!(self.stacks.get(pc as usize), Some(Some(stack)) if !stack.is_empty())
    }

    /// The registers of the objects that are locked just before `pc`, innermost first.
    pub(super) fn before(&self, pc: Pc) -> impl Iterator<Item = u16> {
        let stack = self.stacks.get(pc as usize).into_iter().flatten().flatten();
        stack.rev().filter_map(|enter| self.registers.get(enter).copied())
    }
}
